//! Whether a call may run: the rules, then the user, then the rules again, since they may have changed meanwhile.

use belay_config::kiro::Trigger;
use belay_permissions::{Action, Capability, Decision, Effect, Mode, Scope, Verdict};
use belay_protocol::{AnswerMeta, ApprovalMeta, Halt, RuleScope};

use super::{Passage, halted};
use crate::entry::CallResult;
use crate::{Answer, Approval, CallState, blocking, permissions};

const MOST_REASONS: usize = 4;

/// A call that is not to run, with its result.
pub type Refusal = Box<CallResult>;

/// What a hook or a trusted `autoApprove` says of a call. It stands in for a missing rule, never for one that asks or denies.
pub enum Advice {
    Allow,
    Ask(String),
}

impl Passage<'_> {
    /// The rules, then the user if need be.
    pub(super) async fn permit(&mut self, actions: &[Action]) -> Result<(), Refusal> {
        let decision = self.judge(actions, false).await?;
        self.approve(actions, &decision, None).await.map(drop)
    }

    /// A command that is to `leave_sandbox` is judged as if there were none.
    pub(super) async fn judge(&mut self, actions: &[Action], leave_sandbox: bool) -> Result<Decision, Refusal> {
        let (session, delegate, judged, is_command) =
            (self.turn.session.clone(), self.turn.delegate.clone(), actions.to_vec(), is_command(actions));
        let decide = move || {
            let mode = match session.rules_mode(is_command && !leave_sandbox) {
                Mode::Autopilot { .. } if leave_sandbox => Mode::Supervised,
                Mode::Autopilot { .. }
                    if is_command && delegate.as_ref().is_some_and(|delegate| delegate.limits_paths()) =>
                {
                    Mode::Autopilot {
                        sandbox: Err("The sandbox does not hold this subagent's own rules about files.".to_owned()),
                    }
                }
                mode => mode,
            };
            let mut decision = session.policy.decide(&judged, &mode);
            if session.setup.waives(&judged, &decision, &session.policy) {
                decision.verdict = Verdict::Allow;
            }
            // A subagent's own rules can only tighten.
            let by_own_rule = |own: &Decision| {
                own.parts.iter().any(|part| part.rule.as_ref().is_some_and(|rule| rule.scope == Scope::Agent))
            };
            let own = delegate.map(|delegate| delegate.policy.decide(&judged, &mode));
            own.filter(|own| own.verdict >= decision.verdict && by_own_rule(own)).unwrap_or(decision)
        };
        // Judging a command may walk a tree. A path costs less than the trip to another thread.
        let mut decision = if is_command { blocking(decide).await } else { decide() };
        match (&self.advice, decision.verdict) {
            (Some(Advice::Ask(reason)), Verdict::Allow) => {
                (decision.verdict, decision.reason) = (Verdict::Ask, reason.clone())
            }
            (Some(Advice::Allow), Verdict::Ask)
                if !leave_sandbox && decision.parts.iter().all(|part| !part.explicit) =>
            {
                decision.verdict = Verdict::Allow;
            }
            _ => {}
        }
        if decision.verdict != Verdict::Deny {
            return Ok(decision);
        }
        self.turn.session.announce_rule_problems();

        self.view.meta.denied_by = decision.parts.first().and_then(|part| part.rule.as_ref()).map(permissions::rule);
        Err(Box::new(self.refuse(format!("Refused: {}", decision.reason))))
    }

    /// Asks if the decision says to, and saves the rules of an "always". Returns the line that the user put in a command's place.
    pub(super) async fn approve(
        &mut self,
        actions: &[Action],
        decision: &Decision,
        outside: Option<String>,
    ) -> Result<Option<String>, Refusal> {
        if decision.verdict == Verdict::Allow {
            return Ok(None);
        }
        if let Some(hooked) = &self.hooked {
            let said = hooked.fire(self.turn, self.driving, Trigger::PermissionRequest, None).await;
            let said = said.map_err(|error| Box::new(self.fail(error)))?;
            let may_answer =
                outside.is_none() && !decision.parts.is_empty() && decision.parts.iter().all(|part| !part.explicit);
            match (said.blocked, said.advice) {
                (Some(reason), _) => return Err(Box::new(self.refuse(reason))),
                (None, Some(Advice::Allow)) if may_answer => return Ok(None),
                _ => {}
            }
        }
        self.show(CallState::Pending);
        let session = self.turn.session.clone();
        let unconfined = is_command(actions)
            && blocking(move || session.rules_mode(true)).await == Mode::Autopilot { sandbox: Ok(()) };
        let meta = ApprovalMeta {
            outside_sandbox: outside.is_some() || unconfined,
            reason: outside.unwrap_or_else(|| {
                reasons(decision)
                    + if unconfined { " If you allow it, the whole line runs outside the sandbox." } else { "" }
            }),
            parts: permissions::parts(decision, &self.view.meta.subject),
            ..ApprovalMeta::default()
        };
        let approval = Approval { view: self.view.clone(), meta, answers: Vec::new() };
        let (allowed, details) = match self.turn.session.ask(&approval, &self.turn.cancel).await {
            Answer::Decided { allowed, always, details } => {
                if always {
                    self.remember(decision, if allowed { Effect::Allow } else { Effect::Deny }, &details);
                }
                (allowed, details)
            }
            Answer::Chose(_) | Answer::Unanswered => (false, AnswerMeta::default()),
            Answer::Cancelled => {
                self.turn.cancel.cancel();
                return Err(Box::new(halted(self.view.clone(), Halt::NotStarted, None)));
            }
        };
        if !allowed {
            return Err(Box::new(halted(self.view.clone(), Halt::Denied, details.note)));
        }
        match details.edited_command.filter(|line| is_command(actions) && line != &self.view.meta.subject) {
            None => self.judge(actions, true).await.map(|_| None),
            edited => Ok(edited),
        }
    }

    fn remember(&self, decision: &Decision, effect: Effect, details: &AnswerMeta) {
        let (session, scope) = (&self.turn.session, permissions::scope(details.scope.unwrap_or(RuleScope::Workspace)));
        for (index, part) in decision.parts.iter().enumerate().filter(|(_, part)| !part.offers.is_empty()) {
            let pattern = details.patterns.as_ref().and_then(|patterns| patterns.get(index)).unwrap_or(&part.offers[0]);
            if let Err(problem) = session.add_rule(scope, effect, part.capability, pattern) {
                session.announce_problem(format!(
                    "Your answer held for this call only, because the rule was not saved. {}",
                    problem.message
                ));
            }
        }
    }
}

/// A read of a secret must not hide behind the harmless command that comes before it in the line.
fn reasons(decision: &Decision) -> String {
    let graver = decision.parts.iter().skip(1).filter(|part| part.explicit || part.capability != Capability::Shell);
    let mut reasons = vec![decision.reason.as_str()];
    for part in graver {
        if reasons.len() < MOST_REASONS && !reasons.iter().any(|said| said.contains(&part.reason)) {
            reasons.push(&part.reason);
        }
    }
    reasons.join(" ")
}

fn is_command(actions: &[Action]) -> bool {
    actions.iter().any(|action| matches!(action, Action::Shell { .. }))
}
