//! Works out a word's value by bash's rules of quoting, and reads the scripts that are substituted in it.

use std::ops::Range;

use super::{Place, Reader, UNUSUAL};
use crate::shell::{Folders, Step, Value, Word, word};

const MOST_ALTERNATIVES: usize = 64;
/// A longer value counts as unknown, so that no line can multiply itself.
const VALUE_BYTES: usize = 512;

/// Expansions that give a number, which names no file that matters.
const NUMBERS: &[&str] = &["$?", "$$", "$#", "$RANDOM", "$SECONDS", "${PIPESTATUS[0]}", "$(nproc)", "$(date +%s)"];

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Double,
    Document,
}

/// A word so far: each character, and whether it is unquoted.
#[derive(Default)]
struct Pieces {
    chars: Vec<(char, bool)>,
    is_unknown: bool,
    has_expansion: bool,
}

impl Pieces {
    fn push(&mut self, text: &str, unquoted: bool) {
        self.chars.extend(text.chars().map(|char| (char, unquoted)));
    }

    fn push_unknown(&mut self, typed: &str) {
        self.is_unknown = true;
        self.push(typed, false);
    }
}

impl Reader<'_> {
    /// The words that one word of the text becomes.
    pub(super) fn words(&mut self, range: Range<usize>, folders: &Folders) -> Vec<Word> {
        let pieces = self.scan(range.clone(), Quoting::Bare, folders);
        let alternatives = alternatives(&pieces.chars).filter(|all| all.len() == 1 || !pieces.has_expansion);
        let is_unknown = pieces.is_unknown || alternatives.is_none();
        let alternatives = alternatives.unwrap_or_else(|| vec![pieces.chars]);
        let is_alone = alternatives.len() == 1;
        let word = |mut chars: Vec<(char, bool)>| {
            let mut is_unknown = is_unknown;
            if chars.first() == Some(&('~', true)) {
                match self.known.get("HOME").filter(|_| chars.get(1).is_none_or(|next| *next == ('/', true))) {
                    Some((home, Value::Plain)) => drop(chars.splice(..1, home.chars().map(|char| (char, false)))),
                    _ => is_unknown = true,
                }
            }
            let text: String = chars.iter().map(|(char, _)| char).collect();
            let typed = if is_alone { self.source(range.clone()).into() } else { text.clone() };
            let value = if is_unknown { Value::Unknown } else { word::glob(&chars) };
            Word { text, typed, span: self.span(range.clone()), value }
        };
        alternatives.into_iter().map(word).collect()
    }

    /// Reads what is substituted in a here-document's body.
    pub(super) fn document(&mut self, range: Range<usize>, folders: &Folders) {
        self.scan(range, Quoting::Document, folders);
    }

    fn scan(&mut self, range: Range<usize>, mut quoting: Quoting, folders: &Folders) -> Pieces {
        let (mut pieces, mut at, mut is_sound) = (Pieces::default(), range.start, true);
        while let Some(char) = self.source(at..range.end).chars().next().filter(|_| self.script.refusal.is_none()) {
            let rest = self.source(at..range.end);
            let next = rest[char.len_utf8()..].chars().next();
            at += match (char, quoting) {
                ('\\', _) => {
                    match next {
                        None => is_sound = false,
                        Some('\n') => {}
                        Some(next) if quoting == Quoting::Bare || "$`\"\\".contains(next) => {
                            pieces.chars.push((next, false))
                        }
                        Some(next) => pieces.chars.extend([('\\', false), (next, false)]),
                    }
                    1 + next.map_or(0, char::len_utf8)
                }
                ('\'', Quoting::Bare) => {
                    let quoted = rest[1..].split('\'').next().unwrap_or_default();
                    is_sound &= quoted.len() + 2 <= rest.len();
                    pieces.push(quoted, false);
                    quoted.len() + 2
                }
                ('"', Quoting::Bare | Quoting::Double) => {
                    quoting = if quoting == Quoting::Bare { Quoting::Double } else { Quoting::Bare };
                    1
                }
                ('$' | '`', _) => self.expansion(at..range.end, quoting, &mut pieces, folders),
                ('<' | '>', Quoting::Bare) if next == Some('(') => {
                    self.expansion(at..range.end, quoting, &mut pieces, folders)
                }
                _ => {
                    is_sound &=
                        quoting != Quoting::Bare || !" \t\n;&|<>()".contains(char) && (char != '#' || at > range.start);
                    pieces.chars.push((char, quoting == Quoting::Bare));
                    char.len_utf8()
                }
            };
        }
        if !is_sound || quoting == Quoting::Double {
            self.doubt(range, UNUSUAL);
        }
        pieces
    }

    /// Reads the expansion at the start of `range`, and returns its length.
    fn expansion(&mut self, range: Range<usize>, quoting: Quoting, pieces: &mut Pieces, folders: &Folders) -> usize {
        let (at, rest) = (range.start, self.source(range.clone()));
        pieces.has_expansion = true;
        let name = |text: &str| text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let length = match rest.as_bytes() {
            [b'`', ..] => rest[1..].find('`').map(|end| end + 2).filter(|&end| !rest[..end].contains('\\')),
            [b'$', b'(', b'(', ..] => arithmetic(rest),
            [_, b'(', ..] => self
                .substitutions
                .get(&at)
                .map(|end| end - at)
                .filter(|&end| rest.get(..end).is_some_and(|all| all.ends_with(')'))),
            [_, b'{', ..] => rest.find('}').map(|end| end + 1).filter(|&end| is_simple_parameter(&rest[..end])),
            [_, b'\'', ..] if quoting == Quoting::Bare => ansi_string(rest),
            [_, b'"', ..] if quoting == Quoting::Bare => None,
            [_, b'[', ..] | [_, b'\\', b'\n', ..] => None,
            [_, b'0'..=b'9' | b'?' | b'$' | b'!' | b'#' | b'@' | b'*' | b'-', ..] => Some(2),
            _ => Some(1 + name(&rest[1..])).filter(|&end| !rest[end..].starts_with("\\\n")),
        };
        let Some(length) = length else {
            self.doubt(range, "it has an expansion that could run anything");
            pieces.push_unknown(&rest[..1]);
            return 1;
        };
        let typed = &rest[..length];
        let inner = match typed.as_bytes() {
            [b'`', ..] => Some(at + 1..at + length - 1),
            [_, b'(', ..] if !typed.starts_with("$((") => Some(at + 2..at + length - 1),
            _ => None,
        };
        if let Some(inner) = inner
            && let Some(text) = self.substitution(inner, folders).filter(|_| quoting == Quoting::Double)
        {
            pieces.push(&text, false);
            return length;
        }
        let variable = typed[1..].trim_start_matches('{').trim_end_matches('}');
        let here = folders.first().and_then(|folder| folder.to_str()).filter(|_| folders.len() == 1);
        let here = here
            .filter(|_| matches!(variable, "PWD" | "(pwd)") && typed.starts_with('$'))
            .map(|here| (here.to_owned(), Value::Plain));
        // Inside a name, a number could complete it, and so could the nothing that a failure leaves.
        let is_lone = matches!(&rest[length..], "" | "\"") && matches!(pieces.chars[..], [] | [('-', _), ('j', _)]);
        // Unquoted, a value is split and globbed.
        let stays_whole = |text: &str| {
            quoting != Quoting::Bare || !text.is_empty() && !text.contains([' ', '\t', '\n', '*', '?', '['])
        };
        match self.known.get(variable).filter(|_| typed.starts_with('$')).or(here.as_ref()) {
            Some((text, _)) if text.len() > VALUE_BYTES => pieces.push_unknown(typed),
            Some((text, Value::Plain)) if stays_whole(text) => pieces.push(text, false),
            Some((_, Value::Glob(glob))) if quoting != Quoting::Bare => pieces.push(glob, true),
            _ if typed == "$" || is_lone && NUMBERS.contains(&typed) => pieces.push(typed, false),
            _ if typed.starts_with(['<', '>']) => pieces.push("/dev/fd/63", false),
            _ => pieces.push_unknown(typed),
        }
        length
    }

    /// Returns the output if the script only prints a quoted here-document, as is usual for a commit message.
    fn substitution(&mut self, inner: Range<usize>, folders: &Folders) -> Option<String> {
        let text = self.source(inner.clone());
        // The bash of macOS looks for the closing parenthesis without knowing of here-documents.
        if cfg!(target_os = "macos") && text.contains("<<") && !is_balanced(text) {
            self.doubt(inner.clone(), "where its here-document ends is not certain");
        }
        let (head, body) = text.trim().split_once('\n').unwrap_or_default();
        let delimiter = head
            .strip_prefix("cat <<'")
            .and_then(|rest| rest.strip_suffix('\''))
            .filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_uppercase()));
        let message = delimiter.and_then(|delimiter| {
            let message = body.strip_suffix(delimiter)?.strip_suffix('\n')?;
            message.lines().all(|line| !line.starts_with(delimiter)).then_some(message)
        });
        let span = self.span(inner);
        if let Some(message) = message {
            let cat = Word { text: "cat".into(), typed: "cat".into(), span: span.clone(), value: Value::Plain };
            self.script.push(Step::Spelling { span, words: vec![cat] });
            return Some(message.trim_end_matches('\n').into());
        }
        let place = if matches!(self.place, Place::At(_)) { Place::At(span.start) } else { self.place.clone() };
        self.nested(text, place, self.known.clone(), folders);
        None
    }
}

