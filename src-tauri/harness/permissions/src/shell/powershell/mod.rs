//! Reads PowerShell: commands with literal arguments, in pipelines and chains. Any expression is a doubt.

use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::{Command, Flow, Folders, Script, Step, Value, Word, variables, word};
use crate::programs::{cmdlet_names, launched};

const UNUSUAL: &str = "it uses PowerShell syntax that Belay does not follow";

/// They run text, or change what a later name means.
const UNFOLLOWED: &[&str] = &[
    "add-type",
    "bash",
    "cmd",
    "icm",
    "iex",
    "ii",
    "import-module",
    "invoke-command",
    "invoke-expression",
    "invoke-item",
    "ipmo",
    "nal",
    "new-alias",
    "new-psdrive",
    "pop-location",
    "popd",
    "powershell",
    "pwsh",
    "sajb",
    "sal",
    "saps",
    "set-alias",
    "set-item",
    "set-variable",
    "sh",
    "si",
    "start",
    "start-job",
    "start-process",
    "sv",
    "wsl",
    "%",
    "foreach",
    "foreach-object",
];

/// Drives that are not folders.
const PROVIDERS: &[&str] = &["alias:", "cert:", "env:", "function:", "hkcu:", "hklm:", "temp:", "variable:", "wsman:"];

struct Reader<'a> {
    script: &'a mut Script,
    text: &'a str,
    home: Option<&'a str>,
}

pub(super) fn read(script: &mut Script, line: &str, folders: Folders, home: Option<&Path>) {
    // The grammar wants every statement ended.
    let text = &format!("{line}\n");
    let Some(tree) = script.parse(tree_sitter_powershell::LANGUAGE.into(), text) else { return };
    // PowerShell takes typographic quotes, dashes and spaces for the plain ones, and the grammar does not.
    let is_lookalike =
        |char: char| matches!(char, '\u{2013}'..='\u{201e}') || char.is_whitespace() && !" \t\r\n".contains(char);
    if line.contains(is_lookalike) || line.replace("\r\n", "").contains('\r') || line.contains("<#") {
        script.doubt(0..line.len(), UNUSUAL);
    }
    if tree.root_node().has_error() {
        script.doubt(0..line.len(), "it has a syntax error, or syntax that Belay does not know");
    }
    Reader { script, text, home: home.and_then(Path::to_str) }.node(tree.root_node(), folders, 0);
}

