//! What fills the context window, what it costs, and what the user adds to it.

use crate::wire;

wire! {
    /// `_meta.belay` of `usage_update`. The parts are estimates, scaled to add up to `used`.
    #[derive(Default)]
    pub struct UsageMeta {
        /// The provider has not counted the conversation as it now stands.
        pub estimated: bool,
        /// Neither the server nor the user gave the window's size.
        pub size_assumed: bool,
        pub instructions: u64,
        pub steering: u64,
        pub mcp_tools: u64,
        pub conversation: u64,
        pub tool_results: u64,
        /// The percentage of the window at which compaction starts, unless it is switched off.
        pub compacts_at: Option<u8>,
        /// Of the whole session: dropped turns, summaries and titles too.
        pub spend: Spend,
    }

    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct Spend {
        /// Tokens sent, cached or not.
        pub input: u64,
        /// The part of `input` that was read from the cache.
        pub cached: u64,
        pub output: u64,
        /// In US dollars, if any of the models had a known price.
        pub cost: Option<f64>,
    }

    /// A file, folder or image that came with a prompt.
    pub struct Attachment {
        pub name: String,
        pub kind: AttachmentKind,
    }

    #[derive(Copy, Eq)]
    pub enum AttachmentKind {
        File,
        Folder,
        Image,
    }

    /// An attachment with all that it takes to send it.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Enclosure {
        /// A file, folder or image, absolute or relative to the project. A folder's ends in `/`.
        Path { path: String },
        /// Pasted text, or an editor's buffer.
        Text { name: String, text: String },
        /// `data` is base64.
        Image { mime_type: String, data: String },
    }

    /// A message as the user wrote it.
    pub struct Written {
        pub text: String,
        pub attachments: Vec<Enclosure>,
    }

    pub struct FileQuery {
        pub session_id: String,
        pub query: String,
    }

    pub struct FileMatches {
        /// The best first. Relative to the project; a folder ends in `/`.
        pub paths: Vec<String>,
    }

    /// A message for a turn that is running.
    #[ts(optional_fields)]
    pub struct Steer {
        pub session_id: String,
        pub message: String,
        /// Wait for the turn's end and start a new one, instead of entering at the next tool boundary.
        pub after_turn: Option<bool>,
        pub attachments: Option<Vec<Enclosure>>,
    }

    pub struct Steered {
        /// False if no turn is running: send the message as a prompt.
        pub queued: bool,
        pub message_id: Option<String>,
    }

    pub struct SteeringCleared {
        pub cleared: bool,
        pub message_ids: Vec<String>,
    }

    /// It waits until it enters the conversation. One that a stopped turn or harness left behind waits for the user.
    pub struct QueuedMessage {
        pub id: String,
        pub text: String,
        pub after_turn: bool,
        /// It enters no turn until it is edited.
        pub held: bool,
        pub attachments: Vec<Enclosure>,
    }

    /// Changes a waiting message. Fails if it has already entered the conversation.
    #[ts(optional_fields)]
    pub struct QueueEdit {
        pub session_id: String,
        pub message_id: String,
        /// Absent withdraws the message.
        pub text: Option<String>,
        pub after_turn: Option<bool>,
    }

    pub struct Compacted {
        pub success: bool,
    }

    /// A command that was left running in the background.
    pub struct Job {
        pub id: u32,
        pub command: String,
        pub running: bool,
    }

    pub struct JobList {
        pub jobs: Vec<Job>,
    }

    pub struct JobRef {
        pub session_id: String,
        pub job_id: u32,
    }

    pub struct JobOutput {
        /// The end of what it has printed.
        pub text: String,
    }
}