/// The length of `$((…))` if it holds only numbers. A variable's value would be evaluated, and could run a command.
fn arithmetic(text: &str) -> Option<usize> {
    let inside = text[3..].bytes().take_while(|byte| b"0123456789 +-*/%".contains(byte)).count();
    text[3 + inside..].starts_with("))").then_some(inside + 5)
}

/// Whether `${…}` neither assigns nor evaluates anything.
fn is_simple_parameter(typed: &str) -> bool {
    let inside = typed[2..typed.len() - 1].trim_start_matches('#');
    let operation = inside.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '_');
    let is_known =
        operation.is_empty() || [":-", ":+", "-", "%", "#", "/"].iter().any(|start| operation.starts_with(start));
    NUMBERS.contains(&typed)
        || is_known
            && operation.len() < inside.len()
            && !operation.contains(['$', '`', '\'', '"', '\\', '(', '{', '\n'])
}

fn ansi_string(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'\'' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    text[2..].bytes().position(closes).map(|end| end + 3)
}

fn is_balanced(text: &str) -> bool {
    let depth = text.chars().try_fold(0usize, |depth, char| match char {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0) && ['\'', '"', '`'].iter().all(|quote| text.matches(*quote).count().is_multiple_of(2))
}

/// Expands `{a,b}`. `None` for a range, braces within braces, an empty result, or too many results.
fn alternatives(chars: &[(char, bool)]) -> Option<Vec<Vec<(char, bool)>>> {
    let is_special = |(char, unquoted): &(char, bool)| *unquoted && *char == ',';
    let has_range = chars.windows(2).any(|pair| pair == [('.', true); 2]);
    if !chars.contains(&('{', true)) || !chars.iter().any(is_special) && !has_range {
        return Some(vec![chars.into()]);
    }
    let (mut words, mut rest) = (vec![Vec::new()], chars);
    while let Some(open) = rest.iter().position(|char| *char == ('{', true)) {
        let close = open + rest[open..].iter().position(|char| *char == ('}', true))?;
        let (before, inside) = (&rest[..open], &rest[open + 1..close]);
        let count = inside.split(is_special).count();
        if count < 2 || inside.contains(&('{', true)) || words.len() * count > MOST_ALTERNATIVES {
            return None;
        }
        words = words
            .iter()
            .flat_map(|word| inside.split(is_special).map(move |one| [word, before, one].concat()))
            .collect();
        rest = &rest[close + 1..];
    }
    words.into_iter().map(|word| Some([&word, rest].concat()).filter(|word| !word.is_empty())).collect()
}
