//! How often ordinary work prompts. `docs/permissions.md` quotes these counts.

use belay_permissions::{Mode, Scope, Verdict};

use crate::{AUTOPILOT, World};

fn commands() -> Vec<&'static str> {
    let lines = include_str!("ordinary_work.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.trim_start_matches("network: ").trim_start_matches("git: ")).collect()
}

fn project() -> World {
    let files = "Cargo.toml package.json pyproject.toml .env.example src/main.rs src/lib.rs src/util.js app/main.py \
                 tests/test_api.py web/package.json scripts/build.sh";
    World::new().with_files(files).committed().with_files(".env .venv/bin/activate dist/app.js")
}

/// How many are allowed, ask and are denied.
fn count(world: &World, mode: &Mode) -> [usize; 3] {
    let verdicts: Vec<_> = commands().iter().map(|line| world.run_in(mode, line).verdict).collect();
    [Verdict::Allow, Verdict::Ask, Verdict::Deny]
        .map(|wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count())
}

#[test]
fn prompts_in_each_mode() {
    let world = project();
    let modes = [Mode::Supervised, Mode::Plan, AUTOPILOT].map(|mode| count(&world, &mode));
    world.policy.set_preset(Scope::Session, "dev-shell", true).unwrap();
    assert_eq!((modes, count(&world, &Mode::Supervised)), ([[11, 89, 0], [11, 20, 69], [100, 0, 0]], [51, 49, 0]));
}

#[test]
fn always_allow_leaves_few_prompts_the_second_time() {
    let world = project();
    let mut prompts = 0;
    for line in commands() {
        let decision = world.run(line);
        prompts += usize::from(decision.verdict == Verdict::Ask);
        if decision.parts.iter().all(|part| !part.offers.is_empty()) {
            world.allow_always(&decision);
            world.expect(Verdict::Allow, &[line]);
        }
    }
    assert_eq!((prompts, count(&world, &Mode::Supervised)), (73, [99, 1, 0]));
}
