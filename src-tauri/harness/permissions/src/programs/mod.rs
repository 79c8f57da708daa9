//! What is known of programs: whether one writes, and what it does with the paths in its arguments.
//!
//! A program that is not known may do anything with any argument.

mod arguments;
mod cmdlets;
mod files;
mod git;
mod repository;
mod searches;

use std::path::{Path, PathBuf};

use arguments::Arguments;
#[cfg(any(windows, test))]
pub(crate) use cmdlets::names as cmdlet_names;
pub(crate) use git::without_harmless_options;
pub(crate) use repository::Repository;
pub use repository::tracks_below;
pub(crate) use searches::Selection;

use crate::shell::{Value, Word};

/// No argument of these is a path, and they write nothing.
const PATHLESS: &[&str] = &[
    ":", "arch", "basename", "dirname", "echo", "exit", "expr", "false", "id", "nproc", "printf", "pwd", "read", "seq",
    "sleep", "tr", "true", "type", "uname", "wait", "which", "whoami", "break", "continue",
];

/// No argument of these is a path, but they act or reveal.
const PATHLESS_ACTING: &[&str] = &["export", "kill", "pgrep", "pkill", "printenv", "ps", "unset"];

/// Their first arguments choose what they do.
const WITH_SUBCOMMANDS: &[&str] = &[
    "bun", "bundle", "cargo", "deno", "docker", "dotnet", "gh", "git", "go", "gradle", "gradlew", "just", "kubectl",
    "make", "mvn", "mvnw", "npm", "npx", "pip", "pip3", "pipenv", "pnpm", "poetry", "ruff", "rustup", "uv", "uvx",
    "yarn",
];

/// They start a command that is somewhere among their arguments.
const LAUNCHERS: &[&str] = &[
    "bunx",
    "busybox",
    "caffeinate",
    "chroot",
    "chrt",
    "doas",
    "flock",
    "ltrace",
    "npx",
    "parallel",
    "strace",
    "sudo",
    "taskset",
    "unshare",
    "uvx",
    "watch",
    "xvfb-run",
];

/// Subcommands that only ask. Those of cargo and npm still read the project's configuration, and may touch a lock file.
const QUERIES: &[(&str, &[&str])] = &[
    ("cargo", &["--version", "-V", "version", "locate-project", "metadata", "pkgid", "tree"]),
    ("docker", &["--version", "version", "images", "info", "ps"]),
    ("kubectl", &["version", "api-resources", "describe", "explain", "get", "logs"]),
    ("npm", &["--version", "-v", "explain", "list", "ls", "outdated", "view"]),
    ("rustup", &["--version", "-V", "which"]),
];

/// What one command would do.
pub(crate) struct Usage {
    pub(crate) kind: Kind,
    /// The option that makes it write or run what its name does not suggest. A pattern must name it to allow it.
    pub(crate) escalation: Option<String>,
    pub(crate) operands: Vec<(Word, Access)>,
    /// Where its relative paths start.
    pub(crate) folder: PathBuf,
}

/// Ordered by how much it could do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// Writes nothing, and shows nothing but what its operands name.
    Reads,
    /// Writes nothing, but can show what no check has seen, such as a repository's history.
    Reveals,
    /// A tool's own query, which may write the tool's files.
    Queries,
    Acts,
}

#[derive(Clone)]
pub(crate) enum Access {
    /// Learns a name, a size or a folder's entries.
    Name,
    Read,
    Write,
    /// Might be a path, and might be read or written.
    Mention,
    /// Names all that is below.
    ListTree(Selection),
    ReadTree(Selection),
    /// Removes, moves or changes all that is below.
    WriteTree(Selection),
    /// Shows the files that git tracks below it: all, or those that differ from the index.
    Tracked {
        repository: Repository,
        changed_only: bool,
    },
}

/// `words` have their globs expanded.
pub(crate) fn usage(words: &[Word], folder: &Path, powershell: bool) -> Usage {
    let mut usage = Usage { kind: Kind::Acts, escalation: None, operands: Vec::new(), folder: folder.into() };
    let Some((program, arguments)) = words.split_first() else { return usage };
    let lower = program.text.to_lowercase();
    let name = if powershell {
        lower.strip_suffix(".exe").unwrap_or(&lower)
    } else {
        system_name(&program.text).unwrap_or("")
    };
    let is_plain = |wanted: fn(&str) -> bool| arguments.iter().all(|word| word.is_plain() && wanted(&word.text));
    match name {
        _ if powershell && cmdlets::describe(&mut usage, program, arguments) => {}
        _ if PATHLESS.contains(&name) => return Usage { kind: Kind::Reads, ..usage },
        _ if PATHLESS_ACTING.contains(&name) => return usage,
        // With no argument, `set` prints every variable.
        "set" if !arguments.is_empty() => usage.kind = Kind::Reads,
        "command" if arguments.first().is_some_and(|word| word.text == "-v") => usage.kind = Kind::Reads,
        "hostname" if arguments.is_empty() => usage.kind = Kind::Reads,
        "date" if is_plain(|text| text == "-u" || text.starts_with('+') || text.starts_with("-I")) => {
            usage.kind = Kind::Reads
        }
        "git" => git::describe(&mut usage, program, arguments),
        _ if searches::describe(&mut usage, name, program, arguments)
            || files::describe(&mut usage, name, program, arguments) => {}
        _ => {
            usage.mention(arguments, has_subcommands(&program.text));
            if is_query(name, arguments) {
                usage.kind = Kind::Queries;
            }
        }
    }
    // An unknown word could be any option or path, whatever its place.
    for unknown in arguments.iter().filter(|word| word.value == Value::Unknown) {
        usage.kind = Kind::Acts;
        usage.operands.push((unknown.clone(), Access::Mention));
    }
    usage
}

