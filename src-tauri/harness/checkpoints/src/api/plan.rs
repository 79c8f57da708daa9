//! A revert, before it happens. The preview shows these very values.

use std::{collections::HashMap, fmt, sync::Arc};

use crate::{ChangeSetId, Doubt, Uncovered, revert::plan::Detail};

/// What reverting some change sets would do to the disk as it is now.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Equal for as long as the plan is still true.
    pub id: String,
    /// Sorted by path. Folders are handled too, but not listed.
    pub files: Vec<PlannedFile>,
    pub uncovered: Vec<Uncovered>,
    pub notes: Notes,
    pub(crate) detail: Arc<Detail>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedFile {
    /// Relative to the folder with `/`, or absolute outside it.
    pub path: String,
    pub action: Action,
    /// The change sets that touched it, oldest first.
    pub sets: Vec<ChangeSetId>,
    /// Someone or something outside those change sets has changed it since.
    pub edited_since: bool,
    /// The gravest doubt, and the change set that it belongs to.
    pub doubt: Option<(Doubt, ChangeSetId)>,
    /// `Keep` or `Revert`. A conflict is always `Keep`.
    pub suggested: Choice,
    /// The walk met its conflict midway, so [`Choice::Partial`] is on offer.
    pub has_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Revert,
    Recreate,
    Delete,
    Merge,
    Conflict(Conflict),
}

/// Why a path cannot be reverted without a choice. `Display` gives a phrase for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    /// Both sides changed the same or neighbouring lines.
    Overlap,
    /// Changed since, and not text, or too large to merge.
    Binary,
    /// Created by the change sets and edited since.
    Edited,
    /// Deleted since.
    Deleted,
    /// Deleted by the change sets, and the name is in use again.
    Recreated,
    /// A file, link or folder has become another of the three.
    KindChanged,
    /// Content moved between it and a path that conflicts.
    Move,
    /// Changed since, on another git branch.
    BranchSwitched,
    /// A folder with contents, a link or something uncaptured is in the way. Even `Revert` leaves it.
    Blocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Keep,
    /// Also takes a doubtful change, and forces a conflict: in text, only the conflicting hunks.
    Revert,
    /// The state that the walk had reached when it met the conflict.
    Partial,
}

/// Choices by path. A path without one follows its suggestion.
pub type Choices = HashMap<String, Choice>;

/// Facts that the preview should mention.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// Git's HEAD names another commit than before the oldest change set. Git's own state is never reverted.
    pub head_moved: bool,
    /// The branch then and the branch now, if they differ.
    pub branch_switched: Option<(String, String)>,
    /// Change sets that were asked for but have expired.
    pub expired: Vec<ChangeSetId>,
    /// Other owners with later change sets on the planned paths.
    pub later_owners: Vec<String>,
    /// Other owners that hold the oldest of these change sets too, through [`Store::inherit`](crate::Store::inherit).
    pub shared_with: Vec<String>,
    /// Change sets that an earlier revert took back, and that this plan brings back.
    pub brings_back: Vec<ChangeSetId>,
}

/// The two sides of a planned file's diff. `None` means that no file is there; a link gives its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    pub now: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Plan {
    /// The choices for a caller that showed no preview: every doubtful path is kept.
    pub fn keep_doubtful(&self) -> Choices {
        let doubtful = self.files.iter().filter(|file| file.doubt.is_some());
        doubtful.map(|file| (file.path.clone(), Choice::Keep)).collect()
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Conflict::Overlap => "the same lines were edited since",
            Conflict::Binary => "changed since, and cannot be merged as text",
            Conflict::Edited => "edited since it was created",
            Conflict::Deleted => "deleted since",
            Conflict::Recreated => "a new file has taken its name",
            Conflict::KindChanged => "no longer the same kind of file",
            Conflict::Move => "the other half of its move conflicts",
            Conflict::BranchSwitched => "changed since, on another git branch",
            Conflict::Blocked => "something that cannot be replaced is in the way",
        })
    }
}
