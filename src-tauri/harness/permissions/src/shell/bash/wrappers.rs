//! Finds the commands that a program would start from its arguments.

use super::simple::assigned_name;
use crate::programs::{launched, system_name};
use crate::shell::{Value, Word, variables};

const SHELLS: &[&str] = &["bash", "sh", "dash", "zsh", "ksh", "ash", "fish", "csh", "tcsh"];

/// What bash reads one way and a plain `sh` another.
const BASH_ONLY: &[&str] = &["[[", "&>", "$'", "((", "{", "<(", ">(", "+="];

const HIDDEN: &str = "what it hands to another program to run cannot be told beforehand";

/// Programs that only run another: the name, its flags, its options with a value, and its operands before the command.
const WRAPPERS: &[(&str, &[&str], &[&str], usize)] = &[
    ("builtin", &[], &[], 0),
    ("command", &["-p"], &[], 0),
    ("env", &["-i"], &["-u", "--unset"], 0),
    ("exec", &[], &[], 0),
    ("ionice", &["-t"], &["-c", "-n"], 0),
    ("nice", &[], &["-n", "--adjustment"], 0),
    ("nohup", &[], &[], 0),
    ("setsid", &["-f", "-w"], &[], 0),
    ("stdbuf", &[], &["-i", "-o", "-e"], 0),
    ("time", &["-p", "-v", "-l"], &[], 0),
    ("timeout", &["-v", "--foreground", "--preserve-status"], &["-k", "-s", "--kill-after", "--signal"], 1),
    ("xargs", &["-0", "-r", "-t", "--null", "--no-run-if-empty"], &["-n", "-P", "-L", "-d", "-I"], 0),
];

