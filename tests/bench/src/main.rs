//! Times the harness that `BELAY_BIN` names, from outside. `scripts/bench` runs it.
#![expect(dead_code, clippy::unwrap_used, reason = "it borrows the tests' client, and fails as they do")]

#[path = "../../acp/client.rs"]
mod client;
mod launch;
mod scale;
mod serve;
#[path = "../../acp/socket.rs"]
mod socket;
#[path = "../../acp/world.rs"]
mod world;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["launch"] => launch::run(),
        ["scale"] => scale::run(""),
        ["scale", name] => scale::run(name),
        ["serve"] => serve::run(),
        _ => panic!("usage: bench launch | scale [NAME] | serve"),
    }
}
