//! The edit tools' one way to write.

use super::world::*;
use crate::*;

#[test]
fn an_edit_is_logged_with_both_sides() {
    let world = World::with_files(&[("a", "old"), ("b", "old")]);
    let first = world.agent_writes("a", "between");
    let last = world.agent_writes("a", "new");
    world.folder.write("a", "{\"call\":1}", &world.root.join("b"), Some(b"old"), None).unwrap();
    let log = world.store.log("a").unwrap();
    assert_eq!((&log[0], log[2].kind, log[2].label.as_str()), (&first, Kind::Edit, "{\"call\":1}"));
    assert_eq!(world.changed(&world.ids("a")), "a:Modified b:Deleted");
    let change = &world.store.changes(&world.ids("a")).unwrap()[0];
    let sides = [change.before, change.after].map(|side| world.store.reader().read(side.unwrap()).unwrap());
    assert_eq!((sides, change.last), ([b"old".to_vec(), b"new".to_vec()], last.id));
}

#[test]
fn an_edit_outside_the_folder_is_undone_with_the_folders_that_it_made() {
    let world = World::with_files(&[]);
    let set = world.agent_writes(world.base.join("new/deep/file").to_str().unwrap(), "text");
    assert_eq!(world.plan(&[&set]).files[0].path, world.base.join("new").join("deep").join("file").to_str().unwrap());
    world.undo(&set);
    assert!(!world.base.join("new").exists());
}

#[test]
fn an_edit_under_another_letter_case_follows_the_file_system() {
    let world = World::with_files(&[("Docs/Readme", "old")]);
    let expected = if world.root.join("docs").exists() { "Docs/Readme:Modified" } else { "docs/README:Created" };
    let set = world.agent_writes("docs/README", "new");
    assert_eq!(world.changed(&[set.id]), expected);
    world.undo(&set);
    assert_eq!(world.files(), "Docs/Readme=old");
}

#[test]
fn an_edit_that_cannot_be_made_changes_nothing() {
    let world = World::with_files(&[("a", "mine"), ("locked", "old"), ("dir/b", "")]);
    platform::set_mode(&world.root.join("locked"), 0o444).unwrap();
    let before = world.snapshot();
    let write = |path: &str, expected: Option<&[u8]>| {
        world.folder.write("a", "", &world.root.join(path), expected, Some(b"new"))
    };
    assert!(matches!(write("a", Some(b"as it was read")), Err(Error::Changed { .. })));
    assert!(matches!(write("a", None), Err(Error::Changed { .. })));
    assert!(matches!(write("gone", Some(b"")), Err(Error::Changed { .. })));
    assert!(matches!(write("locked", Some(b"old")), Err(Error::ReadOnly { .. })));
    assert!(matches!(write("dir", None), Err(Error::NotAFile { .. })));
    assert!(write("a/below", None).unwrap_err().to_string().ends_with("one of its folders is a file or a link"));
    assert!(write(&format!("new/{}", "n".repeat(300)), None).is_err());
    assert_eq!((world.snapshot(), world.ids("a")), (before, vec![]));
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_mode_and_attributes_and_a_new_file_gets_the_usual_mode() {
    let world = World::with_files(&[("run.sh", "old"), ("usual/file", "")]);
    let script = world.root.join("run.sh");
    platform::set_mode(&script, 0o750).unwrap();
    let attribute = || xattr::get(&script, "user.note").ok();
    // Not every file system has attributes.
    _ = xattr::set(&script, "user.note", b"kept");
    let before = attribute();
    world.agent_writes("run.sh", "new");
    world.agent_writes("made/file", "");
    let tree = world.snapshot();
    assert_eq!((tree["run.sh"].0, attribute()), (0o750, before));
    assert_eq!((&tree["made"], &tree["made/file"]), (&tree["usual"], &tree["usual/file"]));
}

#[cfg(unix)]
#[test]
fn a_link_is_removed_itself_and_comes_back() {
    let world = World::with_files(&[("target", "text")]);
    world.user_runs("ln -s target link");
    let link = world.root.join("link");
    assert!(matches!(world.folder.write("a", "", &link, Some(b"text"), Some(b"")), Err(Error::NotAFile { .. })));
    let set = world.folder.remove_link("a", "", &link).unwrap();
    assert_eq!(world.files(), "target=text");
    world.undo(&set);
    assert_eq!(std::fs::read_link(link).unwrap().to_str(), Some("target"));
}
