//! What the flags have already answered.

use super::Options;
use super::news::Question;

pub enum Consent {
    Given,
    /// With the reason, for the model.
    Withheld(&'static str),
    /// Only a person can say.
    Open,
}

pub fn of(options: &Options, question: &Question) -> Consent {
    let about = question.about();
    let server_and_tool = about.parts.iter().find(|part| part.capability == "mcp");
    let server_and_tool = server_and_tool.and_then(|part| part.resource.rsplit_once('/'));
    let names =
        |selector: &String| belay_agent::selects_tool(selector.trim(), &question.tool_call.name, server_and_tool);
    if about.question || about.form.is_some() || about.trust.is_some() {
        Consent::Open
    } else if options.sandbox && question.tool_call.kind == "execute" {
        // An approved command would run outside it.
        Consent::Withheld("In this run, no command may run outside the sandbox.")
    } else if options.trust_all_tools || (options.trust_tools.iter().any(names) && !is_guarded(question)) {
        Consent::Given
    } else {
        Consent::Open
    }
}

/// Trust in a tool does not reach secrets, or what always asks. A trusted shell can reach anything anyway.
pub fn is_guarded(question: &Question) -> bool {
    question.tool_call.kind != "execute" && question.about().parts.iter().any(|part| part.guarded)
}
