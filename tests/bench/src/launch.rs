//! Times launch until the model has the first prompt: over ACP, from the command line, and among many specs.

use std::process::Stdio;
use std::time::{Duration, Instant};

use scripted_model::Reply;

use crate::world::World;

const ROUNDS: usize = 51;

/// Launches a harness, and calls back once it has been given its prompt.
type Launch = fn(&mut World, &dyn Fn(&World));

pub fn run() {
    let cases: [(&str, usize, Launch); 3] =
        [("belay acp", 0, acp), ("belay chat --no-interactive", 0, chat), ("belay acp, with 200 specs", 200, acp)];
    let mut cases = cases.map(|(name, specs, launch)| (name, project(specs), launch, Vec::new()));
    // They take turns, so that all meet the same machine.
    for round in 1..=ROUNDS {
        for (_, world, launch, times) in &mut cases {
            world.model.then(Reply::text("Done."));
            let (start, took) = (Instant::now(), std::cell::Cell::new(Duration::ZERO));
            launch(world, &|world| {
                world.model.wait_for_request(round);
                took.set(start.elapsed());
            });
            times.push(took.get());
        }
    }
    for (name, _, _, mut times) in cases {
        println!("{name}: {:.2?} from launch to the model", times.select_nth_unstable(ROUNDS / 2).1);
    }
}

fn project(specs: usize) -> World {
    let world = World::plain();
    (0..100).for_each(|number| world.user_writes(&format!("{number}.txt"), "text\n"));
    for spec in (0..specs).map(|number| world.root.join(format!(".kiro/specs/{number}"))) {
        std::fs::create_dir_all(&spec).unwrap();
        for file in ["requirements.md", "design.md", "tasks.md"] {
            std::fs::write(spec.join(file), "- [ ] 1. Add the cache\n  - _Requirements: 1.1_\n".repeat(100)).unwrap();
        }
    }
    world
}

fn acp(world: &mut World, prompted: &dyn Fn(&World)) {
    let client = world.setup.start();
    let _earlier = std::mem::replace(&mut world.client, client);
    world.session = world.new_session();
    let prompt = world.begin_prompt("go");
    prompted(world);
    world.client.finish(prompt).unwrap();
    world.client.end();
}

fn chat(world: &mut World, prompted: &dyn Fn(&World)) {
    let mut command = world.setup.command();
    command.args(["chat", "--no-interactive", "go"]).current_dir(&world.root);
    let mut process = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    prompted(world);
    assert!(process.wait().unwrap().success());
}
