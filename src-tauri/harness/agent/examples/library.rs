//! Times listing and searching many stored sessions: `cargo run --release --example library -- [SESSIONS]`.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use belay_agent::Agent;
use belay_journal::Journal;
use belay_protocol::LibraryQuery;
use serde_json::json;

const PROJECTS: usize = 10;
const TURNS: i64 = 20;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let sessions: usize = std::env::args().nth(1).map_or(Ok(500), |number| number.parse())?;
    let data = tempfile::tempdir()?;
    let (journal, answer) =
        (Journal::open(data.path())?, "Each key has a bucket, which fills at a steady rate. ".repeat(80));
    for number in 0..sessions {
        let id = journal.create(&format!("s{number}"), &format!("/projects/{}", number % PROJECTS), false)?.id;
        journal.touch(&id, Some(&format!("Task {number}")))?;
        for turn in 0..TURNS {
            journal.append(&id, 2 * turn + 1, 2 * turn, json!({"prompt": {"text": format!("Step {turn} of {id}")}}))?;
            journal.append(&id, 2 * turn + 2, 2 * turn + 1, json!({"reply": {"text": answer}}))?;
        }
    }
    println!("{sessions} sessions, {} MB", data.path().join("journal.db").metadata()?.len() >> 20);

    let agent = Arc::new(Agent::open(data.path().into())?);
    let start = Instant::now();
    let mut page = agent.sessions(None, None)?;
    println!("the list's first page: {:.1?}", start.elapsed());
    while let Some(cursor) = page.next_cursor {
        page = agent.sessions(None, Some(&cursor))?;
    }
    println!("the whole list: {:.1?}", start.elapsed());

    let query = |words: &str, cursor| LibraryQuery { query: words.into(), project: None, cursor };
    let start = Instant::now();
    agent.search(query("bucket", None)).await?;
    println!("the first results for a common word: {:.1?}", start.elapsed());
    let start = Instant::now();
    let mut slice = agent.search(query("nowhere", None)).await?;
    while slice.next_cursor.is_some() {
        slice = agent.search(query("nowhere", slice.next_cursor)).await?;
    }
    println!("a word that is nowhere: {:.1?}", start.elapsed());
    Ok(())
}
