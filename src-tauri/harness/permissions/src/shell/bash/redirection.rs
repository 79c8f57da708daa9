//! Parts a simple command's words from its redirections and here-documents.

use std::ops::Range;

use tree_sitter::Node;

use super::{Reader, UNUSUAL, chain};
use crate::shell::{Folders, Step};

/// Nodes that are only a row of words and redirections.
const ROWS: &[&str] = &[
    "command",
    "declaration_command",
    "unset_command",
    "test_command",
    "variable_assignments",
    "unary_expression",
    "binary_expression",
    "parenthesized_expression",
    "file_redirect",
    "herestring_redirect",
];

const OPERATORS: &[&str] = &["<", ">", ">>", "&>", "&>>", "<&", ">&", ">|", "<<<", "<&-", ">&-"];

enum Token {
    Word(Range<usize>),
    Operator(&'static str, Range<usize>),
}

impl Reader<'_> {
    /// Records the redirections among `nodes`, and returns where the words are.
    pub(super) fn redirect<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        folders: &Folders,
    ) -> Vec<Range<usize>> {
        let mut words: Vec<Range<usize>> = Vec::new();
        let mut tokens = self.tokens(nodes.collect(), folders).into_iter();
        while let Some(token) = tokens.next() {
            match token {
                Token::Word(range) => words.push(range),
                Token::Operator(operator, range) => {
                    // To bash, `0<` and `{name}>` are descriptors.
                    let before =
                        words.last().filter(|word| word.end == range.start).map(|word| self.source(word.clone()));
                    if before.is_some_and(|word| word.ends_with('}') || is_number(word)) {
                        self.doubt(range.clone(), UNUSUAL);
                    }
                    if !operator.ends_with('-') {
                        match tokens.next() {
                            Some(Token::Word(target)) => self.open(operator, range.start, target, folders),
                            _ => self.doubt(range, UNUSUAL),
                        }
                    }
                }
            }
        }
        words
    }

    fn tokens(&mut self, mut nodes: Vec<Node>, folders: &Folders) -> Vec<Token> {
        let is_conditional = nodes.first().is_some_and(|node| self.source(node.byte_range()).starts_with("[["));
        let conditional_end = nodes.first().filter(|_| is_conditional).map_or(0, Node::end_byte);
        let mut tokens = Vec::new();
        nodes.reverse();
        while let Some(node) = nodes.pop() {
            let (kind, range) = (node.kind(), node.byte_range());
            match (OPERATORS.iter().find(|operator| **operator == kind), tokens.last_mut()) {
                _ if ROWS.contains(&kind) => nodes.extend(self.children(node, false).into_iter().rev()),
                _ if kind == "heredoc_redirect" => {
                    tokens.push(Token::Operator("<<-", range));
                    nodes.extend(self.here_document(node, folders).into_iter().rev());
                }
                _ if kind == "file_descriptor" => {
                    if !is_number(self.source(range.clone())) || !self.source(0..range.start).ends_with([' ', '\t']) {
                        self.doubt(range, UNUSUAL);
                    }
                }
                _ if range.end < conditional_end && matches!(kind, "&&" | "||" | "(" | ")" | "<" | ">") => {}
                (Some(operator), _) => tokens.push(Token::Operator(operator, range)),
                (None, Some(Token::Word(last))) if last.end == range.start => last.end = range.end,
                (None, _) => tokens.push(Token::Word(range)),
            }
        }
        tokens
    }

    fn open(&mut self, operator: &str, start: usize, target: Range<usize>, folders: &Folders) {
        let is_descriptor = operator.ends_with('&') && is_number(self.source(target.clone()));
        // `>& -x` closes the output and leaves `x` a word. What `>&` names is also expanded twice.
        if operator.ends_with('&') && !is_descriptor {
            self.doubt(start..target.end, UNUSUAL);
        }
        for mut word in self.words(target.clone(), folders) {
            word.span = self.span(start..target.end);
            if operator != "<<<" && !is_descriptor {
                self.script.push(Step::Open { target: word, writes: operator.contains('>'), folders: folders.clone() });
            }
        }
    }

    /// Reads the body, and returns the words and redirections that follow the delimiter on its line.
    fn here_document<'t>(&mut self, node: Node<'t>, folders: &Folders) -> Vec<Node<'t>> {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let head = children.iter().position(|child| child.kind() == "heredoc_start").unwrap_or(0);
        let is_body = |child: &Node| matches!(child.kind(), "heredoc_body" | "heredoc_end");
        let line: Vec<_> = children[head..].iter().copied().take_while(|child| !is_body(child)).collect();
        let (Some(first), Some(last)) = (line.first(), line.last()) else { return Vec::new() };
        for pair in line.windows(2) {
            self.check_gap(pair[0].end_byte()..pair[1].start_byte(), false);
        }
        let typed = self.source(first.byte_range());
        let unquoted = ['\'', '"'].iter().find_map(|quote| typed.strip_prefix(*quote)?.strip_suffix(*quote));
        let delimiter = unquoted.unwrap_or(typed);
        let strips_tabs = children.iter().any(|child| child.kind() == "<<-");
        let rest = self.source(last.end_byte()..self.text.len());
        let start = self.text.len() - rest.trim_start_matches([' ', '\t']).len() + 1;
        let mut end = start;
        let closing = self.source(start..self.text.len()).split('\n').find(|line| {
            let closes = if strips_tabs { line.trim_start_matches('\t') } else { line } == delimiter;
            end += if closes { 0 } else { line.len() + 1 };
            closes
        });
        let is_as_parsed = closing.is_some_and(|closing| end + closing.len() == node.end_byte())
            && self.source(start - 1..start) == "\n"
            && !self.source(first.start_byte()..start - 1).contains(['\n', '#'])
            && !self.source(first.start_byte()..start - 1).contains("<<")
            && delimiter.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (unquoted.is_some() || !self.source(start..end).contains("\\\n"));
        if !is_as_parsed {
            self.doubt(node.byte_range(), "where its here-document ends is not certain");
        }
        if unquoted.is_none() {
            self.document(start..end.min(self.text.len()), folders);
        }
        line.into_iter().skip(1).filter(|child| !chain::continues_line(*child)).collect()
    }
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
