//! Kiro's `sandbox.json`. Of the global file and the project's, the stricter value of each setting holds.

use std::path::Path;

use serde::Deserialize;

use super::{RuleProblem, rule_file_text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SandboxSettings {
    /// `enabled`: even a command that an allow rule covers stays inside.
    pub required: bool,
    /// The most that the files would permit.
    pub network: NetworkAccess,
    /// `mcpSandboxing`.
    pub mcp: bool,
    /// `fsMode` says that not even the project may be written.
    pub read_only: bool,
}

/// Ordered by strictness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum NetworkAccess {
    #[default]
    #[serde(rename = "DEFAULT_ALLOWED")]
    Allowed,
    #[serde(rename = "COMMON_DEPENDENCIES")]
    CommonDependencies,
    #[serde(rename = "DEFAULT_BLOCKED")]
    Blocked,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    enabled: bool,
    network_access: NetworkAccess,
    mcp_sandboxing: bool,
    fs_mode: String,
}

impl SandboxSettings {
    pub fn load(kiro_home: Option<&Path>, project: &Path) -> Result<Self, RuleProblem> {
        let mut settings = Self::default();
        for folder in kiro_home.into_iter().chain([&*project.join(".kiro")]) {
            let path = folder.join("settings").join("sandbox.json");
            let Some(text) = rule_file_text(&path)? else { continue };
            let document: Option<Document> = jsonc_parser::parse_to_serde_value(&text, &Default::default())
                .map_err(|error| RuleProblem::blocking(&path, Some(error.line_display() as u32), error.kind()))?;
            let document = document.unwrap_or_default();
            settings.required |= document.enabled;
            settings.network = settings.network.max(document.network_access);
            settings.mcp |= document.mcp_sandboxing;
            settings.read_only |= document.fs_mode.replace(['-', '_', ' '], "").eq_ignore_ascii_case("readonly");
        }
        Ok(settings)
    }
}
