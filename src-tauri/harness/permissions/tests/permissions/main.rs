//! The rules, through their public surface, on real folders, links and repositories.
#![cfg(test)]

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod differential;
mod files;
#[cfg(unix)]
mod git;
mod laws;
#[cfg(unix)]
mod ordinary_work;
mod paths;

use std::fs;
use std::path::PathBuf;

use belay_permissions::{Action, Capability, Decision, Effect, Mode, Places, Policy, Scope, Verdict, resolve};

const USER_FILE: &str = "../.kiro/settings/permissions.yaml";
const AUTOPILOT: Mode = Mode::Autopilot { sandbox: Ok(()) };

/// A project in a home folder. Paths are given from the project.
struct World {
    root: PathBuf,
    places: Places,
    policy: Policy,
    _home: tempfile::TempDir,
}

impl World {
    fn new() -> Self {
        Self::at("app")
    }

    fn at(project: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = resolve(folder.path()).unwrap();
        let root: PathBuf = home.join(project).components().collect();
        fs::create_dir_all(&root).unwrap();
        let places = Places {
            origin: None,
            credentials: Vec::new(),
            project: root.clone(),
            data: home.join("data"),
            kiro_home: Some(home.join(".kiro")),
            managed: Some(home.join("managed-settings.json")),
            home: Some(home),
        };
        Self { policy: Policy::open(places.clone()), root, places, _home: folder }
    }

    /// `names` has spaces between them.
    fn with_files(self, names: &str) -> Self {
        names.split_whitespace().for_each(|name| self.save(name, "text\n"));
        self
    }

    /// `patterns` has commas between them.
    fn with(self, effect: Effect, capability: Capability, patterns: &str) -> Self {
        for pattern in patterns.split(',') {
            self.policy.add_rule(Scope::Session, effect, capability, pattern).unwrap();
        }
        self
    }

    fn allowing(self, commands: &str) -> Self {
        self.with(Effect::Allow, Capability::Shell, commands)
    }

    fn save(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = resolve(&self.root.join(path)).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(name)).unwrap();
    }

    fn decide(&self, action: Action) -> Decision {
        self.policy.decide(&[action], &Mode::Supervised)
    }

    fn read(&self, path: &str) -> Verdict {
        self.decide(Action::Read(self.root.join(path))).verdict
    }

    fn write(&self, path: &str) -> Verdict {
        self.decide(Action::Write(self.root.join(path))).verdict
    }

    fn run_in(&self, mode: &Mode, line: &str) -> Decision {
        self.policy.decide(&[Action::Shell { line: line.into(), cwd: self.root.clone() }], mode)
    }

    fn run(&self, line: &str) -> Decision {
        self.run_in(&Mode::Supervised, line)
    }

    #[cfg(unix)]
    #[track_caller]
    fn expect(&self, verdict: Verdict, lines: &[&str]) {
        let decided = lines.iter().map(|line| (line, self.run(line)));
        let wrong = decided.filter(|(_, decision)| decision.verdict != verdict);
        let wrong: Vec<_> =
            wrong.map(|(line, found)| format!("{line}\n  {:?}: {}", found.verdict, found.reason)).collect();
        assert!(wrong.is_empty(), "expected {verdict:?}:\n{}", wrong.join("\n"));
    }

    #[cfg(unix)]
    fn allow_always(&self, decision: &Decision) {
        for part in &decision.parts {
            self.policy.add_rule(Scope::Session, Effect::Allow, part.capability, &part.offers[0]).unwrap();
        }
    }
}
