use belay_permissions::{Action, Mode, Verdict};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{AUTOPILOT, USER_FILE, World};

const PATTERNS: &[&str] =
    &["*", "src/**", "src/a.rs", "*.rs", ".env", "**/b*", "vault", "cat *", "rm *", "git *", "git push", "* a"];
const PATHS: &[&str] = &["src/a.rs", "src/b.txt", ".env", "vault/key", "../outside", ".git/config"];
const LINES: &[&str] = &[
    "cat src/a.rs",
    "cat .env",
    "git push",
    "rm a > src/b.txt",
    "grep -r x .",
    "cat $F",
    "$X",
    "pwd",
    "ls; rm -r vault",
];

fn config() -> ProptestConfig {
    ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

fn rule(effects: &'static [&'static str]) -> impl Strategy<Value = String> {
    let patterns = |most| prop::collection::vec(select(PATTERNS), 0..most);
    (select(effects), select(&["fs_read", "fs_write", "shell", "filesystem", "all"][..]), patterns(3), patterns(2))
        .prop_map(|(effect, capability, matches, exclude)| {
            format!("{{capability: {capability}, effect: {effect}, match: {matches:?}, exclude: {exclude:?}}}")
        })
}

fn rules() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(rule(&["allow", "allow", "allow", "ask", "deny", "evaluate"]), 0..6)
}

/// For every call in every mode: the verdict, and whether it is confined.
fn outcomes(world: &World, rules: &[String]) -> Vec<(Verdict, bool)> {
    world.save(USER_FILE, format!("rules: [{}]", rules.join(", ")));
    assert_eq!(world.policy.problems(), []);
    let paths =
        PATHS.iter().flat_map(|path| [Action::Read(world.root.join(path)), Action::Write(world.root.join(path))]);
    let actions = paths.chain(LINES.iter().map(|line| Action::Shell { line: (*line).into(), cwd: world.root.clone() }));
    let decide = |action: Action| {
        [Mode::Supervised, Mode::Plan, AUTOPILOT].map(|mode| world.policy.decide(std::slice::from_ref(&action), &mode))
    };
    actions.flat_map(decide).map(|decision| (decision.verdict, decision.sandboxed)).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn adding_a_deny_rule_never_allows_more(rules in rules(), deny in rule(&["deny"])) {
        let world = World::new().with_files("src/a.rs .env vault/key");
        let (before, after) = (outcomes(&world, &rules), outcomes(&world, &[rules, vec![deny]].concat()));
        prop_assert!(before.iter().zip(&after).all(|(before, after)| after >= before), "{before:?}\n{after:?}");
    }

    #[test]
    fn the_order_of_rules_does_not_matter((rules, shuffled) in rules().prop_flat_map(|rules| (Just(rules.clone()), Just(rules).prop_shuffle()))) {
        let world = World::new().with_files("src/a.rs .env vault/key");
        prop_assert_eq!(outcomes(&world, &rules), outcomes(&world, &shuffled));
    }
}
