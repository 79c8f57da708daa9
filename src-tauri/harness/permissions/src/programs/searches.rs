//! `grep`, `rg` and `find`: which files of a tree each would get to.

use super::{Access, Arguments, Kind, Usage};
use crate::shell::Word;

const GREP_VALUED: &str = "-e -f -A -B -C -m -d -D --regexp --file --include --exclude --exclude-dir --exclude-from \
    --after-context --before-context --context --max-count --directories --devices --label --binary-files";

const RG_VALUED: &str = "-e -f -A -B -C -m -g -t -T -r -j -M -E -d --regexp --file --glob --iglob --type --type-not \
    --replace --after-context --before-context --context --max-count --max-depth --max-columns --color --sort --pre";

/// Options of `rg` that do not widen which files it reads.
const RG_PLAIN: &str = "-e -A -B -C -m -T -r -j -M -d -n -N -i -S -s -w -x -l -c -F -o -v -U -P -H -I -q -p --regexp \
    --type-not --replace --after-context --before-context --context --max-count --max-depth --max-columns --color --sort \
    --files --line-number --ignore-case --smart-case --fixed-strings --files-with-matches --count --no-heading \
    --heading --multiline --json --word-regexp --only-matching -g --glob -t --type --hidden -.";

/// The part of a tree that a program walks. The default is all of it.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    /// It reads only files with such a name.
    pub(crate) only: Vec<String>,
    /// Names of files and folders that it leaves out.
    pub(crate) left_out: Vec<String>,
    pub(crate) folders_left_out: Vec<String>,
    pub(crate) files_left_out: Vec<String>,
    pub(crate) skips_hidden: bool,
    pub(crate) skips_git_ignored: bool,
    pub(crate) follows_links: bool,
    pub(crate) depth: Option<usize>,
    /// It keeps what it reads, as a copy or in an archive.
    pub(crate) copies: bool,
}

/// Returns whether the program is one of these.
pub(super) fn describe(usage: &mut Usage, name: &str, program: &Word, words: &[Word]) -> bool {
    match name {
        "grep" | "egrep" | "fgrep" => {
            let arguments = Arguments::parse(words, GREP_VALUED);
            let (only, left_out) = (arguments.texts("--include"), arguments.texts("--exclude"));
            // Given both, the last that matches wins, and a file that neither matches may be read.
            let (only, files_left_out) =
                if only.is_empty() || left_out.is_empty() { (only, left_out) } else { Default::default() };
            let selection = Selection {
                only,
                files_left_out,
                folders_left_out: arguments.texts("--exclude-dir"),
                follows_links: arguments.has(&["-R", "-S", "--dereference-recursive"]),
                ..Selection::default()
            };
            let recursive = ["-r", "-R", "-d", "--recursive", "--dereference-recursive", "--directories"];
            search(usage, program, &arguments, arguments.has(&recursive).then_some(Access::ReadTree(selection)));
        }
        "rg" => {
            let arguments = Arguments::parse(words, RG_VALUED);
            let (negated, mut only): (Vec<_>, Vec<_>) = [arguments.texts("-g"), arguments.texts("--glob")]
                .concat()
                .into_iter()
                .partition(|glob| glob.starts_with('!'));
            let is_plain = arguments.only(RG_PLAIN);
            // A glob that is asked for beats the ignore files, and it or a type finds hidden files.
            let selection = Selection {
                skips_git_ignored: is_plain && only.is_empty(),
                skips_hidden: is_plain && only.is_empty() && !arguments.has(&["--hidden", "-.", "-t", "--type"]),
                left_out: negated.iter().filter(|_| is_plain && only.is_empty()).map(|glob| glob[1..].into()).collect(),
                only: if is_plain { std::mem::take(&mut only) } else { Vec::new() },
                follows_links: arguments.has(&["-L", "--follow"]),
                ..Selection::default()
            };
            if arguments.options.iter().any(|(option, _)| option == "--files") {
                usage.kind = Kind::Reads;
                usage.add_or_here(&arguments.operands, program, &Access::ListTree(selection));
            } else {
                search(usage, program, &arguments, Some(Access::ReadTree(selection)));
            }
            usage.escalate(&arguments, &["--pre", "--hostname-bin", "-z", "--search-zip"]);
        }
        "find" => find(usage, program, words),
        _ => return false,
    }
    true
}

fn search(usage: &mut Usage, program: &Word, arguments: &Arguments, tree: Option<Access>) {
    let has_pattern = arguments.has(&["-e", "-f", "--regexp", "--file"]);
    let paths = arguments.operands.get(usize::from(!has_pattern)..).unwrap_or_default();
    usage.kind = Kind::Reads;
    usage.add(arguments.values(&["-f", "--file"]), &Access::Read);
    match tree {
        // The value of an option that is not known here may have been taken for a path.
        Some(tree) => {
            let is_sure = arguments.options.iter().all(|(option, value)| value.is_some() || !option.starts_with("--"));
            let exists = |word: &&Word| usage.folder.join(&word.text).exists();
            if !is_sure && !paths.iter().any(exists) {
                usage.add_or_here(&[], program, &tree);
            }
            usage.add_or_here(paths, program, &tree);
        }
        None => usage.add(paths.iter().copied(), &Access::Read),
    }
}

fn find(usage: &mut Usage, program: &Word, words: &[Word]) {
    const ACTIONS: &[&str] =
        &["-delete", "-fls", "-fprint", "-fprint0", "-fprintf", "-files0-from", "-exec", "-execdir", "-ok", "-okdir"];
    let is_expression = |word: &&Word| word.text.starts_with(['-', '(', '!']);
    let after_flags = words.iter().skip_while(|word| matches!(&*word.text, "-H" | "-L" | "-P" | "-E" | "--"));
    let starts: Vec<_> = after_flags.take_while(|word| !is_expression(word)).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&*word.text));
    let values =
        |wanted: &'static [&str]| words.windows(2).filter(|pair| wanted.contains(&&*pair[0].text)).map(|pair| &pair[1]);
    // With alternatives, a negation or an action before the test, a name test no longer limits what it acts on.
    let acts_early = words
        .iter()
        .take_while(|word| word.text != "-name")
        .any(|word| ACTIONS.contains(&&*word.text) || word.text.starts_with("-print") || word.text == "-ls");
    let negates_name = words.windows(2).any(|pair| matches!(&*pair[0].text, "!" | "-not") && pair[1].text != "-path");
    let is_limited = !has(&["-o", "-or", ","]) && !acts_early && !negates_name;
    let selection = Selection {
        only: values(&["-name"]).filter(|_| is_limited).take(1).map(|name| name.text.clone()).collect(),
        depth: values(&["-maxdepth"]).next_back().and_then(|depth| depth.text.parse().ok()),
        follows_links: has(&["-L", "-follow"]),
        ..Selection::default()
    };
    // The most telling action is the one that a pattern must name.
    usage.escalation = ACTIONS.iter().find(|action| has(&[action])).map(|action| (*action).into());
    usage.kind = if usage.escalation.is_some() { Kind::Acts } else { Kind::Reads };
    if has(&["-exec", "-execdir", "-ok", "-okdir"]) {
        usage.add_or_here(&starts, program, &Access::ReadTree(selection.clone()));
    }
    let access = if has(&["-delete"]) { Access::WriteTree(selection) } else { Access::ListTree(selection) };
    usage.add_or_here(&starts, program, &access);
    usage.add(values(&["-fls", "-fprint", "-fprint0", "-fprintf"]), &Access::Write);
    usage.add(values(&["-files0-from"]), &Access::Read);
}
