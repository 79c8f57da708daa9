//! Which git commands only ask, and which of those can show a file's content.

use super::{Access, Arguments, Kind, Repository, Usage};
use crate::git_credentials;
use crate::shell::Word;

/// Queries whatever their operands.
const QUERIES: &[&str] = &[
    "--version",
    "check-ignore",
    "count-objects",
    "describe",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show-ref",
    "status",
    "version",
];

const SHOWS_CONTENT: &[&str] = &["annotate", "blame", "cat-file", "diff", "grep", "log", "reflog", "show", "stash"];

/// Options that write a file or start a program.
const ESCALATING: &[&str] = &[
    "--exec",
    "--ext-diff",
    "--extcmd",
    "--filters",
    "--help",
    "--open-files-in-pager",
    "--output",
    "--receive-pack",
    "--show-signature",
    "--textconv",
    "--upload-pack",
    "-O",
];

const VALUED: &str = "-n -L -S -G -U -e --author --date --format --grep --max-count --since --skip --until";

const SUMMARIES: &[&str] =
    &["--name-only", "--name-status", "--no-patch", "--numstat", "--quiet", "--shortstat", "--stat", "-s"];

/// Options that add no content to what is shown.
const PLAIN: &str = "--name-only --name-status --no-patch --numstat --quiet --shortstat --stat -s --abbrev-commit --after \
    --all --author --before --branches --cached --color --date --decorate --diff-filter --exit-code --first-parent \
    --format --graph --grep --left-right --max-count --merges --no-color --no-decorate --no-ext-diff --no-merges \
    --oneline --pretty --remotes --reverse --since --skip --staged --summary --tags --until -i -n -w";

/// Options that show content, but only of the files that are named.
const PATCH: &str = "-p --patch -U --unified --word-diff --check -b";

const LISTING: &str = "-a -r -v -l --all --remotes --verbose --list --show-current --contains --merged --no-merged \
    --sort --format --points-at --no-color";

/// The words without the options before the subcommand that only choose a folder or a pager.
pub(crate) fn without_harmless_options(words: &[Word]) -> Option<Vec<Word>> {
    let (program, arguments) = words.split_first().filter(|(program, _)| program.text == "git")?;
    let (_, rest) = harmless_options(arguments);
    (rest.len() < arguments.len()).then(|| [std::slice::from_ref(program), rest].concat())
}

/// The folders given with `-C`, and what follows.
fn harmless_options(mut words: &[Word]) -> (Vec<&Word>, &[Word]) {
    let mut folders = Vec::new();
    loop {
        words = match words {
            [option, folder, rest @ ..] if option.text == "-C" => {
                folders.push(folder);
                rest
            }
            [option, rest @ ..] if matches!(&*option.text, "--no-pager" | "-P" | "--no-optional-locks") => rest,
            _ => return (folders, words),
        };
    }
}

pub(super) fn describe(usage: &mut Usage, program: &Word, words: &[Word]) {
    let (folders, words) = harmless_options(words);
    for folder in folders {
        usage.folder.push(&folder.text);
        usage.add([&folder.with(".")], &Access::Name);
    }
    let Some((subcommand, words)) = words.split_first() else { return };
    let name = &*subcommand.text;
    let shows_content = SHOWS_CONTENT.contains(&name);
    let arguments =
        Arguments::parse(words, if shows_content { VALUED } else { "--contains --merged --no-merged --points-at" });
    let first = arguments.operands.first().map(|word| &*word.text);
    let is_query = match name {
        "branch" | "tag" => arguments.only(LISTING) && (first.is_none() || arguments.has(&["-l", "--list"])),
        "remote" => arguments.only("-v --verbose") && matches!(first, None | Some("get-url")),
        "config" => {
            arguments.only("--get --get-all --list -l --local --global")
                && (arguments.has(&["--get", "--get-all"])
                    || arguments.operands.len() <= 1 && first.is_none_or(|key| key.contains('.')))
        }
        "worktree" => first == Some("list"),
        "reflog" => matches!(first, None | Some("show")),
        "stash" => words.first().is_some_and(|word| matches!(&*word.text, "list" | "show")),
        _ => shows_content || QUERIES.contains(&name),
    };
    if prints_credentials(name, &arguments)
        && let Some(repository) = Repository::around(&usage.folder)
    {
        for config in repository.secret_configs() {
            usage.add([&subcommand.with(config.to_string_lossy())], &Access::Read);
        }
    }
    if !is_query {
        let message =
            |index: usize| index > 0 && words[index - 1].text.starts_with('-') && words[index - 1].text.ends_with('m');
        let named: Vec<_> =
            words.iter().enumerate().filter(|(index, _)| !message(*index)).map(|(_, word)| word.clone()).collect();
        usage.mention(&named, true);
        usage.escalate(
            &arguments,
            if name == "rebase" {
                &["-x", "--exec"]
            } else {
                &["--exec", "--output", "--receive-pack", "--upload-pack"]
            },
        );
        if name.starts_with('-') {
            usage.escalation = Some(name.split('=').next().unwrap_or(name).into());
        }
        return;
    }
    let repository = Repository::around(&usage.folder);
    usage.kind = if name == "config" { Kind::Reveals } else { Kind::Reads };
    if shows_content || name == "status" && arguments.has(&["-v", "--verbose"]) {
        content(usage, name, program, &arguments, repository.clone());
    } else {
        let exists = |word: &&Word| word.text.contains(['/', '.']) && usage.folder.join(&word.text).exists();
        let named: Vec<_> = arguments.operands.iter().copied().filter(exists).collect();
        usage.add(named, &Access::Name);
    }
    if repository.is_some_and(|repository| repository.could_run_a_program()) {
        usage.kind = Kind::Acts;
    }
    // Whole, these two are harmless options of their own.
    if arguments.find(ESCALATING).is_some_and(|option| !matches!(option, "--text" | "--filter")) {
        usage.escalate(&arguments, ESCALATING);
    }
}

