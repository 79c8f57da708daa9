//! Tool calls, diffs and questions. Most calls are one quiet line.

use belay_protocol::{ChangeKind, ChangedFile, FileDiff, Halt, LineCounts};

use super::line::*;
use super::{counted, markdown};
use crate::chat::news::{Call, Question};

const MOST_DIFF_LINES: usize = 30;
const MOST_OUTPUT_LINES: usize = 6;
const MOST_FILES: usize = 5;

/// A call that has ended, and whether any of it was left out. With `whole`, nothing is.
pub fn ended(call: &Call, width: usize, whole: bool, diff_was_shown: bool) -> (Vec<Line>, bool) {
    let (about, failed) = (call.about(), call.status == "failed");
    let outcome = match (about.halted, about.exit_code) {
        (Some(Halt::Denied), _) => Some("denied".to_owned()),
        (Some(Halt::Refused), _) => Some("refused".to_owned()),
        (Some(Halt::NotStarted), _) => Some("not started".to_owned()),
        (Some(Halt::Interrupted), _) => Some("stopped".to_owned()),
        (Some(Halt::TimedOut), _) => Some("timed out".to_owned()),
        (None, Some(code)) if code != 0 => Some(format!("exit code {code}")),
        _ => about.summary.clone(),
    };
    let time = about.duration_ms.filter(|ms| *ms >= 1000).map(|ms| format!("{:.1} s", ms as f64 / 1e3));
    let facts = [outcome, about.note.clone(), time, about.sandboxed.then(|| "sandbox".to_owned())];
    let acts = matches!(&*call.kind, "edit" | "delete" | "execute");
    let mut head = Line::new(if acts { BOLD } else { PLAIN }, &call.title);
    let changes = about.diff.as_ref().filter(|_| !failed);
    head = head.then(&changes.map(|diff| line_counts(diff.lines)).unwrap_or_default());
    facts.iter().flatten().for_each(|fact| head.push(DIM, &format!(" · {fact}")));
    let nested = Line::new(PLAIN, if about.parent.is_some() { "  " } else { "" });
    let mark = nested.clone().and(if failed { BAD } else { GOOD }, if failed { "✗ " } else { "✓ " });
    let margin = nested.and(PLAIN, "  ");
    let mut lines = head.wrapped(width, &mark, &margin);

    let (mut body, most) = match changes {
        Some(_) if diff_was_shown => (Vec::new(), 0),
        Some(changes) => (diff(changes, width), MOST_DIFF_LINES),
        None if about.note.is_some() && call.kind != "execute" => (Vec::new(), 0),
        None if matches!(about.halted, Some(Halt::Denied | Halt::NotStarted)) => (Vec::new(), 0),
        None if failed || call.kind == "execute" => (output(call, width, &margin), MOST_OUTPUT_LINES),
        None => (output(call, width, &margin), 0),
    };
    let left_out = if whole { 0 } else { body.len().saturating_sub(most) };
    let gap =
        (left_out > 0 && most > 0).then(|| margin.clone().and(DIM, format!("… {}", counted(left_out, "more line"))));
    // A diff is read from its start; an output says most at its end.
    if changes.is_some() {
        body.truncate(body.len() - left_out);
        lines.extend(body.into_iter().chain(gap));
    } else {
        lines.extend(gap.into_iter().chain(body.into_iter().skip(left_out)));
    }
    let files = about.changed.iter().take(if whole { usize::MAX } else { MOST_FILES });
    let more = about.changed_count.saturating_sub(files.len());
    lines.extend(files.map(|file| margin.clone().then(&changed_file(file))));
    lines.extend((more > 0).then(|| margin.and(DIM, format!("and {}", counted(more, "more file")))));
    (lines, left_out > 0)
}

