//! Times typical calls against 1,000 rules, beside the start of a shell.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use belay_permissions::{Action, Mode, Places, Policy, Verdict, resolve};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let home = resolve(folder.path())?;
    let project = home.join("app");
    let mut rules = String::from("rules:\n");
    for n in 0..249 {
        let kinds = [
            ("allow", "shell", format!("tool{n} run *")),
            ("deny", "shell", format!("git task{n} *")),
            ("ask", "fs_write", format!("area{n}/**")),
            ("deny", "fs_read", format!("**/*.kind{n}")),
        ];
        rules.extend(
            kinds.map(|(effect, of, pattern)| {
                format!("- {{effect: {effect}, capability: {of}, match: ['{pattern}']}}\n")
            }),
        );
    }
    rules.extend(
        ["cargo test", "grep", "head", "cat"]
            .map(|name| format!("- {{effect: allow, capability: shell, match: ['{name} *']}}\n")),
    );
    for (path, text) in
        [(".kiro/settings/permissions.yaml", &*rules), ("app/.kiroignore", "private/\n"), ("app/src/a.rs", "")]
    {
        let path = home.join(path);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, text)?;
        // A file that was saved a moment ago is read again for every call.
        File::options().write(true).open(path)?.set_modified(SystemTime::now() - Duration::from_secs(60))?;
    }
    Command::new("git").args(["init", "-q"]).current_dir(&project).status()?;
    let places = Places {
        origin: None,
        home: Some(home.clone()),
        kiro_home: Some(home.join(".kiro")),
        ..Places::new(&project, &home.join("data"))
    };
    let read = [Action::Read(project.join("src/a.rs"))];
    report("the first call, which parses the rules", 20, || {
        drop(Policy::open(places.clone()).decide(&read, &Mode::Supervised))
    });
    let policy = Policy::open(places);
    let judge = |actions: &[Action]| assert_eq!(policy.decide(actions, &Mode::Supervised).verdict, Verdict::Allow);
    report("read src/a.rs", 2000, || judge(&read));
    for line in ["cargo test --lib", "cat src/a.rs", "git status", "cd src && cargo test 2>&1 | grep fail | head -5"] {
        let run = [Action::Shell { line: line.into(), cwd: project.clone() }];
        report(line, 2000, || judge(&run));
    }
    let (shell, option) = if cfg!(windows) { ("powershell", "-Command") } else { ("bash", "-c") };
    report("starting a shell", 200, || assert!(Command::new(shell).args([option, "exit"]).status().is_ok()));
    Ok(())
}

fn report(name: &str, runs: usize, run: impl Fn()) {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort_unstable();
    println!("{:>8.3} ms  {name}", times[runs / 2].as_secs_f64() * 1000.0);
}
