//! Generated lines run under real bash, with stand-ins that record their calls. Nothing may happen that was not judged.
//!
//! To search further: `BELAY_FUZZ_SEED=7 BELAY_FUZZ_LINES=100000 cargo test -p belay-permissions differential`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use belay_permissions::{Capability, Decision, Effect};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::World;

const STAND_INS: [&str; 4] = ["p0", "p1", "p2", "no"];

/// None holds a `/` or a `..`, so no line can leave its folder.
const WORDS: &[&str] = &[
    "a", "-x", "p1", "'p2 a'", "\"a b\"", ".env", ".e*", ".en?", "'.e'nv", ".e{n,x}v", "$v", "\"$v\"", "${v}",
    "${v:-a}", "$'a\\''", "a#b", "'$(p2)'", "\\$v", "\"\\\"\"", "{a,b}", "{}", "[a]", "1", "$((1+2))", "a=b", "é", "~",
    "$?", "\\;", "\"#\"", "$", "==", "!",
];

const NOISE: &[&str] = &[
    " ", "\n", "\t", "\r", "\\", "\\\n", "'", "\"", "`", "$", "#", ";", "&", "|", "(", ")", "{", "}", "[", "]", "<",
    ">", "=", "!", "-", "*", "$(", "${", "<<", "E", "\nE\n", " p2 ", "`p2`", "$(p2)", "0", "2", "\u{a0}", "\u{b}", ",",
    "\\ ",
];

/// `A` and `B` stand for lines, `W` for a word, and `Q` for a line in single quotes.
const SHAPES: &[&str] = &[
    "A; B",
    "A && B",
    "A || B",
    "A | B",
    "A\nB",
    "A & B",
    "A |& B",
    "(A)",
    "{ A; }",
    "! A",
    "A > out",
    "A >> out W",
    "A 2>&1",
    "A < W",
    "A &> out",
    "A <<< W",
    "> out A",
    "p0 $(A)",
    "p0 \"x $(A) y\"",
    "p0 `A`",
    "p0 <(A)",
    "echo $(A) W",
    "echo \"`A`\"",
    "v=$(A)",
    "v=W; A",
    "v=.env; A",
    "v=p1; $v W",
    "CI=W A",
    "if A; then B; fi",
    "if no; then A; else B; fi",
    "for v in W W; do A; done",
    "while no; do A; done; B",
    "case W in a) A;; *) B;; esac",
    "A <<E\nx $(B) W\nE\n",
    "A <<'E'\nB\nE\n",
    "A <<-E\n\t`B`\n\tE\n",
    "p0 <<E | A\nW\nE\nB",
    "p0 <<E && A\nW\nE\n",
    "p0 \"$(cat <<'E'\nA\nE\n)\"",
    "A # B",
    "A \\\n W",
    "bash -c Q",
    "sh -c Q",
    "eval Q",
    "env CI=1 A",
    "nice -n 1 A",
    "command A",
    "time A",
    "exec A",
    "echo a | xargs A",
    "find a -exec p1 {} \\; ; A",
    "cd sub && A",
    "cd sub; A",
    "[ -n W ] && A",
    "[[ W == W ]] || A",
    "export CI=W; A",
    "read v <<< W; A",
    "printf W W; A",
];

fn lines() -> impl Strategy<Value = String> {
    let simple = (select(&["p0", "p1", "p2", "no", "echo"][..]), prop::collection::vec(select(WORDS), 0..3));
    let simple = simple.prop_map(|(program, words)| [vec![program], words].concat().join(" "));
    let sound = simple.prop_recursive(3, 8, 2, |inner| {
        (select(SHAPES), inner.clone(), inner, select(WORDS)).prop_map(|(shape, a, b, word)| {
            let quoted = format!("'{}'", a.replace('\'', "'\\''"));
            let fill = |char| match char {
                'A' => a.clone(),
                'B' => b.clone(),
                'W' => word.to_owned(),
                'Q' => quoted.clone(),
                _ => char.to_string(),
            };
            shape.chars().map(fill).collect::<String>()
        })
    });
    let slips = prop::collection::vec((any::<Index>(), prop::option::weighted(0.8, select(NOISE))), 0..3);
    (sound, slips).prop_map(|(mut line, slips)| {
        for (at, noise) in slips {
            let at = line.floor_char_boundary(at.index(line.len() + 1));
            match noise {
                Some(noise) => line.insert_str(at, noise),
                None => line.replace_range(at..line.ceil_char_boundary(at + 1), ""),
            }
        }
        line
    })
}