/// All that there is to know before answering. Nothing is left out.
pub fn question(question: &Question, width: usize) -> Vec<Line> {
    let (about, call, margin) = (question.about(), &question.tool_call, Line::new(PLAIN, "  "));
    let (mark, bar) = (Line::new(WARNING.bold(), "? "), Line::new(DIM, "  │ "));
    let indented =
        |text: &str| markdown::whole(text, width.saturating_sub(2)).into_iter().map(|line| margin.clone().then(&line));
    let title = match &about.form {
        Some(form) => format!("The MCP server {} asks", form.server),
        None if call.kind == "execute" => call
            .about()
            .folder
            .as_ref()
            .map_or("Run this command".to_owned(), |folder| format!("Run this command in {folder}")),
        None if about.question => "The agent asks".to_owned(),
        None => call.title.clone(),
    };
    let mut lines = Line::new(BOLD, title).wrapped(width, &mark, &margin);
    if let Some(form) = &about.form {
        lines.extend(paragraph(PLAIN, &form.message, width, &margin));
        lines.extend(form.url.iter().map(|url| margin.clone().and(CODE, url)));
    } else if let Some(trust) = &about.trust {
        for item in &trust.items {
            lines.extend(
                Line::new(PLAIN, &item.title).and(DIM, format!(" · {}", item.path)).wrapped(width, &margin, &margin),
            );
            lines.extend(paragraph(CODE, &item.detail, width, &bar));
        }
    } else if let Some(changes) = &call.about().diff {
        lines.extend(diff(changes, width));
    } else if call.kind == "execute" {
        lines.extend(paragraph(CODE, &call.about().subject, width, &bar));
        lines.extend(output(call, width, &margin).into_iter().rev().take(MOST_OUTPUT_LINES).rev());
    } else if !call.output().is_empty() {
        lines.extend(indented(call.output()));
    } else if !about.question && !call.title.contains(&call.about().subject) {
        lines.extend(paragraph(CODE, &call.about().subject, width, &bar));
    }
    if about.question {
        lines.extend(indented(&about.reason));
    } else {
        lines.extend(paragraph(DIM, &about.reason, width, &margin));
    }
    lines
}

/// Numbered as the file will be, and a removed line as it was.
pub fn diff(diff: &FileDiff, width: usize) -> Vec<Line> {
    let last = diff.hunks.last().map_or(0, |hunk| hunk.old_start.max(hunk.new_start) + hunk.lines.len());
    let (digits, mut lines) = (last.to_string().len(), Vec::new());
    let hang = Line::new(PLAIN, " ".repeat(digits + 5));
    for hunk in &diff.hunks {
        lines.extend((!lines.is_empty()).then(|| Line::new(DIM, format!("  {:>digits$}", "⋮"))));
        let (mut old, mut new) = (hunk.old_start, hunk.new_start);
        for line in &hunk.lines {
            let (mark, text) = line.split_at(line.ceil_char_boundary(1));
            let (style, number) = match mark {
                "+" => (GOOD, new),
                "-" => (BAD, old),
                "=" => (WARNING, new),
                _ => (DIM, new),
            };
            (old, new) = (old + usize::from(mark != "+"), new + usize::from(mark != "-"));
            let gutter = Line::new(DIM, format!("  {number:>digits$} ")).and(style, format!("{mark} "));
            lines.extend(Line::new(style, text.trim_end_matches(['\r', '\n'])).wrapped(width, &gutter, &hang));
        }
    }
    lines.extend(paragraph(DIM, diff.note.as_deref().unwrap_or_default(), width, &Line::new(PLAIN, "  ")));
    lines
}

pub fn changed_file(file: &ChangedFile) -> Line {
    let verb = match file.kind {
        ChangeKind::Created => "created ",
        ChangeKind::Modified => "changed ",
        ChangeKind::Deleted => "deleted ",
    };
    Line::new(DIM, verb).and(PLAIN, &file.path).then(&file.lines.map(line_counts).unwrap_or_default())
}

fn line_counts(LineCounts { added, removed }: LineCounts) -> Line {
    let part = |sign: char, count: usize| if count > 0 { format!(" {sign}{count}") } else { String::new() };
    Line::new(GOOD, part('+', added)).and(BAD, part('−', removed))
}

fn output(call: &Call, width: usize, margin: &Line) -> Vec<Line> {
    // These words are for the model, and the call's own line has the same facts.
    let code = call.about().exit_code.map(|code| format!("[Exit code {code}.]")).unwrap_or_default();
    let text = call.output().strip_suffix(&code).unwrap_or(call.output()).trim_end();
    // A progress bar returns to the start of its line, where only its last state stays.
    let lines = text.strip_prefix("[No output]").unwrap_or(text).trim_matches('\n').lines();
    lines.flat_map(|line| Line::new(DIM, last_state(line)).wrapped(width, margin, margin)).collect()
}

pub fn last_state(line: &str) -> &str {
    line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default()
}
