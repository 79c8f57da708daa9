//! `/spec`, for clients with no panel.

use belay_protocol::{RestoreRequest, Spec, SpecSummary, SpecWork, SpecWorkflow, TaskState};
use belay_specs::Document;

use super::standing;
use crate::{Error, Result, Turn};

const USAGE: &str = "Write one of:
- `/spec new [--bugfix | --design-first | --quick] [--name NAME] DESCRIPTION`
- `/spec write NAME [DOCUMENT] [FEEDBACK]`
- `/spec analyze NAME`
- `/spec view NAME [DOCUMENT]`
- `/spec run NAME [TASK…] [--optional]`
- `/spec undo NAME TASK [force]`
- `/spec resume`";

/// What a `/spec` line comes to.
pub enum Wish {
    Work(SpecWork),
    Resume(SpecWork),
    Undo(RestoreRequest),
    Text(String),
}

impl Turn {
    /// `line` is what follows `/spec`.
    pub(crate) async fn read_spec_command(&self, line: &str) -> Result<Wish> {
        let (session, (verb, rest)) = (&self.session, word(line));
        match verb.to_lowercase().as_str() {
            "new" => return Ok(Wish::Work(new(rest))),
            "resume" => {
                let nothing =
                    || Error::invalid("Nothing was stopped here. `/spec run NAME` runs the tasks that are left.");
                return self.conversation().spec.stopped().map(Wish::Resume).ok_or_else(nothing);
            }
            "" | "list" => return Ok(Wish::Text(listing(&session.specs().await))),
            "write" | "analyze" | "analyse" | "analyze_requirements" | "view" | "run" | "undo" => {}
            _ => return Ok(Wish::Text(USAGE.to_owned())),
        }
        let (name, rest) = named(&session.specs().await, rest)?;
        let (first, after) = word(rest);
        let document = Document::named(first).map(|document| document.file().to_owned());
        Ok(match verb.to_lowercase().as_str() {
            "write" => {
                let feedback = Some(if document.is_some() { after } else { rest }).filter(|words| !words.is_empty());
                Wish::Work(SpecWork::Write { name, document, feedback: feedback.map(str::to_owned) })
            }
            "run" => {
                let (flags, tasks): (Vec<_>, _) = rest.split_whitespace().partition(|word| *word == "--optional");
                let are_numbers = tasks.iter().all(|task| task.contains(|letter: char| letter.is_ascii_digit()));
                let tasks =
                    if are_numbers { tasks.into_iter().map(str::to_owned).collect() } else { vec![tasks.join(" ")] };
                Wish::Work(SpecWork::Run { name, tasks, optional: !flags.is_empty() })
            }
            "view" if first.is_empty() => Wish::Text(outline(&session.spec(&name, None).await?)),
            "view" => Wish::Text(session.spec_document(&name, first.to_owned()).await?),
            "undo" => {
                Wish::Undo(undo(&session.spec(&name, None).await?, rest.trim_end_matches(" force"), session.id())?)
            }
            _ => Wish::Work(SpecWork::Analyze { name }),
        })
    }
}

fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

fn new(mut rest: &str) -> SpecWork {
    let (mut workflow, mut name) = (SpecWorkflow::RequirementsFirst, None);
    loop {
        let (flag, mut after) = word(rest);
        match flag {
            "--bugfix" => workflow = SpecWorkflow::Bugfix,
            "--design-first" => workflow = SpecWorkflow::DesignFirst,
            "--quick" => workflow = SpecWorkflow::Quick,
            "--name" => (name, after) = (Some(word(after).0.to_owned()), word(after).1),
            _ => return SpecWork::Create { description: rest.to_owned(), workflow, name },
        }
        rest = after;
    }
}

/// A name may have spaces in it, and may be left out if there is only one spec.
fn named<'a>(specs: &[SpecSummary], text: &'a str) -> Result<(String, &'a str)> {
    let starts = |spec: &SpecSummary| {
        let rest =
            text.strip_prefix(&spec.name).filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
        rest.map(|rest| (spec.name.clone(), rest.trim_start()))
    };
    match (specs.iter().rev().find_map(starts), specs) {
        (Some(found), _) => Ok(found),
        (None, [only]) if text.is_empty() => Ok((only.name.clone(), text)),
        (None, _) if text.is_empty() => Err(Error::invalid("Name a spec. `/spec` lists them.")),
        (None, _) => Err(Error::invalid(format!("There is no spec {:?}. `/spec` lists them.", word(text).0))),
    }
}

fn undo(spec: &Spec, wanted: &str, session: &str) -> Result<RestoreRequest> {
    let mut fitting = spec.tasks.iter().filter(|task| task.id == wanted || task.number.as_deref() == Some(wanted));
    let task = fitting.next().filter(|_| fitting.next().is_none());
    let task =
        task.ok_or_else(|| Error::invalid(format!("There is no task {wanted:?}, or several of that number.")))?;
    match &task.run {
        Some(run) if run.session_id == session => {
            Ok(RestoreRequest { tool_call_id: Some(run.tool_call_id.clone()), ..RestoreRequest::default() })
        }
        Some(run) => Err(Error::invalid(format!("Session `{}` ran that task. Undo it from there.", run.session_id))),
        None => Err(Error::invalid("Belay has no run of that task on record, so there is nothing to take back.")),
    }
}

fn listing(specs: &[SpecSummary]) -> String {
    let lines: String = specs.iter().map(|spec| format!("- `{}`: {}\n", spec.name, standing(spec))).collect();
    format!("{}\n{USAGE}", if specs.is_empty() { "This project has no specs yet.\n" } else { &lines })
}

fn outline(spec: &Spec) -> String {
    let mut lines = vec![format!("`{}`: {}\n", spec.summary.name, standing(&spec.summary))];
    for task in &spec.tasks {
        let state = match task.state {
            TaskState::Failed => " (failed)",
            TaskState::Unfinished => " (unfinished)",
            _ if task.optional => " (optional)",
            _ => "",
        };
        let mark = if task.state == TaskState::Done { 'x' } else { ' ' };
        lines.push(format!("{}- [{mark}] {}{state}", "  ".repeat(task.depth), task.id));
    }
    let uncited: Vec<&str> = spec.requirements.iter().filter(|one| one.uncited).map(|one| one.id.as_str()).collect();
    lines.extend((!uncited.is_empty()).then(|| format!("\nNo task cites these requirements: {}.", uncited.join(", "))));
    for task in spec.tasks.iter().filter(|task| !task.unknown.is_empty()) {
        lines.push(format!("\nTask {} cites what does not exist: {}.", task.id, task.unknown.join(", ")));
    }
    lines.extend(spec.summary.problems.iter().map(|problem| format!("\n{}", problem.cause)));
    lines.join("\n")
}
