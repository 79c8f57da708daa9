use belay_permissions::Action;
use belay_tools::{Call, definitions};
use serde_json::json;

use crate::{Project, assert_has};

const SHELL: &str = if cfg!(windows) { "execute_pwsh" } else { "execute_bash" };

#[test]
fn the_definitions_stay_small() {
    let size: usize =
        definitions().iter().map(|tool| json!([tool.name, tool.description, tool.schema]).to_string().len()).sum();
    assert!(size < 4000, "{size} bytes");
}

#[test]
fn a_bad_call_is_told_the_cause() {
    let project = Project::new();
    let error = |tool, arguments| Call::parse(tool, arguments, &project.root).unwrap_err().to_string();
    assert_has(&error("cat", "{}"), "no tool named `cat`. The tools are: read_file, list_directory, ");
    assert_has(&error("read_file", r#"{"path": "a"#), "not valid JSON (EOF while parsing a string");
    assert_has(&error("read_file", "[1]"), "must be a JSON object");
    assert_eq!(
        error("read_file", r#"{"file": "a"}"#),
        "read_file: `path` is missing, `file` is not an input. It takes {path, offset?, limit?}."
    );
    assert_has(&error("read_file", r#"{"path": "a", "limit": -1}"#), "`limit` must be a number, 0 or more, not -1");
    assert_has(&error("read_file", r#"{"path": "a\u0000"}"#), "cannot be used");
    assert_has(&error("fs_write", r#"{"path": "a", "text": null}"#), "`text` is missing");
    assert_has(&error("fs_write", r#"{"path": "a", "text": {"b": 1}}"#), "`text` must be a string");
    assert_has(&error("fs_write", r#"{"path": "a", "text": "", "append": true}"#), "`append` is not an input");
    assert_has(&error("fs_write", r#"{"path": "a/", "text": ""}"#), "names a folder");
    assert_has(&error("str_replace", r#"{"path": "a", "oldStr": "", "newStr": "b"}"#), "`oldStr` is empty");
    assert_has(&error("grep_search", r#"{"query": "a", "includePattern": "*.{rs"}"#), "not a valid glob");
}

#[test]
fn sloppy_arguments_with_one_meaning_are_taken() {
    let project = Project::with("a", "1\n2\n3\n");
    let output = project.look("read_file", json!({"path": "a", "offset": "1", "limit": 1.0, "explanation": "why"}));
    assert_has(&output.unwrap().text, "2\n\n[Lines 2-2 of 3.");
    assert_eq!(Call::parse("list_directory", "", &project.root).unwrap().title(), "List .");
}

#[test]
fn a_call_says_what_it_would_touch() {
    let project = Project::new();
    let file = project.root.join("src/a.rs");
    let read = project.parse("read_file", json!({ "path": file }));
    assert_eq!((read.title().as_str(), read.actions()), ("Read src/a.rs", vec![Action::Read(file.clone())]));
    assert_eq!(project.parse("delete_file", json!({"path": "./src/a.rs"})).actions(), [Action::Write(file)]);
    assert_eq!(
        project.parse("read_file", json!({"path": "~/a"})).actions(),
        [Action::Read(std::env::home_dir().unwrap().join("a"))]
    );

    let run = project.parse(SHELL, json!({"command": "make\nls", "cwd": "src"}));
    assert_eq!((run.title().as_str(), run.subject()), ("Run make … in src", "make\nls"));
    assert_eq!(
        run.actions(),
        [
            Action::Shell { line: "make\nls".into(), cwd: project.root.join("src") },
            Action::Read(project.root.join("src"))
        ]
    );
}
