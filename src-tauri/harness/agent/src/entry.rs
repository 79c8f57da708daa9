//! What the journal holds. This form is stored for good: add only what has a default, and rename nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_journal::EntryId;
use belay_models::{Image, Reply};
use belay_protocol::{Attachment, Halt, Mode, RestoreMarker, StopCause};
use belay_tools::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::{CallKind, CallState, CallView};

/// The key of what `SessionStart` hooks told the model, which holds for the whole session.
pub const SESSION_START: &str = "session-start";

pub type Saved = belay_journal::Saved<Entry>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// What every request starts with. It is fixed, so that caches and signed reasoning stay valid.
    Setup {
        instructions: String,
        steering: String,
        tools: Vec<Tool>,
        /// The key and the name of each file in `steering`.
        sources: BTreeMap<String, String>,
        /// Stands for the agent and its tools. When they change, the request has to start anew.
        outfit: u64,
    },
    /// The project's standing instructions have changed.
    Steering {
        news: String,
        sources: BTreeMap<String, String>,
    },
    /// Something that the model is told once. The timeline shows `label`, if there is one.
    Told {
        key: String,
        label: String,
        text: String,
    },
    /// A `Stop` hook has asked for another round, in these words.
    Resumed(String),
    /// The turn is over with no answer: it needed no model, or its prompt was withdrawn.
    Ended,
    UserEdited {
        paths: Vec<String>,
        more: usize,
    },
    /// Also a checkpoint, which has this entry's id.
    Prompt(Prompt),
    /// A message that entered a running turn.
    Steered(Prompt),
    /// The model is told that the mode is now this.
    Mode(Mode),
    /// From here on, this model answers.
    Model {
        id: String,
        label: String,
        why: Option<String>,
    },
    Reply(Reply),
    Plan(Vec<Step>),
    Compacted(Compacted),
    /// The next call without a result is about to change something.
    Started,
    Result(Box<CallResult>),
    /// Those that a reply's calls returned. They follow its last result, since not every API takes one inside a result.
    Images(Vec<Image>),
    /// A hook's run or a subagent's call: for the timeline, and no part of the conversation.
    Aside(Box<CallResult>),
    Stopped {
        cause: StopCause,
        message: String,
    },
    Restore(Box<Restore>),
    /// The session was rewound from another. The model reads `news` with the next prompt.
    Branched {
        news: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: serde_json::Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prompt {
    pub text: String,
    /// Its checkpoint's place in the conversation, from 1, so that a page can be numbered without those before it.
    #[serde(default)]
    pub number: usize,
    /// Context that the client attached. Only the model sees it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub attached: String,
    /// What its slash command stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expansion: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Where each of `attachments` is to be had again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    /// The user sent these words and nothing else.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub typed: bool,
    /// The work on a spec that it is a step of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<belay_protocol::SpecWork>,
    /// The attached files that the model now knows whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saw: Vec<(PathBuf, Fingerprint)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The one that the attachment is named by.
    Path,
    /// These bytes of `attached`.
    Text(std::ops::Range<usize>),
    /// This one of `images`.
    Image(usize),
}

impl Prompt {
    pub fn headline(&self) -> String {
        let unworded = self.attachments.first().filter(|_| self.text.trim().is_empty());
        crate::wording::headline(unworded.map_or(&self.text, |attachment| &attachment.name))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    InProgress,
    Completed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Compacted {
    /// What the model reads in place of the messages of the entries before `kept_from`.
    pub summary: String,
    /// The part of it that a model wrote, for the next compaction to bring up to date.
    pub notes: String,
    pub kept_from: EntryId,
    /// The context's size in tokens.
    pub before: u64,
    pub after: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CallResult {
    /// What the model reads.
    pub text: String,
    pub view: CallView,
    /// The file that the model now knows, and in which state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saw: Option<(PathBuf, Fingerprint)>,
    /// On their way to an [`Entry::Images`].
    #[serde(skip)]
    pub images: Vec<Image>,
}

impl CallResult {
    /// The user sees what the model read of a failure, and of anything but a file that they have already.
    pub fn is_shown(&self) -> bool {
        let view = &self.view;
        let ran = !matches!(view.meta.halted, Some(Halt::Denied | Halt::NotStarted));
        ran && (view.state == CallState::Failed || matches!(view.kind, CallKind::Execute | CallKind::Other))
    }

    /// With what hooks had to say of it.
    pub fn with_notes(mut self, notes: &[String]) -> Self {
        self.text.extend(notes.iter().map(|note| format!("\n[{note}]")));
        self
    }

    pub fn for_the_timeline(&self) -> Self {
        Self {
            text: if self.is_shown() { self.text.clone() } else { String::new() },
            view: self.view.clone(),
            saw: None,
            images: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restore {
    pub marker: RestoreMarker,
    /// The model reads this with the next prompt.
    pub news: String,
    /// Where the conversation stood, if this moved it.
    pub former_head: Option<EntryId>,
    /// The restore that this one reverses.
    #[serde(default)]
    pub redoes: Option<String>,
}
