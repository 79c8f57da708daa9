//! Parts options from operands as `getopt_long` does, bundled letters and abbreviations included.

use crate::shell::Word;

pub(super) struct Arguments<'w> {
    /// Each option, such as `-o` or `--output`, with its value.
    pub(super) options: Vec<(String, Option<Word>)>,
    pub(super) operands: Vec<&'w Word>,
    /// How many operands come before `--`, if it is there.
    pub(super) before_dashes: Option<usize>,
}

impl<'w> Arguments<'w> {
    /// `valued` lists, with spaces between them, the options that take a value.
    pub(super) fn parse(words: &'w [Word], valued: &str) -> Self {
        let mut parsed = Self { options: Vec::new(), operands: Vec::new(), before_dashes: None };
        let takes_value = |option: &str| valued.split(' ').any(|known| known == option);
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = &*word.text;
            if parsed.before_dashes.is_some() || !text.starts_with('-') || text == "-" {
                parsed.operands.push(word);
            } else if text == "--" {
                parsed.before_dashes = Some(parsed.operands.len());
            } else if text.starts_with("--") {
                let (option, value) =
                    text.split_once('=').map_or((text, None), |(option, value)| (option, Some(word.with(value))));
                let value = value.or_else(|| takes_value(option).then(|| words.next().cloned()).flatten());
                parsed.options.push((option.into(), value));
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    let (option, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                    if takes_value(&option) {
                        parsed.options.push((
                            option,
                            if rest.is_empty() { words.next().cloned() } else { Some(word.with(rest)) },
                        ));
                        break;
                    }
                    parsed.options.push((option, None));
                }
            }
        }
        parsed
    }

    /// The first of `wanted` that was given, as it was given.
    pub(super) fn find(&self, wanted: &[&str]) -> Option<&str> {
        self.options.iter().map(|(option, _)| &**option).find(|option| is_one_of(option, wanted))
    }

    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        self.find(wanted).is_some()
    }

    pub(super) fn values(&self, wanted: &[&str]) -> impl Iterator<Item = &Word> {
        self.options.iter().filter(|(option, _)| is_one_of(option, wanted)).filter_map(|(_, value)| value.as_ref())
    }

    /// The values of exactly this option, with no abbreviation.
    pub(super) fn texts(&self, wanted: &str) -> Vec<String> {
        let given = self.options.iter().filter(|(option, _)| option == wanted);
        given.filter_map(|(_, value)| Some(value.as_ref()?.text.clone())).collect()
    }

    /// Whether each option is a digit or exactly one of `known`, which has spaces between them.
    pub(super) fn only(&self, known: &str) -> bool {
        let is_digit = |option: &str| option.len() == 2 && option.ends_with(|char: char| char.is_ascii_digit());
        self.options.iter().all(|(option, _)| is_digit(option) || known.split(' ').any(|known| known == option))
    }
}

fn is_one_of(option: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|wanted| *wanted == option || option.starts_with("--") && wanted.starts_with(option))
}
