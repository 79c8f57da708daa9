//! Specs: their documents and tasks, and the work that can be done on one.

use crate::*;

methods! {
    ListSpecs = "_belay/spec/list": SessionRef => SpecList;
    GetSpec = "_belay/spec/get": SpecRef => Spec;
    ReadSpecDocument = "_belay/spec/document": SpecDocumentRef => SpecText;
    /// Answers as soon as the revision is another than the one given, or else after ten seconds.
    WatchSpecs = "_belay/spec/watch": SpecWatch => SpecRevision;
    /// A turn, as `session/prompt` is: it answers when the work has ended.
    StartSpecWork = "_belay/spec/start": SpecStart => Empty;
    ResolveSpecSession = "_kiro/spec/resolveSession": KiroSpecSession => SessionRef;
    /// Answers at once. The turn then streams.
    InvokeSpec = "_kiro/spec/invoke": KiroSpecCall => KiroExecution;
    GetTaskStatuses = "_kiro/spec/getTaskStatuses": KiroTasksRef => KiroTasks;
}

/// The notification that tells a client without session events of a [`TaskMarked`].
pub const TASK_STATUS_CHANGED: &str = "_kiro/spec/taskStatusChanged";

wire! {
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum SpecWork {
        /// With no name, one is made from the description.
        Create { description: String, workflow: SpecWorkflow, name: Option<String> },
        /// Writes or revises a document, by default the first that is missing, then goes on to those after it.
        Write { name: String, document: Option<String>, feedback: Option<String> },
        /// Looks for gaps and contradictions in the requirements.
        Analyze { name: String },
        /// Runs these tasks or groups, by id or number. With none, all. Those that are done are passed over.
        Run { name: String, tasks: Vec<String>, optional: bool },
    }

    #[derive(Copy, Eq)]
    pub enum SpecWorkflow {
        RequirementsFirst,
        DesignFirst,
        Bugfix,
        Quick,
    }

    pub struct SpecStart {
        pub session_id: String,
        pub work: SpecWork,
    }

    #[ts(optional_fields)]
    pub struct SpecRef {
        pub session_id: String,
        pub name: String,
        /// The digests of the batches of tasks that the client has, and that are left out of the answer.
        pub known: Option<Vec<String>>,
    }

    pub struct SpecList {
        pub specs: Vec<SpecSummary>,
    }

    pub struct SpecSummary {
        pub name: String,
        /// Groups do not count, nor do optional tasks that are not done.
        pub done: usize,
        pub total: usize,
        /// In the order of writing.
        pub documents: Vec<SpecDocument>,
        /// The session that is working on it now.
        pub busy_in: Option<String>,
        pub problems: Vec<SetupProblem>,
    }

    pub struct SpecDocument {
        /// Such as `design.md`.
        pub file: String,
        /// Absolute. Absent until it is written.
        pub path: Option<String>,
    }

    pub struct Spec {
        pub summary: SpecSummary,
        /// In the file's order: each is followed by those under it.
        pub tasks: Vec<SpecTask>,
        /// All the tasks, a few at a time. Empty unless `known` was given.
        pub batches: Vec<TaskBatch>,
        /// The headings of `tasks.md`.
        pub sections: Vec<String>,
        pub requirements: Vec<SpecRequirement>,
    }

    pub struct TaskBatch {
        pub digest: String,
        pub count: usize,
    }

    #[derive(Hash)]
    pub struct SpecTask {
        /// All the text after its box.
        pub id: String,
        pub number: Option<String>,
        pub title: String,
        pub state: TaskState,
        pub optional: bool,
        pub depth: usize,
        /// It is work, not a group.
        pub leaf: bool,
        pub section: Option<usize>,
        /// Markdown.
        pub details: String,
        pub cites: Vec<String>,
        /// Those of `cites` that name no requirement.
        pub unknown: Vec<String>,
        /// Its latest run, in any session of this folder.
        pub run: Option<TaskRun>,
    }

    #[derive(Copy, Eq, Hash)]
    pub enum TaskState {
        NotStarted,
        Queued,
        Running,
        /// Its box says that it was begun, and nothing here is working on it.
        Unfinished,
        Failed,
        Done,
    }

    #[derive(Hash)]
    pub struct TaskRun {
        pub session_id: String,
        pub checkpoint_id: String,
        /// Names the run in the timeline, in a diff and in a restore.
        pub tool_call_id: String,
        pub undone: bool,
        /// Why it failed.
        pub problem: Option<String>,
    }

    pub struct SpecRequirement {
        pub id: String,
        pub text: String,
        /// From 1, in its document.
        pub line: usize,
        /// There are tasks, and none cites it.
        pub uncited: bool,
    }

    pub struct SpecDocumentRef {
        pub session_id: String,
        pub name: String,
        pub file: String,
    }

    pub struct SpecText {
        pub text: String,
    }

    #[ts(optional_fields)]
    pub struct SpecWatch {
        pub session_id: String,
        /// One spec. All, if absent.
        pub name: Option<String>,
        pub revision: Option<String>,
    }

    pub struct SpecRevision {
        pub revision: String,
    }

    /// Marks a call as a task's run or, with no task, as the question that follows a document.
    pub struct SpecStep {
        pub name: String,
        pub task: Option<String>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct KiroSpecSession {
        pub feature_name: Option<String>,
        /// `fresh` or `reuse`.
        pub strategy: Option<String>,
        pub workspace_paths: Vec<String>,
    }

    pub struct KiroSpecCall {
        pub session_id: String,
        pub operation: KiroOperation,
        pub feature_name: Option<String>,
        pub tasks_file_path: Option<String>,
        pub task_id: Option<String>,
        pub user_prompt: Option<String>,
        pub document_type: Option<String>,
        /// Paths of the spec's documents.
        #[serde(default)]
        pub spec_documents: Vec<String>,
    }

    #[derive(Copy, Eq)]
    pub enum KiroOperation {
        CreateSpec,
        GenerateDocument,
        AnalyzeRequirements,
        ExecuteTask,
        RunAllTasks,
    }

    pub struct KiroExecution {
        pub session_id: String,
        pub execution_id: String,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct KiroTasksRef {
        pub session_id: Option<String>,
        pub feature_name: Option<String>,
        pub tasks_file_path: Option<String>,
        pub workspace_paths: Vec<String>,
    }

    /// Belay has changed a task's box.
    pub struct TaskMarked {
        pub session_id: String,
        pub feature_name: String,
        pub task_id: String,
        pub markdown_status: String,
    }

    pub struct KiroTasks {
        pub tasks: Vec<KiroTask>,
    }

    pub struct KiroTask {
        pub task_id: String,
        /// `not_started`, `queued`, `in_progress` or `completed`.
        pub markdown_status: String,
        pub is_leaf: bool,
        pub is_optional: bool,
        pub sub_tasks: Vec<KiroTask>,
    }
}
