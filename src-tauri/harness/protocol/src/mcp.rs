//! MCP servers, as the project's set-up shows and steers them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::*;

methods! {
    ListMcpServers = "_belay/mcp/list": SessionRef => McpServerList;
    AddMcpServer = "_belay/mcp/add": NewMcpServer => McpServerList;
    /// Sets `disabled` in the server's file.
    SwitchMcpServer = "_belay/mcp/switch": McpSwitch => McpServerList;
    RestartMcpServer = "_belay/mcp/restart": McpServerRef => McpServerList;
    SignInMcpServer = "_belay/mcp/signIn": McpServerRef => McpSignIn;
    SignOutMcpServer = "_belay/mcp/signOut": McpServerRef => McpServerList;
}

wire! {
    /// The servers in force. One that waits for the user's trust is in the set-up's report only.
    pub struct McpServerList {
        pub servers: Vec<McpStatus>,
    }

    pub struct McpStatus {
        pub name: String,
        /// The file that names it. None for one that the client passed in.
        pub path: Option<String>,
        /// Its command line or URL, as written: no variable is expanded.
        pub target: String,
        pub state: McpState,
        /// One line on why it failed or needs a sign-in, or on what is amiss although it is ready.
        pub error: Option<String>,
        /// The end of what it wrote to its standard error.
        pub log: String,
        /// Belay holds a token for it, so it can be signed out of.
        pub signed_in: bool,
        /// Until it is ready, those of its last connection.
        pub tools: Vec<McpTool>,
        /// Its prompts' slash commands, without the slash.
        pub prompts: Vec<String>,
        /// What its listed tools add to each request, as an estimate.
        pub tokens: u64,
    }

    #[derive(Copy, Eq)]
    pub enum McpState {
        /// Switched off in its file.
        Off,
        Starting,
        Ready,
        NeedsSignIn,
        Failed,
    }

    pub struct McpTool {
        /// The server's own name for it. Rules call it `server/name`.
        pub name: String,
        pub description: String,
        pub offer: McpOffer,
        /// Why it was set aside.
        pub problem: Option<String>,
    }

    /// How a new conversation gets at a tool.
    #[derive(Copy, Eq)]
    pub enum McpOffer {
        /// Its definition is in each request.
        Listed,
        /// The definitions would take too much of the window, so the model looks it up.
        OnDemand,
        /// Model providers reject its schema, so the model looks it up.
        SetAside,
        /// It is in `disabledTools`.
        Disabled,
    }

    pub struct McpServerRef {
        pub session_id: String,
        pub name: String,
    }

    pub struct McpSwitch {
        pub session_id: String,
        pub name: String,
        pub on: bool,
    }

    pub struct NewMcpServer {
        pub session_id: String,
        pub name: String,
        /// Save it for every project, rather than in this one.
        pub global: bool,
        pub target: McpTarget,
    }

    /// Values are saved as they are, so a secret belongs in a variable: `${NAME}`.
    #[serde(tag = "kind")]
    pub enum McpTarget {
        Command { command: String, args: Vec<String>, env: BTreeMap<String, String> },
        Url { url: String, headers: BTreeMap<String, String> },
    }

    pub struct McpSignIn {
        /// For the client to open in a browser. The server restarts once the browser comes back.
        pub url: String,
    }

    /// A server's question in the middle of a call. `allow_once` accepts, with `values`; `reject_once` declines.
    pub struct Form {
        pub server: String,
        pub message: String,
        /// A web page to visit instead of fields. Show the whole address, and open it only when the user accepts.
        pub url: Option<String>,
        pub fields: Vec<FormField>,
        /// The question as MCP words it, for clients that draw their own form.
        #[serde(skip)]
        pub request: Value,
    }

    pub struct FormField {
        /// Its key in the answer's `values`.
        pub name: String,
        pub label: String,
        pub description: Option<String>,
        pub kind: FieldKind,
        pub required: bool,
        /// For `one` and `several`: each value, with its label.
        pub choices: Vec<(String, String)>,
        #[ts(type = "string | number | boolean | string[] | null")]
        pub default: Value,
    }

    /// `one` is answered with a string, and `several` with a list of them.
    #[derive(Copy, Eq)]
    pub enum FieldKind {
        Text,
        Number,
        Integer,
        Boolean,
        One,
        Several,
    }
}
