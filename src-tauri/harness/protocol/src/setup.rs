//! A project's setup: what was loaded from `.kiro/` in each scope, what is wrong in it, and whether it is trusted.

use crate::*;

methods! {
    GetSetup = "_belay/setup/get": SessionRef => SetupReport;
    AnswerTrust = "_belay/setup/trust": TrustAnswer => SetupReport;
    /// Fetches a Power and says what it would run. Runs and installs nothing.
    PreviewPower = "_belay/powers/preview": PowerSource => PowerPreview;
    InstallPower = "_belay/powers/install": PowerPreviewRef => SetupReport;
    RemovePower = "_belay/powers/remove": PowerRef => SetupReport;
}

wire! {
    /// Also what `belay check --json` prints. Every path is absolute.
    pub struct SetupReport {
        /// The project's folder.
        pub project: String,
        /// `~/.kiro`, or what replaces it.
        pub global_folder: Option<String>,
        /// `AGENTS.md` too.
        pub steering: Vec<SetupItem>,
        pub skills: Vec<SetupItem>,
        pub prompts: Vec<SetupItem>,
        pub agents: Vec<SetupItem>,
        pub hooks: Vec<SetupHook>,
        /// As configured. Whether one is connected is not known here.
        pub mcp_servers: Vec<SetupItem>,
        pub powers: Vec<SetupItem>,
        /// Only `belay check` fills it. A session has `_belay/spec/list`.
        pub specs: Vec<SetupItem>,
        /// One belongs beside the items with its `path`. A file that gave no item has only its problem.
        pub problems: Vec<SetupProblem>,
        pub trust: Trust,
        /// An estimate of what the setup adds to every request.
        pub tokens: u64,
    }

    pub struct SetupItem {
        pub name: String,
        /// May be empty.
        pub description: String,
        pub path: String,
        /// From 1.
        pub line: Option<u32>,
        pub scope: SetupScope,
        pub state: SetupState,
        /// Why it is in that state, or when it applies: "When a file matches *.sql".
        pub why: String,
        /// An estimate of what it adds to every request.
        pub tokens: u64,
        /// An estimate of what it adds once it is used.
        pub tokens_on_use: u64,
        /// The command line, address or prompt of a hook or a server.
        pub runs: Option<String>,
    }

    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub enum SetupScope {
        Global,
        Project,
    }

    #[derive(Copy, Eq)]
    pub enum SetupState {
        Active,
        /// Waits for a matching file, a command or the model.
        OnDemand,
        /// Waits for the user's trust, in whole or in part.
        Untrusted,
        /// Switched off in its file.
        Disabled,
        /// Another of the same name is used instead.
        Replaced,
    }

    pub struct SetupHook {
        #[serde(flatten)]
        pub item: SetupItem,
        /// Names it to the method that runs a hook.
        pub id: String,
        /// Kiro's name, such as `PreToolUse`.
        pub trigger: String,
        /// It runs only when the user says so.
        pub manual: bool,
    }

    pub struct SetupProblem {
        pub path: String,
        /// From 1.
        pub line: Option<u32>,
        pub cause: String,
    }

    /// What of a project would run, and what the user has said to it.
    pub struct Trust {
        pub state: TrustState,
        pub items: Vec<TrustItem>,
        /// Stands for exactly these items. An answer carries it back.
        pub digest: String,
    }

    #[derive(Copy, Eq)]
    pub enum TrustState {
        /// The project has nothing that would run.
        NotNeeded,
        /// Some item is new, or has changed since the last answer.
        Undecided,
        Trusted,
        Declined,
    }

    pub struct TrustItem {
        pub kind: TrustKind,
        /// Such as `Hook "lint", on PostFileSave`.
        pub title: String,
        /// The exact command, address, prompt or rules. May have several lines.
        pub detail: String,
        pub path: String,
        /// The user has trusted it as it is now, so it is in force.
        pub trusted: bool,
    }

    #[derive(Copy, Eq)]
    pub enum TrustKind {
        Hook,
        Server,
        /// An agent's allow rules and presets.
        Rules,
    }

    pub struct TrustAnswer {
        pub session_id: String,
        /// Of the items that were shown. If they have changed since, trusting them is refused.
        pub digest: String,
        pub trusted: bool,
    }

    pub struct PowerSource {
        pub session_id: String,
        /// An absolute folder, or a git URL. One of GitHub's `/tree/BRANCH/FOLDER` pages will do.
        pub source: String,
    }

    /// A Power that has been fetched, and is not installed yet.
    pub struct PowerPreview {
        /// Stands for the very copy that is described here.
        pub preview_id: String,
        pub name: String,
        pub description: String,
        pub keywords: Vec<String>,
        /// The names of its skills and steering files.
        pub guides: Vec<String>,
        /// The servers that activating it would start.
        pub runs: Vec<TrustItem>,
        /// Their paths are relative to the Power.
        pub problems: Vec<SetupProblem>,
        /// One of this name is installed, and would be replaced.
        pub replaces: bool,
    }

    pub struct PowerPreviewRef {
        pub session_id: String,
        pub preview_id: String,
    }

    pub struct PowerRef {
        pub session_id: String,
        pub name: String,
    }
}
