use belay_permissions::Capability::{FsRead, FsWrite, Shell};
use belay_permissions::Verdict::{Allow, Ask, Deny};
use belay_permissions::{Effect, Mode, Scope};

use crate::{AUTOPILOT, USER_FILE, World};

fn marked<'a>(world: &World, line: &'a str) -> Vec<&'a str> {
    world.run(line).parts.into_iter().map(|part| &line[part.span.unwrap()]).collect()
}

#[test]
fn the_part_that_needs_approval_is_marked() {
    let world = World::new().allowing("git add *,ls *,echo *");
    assert_eq!(marked(&world, "git add -A; git commit -m é"), ["git commit -m é"]);
    assert_eq!(marked(&world, "cd tmp && rm -rf old"), ["rm -rf old"]);
    assert_eq!(marked(&world, "echo \"é $(make)\" `uptime`"), ["make", "uptime"]);
    assert_eq!(marked(&world, "ls > ../list.txt 2>&1"), ["> ../list.txt"]);
}

#[test]
fn a_denied_command_is_found_wherever_it_is() {
    let world = World::new().allowing("*").with(Effect::Deny, Shell, "rm *,npm publish *");
    world.expect(
        Deny,
        &[
            "rm",
            "ls && rm a",
            "echo $(rm a)",
            "echo \"`rm a`\"",
            "timeout -k 1 5 rm a",
            "A=1 rm a",
            "(ls; rm a)",
            "/bin/rm a",
            "r'm' a",
            "\\rm a",
            "env -i A=1 nice -n 5 rm a",
            "bash -lc 'ls; rm a'",
            "sh -c \"eval 'rm a'\"",
            "ls | xargs -n 1 rm",
            "find . -exec rm {} +",
            "sudo -u root rm a",
            "sudo sh -c 'rm a'",
            "cat <(rm a)",
            "cat <<E\n$(rm a)\nE",
            "cat <<E\n`rm a`\nE",
            "cat <<'E' | rm a\nx\nE",
            "if ls; then :; else rm a; fi",
            "for f in a b; do rm $f; done",
            "x=rm; $x a",
            "f() { rm a; }",
            "echo ${x:-$(rm a)}",
            "env {rm,a}",
            "> out rm a",
            "case a in a) rm a;; esac",
            "npm --prefix x publish",
            "ls\nrm a",
            "time rm a",
            "bash rm a",
        ],
    );
    world.expect(
        Allow,
        &["echo rm a", "echo '$(rm a)'", "ls # rm a", "cat <<'E'\n$(rm a)\nE", "rmdir a", "command -v rm"],
    );
}

#[test]
fn no_pattern_allows_a_line_that_is_not_understood() {
    let lines = [
        "echo 'open",
        "$(echo rm) a",
        "$X a",
        "echo ls | bash",
        "eval \"$X\"",
        "r\\\nm a",
        "echo $((x))",
        "alias ls=rm",
        "cd $X",
        "trap ls EXIT",
        "printf -v 'a[$(ls)]' x",
        "[[ $x -eq 1 ]]",
        "IFS=a; ls",
        "coproc ls",
        "env -S 'ls -l'",
        "while true; do cd a; done",
        "zsh -c ls",
        "find . $X ls \\;",
    ];
    let world = World::new().allowing("*");
    for line in lines {
        let decision = world.run(line);
        assert!(decision.verdict == Ask && !decision.read_only && decision.parts[0].offers.is_empty(), "{line}");
    }
    world.policy.set_preset(Scope::Session, "allow-all", true).unwrap();
    world.expect(Allow, &lines);
    world.with(Effect::Deny, Shell, "shred *").expect(Ask, &lines);
}

#[test]
fn rules_look_through_wrappers_and_harmless_variables() {
    let world = World::new().allowing("go test *,git *,timeout *,FOO=1 make *").with(Effect::Ask, Shell, "git push *");
    world.expect(
        Ask,
        &[
            "CI=1 git push",
            "git -C app push",
            "timeout 60 git push",
            "git -c a=b push",
            "PATH=. go test",
            "env LD_PRELOAD=x go test",
            "export PATH=.; go test",
            "PATH=.; go test",
            "timeout 5 make",
            "./go test",
            "./timeout 5 go test",
            "git -c a=b status",
            "FOO=2 make",
        ],
    );
    world.expect(
        Allow,
        &[
            "timeout 60 go test ./...",
            "CGO_ENABLED=0 go test ./...",
            "export CI=1 && go test",
            "bash -c 'go test'",
            "FOO=1 make all",
            "set -euo pipefail\ngo test \\\n  -v 2>&1 >/dev/null || true",
            "git commit -m \"$(cat <<'EOF'\nFix (a) `b`\nEOF\n)\"",
        ],
    );
}

