//! Reads bash. The grammar gives the structure; wherever bash could read the text another way, there is a doubt.

mod chain;
mod quoting;
mod redirection;
mod simple;
mod wrappers;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::{Folders, Script, Value, Word, variables};

/// A `for` over more words than this is read once, with its variable unknown.
const MOST_UNROLLED: usize = 16;
const UNUSUAL: &str = "it uses shell syntax that Belay does not follow";

/// Reads one text: the line, or a script inside it.
struct Reader<'a> {
    script: &'a mut Script,
    text: &'a str,
    place: Place,
    /// Where each `$(…)` and `<(…)` ends, by its start.
    substitutions: HashMap<usize, usize>,
    /// The variables whose value is certain.
    known: HashMap<String, (String, Value)>,
    depth: usize,
    looping: bool,
}

/// Where a text is in the line.
#[derive(Clone)]
enum Place {
    At(usize),
    /// Somewhere in this quoted word.
    Within(Range<usize>),
}

pub(super) fn read(script: &mut Script, line: &str, folders: Folders, home: Option<&Path>) {
    let known =
        home.and_then(Path::to_str).map(|home| ("HOME".into(), (home.into(), Value::Plain))).into_iter().collect();
    let substitutions = HashMap::new();
    Reader { script, text: line, place: Place::At(0), substitutions, known, depth: 0, looping: false }.read(folders);
}

