//! The kinds of model service, and what is usual for each.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// Every variable that may hold a model key. No command should inherit one.
pub const KEY_VARIABLES: &[&str] = &[
    "BELAY_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "OPENAI_API_KEY",
    "OLLAMA_API_KEY",
    "OPENROUTER_API_KEY",
    "GEMINI_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Provider {
    Anthropic,
    OpenAi,
    OpenAiCompatible,
    Ollama,
}

/// A wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    Messages,
    Chat,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::OpenAi, Self::OpenAiCompatible, Self::Ollama];

    /// The name in settings and in `BELAY_PROVIDER`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::OpenAiCompatible => "openai-compatible",
            Self::Ollama => "ollama",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Anthropic => "Anthropic",
            Self::OpenAi => "OpenAI",
            Self::OpenAiCompatible => "OpenAI-compatible",
            Self::Ollama => "Ollama",
        }
    }

    /// Up to and including `/v1`. A compatible server can be anywhere, so it has none.
    pub fn default_base_url(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com/v1"),
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::OpenAiCompatible => None,
            Self::Ollama => Some("http://127.0.0.1:11434/v1"),
        }
    }

    /// Where this provider's key usually is. A compatible server has none: OpenAI's key is not for it.
    pub fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::OpenAi => Some("OPENAI_API_KEY"),
            Self::OpenAiCompatible => None,
            Self::Ollama => Some("OLLAMA_API_KEY"),
        }
    }

    pub(crate) fn api(self) -> Api {
        match self {
            Self::Anthropic => Api::Messages,
            Self::OpenAi | Self::OpenAiCompatible | Self::Ollama => Api::Chat,
        }
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().replace(['_', ' '], "-");
        Self::ALL.into_iter().find(|provider| provider.id().eq_ignore_ascii_case(&name)).ok_or_else(|| {
            // A key pasted in the wrong place must not be repeated.
            let shown = if name.len() <= 20 { format!(" {name:?}") } else { String::new() };
            let known = Self::ALL.map(Self::id).join(", ");
            Error::new(ErrorKind::Settings, format!("Unknown provider{shown}. Use one of: {known}."))
        })
    }
}

impl TryFrom<String> for Provider {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Provider> for &str {
    fn from(provider: Provider) -> Self {
        provider.id()
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
