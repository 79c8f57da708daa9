//! All saved sessions, across projects: the list, search and export.

mod worktree;

pub use self::worktree::*;
use crate::*;

methods! {
    /// From now on the client gets [`LIBRARY_CHANGED`]. Ask before listing, and nothing is missed.
    WatchLibrary = "_belay/library/watch": Empty => Empty;
    SearchLibrary = "_belay/library/search": LibraryQuery => LibraryMatches;
    /// Renames, pins or archives.
    ArrangeSession = "_belay/session/arrange": Arrangement => SessionSummary;
    ExportSession = "_belay/session/export": SessionRef => Export;
    ReadBranch = "_belay/session/branch": SessionRef => GitBranch;
    /// Looks for a project whose folder is missing beside where it was.
    FindProject = "_belay/project/find": ProjectRef => FoundProject;
    /// Points the sessions of a project whose folder is missing at its new place.
    MoveProject = "_belay/project/move": ProjectMove => ProjectRef;
    OfferWorktree = "_belay/worktree/offer": ProjectRef => WorktreeOffer;
    /// Runs nothing. The answer's `prompt` is the set-up command, as `!command`, for the client to send.
    CreateWorktree = "_belay/worktree/create": NewWorktree => NewSession;
    InspectWorktree = "_belay/worktree/status": SessionRef => WorktreeStatus;
    /// Writes nothing. The choice `revert` takes a file's change, and `keep` leaves the project's file as it is.
    PreviewMerge = "_belay/worktree/preview": MergeRequest => RestorePlan;
    DiffMerge = "_belay/worktree/diff": PlannedFileRef => FileDiff;
    ApplyMerge = "_belay/worktree/apply": MergeRequest => RestorePlan;
}

/// The notification that carries a [`LibraryChange`].
pub const LIBRARY_CHANGED: &str = "_belay/library/changed";

wire! {
    /// Also `_meta.belay` of each entry of `session/list`.
    pub struct SessionSummary {
        pub id: String,
        /// The project's folder.
        pub project: String,
        pub worktree: Option<WorktreeSummary>,
        /// A session with no prompt yet has none.
        pub title: Option<String>,
        /// Whichever process drives it.
        pub status: Status,
        /// The session that this one was rewound from.
        pub origin: Option<String>,
        /// Milliseconds since the Unix epoch.
        pub updated_at: i64,
        pub pinned: bool,
        pub archived: bool,
        pub tour: bool,
        /// The project is a clone that its host made, and goes with its last session.
        pub cloud: bool,
        /// The project's folder is not where it was.
        pub folder_missing: bool,
    }

    pub struct WorktreeSummary {
        pub folder: String,
        pub branch: String,
    }

    /// `_meta.belay` of `session/new`.
    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct NewSessionMeta {
        /// Lists and keeps it even if it never gets a prompt. For a client that reuses such sessions.
        pub keep: bool,
    }

    #[derive(Default)]
    pub struct LibraryChange {
        pub sessions: Vec<SessionSummary>,
        /// The ids of those that have left the list.
        pub removed: Vec<String>,
    }

    /// What is absent stays as it is.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct Arrangement {
        pub session_id: String,
        pub title: Option<String>,
        pub pinned: Option<bool>,
        pub archived: Option<bool>,
    }

    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct LibraryQuery {
        /// Words, all of which must be in one message or call, in any order and letter case. None is special.
        pub query: String,
        /// One project's folder. All projects if absent.
        pub project: Option<String>,
        pub cursor: Option<String>,
    }

    pub struct LibraryMatches {
        /// The most recently used first.
        pub sessions: Vec<SessionMatches>,
        /// Ask again with this to search the older sessions. An answer can have this and no matches.
        pub next_cursor: Option<String>,
    }

    pub struct SessionMatches {
        pub session: SessionSummary,
        /// Newest first. Empty if only the title matches.
        pub hits: Vec<Hit>,
        /// The session has earlier ones too.
        pub more: bool,
    }

    pub struct Hit {
        /// The id of its journal entry.
        pub entry: i64,
        pub speaker: Speaker,
        /// Milliseconds since the Unix epoch.
        pub at: i64,
        /// A restore took its turn out of the conversation.
        pub dropped: bool,
        /// One line. Every second piece is a match, and the first is not.
        pub excerpt: Vec<String>,
    }

    #[derive(Copy, Eq)]
    pub enum Speaker {
        User,
        Agent,
        Tool,
    }

    pub struct Export {
        pub file_name: String,
        pub markdown: String,
    }

    pub struct ProjectRef {
        pub folder: String,
    }

    pub struct GitBranch {
        /// None outside a repository.
        pub name: Option<String>,
    }

    pub struct FoundProject {
        pub folder: Option<String>,
    }

    pub struct ProjectMove {
        pub from: String,
        pub to: String,
    }
}
