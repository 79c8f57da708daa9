//! The words that a rule is made of, under Kiro's names.

macro_rules! named {
    ($(#[$about:meta])* $name:ident { $($variant:ident = $id:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const EVERY: &[Self] = &[$(Self::$variant,)*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            /// In any letter case.
            pub fn from_id(id: &str) -> Option<Self> {
                Self::EVERY.iter().copied().find(|known| known.id().eq_ignore_ascii_case(id.trim()))
            }
        }
    };
}

named! {
    /// Ordered so that of all the rules that apply, the `max` decides.
    Effect {
        Evaluate = "evaluate",
        Allow = "allow",
        Ask = "ask",
        Deny = "deny",
    }
}

named! {
    /// What a rule is about. The last three are groups.
    Capability {
        FsRead = "fs_read",
        FsWrite = "fs_write",
        Shell = "shell",
        WebFetch = "web_fetch",
        WebSearch = "web_search",
        Diagnostics = "diagnostics",
        Mcp = "mcp",
        Subagent = "subagent",
        Skill = "skill",
        Power = "power",
        Context = "context",
        Workflow = "workflow",
        SandboxNetwork = "sandbox_network",
        Filesystem = "filesystem",
        Builtin = "builtin",
        All = "all",
    }
}

impl Capability {
    /// Whether a rule about `self` is also one about `other`.
    pub fn covers(self, other: Self) -> bool {
        match self {
            Self::Filesystem => matches!(other, Self::FsRead | Self::FsWrite),
            Self::Builtin => !matches!(other, Self::Mcp | Self::SandboxNetwork),
            Self::All => other != Self::SandboxNetwork,
            _ => self == other,
        }
    }
}
