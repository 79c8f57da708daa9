//! The tools, through their public surface, on real files and processes.
#![cfg(test)]

mod calls;
#[cfg(unix)]
mod commands;
mod edit_laws;
mod edits;
#[cfg(unix)]
mod path_laws;
mod reads;
mod searches;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use belay_permissions::{Places, Policy, resolve};
use belay_tools::{Call, Fingerprint, Output};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

/// A project, and a gate that approves everything.
struct Project {
    root: PathBuf,
    seen: HashMap<PathBuf, Fingerprint>,
    _outside: tempfile::TempDir,
}

impl Project {
    fn new() -> Self {
        let outside = tempfile::tempdir().unwrap();
        let root = resolve(&outside.path().join("project")).unwrap();
        fs::create_dir(&root).unwrap();
        Self { root, seen: HashMap::new(), _outside: outside }
    }

    fn with(path: &str, content: impl AsRef<[u8]>) -> Self {
        let project = Self::new();
        project.save(path, content);
        project
    }

    fn save(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.root.join(path)).unwrap()
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    fn parse(&self, tool: &str, arguments: Value) -> Call {
        Call::parse(tool, &arguments.to_string(), &self.root).unwrap()
    }

    fn policy(&self) -> Policy {
        let (project, data) = (self.root.clone(), self.root.join("belay-data"));
        Policy::open(Places {
            origin: None,
            credentials: Vec::new(),
            project,
            data,
            home: None,
            kiro_home: None,
            managed: None,
        })
    }

    fn look(&self, tool: &str, arguments: Value) -> Result<Output, String> {
        let Call::Lookup(lookup) = self.parse(tool, arguments) else { panic!("{tool} is no lookup") };
        let rules = self.policy().snapshot();
        lookup.run(&|path, seen| rules.shows(path, seen), &CancellationToken::new()).map_err(|error| error.to_string())
    }

    fn read(&mut self, path: &str) -> String {
        let output = self.look("read_file", json!({ "path": path })).unwrap();
        self.seen.extend(output.saw);
        output.text
    }

    fn edit(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let Call::Edit(edit) = self.parse(tool, arguments) else { panic!("{tool} is no edit") };
        let proposal = edit.propose(self.seen.get(edit.path())).map_err(|error| error.to_string())?;
        match &proposal.after {
            Some(after) => self.save(proposal.path.to_str().unwrap(), after),
            None => fs::remove_file(&proposal.path).unwrap(),
        }
        self.seen.remove(&proposal.path);
        self.seen.extend(proposal.fingerprint.map(|fingerprint| (proposal.path, fingerprint)));
        Ok(proposal.message)
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) -> Result<String, String> {
        self.edit("str_replace", json!({ "path": path, "oldStr": old, "newStr": new }))
    }

    fn write(&mut self, path: &str, text: &str) -> Result<String, String> {
        self.edit("fs_write", json!({ "path": path, "text": text }))
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    #[cfg(unix)]
    fn fifo(&self, path: &str) {
        assert!(std::process::Command::new("mkfifo").arg(self.root.join(path)).status().unwrap().success());
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}
