//! What narrows a hook to some tools, paths or prompts.

use regress::Regex;

use super::patterns::{Globs, modern, selects};

const MOST_BYTES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) enum Matcher {
    #[default]
    Everything,
    /// JavaScript's, unanchored.
    Regex(String, Regex),
    Globs(Globs),
    /// Each is a selector, and if it can be, a regex on the id.
    Tools(Vec<(String, Option<Regex>)>),
}

impl Matcher {
    pub(super) fn for_text(written: &str) -> Result<Self, String> {
        if written == "*" { Ok(Self::Everything) } else { Ok(Self::Regex(written.into(), regex(written)?)) }
    }

    /// A regex. What can only have been meant as a glob, such as `*.ts` or `src/**`, is one.
    pub(super) fn for_paths(written: &str) -> Result<Self, String> {
        let has_regex_marks = written.contains(['\\', '^', '$']);
        let has_glob_marks = written.starts_with('*') || written.contains("**") || written.contains("/*.");
        if has_glob_marks && !has_regex_marks {
            Globs::new(&[written.into()]).map(Self::Globs)
        } else {
            Self::for_text(written)
        }
    }

    pub(super) fn for_tools(written: &[String], is_2x: bool) -> Result<Self, String> {
        let mut choices = Vec::new();
        for text in written {
            if text.contains(['\\', '^', '$', '(', ')', '[', ']', '{', '}', '+']) {
                choices.push((text.clone(), Some(regex(text)?)));
                continue;
            }
            for name in text.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()) {
                let selector = modern(name, is_2x);
                choices.push((selector.to_owned(), regex(name).ok().filter(|_| !is_2x)));
            }
        }
        Ok(if choices.is_empty() { Self::Everything } else { Self::Tools(choices) })
    }

    pub(super) fn matches(&self, text: &str, tags: &[&str]) -> bool {
        let finds = |regex: &Regex| regex.find(text).is_some();
        match self {
            Self::Everything => true,
            Self::Regex(_, regex) => finds(regex),
            Self::Globs(globs) => globs.matches(text),
            Self::Tools(choices) => choices
                .iter()
                .any(|(selector, regex)| selects(selector, text, tags) || regex.as_ref().is_some_and(finds)),
        }
    }

    pub(super) fn written(&self) -> Option<String> {
        match self {
            Self::Everything => None,
            Self::Regex(written, _) => Some(written.clone()),
            Self::Globs(globs) => Some(globs.written().join(", ")),
            Self::Tools(choices) => {
                Some(choices.iter().map(|(selector, _)| &**selector).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn regex(written: &str) -> Result<Regex, String> {
    if written.len() > MOST_BYTES {
        return Err("its matcher is longer than 1,000 characters".into());
    }
    Regex::new(written).map_err(|error| format!("`{written}` is not a regular expression: {error}"))
}
