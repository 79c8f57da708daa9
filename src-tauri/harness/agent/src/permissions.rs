//! A session's rules as its clients see and change them.

use std::sync::Arc;

use belay_permissions::{self as rules, Capability, Decision, Part, Scope, Verdict};
use belay_protocol::{
    ApprovalPart, Effect, Event, Explanation, Mode, NewRules, Permissions, Preset, Rule, RuleScope, Toolchain,
};

use crate::{Error, Result, Session, Update, blocking};

impl Session {
    pub async fn permissions(self: &Arc<Self>) -> Permissions {
        let session = self.clone();
        blocking(move || {
            let policy = &session.policy;
            let preset = |preset: rules::Preset| Preset {
                id: preset.id.to_owned(),
                description: preset.description.to_owned(),
                on_in: SCOPES
                    .iter()
                    .filter(|(_, scope)| preset.on_in.contains(scope))
                    .map(|(scope, _)| *scope)
                    .collect(),
            };
            let toolchain = |found: rules::Toolchain| Toolchain {
                name: found.name.to_owned(),
                patterns: found.patterns.into_iter().map(str::to_owned).collect(),
            };
            Permissions {
                rules: policy.rules().iter().map(rule).collect(),
                problems: session.announce_rule_problems(),
                presets: policy.presets().into_iter().map(preset).collect(),
                toolchains: policy.toolchain_rules().into_iter().map(toolchain).collect(),
                no_sandbox: session.sandbox_availability().err(),
            }
        })
        .await
    }

    pub fn rules(&self, scope: Option<&str>) -> Vec<Rule> {
        self.policy.rules().iter().filter(|rule| scope.is_none_or(|scope| rule.scope.id() == scope)).map(rule).collect()
    }

    pub fn add_rules(&self, new: &NewRules) -> Result<()> {
        let effect = match new.effect {
            Effect::Allow => rules::Effect::Allow,
            Effect::Ask => rules::Effect::Ask,
            Effect::Deny => rules::Effect::Deny,
        };
        let (scope, capability) = (scope(new.scope), capability(&new.capability)?);
        new.patterns.iter().try_for_each(|pattern| self.add_rule(scope, effect, capability, pattern))
    }

    pub(crate) fn add_rule(
        &self,
        scope: Scope,
        effect: rules::Effect,
        capability: Capability,
        pattern: &str,
    ) -> Result<()> {
        self.edit_rules(|policy| policy.add_rule(scope, effect, capability, pattern))
    }

    pub fn revoke_rule(&self, id: &str) -> Result<()> {
        self.edit_rules(|policy| policy.revoke(id))
    }

    pub fn choose_preset(&self, id: &str, place: RuleScope, on: bool) -> Result<()> {
        self.policy.set_preset(scope(place), id, on).map_err(Error::invalid)
    }

    pub async fn explain(self: &Arc<Self>, kind: Option<String>, typed: String) -> Result<Explanation> {
        let (session, kind) = (self.clone(), kind.as_deref().map(capability).transpose()?);
        Ok(blocking(move || {
            let decision = session.policy.explain(kind, &typed, &session.rules_mode(true));
            let matched_rule =
                decision.parts.first().map_or(decision.allowed_by.as_ref(), |part| part.rule.as_ref()).map(rule);
            Explanation {
                effect: match decision.verdict {
                    Verdict::Allow => Effect::Allow,
                    Verdict::Ask => Effect::Ask,
                    Verdict::Deny => Effect::Deny,
                },
                is_explicit_ask: decision.verdict == Verdict::Ask && decision.parts.iter().any(|part| part.explicit),
                scope: matched_rule.as_ref().map(|rule| rule.scope.clone()),
                matched_rule,
                sandboxed: decision.sandboxed,
                parts: parts(&decision, &typed),
                reason: decision.reason,
            }
        })
        .await)
    }

    /// The session's mode as the rules take it. Blocks if it is `for_command`, to find out whether there is a sandbox.
    pub(crate) fn rules_mode(self: &Arc<Self>, for_command: bool) -> rules::Mode {
        let mode = self.state().choices.mode;
        match mode {
            Mode::Supervised => rules::Mode::Supervised,
            Mode::Plan => rules::Mode::Plan,
            Mode::Autopilot => {
                rules::Mode::Autopilot { sandbox: if for_command { self.sandbox_availability() } else { Ok(()) } }
            }
        }
    }

    /// Tells the clients if the rules files' problems have changed, and returns them.
    pub(crate) fn announce_rule_problems(&self) -> Vec<String> {
        let problems: Vec<String> = self.policy.problems().iter().map(ToString::to_string).collect();
        if std::mem::replace(&mut self.state().rule_problems, problems.clone()) != problems {
            self.announce(&Update::Event(Event::RuleProblems { problems: problems.clone() }));
        }
        problems
    }

    /// For as long as the session is open, autopilot keeps even the commands that a rule allows inside the sandbox.
    pub fn confine(&self) {
        self.policy.confine();
    }

    pub(crate) fn sandbox_availability(self: &Arc<Self>) -> std::result::Result<(), String> {
        self.confinement.availability(&self.folder().map_err(|error| error.message)?, &self.policy)
    }
}

const SCOPES: [(RuleScope, Scope); 3] =
    [(RuleScope::Session, Scope::Session), (RuleScope::Workspace, Scope::Workspace), (RuleScope::User, Scope::User)];

pub fn scope(wanted: RuleScope) -> Scope {
    SCOPES.iter().find(|(scope, _)| *scope == wanted).expect("every scope is listed").1
}

/// `line` is the text that the parts' spans point into.
pub fn parts(decision: &Decision, line: &str) -> Vec<ApprovalPart> {
    let units = |bytes: usize| Some(line.get(..bytes)?.encode_utf16().count());
    let part = |part: &Part| ApprovalPart {
        span: part.span.as_ref().and_then(|span| units(span.start).zip(units(span.end))),
        capability: part.capability.id().to_owned(),
        resource: part.resource.clone(),
        rule: part.rule.as_ref().map(rule),
        guarded: part.explicit || part.secret,
        patterns: part.offers.clone(),
    };
    decision.parts.iter().map(part).collect()
}

pub fn rule(rule: &rules::Rule) -> Rule {
    Rule {
        id: rule.id(),
        effect: match rule.text.effect {
            rules::Effect::Allow => Effect::Allow,
            rules::Effect::Ask | rules::Effect::Evaluate => Effect::Ask,
            rules::Effect::Deny => Effect::Deny,
        },
        capability: rule.text.capability.id().to_owned(),
        patterns: rule.text.patterns.clone(),
        exclude: rule.text.exclude.clone(),
        scope: rule.scope.id().to_owned(),
        source: rule.source.to_string(),
        revocable: rule.revocable(),
    }
}

fn capability(id: &str) -> Result<Capability> {
    Capability::from_id(id)
        .ok_or_else(|| Error::invalid(format!("There is no capability {id:?}. Try shell, fs_read or fs_write.")))
}
