//! The slash commands, from a client with no Restore button.

use crate::client::choose;
use crate::world::*;

fn command(world: &mut World, line: &str) -> String {
    let (requests, seen) = (world.model.requests().len(), world.client.text("agent_message_chunk").len());
    world.prompt(line).unwrap();
    assert_eq!(world.model.requests().len(), requests, "the model never sees a command");
    world.client.text("agent_message_chunk").split_off(seen)
}

#[test]
fn a_plain_client_can_do_all_that_the_window_does() {
    let mut world = World::plain();
    world.turn("one", [write("a.txt", "a")]);
    world.turn("two", [write("b.txt", "b")]);
    assert_eq!(world.client.updates("available_commands_update")[0]["availableCommands"].as_array().unwrap().len(), 11);
    assert_eq!(command(&mut world, "/checkpoints"), "1. one\n2. two\n");
    assert!(command(&mut world, "/undo").contains("`b.txt`: delete") && world.files() == "a.txt=a");
    assert!(command(&mut world, "/redo").starts_with("Done") && world.files() == "a.txt=a b.txt=b");
    assert!(command(&mut world, "/rewind 2").ends_with("two"));
    assert!(command(&mut world, "/Restore 1").contains("2 turns") && world.files().is_empty());
    assert_eq!(world.told(), "next");
}

#[test]
fn nothing_is_restored_without_a_yes_and_a_conflict_needs_force() {
    let mut world = World::plain();
    world.turn("one", [write("a.txt", "agent")]);
    world.client.answer = choose("deny");
    assert_eq!(command(&mut world, "/restore 1 files"), "Nothing was changed.");
    world.client.answer = choose("allow");
    world.user_writes("a.txt", "mine");
    assert!(command(&mut world, "/undo").contains("left as it is") && world.files() == "a.txt=mine");
    command(&mut world, "/undo 1 force");
    assert_eq!(world.files(), "");
}

#[test]
fn mistakes_are_explained_and_a_path_is_no_command() {
    let mut world = World::plain();
    assert!(
        command(&mut world, "/restore").contains("Usage") && command(&mut world, "/undo 0").contains("no checkpoint 0")
    );
    world.turn("/restore.sh is broken", []);
}

#[test]
fn redo_walks_back_through_several_undos() {
    let mut world = World::plain();
    world.turn("one", [write("a.txt", "a")]);
    world.turn("two", [write("b.txt", "b")]);
    for line in ["/undo", "/undo", "/redo", "/redo"] {
        command(&mut world, line);
    }
    assert_eq!(world.files(), "a.txt=a b.txt=b");
}
