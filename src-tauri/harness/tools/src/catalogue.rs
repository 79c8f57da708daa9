//! Each tool's name, description and inputs: the one table behind the schemas and the checking of arguments.

use serde_json::{Map, Value, json};

use crate::arguments::Arguments;
use crate::{Call, Edit, Lookup, Result, Shell, ToolError, shortened};

/// A tool as it is offered to the model.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

/// The built-in tools, always in the same order and words, so that prompt caches hold.
pub fn definitions() -> Vec<Definition> {
    TOOLS
        .iter()
        .map(|tool| Definition { name: tool.name, description: tool.description, schema: tool.schema() })
        .collect()
}

pub(crate) fn find(name: &str) -> Result<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
        ToolError(format!("There is no tool named `{}`. The tools are: {}.", shortened(name, 100), names.join(", ")))
    })
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    description: &'static str,
    pub(crate) inputs: &'static [Input],
    pub(crate) parse: fn(&Arguments) -> Result<Call>,
}

pub(crate) struct Input {
    pub(crate) name: &'static str,
    kind: &'static str,
    pub(crate) required: bool,
    description: &'static str,
}

impl Tool {
    fn schema(&self) -> Value {
        let property = |input: &Input| match input.description {
            "" => json!({ "type": input.kind }),
            description => json!({ "type": input.kind, "description": description }),
        };
        let properties: Map<_, _> = self.inputs.iter().map(|input| (input.name.into(), property(input))).collect();
        let required: Vec<_> = self.inputs.iter().filter(|input| input.required).map(|input| input.name).collect();
        json!({ "type": "object", "properties": properties, "required": required })
    }
}

const fn required(name: &'static str, description: &'static str) -> Input {
    Input { name, kind: "string", required: true, description }
}

const fn optional(name: &'static str, kind: &'static str, description: &'static str) -> Input {
    Input { name, kind, required: false, description }
}

const PATH: Input = required("path", "Relative to the project, or absolute");
const FOLDER: Input = optional("path", "string", "Default: the project");

const TOOLS: &[Tool] = &[
    Tool {
        name: "read_file",
        description: "Read a text file, up to 2000 lines or 50 kB a call. Ask for several files at once when you can.",
        inputs: &[
            PATH,
            optional("offset", "integer", "Lines to skip: 130 starts at line 131"),
            optional("limit", "integer", "Lines to read"),
        ],
        parse: Lookup::read,
    },
    Tool {
        name: "list_directory",
        description: "List one folder. Folders end in /.",
        inputs: &[FOLDER],
        parse: Lookup::list,
    },
    Tool {
        name: "file_search",
        description: "Find files by path, in any letter case. Skips git-ignored and secret files.",
        inputs: &[required("query", "Part of a path, or a glob such as *.rs or src/**/test_*"), FOLDER],
        parse: Lookup::find,
    },
    Tool {
        name: "grep_search",
        description: "Search file contents, giving path:line:text. Skips git-ignored, secret and binary files; \
                      to search an ignored folder, give its path.",
        inputs: &[
            required("query", "Regular expression (ripgrep syntax), matched within one line"),
            optional("path", "string", "Folder or file. Default: the project"),
            optional("includePattern", "string", "Glob, such as *.{ts,tsx} or src/**"),
            optional("excludePattern", "string", "Glob"),
            optional("caseSensitive", "boolean", "Default: false"),
        ],
        parse: Lookup::grep,
    },
    Tool {
        name: "fs_write",
        description: "Create a file, with its folders, or overwrite one that you have read whole. \
                      To change part of a file use str_replace.",
        inputs: &[PATH, required("text", "The whole content")],
        parse: Edit::write,
    },
    Tool {
        name: "str_replace",
        description: "Replace text in a file. Line endings and encoding are kept for you.",
        inputs: &[
            PATH,
            required("oldStr", "Copied exactly from the file, with just enough around it to occur only once"),
            required("newStr", ""),
            optional("replace_all", "boolean", "Replace every occurrence"),
        ],
        parse: Edit::replace,
    },
    Tool { name: "delete_file", description: "Delete one file or link.", inputs: &[PATH], parse: Edit::delete },
    Tool {
        name: if cfg!(windows) { "execute_pwsh" } else { "execute_bash" },
        description: "Run a command in a new shell: cd and variables do not carry over. There is no terminal or \
                      input, so use non-interactive flags. Gives stdout and stderr together; long output is cut in \
                      the middle and saved to a file, so do not pipe to head or tail, which hides the exit code. \
                      Prefer the other tools to read, search and edit.",
        inputs: &[
            required("command", ""),
            optional("cwd", "string", "Default: the project"),
            optional("timeout", "integer", "Seconds until it is stopped. Default 120, at most 3600"),
            optional(
                "run_in_background",
                "boolean",
                "For servers and watchers: return the first output, keep it running",
            ),
            optional("outside_sandbox", "boolean", "Ask the user to let it run outside the sandbox"),
        ],
        parse: Shell::parse,
    },
];
