//! The programs that read, list and change the files named to them.

use std::path::Path;

use super::{Access, Arguments, Kind, Selection, Usage};
use crate::shell::Word;

/// Read-only programs: the name, its options with a value, and those that make it write or run something.
const READERS: &[(&str, &str, &[&str])] = &[
    ("base64", "-w -o", &["-o", "--output"]),
    ("cat", "", &[]),
    ("cksum", "", &["-c", "--check"]),
    ("cmp", "", &[]),
    ("column", "", &[]),
    ("comm", "", &[]),
    ("cut", "-d -f -c -b", &[]),
    ("file", "", &["-C", "--compile", "-f", "--files-from", "-z", "-Z", "--uncompress"]),
    ("head", "-n -c", &[]),
    ("hexdump", "", &[]),
    ("md5sum", "", &["-c", "--check"]),
    ("nl", "", &[]),
    ("od", "", &[]),
    ("paste", "", &[]),
    ("rev", "", &[]),
    ("sha256sum", "", &["-c", "--check"]),
    ("shasum", "", &["-c", "--check"]),
    (
        "sort",
        "-k -t -o -S -T --output",
        &["-o", "--output", "--compress-program", "--files0-from", "-T", "--temporary-directory"],
    ),
    ("strings", "", &[]),
    ("tac", "", &[]),
    ("tail", "-n -c", &[]),
    ("wc", "", &["--files0-from"]),
];

const NAMERS: &[&str] = &["[", "[[", "cd", "df", "pushd", "readlink", "realpath", "stat", "test"];
const WRITERS: &[&str] = &["mkdir", "rmdir", "shred", "tee", "touch", "truncate", "unlink"];
const RECURSIVE: &[&str] = &["-r", "-R", "--recursive"];

/// Returns whether the program is one of these.
pub(super) fn describe(usage: &mut Usage, name: &str, program: &Word, words: &[Word]) -> bool {
    let plain = Arguments::parse(words, "");
    if let Some((_, valued, escalating)) = READERS.iter().find(|reader| reader.0 == name) {
        let arguments = Arguments::parse(words, valued);
        usage.kind = Kind::Reads;
        usage.add(arguments.operands.iter().copied(), &Access::Read);
        usage.add(arguments.values(&["-o", "--output"]), &Access::Write);
        usage.escalate(&arguments, escalating);
    } else if NAMERS.contains(&name) {
        usage.kind = Kind::Reads;
        usage.add(plain.operands, &Access::Name);
    } else if WRITERS.contains(&name) {
        usage.add(plain.operands, &Access::Write);
    } else {
        match name {
            "rm" | "chmod" | "chown" | "chgrp" => {
                let access = if plain.has(RECURSIVE) { Access::WriteTree(Selection::default()) } else { Access::Write };
                usage.add(plain.operands, &access);
            }
            "cp" | "mv" | "ln" | "install" | "rsync" => transfer(usage, name, words),
            "tar" | "zip" | "7z" | "scp" => {
                let arguments = Arguments::parse(words, "-C --exclude");
                let first = words.first().map_or("", |word| word.text.trim_start_matches('-'));
                if name != "tar" || !first.starts_with(['x', 't']) {
                    let selection =
                        Selection { left_out: arguments.texts("--exclude"), copies: true, ..Selection::default() };
                    usage.add(arguments.operands, &Access::ReadTree(selection));
                }
                usage.mention(words, false);
            }
            "diff" => {
                usage.kind = Kind::Reads;
                let selection = Selection { follows_links: true, ..Selection::default() };
                usage.add(
                    plain.operands.iter().copied().chain(plain.values(&["--from-file", "--to-file"])),
                    &Access::ReadTree(selection),
                );
            }
            "ls" | "du" | "tree" => {
                let arguments = Arguments::parse(words, if name == "tree" { "-L -I -P -o" } else { "" });
                let depth = arguments.texts("-L").last().and_then(|depth| depth.parse().ok());
                let left_out =
                    arguments.texts("-I").iter().flat_map(|names| names.split('|')).map(String::from).collect();
                let walks = name == "tree"
                    || if name == "ls" { arguments.has(&["-R", "--recursive"]) } else { !arguments.has(&["-s"]) };
                let access = if walks {
                    Access::ListTree(Selection { depth, left_out, ..Selection::default() })
                } else {
                    Access::Name
                };
                usage.kind = Kind::Reads;
                usage.add_or_here(&arguments.operands, program, &access);
                usage.escalate(&arguments, if name == "tree" { &["-o", "-R"] } else { &["--files0-from"] });
            }
            "uniq" | "xxd" => {
                let arguments = Arguments::parse(words, if name == "xxd" { "-l -s -c -g" } else { "-f -s -w" });
                usage.add(arguments.operands.first().copied(), &Access::Read);
                usage.add(arguments.operands.iter().skip(1).copied(), &Access::Write);
                usage.escalation = arguments.operands.get(1).map(|output| output.typed.clone());
                usage.kind = if usage.escalation.is_some() { Kind::Acts } else { Kind::Reads };
            }
            "jq" => {
                // A filter can print the environment, or import a file.
                let reveals = words
                    .iter()
                    .any(|word| ["env", "ENV", "import", "include"].iter().any(|name| word.text.contains(name)));
                usage.kind = if reveals { Kind::Reveals } else { Kind::Reads };
                usage.add(
                    plain.operands.iter().skip(usize::from(!plain.has(&["-f", "--from-file"]))).copied(),
                    &Access::Read,
                );
            }
            "sed" => sed(usage, words),
            _ => return false,
        }
    }
    // An option's own value may be a file too, as in `--reference=FILE`.
    let attached = plain
        .options
        .iter()
        .filter(|(option, _)| option.contains("file") || option.contains("from") || option.starts_with("--r"));
    usage.add(attached.filter_map(|(_, value)| value.as_ref()), &Access::Read);
    true
}

