//! Times turns over WebSocket and over stdio, then streams many sessions at once from one `belay serve`.
//! Memory is read from Linux's `/proc`.

use std::time::Instant;

use scripted_model::{Gate, Reply};
use serde_json::json;

use crate::client::Client;
use crate::world::{self, World};

const ROUNDS: usize = 100;
const SESSIONS: usize = 200;
const CHUNKS: usize = 1000;

pub fn run() {
    let words = |count: usize| Reply::chunks((0..count).map(|number| format!("{number} ")));
    compare("a turn of 20 chunks", |_| vec![words(20)]);
    compare("a turn of 2,000 chunks", |_| vec![words(2000)]);
    compare("a turn with an approved edit", |round| vec![world::write("a.txt", &round.to_string()), words(20)]);
    crowd(SESSIONS, false);
    crowd(SESSIONS, true);
}

/// The transports take turns, so that both meet the same machine.
fn compare(name: &str, replies: impl Fn(usize) -> Vec<Reply>) {
    let mut sides = [false, true].map(|websocket| (World::with(|setup| setup.websocket = websocket), Vec::new()));
    for round in 0..ROUNDS {
        for (world, times) in &mut sides {
            if round % 10 == 0 {
                world.session = world.new_session();
            }
            replies(round).into_iter().for_each(|reply| _ = world.model.then(reply));
            world.client.received.clear();
            let start = Instant::now();
            assert_eq!(world.prompt("go").unwrap()["stopReason"], "end_turn");
            times.push(start.elapsed());
        }
    }
    let [stdio, socket] = sides.map(|(_, mut times)| *times.select_nth_unstable(ROUNDS / 2).1);
    println!(
        "{name}: {stdio:.2?} over stdio, {socket:.2?} over WebSocket, {:.2} times",
        socket.div_duration_f64(stdio)
    );
}

/// Each session has a connection of its own. The model holds every reply halfway until all are streaming.
fn crowd(sessions: usize, own_folders: bool) {
    let (mut world, gate) = (World::with(|setup| setup.websocket = true), Gate::new());
    world.turn("warm up", []);
    let (server, link) = (world.client.process.id(), world.client.link.clone().unwrap());
    let before = kilobytes(server, "VmRSS:");
    let words: Vec<_> = (0..CHUNKS).map(|number| format!("{number} ")).collect();
    let (first, second) = words.split_at(CHUNKS / 2);
    let reply = second.iter().fold(Reply::chunks(first).hold(&gate), |reply, word| reply.and_text(word));

    let start = Instant::now();
    let begin = |number: usize| {
        let cwd = world.root.join(if own_folders { number.to_string() } else { String::new() });
        std::fs::create_dir_all(&cwd).unwrap();
        let mut client = world.setup.introduce(Client::connect(&link));
        let session = client.request("session/new", json!({"cwd": cwd, "mcpServers": []})).unwrap()["sessionId"].take();
        world.model.then(reply.clone());
        let id =
            client.begin("session/prompt", json!({"sessionId": session, "prompt": [{"type": "text", "text": "go"}]}));
        client.wait_for(|message| message["params"]["update"]["sessionUpdate"] == "agent_message_chunk");
        (client, id)
    };
    let mut clients: Vec<_> = (0..sessions).map(begin).collect();
    let files = std::fs::read_dir(format!("/proc/{server}/fd")).unwrap().count();
    gate.release();
    for (client, id) in &mut clients {
        assert_eq!(client.finish(*id).unwrap()["stopReason"], "end_turn");
        assert_eq!(client.text("agent_message_chunk"), words.concat());
    }
    let (took, each) = (start.elapsed(), (kilobytes(server, "VmHWM:") - before) / sessions);
    let place = if own_folders { "a folder each" } else { "one folder" };
    println!(
        "{sessions} sessions in {place}: nothing lost in {took:.2?}, {each} kB each at the peak, {files} open files"
    );
}

fn kilobytes(process: u32, field: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_whitespace().skip_while(|word| *word != field).nth(1).unwrap().parse().unwrap()
}
