//! Holds one simple command against the `shell` rules.

use std::ops::Range;

use super::{Judge, offers, quoted, ruled, unruled};
use crate::Capability::Shell;
use crate::programs::{self, Kind};
use crate::rules::{Entry, is_everything, text_matches};
use crate::shell::{Command, Value, Word};
use crate::{Effect, Part};

/// How many words before a subcommand may be options and their values.
const MOST_LEADING_OPTIONS: usize = 8;

impl Judge<'_> {
    pub(super) fn command(&mut self, command: &Command) {
        let powershell = self.dialect.is_powershell();
        let plain = programs::without_harmless_options(&command.words);
        let plain = plain.as_deref().unwrap_or(&command.words);
        let with_variables = |text: String| {
            command.variables.iter().cloned().chain([text]).collect::<Vec<_>>().join(" ").trim_end().to_owned()
        };
        let allowable =
            [with_variables(typed(plain)), with_variables(canonical(plain)), with_variables(typed(&command.words))];
        let mut restrictable = [spellings(&command.words), allowable.to_vec(), vec![command.typed.clone()]].concat();
        let (mut kind, mut escalation, mut stays_inside) = (Kind::Reads, None, true);
        let mut usages = Vec::new();
        for folder in &command.folders {
            let words: Vec<_> =
                command.words.iter().flat_map(|word| word.expanded(folder, powershell, &mut self.budget)).collect();
            if words.iter().any(|word| word.value == Value::Found) {
                restrictable.extend(spellings(&words));
            }
            let usage = programs::usage(&words, folder, powershell);
            let only_moves = words.first().is_some_and(|word| matches!(&*word.text, "cd" | "Set-Location"));
            stays_inside &= self.operands(&usage, &command.words) && (only_moves || self.is_inside(&usage.folder));
            (kind, escalation) = (kind.max(usage.kind), escalation.or(usage.escalation.clone()));
            usages.push(usage);
        }
        if !command.variables.is_empty() {
            kind = Kind::Acts;
        }
        let resource = &allowable[2];
        if kind > Kind::Reveals {
            self.writes(Shell, resource, Some(command.span.clone()));
        }
        restrictable.sort_unstable();
        restrictable.dedup();
        if self.restrict(&restrictable, resource, &command.span) {
            return;
        }
        let program = command.words.first().map_or("", |word| &word.typed);
        let allows = |pattern: &str| {
            // `timeout *` is no rule for what it wraps, but `timeout 60 go test *` is.
            let as_typed = || text_matches(pattern, &command.typed) && pattern.split(' ').any(|word| word == program);
            (allowable.iter().any(|text| text_matches(pattern, text)) || as_typed())
                && escalation
                    .as_ref()
                    .is_none_or(|option| is_everything(pattern) || !pattern.contains('*') || names(pattern, option))
        };
        let applies = |entry: &&Entry| {
            let most = if entry.is_built_in() { Kind::Reads } else { Kind::Queries };
            (!entry.queries_only || kind <= most && stays_inside)
                && entry.has_pattern(allows)
                && !entry.excludes(|pattern| restrictable.iter().any(|text| text_matches(pattern, text)))
        };
        match self.snapshot.rules.permitting(Shell).find(applies) {
            Some(entry) if entry.effect() == Effect::Allow => {
                self.is_vouched_for |= !entry.is_built_in();
                self.allow(entry);
                if entry.has_pattern(|pattern| allows(pattern) && pattern.contains('*') && !is_everything(pattern))
                    && !entry.is_blanket()
                {
                    usages.iter().for_each(|usage| self.changes_outside(usage));
                }
            }
            evaluating => {
                let mut part = unruled(evaluating, Shell, resource, "running");
                if let Some(option) = &escalation {
                    part.reason +=
                        &format!(" With {} it can write or run something, so a rule must name that.", quoted(option));
                }
                let offers = offers::for_command(command, plain, &allowable[0], kind, escalation.as_deref());
                self.find(Part { span: Some(command.span.clone()), offers, ..part }, evaluating.is_none());
            }
        }
    }

    /// Records the strictest deny or ask rule that matches any of the spellings, and returns whether one did.
    pub(super) fn restrict(&mut self, spellings: &[String], resource: &str, span: &Range<usize>) -> bool {
        // Windows and macOS find `RM` as well as `rm`.
        let folds = self.dialect.is_powershell() || cfg!(target_os = "macos");
        let folded: Vec<_> = spellings.iter().filter(|_| folds).map(|text| text.to_lowercase()).collect();
        // An exception holds only for the spelling that it matches, or `git -C status push` would pass as a status.
        let applies = |entry: &&Entry| {
            if folds { &folded } else { spellings }.iter().any(|text| {
                let matches = |pattern: &str| match folds {
                    true => text_matches(&pattern.to_lowercase(), text),
                    false => text_matches(pattern, text),
                };
                entry.has_pattern(matches) && !entry.excludes(matches)
            })
        };
        let Some(entry) = self.snapshot.rules.restricting(Shell).find(applies) else { return false };
        self.find(Part { span: Some(span.clone()), ..ruled(&entry.rule, Shell, resource) }, false);
        true
    }
}

/// The ways in which a rule that restricts might write this command.
pub(super) fn spellings(words: &[Word]) -> Vec<String> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let name = program.text.rsplit('/').next().unwrap_or_default();
    let unquoted = |from: usize| {
        [name].into_iter().chain(arguments[from..].iter().map(|word| &*word.text)).collect::<Vec<_>>().join(" ")
    };
    let has_leading_options =
        programs::has_subcommands(name) && arguments.first().is_some_and(|word| word.text.starts_with(['-', '+']));
    let is_option = |at: usize| arguments[at].text.starts_with(['-', '+']);
    // The subcommand is the first word that is neither an option nor, perhaps, an option's value.
    let starts = (1..arguments.len().min(MOST_LEADING_OPTIONS))
        .take_while(|&at| has_leading_options && (is_option(at - 1) || is_option(at - 2)));
    let mut all: Vec<_> =
        [typed(words), canonical(words)].into_iter().chain([0].into_iter().chain(starts).map(unquoted)).collect();
    all.dedup();
    all
}

fn typed(words: &[Word]) -> String {
    words.iter().map(|word| &*word.typed).collect::<Vec<_>>().join(" ")
}

/// Quoted only where that keeps one word from reading as two.
fn canonical(words: &[Word]) -> String {
    let word = |word: &Word| {
        if word.text.is_empty() || word.text.contains([' ', '\t', '\n']) {
            format!("'{}'", word.text)
        } else {
            word.text.clone()
        }
    };
    words.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn names(pattern: &str, option: &str) -> bool {
    pattern.split(' ').any(|word| word.split(['=', '*']).next() == Some(option))
}