pub(super) enum Wrapped {
    /// With `alone`, the wrapper adds nothing that needs a rule of its own.
    Command {
        words: Vec<Word>,
        variables: Vec<String>,
        alone: bool,
    },
    Script {
        text: String,
        alone: bool,
    },
    /// Words that may be a command, behind a program whose options are not known.
    Maybe(Vec<Word>),
    Doubt(&'static str),
}

impl Wrapped {
    pub(super) fn replaces_wrapper(&self) -> bool {
        matches!(self, Self::Command { alone: true, .. } | Self::Script { alone: true, .. })
    }
}

pub(super) fn unwrap(words: &[Word]) -> Vec<Wrapped> {
    let name = words[0].text.rsplit('/').next().unwrap_or_default();
    // `./env` is not the system's, but may well behave like it.
    let alone = system_name(&words[0].text).is_some();
    let arguments = &words[1..];
    match name {
        "command" if arguments.first().is_some_and(|word| matches!(&*word.text, "-v" | "-V")) => Vec::new(),
        "eval" if arguments.iter().all(|word| word.is_plain() && !word.text.starts_with('-')) => {
            vec![Wrapped::Script {
                text: arguments.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "),
                alone,
            }]
        }
        "eval" => vec![Wrapped::Doubt(HIDDEN)],
        "source" | "." if arguments.first().is_some_and(is_stream) => vec![Wrapped::Doubt(HIDDEN)],
        "source" | "." => vec![Wrapped::Maybe(arguments.into())],
        "find" => find(arguments),
        _ if SHELLS.contains(&name) => shell(name, arguments, alone),
        _ => match WRAPPERS.iter().find(|wrapper| wrapper.0 == name) {
            Some(wrapper) => wrapped(wrapper, arguments, alone),
            None => launched(words).flat_map(maybe).collect(),
        },
    }
}

fn maybe(words: &[Word]) -> Vec<Wrapped> {
    let name = words[0].text.rsplit('/').next().unwrap_or_default();
    let script = if SHELLS.contains(&name) { shell(name, &words[1..], false) } else { Vec::new() };
    script.into_iter().chain([Wrapped::Maybe(words.into())]).collect()
}

fn wrapped(
    &(name, flags, valued, operands): &(&str, &[&str], &[&str], usize),
    arguments: &[Word],
    alone: bool,
) -> Vec<Wrapped> {
    let unfollowed = || {
        let guesses = (0..arguments.len().min(8)).flat_map(|start| maybe(&arguments[start..]));
        guesses.chain([Wrapped::Doubt(HIDDEN)]).collect()
    };
    let (mut at, mut placeholder) = (0, None);
    while let Some(option) = arguments.get(at).map(|word| &*word.text).filter(|text| text.starts_with('-')) {
        at += 1;
        let attached = |known: &&str| {
            option.strip_prefix(*known).filter(|rest| known.len() == 2 || rest.is_empty() || rest.starts_with('='))
        };
        match valued.iter().find_map(attached) {
            _ if option == "--" => break,
            _ if flags.contains(&option) => {}
            None => return unfollowed(),
            Some(value) => {
                at += usize::from(value.is_empty());
                let value = if value.is_empty() { arguments.get(at - 1).map(|word| &*word.text) } else { Some(value) };
                placeholder = if option.starts_with("-I") { value } else { placeholder };
            }
        }
    }
    let Some((own, rest)) = arguments.split_at_checked(at + operands) else { return Vec::new() };
    let count = rest.iter().take_while(|word| name == "env" && word.text.contains('=')).count();
    if !own.iter().chain(&rest[..count]).all(Word::is_plain) {
        return unfollowed();
    }
    let is_risky = |word: &&Word| !assigned_name(&word.text).is_some_and(variables::is_harmless);
    let variables = rest[..count].iter().filter(is_risky).map(|word| word.typed.clone()).collect();
    let mut words = rest[count..].to_vec();
    let Some(last) = words.last() else { return if name == "xargs" { unfollowed() } else { Vec::new() } };
    if name == "xargs" {
        words.push(Word { value: Value::Unknown, ..last.with("…") });
        forget(&mut words, placeholder.unwrap_or("…"));
    }
    vec![Wrapped::Command { words, variables, alone }]
}

fn shell(name: &str, arguments: &[Word], alone: bool) -> Vec<Wrapped> {
    let is_flags = |word: &&Word| {
        word.text
            .strip_prefix('-')
            .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|letter| "celnuvx".contains(letter)))
    };
    let flags: Vec<_> = arguments.iter().take_while(is_flags).collect();
    let runs_text = flags.iter().any(|flag| flag.text.contains('c'));
    match arguments.get(flags.len()) {
        Some(first) if matches!(&*first.text, "--version" | "--help") => Vec::new(),
        Some(first) if !first.is_plain() || first.text.starts_with(['-', '+']) || is_stream(first) => {
            vec![Wrapped::Doubt(HIDDEN)]
        }
        Some(script) if runs_text => {
            let is_bash =
                name == "bash" || name == "sh" && !BASH_ONLY.iter().any(|syntax| script.text.contains(syntax));
            let doubt = (!is_bash).then_some(Wrapped::Doubt("it is for a shell that may read it otherwise than bash"));
            doubt.into_iter().chain([Wrapped::Script { text: script.text.clone(), alone }]).collect()
        }
        Some(_file) => vec![Wrapped::Maybe(arguments[flags.len()..].into())],
        None => vec![Wrapped::Doubt(HIDDEN)],
    }
}

fn find(arguments: &[Word]) -> Vec<Wrapped> {
    // A word that is unknown could be `-exec`.
    let is_vague = arguments.iter().any(|word| word.value == Value::Unknown);
    let mut commands = Vec::from_iter(is_vague.then_some(Wrapped::Doubt(HIDDEN)));
    let mut rest = arguments.iter();
    while let Some(action) = rest.find(|word| matches!(&*word.text, "-exec" | "-execdir" | "-ok" | "-okdir")) {
        let mut after_name = false;
        let goes_on = |word: &&Word| {
            !(word.text == ";" || std::mem::replace(&mut after_name, word.text == "{}") && word.text == "+")
        };
        let mut words: Vec<_> = rest.by_ref().take_while(goes_on).cloned().collect();
        forget(&mut words, "{}");
        commands.extend(
            action
                .text
                .ends_with("dir")
                .then_some(Wrapped::Doubt("it runs a command in folders that cannot be told beforehand")),
        );
        commands.extend((!words.is_empty()).then(|| Wrapped::Command { words, variables: Vec::new(), alone: false }));
    }
    commands
}

/// Marks the words into which the wrapper will put a name.
fn forget(words: &mut [Word], placeholder: &str) {
    words.iter_mut().filter(|word| word.text.contains(placeholder)).for_each(|word| word.value = Value::Unknown);
}

fn is_stream(word: &Word) -> bool {
    !word.is_plain() || word.text.contains("dev/") || word.text.contains("proc/")
}
