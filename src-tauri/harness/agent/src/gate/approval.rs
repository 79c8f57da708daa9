//! Whether a call may run: the rules, then the user, then the rules again, since they may have changed meanwhile.

use belay_permissions::{Action, Decision, Effect, Mode, Verdict};
use belay_protocol::{AnswerMeta, ApprovalMeta, Halt, RuleScope};
use belay_tools::Call;

use super::{Passage, halted};
use crate::entry::CallResult;
use crate::{Answer, Approval, CallState, blocking, permissions};

/// A call that is not to run, with its result.
pub type Refusal = Box<CallResult>;

impl Passage<'_> {
    /// A command that is to `leave_sandbox` is judged as if there were none.
    pub(super) async fn judge(&mut self, call: &Call, leave_sandbox: bool) -> Result<Decision, Refusal> {
        let (session, mut actions, is_command) =
            (self.turn.session.clone(), call.actions(), matches!(call, Call::Shell(_)));
        // An edit can reveal what a file holds, by how it fails.
        if let Call::Edit(edit) = call
            && edit.path().exists()
        {
            actions.push(Action::Read(edit.path().to_owned()));
        }
        let decide = move || match session.rules_mode(is_command && !leave_sandbox) {
            Mode::Autopilot { .. } if leave_sandbox => session.policy.decide(&actions, &Mode::Supervised),
            mode => session.policy.decide(&actions, &mode),
        };
        // Judging a command may walk a tree. A path costs less than the trip to another thread.
        let decision = if is_command { blocking(decide).await } else { decide() };
        if decision.verdict != Verdict::Deny {
            return Ok(decision);
        }
        self.turn.session.announce_rule_problems();
        self.view.meta.halted = Some(Halt::Refused);
        self.view.meta.denied_by = decision.parts.first().and_then(|part| part.rule.as_ref()).map(permissions::rule);
        Err(Box::new(self.fail(format!("Refused: {}", decision.reason))))
    }

    /// Asks if the decision says to, and saves the rules of an "always". Returns the line that the user put in a command's place.
    pub(super) async fn approve(
        &mut self,
        call: &Call,
        decision: &Decision,
        outside: Option<String>,
    ) -> Result<Option<String>, Refusal> {
        if decision.verdict == Verdict::Allow {
            return Ok(None);
        }
        self.show(CallState::Pending);
        let meta = ApprovalMeta {
            outside_sandbox: outside.is_some(),
            reason: outside.unwrap_or_else(|| decision.reason.clone()),
            parts: permissions::parts(decision, call.subject()),
            question: false,
        };
        let approval = Approval { view: self.view.clone(), meta, answers: Vec::new() };
        let (allowed, details) = match self.turn.session.ask(&approval, &self.turn.cancel).await {
            Answer::Decided { allowed, always, details } => {
                if always {
                    self.remember(decision, if allowed { Effect::Allow } else { Effect::Deny }, &details);
                }
                (allowed, details)
            }
            Answer::Chose(_) => (false, AnswerMeta::default()),
            Answer::Cancelled => {
                self.turn.cancel.cancel();
                return Err(Box::new(halted(self.view.clone(), Halt::NotStarted, None)));
            }
        };
        if !allowed {
            return Err(Box::new(halted(self.view.clone(), Halt::Denied, details.note)));
        }
        match details.edited_command.filter(|line| matches!(call, Call::Shell(_)) && line != call.subject()) {
            None => self.judge(call, true).await.map(|_| None),
            edited => Ok(edited),
        }
    }

    fn remember(&self, decision: &Decision, effect: Effect, details: &AnswerMeta) {
        let (session, scope) = (&self.turn.session, permissions::scope(details.scope.unwrap_or(RuleScope::Workspace)));
        for (index, part) in decision.parts.iter().enumerate().filter(|(_, part)| !part.offers.is_empty()) {
            let pattern = details.patterns.as_ref().and_then(|patterns| patterns.get(index)).unwrap_or(&part.offers[0]);
            if let Err(problem) = session.policy.add_rule(scope, effect, part.capability, pattern) {
                session.announce_problem(format!(
                    "Your answer held for this call only, because the rule was not saved. {problem}"
                ));
            }
        }
    }
}
