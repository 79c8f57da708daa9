//! Sessions in git worktrees of their own, and bringing their work back.

use std::collections::BTreeMap;

use crate::*;

wire! {
    pub struct WorktreeOffer {
        /// Why the project cannot have a worktree.
        pub problem: Option<String>,
        /// The command that the user last gave for this project, or nothing.
        pub set_up: String,
    }

    #[ts(optional_fields)]
    pub struct NewWorktree {
        /// The project's.
        pub folder: String,
        /// Replaces the project's set-up command.
        pub set_up: Option<String>,
    }

    #[derive(Default)]
    pub struct WorktreeStatus {
        /// The first hundred files whose changes the project lacks.
        pub unmerged: Vec<String>,
        pub unmerged_count: usize,
        /// What cannot be compared, such as ignored folders.
        pub uncovered: Vec<Uncovered>,
        /// Another session works in it too, so it outlives this one.
        pub shared: bool,
        pub can_undo: bool,
    }

    #[ts(optional_fields)]
    pub struct MergeRequest {
        pub session_id: String,
        /// Takes the last merge out of the project again.
        pub undo: Option<bool>,
        /// From the preview. With it, a plan that is no longer true is refused.
        pub plan_id: Option<String>,
        pub choices: Option<BTreeMap<String, Choice>>,
    }

    /// `_meta.belay` of `session/delete`.
    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct DeleteMeta {
        /// Deletes it even if its worktree holds work that the project lacks.
        pub discard_work: bool,
    }
}
