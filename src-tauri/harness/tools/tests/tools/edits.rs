use serde_json::json;

use crate::{Project, assert_has};

#[test]
fn spaces_for_tabs_match_and_the_files_indentation_is_kept() {
    let mut project = Project::with("a.go", "func f() {\n\tif a {  \n\t\tb()\n\t}\n}\n");
    let message =
        project.replace("a.go", "    if a {\n        b()\n", "    if a {\n        for {\n            b()\n        }\n");
    assert_has(&message.unwrap(), "at line 2. The match was not exact");
    assert_eq!(project.text("a.go"), "func f() {\n\tif a {  \n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n}\n");
}

#[test]
fn a_loose_match_changes_only_the_lines_that_were_meant() {
    let mut project = Project::with("a.py", "# “kept” \nif a:\n    say(“hi”)\n    b = 1");
    project.replace("a.py", "say(\"hi\")\nb = 1\n", "say(\"hi\")\nb = 1\nif b:\n    c = 2\n").unwrap();
    assert_eq!(project.text("a.py"), "# “kept” \nif a:\n    say(“hi”)\n    b = 1\n    if b:\n        c = 2");
}

#[test]
fn a_loose_match_keeps_the_files_own_characters_in_a_changed_line() {
    for (file, old, new, expected) in [
        ("const s = 'it’s';\n", "const s = 'it's';", "let s = 'it's';", "let s = 'it’s';\n"),
        ("“A” –\u{a0}teh end  \r\n", "\"A\" - teh end\n", "\"A\" - the very end\n", "“A” –\u{a0}the very end  \r\n"),
        ("\tx   = “a” + b\n", "x = \"a\" + b", "x = \"a\"\n\n    + c", "\tx   = “a”\n\n\t\t+ c\n"),
        ("say(“hi”) – x\n", "say(\"hi\") - x", "say(hi) - x", "say(hi) – x\n"),
    ] {
        let mut project = Project::with("a", file);
        project.replace("a", old, new).unwrap();
        assert_eq!(project.text("a"), expected);
    }
}

#[test]
fn a_loose_match_shows_the_line_rather_than_guess_which_quote_is_the_files() {
    let mut project = Project::with("a", "f(“hi”)\n");
    assert_has(&project.replace("a", "f(\"hi\")", "f(\"a\", \"hi\")").unwrap_err(), "1:f(“hi”)");
}

#[test]
fn an_ambiguous_edit_names_the_places() {
    let mut project = Project::with("a", "x = 1\ny\nx = 1\naaa\n");
    assert_has(&project.replace("a", "x = 1", "x = 2").unwrap_err(), "more than once in a, at lines 1, 3.");
    assert_has(&project.replace("a", "x  = 1", "x = 2").unwrap_err(), "close to the text at lines 1, 3.");
    assert_has(&project.replace("a", "aa", "b").unwrap_err(), "more than once in a, at line 4.");
    let all = project.edit("str_replace", json!({"path": "a", "oldStr": "x", "newStr": "z", "replace_all": true}));
    assert_eq!(all.unwrap(), "Replaced 2 occurrences in a, at lines 1, 3.");
    assert_eq!(project.text("a"), "z = 1\ny\nz = 1\naaa\n");
}

#[test]
fn a_miss_shows_the_nearest_lines() {
    let mut project = Project::with("a.py", "import os\n\ndef add(a, b):\n    return a - b\n");
    assert_eq!(
        project.replace("a.py", "def add(x, y):\n    return x - y", "").unwrap_err(),
        "Nothing was written: oldStr is not in a.py. The nearest text, as line:text, is\n3:def add(a, b):\n4:    return a - b\n"
    );
    assert_has(&project.replace("a.py", "def add(a, b):\nreturn a - b", "").unwrap_err(), "The nearest text");
    assert_has(&project.replace("a.py", "quite unlike", "").unwrap_err(), "Nothing there is close");
    assert_has(&Project::with("a", "a\rb\r").replace("a", "a\nb", "").unwrap_err(), "bare CR");
    assert_has(&Project::with("a", "").replace("a", "a", "").unwrap_err(), "The file is empty");
}

