//! Times each feature at its usual size and at ten times that, over ACP and from the command line.
//!
//! `BELAY_TEST_TRANSPORT=websocket` runs it against `belay serve`. The times include this client's own parsing.

use std::fs;
use std::time::{Duration, Instant};

use scripted_model::Reply;
use serde_json::{Value, json};

use crate::world::{World, shell};

const REPEATS: usize = 5;

/// What grows, its usual size, and how it is timed.
type Scenario = (&'static str, usize, fn(&mut Bench, usize));

const SCENARIOS: &[Scenario] = &[
    ("files", 5000, files),
    ("changed files", 100, changed_files),
    ("turns", 200, turns),
    ("sessions", 200, sessions),
    ("rules", 100, rules),
    ("steering files", 20, steering),
    ("tasks", 200, tasks),
    ("lines of output", 100_000, output),
    ("lines of diff", 2000, diff),
];

struct Bench {
    world: World,
    times: Vec<(&'static str, Duration)>,
}

pub fn run(wanted: &str) {
    println!("| Size | What | Usual, ms | Ten times, ms |\n|---|---|---|---|");
    for (name, usual, scenario) in SCENARIOS.iter().filter(|(name, ..)| name.contains(wanted)) {
        let [small, large] = [*usual, usual * 10].map(|size| {
            let mut bench = Bench { world: World::new(), times: Vec::new() };
            scenario(&mut bench, size);
            bench.times
        });
        for ((what, small), (_, large)) in small.into_iter().zip(large) {
            println!(
                "| {usual} {name} | {what} | {:.1} | {:.1} |",
                small.as_secs_f64() * 1e3,
                large.as_secs_f64() * 1e3
            );
        }
    }
}

impl Bench {
    fn save(&self, path: &str, text: &str) {
        fs::create_dir_all(self.world.root.join(path).parent().unwrap()).unwrap();
        self.world.user_writes(path, text);
    }

    fn once<T>(&mut self, what: &'static str, work: impl FnOnce(&mut World) -> T) -> T {
        // Lets the scan that follows a turn end, as a person's pause would.
        std::thread::sleep(Duration::from_millis(400));
        self.world.client.received.clear();
        let start = Instant::now();
        let result = work(&mut self.world);
        self.times.push((what, start.elapsed()));
        result
    }

    fn median(&mut self, what: &'static str, work: impl Fn(&mut World)) {
        (0..REPEATS).for_each(|_| self.once(what, &work));
        let mut times = self.times.split_off(self.times.len() - REPEATS);
        self.times.push(*times.select_nth_unstable(REPEATS / 2).1);
    }

    fn call(&mut self, what: &'static str, method: &str, params: Value) {
        self.median(what, |world| drop(world.call(method, params.clone()).unwrap()));
    }

    fn tool(&mut self, what: &'static str, call: Reply) {
        self.median(what, |world| turn(world, Some(call.clone())));
    }

    /// Runs `belay` in the project, after scripting what a model would be asked for.
    fn command_line(&mut self, what: &'static str, arguments: &[&str], replies: &[Reply]) {
        self.median(what, |world| {
            replies.iter().for_each(|reply| _ = world.model.then(reply.clone()));
            let ran = world.setup.command().args(arguments).current_dir(&world.root).output().unwrap();
            assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        });
    }

    fn launch(&mut self) {
        self.median("Launch, and a first turn", |world| {
            world.client = world.setup.start();
            world.session = world.new_session();
            turn(world, None);
        });
    }
}

fn turn(world: &mut World, call: Option<Reply>) {
    call.into_iter().chain([Reply::text("Done, with a few words.")]).for_each(|reply| _ = world.model.then(reply));
    assert_eq!(world.prompt("Go on with the parser").unwrap()["stopReason"], "end_turn");
    world.model.forget_requests();
    world.client.received.clear();
}

fn source(lines: usize, seed: usize) -> String {
    (0..lines)
        .map(|line| format!("let value_{line} = compute({}, \"text\");\n", (line + seed) * 7919 % 10_007))
        .collect()
}

fn files(bench: &mut Bench, count: usize) {
    (0..count).for_each(|n| bench.save(&format!("p{}/m{}/f{n}.rs", n / 400, n / 20 % 20), &source(60, n)));
    bench.once("Launch, capture, and a command", |world| {
        world.client = world.setup.start();
        world.session = world.new_session();
        turn(world, Some(shell("sh /dev/null")));
    });
    bench.tool("A command", shell("date +%N > now"));
    bench.tool("`grep_search`", Reply::tool("grep_search", json!({"query": r"value_7 = compute\(42,"})));
    bench.tool("`file_search`", Reply::tool("file_search", json!({"query": "f42"})));
    bench.call("An `@` mention", "_belay/files/find", json!({"query": "m1f42"}));
    bench.world.set("mode", "autopilot");
    bench.tool("A sandboxed command", shell("sh /dev/null"));
}

fn changed_files(bench: &mut Bench, count: usize) {
    (0..count).for_each(|n| bench.save(&format!("src/f{n}.rs"), &source(60, n)));
    bench.world.kill_and_restart();
    turn(&mut bench.world, Some(shell("sh /dev/null")));
    bench.once("The command", |world| turn(world, Some(shell("sed -i s/value_7/seven/ src/*"))));
    bench.call("Listing them", "_belay/changes/list", json!({}));
    bench.once("Preview and Restore", |world| world.restore(2, "all"));
}

fn turns(bench: &mut Bench, count: usize) {
    (0..count).for_each(|n| turn(&mut bench.world, (n % 5 == 0).then(|| shell("date +%N > now"))));
    bench.median("A turn", |world| turn(world, None));
    bench.median("Launch and load", World::kill_and_restart);
    bench.call("Export", "_belay/session/export", json!({}));
    bench.call("Listing their changes", "_belay/changes/list", json!({}));
    let resume = ["chat", "--no-interactive", "--resume", "Go on"];
    bench.command_line("`belay chat --resume`, one turn", &resume, &[Reply::text("Done.")]);
    bench.once("Restoring all of them", |world| world.restore(1, "all"));
}

fn sessions(bench: &mut Bench, count: usize) {
    for _ in 0..count {
        bench.world.call("session/close", json!({})).unwrap();
        bench.world.session = bench.world.new_session();
        turn(&mut bench.world, None);
    }
    bench.launch();
    bench.call("The list's first page", "session/list", json!({}));
    bench.call("Search", "_belay/library/search", json!({"query": "parser"}));
    bench.command_line("`belay sessions`", &["sessions"], &[]);
}

fn rules(bench: &mut Bench, count: usize) {
    let rule = |n| format!("  - {{capability: {}, match: ['x{n}/**'], effect: deny}}\n", ["shell", "fs_read"][n % 2]);
    bench.save(".kiro/settings/permissions.yaml", &format!("rules:\n{}", (0..count).map(rule).collect::<String>()));
    (0..2000).for_each(|n| bench.save(&format!("m{}/f{n}.rs", n / 20), &source(60, n)));
    bench.launch();
    bench.tool("A command", shell("cd m1 && cat f20.rs | wc -l > lines"));
    bench.tool("`grep_search` in 2,000 files", Reply::tool("grep_search", json!({"query": "absent"})));
}

fn steering(bench: &mut Bench, count: usize) {
    for n in 0..count {
        let inclusion = ["always", "manual", "fileMatch"][n % 3];
        let text = format!("---\ninclusion: {inclusion}\nfileMatchPattern: 'm{n}/**'\n---\n{}", source(10, n));
        bench.save(&format!(".kiro/steering/s{n}.md"), &text);
    }
    bench.launch();
    bench.median("A turn", |world| turn(world, None));
    bench.command_line("`belay check`", &["check"], &[]);
}

fn tasks(bench: &mut Bench, count: usize) {
    let tasks: String = (1..=count).map(|n| format!("- [ ] {n}. Step {n}\n  - _Requirements: 1.1_\n")).collect();
    bench.save(".kiro/specs/big/tasks.md", &tasks);
    let spec = json!({"featureName": "big", "tasksFilePath": bench.world.root.join(".kiro/specs/big/tasks.md")});
    bench.call("Their statuses", "_kiro/spec/getTaskStatuses", spec);
    bench.call("The whole spec", "_belay/spec/get", json!({"name": "big"}));
}

fn output(bench: &mut Bench, count: usize) {
    let call = shell(&format!("seq {count}"));
    bench.tool("The command", call.clone());
    let chat = ["chat", "--no-interactive", "--trust-all-tools", "Count"];
    bench.command_line("The same in `belay chat`", &chat, &[call, Reply::text("Done.")]);
}

fn diff(bench: &mut Bench, count: usize) {
    bench.save("big.rs", &source(count, 0));
    bench.world.kill_and_restart();
    bench.once("A command that changes every third", |world| turn(world, Some(shell("sed -i 0~3s/let/const/ big.rs"))));
    bench.call("The diff", "_belay/changes/diff", json!({"path": "big.rs"}));
    bench.save("big.rs", &format!("// Mine\n{}", bench.world.text_of("big.rs")));
    bench.once("A Restore that merges", |world| world.restore(1, "all"));
}
