//! OAuth against a loopback service, with a real keychain on a private D-Bus.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::rig::*;
use crate::world::World;

const SECRETS: &str = "echo password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
    gdbus wait --session org.freedesktop.secrets; echo \"$DBUS_SESSION_BUS_ADDRESS\"; cat; kill $!";

struct Keychain {
    address: String,
    bus: Child,
    _home: TempDir,
}

impl Keychain {
    fn start() -> Self {
        let (home, mut command) = (TempDir::new().unwrap(), Command::new("dbus-run-session"));
        command.args(["--", "sh", "-c", SECRETS]).env_clear().env("PATH", std::env::var("PATH").unwrap());
        command.env("HOME", home.path()).env("XDG_RUNTIME_DIR", home.path());
        let mut bus = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(bus.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { address, bus, _home: home }
    }

    fn secrets(&self) -> String {
        let mut search = Command::new("secret-tool");
        search.args(["search", "--all", "service", "Belay"]).env("DBUS_SESSION_BUS_ADDRESS", &self.address);
        String::from_utf8(search.output().unwrap().stdout).unwrap()
    }
}

impl Drop for Keychain {
    fn drop(&mut self) {
        self.bus.wait().unwrap();
    }
}

/// Visits the sign-in's address as a browser would, after a stray visit to where it returns.
fn sign_in(world: &mut World) {
    assert_eq!(world.settled("wiki")["state"], "needsSignIn");
    let url = text_of(&world.call("_belay/mcp/signIn", json!({"name": "wiki"})).unwrap()["url"]);
    let browser = "const url = new URL(process.argv[1]);
        const stray = await fetch(url.searchParams.get('redirect_uri') + '?code=x&state=other');
        console.log(stray.status, await (await fetch(url)).text())";
    let shown = Command::new("node").args(["--input-type=module", "-e", browser, &url]).output().unwrap().stdout;
    assert!(String::from_utf8(shown).unwrap().starts_with("400 You are signed in."));
    world.until("wiki", |server| server["state"] == "ready" && server["signedIn"] == true);
}

#[test]
fn tokens_live_in_the_keychain_and_are_refreshed() {
    let (keychain, remote) = (Keychain::start(), Listening::start(&[&script("guarded.js")]));
    let mut world =
        World::with(|setup| drop(setup.variables.insert("DBUS_SESSION_BUS_ADDRESS", keychain.address.clone())));
    world.configure(json!({"wiki": {"url": remote.url}}));
    sign_in(&mut world);
    assert_eq!(world.call_tool("mcp_wiki_greet"), "Welcome.");
    assert_eq!(world.call_tool("mcp_wiki_greet"), "Welcome.");
    world.kill_and_restart();
    assert_eq!(world.call_tool("mcp_wiki_greet"), "Welcome.");
    assert!(keychain.secrets().contains("refresh-"));
    let in_files =
        Command::new("grep").args(["-rlE", "(access|refresh)-[0-9a-f]{8}"]).arg(world.data()).output().unwrap();
    assert_eq!(in_files.status.code(), Some(1));

    world.call("_belay/mcp/signOut", json!({"name": "wiki"})).unwrap();
    assert_eq!(world.settled("wiki")["state"], "needsSignIn");
    assert_eq!(keychain.secrets(), "");
    assert!(world.call_tool("mcp_wiki_greet").contains("must sign in"));
}

#[test]
fn without_a_keychain_a_sign_in_lasts_for_the_run() {
    let (nowhere, remote) = (TempDir::new().unwrap(), Listening::start(&[&script("guarded.js")]));
    let no_bus = format!("unix:path={}/bus", nowhere.path().display());
    let mut world = World::with(|setup| drop(setup.variables.insert("DBUS_SESSION_BUS_ADDRESS", no_bus)));
    world.configure(json!({"wiki": {"url": remote.url}}));
    sign_in(&mut world);
    assert_eq!(world.server("wiki")["error"], "The sign-in lasts until Belay quits: no keychain is running.");
    assert_eq!(world.call_tool("mcp_wiki_greet"), "Welcome.");
    world.kill_and_restart();
    assert_eq!(world.settled("wiki")["state"], "needsSignIn");
}
