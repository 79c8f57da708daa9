//! What a session changed, committing it, and what checkpoints cover.

mod commit;

pub use self::commit::*;
use crate::*;

methods! {
    ListChanges = "_belay/changes/list": ChangesQuery => Changes;
    ListChangedFiles = "_belay/changes/files": ChangesRef => ChangedFiles;
    DiffChange = "_belay/changes/diff": ChangeRef => FileDiff;
    /// The unchanged lines between hunks.
    ReadChangedFile = "_belay/changes/lines": LinesRef => Lines;
    ListUncommitted = "_belay/commit/status": SessionRef => Uncommitted;
    /// Asks the session's model, with no tools. Changes nothing.
    DraftCommit = "_belay/commit/draft": CommitFiles => CommitMessage;
    /// Commits those files whole, as they are on disk. Whatever else is staged stays staged.
    MakeCommit = "_belay/commit/make": Commit => Committed;
    GetStorage = "_belay/storage/get": Empty => Storage;
    CapStorage = "_belay/storage/cap": StorageCap => Storage;
    /// Expires every checkpoint.
    ClearStorage = "_belay/storage/clear": Empty => Storage;
}

wire! {
    pub struct ChangedFile {
        /// Relative to the project, with `/`; absolute outside it.
        pub path: String,
        pub kind: ChangeKind,
        pub by_command: bool,
        /// Absent for what is not text, and in very long lists.
        pub lines: Option<LineCounts>,
    }

    #[derive(Copy, Eq)]
    pub enum ChangeKind {
        Created,
        Modified,
        Deleted,
    }

    #[derive(Copy, Default, Eq)]
    pub struct LineCounts {
        pub added: usize,
        pub removed: usize,
    }

    pub struct FileDiff {
        pub path: String,
        pub lines: LineCounts,
        pub hunks: Vec<Hunk>,
        /// What the hunks do not show, such as "Binary file, 12 kB".
        pub note: Option<String>,
    }

    pub struct Hunk {
        /// The numbers, from 1, of the hunk's first line on each side.
        pub old_start: usize,
        pub new_start: usize,
        /// Each starts with a mark: space, `+`, `-`, or `=` for a line of the user's that a restore keeps.
        pub lines: Vec<String>,
        /// Only in an answer to `_belay/changes/diff`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub now: Option<HunkNow>,
    }

    /// What has become of a hunk in the file as it is on disk.
    pub struct HunkNow {
        pub fate: HunkFate,
        /// Where its first line is now, from 1.
        pub line: usize,
        /// Names it in a restore. Absent if it can be taken back only with the whole file.
        pub id: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum HunkFate {
        Standing,
        EditedSince,
        TakenBack,
    }

    #[ts(optional_fields)]
    pub struct ChangesQuery {
        pub session_id: String,
        /// Lists no more than this many of the first files, and of the latest turns.
        pub most: Option<usize>,
    }

    /// The net effect of a session on its files, restores included.
    pub struct Changes {
        pub files: Vec<ChangedFile>,
        pub file_count: usize,
        /// Set if `most` left out the turns before this checkpoint.
        pub turns_from: Option<String>,
        /// The turns of the present conversation that changed files.
        pub turns: Vec<TurnChanges>,
        /// What the latest turn changed, unless it was undone.
        pub last_turn: Vec<ChangedFile>,
        /// The `toolCallId` of each run of a spec's task that stands undone.
        pub undone_tasks: Vec<String>,
    }

    pub struct TurnChanges {
        pub checkpoint_id: String,
        pub files: usize,
        pub undone: bool,
        /// Its contents were pruned, so its files cannot be restored.
        pub expired: bool,
    }

    /// Names a file's diff: over one call, one turn or, with neither, the session.
    #[ts(optional_fields)]
    pub struct ChangeRef {
        pub session_id: String,
        pub path: String,
        pub checkpoint_id: Option<String>,
        pub tool_call_id: Option<String>,
    }

    /// Names the changes of one call, one turn or, with neither, the session.
    #[ts(optional_fields)]
    pub struct ChangesRef {
        pub session_id: String,
        pub checkpoint_id: Option<String>,
        pub tool_call_id: Option<String>,
    }

    pub struct ChangedFiles {
        pub files: Vec<ChangedFile>,
    }

    /// Names lines on the new side of a diff.
    pub struct LinesRef {
        #[serde(flatten)]
        pub change: ChangeRef,
        /// From 1.
        pub start: usize,
        pub count: usize,
    }

    pub struct Lines {
        pub lines: Vec<String>,
    }

    pub struct Coverage {
        pub state: CoverageState,
        /// How many files are covered so far.
        pub files: usize,
        /// Why coverage is reduced, or what failed.
        pub reason: Option<String>,
        pub uncovered: Vec<Uncovered>,
    }

    #[derive(Copy, Eq)]
    pub enum CoverageState {
        Capturing,
        Full,
        /// Some files could not be captured.
        Partial,
        /// Only the edit tools' writes are certain to be covered.
        Reduced,
        Failed,
    }

    pub struct Uncovered {
        pub path: String,
        pub reason: String,
    }

    /// The space that checkpoints take.
    pub struct Storage {
        pub used_bytes: u64,
        pub cap_bytes: u64,
    }

    pub struct StorageCap {
        pub cap_bytes: u64,
    }
}
