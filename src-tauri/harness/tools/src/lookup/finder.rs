//! Fuzzy completion of a project's paths. Lists once, as a search would, and then matches in memory.

use std::collections::HashSet;
use std::path::Path;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Filter;
use super::walk::{Found, Walk};
use crate::Result;
use crate::target::Target;

const MOST_FILES: usize = 500_000;
const QUERY_BYTES: usize = 256;

/// The files of a project and the folders that hold them, shallowest first.
#[derive(Clone, Debug)]
pub struct Finder(Vec<String>);

impl Finder {
    /// Blocks while it walks the project.
    pub fn list(root: &Path, filter: &Filter<'_>, cancel: &CancellationToken) -> Result<Self> {
        let files = Mutex::new(Vec::new());
        Walk { start: &Target::new(".", root)?, root, filter, cancel }.visit(|| {
            |found: &Found| {
                let mut files = files.lock();
                if files.len() < MOST_FILES {
                    files.push(found.shown.to_owned());
                }
                Ok(())
            }
        })?;
        let mut paths = files.into_inner();
        let folders: HashSet<_> =
            paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at])).collect();
        let folders: Vec<_> = folders.into_iter().map(String::from).collect();
        paths.extend(folders);
        paths.sort_by_cached_key(|path| (path.trim_end_matches('/').matches('/').count(), path.clone()));
        Ok(Self(paths))
    }

    /// The best `most` paths, from the project's root. A folder ends in `/`.
    pub fn find(&self, query: &str, most: usize) -> Vec<&str> {
        let query = query.trim().trim_start_matches("./").replace('\\', "/");
        if query.is_empty() {
            return self.0.iter().take(most).map(String::as_str).collect();
        }
        let query = &query[..query.floor_char_boundary(QUERY_BYTES)];
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let matches = pattern.match_list(&self.0, &mut Matcher::new(Config::DEFAULT.match_paths()));
        matches.into_iter().take(most).map(|(path, _)| path.as_str()).collect()
    }
}
