use belay_permissions::Capability::{Filesystem, FsRead, FsWrite};
use belay_permissions::Verdict::{Allow, Ask, Deny};
use belay_permissions::{Action, Capability, Effect, Exposure, Mode, Scope, Seen};

use crate::{AUTOPILOT, USER_FILE, World};

#[test]
fn only_reading_the_project_goes_unasked() {
    let world = World::new();
    assert_eq!([".", "not/yet.rs", "src/../a.rs"].map(|path| world.read(path)), [Allow; 3]);
    assert_eq!(["../app-old/a.rs", "../a.rs", "new/../../a.rs"].map(|path| world.read(path)), [Ask; 3]);
    assert_eq!(world.write("a.rs"), Ask);
}

#[test]
fn secret_files_ask_until_a_rule_names_them() {
    let world = World::new().with(Effect::Allow, Filesystem, "./**,**/*.json,api");
    let secret = ".env .ENV .env.local .env~ .env.bak api/prod.env .npmrc tls/Server.PEM id_rsa id_ed25519_work \
                  .aws/credentials terraform.tfstate.backup credentials.json";
    for name in secret.split(' ') {
        assert_eq!((world.read(name), world.write(name)), (Ask, Ask), "{name}");
    }
    for name in ".env.example .Env.local.Sample example.env env.rs .envoy.yml id_rsa.pub credentials key.rs".split(' ')
    {
        assert_eq!(world.read(name), Allow, "{name}");
    }
    let world = world.with(Effect::Allow, FsRead, ".env,**/*.PEM");
    assert_eq!([".env", "tls/Server.PEM", "api/.env"].map(|path| world.read(path)), [Allow, Allow, Ask]);
}

#[test]
fn belays_data_is_closed_even_around_a_project() {
    let home = World::at("");
    assert_eq!(["notes.md", ".config/gh/hosts.yml", "data"].map(|path| home.read(path)), [Allow, Ask, Deny]);
    assert_eq!([home.write("data/new/file"), home.read("DATA/journal"), home.read("x/../data/journal")], [Deny; 3]);
    let tour = World::at("data/tour");
    assert_eq!([tour.read("a.rs"), tour.write("a.rs"), tour.read("../journal")], [Allow, Ask, Deny]);
    assert_eq!(World::at("data").read("journal"), Deny);
}

#[test]
fn protections_hold_whatever_is_allowed() {
    let world = World::new();
    world.policy.set_preset(Scope::Session, "allow-all", true).unwrap();
    for path in [USER_FILE, ".kiro/settings/mcp.json", "a/.KiroIgnore", "../.kiro/powers/installed/x/mcp.json"] {
        assert_eq!(world.write(path), Deny, "{path}");
    }
    for path in
        [".git/config", "lib/.git", ".vscode/tasks.json", "a.code-workspace", ".kiro/hooks/a", "../.kiro/agents/a"]
    {
        let decision = world.decide(Action::Write(world.root.join(path)));
        assert!(decision.verdict == Ask && decision.parts[0].explicit && decision.parts[0].offers.is_empty(), "{path}");
    }
    assert_eq!([".gitignore", ".kiro/steering/a.md", "../elsewhere"].map(|path| world.write(path)), [Allow; 3]);
}

