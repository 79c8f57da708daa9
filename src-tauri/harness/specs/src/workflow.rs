//! A spec's documents, and the order in which they are written. `.config.kiro` records the choice.

use serde_json::{Value, json};

pub const CONFIG: &str = ".config.kiro";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    Requirements,
    Bugfix,
    Design,
    Tasks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workflow {
    RequirementsFirst,
    DesignFirst,
    Bugfix,
    /// All three documents at once.
    Quick,
}

impl Document {
    pub const ALL: [Self; 4] = [Self::Requirements, Self::Bugfix, Self::Design, Self::Tasks];

    pub fn file(self) -> &'static str {
        match self {
            Self::Requirements => "requirements.md",
            Self::Bugfix => "bugfix.md",
            Self::Design => "design.md",
            Self::Tasks => "tasks.md",
        }
    }

    /// By its file's name, with or without `.md`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Self::ALL.into_iter().find(|document| document.file() == name || document.file() == format!("{name}.md"))
    }
}

impl Workflow {
    /// The file is only a hint, and may be missing or damaged.
    pub fn read(config: &str, has_bugfix: bool) -> Self {
        let config: Value = serde_json::from_str(config).unwrap_or_default();
        match config["workflowType"].as_str().or(config["generationMode"].as_str()) {
            _ if has_bugfix || config["specType"] == "bugfix" => Self::Bugfix,
            Some("design-first") => Self::DesignFirst,
            Some("fast-task") => Self::Quick,
            _ => Self::RequirementsFirst,
        }
    }

    pub fn config(self, spec_id: &str) -> String {
        let (workflow, kind) = match self {
            Self::RequirementsFirst => ("requirements-first", "feature"),
            Self::DesignFirst => ("design-first", "feature"),
            Self::Bugfix => ("requirements-first", "bugfix"),
            Self::Quick => ("fast-task", "feature"),
        };
        format!("{}\n", json!({"specId": spec_id, "workflowType": workflow, "specType": kind}))
    }

    pub fn documents(self) -> [Document; 3] {
        match self {
            Self::RequirementsFirst | Self::Quick => [Document::Requirements, Document::Design, Document::Tasks],
            Self::DesignFirst => [Document::Design, Document::Requirements, Document::Tasks],
            Self::Bugfix => [Document::Bugfix, Document::Design, Document::Tasks],
        }
    }
}