impl Reader<'_> {
    fn read(mut self, folders: Folders) -> Folders {
        let tree =
            self.script.admits(self.depth).then(|| self.script.parse(tree_sitter_bash::LANGUAGE.into(), self.text));
        let Some(tree) = tree.flatten() else { return folders };
        let root = tree.root_node();
        if root.has_error() {
            self.doubt(0..self.text.len(), "it has a syntax error, or syntax that Belay does not know");
        }
        if self.text.contains('(') {
            self.find_substitutions(root);
        }
        self.check_gap(0..root.start_byte(), true);
        self.check_gap(root.end_byte()..self.text.len(), true);
        self.block(root, folders)
    }

    /// Reads a script inside this one, which has a shell of its own.
    fn nested(
        &mut self,
        text: &str,
        place: Place,
        known: HashMap<String, (String, Value)>,
        folders: &Folders,
    ) -> Folders {
        let (script, substitutions, depth) = (&mut *self.script, HashMap::new(), self.depth + 1);
        Reader { script, text, place, substitutions, known, depth, looping: self.looping }.read(folders.clone())
    }

    fn find_substitutions(&mut self, root: Node) {
        let mut nodes = vec![root];
        while let Some(node) = nodes.pop() {
            if matches!(node.kind(), "command_substitution" | "process_substitution") {
                let start = node.end_byte() - self.source(node.byte_range()).trim_start().len();
                self.substitutions.insert(start, node.end_byte());
            } else {
                nodes.extend(node.children(&mut node.walk()));
            }
        }
    }

    /// Statements and the keywords between them. Any may fail or be skipped, so the folders only grow.
    fn block(&mut self, node: Node, mut folders: Folders) -> Folders {
        self.depth += 1;
        let children = if self.script.admits(self.depth) { self.children(node, true) } else { Vec::new() };
        for (index, &child) in children.iter().enumerate() {
            let next = children.get(index + 1);
            match child.kind() {
                "((" => self.doubt(node.byte_range(), UNUSUAL),
                _ if !child.is_named() => {}
                "do_group" | "elif_clause" | "else_clause" | "case_item" | "ERROR" => {
                    folders = self.block(child, folders)
                }
                _ if matches!(node.kind(), "case_statement" | "case_item") && !chain::is_statement(child) => {
                    self.words(child.byte_range(), &folders);
                }
                _ => {
                    let is_ended = next.is_none_or(|next| {
                        !next.is_named()
                            || self.source(child.end_byte()..next.start_byte()).replace("\\\n", "").contains('\n')
                    });
                    if !is_ended {
                        self.doubt(child.byte_range(), UNUSUAL);
                    }
                    let is_certain = node.kind() == "program" && next.is_none_or(|next| next.kind() != "&");
                    folders = self.chain(child, folders, is_certain).either();
                }
            }
        }
        self.depth -= 1;
        folders
    }

    /// Anything but a simple command.
    fn compound(&mut self, node: Node, folders: Folders) -> Folders {
        match node.kind() {
            "compound_statement" | "if_statement" | "case_statement" => self.block(node, folders),
            "subshell" if !self.source(node.byte_range()).starts_with("((") => {
                self.block(node, folders.clone());
                folders
            }
            "while_statement" => self.repeated(node, folders),
            "for_statement" => self.for_loop(node, folders),
            kind => {
                let cause = if kind == "function_definition" { "it defines a function" } else { UNUSUAL };
                self.doubt(node.byte_range(), cause);
                self.block(node, folders)
            }
        }
    }

    fn for_loop(&mut self, node: Node, mut folders: Folders) -> Folders {
        let children = self.children(node, true);
        let (Some(name), Some(body)) = (node.child_by_field_name("variable"), node.child_by_field_name("body")) else {
            return self.block(node, folders);
        };
        let name = self.source(name.byte_range()).to_owned();
        if !variables::is_local(&name) || children[0].kind() != "for" {
            self.doubt(node.byte_range(), "its loop sets a variable that programs may read");
        }
        let values: Vec<_> =
            node.children_by_field_name("value", &mut node.walk()).map(|value| value.byte_range()).collect();
        let values: Vec<Word> = values.into_iter().flat_map(|range| self.words(range, &folders)).collect();
        self.forget(&name, node.byte_range());
        if self.looping || values.is_empty() || values.len() > MOST_UNROLLED {
            return self.repeated(body, folders);
        }
        for Word { text, value, .. } in values {
            self.known.insert(name.clone(), (text, value));
            folders = self.repeated(body, folders);
        }
        self.known.remove(&name);
        folders
    }

    /// A block that is read once but may run many times, so what it changes for its next round is a doubt.
    fn repeated(&mut self, node: Node, folders: Folders) -> Folders {
        let was_looping = std::mem::replace(&mut self.looping, true);
        let after = self.block(node, folders.clone());
        self.looping = was_looping;
        if after.len() == folders.len() {
            return after;
        }
        self.doubt(node.byte_range(), "it changes folder in a loop");
        folders
    }

    fn forget(&mut self, name: &str, range: Range<usize>) {
        if self.known.remove(name).is_some() && self.looping {
            self.doubt(range, "it changes a variable in a loop");
        }
    }

    /// Without comments. The grammar skips characters that bash does not, so what lies between children is checked.
    fn children<'t>(&mut self, node: Node<'t>, may_break: bool) -> Vec<Node<'t>> {
        let mut children: Vec<_> = node.children(&mut node.walk()).collect();
        let mut end = node.start_byte();
        for child in &children {
            self.check_gap(end..child.start_byte(), may_break);
            end = child.end_byte();
            let before = self.source(0..child.start_byte());
            let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '&', '|', '(']);
            if child.kind() == "comment" && !(starts_word && may_break && !before.ends_with("\\\n")) {
                self.doubt(child.byte_range(), UNUSUAL);
            }
        }
        self.check_gap(end..node.end_byte(), true);
        children.retain(|child| child.kind() != "comment");
        children
    }

    fn check_gap(&mut self, range: Range<usize>, may_break: bool) {
        let gap = self.source(range.clone());
        let mut pieces = gap.split("\\\n").flat_map(str::bytes).peekable();
        let joins_words = !gap.is_empty() && pieces.peek().is_none();
        if joins_words || !pieces.all(|byte| matches!(byte, b' ' | b'\t') || may_break && byte == b'\n') {
            self.doubt(range, UNUSUAL);
        }
    }

    fn doubt(&mut self, range: Range<usize>, cause: &'static str) {
        let span = self.span(range);
        self.script.doubt(span, cause);
    }

    fn span(&self, range: Range<usize>) -> Range<usize> {
        match &self.place {
            Place::At(offset) => offset + range.start..offset + range.end.max(range.start),
            Place::Within(span) => span.clone(),
        }
    }
}

impl<'a> Reader<'a> {
    fn source(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }
}
