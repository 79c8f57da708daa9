use belay_tools::Call;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{Project, assert_has, utf16};

fn needles_in(paths: &str) -> Project {
    let project = Project::new();
    paths.split(' ').for_each(|path| project.save(path, "needle\n"));
    project
}

/// The files in which `grep_search` finds the needle.
fn found(project: &Project, mut arguments: Value) -> String {
    arguments["query"] = "needle".into();
    let text = project.look("grep_search", arguments).unwrap().text;
    text.lines().filter_map(|line| line.strip_suffix(":1:needle")).collect::<Vec<_>>().join(" ")
}

#[test]
fn searches_skip_what_is_ignored_secret_or_closed_with_or_without_git() {
    for git in ["plain", ".git/config"] {
        let project = needles_in(".ci/run .env .env.example belay-data/journal build/out src/a.log src/b src/id_rsa");
        project.save(git, if git == "plain" { "" } else { "needle\n" });
        project.save(".gitignore", "\u{feff}build/\r\n*.log\r\n");
        assert_eq!(found(&project, json!({})), ".ci/run .env.example src/b");
        assert_eq!(found(&project, json!({"path": "src"})), "src/b");
        assert_eq!(found(&project, json!({"path": "build"})), "build/out");
        assert_eq!(found(&project, json!({"includePattern": ".env"})), "");
        assert_eq!(project.look("file_search", json!({"query": "env"})).unwrap().text, ".env.example\n");
    }
}

fn git(project: &Project, arguments: &str) {
    let git = std::process::Command::new("git").args(arguments.split(' ')).current_dir(&project.root).output().unwrap();
    assert!(git.status.success(), "{git:?}");
}

#[test]
fn what_git_tracks_is_searched_though_a_pattern_ignores_it() {
    let project = needles_in("a.log b src/lib/.env src/lib/built src/lib/gone src/lib/util src2/lib/c inner/lib/d");
    project.save(".gitignore", "lib/\n*.log\n");
    project.save("inner/.gitignore", "lib/\n");
    for arguments in ["init -q", "add -f a.log b src src2", "rm -q --cached src/lib/built", "-C inner init -q"] {
        git(&project, arguments);
    }
    git(&project, "-C inner add -f lib");
    std::fs::remove_file(project.root.join("src/lib/gone")).unwrap();
    assert_eq!(found(&project, json!({})), "a.log b inner/lib/d src/lib/util src2/lib/c");
    assert_eq!(
        project.look("grep_search", json!({"query": "needle", "path": "src"})).unwrap().text,
        "src/lib/util:1:needle\n"
    );
    assert_eq!(project.look("file_search", json!({"query": "util"})).unwrap().text, "src/lib/util\n");

    git(&project, "rm -q --cached a.log");
    project.save(".kiroignore", "src2/\n");
    assert_eq!(found(&project, json!({})), "b inner/lib/d src/lib/util");
}

#[cfg(unix)]
#[test]
fn a_tracked_path_is_not_followed_through_a_link() {
    let project = needles_in("a lib/file ../outside/file");
    project.save(".gitignore", "lib\n");
    ["init -q", "add -f lib"].iter().for_each(|arguments| git(&project, arguments));
    std::fs::remove_dir_all(project.root.join("lib")).unwrap();
    project.link("lib", "../outside");
    assert_eq!(found(&project, json!({})), "a");
}

#[test]
fn rules_above_the_project_count_only_if_it_belongs_to_their_repository() {
    let project = needles_in("a.log b");
    project.save("../.gitignore", "*.log\n");
    assert_eq!(found(&project, json!({})), "a.log b");
    project.save("../.git/HEAD", "");
    assert_eq!(found(&project, json!({})), "b");
    project.save("../.gitignore", "*\n");
    assert_eq!(found(&project, json!({})), "a.log b");
}

#[cfg(unix)]
#[test]
fn searches_follow_no_link() {
    let project = needles_in("../outside/file .env a");
    project.link("folder", "../outside");
    project.link("file", "../outside/file");
    project.link("notes", ".env");
    assert_eq!(found(&project, json!({})), "a");
}

#[cfg(unix)]
#[test]
fn ignore_rules_that_never_end_are_not_opened() {
    let project = needles_in("a sub/b");
    project.fifo("sub/.gitignore");
    let text = project.look("grep_search", json!({"query": "needle"})).unwrap().text;
    assert_has(&text, "a:1:needle\n\n[1 could not be searched");
    assert_has(&project.look("file_search", json!({"query": "b", "path": "sub"})).unwrap_err(), "is a pipe or device");
}

#[test]
fn globs_work_as_models_write_them() {
    let project = needles_in("a.rs src/B.rs src/c.ts src/deep/d.rs web/[id].tsx");
    assert_eq!(found(&project, json!({"includePattern": "*.rs", "excludePattern": "deep"})), "a.rs src/B.rs");
    assert_eq!(found(&project, json!({"includePattern": "./src/*.{rs,ts}"})), "src/B.rs src/c.ts");
    assert_eq!(found(&project, json!({"includePattern": "deep/*", "path": "src"})), "src/deep/d.rs");
    let files = |query| project.look("file_search", json!({ "query": query })).unwrap().text;
    assert_eq!(files("b.RS"), "src/B.rs\n");
    assert_eq!(files("src/**/*.rs"), "src/B.rs\nsrc/deep/d.rs\n");
    assert_eq!(files("[id].tsx"), "web/[id].tsx\n");
}

