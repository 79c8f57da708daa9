//! A working folder, a data folder, and the people who act on them.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use tempfile::TempDir;

use crate::{platform::Node, *};

/// Each path's mode and bytes; a link's target; no bytes for a folder.
pub type Snapshot = BTreeMap<String, (u32, Option<String>)>;

pub struct World {
    pub folder: Folder,
    pub store: Store,
    pub root: PathBuf,
    /// Holds the working folder and the data folder.
    pub base: PathBuf,
    limits: Limits,
    _temporary: Option<TempDir>,
}

/// No command is doubtful because the machine is slow, and no test depends on the free space.
pub fn limits() -> Limits {
    Limits { short_window: Duration::MAX, free_bytes: 0, ..Limits::default() }
}

impl World {
    pub fn with_files(files: &[(&str, &str)]) -> World {
        World::with_limits(limits(), files)
    }

    pub fn with_limits(limits: Limits, files: &[(&str, &str)]) -> World {
        let temporary = tempfile::tempdir().unwrap();
        files.iter().for_each(|(path, text)| put(&temporary.path().join("project").join(path), text));
        let world = World::at(temporary.path(), limits);
        World { _temporary: Some(temporary), ..world }
    }

    /// Another process, as far as the store can tell.
    pub fn at(base: &Path, limits: Limits) -> World {
        obey_modes();
        let base = dunce::canonicalize(base).unwrap();
        let (root, data) = (base.join("project"), base.join("data"));
        fs::create_dir_all(&root).unwrap();
        let store = Store::with_limits(&data.join("checkpoints"), &data, limits);
        World { folder: store.folder(&root).unwrap(), store, root, base, limits, _temporary: None }
    }

    pub fn second_process(&self) -> World {
        World::at(&self.base, self.limits)
    }

    pub fn restart(self) -> World {
        self.restart_after(|_| {})
    }

    pub fn restart_after(self, while_closed: impl FnOnce(&Path)) -> World {
        let World { folder, store, root, base, limits, _temporary } = self;
        drop((folder, store));
        while_closed(&root);
        World { _temporary, ..World::at(&base, limits) }
    }

    pub fn window(&self, owner: &str) -> Window {
        self.folder.open_window(owner, "command", "", &|| false).unwrap()
    }

    /// Waits for the capture, and sees all that has happened.
    pub fn observe(&self) {
        assert_eq!(self.window("a").close().unwrap(), None);
    }

    pub fn agent_does(&self, owner: &str, act: impl FnOnce()) -> ChangeSet {
        let window = self.window(owner);
        act();
        window.close().unwrap().expect("something changed")
    }

    pub fn agent_runs(&self, script: &str) -> ChangeSet {
        let window = self.folder.open_window("a", script, script, &|| false).unwrap();
        self.user_runs(script);
        window.close().unwrap().expect("something changed")
    }

    pub fn agent_writes(&self, path: &str, text: &str) -> ChangeSet {
        let path = self.root.join(path);
        self.folder.write("a", "edit", &path, fs::read(&path).ok().as_deref(), Some(text.as_bytes())).unwrap()
    }

    pub fn user_writes(&self, path: &str, text: &str) {
        put(&self.root.join(path), text);
    }

    /// Git for Windows brings the shell that this needs.
    pub fn user_runs(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.root);
        shell.env("GIT_CONFIG_GLOBAL", self.base.join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn ids(&self, owner: &str) -> Vec<ChangeSetId> {
        self.store.log(owner).unwrap().iter().map(|set| set.id).collect()
    }

    pub fn plan(&self, sets: &[&ChangeSet]) -> Plan {
        self.folder.plan("a", &sets.iter().map(|set| set.id).collect::<Vec<_>>(), None).unwrap()
    }

    pub fn plan_all(&self, owner: &str) -> Plan {
        self.folder.plan(owner, &self.ids(owner), None).unwrap()
    }

    pub fn apply(&self, plan: &Plan, choices: &[(&str, Choice)]) -> ChangeSet {
        let choices = choices.iter().map(|(path, choice)| (path.to_string(), *choice)).collect();
        self.folder.apply(plan, &choices, "a", "restore").unwrap()
    }

    pub fn undo(&self, set: &ChangeSet) -> ChangeSet {
        self.apply(&self.plan(&[set]), &[])
    }

    pub fn restore(&self, owner: &str) -> ChangeSet {
        self.folder.apply(&self.plan_all(owner), &Choices::new(), owner, "restore").unwrap()
    }

    pub fn changed(&self, sets: &[ChangeSetId]) -> String {
        let changes = self.store.changes(sets).unwrap();
        changes.iter().map(|change| format!("{}:{:?}", change.path, change.effect)).collect::<Vec<_>>().join(" ")
    }

    /// Every file as `path=text`, `.git` aside.
    pub fn files(&self) -> String {
        let file = |(path, (_, text)): (String, (u32, Option<String>))| Some(format!("{path}={}", text?.trim_end()));
        self.snapshot().into_iter().filter_map(file).collect::<Vec<_>>().join(" ")
    }

    pub fn snapshot(&self) -> Snapshot {
        snapshot(&self.root)
    }
}

pub fn snapshot(root: &Path) -> Snapshot {
    let (mut found, mut dirs) = (Snapshot::new(), vec![root.to_owned()]);
    while let Some(dir) = dirs.pop() {
        for entry in fs::read_dir(dir).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
            let stat = platform::stat(&entry.path()).unwrap();
            dirs.extend((stat.node == Node::Dir).then(|| entry.path()));
            let text = match stat.node {
                Node::Dir | Node::Special => None,
                Node::Link(_) => Some(format!("->{}", fs::read_link(entry.path()).unwrap().display())),
                Node::File => Some(fs::read(entry.path()).unwrap().into_iter().map(char::from).collect()),
            };
            found.insert(paths::key_of(root, &entry.path()), (stat.mode, text));
        }
    }
    found
}

pub fn put(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn actions(plan: &Plan) -> String {
    plan.files.iter().map(|file| format!("{}:{:?}", file.path, file.action)).collect::<Vec<_>>().join(" ")
}

pub fn gaps(uncovered: &[Uncovered]) -> String {
    uncovered.iter().map(|gap| format!("{}:{:?}", gap.path, gap.reason)).collect::<Vec<_>>().join(" ")
}

/// Forty numbered lines, with some of them replaced.
pub fn lines(edits: &[(usize, &str)]) -> String {
    let line =
        |number| edits.iter().find(|edit| edit.0 == number).map_or(format!("line {number}"), |edit| edit.1.into());
    (1..=40).map(|number| line(number) + "\n").collect()
}

/// Bytes that do not compress.
pub fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// In a container the tests run as root. This thread, and those it starts, then give up root's way past file modes.
fn obey_modes() {
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
        let mut sets = capabilities(None).unwrap();
        sets.effective.remove(CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH);
        set_capabilities(None, sets).unwrap();
    }
}

/// For background work, which announces only changes of coverage.
pub fn eventually(mut is_true: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_true() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}
