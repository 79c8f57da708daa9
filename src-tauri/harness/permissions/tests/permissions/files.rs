use belay_permissions::Capability::{FsRead, Shell};
use belay_permissions::Verdict::{Allow, Ask, Deny};
use belay_permissions::{Action, Effect, Mode, NetworkAccess, Policy, RulesFile, Scope, Source};

use crate::{USER_FILE, World};

const DENY_VAULT: &str =
    "# Mine\nrules:\n  - capability: fs_read\n    match: [\"vault/**\", \"büro\"]\n    effect: deny\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn an_edit_applies_to_the_next_call() {
    let world = World::new();
    for (text, verdict) in [(DENY_VAULT, Deny), (&DENY_VAULT.replace("vault", "vaulx"), Allow), (DENY_VAULT, Deny)] {
        world.save(USER_FILE, text);
        assert_eq!(world.read("vault/key"), verdict);
    }
    std::fs::remove_file(world.root.join(USER_FILE)).unwrap();
    assert_eq!(world.read("vault/key"), Allow);
}

#[test]
fn files_are_read_as_people_save_them() {
    let saved = |text: &str| {
        [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            utf16(text),
        ]
    };
    let rules =
        saved(DENY_VAULT).into_iter().chain([DENY_VAULT.replace("fs_read", "FS_Read").replace("deny", "Deny").into()]);
    let typed = ["  vault/\n büro", "vault/ # keys\nbüro", "./vault\\\nbüro"].map(Vec::from);
    let ignores = saved("vault/\nbüro\n").into_iter().chain(typed);
    for (path, content) in
        rules.map(|content| (USER_FILE, content)).chain(ignores.map(|content| (".kiroignore", content)))
    {
        let world = World::new();
        world.save(path, &content);
        assert_eq!(["vault/key", "büro", "a"].map(|path| world.read(path)), [Deny, Deny, Allow], "{content:?}");
    }
}

#[test]
fn a_file_that_cannot_be_read_denies_everything_and_says_why() {
    let rule =
        |fields: &str| format!("rules:\n  - {{capability: shell, effect: ask}}\n  - {{{fields}}}\n").into_bytes();
    let cases: [(&str, Vec<u8>, Option<u32>, &str); 13] = [
        (USER_FILE, rule("capability: shell, effect: "), Some(3), "missing"),
        (USER_FILE, rule("capability: shell, effect: forbid"), Some(3), "`forbid`"),
        (USER_FILE, rule("capability: fs-read, effect: deny"), Some(3), "`fs-read`"),
        (USER_FILE, rule("capability: shell, effect: allow, matches: [a]"), Some(3), "matches"),
        (USER_FILE, rule("capability: shell, effect: allow, match: "), Some(3), "list"),
        (USER_FILE, rule("capability: shell, effect: allow, match: a"), Some(3), "list"),
        (USER_FILE, rule("capability: shell, effect: allow, effect: deny"), Some(3), "duplicate"),
        (USER_FILE, rule("capability: fs_read, effect: deny, match: ['a/{b']"), Some(3), "glob"),
        (USER_FILE, b"# nothing\n".into(), None, "empty"),
        (USER_FILE, vec![b'#'; 300_000], None, "256 kB"),
        (
            "../managed-settings.json",
            br#"{"rules": [{"capability": "all", "effect": "allow"}]}"#.into(),
            Some(1),
            "only deny",
        ),
        (".kiroignore", b"a\nb\xfcro\n".into(), Some(2), "UTF-8"),
        ("../.kiro/settings/kiroignore", b"a\n[z-a]\n".into(), Some(2), "pattern"),
    ];
    for (path, content, line, cause) in cases {
        let world = World::new();
        world.save(path, content);
        let [problem] = &world.policy.problems()[..] else { panic!("{cause}: {:?}", world.policy.problems()) };
        assert!(problem.blocks && problem.line == line && problem.cause.contains(cause), "{problem}");
        let decision = world.decide(Action::Read(world.root.join("a")));
        assert!(decision.verdict == Deny && decision.reason.contains(&problem.to_string()), "{}", decision.reason);
        assert_eq!(world.run("pwd").verdict, Deny);
    }
}

#[test]
fn a_broken_nested_ignore_file_closes_only_its_folder() {
    let world = World::new();
    world.save("lib/.kiroignore", b"\xff\n");
    assert_eq!([world.read("lib/a/b"), world.read("a")], [Deny, Allow]);
    assert!(world.policy.problems()[0].file.ends_with("lib/.kiroignore"));
}

#[test]
fn a_repository_only_tightens_and_what_is_unknown_is_skipped() {
    let world = World::new();
    let rules = "policies: [allow-all, nonesuch]\nrules:\n- {capability: all, effect: allow}\n- {capability: teleport, effect: deny}\n- {capability: fs_read, match: [vault], effect: deny}\n";
    world.save(".kiro/settings/permissions.yaml", rules);
    assert_eq!([world.write("a"), world.read("vault/key"), world.read("a")], [Ask, Deny, Allow]);
    assert_eq!(world.policy.problems().iter().map(|problem| problem.blocks).collect::<Vec<_>>(), [false; 4]);
    let rule = world.policy.rules().pop().unwrap();
    assert!(rule.scope == Scope::Repository && world.policy.revoke(&rule.id()).is_err());

    let file = world.root.join(".kiro/agents/a.json");
    world.policy.set_agent_rules(&file, RulesFile::parse(&file, rules).unwrap());
    assert_eq!(world.write("a"), Allow);
}