fn transfer(usage: &mut Usage, name: &str, words: &[Word]) {
    let arguments = Arguments::parse(words, if name == "rsync" { "-e --exclude" } else { "-t --target-directory -S" });
    let mut sources = arguments.operands.clone();
    let chosen = arguments.values(&["-t", "--target-directory"]).next();
    let Some(target) = chosen.or_else(|| sources.pop()) else { return };
    let selection = Selection {
        left_out: arguments.texts("--exclude"),
        follows_links: arguments.has(&["-L", "--dereference"]),
        copies: true,
        ..Selection::default()
    };
    usage.add(sources.iter().copied(), &Access::ReadTree(selection));
    // A link is a second name, under which the file could then be written.
    if matches!(name, "mv" | "ln") || name == "cp" && arguments.has(&["-l", "-s", "--link", "--symbolic-link"]) {
        usage.add(sources.iter().copied(), &Access::WriteTree(Selection::default()));
    }
    if !usage.folder.join(&target.text).is_dir() || arguments.has(&["-T", "--no-target-directory"]) {
        return usage.add([target], &Access::WriteTree(Selection::default()));
    }
    for source in sources {
        let merges = source.text.ends_with("/.") || source.text.ends_with('/') && name != "mv";
        let name = Path::new(&source.text).file_name().map(|name| name.to_string_lossy());
        let inside = name.map(|name| target.with(format!("{}/{name}", target.text)));
        usage.add(
            inside.iter().chain((merges || inside.is_none()).then_some(target)),
            &Access::WriteTree(Selection::default()),
        );
    }
}

fn sed(usage: &mut Usage, words: &[Word]) {
    let arguments = Arguments::parse(words, "-e -f --expression --file");
    let mut scripts: Vec<_> = arguments.values(&["-e", "--expression"]).collect();
    let mut files = arguments.operands.iter().copied().filter(|word| !word.text.is_empty());
    if scripts.is_empty() && !arguments.has(&["-f", "--file"]) {
        scripts.extend(files.next());
    }
    const IN_PLACE: &[&str] = &["-i", "-I", "--in-place"];
    usage.kind = Kind::Reads;
    usage.add(files, if arguments.has(IN_PLACE) { &Access::Write } else { &Access::Read });
    usage.add(arguments.values(&["-f", "--file"]), &Access::Read);
    usage.escalate(&arguments, IN_PLACE);
    usage.escalate(&arguments, &["-f", "--file"]);
    if let Some(script) = scripts.into_iter().find(|script| only_prints(&script.text).is_none()) {
        (usage.kind, usage.escalation) = (Kind::Acts, Some(script.text.clone()));
    }
}

/// `Some` if a sed script only selects, substitutes and prints. Other commands read, write or run things.
fn only_prints(mut script: &str) -> Option<()> {
    // In a pattern, a bracket can hide the delimiter from some seds and not from others.
    fn past(text: &str, delimiter: char, is_pattern: bool) -> Option<&str> {
        let mut is_escaped = false;
        let end = text.find(|char| {
            let ends = char == delimiter && !is_escaped;
            is_escaped = char == '\\' && !is_escaped;
            ends
        })?;
        let piece = text[..end]
            .replace("\\\\", "")
            .replace("\\[", "")
            .replace("\\]", "")
            .replace("[]", "[")
            .replace("[^]", "[");
        let is_closed =
            piece.rfind('[') <= piece.rfind(']') && piece.matches('[').count() <= piece.matches(']').count();
        (!is_pattern || is_closed).then_some(&text[end + 1..])
    }
    while let Some(char) = script.chars().next() {
        script = &script[char.len_utf8()..];
        match char {
            '0'..='9' | ',' | '$' | '+' | '~' | '!' | ';' | ' ' | '{' | '}' | 'p' | 'd' | 'q' | '=' | 'g' | 'I' => {}
            '/' => script = past(script, '/', true)?,
            's' => {
                let delimiter = script.chars().next().filter(|delimiter| "/|#,:@".contains(*delimiter))?;
                script = past(past(&script[1..], delimiter, true)?, delimiter, false)?;
            }
            _ => return None,
        }
    }
    Some(())
}
