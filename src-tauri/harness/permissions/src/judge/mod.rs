//! Holds a call against the rules, and then against the mode.

mod command;
mod offers;
mod operand;
mod path;
mod reach;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::Capability::{FsRead, FsWrite, Mcp, Power, SandboxNetwork, Shell, WebFetch, Workflow};
use crate::rules::{Entry, is_savable, text_matches};
use crate::shell::{Dialect, Step};
use crate::{Action, Capability, Decision, Effect, Mode, Part, Rule, Snapshot, Verdict, resolve};

struct Judge<'a> {
    snapshot: &'a Snapshot,
    dialect: Dialect,
    mode: &'a Mode,
    findings: Vec<Finding>,
    /// The capability, resource and place of the first thing that could write.
    writer: Option<(Capability, String, Option<Range<usize>>)>,
    allowed_by: Option<&'a Rule>,
    /// Whether a rule of the user's own allowed a command.
    is_vouched_for: bool,
    /// How many more paths the call's walks may visit.
    budget: usize,
}

struct Finding {
    part: Part,
    /// Whether the sandbox makes asking needless.
    confinable: bool,
}

/// What a piece of a line that cannot be told beforehand might be.
enum Hidden {
    Anything,
    /// Any argument of the command that starts with this text, in lower case.
    Argument(String),
    Path,
}

pub(crate) fn decide(snapshot: &Snapshot, dialect: Dialect, actions: &[Action], mode: &Mode) -> Decision {
    let (findings, budget) = (Vec::new(), reach::MOST_VISITED);
    let mut judge =
        Judge { snapshot, dialect, mode, findings, writer: None, allowed_by: None, is_vouched_for: false, budget };
    let blocking = snapshot.blocking();
    for action in actions {
        match (action, &blocking) {
            (_, Some(problem)) => {
                judge.writer = Some((Capability::All, String::new(), None));
                let reason = format!("Nothing is allowed until the user fixes {problem}.");
                judge.find(Part::new(Verdict::Deny, Capability::All, &problem.file.to_string_lossy(), reason), false);
            }
            (Action::Read(path), _) => judge.open(path, FsRead, None),
            (Action::Write(path), _) => judge.open(path, FsWrite, None),
            (Action::Shell { line, cwd }, _) => judge.line(line, cwd),
            (Action::Use { capability, resource }, _) => judge.named(*capability, resource),
        }
    }
    judge.conclude(actions.iter().any(|action| matches!(action, Action::Shell { .. })))
}

impl<'a> Judge<'a> {
    fn line(&mut self, line: &str, cwd: &Path) {
        let home = self.snapshot.rules.layout.home.as_ref().map(|home| &*home.written);
        let script = self.dialect.read(line, &resolve(cwd).unwrap_or_else(|_| cwd.into()), home);
        if let Some(limit) = script.refusal {
            self.writes(Shell, "", None);
            let reason =
                format!("This line {limit}, which is more than Belay judges. Split it, or put it in a script.");
            return self.find(Part::new(Verdict::Deny, Shell, "", reason), false);
        }
        let text = |span: &Range<usize>| line.get(span.clone()).unwrap_or(line);
        if script.steps.is_empty() || script.steps.iter().any(|step| matches!(step, Step::Doubt { .. })) {
            self.restrict(&[line.trim().into()], line, &(0..line.len()));
        }
        for step in &script.steps {
            match step {
                Step::Run(command) => self.command(command),
                Step::Spelling { span, words } => drop(self.restrict(&command::spellings(words), text(span), span)),
                Step::Open { target, writes, folders } => self.redirection(target, *writes, folders),
                Step::Doubt { span, cause } => {
                    let span = line.floor_char_boundary(span.start)..line.ceil_char_boundary(span.end);
                    self.doubt(text(&span), span, format!("This line is not understood: {cause}."), Hidden::Anything);
                }
            }
        }
    }

    /// What cannot be told passes only where nothing that it could hide would have been stopped.
    fn doubt(&mut self, resource: &str, span: Range<usize>, reason: String, hidden: Hidden) {
        let rules = &self.snapshot.rules;
        let own = |capability| rules.restricting(capability).filter(|entry| !entry.is_built_in());
        let is_blanket = |entry: &Entry| entry.effect() == Effect::Allow && entry.is_blanket();
        let is_about = |start: &str, pattern: &str| {
            let fixed = pattern.split('*').next().unwrap_or_default().to_lowercase();
            fixed.starts_with(start) || start.starts_with(&fixed)
        };
        let (needs, could_dodge): (&[_], _) = match &hidden {
            Hidden::Anything => (&[Shell], own(Shell).next().is_some()),
            Hidden::Argument(start) => {
                (&[FsRead, FsWrite], own(Shell).any(|entry| entry.has_pattern(|pattern| is_about(start, pattern))))
            }
            Hidden::Path => (&[FsRead, FsWrite], false),
        };
        let guards_paths = own(FsRead).chain(own(FsWrite)).next().is_some() || self.snapshot.ignores.any();
        let is_open = !could_dodge && !guards_paths && needs.iter().all(|&need| rules.permitting(need).any(is_blanket));
        self.writes(Shell, resource, Some(span.clone()));
        if !is_open {
            self.find(Part { span: Some(span), ..Part::new(Verdict::Ask, Shell, resource, reason) }, !could_dodge);
        }
    }

