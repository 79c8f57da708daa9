//! Changes one entry of a rules file as text, so that its comments, layout and encoding stay.
//!
//! Nothing is saved unless the new text parses to exactly the old entries with that one change.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde_json::json;
use serde_saphyr::Spanned;

use super::file::{Document, Entry, is_blank};
use super::{RuleProblem, RuleText, rule_file_text};

#[derive(Clone, Debug)]
pub enum RuleEdit {
    Add(RuleText),
    Remove(RuleText),
    AddPreset(String),
    RemovePreset(String),
}

#[derive(PartialEq)]
struct Entries {
    rules: Vec<Entry>,
    presets: Vec<String>,
    trusted: Option<bool>,
}

/// A top-level list in the text, and where each of its items starts.
struct List<'a> {
    text: &'a str,
    key: &'a str,
    starts: Vec<usize>,
}

impl RuleEdit {
    /// Creates the file if need be. Adding what is there, or removing what is not, changes nothing.
    pub fn apply(&self, path: &Path) -> Result<(), RuleProblem> {
        let failed = |error: io::Error| RuleProblem::blocking(path, None, format!("it cannot be saved: {error}"));
        let _lock = lock(path).map_err(failed)?;
        let old = rule_file_text(path)?.unwrap_or_default();
        let mut text = if is_blank(&old) { format!("{}rules: []\n", ended(&old)) } else { old.clone() };
        while let Some(edited) = self.step(path, &text)? {
            text = edited;
        }
        if text == old { Ok(()) } else { replace(path, &text).map_err(failed) }
    }

    /// The text after adding or removing one entry, or `None` once there is nothing left to do.
    fn step(&self, path: &Path, text: &str) -> Result<Option<String>, RuleProblem> {
        let document = Document::parse(path, text)?;
        let (rules, presets) =
            (List::new(text, "rules", &document.rules), List::new(text, "policies", &document.policies));
        let mut wanted = Entries::from(document);
        let found = match self {
            Self::Add(rule) | Self::Remove(rule) => {
                wanted.rules.iter().position(|entry| entry.text().is_ok_and(|text| text.as_ref() == Some(rule)))
            }
            Self::AddPreset(id) | Self::RemovePreset(id) => {
                wanted.presets.iter().position(|preset| preset.eq_ignore_ascii_case(id))
            }
        };
        let candidates = match (self, found) {
            (Self::Add(rule), None) => {
                wanted.rules.push(rule.clone().into());
                rules.with(&fields(rule))
            }
            (Self::AddPreset(id), None) => {
                wanted.presets.push(id.clone());
                presets.with(&(id.clone(), json!(id).to_string()))
            }
            (Self::Remove(_), Some(index)) => {
                wanted.rules.remove(index);
                rules.without(index)
            }
            (Self::RemovePreset(_), Some(index)) => {
                wanted.presets.remove(index);
                presets.without(index)
            }
            _ => return Ok(None),
        };
        let is_wanted = |text: &String| Document::parse(path, text).is_ok_and(|found| Entries::from(found) == wanted);
        let cause = "its layout cannot be changed safely; edit the file by hand";
        candidates.into_iter().find(is_wanted).map(Some).ok_or_else(|| RuleProblem::blocking(path, None, cause))
    }
}

impl From<Document> for Entries {
    fn from(document: Document) -> Self {
        Self {
            rules: document.rules.into_iter().flatten().map(|entry| entry.value).collect(),
            presets: document.policies.into_iter().flatten().map(|id| id.value).collect(),
            trusted: document.trusted,
        }
    }
}

/// The rule in block style and in flow style.
fn fields(rule: &RuleText) -> (String, String) {
    let (capability, effect) = (rule.capability.id(), rule.effect.id());
    let mut block = format!("capability: {capability}");
    let mut flow = json!({ "capability": capability });
    for (key, list) in [("match", &rule.patterns), ("exclude", &rule.exclude)] {
        if !list.is_empty() {
            block += &format!("\n{key}: {}", json!(list));
            flow[key] = json!(list);
        }
    }
    flow["effect"] = json!(effect);
    (format!("{block}\neffect: {effect}"), flow.to_string())
}

impl<'a> List<'a> {
    /// How many closing marks are tried as the end of an item in flow style.
    const MOST_TRIES: usize = 64;

    fn new<T>(text: &'a str, key: &'a str, items: &Option<Vec<Spanned<T>>>) -> Self {
        let starts = items.iter().flatten().map(|item| item.referenced.span().byte_offset().unwrap_or(0) as usize);
        Self { text, key, starts: starts.map(|start| text.floor_char_boundary(start)).collect() }
    }

