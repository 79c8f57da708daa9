//! Judges a path both as written and as resolved.

use std::ops::Range;
use std::path::{Path, PathBuf};

use belay_config::without_dots;

use super::{Judge, offers, quoted, ruled, unruled};
use crate::Capability::FsWrite;
use crate::rules::Subject;
use crate::snapshot::Bar;
use crate::{Capability, Effect, Mode, Part, Verdict, resolve};

/// A path under both of its names.
pub(super) struct Located {
    pub(super) written: PathBuf,
    pub(super) resolved: PathBuf,
    pub(super) is_dir: bool,
}

impl Located {
    pub(super) fn new(path: &Path) -> std::io::Result<Self> {
        let resolved = resolve(path)?;
        Ok(Self { written: without_dots(path), is_dir: resolved.is_dir(), resolved })
    }
}

impl<'a> Judge<'a> {
    /// A tool's read or write, or with a `span` a redirection's. It needs an allow rule.
    pub(super) fn open(&mut self, path: &Path, capability: Capability, span: Option<Range<usize>>) {
        let layout = &self.snapshot.rules.layout;
        if capability == FsWrite {
            self.writes(capability, &layout.shown(path), span.clone());
        }
        let path = match Located::new(path) {
            Ok(path) => path,
            Err(error) => {
                let reason = format!("Where this path leads cannot be told: {error}.");
                return self
                    .find(Part { span, ..Part::new(Verdict::Deny, capability, &layout.shown(path), reason) }, false);
            }
        };
        if let Some(part) = self.barred(&path, capability) {
            return self.find(Part { span, ..part }, false);
        }
        let evaluating = match self.snapshot.permit(&Subject::new(&path.resolved, layout), capability, false) {
            Some(entry) if entry.effect() == Effect::Allow => return self.allow(entry),
            evaluating => evaluating,
        };
        let is_inside = layout.holds(&path.resolved);
        if is_inside && span.is_none() && evaluating.is_none() && matches!(self.mode, Mode::Autopilot { .. }) {
            return;
        }
        let shown = layout.shown(&path.resolved);
        let mut part =
            unruled(evaluating, capability, &shown, if capability == FsWrite { "changing" } else { "reading" });
        if !is_inside && evaluating.is_none() {
            let is_link = layout.project.relative(&path.written).is_some();
            part.reason = format!(
                "This path {} {}.",
                if is_link { "leads outside the project, to" } else { "is outside the project:" },
                quoted(&shown)
            );
        }
        let is_temporary = path.written.starts_with("/tmp");
        let confinable = span.is_some() && evaluating.is_none() && (is_inside || is_temporary || capability != FsWrite);
        self.find(Part { span, offers: offers::for_path(&path, layout, true), ..part }, confinable);
    }

    /// The part for the strictest bar on either name of the path.
    pub(super) fn barred(&self, path: &Located, capability: Capability) -> Option<Part> {
        let snapshot = self.snapshot;
        let names = [&path.resolved, &path.written].into_iter().take(if path.written == path.resolved { 1 } else { 2 });
        let bars = names.filter_map(|name| Some((snapshot.bar(name, path.is_dir, capability)?, name)));
        let (bar, name) = bars.max_by_key(|(bar, _)| bar.strictness())?;
        let layout = &snapshot.rules.layout;
        // A link may be all that the model knows of an ignored file.
        let shown = layout.shown(if matches!(bar, Bar::Secret) { name } else { &path.written });
        Some(match bar {
            Bar::Rule(entry) if entry.is_built_in() => {
                let why = match entry.rule.text.capability {
                    Capability::Filesystem
                        if layout.data.relative(name).is_none() && !layout.credentials.is_empty() =>
                    {
                        "holds this host's credentials, which are closed to tools"
                    }
                    Capability::Filesystem => "is in Belay's own data folder, which is closed to tools",
                    _ if entry.effect() == Effect::Deny => "holds rules or settings, which only the user may change",
                    _ => "can make programs run, so changing it always needs approval",
                };
                Part { reason: format!("{} {why}.", quoted(&shown)), ..ruled(&entry.rule, capability, &shown) }
            }
            Bar::Rule(entry) => ruled(&entry.rule, capability, &shown),
            Bar::Ignored(cause) => match &*cause {
                Ok(rule) => {
                    let reason = format!(
                        "{} is ignored by `{}` ({}).",
                        quoted(&shown),
                        rule.text.patterns.concat(),
                        rule.source
                    );
                    Part { reason, ..ruled(rule, capability, &shown) }
                }
                Err(problem) => Part::new(
                    Verdict::Deny,
                    capability,
                    &shown,
                    format!("{} is closed until the user fixes {problem}.", quoted(&shown)),
                ),
            },
            Bar::Secret => {
                let reason = format!("Files like {} often hold secrets.", quoted(&shown));
                // A rule for one end of a link would leave the other asking.
                let is_link = layout.shown(&path.written) != layout.shown(&path.resolved);
                let offers = if is_link || path.resolved.starts_with("/proc") {
                    Vec::new()
                } else {
                    offers::for_path(path, layout, false)
                };
                Part { offers, secret: true, ..Part::new(Verdict::Ask, capability, &shown, reason) }
            }
        })
    }
}

/// A part that would have been denied had the path been named outright. No allow rule lifts it.
pub(super) fn softened(part: Part) -> Part {
    if part.verdict == Verdict::Deny { Part { verdict: Verdict::Ask, explicit: true, ..part } } else { part }
}
