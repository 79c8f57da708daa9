//! Decides whose an observed change is, and how sure that is.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;

use crate::{
    ChangeSet, ChangeSetId, Doubt, Gap,
    platform::{self, Time},
    scan::Seen,
    state::{Origin, State, Transition},
    store::{
        db::Sql,
        index::FolderId,
        log::{self, Open, Role},
        outside,
    },
};

/// A change goes to the open windows; with none, to the background jobs; and with none of those, to nobody.
pub fn attribute(db: &Connection, folder: FolderId, open: &[Open], seen: &[Seen]) -> Sql<()> {
    // An owner's oldest window stands for all of them, so that no log holds a change twice.
    let mut windows = HashMap::new();
    for set in open {
        if let Role::Window { moves } = set.role {
            windows.entry(&set.owner).or_insert((set, moves));
        }
    }
    let overlapped = (windows.len() > 1).then_some(Doubt::Overlapped);
    for (window, moves) in windows.values() {
        for one in seen {
            let transition = Transition { origin: origin(one, window.since, *moves), ..one.transition.clone() };
            log::record(db, window.id, &transition, overlapped)?;
        }
    }
    if !windows.is_empty() {
        return Ok(());
    }

    let jobs: Vec<_> = open.iter().filter(|set| set.role == Role::Job).collect();
    for job in &jobs {
        let id = log::copy(db, job.id)?;
        seen.iter().try_for_each(|one| log::record(db, id, &one.transition, None))?;
        log::close(db, id, Some(Doubt::Background))?;
    }
    for Seen { transition: Transition { path, before, after, .. }, git_ignored, .. } in seen {
        if before.is_leaf() || after.is_leaf() {
            let unsure = !jobs.is_empty() || before.gap().or(after.gap()).is_some();
            outside::record(db, folder, path, *git_ignored || unsure)?;
        }
    }
    Ok(())
}

/// Logs the window with `doubt` on all of it, or drops it if nothing changed.
pub fn close_window(db: &Connection, id: ChangeSetId, doubt: Option<Doubt>) -> Sql<Option<ChangeSet>> {
    let records = log::records(db, id)?;
    if records.is_empty() {
        return log::discard(db, id).map(|()| None);
    }
    // What came from a covered path is a plain move, and reverting it puts it back there.
    let inodes: HashSet<_> = records.iter().map(|record| record.transition.left_inode).collect();
    let contents: HashSet<_> = records.iter().filter_map(|record| record.transition.before.content()).collect();
    // What a command made while it removed something uncovered, such as an archive, may be all that is left of that.
    let lost = records.iter().map(|record| &record.transition).any(|Transition { before, after, .. }| {
        *after == State::Absent
            && matches!(before.gap(), Some(Gap::IgnoredFolder | Gap::LargeIgnoredFile | Gap::TooLarge))
    });
    for record in &records {
        let arrived = match record.transition.origin {
            Origin::Written => lost && record.transition.before == State::Absent,
            Origin::Renamed { inode } => !inodes.contains(&inode),
            Origin::Carried => true,
        };
        if arrived && record.transition.after.content().is_some_and(|content| !contents.contains(&content)) {
            log::doubt_record(db, record.seq, Doubt::MovedIn)?;
        }
    }
    log::close(db, id, doubt).map(Some)
}

pub fn close_orphan(db: &Connection, set: &Open) -> Sql<()> {
    if set.role == Role::Job {
        log::discard(db, set.id)
    } else {
        close_window(db, set.id, Some(Doubt::Crash)).map(drop)
    }
}

/// Makes a preview say that the set may have changed anything.
pub fn note_shrunk(db: &Connection, id: ChangeSetId) -> Sql<()> {
    let unknown = State::Unknown(Gap::Shrunk);
    log::record(db, id, &Transition::exact(".".to_owned(), unknown, unknown), None)
}

/// Whether a command line names a program that moves files.
pub fn mentions_moving(command: &str) -> bool {
    let mut words = command.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    words.any(|word| {
        ["mv", "move", "move-item", "--remove-source-files"].iter().any(|name| word.eq_ignore_ascii_case(name))
    })
}

fn origin(seen: &Seen, opened: Time, moves: bool) -> Origin {
    // A file with another name elsewhere is not the only copy.
    let Some(stat) = seen.stat.filter(|stat| seen.new_inode && !stat.hard_linked) else { return Origin::Written };
    let birth_tells = !platform::BIRTH_IS_INHERITED || seen.transition.before == State::Absent;
    if birth_tells && stat.born.is_some_and(|born| platform::is_surely_before(born, opened)) {
        Origin::Renamed { inode: stat.inode }
    } else if moves && platform::is_surely_before(stat.modified, opened) {
        Origin::Carried
    } else {
        Origin::Written
    }
}