    /// Texts that may be the list with one more item at its end.
    fn with(&self, (block, flow): &(String, String)) -> Vec<String> {
        let Self { text, key, .. } = *self;
        let item = |indent: &str| format!("{indent}- {}\n", block.replace('\n', &format!("\n{indent}  ")));
        let spliced = |at: usize, new: &str| format!("{}{new}{}", &text[..at], &text[at..]);
        if let Some(&last) = self.starts.last() {
            if let Some((lines, indent)) = self.block_item(last) {
                return vec![format!("{}{}{}", ended(&text[..lines.end]), item(indent), &text[lines.end..])];
            }
            return self
                .closings(last)
                .map(|at| text[..at].trim_end().len())
                .flat_map(|at| [spliced(at, &format!(", {flow}")), spliced(at, &format!(" {flow}"))])
                .collect();
        }
        let mut texts = Vec::new();
        for (at, _) in text.match_indices(key).take(Self::MOST_TRIES) {
            let end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
            let line = ended(&text[at..end]).replacen(" []", "", 1);
            texts.push(format!("{}{line}{}{}", &text[..at], item("  "), &text[end..]));
            texts.extend(text[at..].find('[').map(|open| spliced(at + open + 1, flow)));
        }
        texts.push(format!("{}{key}:\n{}", ended(text), item("  ")));
        texts.extend(text.find('{').map(|open| spliced(open + 1, &format!("\"{key}\": [{flow}], "))));
        texts
    }

    /// Texts that may be the list without one item.
    fn without(&self, index: usize) -> Vec<String> {
        let (text, start) = (self.text, self.starts[index]);
        if let Some((lines, _)) = self.block_item(start) {
            let comments = text[lines.clone()].split_inclusive('\n').filter(|line| line.trim_start().starts_with('#'));
            let (before, after) = (&text[..lines.start], comments.chain([&text[lines.end..]]).collect::<String>());
            // Kiro refuses a list that is left blank.
            let head = format!("{}:", self.key);
            let at =
                before.match_indices(&head).map(|(at, _)| at).filter(|&at| at == 0 || before[..at].ends_with('\n'));
            let emptied =
                at.map(|at| format!("{} []{}{after}", &before[..at + head.len()], &before[at + head.len()..]));
            return emptied.filter(|_| self.starts.len() == 1).chain([format!("{before}{after}")]).collect();
        }
        match self.starts.get(index + 1) {
            Some(&next) => vec![format!("{}{}", &text[..start], &text[next..])],
            None => {
                let before = text[..start].trim_end().trim_end_matches(',');
                self.closings(start).map(|end| format!("{before}{}", &text[end..])).collect()
            }
        }
    }

    /// The lines of the item that starts at `start`, and its dash's indentation, if it has a dash.
    fn block_item(&self, start: usize) -> Option<(std::ops::Range<usize>, &'a str)> {
        let before = self.text[..start].trim_end().strip_suffix('-')?;
        let first = before.rfind('\n').map_or(0, |at| at + 1);
        let indent = &before[first..];
        let (mut at, mut end) = (first, first);
        for line in self.text[first..].split_inclusive('\n') {
            let is_content = !is_blank(line);
            if at > first && is_content && line.len() - line.trim_start().len() <= indent.len() {
                break;
            }
            at += line.len();
            end = if is_content { at } else { end };
        }
        Some((first..end, indent))
    }

    fn closings(&self, from: usize) -> impl Iterator<Item = usize> {
        self.text[from..].match_indices(']').take(Self::MOST_TRIES).map(move |(at, _)| from + at)
    }
}

fn ended(text: &str) -> String {
    format!("{text}{}", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })
}

/// Another session, in this process or another, may be saving a rule too.
fn lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).read(true).open(path.with_file_name(".permissions.lock"))?;
    file.lock()?;
    Ok(file)
}

/// Keeps a link, the mode, the byte-order mark and the line ends.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let old = if target.exists() { fs::read(&target)? } else { Vec::new() };
    let (encoding, mark) = encoding_rs::Encoding::for_bom(&old).unwrap_or((encoding_rs::UTF_8, 0));
    let (old_text, _, misread) = encoding.decode(&old);
    if misread {
        return Err(io::Error::other("a comment in it is not UTF-8 text"));
    }
    let text = if old_text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() };
    if text.len() as u64 * if encoding == encoding_rs::UTF_8 { 1 } else { 2 } + mark as u64 > crate::MAX_FILE_BYTES {
        return Err(io::Error::other("it would grow past 256 kB"));
    }
    let bytes: Vec<u8> = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(&[&old[..mark], &bytes].concat())?;
    if let Ok(found) = target.metadata() {
        if found.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        file.as_file().set_permissions(found.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
