//! The agent's updates in ACP's shapes. `extended` means that the client takes Belay's events and hunks.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use agent_client_protocol::v1::schema::*;
use belay_agent::{CallKind, CallState, CallView, SessionOption, SlashCommand, Step, StepStatus, Update, fenced};
use belay_protocol::CallMeta;

use super::{approval, meta};

pub fn to_acp(update: &Update, extended: bool) -> Option<SessionUpdate> {
    let chunk =
        |id: &str, text: &str| ContentChunk::new(text.to_owned().into()).message_id(MessageId::new(id.to_owned()));
    Some(match update {
        Update::Prompt { text, meta: prompt, .. } => {
            SessionUpdate::UserMessageChunk(chunk(&format!("p{}", prompt.checkpoint_id), text).meta(meta(prompt)))
        }
        Update::Text { message_id, text } => SessionUpdate::AgentMessageChunk(chunk(message_id, text)),
        Update::Thought { message_id, text } => SessionUpdate::AgentThoughtChunk(chunk(message_id, text)),
        Update::Call { view, first: true } => SessionUpdate::ToolCall(call_update(view, extended).try_into().ok()?),
        Update::Call { view, first: false } => SessionUpdate::ToolCallUpdate(call_update(view, extended)),
        Update::Usage { used, size, meta: parts } => SessionUpdate::UsageUpdate(
            UsageUpdate::new(*used, *size)
                .cost(parts.spend.cost.map(|dollars| Cost::new(dollars, "USD")))
                .meta(meta(parts)),
        ),
        Update::Title(title) => SessionUpdate::SessionInfoUpdate(SessionInfoUpdate::new().title(title.clone())),
        Update::Options(offered) => SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(options(offered))),
        Update::Commands(offered) => commands(offered),
        Update::Plan(steps) => SessionUpdate::Plan(Plan::new(steps.iter().map(plan_entry).collect())),
        Update::Event(_) => return None,
    })
}

pub fn call_update(view: &CallView, extended: bool) -> ToolCallUpdate {
    let kind = match view.kind {
        CallKind::Read => ToolKind::Read,
        CallKind::Search => ToolKind::Search,
        CallKind::Edit => ToolKind::Edit,
        CallKind::Delete => ToolKind::Delete,
        CallKind::Execute => ToolKind::Execute,
        CallKind::Fetch => ToolKind::Fetch,
        CallKind::Other => ToolKind::Other,
    };
    let status = match view.state {
        CallState::Pending => ToolCallStatus::Pending,
        CallState::Running => ToolCallStatus::InProgress,
        CallState::Done => ToolCallStatus::Completed,
        CallState::Failed => ToolCallStatus::Failed,
    };
    let mut fields = ToolCallUpdateFields::new()
        .title(view.title.clone())
        .name(view.meta.tool.clone())
        .kind(kind)
        .status(status)
        .locations(view.path.iter().map(ToolCallLocation::new).collect::<Vec<_>>());
    if extended {
        fields = fields.content(view.output.iter().cloned().map(ToolCallContent::from).collect::<Vec<_>>());
        return ToolCallUpdate::new(view.id.clone(), fields).meta(meta(&view.meta));
    }
    if view.kind == CallKind::Execute {
        fields = fields.raw_input(serde_json::json!({"command": view.meta.subject}));
    }
    let denial = view.meta.denied_by.as_ref().map(|rule| {
        let mut denial = approval::kiro_rule(&rule.capability, &view.meta.subject, Some(rule));
        denial["effect"] = "deny".into();
        Meta::from_iter([("kiro".to_owned(), serde_json::json!({"policyDenial": denial}))])
    });
    ToolCallUpdate::new(view.id.clone(), fields.content(plain_content(view))).meta(denial)
}

/// A plain client draws text as Markdown, so output and commands are fenced.
fn plain_content(view: &CallView) -> Vec<ToolCallContent> {
    let CallMeta { diff, subject, .. } = &view.meta;
    let change = match (&view.texts, &view.path, diff) {
        (Some((old, new)), Some(path), _) => Some(Diff::new(path, new).old_text(old.clone()).into()),
        (_, _, Some(diff)) => Some(fenced("diff", &belay_agent::unified(diff)).into()),
        _ => None,
    };
    let text = match (view.kind, &view.output) {
        // Belay's own words, or a call's arguments that are fenced already.
        (CallKind::Other, Some(output)) if view.state == CallState::Pending => Some(output.clone()),
        (CallKind::Other, None) if !subject.is_empty() && *subject != view.title => Some(fenced("", subject)),
        (CallKind::Execute, Some(output)) if view.state == CallState::Pending => {
            Some(format!("{}\n{}", fenced("sh", subject), fenced("", output)))
        }
        (_, Some(output)) => Some(fenced("", output)),
        // A title may be shortened, and an approval must show the whole line.
        (CallKind::Execute, None) => Some(fenced("sh", subject)),
        (_, None) => None,
    };
    change.into_iter().chain(text.map(ToolCallContent::from)).collect()
}

pub fn options(options: &[SessionOption]) -> Vec<SessionConfigOption> {
    let select = |option: &SessionOption| {
        let values = option.values.iter().map(|value| {
            SessionConfigSelectOption::new(value.id.clone(), &value.name).description(value.description.clone())
        });
        let category = match option.id {
            "mode" => SessionConfigOptionCategory::Mode,
            "model" => SessionConfigOptionCategory::Model,
            "effort" => SessionConfigOptionCategory::ThoughtLevel,
            other => SessionConfigOptionCategory::Other(format!("_{other}")),
        };
        SessionConfigOption::select(option.id, option.name, option.current.clone(), values.collect::<Vec<_>>())
            .category(category)
    };
    options.iter().map(select).collect()
}

pub fn compacted(summary: &str) -> SessionUpdate {
    // The same in a replay as it was live.
    let id = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(summary));
    SessionUpdate::CompactionUpdate(
        CompactionUpdate::new(id, CompactionStatus::Completed).summary(vec![ContentBlock::from(summary.to_owned())]),
    )
}

fn plan_entry(step: &Step) -> PlanEntry {
    let status = match step.status {
        StepStatus::Pending => PlanEntryStatus::Pending,
        StepStatus::InProgress => PlanEntryStatus::InProgress,
        StepStatus::Completed => PlanEntryStatus::Completed,
    };
    PlanEntry::new(&step.text, PlanEntryPriority::Medium, status)
}

pub fn commands(commands: &[SlashCommand]) -> SessionUpdate {
    let commands = commands.iter().map(|command| {
        let input =
            command.hint.as_ref().map(|hint| AvailableCommandInput::Unstructured(UnstructuredCommandInput::new(hint)));
        AvailableCommand::new(&command.name, &command.description).input(input)
    });
    SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(commands.collect()))
}
