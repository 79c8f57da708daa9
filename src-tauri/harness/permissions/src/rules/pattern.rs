//! Matches a rule's patterns. Where a pattern has two readings, one that restricts gets the wider.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use belay_config::{slashed, without_dots};
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::places::Layout;

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// For commands, hosts and names: `*` is any run of characters, and a closing ` *` may also be nothing.
pub(crate) fn text_matches(pattern: &str, text: &str) -> bool {
    // Most patterns are about another program.
    let differs = |(a, b): (u8, u8)| a != b;
    if pattern.bytes().take_while(|&byte| byte != b'*').zip(text.bytes()).any(differs) {
        return false;
    }
    wildcard(pattern, text) || pattern.strip_suffix(" *").is_some_and(|bare| wildcard(bare, text))
}

pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    between
        .and_then(|between| middle.split('*').try_fold(between, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

pub(crate) fn is_everything(pattern: &str) -> bool {
    matches!(pattern, "*" | "**")
}

/// A pattern that matches this path and what is below it.
pub(crate) fn literal(path: &Path) -> String {
    globset::escape(&slashed(path))
}

/// A path, prepared once for all the patterns that it is held against.
pub(crate) struct Subject {
    exact: Spelling,
    folded: Spelling,
    /// Folded too: the same file in the project that a worktree was made from, or the other way round.
    twin: Option<Spelling>,
}

struct Spelling {
    whole: String,
    /// Where the part that a pattern for any depth sees begins: the folders above the project do not count.
    inner: usize,
}

impl Subject {
    pub(crate) fn new(path: &Path, layout: &Layout) -> Self {
        let spell = |path: &Path, inner: Option<&Path>, fold: fn(String) -> String| {
            let whole = fold(slashed(path));
            let inner = inner.map_or_else(|| whole.trim_start_matches('/').len(), |inner| fold(slashed(inner)).len());
            Spelling { inner: whole.len().saturating_sub(inner), whole }
        };
        let (inner, lower) = (layout.project.relative(path), |text: String| text.to_lowercase());
        let twin = layout.origin.as_ref().and_then(|origin| {
            let (other, inner) =
                inner.map(|inner| (origin, inner)).or(Some(&layout.project).zip(origin.relative(path)))?;
            Some(spell(&other.resolved.join(inner), Some(inner), lower))
        });
        Self { exact: spell(path, inner, |text| text), folded: spell(path, inner, lower), twin }
    }
}

/// How generously a pattern is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// From the project's root, in its own letter case, and through no link in the project.
    Narrow,
    /// The same, but a bare name is found at any depth.
    AnyDepth,
    /// At any depth, in any letter case, through links, and with all that is in a folder that matches.
    Wide,
}

pub(super) struct PathPattern {
    /// The fixed folder that it starts with, under each of its names. None for a pattern of any depth.
    bases: Vec<String>,
    rest: Option<Rest>,
    folds: bool,
    /// The path, if the pattern has no wildcard but a closing `/**`.
    pub(super) fixed: Option<PathBuf>,
    /// Whether it is about secret files, or about everything.
    pub(super) names_secrets: bool,
}

struct Rest {
    globs: Vec<Glob>,
    /// Any match contains this, so most globs never need compiling.
    needle: String,
    compiled: OnceLock<Option<GlobSet>>,
}

impl PathPattern {
    pub(super) fn new(written: &str, reading: Reading, layout: &Layout) -> Result<Self, String> {
        let folds = reading == Reading::Wide;
        let fold = |text: String| if folds { text.to_lowercase() } else { text };
        if is_everything(written) {
            return Ok(Self { bases: Vec::new(), rest: None, folds, fixed: None, names_secrets: true });
        }
        let slashed_pattern = written.replace('\\', "/");
        let pattern = slashed_pattern.strip_suffix("/**").unwrap_or(&slashed_pattern).trim_end_matches('/');
        let covers_below = folds || pattern.len() < slashed_pattern.len();
        let is_bare = !slashed_pattern.trim_end_matches('/').contains('/') && !matches!(pattern, "." | ".." | "~");
        let floats = reading != Reading::Narrow && (is_bare || pattern.starts_with("**/"));
        let segments: Vec<_> = pattern.split('/').collect();
        let plain: Vec<_> = segments.iter().take_while(|_| !floats).map_while(|segment| unescaped(segment)).collect();
        let rest = segments[plain.len()..].join("/");
        let base = plain.join("/");
        let base =
            without_dots(&layout.absolute(if base.is_empty() && written.starts_with('/') { "/" } else { &base }));
        let names_secrets = layout.is_secret(base.join(rest.replace('*', "")).components().as_path());
        // A link that came with the project must not carry an allow rule out of it.
        let resolved = (!floats && (folds || !layout.holds(&base))).then(|| layout.resolve(&base).ok()).flatten();
        let mut bases: Vec<_> = [&base]
            .into_iter()
            .chain(&resolved)
            .filter(|_| !floats)
            .map(|base| fold(slashed(base).trim_end_matches('/').into()))
            .collect();
        bases.dedup();
        let fixed = rest.is_empty().then(|| resolved.unwrap_or(base));
        let glob = fold(if floats && is_bare { format!("**/{rest}") } else { rest });
        let rest = (!glob.is_empty()).then(|| Rest::new(&glob, covers_below)).transpose();
        let rest = rest.map_err(|error| format!("the pattern `{written}` is not a valid glob: {}", error.kind()))?;
        Ok(Self { bases, rest, folds, fixed, names_secrets })
    }

    pub(super) fn floats(&self) -> bool {
        self.bases.is_empty() && self.rest.is_some()
    }

    pub(super) fn matches(&self, subject: &Subject) -> bool {
        match self.folds {
            true => {
                std::iter::once(&subject.folded).chain(&subject.twin).any(|spelling| self.matches_spelling(spelling))
            }
            false => self.matches_spelling(&subject.exact),
        }
    }

    fn matches_spelling(&self, Spelling { whole, inner }: &Spelling) -> bool {
        let rest_matches = |below: &str| self.rest.as_ref().is_none_or(|rest| rest.matches(below, self.folds));
        if self.bases.is_empty() {
            return rest_matches(whole.get(*inner..).unwrap_or(whole));
        }
        let mut below = self.bases.iter().filter_map(|base| whole.strip_prefix(base));
        below.any(|below| (below.is_empty() || below.starts_with('/')) && rest_matches(below.trim_start_matches('/')))
    }
}

impl Rest {
    fn new(glob: &str, covers_below: bool) -> Result<Self, globset::Error> {
        let globs = [Some(glob.to_owned()), covers_below.then(|| format!("{glob}/**"))].into_iter().flatten();
        let globs =
            globs.map(|glob| GlobBuilder::new(&glob).literal_separator(true).build()).collect::<Result<_, _>>()?;
        let certain = glob.split(['[', '{']).next().unwrap_or_default();
        let needle = certain.split(['*', '?', '/']).max_by_key(|piece| piece.len()).unwrap_or_default().into();
        Ok(Self { globs, needle, compiled: OnceLock::new() })
    }

    /// `if_too_large` is the answer for a glob that the matcher refuses to compile.
    fn matches(&self, path: &str, if_too_large: bool) -> bool {
        let compile =
            || self.globs.iter().fold(&mut GlobSetBuilder::new(), |set, glob| set.add(glob.clone())).build().ok();
        !path.is_empty()
            && path.contains(&self.needle)
            && self.compiled.get_or_init(compile).as_ref().map_or(if_too_large, |set| set.is_match(path))
    }
}

/// The one name that a segment matches, if it has no wildcard but escapes such as `[*]`.
fn unescaped(segment: &str) -> Option<String> {
    let (mut name, mut chars) = (String::new(), segment.chars());
    while let Some(char) = chars.next() {
        name.push(match char {
            '[' => chars.next().filter(|escaped| WILDCARDS.contains(escaped) && chars.next() == Some(']'))?,
            _ if WILDCARDS.contains(&char) => return None,
            _ => char,
        });
    }
    Some(name)
}
