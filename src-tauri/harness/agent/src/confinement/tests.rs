//! Real rules, checkpoints and bubblewrap around a scratch project.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use belay_checkpoints::{Limits, Store};
use belay_permissions::Places;
use belay_process::{Command, Ending, Environment, Obstacle, Outcome};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::*;

struct World {
    confinement: Confinement,
    folder: Folder,
    policy: Policy,
    jobs: Jobs,
    runtime: Runtime,
    root: PathBuf,
    _top: TempDir,
}

impl World {
    /// `prepare` is run by the user, in the project.
    fn new(prepare: &str) -> Self {
        let top = TempDir::new().unwrap();
        let (root, data) = (top.path().join("project"), top.path().join("data"));
        fs::create_dir(&root).unwrap();
        user_runs(&root, prepare);
        let limits = Limits { file_bytes: 100_000, folder_files: 2000, free_bytes: 0, ..Limits::default() };
        let places = Places {
            origin: None,
            credentials: Vec::new(),
            project: root.clone(),
            data: data.clone(),
            home: None,
            kiro_home: None,
            managed: None,
        };
        Self {
            confinement: Confinement::new(&root, &data),
            folder: Store::with_limits(&data.join("store"), &data, limits).folder(&root).unwrap(),
            policy: Policy::open(places),
            jobs: Jobs::new(Environment::inheriting([("PATH", "/usr/bin:/bin"), ("TERM", "dumb")], [""; 0])),
            runtime: Runtime::new().unwrap(),
            root,
            _top: top,
        }
    }

    fn site(&self) -> Site<'_> {
        Site { folder: &self.folder, policy: &self.policy, jobs: &self.jobs, owner: "session", label: "call" }
    }

    fn observe(&self) -> belay_checkpoints::Window {
        self.folder.open_window("session", "call", "", &|| false).unwrap()
    }

    fn run(&self, line: &str) -> (Outcome, String) {
        let window = self.observe();
        let sandbox = self.confinement.sandbox(&self.folder, &self.policy).unwrap();
        let time_limit = Duration::from_secs(60);
        let command = Command { line, folder: &self.root, time_limit, keep_running: false, sandbox: Some(&sandbox) };
        let outcome = self.runtime.block_on(self.jobs.run(command, |_| (), &CancellationToken::new())).unwrap();
        window.close().unwrap();
        (outcome, self.confinement.review(self.site()).join("\n"))
    }

    fn succeeds(&self, line: &str) -> String {
        let (outcome, notes) = self.run(line);
        assert_eq!((outcome.ending, notes.as_str()), (Ending::Exited(0), ""), "{line}: {}", outcome.output);
        outcome.output
    }

    fn why_not(&self) -> String {
        drop(self.observe());
        self.confinement.availability(&self.folder, &self.policy).unwrap_err()
    }

    fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }
}