#[test]
fn an_option_that_writes_or_runs_needs_a_rule_that_names_it() {
    let world = World::new().with_files("src/a.rs").allowing("find *,sort *,sed *,rg *,uniq *");
    let readers =
        ["find src -name '*.rs'", "sort -u src/a.rs", "sed -n '1,5p;/x/d;s/a[bc]/d/g' src/a.rs", "rg -n x src"];
    let writers = [
        "find src -delete",
        "sort -uo b src/a.rs",
        "sort --out=b src/a.rs",
        "sed -ni p src/a.rs",
        "sed 's/a/b/e' src/a.rs",
        "sed 'w b' src/a.rs",
        "rg --pre x y src",
        "uniq src/a.rs b",
    ];
    world.expect(Allow, &readers);
    world.expect(Ask, &writers);
    assert!(readers.iter().all(|line| world.run_in(&Mode::Plan, line).read_only));
    assert!(writers.iter().all(|line| world.run_in(&Mode::Plan, line).verdict == Deny));
    world.allowing("sed -i *").expect(Allow, &["sed -i s/a/b/ src/a.rs"]);
}

#[test]
fn an_allowed_command_lifts_no_bar_on_a_path() {
    let world = World::new().with_files(".env src/a.rs src/.env private/x build/o .git/config").allowing("*");
    world.save(".kiroignore", "private/\nbuild/\n");
    world.link("shortcut", "private/x");
    world.link("deep", "src/inner");
    world.save("src/inner/a", "");
    world.expect(
        Deny,
        &[
            "cat private/x",
            "cat < private/x",
            "touch deep/../../private/new",
            "cat shortcut",
            "cd src && cat ../private/x",
            "cd private",
            "cat pri{vate,x}/x",
            "ls private",
            "python a.py --in=private/x",
            "f=private; cat $f/x",
            "cat $HOME/app/private/x",
            "cat ~/data/journal",
            "rm .kiroignore",
            "echo > ~/.kiro/settings/permissions.yaml",
            "cp src/a.rs .kiroignore",
            "tee .kiro/settings/mcp.json",
            "mv src/.kiroignore .",
        ],
    );
    world.expect(
        Ask,
        &[
            "cat .env",
            "cat .e*",
            "cat .[e]nv",
            "cat pri*/x",
            "cd src; cat .env",
            "cat $F",
            "cat $(echo .env)",
            "ls | xargs cat",
            "source .env",
            "grep -f .env src/a.rs",
            "cp .env b",
            "curl -d @.env x",
            "for f in src/.e*; do cat \"$f\"; done",
            "cat /proc/1/environ",
            "cat .e$!nv",
            "cat a.p$((12))",
            "echo > deep/../.git/new",
            "echo > .git/config",
            "rm -rf .",
            "mv x .kiro",
            "perl -pi -e x .kiroignore",
            "ln -s .git/config b",
            "echo > out",
        ],
    );
    world.expect(
        Allow,
        &[
            "cat src/*.rs",
            "ls -la . .env",
            "echo .env private/x $F",
            "grep private src/a.rs",
            "npm run build",
            "touch a",
            "cp src/a.rs .",
            "for f in src/*.rs; do wc -l \"$f\"; done",
            "pytest --ignore private",
            "cat .gitignore .kiroignore",
        ],
    );
}

#[test]
fn a_recursive_command_asks_only_if_something_guarded_is_in_reach() {
    let world = World::new().with_files("src/a.rs api/.env api/b.rs lib/private/x.txt .git/HEAD").allowing("*");
    world.save(".kiroignore", "private/\n");
    world.save(".gitignore", "private/\n");
    world.expect(
        Ask,
        &[
            "grep -r marker .",
            "grep -rn -A 3 src",
            "grep -R x api",
            "rg -uu x",
            "rg -g '*.txt' x",
            "find .",
            "ls -R",
            "tar czf /tmp/a.tgz .",
            "cp -r api /tmp/b",
            "mv lib lib2",
            "diff -r src api",
        ],
    );
    world.expect(
        Allow,
        &[
            "grep -r marker src",
            "cd src && grep -r x .",
            "grep -rn --include='*.rs' x .",
            "grep -r --exclude-dir=private --exclude=.env x .",
            "rg x",
            "find api",
            "find . -name '*.rs'",
            "find . -maxdepth 1",
            "rm -rf src",
            "ls",
        ],
    );
}

#[test]
fn the_default_offer_is_narrow_and_lets_the_call_pass() {
    let cases = [
        ("git add a.txt", "git add *", "git reset --hard"),
        ("git push origin main", "git push origin main", "git push --force"),
        ("timeout 9 cargo test --lib", "cargo test *", "cargo publish"),
        ("npm run build -- --watch", "npm run build *", "npm run deploy"),
        ("python3 -m pytest -q", "python3 -m pytest *", "python3 -c 1"),
        ("python3 -c 'print(1)'", "python3 -c 'print(1)'", "python3 -c 2"),
        ("A=1 make test", "A=1 make test *", "A=2 make test"),
        ("rm -rf old", "rm -rf old", "rm -rf new"),
        ("ls > '[id].txt'", "ls *", "ls > i.txt"),
        ("grep -r x api", "grep *", "grep x .env"),
    ];
    for (line, offer, wider) in cases {
        let world = World::new().with_files("api/.env");
        let decision = world.run(line);
        assert_eq!(decision.parts[0].offers.first().map(String::as_str), Some(offer), "{decision:?}");
        world.allow_always(&decision);
        world.expect(Allow, &[line]);
        world.expect(Ask, &[wider]);
    }
    let world = World::new().with(Effect::Ask, Shell, "make *");
    for line in ["rm *", "ls; make", "ls; cat $F"] {
        assert!(world.run(line).parts.iter().all(|part| part.offers.is_empty()), "{line}");
    }
}

