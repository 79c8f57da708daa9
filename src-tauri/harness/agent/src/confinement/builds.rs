//! Tells a build's `out`, `bin` or program from a person's. The name alone never decides.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use belay_gitdir::is_placeholder;

/// Folders' names, and the files beside one that belong to a tool that writes it. A `*` stands for any text.
const MANIFESTS: &[(&str, &str)] = &[
    (".cache", "package.json CMakeLists.txt compile_commands.json"),
    ("TestResults", "*.sln *.slnx *.csproj *.fsproj *.vbproj"),
    ("_build", "mix.exs rebar.config dune-project conf.py"),
    ("bin", ".classpath"),
    ("bin obj", "*.csproj *.fsproj *.vbproj"),
    ("build", "build.gradle* settings.gradle* meson.build pubspec.yaml source/conf.py"),
    ("build dist", "package.json deno.json pyproject.toml setup.py"),
    ("coverage", "package.json pubspec.yaml"),
    ("deps", "mix.exs"),
    ("dist", ".goreleaser.* Trunk.toml"),
    ("out", "next.config.* forge.config.* electron.vite.config.* foundry.toml"),
    ("target", "Cargo.toml pom.xml build.sbt project.clj deps.edn"),
    ("test-results", "playwright.config.*"),
    ("vendor", "composer.json"),
];
/// Folders' names, and what a tool leaves in one.
const TRACES: &[(&str, &str)] = &[
    ("_build build out", "CMakeCache.txt build.ninja */CMakeCache.txt build/*/CMakeCache.txt"),
    ("build", "classes/java classes/kotlin"),
    ("coverage", "lcov.info .last_run.json"),
    ("test-results", ".last-run.json"),
    ("vendor", "modules.txt"),
];
/// Where a build goes that its settings direct, and the files that hold such settings.
const CHOSEN: &str = "bin build dist obj out";
const SETTINGS: &str = "package.json tsconfig*.json vite.config.*";
/// Names too common for a setting alone to decide, and what a compiler or bundler of scripts leaves.
const SCRIPT_FOLDERS: &str = "built cjs es esm lib types umd";
const SCRIPTS: &str =
    "*.js *.mjs *.cjs *.css *.d.ts *.d.mts *.d.cts *js.map *.css.map *ts.map *.tsbuildinfo *.LEGAL.txt";
/// These tools write wherever they are told to, so only what the folder holds can tell.
const COMPILERS: &str = "go.mod Makefile CMakeLists.txt";
const COMPILED_NAMES: &str = "*.o *.d *.a *.class *.exe *.dwo *.gcda *.gcno *.su";
/// ELF, Mach-O and WebAssembly.
const COMPILED_STARTS: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\0asm"];
/// What is derived from a program, and has its name.
const DERIVED: &str = "*.bin *.hex *.lst *.map *.sym";
/// How the maps of GNU ld, lld and Apple's linker begin.
const MAP_STARTS: &str = "Allocating common|Archive member|As-needed library|Discarded input|Memory Configuration|\
                          Merging program|VMA |# Path:";
/// A program may also have no extension.
const PROGRAMS: &str = "*.a *.dylib *.elf *.exe *.o *.out *.so *.wasm";
const SOURCES: [&str; 7] = ["c", "cc", "cpp", "cxx", "go", "rs", "zig"];

const MOST_NAMES: usize = 2000;
const MOST_SETTINGS_BYTES: u64 = 256 << 10;

/// Whether `folder` has a name that builds use, and either a build is seen to write it or it holds nothing to lose.
pub fn writes(folder: &Path) -> bool {
    let (Some(around), Some(name)) = (folder.parent(), folder.file_name().and_then(|name| name.to_str())) else {
        return false;
    };
    let is_named = |names: &str| matches(name, names);
    let has = |folder: &Path, patterns: &str| !find(folder, patterns).is_empty();
    let is_set = |key| find(around, SETTINGS).iter().any(|file| directs_to(file, key, name));
    let is_known = is_named(SCRIPT_FOLDERS) || MANIFESTS.iter().any(|(names, _)| is_named(names));
    if !is_known || !folder.is_dir() {
        return false;
    }
    MANIFESTS.iter().any(|(names, manifests)| is_named(names) && has(around, manifests))
        || TRACES.iter().any(|(names, traces)| is_named(names) && has(folder, traces))
        || is_named(CHOSEN) && is_set("outdir")
        || (is_set("outdir") || is_set("outfile")) && holds_only(folder, |file| is_called(file, SCRIPTS))
        || is_named(CHOSEN) && has(around, COMPILERS) && holds_only(folder, comes_of_compiling)
        || holds_only(folder, |_| false)
}