/// The name of a program that is found on the `PATH` or in the system's folders.
pub(crate) fn system_name(program: &str) -> Option<&str> {
    let name = ["/usr/bin/", "/bin/"].iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program);
    Some(name).filter(|name| !name.contains('/'))
}

pub(crate) fn has_subcommands(program: &str) -> bool {
    WITH_SUBCOMMANDS.contains(&program.rsplit(['/', '\\']).next().unwrap_or(program))
}

/// Each place where the command that `sudo`, `uv run` or the like starts might begin.
pub(crate) fn launched(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    const MOST_TRIED: usize = 8;
    let program = words[0].text.rsplit('/').next().unwrap_or_default();
    let runs = |word: &Word| {
        matches!(&*word.text, "exec" | "dlx")
            || word.text == "run" && matches!(program, "uv" | "poetry" | "pipenv" | "rustup")
    };
    let own = match words.get(1) {
        _ if LAUNCHERS.contains(&program) => 1,
        Some(second)
            if has_subcommands(program) && runs(second) || program.starts_with("python") && second.text == "-m" =>
        {
            2
        }
        _ => words.len(),
    };
    (own..words.len()).take(MOST_TRIED).map(|start| &words[start..]).filter(|inner| !inner[0].text.starts_with('-'))
}

fn is_query(name: &str, arguments: &[Word]) -> bool {
    const HARMLESS: &[&str] = &[
        "-a",
        "-A",
        "-d",
        "-e",
        "-i",
        "-l",
        "-n",
        "-o",
        "-p",
        "-q",
        "--all",
        "--all-namespaces",
        "--depth",
        "--duplicates",
        "--format",
        "--format-version",
        "--json",
        "--locked",
        "--namespace",
        "--no-deps",
        "--offline",
        "--tail",
        "--workspace",
    ];
    let is_harmless = |word: &Word| {
        let option = word.text.split('=').next().unwrap_or_default();
        !word.text.contains("secret")
            && !word.text.contains("-file")
            && (!option.starts_with('-') || HARMLESS.contains(&option))
    };
    let subcommands =
        QUERIES.iter().find(|(program, _)| *program == name).map_or(&[][..], |(_, subcommands)| subcommands);
    arguments
        .split_first()
        .is_some_and(|(first, rest)| subcommands.contains(&&*first.text) && rest.iter().all(is_harmless))
}

impl Usage {
    fn add<'w>(&mut self, words: impl IntoIterator<Item = &'w Word>, access: &Access) {
        self.operands.extend(words.into_iter().map(|word| (word.clone(), access.clone())));
    }

    /// Adds the operands, or the working folder if there are none.
    fn add_or_here(&mut self, words: &[&Word], program: &Word, access: &Access) {
        let here = words.is_empty().then(|| program.with("."));
        self.add(words.iter().copied().chain(&here), access);
    }

    /// With `has_subcommands`, a bare word such as `build` is not taken for the folder of that name.
    fn mention(&mut self, arguments: &[Word], has_subcommands: bool) {
        let leaves_out =
            |option: &str| option.starts_with("--exclude") || option == "--ignore" || option.starts_with("--ignore=");
        for (index, word) in arguments.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |before| &arguments[before].text);
            if leaves_out(&word.text) || leaves_out(before) && !before.contains('=') {
                continue;
            }
            let text = &*word.text;
            let attached =
                text.strip_prefix('-').and_then(|letters| letters.get(1..)).filter(|_| !text.starts_with("--"));
            let value = text.split_once('=').map(|(_, value)| value);
            let is_task =
                |path: &&str| has_subcommands && !path.contains(['/', '\\', '.']) && self.folder.join(path).is_dir();
            let paths = [Some(text), attached, value].into_iter().flatten().map(|path| path.trim_start_matches('@'));
            let paths: Vec<_> =
                paths.filter(|path| !path.is_empty() && !path.starts_with('-') && !is_task(path)).collect();
            self.operands.extend(paths.into_iter().map(|path| (word.with(path), Access::Mention)));
        }
    }

    /// Takes away its read-only status if it has one of `options`.
    fn escalate(&mut self, arguments: &Arguments, options: &[&str]) {
        if let Some(option) = arguments.find(options) {
            (self.kind, self.escalation) = (Kind::Acts, Some(option.into()));
        }
    }
}
