//! A session's life as its clients see it.

use crate::*;

methods! {
    ListJobs = "_belay/jobs/list": SessionRef => JobList;
    ReadJob = "_belay/jobs/output": JobRef => JobOutput;
    StopJob = "_belay/jobs/stop": JobRef => JobList;
    /// For `@` mentions. Send the chosen ones as `resource_link` blocks.
    FindFiles = "_belay/files/find": FileQuery => FileMatches;
    SteerSession = "_session/steer": Steer => Steered;
    ClearSteering = "_session/steer/clear": SessionRef => SteeringCleared;
    EditQueue = "_belay/queue/edit": QueueEdit => Empty;
    /// During a turn, it happens before the next request.
    CompactSession = "_kiro/session/compact": SessionRef => Compacted;
}

/// The notification that carries a [`SessionEvent`].
pub const SESSION_EVENT: &str = "_belay/session/event";

wire! {
    /// `clientCapabilities._meta.belay`: the extensions that a client understands.
    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct ClientExtensions {
        /// It takes session events, and wants its own prompts echoed and diffs as hunks.
        pub events: bool,
        /// It answers `_belay/key/get`.
        pub keys: bool,
    }

    pub struct SessionEvent {
        pub session_id: String,
        pub event: Event,
    }

    /// What ACP has no `session/update` for. Events and updates arrive in one order.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Event {
        /// Sent on each change, and at the end of each replay.
        Status { status: Status, title: Option<String>, folder: String },
        /// Forget the timeline: a replay follows. Every `session/load` starts with one.
        Reset,
        /// The replay is of the newest page only. This and `saved` go to clients that asked for pages.
        Page(PageStart),
        /// What has come since the last of these is this entry. An `abridged` call lacks its output and its diff's lines.
        Saved { entry: i64, abridged: bool },
        /// The replay is complete.
        Replayed,
        /// More output of a running command. The call's last update replaces all of it.
        Output { tool_call_id: String, text: String },
        /// The request failed and is sent again after the wait. What was streamed of `message_id` is void.
        Retrying { message_id: String, attempt: u32, wait_ms: u64, reason: String },
        /// A turn ended in another way than with a finished answer.
        Stopped { cause: StopCause, message: String },
        /// Files that changed outside any of the session's calls.
        UserEdited { paths: Vec<String>, more: usize },
        /// A Restore, Undo or Redo happened at this point of the timeline.
        Restored(RestoreMarker),
        /// The answer to `_belay/changes/list` is out of date.
        ChangesMoved,
        /// The answer to `_belay/mcp/list` is out of date. `problem` is set if a server has just failed.
        McpMoved { problem: Option<String> },
        Coverage(Coverage),
        /// Something that the user must know, such as a failed capture.
        Problem { message: String },
        /// The rules and ignore files that cannot be read. Sent when that changes.
        RuleProblems { problems: Vec<String> },
        /// The messages that wait, in order. Sent on each change, and with each replay.
        Queue { messages: Vec<QueuedMessage> },
        /// From here on, this model answers. `why` is given if Auto chose it.
        ModelChosen { model: String, why: Option<String> },
        /// The model was given a steering file, and why.
        Loaded { label: String },
        /// One request of the latest turn.
        Spent(Spend),
        /// A summary is being written. `compacted`, `problem` or the turn's end follows.
        Compacting,
        /// From here on, the model reads `summary` in place of the older conversation. Sizes are in tokens.
        Compacted { summary: String, before: u64, after: u64 },
        /// How many tasks are done of the spec that is being run. A `total` of 0 means that the run is over.
        Progress { done: usize, total: usize },
        TaskMarked(TaskMarked),
        /// The session was deleted or closed.
        Closed,
    }

    #[derive(Copy, Default, Eq)]
    pub enum Status {
        #[default]
        Idle,
        Working,
        NeedsYou,
        Failed,
    }

    #[derive(Copy, Eq)]
    pub enum StopCause {
        Cancelled,
        /// The harness ended in mid-turn.
        Interrupted,
        Failed,
        OutputLimit,
        RequestLimit,
        /// The agent was going round in circles.
        Looping,
        Refused,
    }

    /// `_meta.belay` of the answers to `session/new`, `session/load` and `session/resume`.
    pub struct OpenedMeta {
        /// The folder's real path.
        pub folder: String,
        /// The session plays the recorded tour, with no model.
        pub tour: bool,
    }

    /// `_meta.belay` of a `user_message_chunk`, which always holds a whole prompt.
    pub struct PromptMeta {
        pub checkpoint_id: String,
        /// Milliseconds since the Unix epoch.
        pub at: i64,
        /// It entered a running turn, so it is no checkpoint.
        pub steered: bool,
        pub attachments: Vec<Attachment>,
    }

    /// `_meta.belay` of `tool_call`, `tool_call_update` and a permission request's `toolCall`. Each replaces the last.
    ///
    /// The call's `content` holds, as text, a command's output or the reason for a failure.
    #[derive(Default)]
    #[serde(default)]
    pub struct CallMeta {
        /// The tool's id, such as `read_file`.
        pub tool: String,
        /// The path, query or command line.
        pub subject: String,
        /// Where a command runs, if not in the project's own folder.
        pub folder: Option<String>,
        /// The result in a few words, such as "9 matches".
        pub summary: Option<String>,
        /// What an edit changes.
        pub diff: Option<FileDiff>,
        pub exit_code: Option<i32>,
        pub duration_ms: Option<u64>,
        /// The first hundred files that a command changed.
        pub changed: Vec<ChangedFile>,
        pub changed_count: usize,
        /// Why the call did not run to its end, unless it simply failed.
        pub halted: Option<Halt>,
        /// The `invoke_sub_agent` call whose subagent made this one.
        pub parent: Option<String>,
        /// Set if this is no call of the model's but a hook's run. `subject` is its command or its prompt.
        pub hook: Option<HookRun>,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub spec: Option<SpecStep>,
        /// The command ran inside the sandbox.
        pub sandboxed: bool,
        /// The rule that refused it.
        pub denied_by: Option<Rule>,
        /// What the user wrote when denying it, or answered to a question.
        pub note: Option<String>,
    }

    pub struct HookRun {
        pub name: String,
        pub trigger: String,
    }

    #[derive(Copy, Eq)]
    pub enum Halt {
        /// By the user.
        Denied,
        /// By a rule or the mode. The call's `content` says why.
        Refused,
        NotStarted,
        Interrupted,
        TimedOut,
    }

    /// `data` of an error. Its `message` is one line, fit to show.
    pub struct Failure {
        pub code: FailureCode,
        /// The prompt never entered the conversation, so the client should offer it again.
        pub prompt_withdrawn: bool,
        /// The message with its line breaks, if it quotes a program's output.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub whole: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum FailureCode {
        /// No model is set up.
        NoModel,
        /// The key is missing or wrong.
        Key,
        /// The model's server cannot be reached, or failed.
        Model,
        /// Another host cannot be reached.
        Host,
        /// Its token is missing or wrong.
        HostToken,
        Folder,
        UnknownSession,
        /// A turn is running, here or in another process.
        Busy,
        /// Files changed since the preview.
        StalePlan,
        Storage,
        Invalid,
    }

    pub struct SessionRef {
        pub session_id: String,
    }

    /// A session made by the harness, to be opened with `session/load`.
    pub struct NewSession {
        pub session_id: String,
        pub cwd: String,
        /// What to put in the composer.
        pub prompt: String,
    }
}
