//! The seam between a session and whoever watches it. Knows no transport.

use std::path::PathBuf;
use std::sync::Arc;

use belay_protocol::{AnswerMeta, ApprovalMeta, CallMeta, Event, PageStart, PromptMeta, UsageMeta};
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

pub use crate::session::editor;
use crate::{SessionOption, SlashCommand, Step};

pub trait Client: Send + Sync {
    /// Must not wait: a turn never slows down for a client.
    fn update(&self, session: &str, update: &Update);
    /// Whether it can forget a timeline, and so be sent another when history moves.
    fn can_reset(&self) -> bool;
    /// Its connection has ended for good.
    fn is_gone(&self) -> bool {
        false
    }
    /// Whether a replay is of the newest page only, since it asks for the others when it needs them.
    fn takes_pages(&self) -> bool {
        false
    }
    /// Its own files or terminal, if it offers them.
    fn editor(&self) -> Option<Arc<editor::Editor>> {
        None
    }
    /// Dropping the future withdraws the question. It never resolves if the client goes without answering.
    fn approve(&self, session: &str, approval: &Approval) -> BoxFuture<'static, Answer>;
    /// The saved key for a server's origin, or why the keychain cannot be read.
    fn key(&self, account: &str) -> BoxFuture<'static, Result<Option<String>, String>>;
}

#[derive(Clone, Debug)]
pub enum Update {
    Prompt {
        text: String,
        meta: PromptMeta,
        replayed: bool,
    },
    Text {
        message_id: String,
        text: String,
    },
    Thought {
        message_id: String,
        text: String,
    },
    /// `first` is false once clients have heard of this call.
    Call {
        view: Box<CallView>,
        first: bool,
    },
    Usage {
        used: u64,
        size: u64,
        meta: UsageMeta,
    },
    Title(Option<String>),
    Options(Vec<SessionOption>),
    Commands(Vec<SlashCommand>),
    Plan(Vec<Step>),
    Event(Event),
}

/// A stretch of a session's timeline.
#[derive(Default)]
pub struct Page {
    pub start: PageStart,
    /// The first entry after it.
    pub next: belay_journal::EntryId,
    pub updates: Vec<Update>,
}

/// A tool call as the user sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallView {
    pub id: String,
    pub title: String,
    pub kind: CallKind,
    pub state: CallState,
    pub path: Option<PathBuf>,
    /// A command's output, or the reason for a failure. Saved once, as what the model read.
    #[serde(skip)]
    pub output: Option<String>,
    pub meta: CallMeta,
    /// An edit's whole text before and after, for clients that draw their own diff. Never saved.
    #[serde(skip)]
    pub texts: Option<(Option<String>, String)>,
}

impl CallView {
    /// A pending row for something that Belay does itself, and no model called.
    pub(crate) fn new(title: String, kind: CallKind, meta: CallMeta) -> Self {
        Self {
            id: crate::new_id(),
            title,
            kind,
            state: CallState::Pending,
            path: None,
            output: None,
            meta,
            texts: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    Read,
    Search,
    Edit,
    Delete,
    Execute,
    Fetch,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallState {
    Pending,
    Running,
    Done,
    Failed,
}

pub struct Approval {
    pub view: CallView,
    pub meta: ApprovalMeta,
    /// To choose from, if it is a question.
    pub answers: Vec<String>,
}

#[derive(Debug)]
pub enum Answer {
    Decided {
        allowed: bool,
        always: bool,
        details: AnswerMeta,
    },
    /// One of a question's answers.
    Chose(usize),
    /// The client could not put the question. That approves nothing, and settles nothing.
    Unanswered,
    /// The client gave no answer, and the turn should end.
    Cancelled,
}
