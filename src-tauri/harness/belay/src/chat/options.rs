//! The flags of `belay chat`. Those that Kiro's command line has mean the same here.

use clap::{Args, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  belay chat                                    Work in this folder
  belay chat --resume                           Go on with its latest session
  belay chat --no-interactive \"Explain src/\"    Print one answer; whatever would ask is denied
  belay chat --sandbox < task.md                Let it edit, and run commands in the sandbox
  belay chat --trust-tools=write --output-format stream-json \"Fix the typos\"
  belay chat --repo https://github.com/acme/widgets --setup \"npm ci\" \"Fix the date test\"

Exit codes: 0 done, 1 failed, 3 a required MCP server did not start, 4 no such agent, 130 interrupted.";

#[derive(Args, Clone)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The first prompt. Without one, piped input is the prompt
    pub prompt: Option<String>,
    /// Answer one prompt and exit. Implied when input or output is no terminal
    #[arg(long)]
    pub no_interactive: bool,
    /// Continue this folder's latest session
    #[arg(short, long, conflicts_with = "resume_id")]
    pub resume: bool,
    /// Continue a session, given its id or the start of it
    #[arg(long, value_name = "ID")]
    pub resume_id: Option<String>,
    /// A custom agent
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// One of the models that `belay auth` lists, or auto
    #[arg(long)]
    pub model: Option<String>,
    /// How hard the model thinks, such as low, medium or high
    #[arg(long, value_name = "LEVEL")]
    pub effort: Option<String>,
    /// For this session only
    #[arg(long, value_parser = ["supervised", "autopilot", "plan"])]
    pub mode: Option<String>,
    /// Use autopilot, stop if its sandbox cannot start, and let no command leave it
    #[arg(long, conflicts_with = "mode")]
    pub sandbox: bool,
    /// Approve every call that would ask. Deny rules and blocking hooks still hold
    #[arg(short = 'a', long)]
    pub trust_all_tools: bool,
    /// Approve these: tool ids, read, write, shell, @builtin, @SERVER, @SERVER/TOOL, wildcards
    #[arg(long, value_name = "TOOLS", value_delimiter = ',')]
    pub trust_tools: Vec<String>,
    /// Trust the project's own hooks, MCP servers and allow rules, as they are now
    #[arg(long)]
    pub trust_project: bool,
    /// Wait up to 30 seconds for the MCP servers, and stop if one does not start
    #[arg(long)]
    pub require_mcp_startup: bool,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    #[arg(help = "stream-json prints the run as JSON Lines, and implies --no-interactive", hide_default_value = true)]
    pub output_format: OutputFormat,
    #[command(flatten)]
    _engine: Engine,
    #[command(flatten)]
    pub cloud: super::cloud::Cloud,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    StreamJson,
}

// Scripts written for Kiro choose among its engines. Belay has one.
#[derive(Args, Clone)]
struct Engine {
    #[arg(long = "v2", alias = "v3", hide = true)]
    _version: bool,
    #[arg(long = "agent-engine", hide = true)]
    _name: Option<String>,
}

impl Options {
    /// Whether the agent works on this computer.
    pub fn runs_here(&self) -> bool {
        !self.resume_id.as_deref().is_some_and(super::harness::is_remote)
    }
}