#[test]
fn a_filter_may_be_a_list_negated_or_absolute() {
    let project = needles_in("a.txt b.cs src/c.ts src/d.tsx src/(shop)/e.js ../outside/f.js");
    let absolute = |rest: &str| format!("{}/{rest}", belay_permissions::slashed(&project.root));
    for include in ["*.ts,*.tsx", "*.ts *.tsx", "*.(ts|tsx)", "src/**, !*.js", "/src/*.ts*", &absolute("src/*.ts*")] {
        assert_eq!(found(&project, json!({"includePattern": include})), "src/c.ts src/d.tsx", "{include}");
    }
    assert_eq!(found(&project, json!({"includePattern": "!src"})), "a.txt b.cs");
    assert_eq!(found(&project, json!({"includePattern": "src/(shop)/*"})), "src/(shop)/e.js");
    assert_eq!(found(&project, json!({"includePattern": absolute("*.{cs,ts}")})), "b.cs");
    assert_eq!(found(&project, json!({"excludePattern": "*.txt,src"})), "b.cs");
    assert_eq!(found(&project, json!({"excludePattern": "!src"})), "a.txt b.cs");
    let outside = belay_permissions::slashed(&project.root.with_file_name("outside"));
    let search = json!({"path": outside, "includePattern": format!("{outside}/*.js")});
    assert_eq!(found(&project, search), format!("{outside}/f.js"));
    for query in [absolute("src/c.ts"), absolute("src/*.ts"), "*.ts,*.rs".into()] {
        assert_eq!(project.look("file_search", json!({ "query": query })).unwrap().text, "src/c.ts\n");
    }
}

#[test]
fn a_filter_that_leaves_no_file_is_not_taken_for_no_matches() {
    let project = needles_in("a.ts");
    let grep = |filter: &str, glob| project.look("grep_search", json!({"query": "pin", filter: glob})).unwrap().text;
    assert_has(&grep("includePattern", "*.rs"), "includePattern matches no file");
    assert_has(&grep("excludePattern", "*.ts"), "excludePattern leaves no file");
    assert_has(&grep("includePattern", "*.ts"), "No matches");
}

#[test]
fn grep_reads_text_however_it_was_saved_and_skips_binaries() {
    let project = Project::with("bom", "\u{feff}Main()\r\n");
    project.save("plain", "x\nMain()");
    project.save("utf16", utf16("Main()\r\n", u16::to_le_bytes));
    project.save("zero", "Main()\n\0");
    let grep = |arguments| project.look("grep_search", arguments).map(|output| output.text);
    assert_eq!(grep(json!({"query": r"^main\(\)$"})).unwrap(), "bom:1:Main()\nplain:2:Main()\nutf16:1:Main()\n");
    assert_has(&grep(json!({"query": "main", "caseSensitive": "true"})).unwrap(), "No matches");
    assert_eq!(
        grep(json!({"query": "main(", "path": "plain"})).unwrap(),
        "plain:2:Main()\n\n[The query is not a valid regular expression (unclosed group), so it was searched as plain text.]"
    );
    assert_has(&grep(json!({"query": "x\nMain"})).unwrap_err(), "line break");
    assert_has(&grep(json!({"query": "x", "path": "nowhere"})).unwrap_err(), "nowhere does not exist");
}

#[test]
fn many_results_give_the_first_in_order_and_the_true_count() {
    let project = Project::with("000", format!("{0}needle{0}", "é".repeat(100_000)));
    (100..400).for_each(|name| project.save(&name.to_string(), "needle\nneedle\n"));
    let output = project.look("grep_search", json!({"query": "needle"})).unwrap();
    assert!(output.text.starts_with("000:1:…é") && output.text.len() < 5000);
    assert_has(&output.text, "éneedleé");
    assert_has(&output.text, "198:2:needle\n199:1:needle\n[The first 200 of 601 matches in 301 files.");
    assert_eq!(output.summary, "601 matches");
    assert_has(&project.look("file_search", json!({"query": "*"})).unwrap().text, "298\n[The first 200 of 301.");
}

#[test]
fn a_cancelled_search_does_not_pass_for_a_finished_one() {
    let project = needles_in("a b");
    let Call::Lookup(search) = project.parse("grep_search", json!({"query": "needle"})) else { panic!() };
    let cancel = CancellationToken::new();
    let filter = |_: &std::path::Path, _: belay_permissions::Seen<'_>| {
        cancel.cancel();
        true
    };
    assert_eq!(search.run(&filter, &cancel).unwrap_err().to_string(), "The search was cancelled.");
}

#[test]
fn ignored_paths_are_in_no_search_listing_or_completion() {
    let project = needles_in(".env private/pay.txt src/main.rs src/deep/domain.rs");
    project.save(".kiroignore", "private/\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink("private/pay.txt", project.root.join("shortcut")).unwrap();
    assert_eq!(found(&project, json!({})), "src/deep/domain.rs src/main.rs");
    assert_eq!(project.look("list_directory", json!({})).unwrap().text, "src/\n.env\n.kiroignore\n");

    let rules = project.policy().snapshot();
    let finder = belay_tools::Finder::list(&project.root, &|path, seen| rules.shows(path, seen), &Default::default());
    let finder = finder.unwrap();
    assert_eq!(finder.find("main", 5), ["src/main.rs", "src/deep/domain.rs"]);
    assert_eq!(finder.find("srcdeep", 1), ["src/deep/"]);
    assert_eq!((finder.find("", 1), finder.find("pay", 5)), (vec![".kiroignore"], vec![]));
}