#[test]
fn saving_and_revoking_keep_the_rest_of_the_file() {
    let layouts = [
        "# Top\nrules:\n  # Keys\n  - capability: fs_read # why\n    match:\n      - vault\n    effect: deny\n\n# End\npolicies:\n  - read-all\n",
        "rules:\n- {capability: fs_read, match: [vault], effect: deny} # ü\nworkspaceTrusted: true\n",
        "{\"rules\": [{\"capability\": \"fs_read\", \"match\": [\"vault\"], \"effect\": \"deny\"}]}\n",
        "\u{feff}# Windows\r\nrules: [] # none yet\r\n",
    ];
    for layout in layouts {
        let world = World::new();
        world.save(USER_FILE, layout);
        let before = world.policy.rules().len();
        for _ in 0..2 {
            world.policy.add_rule(Scope::User, Effect::Allow, Shell, "say \"a: b\" #1 *").unwrap();
        }
        let rules = world.policy.rules();
        assert_eq!(rules.len(), before + 1, "{}", world.text(USER_FILE));
        let added = rules.iter().find(|rule| rule.text.patterns == ["say \"a: b\" #1 *"]).unwrap();
        assert!(matches!(added.source, Source::File { line: 1.., .. }));
        world.policy.revoke(&added.id()).unwrap();
        assert_eq!(world.text(USER_FILE), layout);

        for on in [true, false] {
            world.policy.set_preset(Scope::User, "edit-workspace", on).unwrap();
            assert_eq!(world.write("a"), if on { Allow } else { Ask }, "{}", world.text(USER_FILE));
        }
        for rule in world.policy.rules().iter().filter(|rule| rule.revocable()) {
            world.policy.revoke(&rule.id()).unwrap();
        }
        assert_eq!(world.read("vault"), Allow, "{}", world.text(USER_FILE));
    }
}

#[test]
fn a_save_that_would_lose_something_changes_nothing() {
    let world = World::new();
    for pattern in [" ", "a\nb", "src/{a"] {
        assert!(world.policy.add_rule(Scope::User, Effect::Allow, FsRead, pattern).is_err(), "{pattern}");
    }
    assert!(world.policy.add_rule(Scope::Repository, Effect::Deny, FsRead, "a").is_err());
    assert!(world.policy.set_preset(Scope::Session, "nonesuch", true).unwrap_err().to_string().contains("dev-shell"));
    world.save(USER_FILE, "rules: [\n");
    assert!(world.policy.add_rule(Scope::User, Effect::Allow, Shell, "ls").is_err());
    assert_eq!(world.text(USER_FILE), "rules: [\n");
    world.save(USER_FILE, utf16(DENY_VAULT));
    world.policy.add_rule(Scope::User, Effect::Deny, FsRead, "b").unwrap();
    assert!(std::fs::read(world.root.join(USER_FILE)).unwrap().starts_with(&utf16(DENY_VAULT)));
}

#[test]
fn sessions_that_save_at_once_lose_no_rule() {
    let world = World::new();
    std::thread::scope(|threads| {
        for name in ["a", "b", "c", "d"] {
            let policy = Policy::open(world.places.clone());
            threads.spawn(move || policy.add_rule(Scope::Workspace, Effect::Deny, FsRead, name).unwrap());
        }
    });
    assert_eq!(["a", "b", "c", "d", "e"].map(|path| world.read(path)), [Deny, Deny, Deny, Deny, Allow]);
    assert!(!world.root.join(".kiro").exists());
}

#[test]
fn a_project_can_only_tighten_the_sandbox() {
    let world = World::new();
    world.save("../.kiro/settings/sandbox.json", r#"{"enabled": true, "networkAccess": "COMMON_DEPENDENCIES"}"#);
    world.save(".kiro/settings/sandbox.json", "{\"enabled\": false, // no\n\"fsMode\": \"read-only\"}");
    let settings = world.policy.sandbox_settings().unwrap();
    assert!(settings.required && settings.read_only && settings.network == NetworkAccess::CommonDependencies);
    world.save(".kiro/settings/sandbox.json", "{\n\"enabled\": \"yes\"}");
    assert_eq!(world.policy.sandbox_settings().unwrap_err().line, Some(2));
}

#[test]
fn a_toolchains_rules_are_offered_until_they_are_saved() {
    let world = World::new().with_files("Cargo.toml App.csproj");
    let offered = world.policy.toolchain_rules();
    assert_eq!(offered.iter().map(|toolchain| toolchain.name).collect::<Vec<_>>(), ["Cargo", ".NET"]);
    let world = world.allowing(&offered[1].patterns.join(","));
    assert_eq!(world.policy.toolchain_rules(), offered[..1]);
    let explain = |typed| world.policy.explain(None, typed, &Mode::Supervised);
    assert_eq!(explain("dotnet test --no-build").allowed_by.unwrap().text.patterns, ["dotnet test *"]);
    assert_eq!([explain(".env").parts[0].capability, explain("cargo test").parts[0].capability], [FsRead, Shell]);
}

#[cfg(unix)]
#[test]
fn a_rules_file_that_links_into_the_project_is_protected_and_saved_through() {
    let world = World::new().with_files("../.kiro/settings/cli.json");
    world.save("dotfiles/rules.yaml", "policies: [allow-all]\n");
    world.link(USER_FILE, "../../app/dotfiles/rules.yaml");
    assert_eq!([world.write("dotfiles/rules.yaml"), world.write("dotfiles/other")], [Deny, Allow]);
    world.policy.add_rule(Scope::User, Effect::Deny, FsRead, "vault").unwrap();
    assert!(world.text("dotfiles/rules.yaml").contains("vault"));
}
