#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use belay_journal::Journal;
use tempfile::TempDir;

fn journal() -> (TempDir, Journal) {
    let folder = TempDir::new().unwrap();
    let journal = Journal::open(folder.path()).unwrap();
    journal.create("a", folder.path().to_str().unwrap(), false).unwrap();
    (folder, journal)
}

fn bodies(journal: &Journal, session: &str) -> Vec<String> {
    let path = journal.path(session, journal.head(session).unwrap()).unwrap();
    path.into_iter().map(|saved| saved.body).collect()
}

#[test]
fn going_back_keeps_what_was_dropped() {
    let (_folder, journal) = journal();
    for (id, parent, body) in [(1, 0, "one"), (2, 1, "dropped"), (3, 1, "two")] {
        journal.append("a", id, parent, body).unwrap();
    }
    assert_eq!(bodies(&journal, "a"), ["one", "two"]);
    assert_eq!(journal.entry::<String>("a", 2).unwrap().unwrap().body, "dropped");
    assert_eq!(journal.entry::<String>("a", 9).unwrap(), None);
}

#[test]
fn a_branch_outlives_its_origin_whose_text_leaves_the_disk() {
    let (folder, journal) = journal();
    journal.append("a", 1, 0, "shared").unwrap();
    journal.append("a", 2, 1, "PRIVATE").unwrap();
    journal.branch("a", 2, "b", "Branch").unwrap();
    journal.delete("a").unwrap();
    assert_eq!(bodies(&journal, "b"), ["shared"]);
    assert_eq!(journal.session("b").unwrap().unwrap().origin, None);
    for file in ["journal.db", "journal.db-wal"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(folder.path().join(file)).unwrap()).contains("PRIVATE"));
    }
}

#[test]
fn a_power_cut_in_mid_write_loses_only_that_entry() {
    let (folder, journal) = journal();
    let log = || std::fs::read(folder.path().join("journal.db-wal")).unwrap();
    journal.append("a", 1, 0, "whole").unwrap();
    let before = log().len();
    journal.append("a", 2, 1, "torn".repeat(5000)).unwrap();
    let log = log();
    for cut in (before..log.len() - 100).step_by(4001) {
        // The end of the log is missing, or holds whatever was on the disk.
        for tail in [Vec::new(), vec![0x5a; log.len() - cut]] {
            let after = TempDir::new().unwrap();
            std::fs::copy(folder.path().join("journal.db"), after.path().join("journal.db")).unwrap();
            std::fs::write(after.path().join("journal.db-wal"), [&log[..cut], &tail].concat()).unwrap();
            assert_eq!(bodies(&Journal::open(after.path()).unwrap(), "a"), ["whole"]);
        }
    }
}

#[test]
fn pages_hold_each_session_once() {
    let (folder, journal) = journal();
    for n in 0..600 {
        journal.create(&format!("s{n}"), folder.path().to_str().unwrap(), false).unwrap();
    }
    let first = journal.sessions(None, None).unwrap();
    let last = first.sessions.last().unwrap();
    let second = journal.sessions(None, Some((last.updated, &last.id))).unwrap();
    assert_eq!((first.more, second.more, first.sessions.len() + second.sessions.len()), (true, false, 601));
}

#[test]
fn sessions_follow_a_renamed_project() {
    let (folder, journal) = journal();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    std::fs::create_dir(&old).unwrap();
    journal.create("b", old.to_str().unwrap(), false).unwrap();
    std::fs::rename(&old, &new).unwrap();
    let (from, to) = (old.to_str().unwrap(), new.to_str().unwrap());
    assert_eq!(journal.former_place(to).unwrap().as_deref(), Some(from));
    assert_eq!(journal.new_place(from, [folder.path().into(), new.clone()].into_iter()).unwrap(), Some(new.clone()));
    assert!(journal.move_project(from, to).unwrap());
    assert_eq!(journal.session("b").unwrap().unwrap().folder, new.to_str().unwrap());
}

#[test]
fn one_driver_at_a_time() {
    let (folder, journal) = journal();
    let other = Journal::open(folder.path()).unwrap();
    let held = journal.lock("a").unwrap();
    assert!(held.is_some() && other.lock("a").unwrap().is_none());
    drop(held);
    assert!(other.lock("a").unwrap().is_some());
}

#[test]
fn a_newer_format_is_refused() {
    let (folder, journal) = journal();
    drop(journal);
    let database = rusqlite::Connection::open(folder.path().join("journal.db")).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    assert!(Journal::open(folder.path()).err().unwrap().to_string().contains("newer Belay"));
}