/// Whether it would, if the repository's configuration held any.
fn prints_credentials(name: &str, arguments: &Arguments) -> bool {
    let first = arguments.operands.first().map(|word| &*word.text);
    match name {
        "remote" => matches!(first, Some("get-url" | "show")) || first.is_none() && arguments.has(&["-v", "--verbose"]),
        "config" if arguments.has(&["--global", "--system"]) => false,
        "config" => {
            arguments
                .options
                .iter()
                .any(|(option, _)| matches!(&**option, "-l" | "--list" | "--get-regexp" | "--get-urlmatch"))
                || first == Some("list")
                || arguments.operands.last().is_some_and(|key| git_credentials::may_be_under(&key.text))
        }
        "ls-remote" => arguments.has(&["--get-url"]),
        "var" => arguments.has(&["-l"]),
        _ => false,
    }
}

/// History can hold a secret that is long gone from the disk, so only named files and the work tree can be checked.
fn content(usage: &mut Usage, name: &str, program: &Word, arguments: &Arguments, repository: Option<Repository>) {
    let operands =
        &arguments.operands[usize::from(matches!(name, "grep" | "stash" | "reflog")).min(arguments.operands.len())..];
    let skipped = arguments.operands.len() - operands.len();
    let on_disk = operands.iter().position(|word| usage.folder.join(&word.text).exists());
    let last = matches!(name, "blame" | "annotate").then(|| operands.len().saturating_sub(1));
    let split = arguments.before_dashes.map(|count| count.saturating_sub(skipped)).or(on_disk).or(last);
    let (revisions, paths) = operands.split_at(split.unwrap_or(operands.len()));
    let is_log = matches!(name, "log" | "reflog") || name == "stash" && arguments.operands[0].text == "list";
    // A hash may name a file's content rather than a commit.
    let is_hash = |word: &&Word| {
        word.text
            .split(['^', '~', '@'])
            .next()
            .and_then(|name| name.rsplit("-g").next())
            .is_some_and(|name| name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let mut files = 0;
    for revision in revisions {
        if let (Some((_, path)), Some(repository)) = (revision.text.rsplit_once(':'), &repository) {
            let path = if path.starts_with("./") || path.starts_with("../") {
                usage.folder.join(path)
            } else {
                repository.root.join(path)
            };
            usage.add([&revision.with(path.to_string_lossy())], &Access::Read);
            files += usize::from(path.is_file());
        }
    }
    let is_summary = arguments.only(PLAIN) && (is_log || matches!(name, "diff" | "show") && arguments.has(SUMMARIES));
    let is_opaque = !is_log && revisions.iter().any(is_hash);
    if is_summary && !(name == "show" && is_opaque) {
        return usage.add(paths.iter().copied(), &Access::Name);
    }
    usage.add(paths.iter().copied(), &Access::Read);
    let is_file = |word: &&Word| usage.folder.join(&word.text).is_file() && !word.text.contains(['*', '?', '[', ':']);
    let is_plain = arguments.only(&format!("{PLAIN} {PATCH}{}", if last.is_some() { " -L" } else { "" }));
    let names_files = if paths.is_empty() { files > 0 && files == revisions.len() } else { paths.iter().all(is_file) };
    if is_plain && names_files && !is_opaque {
        return;
    }
    let changed_only = name == "diff" && is_plain && revisions.is_empty() && !arguments.has(&["--cached", "--staged"]);
    let is_inside = |repository: &Repository| {
        paths.iter().all(|word| {
            crate::resolve(&usage.folder.join(&word.text)).is_ok_and(|path| path.starts_with(&repository.root))
        })
    };
    match repository.filter(|repository| is_inside(repository) && !arguments.has(&["--no-index", "--untracked"])) {
        Some(repository) => {
            let whole = program.with(repository.root.to_string_lossy());
            let is_literal = !paths.is_empty() && paths.iter().all(|word| !word.text.contains(['*', '?', '[', ':']));
            usage.add(
                if is_literal { paths.to_vec() } else { vec![&whole] },
                &Access::Tracked { repository, changed_only },
            );
        }
        // Then git reads the disk itself.
        None => usage.add_or_here(paths, program, &Access::ReadTree(Default::default())),
    }
    if !changed_only {
        usage.kind = Kind::Reveals;
    }
}
