//! The default rules, on real folders and links.
#![cfg(test)]

use std::fs;
use std::path::PathBuf;

use belay_permissions::Verdict::{Allow, Ask, Deny};
use belay_permissions::{Action, Policy, Verdict, resolve};

struct Home {
    path: PathBuf,
    policy: Policy,
    _folder: tempfile::TempDir,
}

impl Home {
    fn with_project(project: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = resolve(folder.path()).unwrap();
        fs::create_dir_all(path.join(project)).unwrap();
        fs::create_dir_all(path.join("data")).unwrap();
        Self { policy: Policy::new(&path.join(project), &path.join("data"), Some(&path)), path, _folder: folder }
    }

    fn read(&self, path: &str) -> Verdict {
        self.policy.judge(&Action::Read(self.path.join(path))).verdict
    }

    fn write(&self, path: &str) -> Verdict {
        self.policy.judge(&Action::Write(self.path.join(path))).verdict
    }

    fn searchable(&self, path: &str) -> bool {
        self.policy.searchable(&self.path.join(path))
    }
}

#[test]
fn only_reading_the_project_goes_unasked() {
    let home = Home::with_project("app");
    assert_eq!([home.read("app"), home.read("app/not/yet.rs"), home.read("app/src/../a.rs")], [Allow; 3]);
    assert_eq!([home.read("app-old/a.rs"), home.read("app/../a.rs"), home.read("app/new/../../a.rs")], [Ask; 3]);
    assert_eq!(home.write("app/a.rs"), Ask);
    assert_eq!(home.policy.judge(&Action::Shell("ls".into())).verdict, Ask);
}

#[test]
fn secret_files_ask_and_are_not_searched() {
    let home = Home::with_project("app");
    let secret = ".env .ENV .env.local .env~ .env.bak api/prod.env .npmrc tls/Server.PEM id_rsa id_ed25519_work \
                  .aws/credentials terraform.tfstate.backup";
    for name in secret.split(' ') {
        let path = format!("app/{name}");
        assert_eq!((home.read(&path), home.searchable(&path)), (Ask, false), "{name}");
    }
    for name in ".env.example .Env.local.Sample example.env env.rs .envoy.yml id_rsa.pub credentials key.rs".split(' ')
    {
        let path = format!("app/{name}");
        assert_eq!((home.read(&path), home.searchable(&path)), (Allow, true), "{name}");
    }
}

#[test]
fn opening_the_home_folder_exposes_neither_credentials_nor_data() {
    let home = Home::with_project("");
    assert_eq!([home.read("notes.md"), home.read(".config/gh/hosts.yml"), home.read("data")], [Allow, Ask, Deny]);
    assert_eq!([home.write("data/new/file"), home.read("DATA/journal"), home.read("x/../data/journal")], [Deny; 3]);
    assert!(!home.searchable("data") && !home.searchable(".config/gh") && home.searchable("database"));
}

#[test]
fn a_project_below_the_data_folder_opens_nothing_else_there() {
    let home = Home::with_project("data/tour");
    assert_eq!([home.read("data/tour/a.rs"), home.read("data/tour/../journal")], [Allow, Deny]);
    assert_eq!(Home::with_project("data").read("data/journal"), Deny);
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_both_ends() {
    let home = Home::with_project("app");
    let link = |name: &str, target: &str| std::os::unix::fs::symlink(target, home.path.join(name)).unwrap();
    fs::write(home.path.join("app/plain"), "").unwrap();
    link("app/alias", "plain");
    link("app/.env", "plain");
    link("app/notes", ".npmrc");
    link("app/up", "..");
    link("app/dangling", "../data/not-yet");
    link("app/loop", "loop");
    link("shortcut", "app");

    assert_eq!([home.read("app/alias"), home.read("shortcut/plain")], [Allow; 2]);
    assert_eq!([home.read("app/.env"), home.read("app/notes"), home.read("app/up/new/file")], [Ask; 3]);
    assert_eq!([home.read("app/up/data/journal"), home.write("app/dangling"), home.read("app/loop")], [Deny; 3]);
    let reason = home.policy.judge(&Action::Read(home.path.join("app/up/file"))).reason;
    assert!(reason.starts_with("This path leads outside the project, to "), "{reason}");

    let through_link = Policy::new(&home.path.join("shortcut"), &home.path.join("data"), None);
    assert_eq!(through_link.judge(&Action::Read(home.path.join("shortcut/plain"))).verdict, Allow);
}
