//! Rules and presets.

use belay_protocol::*;

super::routes! {
    link:
    ListRules(wanted) => RuleList { rules: link.session(&wanted.session_id)?.rules(wanted.scope.as_deref()) },
    ExplainCall(call) => link.session(&call.session_id)?.explain(call.capability, call.resource).await?,
    GetPermissions(wanted) => link.session(&wanted.session_id)?.permissions().await,
    AddRules(new) => {
        let session = link.session(&new.session_id)?;
        session.add_rules(&new)?;
        session.permissions().await
    },
    RevokeRule(rule) => {
        let session = link.session(&rule.session_id)?;
        session.revoke_rule(&rule.rule_id)?;
        session.permissions().await
    },
    ChoosePreset(choice) => {
        let session = link.session(&choice.session_id)?;
        session.choose_preset(&choice.preset, choice.scope, choice.on)?;
        session.permissions().await
    },
}