#[test]
fn whatever_bash_does_was_judged() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (seed, cases) = (setting("BELAY_FUZZ_SEED", 4), setting("BELAY_FUZZ_LINES", 1000));
    let world = World::new().allowing("*").with(Effect::Ask, Capability::Shell, "p0 *,p1 *,p2 *,no *");
    let programs = install(&world);
    let understood = std::cell::Cell::new(0);
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed.into()),
        failure_persistence: None,
        ..Default::default()
    };
    let result = TestRunner::new(config).run(&lines(), |line| {
        fs::remove_dir_all(&world.root).unwrap();
        ["a", ".env", "sub/a", "sub/.env", "../calls"].iter().for_each(|path| world.save(path, ""));
        let decision = world.run(&line);
        if decision.parts.iter().any(|part| part.reason.starts_with("This line is not understood")) {
            return Ok(());
        }
        understood.set(understood.get() + 1);
        run(&world, &programs, &line);
        check(&world, &decision)
    });
    println!("{} of {cases} lines were understood and run", understood.get());
    result.unwrap();
    assert!(understood.get() > cases / 3);
}

fn check(world: &World, decision: &Decision) -> Result<(), TestCaseError> {
    let is_vague = decision.parts.iter().any(|part| part.reason.contains("could name any file"));
    let is_judged = |capability, resource: &str| {
        is_vague || decision.parts.iter().any(|part| part.capability == capability && part.resource == resource)
    };
    let calls = fs::read(world.root.join("../calls")).unwrap();
    for call in String::from_utf8_lossy(&calls).lines() {
        if let Some(path) = call.strip_prefix("read ") {
            let path = path.strip_prefix(&format!("{}/", world.root.display())).unwrap();
            prop_assert!(is_judged(Capability::FsRead, path), "{path} was handed to a program: {decision:#?}");
        } else {
            let mut rules = decision.parts.iter().filter_map(|part| part.rule.as_ref());
            prop_assert!(rules.any(|rule| rule.text.patterns == [format!("{call} *")]), "{call} ran: {decision:#?}");
        }
    }
    for entry in ["", "sub"].iter().flat_map(|folder| world.root.join(folder).read_dir().unwrap()) {
        let path = entry.unwrap().path();
        let path = path.strip_prefix(&world.root).unwrap().to_string_lossy();
        let is_old = ["a", ".env", "sub", "sub/a", "sub/.env"].contains(&&*path);
        // A number that the shell fills in stands for itself.
        let is_numbered = path.contains(|char: char| char.is_ascii_digit())
            && decision.parts.iter().any(|part| part.resource.contains('$'));
        prop_assert!(
            is_old || !decision.read_only && (is_numbered || is_judged(Capability::FsWrite, &path)),
            "{path} was written: {decision:#?}"
        );
    }
    Ok(())
}

/// A folder for the `PATH`, with the stand-ins and the real wrappers.
fn install(world: &World) -> PathBuf {
    let (folder, calls) = (world.root.with_file_name("bin"), world.root.with_file_name("calls"));
    for name in STAND_INS {
        let calls = calls.display();
        let record = format!(
            "echo {name} >> '{calls}'; for a; do [ \"x$a\" = x.env ] && echo \"read $PWD/.env\" >> '{calls}'; done"
        );
        world.save(&format!("../bin/{name}"), format!("#!/bin/sh\n{record}\nexit {}\n", u8::from(name == "no")));
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for name in ["bash", "cat", "env", "find", "nice", "sh", "xargs"] {
        let found = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|folder| folder.join(name))
            .find(|path| path.exists());
        std::os::unix::fs::symlink(found.unwrap(), folder.join(name)).unwrap();
    }
    folder
}

fn run(world: &World, programs: &PathBuf, line: &str) {
    let mut bash = Command::new(programs.join("bash"));
    bash.args(["-c", "--", line])
        .current_dir(&world.root)
        .env_clear()
        .env("PATH", programs)
        .env("HOME", world.places.home.as_ref().unwrap());
    let bash =
        bash.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
    let (group, (ended, has_ended)) = (format!("-{}", bash.id()), std::sync::mpsc::channel());
    std::thread::spawn(move || ended.send(bash.wait_with_output().is_ok()));
    // A slip can make a loop endless, and a job in the background can outlive its output.
    if has_ended.recv_timeout(Duration::from_secs(2)).is_err() || line.contains(['&', '(']) {
        Command::new("sh").args(["-c", "kill -s KILL -- \"$0\"", &group]).stderr(Stdio::null()).status().unwrap();
    }
}
