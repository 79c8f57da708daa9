//! File globs and tool selectors, read as their authors meant them.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use wildmatch::WildMatch;

const MOST_GLOB_BYTES: usize = 4096;

/// Patterns for a project-relative path. One without a `/` matches at any depth, and one after `!` excludes.
#[derive(Clone, Debug)]
pub struct Globs {
    written: Vec<String>,
    /// Whether each excludes.
    globs: Vec<(Glob, bool)>,
    /// Compiling is the dear part, and a session's start needs none of it.
    compiled: OnceLock<GlobSet>,
}

impl Globs {
    /// Each may itself be several, with `,` or `|` between.
    pub(super) fn new(patterns: &[String]) -> Result<Self, String> {
        if patterns.iter().map(String::len).sum::<usize>() > MOST_GLOB_BYTES {
            return Err("its patterns are longer than 4 kB".into());
        }
        let written: Vec<String> = patterns.iter().flat_map(|pattern| split_globs(pattern)).collect();
        let glob = |pattern: &String| {
            let plain = with_braces(pattern.trim_start_matches('!'));
            let depth = if plain.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let below = if plain.ends_with('/') { "**" } else { "" };
            let whole = format!("{depth}{}{below}", plain.trim_start_matches("./").trim_start_matches('/'));
            let glob = GlobBuilder::new(&whole).literal_separator(true).empty_alternates(true).build();
            Ok((
                glob.map_err(|error| format!("`{pattern}` is not a pattern: {}", error.kind()))?,
                pattern.starts_with('!'),
            ))
        };
        Ok(Self { globs: written.iter().map(glob).collect::<Result<_, String>>()?, written, compiled: OnceLock::new() })
    }

    pub fn matches(&self, path: &str) -> bool {
        let compile = || GlobSet::new(self.globs.iter().map(|(glob, _)| glob)).unwrap_or_default();
        let hits = self.compiled.get_or_init(compile).matches(path);
        !hits.is_empty() && hits.iter().all(|&hit| !self.globs[hit].1)
    }

    pub fn written(&self) -> &[String] {
        &self.written
    }
}

/// The globs in `text`, which has `,` or `|` between them.
pub fn split_globs(text: &str) -> Vec<String> {
    let mut depth = 0;
    let pieces = text.split(|c| {
        depth += i32::from("{([".contains(c)) - i32::from("})]".contains(c));
        depth == 0 && ",|".contains(c)
    });
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}

/// Turns `(a|b)` and `@(a|b)` into `{a,b}`. Other brackets are part of a name, as in `app/(shop)/`.
pub fn with_braces(pattern: &str) -> String {
    let (mut done, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('(')
        && let Some((inner, after)) = after.split_once(')')
    {
        done += &match inner.contains('|') {
            true => format!("{}{{{}}}", before.trim_end_matches(['@', '+']), inner.replace('|', ",")),
            false => format!("{before}({inner})"),
        };
        rest = after;
    }
    done + rest
}

/// Whether a selector, which may hold `*` and `?`, names the tool by its id or by one of its tags.
pub(super) fn selects(selector: &str, id: &str, tags: &[&str]) -> bool {
    const SHELLS: [&str; 2] = ["execute_bash", "execute_pwsh"];
    let pattern = WildMatch::new_case_insensitive(selector);
    let ids = if SHELLS.contains(&id) { &SHELLS[..] } else { std::slice::from_ref(&id) };
    ids.iter().chain(tags).any(|name| pattern.matches(name))
}

/// As [`selects`], for a name on a command line, which may be of any version of Kiro.
pub fn names_tool(name: &str, id: &str, tags: &[&str]) -> bool {
    selects(modern(name, true), id, tags)
}

/// The present selector for a name that an older Kiro used. In a 2.x file `fs_write` means every edit.
pub(super) fn modern(name: &str, is_2x: bool) -> &str {
    match &*name.to_lowercase() {
        "fs_read" | "fsread" => "read",
        "fs_write" | "fswrite" if is_2x => "write",
        "execute_bash" if is_2x => "shell",
        "execute_cmd" | "run_command" | "bash" => "shell",
        "glob" => "file_search",
        "grep" => "grep_search",
        "web_search" => "remote_web_search",
        "use_subagent" => "subagent",
        _ => name,
    }
}
