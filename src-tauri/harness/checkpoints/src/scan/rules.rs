//! Which paths git ignores: those that a `.gitignore` names, unless they are tracked.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, OnceLock},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

use super::Tree;
use crate::{
    Content, paths,
    platform::{self, Node},
};

const MAX_BYTES: u64 = 1 << 20;

/// Compiles each `.gitignore` once.
#[derive(Default)]
pub struct Ignores {
    compiled: Mutex<HashMap<Content, Arc<Gitignore>>>,
    above_root: OnceLock<Rules>,
}

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    innermost: Option<Arc<Level>>,
    /// A pattern names this folder or one above it, and so all that it holds.
    names_all: bool,
    /// The top of the repository's working tree.
    top: Option<Arc<Path>>,
}

struct Level {
    patterns: Arc<Gitignore>,
    /// The patterns match `prefix` followed by a key without its first `skip` bytes.
    prefix: String,
    skip: usize,
    outer: Option<Arc<Level>>,
}

impl Ignores {
    fn push(&self, outer: Rules, dir: &Path, prefix: String, skip: usize) -> Rules {
        match self.compile(&dir.join(".gitignore")) {
            Some(patterns) => {
                Rules { innermost: Some(Arc::new(Level { patterns, prefix, skip, outer: outer.innermost })), ..outer }
            }
            None => outer,
        }
    }

    fn compile(&self, file: &Path) -> Option<Arc<Gitignore>> {
        let stat = platform::stat(file).ok().filter(|stat| stat.node == Node::File)?;
        let bytes = platform::read(file, &stat, MAX_BYTES).ok()?;
        let content = Content::of(&bytes);
        if let Some(known) = self.compiled.lock().get(&content) {
            return Some(known.clone());
        }
        let mut builder = GitignoreBuilder::new(".");
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // A pattern that cannot be understood ignores nothing, so more is covered.
            _ = builder.add_line(None, line);
        }
        let patterns = Arc::new(builder.build().ok()?);
        let mut compiled = self.compiled.lock();
        if compiled.len() >= 512 {
            compiled.clear();
        }
        compiled.insert(content, patterns.clone());
        Some(patterns)
    }
}

impl Rules {
    /// The rules of a larger repository that the root is part of.
    pub fn above(tree: &Tree) -> Rules {
        let root = &tree.root;
        let read = || {
            let depth = root.ancestors().position(|dir| dir.join(".git").exists())?;
            let mut rules = Rules::at_top(tree, root.ancestors().nth(depth)?);
            for dir in root.ancestors().skip(1).take(depth).collect::<Vec<_>>().into_iter().rev() {
                rules = tree.ignores.push(rules, dir, format!("{}/", paths::key_of(dir, root)), 0);
            }
            // A repository that ignores the whole root, as one for dotfiles does, has no say in it.
            (!rules.name("", true)).then_some(rules)
        };
        tree.ignores.above_root.get_or_init(|| read().unwrap_or_default()).clone()
    }

    /// The rules inside `dir`. `has` says whether it holds a name.
    pub fn enter(&self, tree: &Tree, dir: &str, path: &Path, has: impl Fn(&str) -> bool) -> Rules {
        let outer = match has(".git") {
            true => Rules::at_top(tree, path),
            false => Rules { names_all: self.name(dir, true), ..self.clone() },
        };
        let skip = if dir.is_empty() { 0 } else { dir.len() + 1 };
        if has(".gitignore") { tree.ignores.push(outer, path, String::new(), skip) } else { outer }
    }

    /// The rules inside a folder that has not been listed.
    pub fn pass(&self, tree: &Tree, dir: &str) -> Rules {
        let path = paths::path_of(&tree.root, dir);
        self.enter(tree, dir, &path, |name| platform::stat(&path.join(name)).is_ok())
    }

    /// Whether the patterns name whatever is put in `dir`, as `dist/*` does.
    pub fn name_all_in(tree: &Tree, dir: &str) -> bool {
        let inward = std::iter::once(dir).chain(paths::parents(dir)).collect::<Vec<_>>().into_iter().rev();
        let rules = inward.fold(Rules::above(tree), |outer, dir| outer.pass(tree, dir));
        // Only a wildcard matches this name.
        rules.name(&paths::join(dir, "\u{1}"), false)
    }

    /// A folder that holds a tracked file is not ignored, though all else in it is.
    pub fn ignore(&self, tree: &Tree, key: &str, is_dir: bool) -> bool {
        let is_tracked = |top: &Path| tree.tracked.has(top, &paths::path_of(&tree.root, key));
        self.name(key, is_dir) && !self.top.as_deref().is_some_and(is_tracked)
    }

    fn at_top(tree: &Tree, top: &Path) -> Rules {
        tree.tracked.follow(top);
        Rules { top: Some(top.into()), ..Rules::default() }
    }

    fn name(&self, key: &str, is_dir: bool) -> bool {
        let levels = std::iter::successors(self.innermost.as_deref(), |level| level.outer.as_deref());
        let mut matches = levels.map(|level| {
            let path = [&level.prefix, &key[level.skip..]].concat();
            level.patterns.matched(path.trim_end_matches('/'), is_dir)
        });
        self.names_all || matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}
