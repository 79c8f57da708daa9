//! Globs as models write them: one or several, in any letter case, relative or absolute.

use std::path::Path;

use belay_config::kiro::{split_globs, with_braces};
use belay_permissions::slashed;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::walk::Found;

/// Each matches at any depth if it has no `/`, and for a folder all that is in it.
#[derive(Clone, Debug)]
pub(super) struct Glob {
    plain: GlobSet,
    /// Those after a `!`.
    negated: GlobSet,
}

impl Glob {
    pub(super) fn new(text: &str, root: &Path) -> Result<Self, globset::Error> {
        let (mut plain, mut negated) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for pattern in split_globs(text).iter().flat_map(|pattern| split_at_spaces(pattern)) {
            let (set, pattern) = pattern.strip_prefix('!').map_or((&mut plain, pattern), |rest| (&mut negated, rest));
            let pattern = with_braces(&from_root(pattern, root));
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            for inside in ["", "/**"] {
                let glob = format!("{anywhere}{}{inside}", pattern.trim_start_matches('/'));
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .case_insensitive(true)
                        .empty_alternates(true)
                        .build()?,
                );
            }
        }
        Ok(Self { plain: plain.build()?, negated: negated.build()? })
    }

    /// Negated globs alone select every other file.
    pub(super) fn selects(&self, found: &Found) -> bool {
        (self.plain.is_empty() || has(&self.plain, found)) && !has(&self.negated, found)
    }

    /// As a list of what to leave out, `!*.txt` alone can only mean what `*.txt` does.
    pub(super) fn excludes(&self, found: &Found) -> bool {
        if self.plain.is_empty() { has(&self.negated, found) } else { self.selects(found) }
    }
}

/// An absolute path in the project becomes `/` and the rest of it. Anything else stays.
fn from_root(pattern: &str, root: &Path) -> String {
    match Path::new(pattern).strip_prefix(root).map(slashed) {
        Ok(rest) if rest.is_empty() => "**".into(),
        Ok(rest) => format!("/{rest}"),
        Err(_) => pattern.into(),
    }
}

/// `*.ts *.tsx` is two globs, and `My Notes/*.md` is one.
fn split_at_spaces(pattern: &str) -> Vec<&str> {
    let words: Vec<_> = pattern.split_whitespace().collect();
    if words.iter().all(|word| word.starts_with(['*', '!'])) { words } else { vec![pattern] }
}

/// A glob may be meant from the project or from where the search starts.
fn has(set: &GlobSet, found: &Found) -> bool {
    set.is_match(found.shown.trim_start_matches('/'))
        || (found.below_start != found.shown && set.is_match(found.below_start))
}
