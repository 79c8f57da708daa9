use std::process::Command;

use belay_permissions::Verdict::{Allow, Ask, Deny};
use belay_permissions::{Scope, Seen};

use crate::{AUTOPILOT, World};

impl World {
    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.org"]).args(arguments.split(' '));
        let git = git.current_dir(&self.root).env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert!(git.status.success(), "{git:?}");
    }

    pub fn committed(self) -> Self {
        ["init -q", "add -A", "commit -qm first"].iter().for_each(|arguments| self.git(arguments));
        self
    }
}

#[test]
fn queries_go_unasked_but_history_does_not() {
    let world = World::new().with_files("src/a.rs").committed().with_files(".env");
    world.expect(
        Allow,
        &[
            "git status -s",
            "git --no-pager log --oneline -5",
            "git diff",
            "git diff --cached --stat",
            "git branch -a",
            "git show --stat HEAD",
            "git log -p -- src/a.rs",
            "git diff HEAD src/a.rs",
            "git show HEAD:src/a.rs",
            "git blame -L 1,5 src/a.rs",
            "git stash list",
            "cd src && git rev-parse HEAD",
            "git -C src remote -v",
            "pwd; whoami; uname -a",
            "git log --format='%h %s' -n 3",
        ],
    );
    world.expect(
        Ask,
        &[
            "git show",
            "git log -p",
            "git diff HEAD~3",
            "git diff --cached",
            "git show HEAD:.env",
            "git diff --no-index /dev/null .env",
            "git show --stat 1a2b3c",
            "git log -S token",
            "git status -v",
            "git branch new",
            "git branch -D old",
            "git tag v1",
            "git stash",
            "git log --output=x",
            "git diff --ext-diff",
            "git -c core.pager=x log",
            "git config -l",
            "git -C .. status",
            "cd .. && git log",
            "GIT_DIR=x git status",
            "date -s now",
            "ls",
            "git log -p -- '*.env'",
            "git remote add a b",
            "git blame --contents .env src/a.rs",
        ],
    );
    world.policy.set_preset(Scope::Session, "read-only-shell", true).unwrap();
    world.expect(Allow, &["git show", "cargo tree -d", "docker ps -a"]);
    world.expect(Ask, &["git commit", "cargo build", "cargo tree --config x", "kubectl get secrets"]);
}

#[test]
fn a_diff_asks_when_it_would_show_a_guarded_file() {
    for version in ["2", "4"] {
        let world =
            World::new().with_files("a.rs api/.env api/long-name.rs private/x").committed().allowing("git show *");
        world.git(&format!("update-index --index-version {version}"));
        world.save(".kiroignore", "private/\n");
        world.save("a.rs", "changed");
        world.expect(Allow, &["git diff", "git show -- a.rs"]);
        world.expect(Ask, &["git show"]);
        world.expect(Deny, &["git show HEAD:private/x", "git diff private"]);
        world.save("api/.env", "changed");
        world.expect(Ask, &["git diff", "git diff api"]);
        world.expect(Allow, &["git diff --stat", "git diff a.rs"]);
    }
}

#[test]
fn a_repository_that_would_run_a_program_is_not_queried_unasked() {
    for setting in [
        "core.fsmonitor ./x",
        "filter.a.clean ./x",
        "diff.a.textconv ./x",
        "diff.external ./x",
        "include.path ../x",
        "core.hooksPath hooks",
    ] {
        let world = World::new().with_files("hooks/post-index-change").committed();
        world.git("config core.fsmonitor false");
        world.expect(Allow, &["git status"]);
        world.git(&format!("config {setting}"));
        assert!(world.run("git status").verdict == Ask && !world.run("git status").read_only, "{setting}");
    }
    let world = World::new().with_files("inner/a");
    ["-C inner init -q", "-C inner add -A", "-C inner commit -qm first", "init -q --bare bare"]
        .iter()
        .for_each(|arguments| world.git(arguments));
    let world = world.committed();
    world.expect(Allow, &["git status"]);
    world.git("-C inner config core.fsmonitor ./x");
    world.expect(Ask, &["git status", "cd bare && git log"]);
}

#[test]
fn a_configuration_is_secret_only_while_it_holds_a_credential() {
    let printing =
        ["git remote -v", "git remote get-url origin", "git config --get remote.origin.url", "git config -l"];
    for (setting, verdict) in [
        ("remote.origin.url https://me:hunter2@example.org/r.git", Ask),
        ("remote.origin.pushurl https://ghp_abc@example.org/r.git", Ask),
        ("url.https://0123456789abcdef01234567@example.org/.insteadOf https://example.org/", Ask),
        ("http.https://example.org/.extraHeader Authorization:abc", Ask),
        ("remote.origin.url https://me@example.org:8443/a:b@c.git", Allow),
        ("remote.origin.url ssh://git@example.org:22/r.git", Allow),
        ("remote.origin.url git@example.org:me/r.git", Allow),
    ] {
        let world = World::new().with_files("a").committed();
        world.git(&format!("config {setting}"));
        world.expect(verdict, &printing[..2]);
        world.expect(Allow, &["git remote", "git status", "git diff"]);
        for line in printing {
            assert_eq!(world.run_in(&AUTOPILOT, line).verdict, verdict, "{line} with {setting}");
        }
        assert_eq!(world.run_in(&AUTOPILOT, "git config --get user.name").verdict, Allow);
        assert_eq!(world.read(".git/config"), verdict, "{setting}");
        let seen = Seen { start: &world.root.join(".git"), is_dir: false, listed: false };
        assert_eq!(world.policy.snapshot().shows(&seen.start.join("config"), seen), verdict == Allow, "{setting}");
    }
}

#[test]
fn a_credential_is_guarded_from_a_worktree_and_can_be_allowed() {
    let world = World::new().with_files("a").committed();
    world.git("remote add origin https://me:hunter2@example.org/r.git");
    world.git("worktree add -q other");
    world.expect(Ask, &["git -C other remote -v"]);
    world.allow_always(&world.run("git remote -v"));
    world.expect(Allow, &["git remote -v"]);
}