/// Whether `file` is compiled code that a command `has_left`, or that a build beside it names. A download is neither.
pub fn compiles(file: &Path, has_left: bool) -> bool {
    let (Some(around), Some(name)) = (file.parent(), file.file_name()) else { return false };
    let is_target = |manifest: &PathBuf| words_in(manifest).iter().any(|word| name == word.as_str());
    // The name comes first, so that no file of a data set is opened.
    (file.extension().is_none() || is_called(file, PROGRAMS))
        && is_compiled(file)
        && (has_left
            || SOURCES.iter().any(|extension| file.with_extension(extension).is_file())
            || around.ends_with(name) && around.join("main.go").is_file()
            || find(around, COMPILERS).iter().any(is_target))
}

/// As `"outDir": "./out"`, `--outdir=out/web` and `--outfile=out/main.js` do.
fn directs_to(settings: &Path, key: &str, name: &str) -> bool {
    words_in(settings).windows(2).any(|pair| pair[1] == name && pair[0].replace('-', "").eq_ignore_ascii_case(key))
}

fn words_in(settings: &Path) -> Vec<String> {
    let text = String::from_utf8_lossy(&start_of(settings, MOST_SETTINGS_BYTES)).replace("./", "");
    let words = text.split(|char: char| !char.is_alphanumeric() && !"-_.".contains(char));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn comes_of_compiling(file: &Path) -> bool {
    let is_program = |extension: &&str| has_compiled_start(&file.with_extension(extension));
    is_compiled(file) || is_called(file, DERIVED) && ["", "elf", "o"].iter().any(is_program) || is_linker_map(file)
}

fn is_linker_map(file: &Path) -> bool {
    let begins = |start: &str| start_of(file, 64).trim_ascii_start().starts_with(start.as_bytes());
    is_called(file, "*.map") && MAP_STARTS.split('|').any(begins)
}

fn is_compiled(file: &Path) -> bool {
    is_called(file, COMPILED_NAMES) || has_compiled_start(file)
}

fn has_compiled_start(file: &Path) -> bool {
    COMPILED_STARTS.contains(&&*start_of(file, 4))
}

fn is_called(file: &Path, patterns: &str) -> bool {
    matches(&file.file_name().unwrap_or_default().to_string_lossy(), patterns)
}

/// Placeholders aside. False for a folder that is too large to look through.
fn holds_only(folder: &Path, is_made: fn(&Path) -> bool) -> bool {
    let (mut waiting, mut names) = (vec![folder.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        let Ok(entries) = fs::read_dir(folder) else { return false };
        for entry in entries {
            names += 1;
            let Some(entry) = entry.ok().filter(|_| names <= MOST_NAMES) else { return false };
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(entry.path());
            } else if !is_placeholder(&entry.file_name().to_string_lossy()) && !is_made(&entry.path()) {
                return false;
            }
        }
    }
    true
}

/// The paths below `folder` that one of the patterns names.
fn find(folder: &Path, patterns: &str) -> Vec<PathBuf> {
    let step = |folders: Vec<PathBuf>, part: &str| -> Vec<PathBuf> {
        if !part.contains('*') {
            return folders.iter().map(|folder| folder.join(part)).filter(|path| path.exists()).collect();
        }
        let entries = folders.iter().flat_map(fs::read_dir).flat_map(|entries| entries.take(MOST_NAMES)).flatten();
        entries.filter(|entry| matches(&entry.file_name().to_string_lossy(), part)).map(|entry| entry.path()).collect()
    };
    patterns.split(' ').flat_map(|pattern| pattern.split('/').fold(vec![folder.to_owned()], step)).collect()
}

fn matches(name: &str, patterns: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    })
}

/// Empty if it cannot be read.
fn start_of(path: &Path, most_bytes: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Opening a pipe would block.
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes));
    }
    bytes
}