impl Reader<'_> {
    fn node(&mut self, node: Node, folders: Folders, depth: usize) -> Flow {
        let mut flow = Flow::staying(&folders);
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        match node.kind() {
            _ if !self.script.admits(depth) => {}
            "comment" | "empty_statement" | "|" => {}
            "program" | "statement_list" | "pipeline_chain" => {
                for child in children {
                    let is_only = node.child_count() == 1;
                    flow = self.node(child, flow.either(), depth);
                    if !is_only {
                        flow = Flow::staying(&flow.either());
                    }
                }
            }
            "pipeline" => {
                let mut on_success = true;
                for child in children {
                    match child.kind() {
                        "pipeline_chain_tail" => on_success = &self.text[child.byte_range()] == "&&",
                        _ => flow = flow.then(on_success, |folders| self.node(child, folders, depth)),
                    }
                }
            }
            "command" => {
                let is_piped = node.prev_sibling().is_some_and(|before| before.kind() == "|");
                flow = self.command(node.byte_range(), folders.clone(), is_piped);
                self.nested(children, &folders, depth);
            }
            "assignment_expression" if self.is_harmless_assignment(node) => {}
            _ => {
                self.script.doubt(self.clamped(node.byte_range()), UNUSUAL);
                self.nested(children, &folders, depth);
            }
        }
        flow
    }

    /// Finds the commands inside an expression, for deny rules.
    fn nested(&mut self, mut nodes: Vec<Node>, folders: &Folders, depth: usize) {
        while let Some(node) = nodes.pop() {
            if matches!(node.kind(), "pipeline" | "command") {
                self.script.doubt(self.clamped(node.byte_range()), UNUSUAL);
                self.node(node, folders.clone(), depth + 1);
            } else {
                nodes.extend(node.children(&mut node.walk()));
            }
        }
    }

    /// Such as `$env:CI = '1'`.
    fn is_harmless_assignment(&self, node: Node) -> bool {
        let (name, value) = self.text[node.byte_range()].split_once('=').unwrap_or_default();
        let name = name.trim().to_uppercase();
        let value = value.trim();
        let quoted = ['\'', '"'].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        let is_literal = quoted.map_or(value.parse::<u32>().is_ok(), |text| !text.contains(['\'', '"', '$', '`']));
        is_literal && name.strip_prefix("$ENV:").is_some_and(variables::is_harmless)
    }

    fn command(&mut self, range: Range<usize>, folders: Folders, is_piped: bool) -> Flow {
        let mut flow = Flow::staying(&folders);
        let mut tokens = self.words(range.clone()).into_iter().skip_while(|word| word.typed == "&");
        let mut words = Vec::new();
        while let Some(token) = tokens.next() {
            match token
                .typed
                .trim_start_matches(['*', '1', '2', '3', '4', '5', '6'])
                .strip_prefix('>')
                .map(|rest| rest.trim_start_matches('>'))
            {
                None => words.push(token),
                Some("&1" | "&2") => {}
                Some(attached) => {
                    let start = token.span.end - attached.len();
                    let target =
                        if attached.is_empty() { tokens.next() } else { self.words(start..token.span.end).pop() };
                    if let Some(target) = target.filter(|target| !target.typed.eq_ignore_ascii_case("$null")) {
                        self.script.push(Step::Open { target, writes: true, folders: folders.clone() });
                    }
                }
            }
        }
        let span = self.clamped(range);
        let Some(first) = words.first() else { return flow };
        let name = first.text.rsplit(['\\', '/']).next().unwrap_or_default().to_lowercase();
        let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
        if !first.is_plain() || UNFOLLOWED.contains(&name) || name.ends_with([':', '.']) && name != "." {
            self.script.doubt(span.clone(), "what it runs cannot be told beforehand");
        }
        let names = cmdlet_names(name);
        // These take the paths to act on from the pipeline.
        if is_piped && names.first().is_some_and(|name| name.ends_with("Item") || *name == "Get-Content") {
            words.push(Word { value: Value::Unknown, ..words[0].with("…") });
        }
        for other in names.iter().copied().chain([name]) {
            let words = [&[words[0].with(other)], &words[1..]].concat();
            self.script.push(Step::Spelling { span: span.clone(), words });
        }
        for inner in launched(&words) {
            self.script.push(Step::Spelling { span: span.clone(), words: inner.into() });
        }
        let command =
            Command { typed: self.text[span.clone()].trim().into(), span, variables: Vec::new(), words, folders };
        if names.first().is_some_and(|name| name.ends_with("-Location") && *name != "Get-Location") {
            let operands: Vec<_> =
                command.words[1..].iter().filter(|word| !word.text.eq_ignore_ascii_case("-Path")).collect();
            flow = self.script.change_folder(&command, operands.first().copied().filter(|_| operands.len() == 1));
        }
        self.script.push(Step::Run(command));
        flow
    }

    /// Splits at spaces and commas outside quotes.
    fn words(&mut self, range: Range<usize>) -> Vec<Word> {
        let (mut words, mut quote, mut start, mut text, mut is_known) =
            (Vec::new(), None, range.start, String::new(), true);
        let source = format!("{} ", self.text[range.clone()].trim_end());
        let mut chars = source.char_indices().map(|(at, char)| (range.start + at, char)).peekable();
        while let Some((at, char)) = chars.next() {
            match (quote, char) {
                (Some(open), _) if char == open && chars.next_if(|(_, next)| *next == open).is_some() => {
                    text.push(char)
                }
                (Some(open), _) if char == open => {
                    quote = None;
                    // A word that starts with a quote ends with it.
                    if self.text[start..].starts_with(open)
                        && chars.peek().is_some_and(|(_, next)| !" \t,".contains(*next))
                    {
                        self.script.doubt(self.clamped(range.clone()), UNUSUAL);
                    }
                }
                (None, '\'' | '"') => quote = Some(char),
                (None, ' ' | '\t' | ',') => {
                    if at > start {
                        words.push(self.word(start..at, std::mem::take(&mut text), is_known));
                    }
                    (start, is_known) = (at + 1, true);
                }
                _ => {
                    let is_open = quote != Some('\'');
                    let is_syntax =
                        quote.is_none() && ("(){};|<\n".contains(char) || at == start && "@#".contains(char));
                    let is_stray = quote.is_none()
                        && (char == '&' && at > range.start && !text.ends_with('>')
                            || char == '>'
                                && !text
                                    .trim_start_matches(|char: char| char.is_ascii_digit() || "*>".contains(char))
                                    .is_empty());
                    if is_syntax || is_stray || is_open && (char == '`' || char == '(' && text.ends_with('$')) {
                        self.script.doubt(self.clamped(range.clone()), UNUSUAL);
                    }
                    is_known &= !(is_open && char == '$');
                    text.push(char);
                }
            }
        }
        // A batch file, which is what `npm` is, hands its arguments to `cmd`, and 5.1 passes inner quotes on unescaped.
        let is_reread = |word: &Word| {
            word.text == "--%"
                || word.text.contains('"')
                || word.typed.starts_with(['\'', '"'])
                    && word.text.contains(['&', '|', '%'])
                    && !word.text.contains(' ')
        };
        if quote.is_some() || words.iter().any(is_reread) {
            self.script.doubt(self.clamped(range), UNUSUAL);
        }
        words
    }

    fn word(&self, span: Range<usize>, mut text: String, is_known: bool) -> Word {
        if let Some(home) = self.home.filter(|_| text == "~" || text.starts_with("~/") || text.starts_with("~\\")) {
            text.replace_range(..1, home);
        }
        let lower = text.to_lowercase();
        let is_elsewhere = lower.contains("::") && lower.contains("filesystem")
            || PROVIDERS.iter().any(|drive| lower.starts_with(drive));
        let is_switch = lower.ends_with(":$false") || lower.ends_with(":$true");
        // Cmdlets expand wildcards themselves, quoted or not.
        let chars: Vec<_> = text.chars().map(|char| (if char == '\\' { '/' } else { char }, true)).collect();
        let value = if (is_known || is_switch && text.matches('$').count() == 1) && !is_elsewhere {
            word::glob(&chars)
        } else {
            Value::Unknown
        };
        Word { text, typed: self.text[span.clone()].into(), span, value }
    }

    /// Without the line end that was added for the grammar.
    fn clamped(&self, range: Range<usize>) -> Range<usize> {
        let end = self.text.len() - 1;
        range.start.min(end)..range.end.min(end)
    }
}

#[cfg(test)]
mod tests;