    fn named(&mut self, capability: Capability, resource: &str) {
        let is_host = matches!(capability, WebFetch | SandboxNetwork);
        let fold = |text: &str| if is_host { text.trim_end_matches('.').to_lowercase() } else { text.into() };
        let subject = fold(resource);
        let matches = |pattern: &str| text_matches(&fold(pattern), &subject);
        if matches!(capability, Mcp | Power | Workflow | FsWrite | Shell) {
            self.writes(capability, resource, None);
        }
        match self.snapshot.rules.about(capability).find(|entry| entry.has_pattern(matches) && !entry.excludes(matches))
        {
            Some(entry) if entry.effect() == Effect::Allow => self.allow(entry),
            Some(entry) if entry.effect() > Effect::Allow => self.find(ruled(&entry.rule, capability, resource), false),
            evaluating => {
                let offers = offers::for_name(capability, &subject);
                self.find(Part { offers, ..unruled(evaluating, capability, resource, "using") }, false);
            }
        }
    }

    fn allow(&mut self, entry: &'a Entry) {
        self.allowed_by.get_or_insert(&entry.rule);
    }

    fn find(&mut self, part: Part, confinable: bool) {
        self.findings.push(Finding { part, confinable });
    }

    fn writes(&mut self, capability: Capability, resource: &str, span: Option<Range<usize>>) {
        self.writer.get_or_insert_with(|| (capability, resource.into(), span));
    }

    fn conclude(mut self, is_command: bool) -> Decision {
        let read_only = self.writer.is_none();
        if let (Mode::Plan, Some((capability, resource, span))) = (self.mode, self.writer.take()) {
            let reason = format!("Plan mode changes nothing, so {} has to wait.", quoted(&resource));
            self.find(Part { span, ..Part::new(Verdict::Deny, capability, &resource, reason) }, false);
        }
        let is_confinable = is_command && self.findings.iter().all(|finding| finding.confinable);
        let (mut sandboxed, mut note) = (false, None);
        match self.mode {
            Mode::Autopilot { sandbox: Ok(()) } if is_confinable => {
                // What only reads and is allowed runs as in any mode: inside, git would take a hidden file for a changed one.
                sandboxed = !self.findings.is_empty() || !(self.is_vouched_for || read_only) || self.requires_sandbox();
                self.findings.clear();
            }
            Mode::Autopilot { sandbox: Err(why) } if is_confinable => {
                note = Some(why);
                if self.findings.is_empty() && !read_only && self.requires_sandbox() {
                    let reason = "Your settings keep commands in the sandbox, and there is none.".to_owned();
                    self.find(Part::new(Verdict::Ask, Shell, "", reason), false);
                }
            }
            _ => {}
        }
        let mut parts: Vec<_> = self.findings.into_iter().map(|finding| finding.part).collect();
        parts.sort_by_key(|part| (Reverse(part.verdict), part.span.as_ref().map(|span| span.start)));
        let mut seen = HashSet::new();
        parts.retain(|part| {
            seen.insert((part.capability, part.resource.clone(), part.explicit, part.offers.is_empty()))
        });
        parts.iter_mut().for_each(|part| part.offers.retain(|offer| is_savable(offer)));
        if parts.iter().any(|part| part.offers.is_empty()) {
            parts.iter_mut().for_each(|part| part.offers.clear());
        }
        let allowed_by = self.allowed_by.filter(|_| parts.is_empty()).cloned();
        let reason = match (parts.first(), &allowed_by) {
            (Some(part), _) => note.map_or(part.reason.clone(), |why| format!("{} {why}", part.reason)),
            _ if sandboxed => "Autopilot runs this inside the sandbox.".into(),
            (None, Some(rule)) => format!("Allowed by the rule {rule}."),
            (None, None) if read_only => "This touches nothing.".into(),
            (None, None) => "No rule stands against this.".into(),
        };
        let verdict = parts.first().map_or(Verdict::Allow, |part| part.verdict);
        Decision { verdict, reason, sandboxed, read_only, parts, allowed_by }
    }

    fn requires_sandbox(&self) -> bool {
        self.snapshot.sandbox_settings().map_or(true, |settings| settings.required)
    }
}

/// The part for a rule that denies or asks.
fn ruled(rule: &Rule, capability: Capability, resource: &str) -> Part {
    let (verdict, outcome) = if rule.text.effect == Effect::Deny {
        (Verdict::Deny, "is denied")
    } else {
        (Verdict::Ask, "always needs approval")
    };
    let reason = format!("{} {outcome} by the rule {rule}.", quoted(resource));
    Part {
        rule: Some(rule.clone()),
        explicit: verdict == Verdict::Ask,
        ..Part::new(verdict, capability, resource, reason)
    }
}

/// The part for what no rule allows.
fn unruled(evaluating: Option<&Entry>, capability: Capability, resource: &str, doing: &str) -> Part {
    let rule = evaluating.map(|entry| entry.rule.clone());
    let reason = match &rule {
        Some(rule) => format!("The rule {rule} leaves {} to you.", quoted(resource)),
        None => format!("No rule allows {} {}.", doing, quoted(resource)),
    };
    Part { rule, ..Part::new(Verdict::Ask, capability, resource, reason) }
}

/// On one line, and short.
fn quoted(text: &str) -> String {
    const MOST_BYTES: usize = 120;
    let first = text.lines().next().unwrap_or_default();
    let shown = &first[..first.floor_char_boundary(MOST_BYTES)];
    format!("`{shown}{}`", if shown.len() < text.len() { " …" } else { "" })
}
