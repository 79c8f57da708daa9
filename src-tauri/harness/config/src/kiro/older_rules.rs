//! A 2.x agent's `allowedTools` and `toolsSettings` as rules. What cannot be said exactly is said more strictly.

use super::Found;
use super::files::Files;
use super::node::{Fault, Node};
use super::patterns::modern;
use crate::Capability::{Builtin, FsRead, FsWrite, Mcp, Shell, Subagent, WebFetch, WebSearch};
use crate::Effect::{Allow, Ask, Deny};
use crate::{Effect, RuleText};

pub(super) fn translate(files: &mut Files<'_>, file: &Found, fields: &Node) -> Result<Vec<(u32, RuleText)>, Fault> {
    let mut rules = Vec::new();
    // In Markdown, the key never approved anything.
    if let Some(list) = fields.get("allowedTools").filter(|_| file.has_extension("json")) {
        let approved = fields.names_of("allowedTools")?;
        rules.extend(approved.iter().filter_map(|name| approval(name)).map(|rule| (list.line, rule)));
    }
    for (tool, settings) in fields.get("toolsSettings").map_or(&[][..], Node::fields) {
        let mut add = |effect, capability, patterns: Vec<String>| {
            rules.extend((!patterns.is_empty()).then(|| (settings.line, RuleText::new(effect, capability, patterns))));
        };
        match modern(tool, true) {
            tool @ ("read" | "write" | "file_search" | "grep_search") => {
                let capability = if tool == "write" { FsWrite } else { FsRead };
                add(Allow, capability, settings.list_of("allowedPaths")?);
                add(Deny, capability, settings.list_of("deniedPaths")?);
            }
            "subagent" => add(Allow, Subagent, settings.names_of("trustedAgents")?),
            "shell" => rules.extend(shell(files, file, settings)?.into_iter().map(|rule| (settings.line, rule))),
            _ => files.report(
                &file.path,
                Some(settings.line),
                format!("Belay has no settings for `{tool}`, so these are skipped"),
            ),
        }
    }
    Ok(rules)
}

/// Reading needs no rule: the project may be read already.
fn approval(name: &str) -> Option<RuleText> {
    let (capability, pattern) = match modern(name, true) {
        "write" => (FsWrite, Some("./**".to_owned())),
        "shell" => (Shell, None),
        "web_fetch" => (WebFetch, None),
        "remote_web_search" => (WebSearch, None),
        "subagent" => (Subagent, None),
        "@builtin" => (Builtin, None),
        name => {
            let name = name.strip_prefix('@')?;
            (Mcp, Some(if name.contains('/') { name.into() } else { format!("{name}/*") }))
        }
    };
    Some(RuleText::new(Allow, capability, pattern))
}

fn shell(files: &mut Files<'_>, file: &Found, settings: &Node) -> Result<Vec<RuleText>, Fault> {
    let mut patterns = |key: &str, effect: Effect, cost: &str| {
        let (mut patterns, mut is_whole) = (Vec::new(), true);
        for regex in settings.list_of(key)? {
            let pattern = as_pattern(&regex, effect);
            if pattern.is_none() {
                is_whole = false;
                let cause = format!("`{regex}` in `{key}` cannot be written as a rule, so {cost}");
                files.report(&file.path, Some(settings.get(key).unwrap_or(settings).line), cause);
            }
            patterns.extend(pattern);
        }
        Ok::<_, Fault>((patterns, is_whole))
    };
    let (allowed, _) = patterns("allowedCommands", Allow, "it allows nothing")?;
    let (denied, is_whole) = patterns("deniedCommands", Deny, "every command asks")?;
    let every = |effect| RuleText::new(effect, Shell, None::<String>);
    let others = (settings.flag_of("denyByDefault")? == Some(true))
        .then(|| RuleText { exclude: allowed.clone(), ..every(Deny) });
    let listed = [(Allow, allowed), (Deny, denied)].into_iter().filter(|(_, patterns)| !patterns.is_empty());
    let listed = listed.map(|(effect, patterns)| RuleText::new(effect, Shell, patterns));
    Ok(listed.chain(others).chain((!is_whole).then(|| every(Ask))).collect())
}

/// The shell pattern for an anchored regex, if it is made of text and `.*`.
fn as_pattern(regex: &str, effect: Effect) -> Option<String> {
    let inner = regex.trim().trim_start_matches('^').trim_end_matches('$');
    let (mut pattern, mut marks) = (String::new(), inner.chars().peekable());
    while let Some(mark) = marks.next() {
        pattern.push(match mark {
            '.' if marks.next_if(|next| "*+".contains(*next)).is_some() || effect == Deny => '*',
            '\\' if marks.next_if_eq(&'s').is_some() => {
                marks.next_if_eq(&'+');
                ' '
            }
            '\\' => marks.next().filter(|next| next.is_ascii_punctuation() && *next != '*')?,
            _ if "()[]{}|?*+^$".contains(mark) => return None,
            _ => mark,
        });
    }
    Some(pattern).filter(|pattern| !pattern.is_empty())
}
