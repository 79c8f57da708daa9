//! What the journal holds. This form is stored for good: add only what has a default, and rename nothing.

use std::path::PathBuf;

use belay_journal::EntryId;
use belay_models::Reply;
use belay_protocol::{RestoreMarker, StopCause};
use belay_tools::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::CallView;

pub type Saved = belay_journal::Saved<Entry>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// What every request starts with. It is fixed, so that caches and signed reasoning stay valid.
    Setup {
        instructions: String,
        steering: String,
        tools: Vec<Tool>,
    },
    /// The project's instructions have changed to this.
    Steering(String),
    UserEdited {
        paths: Vec<String>,
        more: usize,
    },
    /// Also a checkpoint, which has this entry's id.
    Prompt(Prompt),
    Reply(Reply),
    /// The next call without a result is about to change something.
    Started,
    Result(Box<CallResult>),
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
    /// Context that the client attached. Only the model sees it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub attached: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CallResult {
    /// What the model reads.
    pub text: String,
    pub view: CallView,
    /// The file that the model now knows, and in which state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saw: Option<(PathBuf, Fingerprint)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restore {
    pub marker: RestoreMarker,
    /// The model reads this with the next prompt.
    pub news: String,
    /// Where the conversation stood, if this moved it.
    pub former_head: Option<EntryId>,
}
