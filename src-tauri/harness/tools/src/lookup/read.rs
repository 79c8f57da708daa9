//! `read_file`: a run of lines exactly as `str_replace` will match them, with notes in brackets after it.

use super::{ANSWER_BYTES, Output, fitting};
use crate::document::{Document, line_text, lines};
use crate::target::Target;
use crate::{Fingerprint, Result, counted, fail, shortened};

const LINES: usize = 2000;
/// Longer than a paragraph of prose; what exceeds it is minified code or data.
const LINE_BYTES: usize = 4000;

pub(super) fn read(target: &Target, offset: usize, limit: Option<usize>) -> Result<Output> {
    let shown = &target.shown;
    let bytes = target.read()?.ok_or_else(|| target.missing())?;
    let Some(document) = Document::new(&bytes) else {
        return fail(format!("{shown} is a binary file of {}; only text can be read.", counted(bytes.len(), "byte")));
    };
    let total = lines(&document.body).count();
    if offset >= total && offset > 0 {
        return fail(format!("{shown} has {}, so offset {offset} is past its end.", counted(total, "line")));
    }

    let limit = limit.unwrap_or(LINES).min(LINES);
    let line_bytes = if limit == 1 { ANSWER_BYTES } else { LINE_BYTES };
    let mut first_cut = None;
    let (mut text, count) = fitting(lines(&document.body).skip(offset).take(limit).enumerate().map(|(index, line)| {
        let line = line_text(line);
        if line.len() <= line_bytes {
            return line;
        }
        first_cut.get_or_insert(index);
        shortened(&line, line_bytes).into_owned().into()
    }));
    let first_cut = first_cut.filter(|&index| index < count);

    let (first, last) = (offset + 1, offset + count);
    let mut notes = Vec::new();
    if total == 0 {
        notes.push("The file is empty.".into());
    } else if last < total {
        notes.push(format!("Lines {first}-{last} of {total}. Continue with offset {last}."));
    } else if offset > 0 {
        notes.push(format!("Lines {first}-{last} of {total}."));
    } else if !document.body.ends_with(b"\n") {
        text.pop();
    }
    match first_cut.map(|index| offset + index) {
        Some(_) if limit == 1 => notes.push("For the part left out, use grep_search or a command.".into()),
        Some(line) => {
            notes.push(format!("Long lines were cut. To see more of one, read it alone: offset {line}, limit 1."))
        }
        None => (),
    }
    if !document.is_unicode() {
        notes.push(
            "The file is not UTF-8: \u{fffd} stands for bytes that are fine as they are. Edit around them.".into(),
        );
    }
    if !notes.is_empty() {
        text += &format!("\n[{}]", notes.join(" "));
    }

    let summary = if count == total { counted(total, "line") } else { format!("lines {first}-{last} of {total}") };
    let saw = (count == total && first_cut.is_none()).then(|| (target.resolved.clone(), Fingerprint::of(&bytes)));
    Ok(Output { text, summary, saw })
}
