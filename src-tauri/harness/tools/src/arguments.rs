//! Reads a call's JSON. Forgives what has one meaning, and names the cause of everything else.

use std::path::Path;

use serde_json::{Map, Value};

use crate::catalogue::Tool;
use crate::target::Target;
use crate::{Result, ToolError, fail, shortened};

/// Remarks that models add from habit. Any other unknown input may have been meant to change what the call does.
const REMARKS: &[&str] = &["description", "explanation"];

pub(crate) struct Arguments<'a> {
    tool: &'a Tool,
    values: Map<String, Value>,
    pub(crate) root: &'a Path,
}

impl<'a> Arguments<'a> {
    pub(crate) fn parse(tool: &'a Tool, json: &str, root: &'a Path) -> Result<Self> {
        let mut arguments = Self { tool, values: Map::new(), root };
        match serde_json::from_str(if json.trim().is_empty() { "{}" } else { json }) {
            Ok(Value::Object(values)) => arguments.values = values,
            Ok(_) => return Err(arguments.invalid("the arguments must be a JSON object")),
            Err(error) => return Err(arguments.invalid(&format!("the arguments are not valid JSON ({error})"))),
        }
        arguments.values.retain(|name, value| !value.is_null() && !REMARKS.contains(&name.as_str()));
        let missing = tool.inputs.iter().filter(|input| input.required && !arguments.values.contains_key(input.name));
        let unknown = arguments.values.keys().filter(|name| tool.inputs.iter().all(|input| input.name != *name));
        let problems: Vec<_> = missing
            .map(|input| format!("`{}` is missing", input.name))
            .chain(unknown.take(5).map(|name| format!("`{}` is not an input", shortened(name, 100))))
            .collect();
        if problems.is_empty() { Ok(arguments) } else { Err(arguments.invalid(&problems.join(", "))) }
    }

    /// Empty if an optional input was not given.
    pub(crate) fn text(&self, name: &str) -> Result<&str> {
        self.values.get(name).map_or(Ok(""), |value| value.as_str().ok_or_else(|| self.wrong(name, "a string")))
    }

    pub(crate) fn filled_text(&self, name: &str) -> Result<&str> {
        let text = self.text(name)?;
        if text.is_empty() { fail(format!("{}: `{name}` is empty.", self.tool.name)) } else { Ok(text) }
    }

    /// A count of lines or seconds, also when it is written `"5"` or `5.0`. Fractions round up.
    pub(crate) fn count(&self, name: &str) -> Result<Option<usize>> {
        let Some(value) = self.values.get(name) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if number >= 0.0 => Ok(Some(number.ceil() as usize)),
            _ => Err(self.wrong(name, "a number, 0 or more")),
        }
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool> {
        let Some(value) = self.values.get(name) else { return Ok(false) };
        let flag = value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok());
        flag.ok_or_else(|| self.wrong(name, "true or false"))
    }

    pub(crate) fn file(&self) -> Result<Target> {
        Target::new(self.filled_text("path")?, self.root)
    }

    /// The project, if the input was not given.
    pub(crate) fn folder(&self, name: &str) -> Result<Target> {
        Target::new(self.text(name)?, self.root)
    }

    fn wrong(&self, name: &str, expected: &str) -> ToolError {
        self.invalid(&format!("`{name}` must be {expected}, not {}", shortened(&self.values[name].to_string(), 100)))
    }

    fn invalid(&self, problem: &str) -> ToolError {
        let inputs =
            self.tool.inputs.iter().map(|input| format!("{}{}", input.name, if input.required { "" } else { "?" }));
        ToolError(format!("{}: {problem}. It takes {{{}}}.", self.tool.name, inputs.collect::<Vec<_>>().join(", ")))
    }
}
