//! Approvals, rules and modes. The mode itself is the ACP config option `mode`.

use crate::*;

methods! {
    ListRules = "_kiro/permissions/list": RuleQuery => RuleList;
    ExplainCall = "_kiro/permissions/explain": ExplainRequest => Explanation;
    GetPermissions = "_belay/permissions/get": SessionRef => Permissions;
    AddRules = "_belay/permissions/add": NewRules => Permissions;
    RevokeRule = "_belay/permissions/revoke": RuleRef => Permissions;
    ChoosePreset = "_belay/permissions/preset": PresetChoice => Permissions;
}

wire! {
    #[derive(Copy, Default, Eq)]
    pub enum Mode {
        #[default]
        Supervised,
        Autopilot,
        Plan,
    }

    /// `_meta.belay` of `session/request_permission`.
    ///
    /// Its options have ACP's four kinds; the two "always" ones only if every part has patterns.
    #[derive(Default)]
    pub struct ApprovalMeta {
        /// Why the call needs approval.
        pub reason: String,
        /// What needs it.
        pub parts: Vec<ApprovalPart>,
        /// On autopilot, an approved command runs outside the sandbox. `reason` says why it asks.
        pub outside_sandbox: bool,
        /// This is no approval but the agent's question, in `reason`. Each `allow_once` option is an answer;
        /// the user's own words go in the note of the `reject_once` option, which without a note skips it.
        pub question: bool,
        /// This asks whether to trust the project: `allow_once` does, for good, and `reject_once` declines.
        #[ts(optional)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub trust: Option<crate::Trust>,
        /// This is no approval but an MCP server's question. `reason` says what was wrong with the last answer, if anything.
        #[ts(optional)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub form: Option<crate::Form>,
    }

    pub struct ApprovalPart {
        /// Where it is in the command line, in UTF-16 units.
        pub span: Option<(usize, usize)>,
        pub capability: String,
        /// The command or path that was judged.
        pub resource: String,
        /// The rule that asks or denies. With none, no rule covers this part.
        pub rule: Option<Rule>,
        /// It is a secret, or always asks. Leave to use a tool does not cover it.
        pub guarded: bool,
        /// What an "always" rule could match: the default first, then others.
        pub patterns: Vec<String>,
    }

    /// `_meta.belay` of the answer to `session/request_permission`.
    #[derive(Default)]
    #[serde(default)]
    #[ts(optional_fields)]
    pub struct AnswerMeta {
        /// For the model to read, with a denial.
        pub note: Option<String>,
        /// With an "always" option: where the rules go. `workspace` if absent.
        pub scope: Option<RuleScope>,
        /// With an "always" option: one pattern for each part. Their defaults if absent.
        pub patterns: Option<Vec<String>>,
        /// With an allowing option: the line to run instead. Deny rules still apply to it.
        pub edited_command: Option<String>,
        /// With the acceptance of a form: its fields' values, by name. One that is left out takes its default.
        #[ts(optional, type = "Record<string, string | number | boolean | string[]>")]
        pub values: Option<serde_json::Map<String, serde_json::Value>>,
    }

    /// Where the user can keep a rule.
    #[derive(Copy, Eq)]
    pub enum RuleScope {
        Session,
        /// This project, saved outside it.
        Workspace,
        /// Everywhere.
        User,
    }

    #[derive(Copy, Eq)]
    pub enum Effect {
        Allow,
        Ask,
        Deny,
    }

    pub struct Rule {
        pub id: String,
        pub effect: Effect,
        pub capability: String,
        /// Empty means everything.
        #[serde(rename = "match")]
        pub patterns: Vec<String>,
        pub exclude: Vec<String>,
        /// `kiro` (built in), `administration`, `user`, `workspace`, `repository`, `agent` or `session`.
        pub scope: String,
        /// A file and line, a preset, or "built in".
        pub source: String,
        pub revocable: bool,
    }

    /// All that decides what a session may do.
    pub struct Permissions {
        pub rules: Vec<Rule>,
        /// Files that cannot be read, each with its line and cause. While there is one, calls are refused.
        pub problems: Vec<String>,
        pub presets: Vec<Preset>,
        /// Allow rules on offer for building and testing this project, less those already saved.
        pub toolchains: Vec<Toolchain>,
        /// Why `autopilot` must ask before commands here, if it must.
        pub no_sandbox: Option<String>,
    }

    pub struct Preset {
        pub id: String,
        pub description: String,
        pub on_in: Vec<RuleScope>,
    }

    pub struct Toolchain {
        pub name: String,
        /// Patterns of the `shell` capability.
        pub patterns: Vec<String>,
    }

    pub struct NewRules {
        pub session_id: String,
        pub scope: RuleScope,
        pub effect: Effect,
        pub capability: String,
        pub patterns: Vec<String>,
    }

    pub struct RuleRef {
        pub session_id: String,
        pub rule_id: String,
    }

    pub struct PresetChoice {
        pub session_id: String,
        pub preset: String,
        pub scope: RuleScope,
        pub on: bool,
    }

    #[ts(optional_fields)]
    pub struct RuleQuery {
        pub session_id: String,
        pub scope: Option<String>,
    }

    pub struct RuleList {
        pub rules: Vec<Rule>,
    }

    #[ts(optional_fields)]
    pub struct ExplainRequest {
        pub session_id: String,
        /// Such as `shell`, `fs_read` or `fs_write`. Guessed from `resource` if absent.
        pub capability: Option<String>,
        /// A command line or a path.
        pub resource: String,
    }

    /// What would happen to a call, in the session's present mode.
    pub struct Explanation {
        pub effect: Effect,
        pub reason: String,
        pub is_explicit_ask: bool,
        pub matched_rule: Option<Rule>,
        pub scope: Option<String>,
        pub sandboxed: bool,
        pub parts: Vec<ApprovalPart>,
    }
}
