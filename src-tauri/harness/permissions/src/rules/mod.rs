//! The rules of every scope, ready to be matched. Only `sandbox_network` cares about their order.

mod built_in;
mod pattern;
mod presets;
mod sources;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use pattern::{Subject, is_everything, literal, text_matches, wildcard};
pub use presets::Preset;
pub(crate) use presets::preset_id;
pub(crate) use sources::Sources;

use crate::places::Layout;
use crate::{Capability, Effect, Problem, Rule, RuleText, RulesFile, Scope, Source};
use pattern::{PathPattern, Reading};

const PATTERN_BYTES: usize = 4096;

pub(crate) struct RuleSet {
    pub(crate) layout: Arc<Layout>,
    pub(crate) problems: Vec<Problem>,
    /// Differs from that of every earlier set of the session.
    pub(crate) generation: u64,
    entries: Vec<Entry>,
    /// For each capability, the entries about it. The strictest come first, so the first match decides.
    by_capability: Vec<Vec<usize>>,
    presets: Vec<(&'static str, Scope)>,
}

pub(crate) struct Entry {
    pub(crate) rule: Rule,
    /// An allow rule that holds only for commands that are known to change nothing.
    pub(crate) queries_only: bool,
    paths: Vec<PathPattern>,
    excluded_paths: Vec<PathPattern>,
}

/// Whether `text` is fit to be saved.
pub(crate) fn check(text: &RuleText, layout: &Layout) -> Result<(), String> {
    match &text.patterns[..] {
        [pattern] if pattern.is_empty() => Err("The pattern is empty. Use * for everything.".into()),
        [pattern] if pattern.len() > PATTERN_BYTES => Err(format!("The pattern is longer than {PATTERN_BYTES} bytes.")),
        [pattern] if !is_savable(pattern) => Err("The pattern must be one line of plain text.".into()),
        _ => {
            let rule = Rule { scope: Scope::Session, source: Source::Session, text: text.clone() };
            Entry::new(rule, layout).map(drop).map_err(|cause| format!("The rule was not saved: {cause}."))
        }
    }
}

pub(crate) fn is_savable(pattern: &str) -> bool {
    let is_odd = |char: char| char.is_control() || char == char::REPLACEMENT_CHARACTER;
    pattern.len() <= PATTERN_BYTES && pattern == pattern.trim() && !pattern.contains(is_odd)
}

impl RuleSet {
    pub(crate) fn all(&self) -> impl Iterator<Item = &Rule> {
        self.entries.iter().map(|entry| &entry.rule)
    }

    /// The entries about `capability`, strictest first.
    pub(crate) fn about(&self, capability: Capability) -> impl Iterator<Item = &Entry> {
        self.by_capability[capability as usize].iter().map(|&index| &self.entries[index])
    }

    /// The entries that deny or ask.
    pub(crate) fn restricting(&self, capability: Capability) -> impl Iterator<Item = &Entry> {
        self.about(capability).take_while(|entry| entry.effect() > Effect::Allow)
    }

    /// The entries that allow, then those that evaluate.
    pub(crate) fn permitting(&self, capability: Capability) -> impl Iterator<Item = &Entry> {
        self.about(capability).skip_while(|entry| entry.effect() > Effect::Allow)
    }

    /// The paths that a deny or ask rule names with no wildcard.
    pub(crate) fn fixed_restricted(&self, capability: Capability) -> impl Iterator<Item = &PathBuf> {
        self.restricting(capability).flat_map(|entry| &entry.paths).filter_map(|pattern| pattern.fixed.as_ref())
    }

    /// The paths that an allow rule opens for reading, with no wildcard and no exception.
    pub(crate) fn fixed_readable(&self) -> impl Iterator<Item = &Path> {
        let allowing = self.permitting(Capability::FsRead).filter(|entry| entry.effect() == Effect::Allow);
        allowing.filter(|entry| entry.excluded_paths.is_empty()).flat_map(|entry| {
            let is_everything = entry.is_blanket() || entry.rule.text.patterns.iter().any(|text| is_everything(text));
            let fixed = entry.paths.iter().filter_map(|pattern| pattern.fixed.as_deref());
            fixed.chain(is_everything.then_some(Path::new("/")))
        })
    }

    pub(crate) fn presets(&self) -> Vec<Preset> {
        presets::list(&self.presets)
    }

    fn new(layout: Arc<Layout>, generation: u64) -> Self {
        let (problems, entries, by_capability, presets) = Default::default();
        let mut set = Self { layout, generation, problems, entries, by_capability, presets };
        for (text, queries_only) in built_in::rules(&set.layout) {
            set.add(Rule { scope: Scope::BuiltIn, source: Source::BuiltIn, text }, queries_only);
        }
        set
    }

