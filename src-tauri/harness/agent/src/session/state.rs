//! All that changes in a live session, under its one lock.

use std::sync::Arc;

use belay_protocol::{Spend, Status};
use tokio_util::sync::CancellationToken;

use super::choices::Choices;
use super::queue::Queued;
use crate::compaction::Compacting;
use crate::connection::Window;
use crate::conversation::Conversation;
use crate::equipment::{Equipment, Equipping};
use crate::restore::Preview;
use crate::{Client, Update};

#[derive(Default)]
pub(crate) struct State {
    pub conversation: Conversation,
    pub title: Option<String>,
    pub choices: Choices,
    pub equipment: Arc<Equipment>,
    pub equipping: Equipping,
    pub window: Window,
    pub compacting: Compacting,
    /// As clients last heard of them.
    pub rule_problems: Vec<String>,
    /// A prompt has been answered since the session was opened.
    pub prompted: bool,
    pub(super) spend: Spend,
    pub(super) queue: Vec<Queued>,
    pub(super) watching_jobs: bool,
    /// Set from the arrival of a prompt until its answer.
    pub turn: Option<CancellationToken>,
    /// The latest preview, from which its diffs are drawn.
    pub preview: Option<Arc<Preview>>,
    /// The same for bringing back its worktree's work.
    pub merge: Option<Arc<belay_checkpoints::Merge>>,
    pub(super) status: Status,
    /// Entries have been read from the journal since it was last checked for the marks of a crash.
    pub(super) unmended: bool,
    pub(super) clients: Vec<Arc<dyn Client>>,
    /// What clients have been shown that is not in the journal yet.
    pub(super) unsaved: Vec<Update>,
}
