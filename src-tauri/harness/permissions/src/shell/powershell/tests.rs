use proptest::test_runner::{Config as ProptestConfig, RngSeed};

use crate::Capability::Shell;
use crate::Verdict::{Allow, Ask, Deny};
use crate::shell::{Dialect, Step};
use crate::{Action, Effect, Mode, Places, Policy, Scope, Verdict, resolve};

#[track_caller]
fn expect(allowed: &[&str], verdict: Verdict, lines: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let project = resolve(folder.path()).unwrap();
    std::fs::create_dir(project.join("private")).unwrap();
    for (name, text) in [(".env", ""), ("private/x", ""), (".kiroignore", "private/")] {
        std::fs::write(project.join(name), text).unwrap();
    }
    let places = Places {
        origin: None,
        credentials: Vec::new(),
        project: project.clone(),
        data: project.join("data"),
        home: None,
        kiro_home: None,
        managed: None,
    };
    let mut policy = Policy::open(places);
    policy.dialect = Dialect::PowerShell;
    policy.add_rule(Scope::Session, Effect::Deny, Shell, "rm *").unwrap();
    allowed.iter().for_each(|pattern| policy.add_rule(Scope::Session, Effect::Allow, Shell, pattern).unwrap());
    let decide =
        |line: &str| policy.decide(&[Action::Shell { line: line.into(), cwd: project.clone() }], &Mode::Supervised);
    let wrong = lines.iter().map(|line| (line, decide(line))).filter(|(_, decision)| decision.verdict != verdict);
    let wrong: Vec<_> = wrong.map(|(line, decision)| (line, decision.reason)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn allowed_commands_run_unasked() {
    expect(
        &["dotnet test *", "cargo *", "Select-Object *", "Get-Content *", r".\gradlew build *"],
        Allow,
        &[
            "dotnet test --no-build -v q",
            "cargo test --lib -- --nocapture",
            "cargo test 2>&1 | Select-Object -Last 20",
            "cd src; cargo build",
            "cargo fmt && cargo check",
            "$env:CI = '1'; cargo test",
            "cargo test > $null",
            r"Get-Content 'src\a b.rs' -TotalCount 5",
            r".\gradlew build",
            "git status\r\ngit log --oneline -5",
            "cargo test \"a b\" # why",
            "cargo build --features=a,b",
        ],
    );
}

#[test]
fn a_denied_command_is_found_under_any_name() {
    expect(
        &["*"],
        Deny,
        &[
            "rm a",
            "Remove-Item a",
            "ls; DEL a",
            "ls | ri",
            "& 'rm' a",
            "rm.exe a",
            "echo $(rm a)",
            "echo \"$(rm a)\"",
            "if ($x) { rm a }",
            "ls | % { rm $_ }",
            "echo (rm a)",
            r"gc private\x",
            r"Get-Content -Path:private\x",
            "echo a > .kiroignore",
            "echo a >.kiroignore",
            r"cd private",
            "Set-Content .kiroignore -Value a",
        ],
    );
}

#[test]
fn expressions_secrets_and_writes_ask() {
    expect(
        &["*"],
        Ask,
        &[
            "iex 'ls'",
            "& $x",
            "cmd /c dir",
            "[IO.File]::ReadAllText('a')",
            "$env:PATH = 'x'; ls",
            "r`m a",
            "gc .env",
            "gc a,.env",
            "gc '*env'",
            "gc $f",
            "ls | gc",
            "gc env:KEY",
            "echo a > b",
            "ls -Recurse",
            "echo \u{201c}a\u{201d}",
            "npm test 'a&b'",
            "echo 'open",
            "git --% a",
        ],
    );
}

/// `BELAY_FUZZ="CASES SEED"` searches further.
fn search() -> ProptestConfig {
    let plan = std::env::var("BELAY_FUZZ").unwrap_or("256 1".into());
    let (cases, seed) = plan.split_once(' ').unwrap();
    let (cases, rng_seed) = (cases.parse().unwrap(), RngSeed::Fixed(seed.parse().unwrap()));
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest::proptest! {
    #![proptest_config(search())]

    #[test]
    fn any_line_is_read_and_its_marks_lie_within_it(
        line in r#"(rm|cd|Get-Item|iex|-Path|a|é|🧗|“|–|\$x|\$\(|@'|'@|--%|2>&1|<#|#>|[ \n\r'"`;|&(){}<>=,@.\\\[\]]){0,24}"#
    ) {
        for step in Dialect::PowerShell.read(&line, "/p".as_ref(), None).steps {
            if let Step::Run(command) = step {
                assert!(line.get(command.span).is_some());
            }
        }
    }
}