#[test]
fn a_pattern_that_restricts_is_read_widely_and_one_that_allows_narrowly() {
    let world = World::at("vault/app").with(Effect::Deny, FsRead, "*.db,vault/**,logs/*,~/notes,[ab]x/**");
    for path in ["a.db", "x/y/A.DB", "vault", "Vault/k", "logs/old/1", "../../notes/a", "bx/1", "../other.db"] {
        assert_eq!((world.read(path), world.write(path)), (Deny, Deny), "{path}");
    }
    assert_eq!(["x/vault/k", "a.dbx", "logs", "cx/1"].map(|path| world.read(path)), [Allow; 4]);
    let world = world.with(Effect::Allow, FsWrite, "*.md,src,docs/**/*.txt");
    assert_eq!(["a.md", "src/a/b", "docs/a.txt", "docs/a/b.txt"].map(|path| world.write(path)), [Allow; 4]);
    assert_eq!(["x/a.md", "srcs/a", "x/src/a", "docs/a.rs"].map(|path| world.write(path)), [Ask; 4]);
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_both_ends() {
    let world = World::new().with_files("plain");
    for (name, target) in [
        ("alias", "plain"),
        (".env", "plain"),
        ("notes", ".npmrc"),
        ("up", ".."),
        ("dangling", "../data/x"),
        ("loop", "loop"),
    ] {
        world.link(name, target);
    }
    let world = world.with(Effect::Allow, FsWrite, "up/**");
    assert_eq!(world.read("alias"), Allow);
    assert_eq!([world.read(".env"), world.read("notes"), world.read("up/new/file"), world.write("up/a")], [Ask; 4]);
    assert_eq!([world.read("up/data/journal"), world.write("dangling"), world.read("loop")], [Deny; 3]);
}

#[test]
fn ignore_files_nest_and_a_refusal_names_the_line() {
    let world = World::new().with_files("private/a lib/gen/a");
    world.save("../.kiro/settings/kiroignore", "*.sql\n");
    world.save(".kiroignore", "# ours\nprivate/\n*.log\n!*.sql\n");
    world.save("private/.kiroignore", "!a\n");
    world.save("lib/.kiroignore", "/gen\n!keep.log\n");
    world.save(".gitignore", "scratch/\n");
    for path in ["private", "private/a", "PRIVATE/a", "x/a.log", "lib/gen/a", "dump.sql", "../dump.sql"] {
        assert_eq!((world.read(path), world.write(path)), (Deny, Deny), "{path}");
    }
    assert_eq!(["lib/keep.log", "gen/a", "scratch/plan.md"].map(|path| world.read(path)), [Allow; 3]);
    let reason = world.decide(Action::Read(world.root.join("private/a"))).reason;
    assert_eq!(
        reason,
        format!("`private/a` is ignored by `private/` ({}, line 2).", world.root.join(".kiroignore").display())
    );
}

#[test]
fn a_search_skips_what_asks_unless_it_was_approved_for_it() {
    let world = World::new().with(Effect::Ask, FsRead, "docs/**").with(Effect::Deny, FsRead, "vault");
    let rules = world.policy.snapshot();
    let shows = |start: &str, path: &str, listed| {
        rules.shows(&world.root.join(path), Seen { start: &world.root.join(start), is_dir: false, listed })
    };
    assert_eq!(["a", "docs/a", ".env", "vault"].map(|path| shows("", path, false)), [true, false, false, false]);
    assert_eq!(["a", "docs/a", ".env", "vault"].map(|path| shows("", path, true)), [true, true, true, false]);
    assert_eq!(["docs/a", "docs/.env"].map(|path| shows("docs", path, false)), [true, false]);
}

#[test]
fn the_sandbox_is_told_what_to_hide_and_protect() {
    let world = World::new().with(Effect::Deny, FsRead, "~/diary/**").with(Effect::Ask, FsWrite, "docs/**");
    let before = world.policy.snapshot().fingerprint();
    assert_eq!(world.policy.snapshot().fingerprint(), before);
    world.save(".kiroignore", "private/\n");
    let rules = world.policy.snapshot();
    assert_ne!(rules.fingerprint(), before);
    let exposure = |path: &str| rules.exposure(&world.root.join(path), !path.contains("env"));
    assert_eq!(
        ["src", "docs", ".git", "private", ".env"].map(exposure),
        [Exposure::Open, Exposure::ReadOnly, Exposure::ReadOnly, Exposure::Hidden, Exposure::Hidden]
    );
    let home = world.places.home.as_ref().unwrap();
    assert!(["diary", "data", ".ssh"].iter().all(|name| rules.hidden_outside().contains(&home.join(name))));
    assert!(
        [".git", ".kiro/hooks", ".kiroignore", "docs"]
            .iter()
            .all(|name| rules.protected().contains(&world.root.join(name)))
    );
}

#[test]
fn autopilot_edits_only_the_project_and_plan_nothing() {
    let world = World::new();
    let write = |mode: &Mode, path: &str| world.policy.decide(&[Action::Write(world.root.join(path))], mode).verdict;
    assert_eq!(
        ["a", "../a", ".env", ".git/config", ".kiroignore"].map(|path| write(&AUTOPILOT, path)),
        [Allow, Ask, Ask, Ask, Deny]
    );
    world.policy.set_preset(Scope::Session, "allow-all", true).unwrap();
    assert_eq!(write(&Mode::Plan, "a"), Deny);
}

#[test]
fn other_capabilities_match_by_name() {
    use Capability::{All, Builtin, Mcp, SandboxNetwork, Subagent, WebFetch};
    let world = World::new().with(Effect::Allow, Builtin, "*").with(Effect::Deny, WebFetch, "*.Example.org");
    let world = world.with(Effect::Allow, Mcp, "notes/*").with(Effect::Evaluate, All, "*");
    let world = world.with(Effect::Allow, SandboxNetwork, "crates.io").with(Effect::Deny, SandboxNetwork, "*.io");
    let uses = |capability, resource: &str| world.decide(Action::Use { capability, resource: resource.into() }).verdict;
    assert_eq!([uses(Subagent, "linter"), uses(Mcp, "notes/add"), uses(SandboxNetwork, "crates.io")], [Allow; 3]);
    assert_eq!([uses(Mcp, "wiki/add"), uses(SandboxNetwork, "example.com")], [Ask; 2]);
    assert_eq!([uses(WebFetch, "WWW.example.org."), uses(SandboxNetwork, "other.io")], [Deny; 2]);
}
