//! A simple command: its variables, what wraps it, and the builtins that change how the rest of the line reads.

use std::ops::Range;

use tree_sitter::Node;

use super::redirection::is_number;
use super::wrappers::{self, Wrapped};
use super::{Place, Reader, UNUSUAL};
use crate::shell::{Command, Flow, Folders, Step, Value, Word, variables};

/// Keywords out of place, and builtins that evaluate their arguments or change what a later word means.
const UNFOLLOWED: &[&str] = &[
    "!",
    "{",
    "}",
    "]]",
    "alias",
    "bind",
    "case",
    "compgen",
    "complete",
    "coproc",
    "declare",
    "do",
    "done",
    "elif",
    "else",
    "enable",
    "esac",
    "fc",
    "fi",
    "for",
    "function",
    "getopts",
    "hash",
    "history",
    "if",
    "in",
    "jobs",
    "let",
    "local",
    "mapfile",
    "popd",
    "readarray",
    "readonly",
    "select",
    "shopt",
    "then",
    "trap",
    "typeset",
    "until",
    "while",
];

/// Builtins whose effect on the shell is followed, but not behind a wrapper.
const STATEFUL: &[&str] = &["cd", "pushd", "eval", "export", "read", "unset", "[["];

const CHANGES_SHELL: &str = "it changes how the shell reads the rest";

const SET_OPTIONS: &[&str] = &["errexit", "nounset", "pipefail", "xtrace"];

