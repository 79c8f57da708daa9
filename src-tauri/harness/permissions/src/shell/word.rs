//! One argument, as far as it can be known before the line runs.

use std::ops::Range;
use std::path::Path;

use crate::rules::wildcard;

#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// Without its quotes. What is unknown stands as it was typed.
    pub(crate) text: String,
    pub(crate) typed: String,
    pub(crate) span: Range<usize>,
    pub(crate) value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Plain,
    /// Every wildcard is widened to `*`, so it matches at least what the shell's would.
    Glob(String),
    /// A name that a glob found.
    Found,
    Unknown,
}

impl Word {
    /// The same place in the line, with other text.
    pub(crate) fn with(&self, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { typed: text.clone(), text, span: self.span.clone(), value: self.value.clone() }
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.value == Value::Plain
    }

    /// The words that the program would get in `folder`. PowerShell's globs ignore case and find dotfiles.
    ///
    /// Each folder entry takes one from `budget`, and once that is spent the word is unknown.
    pub(crate) fn expanded(&self, folder: &Path, powershell: bool, budget: &mut usize) -> Vec<Self> {
        let Value::Glob(glob) = &self.value else { return vec![self.clone()] };
        let mut found = vec![String::new()];
        for segment in glob.split_inclusive('/') {
            let pattern = segment.trim_end_matches('/');
            if !pattern.contains('*') {
                found.iter_mut().for_each(|path| *path += segment);
                continue;
            }
            let matches = |name: &String| match powershell {
                true => wildcard(&pattern.to_lowercase(), &name.to_lowercase()),
                false => (pattern.starts_with('.') || !name.starts_with('.')) && wildcard(pattern, name),
            };
            for above in std::mem::take(&mut found) {
                for entry in folder.join(&above).read_dir().into_iter().flatten().flatten() {
                    *budget = budget.saturating_sub(1);
                    let name = entry.file_name().into_string().ok().filter(|_| *budget > 0);
                    let Some(name) = name else { return vec![Self { value: Value::Unknown, ..self.clone() }] };
                    found.extend(matches(&name).then(|| format!("{above}{name}{}", &segment[pattern.len()..])));
                }
            }
        }
        found.retain(|path| folder.join(path).symlink_metadata().is_ok());
        if found.is_empty() {
            found.push(self.text.clone());
        }
        found.sort_unstable();
        found.into_iter().map(|path| Self { value: Value::Found, ..self.with(path) }).collect()
    }
}

/// Widens `?` and `[…]` to `*`. Each character comes with whether the shell would take it for a wildcard.
pub(super) fn glob(chars: &[(char, bool)]) -> Value {
    let (mut pattern, mut is_glob, mut at) = (String::new(), false, 0);
    let mut unclosed_until = 0;
    while let Some(&(char, active)) = chars.get(at) {
        let mut wild = active && matches!(char, '*' | '?');
        if active && char == '[' && at >= unclosed_until {
            let segment = chars[at..].split(|(char, _)| *char == '/').next().unwrap_or_default();
            match segment.iter().rposition(|(char, _)| *char == ']') {
                Some(length) => (at, wild) = (at + length, true),
                None => unclosed_until = at + segment.len(),
            }
        }
        pattern.push(if wild { '*' } else { char });
        (is_glob, at) = (is_glob || wild, at + 1);
    }
    if is_glob { Value::Glob(pattern) } else { Value::Plain }
}