    /// `file` is `None` for the session's own.
    fn add_file(&mut self, scope: Scope, file: Option<&Path>, entries: &RulesFile) {
        let path = file.unwrap_or(Path::new(""));
        let not_permitted = |line: u32| match scope {
            Scope::Managed => Problem::blocking(path, Some(line), "managed settings can only deny and ask"),
            _ => Problem::skipped(path, line, "a project's own file can only deny and ask, so this is skipped"),
        };
        self.problems.extend(entries.skipped.iter().cloned());
        for (line, text) in &entries.rules {
            let source = file.map_or(Source::Session, |path| Source::File { path: path.into(), line: *line });
            if scope.permits(text.effect) {
                self.add(Rule { scope, source, text: text.clone() }, false);
            } else {
                self.problems.push(not_permitted(*line));
            }
        }
        for (line, id) in &entries.presets {
            match preset_id(id) {
                Err(cause) => self.problems.push(Problem::skipped(path, *line, cause)),
                Ok(_) if !scope.permits(Effect::Allow) => self.problems.push(not_permitted(*line)),
                Ok(id) => {
                    self.presets.push((id, scope));
                    for (text, queries_only) in presets::rules(id) {
                        self.add(Rule { scope, source: Source::Preset(id), text }, queries_only);
                    }
                }
            }
        }
    }

    fn add(&mut self, rule: Rule, queries_only: bool) {
        let source = rule.source.clone();
        match (Entry::new(rule, &self.layout), source) {
            (Ok(entry), _) => self.entries.push(Entry { queries_only, ..entry }),
            (Err(cause), Source::File { path, line }) => {
                self.problems.push(Problem::blocking(&path, Some(line), cause))
            }
            (Err(cause), source) => self.problems.push(Problem::blocking(source.to_string().as_ref(), None, cause)),
        }
    }

    fn finish(mut self) -> Self {
        for &capability in Capability::EVERY {
            let entries = &self.entries;
            let mut about: Vec<_> =
                (0..entries.len()).filter(|&at| entries[at].rule.text.capability.covers(capability)).collect();
            if capability != Capability::SandboxNetwork {
                // Among equals, the user's own rule is the one to name.
                about.sort_by_key(|&at| (std::cmp::Reverse(entries[at].effect()), entries[at].is_built_in()));
            }
            self.by_capability.push(about);
        }
        self
    }
}

impl Entry {
    fn new(rule: Rule, layout: &Layout) -> Result<Self, String> {
        let RuleText { capability, effect, patterns, exclude } = &rule.text;
        if patterns.iter().chain(exclude).any(String::is_empty) {
            return Err("a pattern is empty".into());
        }
        let is_about_paths = capability.covers(Capability::FsRead) || capability.covers(Capability::FsWrite);
        let compile = |patterns: &[String], reading| -> Result<Vec<_>, String> {
            patterns
                .iter()
                .filter(|_| is_about_paths)
                .map(|pattern| PathPattern::new(pattern, reading, layout))
                .collect()
        };
        let paths = compile(patterns, if *effect > Effect::Allow { Reading::Wide } else { Reading::Narrow })?;
        let exceptions = match effect {
            Effect::Allow | Effect::Evaluate => Reading::Wide,
            _ if !paths.is_empty() && paths.iter().all(PathPattern::floats) => Reading::AnyDepth,
            _ => Reading::Narrow,
        };
        Ok(Self { paths, excluded_paths: compile(exclude, exceptions)?, rule, queries_only: false })
    }

    pub(crate) fn effect(&self) -> Effect {
        self.rule.text.effect
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.rule.scope == Scope::BuiltIn
    }

    /// Whether it has neither patterns nor exceptions, and so needs to know nothing of a call.
    pub(crate) fn is_blanket(&self) -> bool {
        self.rule.text.patterns.is_empty() && self.rule.text.exclude.is_empty()
    }

    /// For a `secret` path, a pattern must be about secrets: one for the folder around it is not enough.
    pub(crate) fn covers_path(&self, path: &Subject, secret: bool) -> bool {
        let matches = |pattern: &PathPattern| (!secret || pattern.names_secrets) && pattern.matches(path);
        (self.paths.is_empty() || self.paths.iter().any(matches))
            && !self.excluded_paths.iter().any(|pattern| pattern.matches(path))
    }

    pub(crate) fn has_pattern(&self, matches: impl Fn(&str) -> bool) -> bool {
        self.rule.text.patterns.is_empty() || self.rule.text.patterns.iter().any(|pattern| matches(pattern))
    }

    pub(crate) fn excludes(&self, matches: impl Fn(&str) -> bool) -> bool {
        self.rule.text.exclude.iter().any(|pattern| matches(pattern))
    }
}