impl Reader<'_> {
    pub(super) fn simple<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        folders: Folders,
        is_certain: bool,
    ) -> Flow {
        let nodes: Vec<_> = nodes.collect();
        let is_test = nodes.first().is_some_and(|node| node.kind() == "test_command");
        let ranges = self.redirect(nodes.into_iter(), &folders);
        let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else { return Flow::staying(&folders) };
        let range = first.start..last.end;
        let count = ranges.iter().take_while(|range| assigned_name(self.source((*range).clone())).is_some()).count();
        let words: Vec<Word> = ranges[count..].iter().flat_map(|range| self.words(range.clone(), &folders)).collect();
        let typed = ranges.iter().map(|range| self.source(range.clone())).collect::<Vec<_>>().join(" ");
        let mut command = Command { span: self.span(range.clone()), typed, variables: Vec::new(), words, folders };
        if command.words.first().is_some_and(|word| word.text == "[[") && !is_test {
            self.doubt(range.clone(), UNUSUAL);
        }
        for assignment in &ranges[..count] {
            self.assign(assignment.clone(), &mut command, is_certain);
        }
        if command.words.is_empty() {
            let flow = Flow::staying(&command.folders);
            if !command.variables.is_empty() {
                self.script.push(Step::Run(command));
            }
            return flow;
        }
        self.run(command, range, false)
    }

    fn assign(&mut self, range: Range<usize>, command: &mut Command, is_certain: bool) {
        let typed = self.source(range.clone());
        let name = assigned_name(typed).unwrap_or_default();
        let start = range.start + typed.find('=').map_or(0, |at| at + 1);
        let value = self.words(start..range.end, &command.folders);
        let stands_alone = command.words.is_empty();
        if !(variables::is_harmless(name) || stands_alone && variables::is_local(name)) {
            command.variables.push(typed.into());
        }
        if is_special(name) && !(name == "IFS" && command.words.first().is_some_and(|word| word.text == "read")) {
            self.doubt(range.clone(), CHANGES_SHELL);
        }
        self.forget(name, range);
        if let [value] = &value[..]
            && stands_alone
            && is_certain
            && value.is_plain()
            && !typed.contains("+=")
            && !typed.contains(":~")
        {
            self.known.insert(name.into(), (value.text.clone(), Value::Plain));
        }
    }

    fn run(&mut self, command: Command, range: Range<usize>, is_wrapped: bool) -> Flow {
        let mut flow = Flow::staying(&command.folders);
        let program = &command.words[0];
        if !program.is_plain() || program.text.contains([' ', '\t', '\n', '=', '$']) || program.text.starts_with('%') {
            self.doubt(range.clone(), "which program it runs cannot be told beforehand");
        } else if UNFOLLOWED.contains(&&*program.text) || is_wrapped && STATEFUL.contains(&&*program.text) {
            self.doubt(range.clone(), CHANGES_SHELL);
        }
        self.depth += 1;
        let wrapped = if self.script.admits(self.depth) { wrappers::unwrap(&command.words) } else { Vec::new() };
        let is_transparent = wrapped.iter().any(Wrapped::replaces_wrapper)
            && (command.variables.is_empty() || matches!(wrapped[..], [Wrapped::Command { .. }]));
        for inner in wrapped {
            match inner {
                Wrapped::Doubt(cause) => self.doubt(range.clone(), cause),
                Wrapped::Maybe(words) => self.script.push(Step::Spelling { span: command.span.clone(), words }),
                Wrapped::Command { words, variables, alone } => {
                    let mut inner = Command { words, ..command.clone() };
                    inner.variables.extend(variables);
                    if !alone {
                        inner.typed = inner.words.iter().map(|word| &*word.typed).collect::<Vec<_>>().join(" ");
                    }
                    self.run(inner, range.clone(), true);
                }
                Wrapped::Script { text, .. } => {
                    let known = self.known.get_key_value("HOME").map(|(name, value)| (name.clone(), value.clone()));
                    let after = self.nested(
                        &text,
                        Place::Within(command.span.clone()),
                        known.into_iter().collect(),
                        &command.folders,
                    );
                    if command.words[0].text == "eval" {
                        self.forget_all(range.clone());
                        flow = Flow::staying(&after);
                    }
                }
            }
        }
        self.depth -= 1;
        if is_transparent {
            self.script.push(Step::Spelling { span: command.span, words: command.words });
            return flow;
        }
        if matches!(&*command.words[0].text, "cd" | "pushd") && !is_wrapped {
            let target = command.words.get(1).filter(|_| command.words.len() == 2);
            flow = self.script.change_folder(&command, target);
        }
        if self.builtin(&command, range) {
            self.script.push(Step::Run(command));
        } else {
            self.script.push(Step::Spelling { span: command.span, words: command.words });
        }
        flow
    }

    /// Follows a builtin that sets variables or options. Returns whether the command needs an allow rule.
    fn builtin(&mut self, command: &Command, range: Range<usize>) -> bool {
        let (program, arguments) = (&*command.words[0].text, &command.words[1..]);
        let has = |wanted: &[&str]| arguments.iter().any(|word| wanted.contains(&&*word.text));
        let is_followed = match program {
            "source" | "." => {
                self.forget_all(range.clone());
                true
            }
            "export" | "unset" | "read" => {
                let names = arguments.iter().filter(|word| program != "read" || word.text != "-r");
                let names: Vec<_> = names.map(|word| assigned_name(&word.text).unwrap_or(&word.text)).collect();
                names.iter().for_each(|name| self.forget(name, range.clone()));
                // With no name, `export` prints the environment.
                if program == "export" && !names.is_empty() && names.iter().all(|name| variables::is_harmless(name)) {
                    return false;
                }
                names
                    .iter()
                    .all(|name| is_name(name) && !is_special(name) && (program != "read" || variables::is_local(name)))
            }
            "set" => arguments.iter().all(|word| {
                let letters = word.text.strip_prefix(['-', '+']).filter(|letters| !letters.is_empty());
                SET_OPTIONS.contains(&&*word.text)
                    || letters.is_some_and(|letters| letters.chars().all(|letter| "euxo".contains(letter)))
            }),
            // A variable's name may hold a subscript, and a subscript a command.
            "printf" | "wait" => {
                arguments.first().is_none_or(|first| {
                    first.is_plain() && (!first.text.starts_with('-') || first.text.starts_with("--"))
                }) && (program == "printf" || !has(&["-p"]))
            }
            "test" | "[" | "[[" => {
                let compares = |word: &Word| {
                    program == "[[" && matches!(&*word.text, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
                };
                let is_numeric = |word: &Word| is_number(&word.text) || word.text == "$?";
                !has(&["-v"])
                    && arguments.windows(3).all(|row| !compares(&row[1]) || is_numeric(&row[0]) && is_numeric(&row[2]))
            }
            _ => true,
        };
        if !is_followed {
            self.doubt(range, CHANGES_SHELL);
        }
        true
    }

    fn forget_all(&mut self, range: Range<usize>) {
        let names: Vec<_> = self.known.keys().cloned().collect();
        names.iter().for_each(|name| self.forget(name, range.clone()));
    }
}

/// The `NAME` of `NAME=value` or `NAME+=value`.
pub(super) fn assigned_name(word: &str) -> Option<&str> {
    let name = word.split_once('=')?.0;
    Some(name.strip_suffix('+').unwrap_or(name)).filter(|name| is_name(name))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|char: char| !char.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// These decide what later words mean, or are evaluated as arithmetic.
fn is_special(name: &str) -> bool {
    name.starts_with("BASH")
        || matches!(
            name,
            "_" | "IFS"
                | "PWD"
                | "CDPATH"
                | "GLOBIGNORE"
                | "PS4"
                | "RANDOM"
                | "SRANDOM"
                | "OPTIND"
                | "HISTCMD"
                | "SECONDS"
        )
}
