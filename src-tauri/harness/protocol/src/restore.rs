//! Restore, Undo, Redo and Rewind.

use std::collections::BTreeMap;

use crate::*;

methods! {
    ListCheckpoints = "_belay/checkpoint/list": SessionRef => CheckpointList;
    /// The prompt whole, to offer it again. Its checkpoint may have left the conversation.
    RecallPrompt = "_belay/checkpoint/prompt": CheckpointRef => Written;
    /// Writes nothing.
    PreviewRestore = "_belay/restore/preview": RestoreRequest => RestorePlan;
    DiffRestore = "_belay/restore/diff": PlannedFileRef => FileDiff;
    ApplyRestore = "_belay/restore/apply": RestoreRequest => RestorePlan;
    RedoRestore = "_belay/restore/redo": RestoreRequest => RestorePlan;
    RewindSession = "_belay/session/rewind": CheckpointRef => NewSession;
}

wire! {
    pub struct CheckpointList {
        /// Oldest first: one for each prompt of the present conversation.
        pub checkpoints: Vec<Checkpoint>,
    }

    pub struct Checkpoint {
        pub id: String,
        pub prompt: String,
    }

    pub struct CheckpointRef {
        pub session_id: String,
        pub checkpoint_id: String,
    }

    /// What to take back: a checkpoint with a scope, or a restore to redo.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct RestoreRequest {
        pub session_id: String,
        pub checkpoint_id: Option<String>,
        /// `all` if absent.
        pub scope: Option<Scope>,
        pub restore_id: Option<String>,
        /// Takes back this file alone. With no checkpoint, over the whole session.
        pub path: Option<String>,
        /// Takes back only this hunk of `path`: an id from `_belay/changes/diff` over the same turn, or the session.
        pub hunk: Option<String>,
        /// Undoes the task of a spec that was run as this call, and clears its box.
        pub tool_call_id: Option<String>,
        /// From the preview. With it, suggestions are followed; without it, doubtful files are kept.
        pub plan_id: Option<String>,
        pub choices: Option<BTreeMap<String, Choice>>,
    }

    #[derive(Copy, Eq)]
    pub enum Scope {
        All,
        Files,
        Conversation,
        /// Undo: the files of that checkpoint's turn alone.
        Turn,
    }

    #[derive(Copy, Eq)]
    pub enum Choice {
        Keep,
        /// Also forces a conflict, or takes a doubtful change.
        Revert,
        /// Takes back the changes that came after a conflict, and no more.
        Partial,
    }

    pub struct RestorePlan {
        pub plan_id: String,
        pub files: Vec<PlannedFile>,
        pub uncovered: Vec<Uncovered>,
        /// How many turns and messages leave the conversation.
        pub turns_dropped: usize,
        pub messages_dropped: usize,
        /// How many turns come back, in a Redo.
        pub turns_returned: usize,
        /// The tasks whose boxes an Undo clears.
        pub tasks: Vec<String>,
        /// Sentences to show above the files, such as that commits were made since.
        pub notes: Vec<String>,
        /// The prompt that leaves the conversation, for the composer.
        pub prompt: Option<String>,
        /// Set once the plan is applied.
        pub restore_id: Option<String>,
    }

    pub struct PlannedFile {
        pub path: String,
        pub action: FileAction,
        pub doubtful: bool,
        pub suggested: Choice,
        /// Who changed it, or why it conflicts, in a sentence.
        pub story: String,
        /// Why it is doubtful. Files with the same `group` take one choice.
        pub doubt: Option<Doubt>,
        /// Whether the choice `partial` is on offer.
        pub partial: bool,
    }

    #[derive(Copy, Eq)]
    pub enum FileAction {
        Revert,
        Recreate,
        Delete,
        Merge,
        Conflict,
    }

    pub struct Doubt {
        pub group: String,
        pub command: String,
        pub why: String,
    }

    /// Names the diff from a file as it is to what `choice` would make of it, in the latest preview.
    pub struct PlannedFileRef {
        pub session_id: String,
        pub plan_id: String,
        pub path: String,
        pub choice: Choice,
    }

    pub struct RestoreMarker {
        pub restore_id: String,
        /// Milliseconds since the Unix epoch.
        pub at: i64,
        /// What happened, such as "Restored to checkpoint 2".
        pub title: String,
        pub files: usize,
        /// The prompts of the turns that were dropped here.
        pub dropped: Vec<String>,
        /// Conflicts that were left as they were.
        pub conflicts: Vec<String>,
        /// The checkpoint to preview, with the scope `revisit_scope`, to look at those conflicts again.
        pub checkpoint_id: Option<String>,
        pub revisit_scope: Scope,
    }
}
