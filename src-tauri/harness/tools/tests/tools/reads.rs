use serde_json::json;

use crate::{Project, assert_has, utf16};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "café\r\n\tend";
    for bytes in [
        text.replace('\r', "").into(),
        format!("\u{feff}{text}").into(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ] {
        assert_eq!(Project::with("a", bytes).read("a"), "café\n\tend");
    }
    assert_has(&Project::with("a", b"caf\xe9\n").read("a"), "caf\u{fffd}\n\n[The file is not UTF-8");
}

#[test]
fn following_the_notes_reads_a_long_file_whole() {
    let content: String = (0..5000).map(|number| format!("{number} {}\n", "x".repeat(number % 70))).collect();
    let project = Project::with("a", &content);
    let (mut read, mut offset) = (String::new(), Some("0".to_owned()));
    while let Some(next) = offset {
        let output = project.look("read_file", json!({"path": "a", "offset": next})).unwrap();
        assert!(output.text.len() < 51_000 && output.saw.is_none());
        let (text, note) = output.text.rsplit_once("\n[").unwrap();
        read += text;
        offset = note.split_once("offset ").map(|(_, rest)| rest.trim_end_matches(".]").into());
    }
    assert_eq!(read, content);
    assert_has(&project.look("read_file", json!({"path": "a", "offset": 1e30})).unwrap_err(), "has 5000 lines");
}

#[test]
fn a_minified_file_keeps_its_start_and_end() {
    let project = Project::with("a.js", format!("START{}END", "é".repeat(1_000_000)));
    let output = project.look("read_file", json!({"path": "a.js"})).unwrap();
    assert!(output.text.starts_with("STARTé") && output.text.len() < 5000 && output.saw.is_none());
    assert_has(&output.text, "éEND\n[Long lines were cut. To see more of one, read it alone: offset 0, limit 1.]");
    let alone = project.look("read_file", json!({"path": "a.js", "limit": 1})).unwrap().text;
    assert!((50_000..51_000).contains(&alone.len()));
}

#[test]
fn what_is_no_text_file_gets_a_clear_answer() {
    let mut project = Project::with("folder/image.png", b"\x89PNG\0\0");
    project.save("empty", "");
    std::fs::File::create(project.root.join("huge")).unwrap().set_len(20_000_000).unwrap();
    assert_has(&project.read("empty"), "[The file is empty.]");
    let error = |path| project.look("read_file", json!({ "path": path })).unwrap_err();
    assert_has(&error("folder/image.png"), "is a binary file of 6 bytes");
    assert_has(&error("folder"), "is a folder");
    assert_has(&error("huge"), "is over 16 MB");
    assert_has(&error("nothing"), "nothing does not exist");
}

#[cfg(unix)]
#[test]
fn pipes_and_devices_never_hang() {
    let mut project = Project::new();
    project.fifo("pipe");
    for path in ["pipe", "/dev/zero"] {
        assert_has(&project.look("read_file", json!({ "path": path })).unwrap_err(), "pipe, socket or device");
        assert_has(&project.write(path, "x").unwrap_err(), "pipe, socket or device");
        assert_has(&project.look("grep_search", json!({"query": "x", "path": path})).unwrap().text, "No matches");
    }
    assert_has(&project.look("grep_search", json!({"query": "x"})).unwrap().text, "No matches");
}

#[test]
fn a_listing_is_sorted_and_capped() {
    let project = Project::with("src/a", "");
    project.save("b", "");
    project.save(".env", "");
    assert_eq!(project.look("list_directory", json!({"path": "."})).unwrap().text, "src/\n.env\nb\n");
    (0..600).for_each(|number| project.save(&format!("src/{number}"), ""));
    assert_has(&project.look("list_directory", json!({"path": "src"})).unwrap().text, "[The first 500 of 601.");
    assert_has(&project.look("list_directory", json!({"path": "b"})).unwrap_err(), "b is not a folder");
}