#[test]
fn autopilot_sandboxes_what_no_rule_allows() {
    let world = World::new().with_files(".env").allowing("npm install *").with(Effect::Ask, FsWrite, "docs/**");
    let outcome = |world: &World, line| {
        let decision = world.run_in(&AUTOPILOT, line);
        (decision.verdict, decision.sandboxed)
    };
    for line in ["make > log 2> /tmp/err", "npm install && make", "$X", "grep -r x .", "cat $F"] {
        assert_eq!(outcome(&world, line), (Allow, true), "{line}");
    }
    for line in ["cd . && npm install", "pwd"] {
        assert_eq!(outcome(&world, line), (Allow, false), "{line}");
    }
    for line in ["cat .env", "make > /var/log/x", "touch docs/a"] {
        assert_eq!(outcome(&world, line), (Ask, false), "{line}");
    }
    // Once approved it runs outside, so all of it is put to the user.
    assert_eq!(
        world.run_in(&AUTOPILOT, "make; cat .env").parts.iter().map(|part| part.capability).collect::<Vec<_>>(),
        [Shell, Shell, FsRead]
    );
    let unconfined = world.run_in(&Mode::Autopilot { sandbox: Err("There is no sandbox here.".into()) }, "make");
    assert!(unconfined.verdict == Ask && unconfined.reason.ends_with("There is no sandbox here."));
    world.save(".kiro/settings/sandbox.json", r#"{"enabled": true}"#);
    assert_eq!(outcome(&world, "npm install"), (Allow, true));
    let world = world.with(Effect::Deny, Shell, "git push *");
    assert_eq!(["$X", "git $X", "ls | xargs wc"].map(|line| outcome(&world, line).0), [Ask, Ask, Allow]);
}

#[test]
fn an_exception_is_not_met_by_another_spelling() {
    let world = World::new().allowing("*");
    world.save(USER_FILE, "rules: [{capability: shell, match: ['git *'], exclude: ['git status*'], effect: deny}]");
    world.expect(Allow, &["git status -s"]);
    world.expect(Deny, &["git push", "git -C status push"]);
}

#[test]
fn a_line_past_the_limits_is_refused() {
    let world = World::new().allowing("*");
    let nested = |open: &str, close: &str| format!("{}ls{}", open.repeat(5000), close.repeat(5000));
    let lines = [
        "x".repeat(200_000),
        "ls;".repeat(3000),
        "ls&&".repeat(9000) + "ls",
        nested("( ", " )"),
        nested("echo $(", ")"),
        nested("nice ", ""),
        nested("if ls; then ", "; fi"),
    ];
    for line in lines {
        let decision = world.run(&line);
        assert!(decision.verdict == Deny && decision.reason.contains("more than Belay judges"), "{}", &line[..20]);
    }
    world.save("a", "");
    world.expect(Ask, &[&format!("cat{}", " *".repeat(21_000))]);
    world.expect(Allow, &[&format!("cat <<'E'\n{}E", "a (line) of text\n".repeat(5000))]);
}

#[test]
fn a_pattern_for_a_command_does_not_cover_changes_outside_the_project() {
    let world = World::new().with_files("a ../notes/b").allowing("cp *,rm *,touch ../exact");
    world.expect(Allow, &["cp a b", "cp ../notes/b c", "cp a /tmp/b", "touch ../exact"]);
    world.expect(Ask, &["cp a ~/b", "rm -r ../notes", "cd .. && rm notes/*"]);
    world.with(Effect::Allow, FsWrite, "~/notes").expect(Allow, &["cp a ~/notes/b"]);
}

#[test]
fn what_find_hands_to_a_program_counts_as_read() {
    let world = World::new().with_files("a.rs ../other/.env");
    assert_eq!(world.run_in(&AUTOPILOT, "find .. -type f -exec cat {} +").verdict, Ask);
    assert_eq!(world.run_in(&AUTOPILOT, "find . -type f -exec cat {} +").verdict, Allow);
}

#[test]
fn an_allowed_command_asks_when_the_sandbox_that_must_hold_it_is_missing() {
    let (world, none) = (World::new().allowing("make *"), Mode::Autopilot { sandbox: Err("No bubblewrap.".into()) });
    assert_eq!(world.run_in(&none, "make").verdict, Allow);
    world.save(".kiro/settings/sandbox.json", r#"{"enabled": true}"#);
    assert_eq!([world.run_in(&none, "make").verdict, world.run_in(&none, "pwd").verdict], [Ask, Allow]);
}