#[test]
fn a_mark_and_crlf_survive_an_edit_and_a_rewrite() {
    let mut project = Project::with("a", "\u{feff}one\r\ntwo\r\nthree\r\n");
    project.read("a");
    project.replace("a", "one\ntwo", "one\n2").unwrap();
    assert_eq!(project.text("a"), "\u{feff}one\r\n2\r\nthree\r\n");
    project.write("a", "all\nnew\n").unwrap();
    assert_eq!(project.text("a"), "\u{feff}all\r\nnew\r\n");
    assert_has(&project.write("a", "all\nnew\n").unwrap_err(), "already has this content");
}

#[test]
fn a_legacy_encoding_is_edited_around_or_refused() {
    let mut project = Project::with("a", b"// caf\xe9\nx = 1\n");
    let text = project.read("a");
    project.replace("a", "x = 1", "x = 2").unwrap();
    assert_has(&project.replace("a", "x = 2", "é").unwrap_err(), "not UTF-8");
    assert_has(&project.replace("a", "// caf\u{fffd}", "# caf\u{fffd}").unwrap_err(), "not UTF-8");
    assert_has(&project.write("a", &text).unwrap_err(), "not UTF-8");
    assert_eq!(project.bytes("a"), b"// caf\xe9\nx = 2\n");
}

#[test]
fn only_a_file_that_the_model_knows_is_overwritten() {
    let mut project = Project::with("a", "one\ntwo\n");
    assert_has(&project.write("a", "mine").unwrap_err(), "you have not read all of it");
    project.read("a");
    project.save("a", "one\nthe user's\n");
    assert_has(&project.write("a", "mine").unwrap_err(), "has changed since you read it");

    project.replace("a", "one", "1").unwrap();
    assert_has(&project.write("a", "mine").unwrap_err(), "you have not read all of it");
    assert_eq!(project.read("a"), "1\nthe user's\n");
    project.write("a", "mine").unwrap();
    project.write("a", "mine again").unwrap();
    assert_eq!(project.write("new/b", "x\n").unwrap(), "Created new/b (1 line).");
}

#[test]
fn what_cannot_be_edited_says_why() {
    let mut project = Project::with("folder/binary", b"a\0");
    project.save("locked", "a");
    let mut permissions = project.root.join("locked").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.root.join("locked"), permissions).unwrap();
    project.save("many", "a".repeat(100_000));

    assert_has(&project.replace("folder/binary", "a", "b").unwrap_err(), "binary");
    assert_has(&project.replace("locked", "a", "b").unwrap_err(), "read-only");
    assert_has(&project.replace("nothing", "a", "b").unwrap_err(), "does not exist");
    assert_has(&project.edit("delete_file", json!({"path": "folder"})).unwrap_err(), "is a folder");
    let blow_up = json!({"path": "many", "oldStr": "a", "newStr": "b".repeat(100_000), "replace_all": true});
    assert_has(&project.edit("str_replace", blow_up).unwrap_err(), "over 16 MB");
    assert_eq!(project.edit("delete_file", json!({"path": "folder/binary"})).unwrap(), "Deleted folder/binary.");
}

#[cfg(unix)]
#[test]
fn a_link_is_edited_through_and_deleted_itself() {
    let mut project = Project::with("real", "one");
    project.link("link", "real");
    project.read("real");
    project.write("link", "two").unwrap();
    assert!(project.root.join("link").is_symlink());

    let belay_tools::Call::Edit(pending) = project.parse("fs_write", json!({"path": "link", "text": "x"})) else {
        panic!()
    };
    assert_eq!(pending.path(), project.root.join("real"));
    project.edit("delete_file", json!({"path": "link"})).unwrap();
    assert!(!project.root.join("link").is_symlink());
    assert_eq!(project.text("real"), "two");
    assert_has(&pending.propose(None).unwrap_err().to_string(), "now leads somewhere else");
}
