//! An approval as `session/request_permission`, with Kiro's `consent` beside Belay's own fields, and its answer.

use agent_client_protocol::v1::schema::*;
use belay_agent::{Answer, Approval};
use belay_protocol::{AnswerMeta, Rule, RuleScope};
use serde_json::{Value, json};

use super::{from_meta, meta, updates};

/// Id, whether it allows, and whether for always.
const OPTIONS: [(&str, PermissionOptionKind, bool, bool); 4] = [
    ("allow", PermissionOptionKind::AllowOnce, true, false),
    ("allow_always", PermissionOptionKind::AllowAlways, true, true),
    ("deny", PermissionOptionKind::RejectOnce, false, false),
    ("deny_always", PermissionOptionKind::RejectAlways, false, true),
];
const ANSWER: &str = "answer_";

pub fn request(session: &str, approval: &Approval, extended: bool) -> RequestPermissionRequest {
    let Approval { view, meta: about, answers } = approval;
    let patterns: Option<Vec<&str>> =
        about.parts.iter().map(|part| part.patterns.first().map(String::as_str)).collect();
    let patterns = patterns.filter(|patterns| !patterns.is_empty()).map(|patterns| patterns.join(", "));
    let standard = OPTIONS.into_iter().filter_map(|(id, kind, allows, always)| {
        let name = match (allows, always) {
            (true, _) if about.question => return None,
            (false, false) if about.question => "Skip".to_owned(),
            (true, false) if about.form.is_some() => "Accept".to_owned(),
            (false, false) if about.form.is_some() => "Decline".to_owned(),
            (true, false) if about.trust.is_some() => "Trust this project".to_owned(),
            (true, false) if about.outside_sandbox => "Run outside the sandbox".to_owned(),
            (true, false) => "Allow once".to_owned(),
            (false, false) => "Deny".to_owned(),
            (true, true) if view.kind == belay_agent::CallKind::Execute => {
                format!("Always allow {} in this project, with no sandbox", patterns.as_ref()?)
            }
            (_, true) => {
                format!("Always {} {} in this project", if allows { "allow" } else { "deny" }, patterns.as_ref()?)
            }
        };
        Some(PermissionOption::new(id, name, kind))
    });
    let answers = answers.iter().enumerate().map(|(index, answer)| {
        PermissionOption::new(format!("{ANSWER}{index}"), answer, PermissionOptionKind::AllowOnce)
    });

    let mut extras = meta(about);
    if let Some(part) = about.parts.first() {
        let mut consent = kiro_rule(&part.capability, &part.resource, part.rule.as_ref());
        consent["askType"] = json!(if part.rule.is_some() { "explicit" } else { "implicit" });
        let command = (view.kind == belay_agent::CallKind::Execute).then_some(&view.meta.subject);
        extras.insert("kiro".to_owned(), json!({"toolId": view.meta.tool, "command": command, "consent": consent}));
    }
    RequestPermissionRequest::new(
        session.to_owned(),
        updates::call_update(view, extended),
        answers.chain(standard).collect(),
    )
    .meta(extras)
}

/// An option that was not offered is a plain denial.
pub fn answer(offered: &[PermissionOption], response: RequestPermissionResponse) -> Answer {
    let RequestPermissionOutcome::Selected(chosen) = response.outcome else { return Answer::Cancelled };
    let id = if offered.iter().any(|option| option.option_id == chosen.option_id) { &*chosen.option_id.0 } else { "" };
    if let Some(index) = id.strip_prefix(ANSWER).and_then(|index| index.parse().ok()) {
        return Answer::Chose(index);
    }
    let (allowed, mut always) =
        OPTIONS.iter().find(|(known, ..)| *known == id).map_or((false, false), |option| (option.2, option.3));
    let mut details: AnswerMeta = from_meta(response.meta.as_ref());
    details.note = details.note.filter(|note| !note.trim().is_empty());
    if let Some(kiro) = [&chosen.meta, &response.meta].into_iter().flatten().find_map(|meta| meta.get("kiro")) {
        let consent = &kiro["consent"];
        always &= consent["scope"] != "invocation";
        details.scope = serde_json::from_value::<RuleScope>(consent["scope"].clone()).ok();
        details.patterns = consent["resource"].as_str().map(|pattern| vec![pattern.to_owned()]);
        details.edited_command = kiro["editedCommand"].as_str().map(str::to_owned);
    }
    Answer::Decided { allowed, always, details }
}

/// The fields that Kiro's `consent` and `policyDenial` share.
pub fn kiro_rule(capability: &str, resource: &str, rule: Option<&Rule>) -> Value {
    let (scope, source) = (rule.map(|rule| &rule.scope), rule.map(|rule| &rule.source));
    json!({"capability": capability, "resource": resource, "matchedRule": rule, "scope": scope, "source": source})
}
