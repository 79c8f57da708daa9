//! `file_search`: the files whose path holds every word of the query, or fits it as a glob.

use std::collections::BTreeSet;
use std::path::Path;

use belay_permissions::slashed;
use parking_lot::Mutex;

use super::glob::Glob;
use super::walk::{Found, Walk};
use super::{Output, fitting};
use crate::{Result, counted};

const FILES: usize = 200;

pub(super) fn find(walk: &Walk, query: &str) -> Result<Output> {
    // Both readings are tried, since `[id].tsx` is a name as well as a glob.
    let glob = query.contains(['*', '?', '[', '{', ',', '|']).then(|| Glob::new(query, walk.root));
    let relative = Path::new(query).strip_prefix(walk.root).map(slashed);
    let words = relative.as_deref().unwrap_or(query).trim_start_matches("./").to_lowercase();
    let matches = |found: &Found| {
        let path = found.shown.to_lowercase();
        words.split_whitespace().all(|word| path.contains(word))
            || glob.iter().flatten().any(|glob| glob.selects(found))
    };
    let results = Mutex::new((0, BTreeSet::new()));
    let unread = walk.visit(|| {
        |found: &Found| {
            if matches(found) {
                let (total, first) = &mut *results.lock();
                *total += 1;
                first.insert(found.shown.to_owned());
                if first.len() > FILES {
                    first.pop_last();
                }
            }
            Ok(())
        }
    })?;

    let (total, first) = results.into_inner();
    let (mut text, count) = fitting(first);
    if let (0, Some(Err(error))) = (total, &glob) {
        text += &format!("No files found. The query is not a valid glob: {}.", error.kind());
    } else if total == 0 {
        text += "No files found. Git-ignored and secret files are not searched.";
    } else if count < total {
        text += &format!("[The first {count} of {total}. Narrow the query or give a path.]");
    }
    Ok(Output { text: text + &unread, summary: counted(total, "file"), saw: None })
}
