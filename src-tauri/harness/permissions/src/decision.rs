//! What the rules answer.

use std::ops::Range;

use crate::{Capability, Rule};

/// Ordered by strictness, so the verdict on several actions is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

/// The verdict on a whole call, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// One line, for the approval dialog or, after a denial, the model.
    pub reason: String,
    /// The command must run inside the sandbox. Only ever set with [`Verdict::Allow`].
    pub sandboxed: bool,
    /// The call is known to write nothing.
    pub read_only: bool,
    /// What is denied or needs approval: the strictest first, then in the line's order.
    pub parts: Vec<Part>,
    /// For an allowed call, the rule that allowed its first part, if a rule did.
    pub allowed_by: Option<Rule>,
}

/// One thing in a call that is denied or needs approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub verdict: Verdict,
    /// Its bytes in the command line, on character boundaries. `None` outside a line.
    pub span: Option<Range<usize>>,
    pub capability: Capability,
    /// A simple command, a path (relative, if in the project), a host or a name.
    pub resource: String,
    /// The rule or ignore line that caused this. `None` if it is the lack of one.
    pub rule: Option<Rule>,
    /// An `ask` rule or a protection asks every time, so no allow rule would help.
    pub explicit: bool,
    /// It is a file of a kind that often holds secrets.
    pub secret: bool,
    pub reason: String,
    /// Patterns for "always", to be saved under `capability`. The first is the default.
    ///
    /// Either every part of a decision has some, and saving each default lets the call pass, or none has.
    pub offers: Vec<String>,
}

impl Part {
    pub(crate) fn new(verdict: Verdict, capability: Capability, resource: &str, reason: impl Into<String>) -> Self {
        let (resource, reason) = (resource.to_owned(), reason.into());
        let offers = Vec::new();
        Self { verdict, span: None, capability, resource, rule: None, explicit: false, secret: false, reason, offers }
    }
}
