//! `belay sessions`: the saved sessions, from a terminal.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use belay_protocol::{
    ArrangeSession, Arrangement, DeleteMeta, ExportSession, LibraryQuery, SearchLibrary, SessionRef, SessionSummary,
    Speaker, Status,
};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::chat::draw::{self, ACCENT, CODE, DIM, Line, PLAIN, WARNING};
use crate::chat::harness::{Harness, age, short};
use crate::chat::rpc::{Failed, Result};

const EXAMPLES: &str = "\
Examples:
  belay sessions                         This folder's sessions, the latest first
  belay sessions search --all rate limit Those of any project that have these words
  belay sessions export 3f2a > talk.md   One session as Markdown; the start of an id will do
  belay chat --resume-id 3f2a            Go on with it";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// Of every project, and the archived ones too
    #[arg(long, global = true)]
    all: bool,
    /// List those on this host. The other actions take their ids, which are like ID@HOST
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List sessions. This is the default
    List,
    /// Find messages and calls that have all of the words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Give a session another title
    Rename { id: String, title: String },
    /// Print a session as Markdown
    Export { id: String },
    /// Delete a session and its checkpoints, for good. The project's files stay
    Delete {
        id: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
        /// Even if its worktree or its clone on a host has work that is nowhere else
        #[arg(long)]
        discard_work: bool,
    },
}

pub fn run(options: &Options) -> ExitCode {
    crate::chat::report(crate::chat::with_harness(false, async |harness| act(harness, options).await))
}

async fn act(harness: &Harness, options: &Options) -> Result<()> {
    let folder = if options.all { None } else { Some(std::env::current_dir()?) };
    match options.action.as_ref().unwrap_or(&Action::List) {
        Action::List => list(harness, options, folder).await,
        Action::Search { .. } if options.host.is_some() => {
            Err(Failed::new("--host only lists a host's sessions. A search covers those of this computer."))
        }
        Action::Search { words } => search(harness, options, folder, words.join(" ")).await,
        Action::Rename { id, title } => {
            let (session_id, title) = (harness.find(id).await?.id, Some(title.clone()));
            let renamed =
                harness.rpc.call::<ArrangeSession>(Arrangement { session_id, title, ..Default::default() }).await?;
            show(options, json!(renamed), vec![row(&renamed, false)], "")
        }
        Action::Export { id } => {
            let export =
                harness.rpc.call::<ExportSession>(SessionRef { session_id: harness.find(id).await?.id }).await?;
            say(&if options.json {
                draw::harmless_json(&json!(export))
            } else {
                draw::harmless(export.markdown.trim_end())
            })
        }
        Action::Delete { id, yes, discard_work } => {
            let session = harness.find(id).await?;
            if !yes && !confirm(&session)? {
                return Err(Failed::new("Nothing was deleted."));
            }
            let meta = json!({"belay": DeleteMeta { discard_work: *discard_work }});
            harness.rpc.request::<Value>("session/delete", json!({"sessionId": session.id, "_meta": meta})).await?;
            show(options, json!(session), vec![Line::new(PLAIN, "Deleted ").then(&row(&session, false))], "")
        }
    }
}

async fn list(harness: &Harness, options: &Options, folder: Option<PathBuf>) -> Result<()> {
    let mut sessions = match &options.host {
        Some(host) => harness.sessions_on(host).await?,
        None => harness.sessions(folder.as_deref(), usize::MAX).await?,
    };
    sessions.retain(|session| options.all || !session.archived);
    let none = if options.all || options.host.is_some() {
        "There are no sessions yet."
    } else {
        "This folder has no sessions. --all lists every project's."
    };
    show(options, json!(sessions), sessions.iter().map(|session| row(session, options.all)).collect(), none)
}

async fn search(harness: &Harness, options: &Options, folder: Option<PathBuf>, query: String) -> Result<()> {
    let project = folder.map(|folder| folder.display().to_string());
    let (mut wanted, mut found) = (LibraryQuery { query, project, cursor: None }, Vec::new());
    loop {
        let page = harness.rpc.call::<SearchLibrary>(wanted.clone()).await?;
        found.extend(page.sessions);
        wanted.cursor = page.next_cursor;
        if wanted.cursor.is_none() {
            break;
        }
    }
    let mut lines = Vec::new();
    for matches in &found {
        lines.push(row(&matches.session, options.all));
        for hit in &matches.hits {
            let speaker = match hit.speaker {
                Speaker::User => "you",
                Speaker::Agent => "agent",
                Speaker::Tool => "tool",
            };
            let pieces = hit.excerpt.iter().zip([PLAIN, ACCENT].into_iter().cycle());
            lines.push(
                pieces.fold(Line::new(DIM, format!("  {speaker:>6}  ")), |line, (text, style)| line.and(style, text)),
            );
        }
    }
    show(options, json!(found), lines, "Nothing has those words.")
}

fn row(session: &SessionSummary, with_project: bool) -> Line {
    let state = match session.status {
        _ if session.archived => " (archived)",
        Status::Working => " (working)",
        Status::NeedsYou => " (needs you)",
        Status::Failed => " (failed)",
        Status::Idle => "",
    };
    let line = Line::new(CODE, short(&session.id)).and(DIM, format!("  {:12}  ", age(session)));
    let line = line.and(PLAIN, session.title.as_deref().unwrap_or_default()).and(WARNING, state);
    if with_project { line.and(DIM, format!("  {}", session.project)) } else { line }
}

fn confirm(session: &SessionSummary) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Failed::new("Deleting cannot be undone, and there is no terminal to ask on. Pass --yes."));
    }
    draw::print(&mut io::stderr(), &[row(session, true)])?;
    Ok(crate::auth::ask("Delete it and its checkpoints, for good? [y/N]")?.to_lowercase().starts_with('y'))
}

fn show(options: &Options, value: Value, lines: Vec<Line>, if_none: &str) -> Result<()> {
    if options.json {
        return say(&draw::harmless_json(&value));
    } else if lines.is_empty() {
        return Ok(writeln!(io::stderr(), "{if_none}")?);
    }
    written(draw::print(&mut io::stdout(), &lines))
}

fn say(text: &str) -> Result<()> {
    written(writeln!(io::stdout(), "{text}"))
}

/// A reader such as `head` may leave early.
fn written(outcome: io::Result<()>) -> Result<()> {
    Ok(outcome.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}
