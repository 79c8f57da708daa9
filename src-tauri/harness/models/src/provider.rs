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
    Gemini,
    OpenRouter,
    Azure,
    Bedrock,
    Ollama,
    LmStudio,
    LlamaCpp,
    Vllm,
    OpenAiCompatible,
}

/// A wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    Messages,
    Responses,
    Chat,
    Ollama,
}

impl Provider {
    pub const ALL: [Self; 11] = [
        Self::Anthropic,
        Self::OpenAi,
        Self::Gemini,
        Self::OpenRouter,
        Self::Azure,
        Self::Bedrock,
        Self::Ollama,
        Self::LmStudio,
        Self::LlamaCpp,
        Self::Vllm,
        Self::OpenAiCompatible,
    ];

    /// The name in settings and in `BELAY_PROVIDER`.
    pub fn id(self) -> &'static str {
        self.preset().0
    }

    pub fn label(self) -> &'static str {
        self.preset().1
    }

    /// Up to and including `/v1`.
    pub fn example_url(self) -> &'static str {
        self.preset().2
    }

    /// Each Azure resource has an address of its own, and a compatible server can be anywhere.
    pub fn default_base_url(self) -> Option<&'static str> {
        Some(self.example_url()).filter(|_| !matches!(self, Self::Azure | Self::OpenAiCompatible))
    }

    /// Where this provider's key usually is. A compatible server has none: OpenAI's key is not for it.
    pub fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::OpenAi => Some("OPENAI_API_KEY"),
            Self::Gemini => Some("GEMINI_API_KEY"),
            Self::OpenRouter => Some("OPENROUTER_API_KEY"),
            Self::Azure => Some("AZURE_OPENAI_API_KEY"),
            Self::Bedrock => Some("AWS_BEARER_TOKEN_BEDROCK"),
            Self::Ollama => Some("OLLAMA_API_KEY"),
            Self::LmStudio | Self::LlamaCpp | Self::Vllm | Self::OpenAiCompatible => None,
        }
    }

    fn preset(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Anthropic => ("anthropic", "Anthropic", "https://api.anthropic.com/v1"),
            Self::OpenAi => ("openai", "OpenAI", "https://api.openai.com/v1"),
            Self::Gemini => ("gemini", "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
            Self::OpenRouter => ("openrouter", "OpenRouter", "https://openrouter.ai/api/v1"),
            Self::Azure => ("azure", "Azure OpenAI", "https://RESOURCE.openai.azure.com/openai/v1"),
            Self::Bedrock => ("bedrock", "Amazon Bedrock", "https://bedrock-mantle.us-east-1.api.aws/v1"),
            Self::Ollama => ("ollama", "Ollama", "http://127.0.0.1:11434/v1"),
            Self::LmStudio => ("lm-studio", "LM Studio", "http://127.0.0.1:1234/v1"),
            Self::LlamaCpp => ("llama-cpp", "llama.cpp", "http://127.0.0.1:8080/v1"),
            Self::Vllm => ("vllm", "vLLM", "http://127.0.0.1:8000/v1"),
            Self::OpenAiCompatible => ("openai-compatible", "OpenAI-compatible", "http://127.0.0.1:8080/v1"),
        }
    }

    /// Azure and Bedrock serve each maker's models on that maker's API.
    pub(crate) fn api_for(self, model: &str) -> Api {
        let model = model.to_ascii_lowercase();
        match self {
            Self::Anthropic => Api::Messages,
            Self::Azure | Self::Bedrock if model.contains("claude") => Api::Messages,
            Self::OpenAi | Self::Azure => Api::Responses,
            Self::Bedrock if model.contains("openai.") && !model.contains("gpt-oss") => Api::Responses,
            Self::Ollama => Api::Ollama,
            _ => Api::Chat,
        }
    }
}

impl Api {
    /// Whether its servers often run a model whose own way of calling tools they fail to read.
    pub fn serves_open_models(self) -> bool {
        matches!(self, Self::Chat | Self::Ollama)
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim();
        let letters = |name: &str| name.to_lowercase().replace(['-', '_', ' ', '.'], "");
        let named = |provider: &Self| [provider.id(), provider.label()].map(letters).contains(&letters(name));
        Self::ALL.into_iter().find(named).ok_or_else(|| {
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
