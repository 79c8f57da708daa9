//! Hooks in each of Kiro's formats: `hooks/*.json`, `hooks/*.kiro.hook`, and those inside an agent's file.

use std::time::Duration;

use serde::Deserialize;

use super::files::Files;
use super::matcher::Matcher;
use super::node::{Fault, Node};
use super::{Found, Globs, Origin};

#[derive(Clone, Debug)]
pub struct Hook {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub trigger: Trigger,
    pub action: HookAction,
    /// `None` is no limit.
    pub timeout: Option<Duration>,
    pub enabled: bool,
    pub confirm: Option<Confirm>,
    pub format: HookFormat,
    matcher: Matcher,
    /// Its place in its file.
    position: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookAction {
    Command(String),
    /// A prompt for the agent.
    Agent(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookFormat {
    Current,
    /// `when` and `then`. Its command looks for the event in `USER_PROMPT`.
    Legacy,
    /// In a 2.x agent. Its command expects camelCase event names.
    Cli2,
}

/// A question for the user, before a `Stop` command runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Confirm {
    pub question: String,
    pub options: Vec<ConfirmOption>,
    pub confirm_command: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfirmOption {
    pub id: String,
    pub label: String,
    pub run: bool,
    pub continue_reason: Option<String>,
}

macro_rules! triggers {
    ($($name:ident: $($alias:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Trigger { $($name,)* }

        impl Trigger {
            pub fn id(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            fn from_id(id: &str) -> Option<Self> {
                let id = id.to_lowercase().replace(['-', '_'], "");
                let id = id.strip_prefix("on").unwrap_or(&id);
                $(if [stringify!($name), $($alias),*].iter().any(|name| name.eq_ignore_ascii_case(id)) {
                    return Some(Self::$name);
                })*
                None
            }
        }
    };
}

triggers! {
    SessionStart: "agentSpawn" "sessionCreate",
    UserPromptSubmit: "promptSubmit",
    PreToolUse: ,
    PermissionRequest: ,
    PostToolUse: ,
    PostFileCreate: "fileCreated" "fileCreate",
    PostFileSave: "fileEdited" "afterFileEdit" "fileSave" "fileSaved",
    PostFileDelete: "fileDeleted" "fileDelete",
    PreTaskExec: "preTaskExecution",
    PostTaskExec: "postTaskExecution",
    PreCompact: ,
    PostCompact: ,
    Stop: "agentStop",
    SubagentStop: ,
    SessionEnd: ,
    Manual: "userTriggered",
}

impl Hook {
    /// The same for as long as the hook keeps its place in its file.
    pub fn id(&self) -> String {
        format!("{}#{}", self.origin.path.display(), self.position)
    }

    /// What its command expects in `hook_event_name`.
    pub fn event_name(&self) -> &'static str {
        match (self.format, self.trigger) {
            (HookFormat::Cli2, Trigger::SessionStart) => "agentSpawn",
            (HookFormat::Cli2, Trigger::UserPromptSubmit) => "userPromptSubmit",
            (HookFormat::Cli2, Trigger::PreToolUse) => "preToolUse",
            (HookFormat::Cli2, Trigger::PostToolUse) => "postToolUse",
            (HookFormat::Cli2, Trigger::Stop) => "stop",
            _ => self.trigger.id(),
        }
    }

    pub fn matches_tool(&self, id: &str, tags: &[&str]) -> bool {
        self.matcher.matches(id, tags)
    }

    /// `path` is relative to the project, with `/`.
    pub fn matches_path(&self, path: &str) -> bool {
        self.matcher.matches(path, &[])
    }

    pub fn matches_prompt(&self, prompt: &str) -> bool {
        self.matcher.matches(prompt, &[])
    }

    /// What narrows it, in words. `None` if nothing does.
    pub fn matcher(&self) -> Option<String> {
        self.matcher.written()
    }
}

pub(super) fn in_folder(files: &mut Files<'_>, kiro: &Found) -> Vec<Hook> {
    let entries = files.child(kiro, "hooks").map(|folder| files.list(&folder)).unwrap_or_default();
    let mut hooks = Vec::new();
    for file in entries.iter().filter(|file| !file.is_dir) {
        if file.has_extension("yaml") || file.has_extension("yml") {
            files.report(&file.path, None, "hooks are read from .json and .kiro.hook files, not from YAML");
        } else if ["json", "jsonc", "hook"].iter().any(|extension| file.has_extension(extension))
            && let Some(document) = files.json(file)
        {
            match document.get("hooks") {
                Some(list) => hooks.extend(in_list(files, file, list)),
                None if document.is_null() => files.report(&file.path, None, "it is empty"),
                None => hooks.extend(read_each(files, file, document.items().iter().map(|entry| (None, entry)))),
            }
        }
    }
    hooks
}

/// A list of hooks, or as in 2.x, lists of commands by trigger.
pub(super) fn in_list(files: &mut Files<'_>, file: &Found, list: &Node) -> Vec<Hook> {
    if !list.is_map() || list.any(&["trigger", "when"]).is_some() {
        return read_each(files, file, list.items().iter().map(|entry| (None, entry)));
    }
    let by_trigger = list.fields().iter();
    read_each(files, file, by_trigger.flat_map(|(key, list)| list.items().iter().map(|entry| (Some(&**key), entry))))
}

fn read_each<'a>(
    files: &mut Files<'_>,
    file: &Found,
    entries: impl Iterator<Item = (Option<&'a str>, &'a Node)>,
) -> Vec<Hook> {
    let hooks = entries.enumerate().filter_map(|(position, (key, entry))| {
        let of_file = || file.stem().trim_end_matches(".kiro").to_owned();
        let name =
            entry.text_of("name").or_else(|| key.map(|key| format!("{} {key}", of_file()))).unwrap_or_else(of_file);
        let hook = read(file, entry, key, name.clone(), position);
        files.keep(file, hook.map_err(|fault| fault.costing(format_args!("the hook {name:?} is skipped"))))
    });
    hooks.collect()
}

/// `key` is the trigger under which a 2.x entry stands.
fn read(file: &Found, entry: &Node, key: Option<&str>, name: String, position: usize) -> Result<Hook, Fault> {
    let when = entry.any(&["trigger", "when"]).unwrap_or(entry);
    let word = key.or_else(|| when.text()).or_else(|| when.get("type")?.text());
    let word = word.ok_or_else(|| entry.fault("it has no `trigger`"))?;
    let trigger = Trigger::from_id(word).ok_or_else(|| when.fault(format!("there is no trigger `{word}`")))?;
    let format = match (key, entry.get("when")) {
        (Some(_), _) => HookFormat::Cli2,
        (None, Some(_)) => HookFormat::Legacy,
        (None, None) => HookFormat::Current,
    };
    let then = entry.any(&["action", "then"]).unwrap_or(entry);
    let second = Duration::from_secs(1);
    let timeout = entry.duration_of("timeout", second)?.or(then.duration_of("timeout", second)?);
    let timeout = timeout.or(entry.duration_of("timeout_ms", Duration::from_millis(1))?);
    let timeout = timeout.unwrap_or(second * if format == HookFormat::Cli2 { 30 } else { 60 });
    Ok(Hook {
        name,
        description: super::skills::description(entry).unwrap_or_default(),
        origin: file.origin(Some(entry.line)),
        trigger,
        action: action(then)?,
        timeout: Some(timeout).filter(|timeout| !timeout.is_zero()),
        enabled: entry.flag_of("enabled")?.unwrap_or(true) && entry.flag_of("disabled")? != Some(true),
        confirm: entry.get("confirm").map(confirm).transpose()?,
        format,
        matcher: matcher(entry, when, trigger, format)?,
        position,
    })
}

fn action(then: &Node) -> Result<HookAction, Fault> {
    if then.any(&["workingDirectory", "cwd"]).is_some() {
        return Err(then.fault("a hook runs at the project's root; start its command with `cd FOLDER &&` instead"));
    }
    let command = then.text_of("command").map(HookAction::Command);
    let prompt = then.text_of("prompt").or_else(|| then.text_of("message")).map(HookAction::Agent);
    let (action, lacking) = match then.text_of("type").map(|kind| kind.to_lowercase()).as_deref() {
        Some("command" | "runcommand" | "shell") => (command, "`command`"),
        Some("agent" | "askagent" | "message" | "prompt") => (prompt, "`prompt`"),
        Some(kind) => return Err(then.fault(format!("the action `{kind}` is neither `command` nor `agent`"))),
        None => (command.or(prompt), "`command` or `prompt`"),
    };
    action.ok_or_else(|| then.fault(format!("its action has no {lacking}")))
}

fn matcher(entry: &Node, when: &Node, trigger: Trigger, format: HookFormat) -> Result<Matcher, Fault> {
    let mut written = entry.list_of("matcher")?;
    written.retain(|text| !text.trim().is_empty());
    let patterns = [when.list_of("patterns")?, when.list_of("pattern")?].concat();
    let matcher = match trigger {
        Trigger::PreToolUse | Trigger::PermissionRequest | Trigger::PostToolUse => {
            Matcher::for_tools(&[written, patterns, when.list_of("toolTypes")?].concat(), format == HookFormat::Cli2)
        }
        Trigger::PostFileCreate | Trigger::PostFileSave | Trigger::PostFileDelete if !patterns.is_empty() => {
            Globs::new(&patterns).map(Matcher::Globs)
        }
        _ if written.is_empty() => Ok(Matcher::Everything),
        Trigger::PostFileCreate | Trigger::PostFileSave | Trigger::PostFileDelete => {
            Matcher::for_paths(&written.join("|"))
        }
        Trigger::UserPromptSubmit => Matcher::for_text(&written.join("|")),
        _ => Ok(Matcher::Everything),
    };
    matcher.map_err(|cause| entry.get("matcher").unwrap_or(when).fault(cause))
}

fn confirm(node: &Node) -> Result<Confirm, Fault> {
    let option = |option: &Node| {
        let id = option.text_of("id").ok_or_else(|| option.fault("an option of `confirm` has no `id`"))?;
        Ok(ConfirmOption {
            label: option.text_of("label").unwrap_or_else(|| id.clone()),
            id,
            run: option.flag_of("run")?.unwrap_or(false),
            continue_reason: option.text_of("continueReason"),
        })
    };
    let options = node.get("options").ok_or_else(|| node.fault("`confirm` has no `options`"))?;
    Ok(Confirm {
        question: node.text_of("question").ok_or_else(|| node.fault("`confirm` has no `question`"))?,
        options: options.items().iter().map(option).collect::<Result<_, Fault>>()?,
        confirm_command: node.text_of("confirmCommand"),
    })
}