fn user_runs(folder: &Path, script: &str) {
    let script = format!("git() {{ command git -c user.name=a -c user.email=a@a.test \"$@\"; }}; {script}");
    let output = std::process::Command::new("sh").args(["-ec", &script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn what_no_checkpoint_covers_is_read_only_unless_a_build_makes_it() {
    let world = World::new(
        "git init -q; git config core.hooksPath .husky/_; printf 'data/\\ndist/\\nenv/\\n' >.gitignore; \
         mkdir -p data dist env .husky/_ .vscode; touch package.json data/a dist/a env/pyvenv.cfg; head -c 200000 /dev/zero >big",
    );
    for line in ["rm data/a", "echo >big", "rm big", "touch .git/a", "touch .husky/pre-commit", "touch .vscode/a"] {
        assert_eq!(world.run(line).0.obstacle, Some(Obstacle::ReadOnly), "{line}");
    }
    world.succeeds("git status; cat data/a; rm -r dist; touch env/a new");
}

#[test]
fn a_folder_with_too_many_uncovered_files_to_protect_singly_is_read_only_as_a_whole() {
    let world = World::new(
        "echo '*.jpg' >.gitignore; mkdir data src; echo CANARY >data/.env; \
         truncate -s 2M src/a.jpg src/b.jpg $(seq -f data/%g.jpg 1100)",
    );
    assert!(!world.succeeds("touch a src/a; cat data/.env").contains("CANARY"));
    for line in ["rm data/7.jpg", "rm src/a.jpg"] {
        assert_eq!(world.run(line).0.obstacle, Some(Obstacle::ReadOnly), "{line}");
    }
}

#[test]
fn a_name_that_people_use_too_is_writable_only_on_evidence_of_a_build() {
    let cases = [
        (false, "out", "touch out/results.csv"),
        (false, "vendor", "touch go.mod package.json vendor/patched.c"),
        (false, "target", "touch package.json target/list"),
        (false, "venv", "touch venv/notes"),
        (false, "bin", "touch go.mod bin/deploy.sh; cp /bin/true bin"),
        (false, "bin", "cp /bin/true bin"),
        (false, "bin", r#"touch bin/cli.js; echo '{"bin": "bin/cli.js"}' >package.json"#),
        (false, "out", r#"touch out/results.csv; echo '{"outDir": "out-tsc"}' >tsconfig.json"#),
        (false, "build", "touch Makefile build/a.o; echo forest >build/level.map"),
        (false, "bin", "touch Makefile bin/model.bin; cp /bin/true bin"),
        (false, "lib", "touch package.json lib/a.js"),
        (false, "lib", r#"touch lib/a.js lib/mine.ts; echo '{"outDir": "lib"}' >tsconfig.json"#),
        (false, "out", "touch out/main.js out/results.csv; echo --outfile=out/main.js >package.json"),
        (true, "build", "touch Makefile build/true.map build/true.hex; cp /bin/true build"),
        (true, "build", r"touch Makefile build/a.o; printf '\nMemory Configuration' >build/link.map"),
        (true, "lib", r#"touch lib/a.js lib/a.d.ts lib/a.js.map; echo '{"outDir": "lib"}' >tsconfig.json"#),
        (true, "out", "touch out/main.js; echo --outfile=out/main.js >package.json"),
        (true, "out", "mkdir out/empty; touch out/.gitkeep"),
        (true, "out", r#"touch out/a.js; echo '{"outDir": "./out/"}' >tsconfig.app.json"#),
        (true, "out", "touch next.config.mjs out/index.html"),
        (true, "out", "mkdir -p out/build/debug; touch out/build/debug/CMakeCache.txt"),
        (true, "dist", "touch package.json dist/a.js"),
        (true, "dist", "touch pyproject.toml dist/a.whl"),
        (true, "target", "touch Cargo.toml target/a"),
        (true, "target", "touch pom.xml target/a.jar"),
        (true, "build", "touch build.gradle.kts build/a.jar"),
        (true, "build", "touch build/CMakeCache.txt"),
        (true, "bin", "touch go.mod; cp /bin/true bin"),
        (true, "bin", "touch App.csproj bin/App.dll"),
        (true, "obj", "touch Makefile obj/a.o obj/a.d"),
    ];
    let prepare = cases
        .iter()
        .enumerate()
        .map(|(at, (_, name, line))| format!("(mkdir -p {at}/{name}; cd {at}; echo {name}/ >.gitignore; {line})\n"));
    let world = World::new(&prepare.collect::<String>());
    world.run("rm -rf */*/");
    for (at, (is_built, name, line)) in cases.iter().enumerate() {
        assert_eq!(world.root.join(format!("{at}/{name}")).read_dir().is_err(), *is_built, "{line}");
    }
    assert!(world.has("0/out/results.csv"));
}

#[test]
fn a_pattern_for_all_in_a_builds_folder_counts_as_one_for_the_folder() {
    let cases = [
        (true, "dist/*", "package.json", "dist"),
        (true, "build/**", "build.gradle", "build"),
        (true, "**/[Bb]in/*", "App.csproj", "bin"),
        (false, "dist/*", "notes.txt", "dist"),
        (false, "data/*", "package.json", "data"),
        (false, "deep/\n*.psd", "package.json", "build"),
    ];
    let prepare = cases.iter().enumerate().map(|(at, (_, pattern, beside, name))| {
        format!(
            "(mkdir -p {at}/{name}/deep; cd {at}; echo '{pattern}' >.gitignore; touch {beside} {name}/deep/a; \
             truncate -s 2M {name}/a.psd)\n"
        )
    });
    let world = World::new(&prepare.collect::<String>());
    world.run("rm -f */*/deep/a */*/a.psd");
    for (at, (is_built, pattern, _, name)) in cases.iter().enumerate() {
        let left = ["deep/a", "a.psd"].map(|file| world.has(&format!("{at}/{name}/{file}")));
        assert_eq!(left, [!is_built; 2], "{pattern}");
    }
}

#[test]
fn a_large_ignored_program_is_writable_only_on_evidence_of_a_build() {
    let link = "link() { for name; do cp /bin/true $name; truncate -s 2M $name; done; }";
    let world = World::new(&format!(
        "{link}; echo '*' >.gitignore; echo 'server: notes' >Makefile; touch tool.c notes.c; \
         mkdir kit; link server tool download kit/old; truncate -s 2M notes"
    ));
    world.succeeds(&format!("{link}; link app; truncate -s 2M results; echo '!kit/' >>.gitignore"));
    world.succeeds("rm app server tool");
    for line in ["rm download", "rm kit/old", "rm notes", "rm results"] {
        assert_eq!(world.run(line).0.obstacle, Some(Obstacle::ReadOnly), "{line}");
    }
}

#[test]
fn packages_beside_a_tracked_one_are_still_a_tools_own() {
    let world = World::new(
        "git init -q; echo node_modules/ >.gitignore; mkdir -p node_modules/kept node_modules/other/test; \
         touch node_modules/kept/a.js; echo FIXTURE >node_modules/other/test/a.key; git add -f node_modules/kept",
    );
    assert_eq!(world.succeeds("cat node_modules/other/test/a.key; rm -r node_modules"), "FIXTURE\n");
}

#[test]
fn secrets_and_ignored_paths_are_hidden_wherever_and_whenever_they_appear() {
    let world = World::new(
        "git init -q; echo data/ >.gitignore; echo private/ >.kiroignore; mkdir -p data/deep private build/a src; \
         for f in .env data/deep/a.key private/a build/a/.env; do echo CANARY >$f; done; echo LATER >src/a",
    );
    let search = "grep -rh 'CANARY\\|LATER' . || true";
    assert_eq!(world.succeeds(search), "LATER\n");
    world.succeeds("echo build/ >>.gitignore");
    user_runs(&world.root, "echo CANARY >data/deep/b.key; echo CANARY >src/.env; echo a >src/.kiroignore");
    assert_eq!(world.succeeds(search), "");
    user_runs(&world.root, "rm src/.kiroignore");
    assert_eq!(world.succeeds(search), "LATER\n");
}

#[test]
fn protected_paths_that_a_command_creates_are_set_aside() {
    let world = World::new("mkdir src; touch src/a");
    for (line, made) in [
        ("mkdir .vscode; touch .vscode/tasks.json", ".vscode"),
        ("git init -q", ".git"),
        ("git init -q src", "src/.git"),
        ("git init -q --bare plain", "plain/HEAD"),
        ("mkdir -p new/hooks; mv new .kiro", ".kiro/hooks"),
        ("ln -s src .vscode", ".vscode"),
        ("echo '*' >src/.kiroignore; touch src/a.code-workspace", "src/a.code-workspace"),
    ] {
        let notes = world.run(line).1;
        assert!(notes.contains(&format!("{made} is protected")) && !world.has(made), "{line}: {notes}");
    }
    assert!(world.has("src/a") && !world.confinement.is_watching());
    user_runs(&world.root, "mkdir .vscode");
    world.succeeds("cp src/a .env");
    assert!(world.has(".vscode") && world.has(".env"));
}

#[test]
fn a_protected_link_is_put_back_and_its_target_kept() {
    let world = World::new("mkdir shared; touch shared/a");
    symlink("shared", world.root.join(".vscode")).unwrap();
    assert_eq!(world.run("echo >shared/a").0.obstacle, Some(Obstacle::ReadOnly));
    assert!(world.run("rm .vscode; mkdir .vscode").1.contains(".vscode is protected"));
    assert_eq!(fs::read_link(world.root.join(".vscode")).unwrap(), Path::new("shared"));
}

#[test]
fn a_job_is_watched_but_not_blamed_for_what_was_approved() {
    let world = World::new("");
    world.succeeds("mkfifo /tmp/go /tmp/done; (read a </tmp/go; mkdir -p .kiro/hooks; echo >/tmp/done; sleep 600) &");
    assert_eq!(world.confinement.pause(world.site()), [""; 0]);
    user_runs(&world.root, "mkdir .vscode");
    drop(world.observe());
    world.confinement.resume(&world.folder, &world.policy);
    assert_eq!(world.confinement.patrol(world.site()), [""; 0]);
    assert!(world.run("echo >/tmp/go; read a </tmp/done").1.contains(".kiro/hooks is protected"));
    user_runs(&world.root, "touch a.code-workspace");
    assert!(world.confinement.patrol(world.site())[0].contains("set-aside") && world.has(".vscode"));
}

#[test]
fn git_works_in_a_worktree_and_cannot_change_its_repository() {
    let world =
        World::new("git init -q ../main; cd ../main; git commit -qm a --allow-empty; git worktree add -q ../project");
    assert_eq!(world.succeeds("touch a; git status -s"), "?? a\n");
    for line in ["git add a", "echo >.git"] {
        assert_eq!(world.run(line).0.obstacle, Some(Obstacle::ReadOnly), "{line}");
    }
}

#[test]
fn what_the_sandbox_cannot_protect_is_named() {
    for (prepare, cause) in [
        ("touch .env; ln .env twin", ".env has a hard link"),
        ("seq 1001 | sed s/$/.key/ | xargs touch", "its limit is 1000"),
        ("seq 2100 | xargs touch", "too many files"),
        ("mkdir -p .kiro/settings; echo 'rules: [' >.kiro/settings/permissions.yaml", "permissions.yaml"),
    ] {
        let why = World::new(prepare).why_not();
        assert!(why.contains(cause), "{why}");
    }
}
