//! Changes one entry of an `mcp.json`, and keeps its comments, layout and encoding.

use std::path::Path;

use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::Value;

use super::node::Node;
use super::{Origin, Problem, Scope, servers};
use crate::settings::input;

#[derive(Clone, Debug)]
pub enum ServerEdit {
    /// `entry` is what the file would hold under `name`.
    Add {
        name: String,
        entry: Value,
    },
    SetDisabled {
        name: String,
        disabled: bool,
    },
    Remove {
        name: String,
    },
}

impl ServerEdit {
    /// Creates the file if need be. One that cannot be parsed is left as it is.
    pub fn apply(&self, file: &Path) -> Result<(), Problem> {
        edit_json(file, |root| {
            let key = if root.get("mcpServers").is_none() && root.get("servers").is_some() {
                "servers"
            } else {
                "mcpServers"
            };
            let servers = root.object_value_or_create(key).ok_or("`mcpServers` is not an object")?;
            let missing = || format!("it has no server {:?}", self.name());
            match self {
                Self::Add { name, .. } if servers.get(name).is_some() => {
                    return Err(format!("it already has a server {name:?}"));
                }
                Self::Add { name, entry } => {
                    let origin = Origin { path: file.into(), line: None, scope: Scope::Global };
                    let checked = Node::json(&entry.to_string()).and_then(|entry| servers::read(name, &entry, origin));
                    checked.map_err(|fault| format!("the server cannot be added: {}", fault.cause))?;
                    servers.append(name, input(entry));
                }
                Self::SetDisabled { name, disabled } => {
                    let entry = servers.object_value(name).ok_or_else(missing)?;
                    entry.get("enabled").into_iter().for_each(|flag| flag.set_value((!disabled).into()));
                    match entry.get("disabled") {
                        Some(flag) => flag.set_value((*disabled).into()),
                        None => drop(entry.append("disabled", (*disabled).into())),
                    }
                }
                Self::Remove { name } => servers.get(name).ok_or_else(missing)?.remove(),
            }
            Ok(())
        })
    }

    pub fn name(&self) -> &str {
        let (Self::Add { name, .. } | Self::SetDisabled { name, .. } | Self::Remove { name }) = self;
        name
    }
}

pub(super) fn edit_json(file: &Path, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Result<(), Problem> {
    let refuse = |cause: String| Problem::new(file, None, cause);
    let text = crate::read_text(file).map_err(|problem| refuse(problem.cause))?.unwrap_or_default();
    let document = Node::json(&text).map_err(|fault| Problem::new(file, fault.line, fault.cause))?;
    if let Some(fault) = document.repeated_key() {
        return Err(Problem::new(file, fault.line, fault.cause));
    }
    let root = CstRootNode::parse(&text, &Default::default()).map_err(|error| refuse(error.to_string()))?;
    change(&root.object_value_or_create().ok_or_else(|| refuse("it is not a JSON object".into()))?).map_err(refuse)?;
    let saved = std::fs::create_dir_all(file.parent().unwrap_or(file))
        .and_then(|()| crate::rules::replace(file, &root.to_string()));
    saved.map_err(|error| refuse(format!("it cannot be saved: {error}")))
}
