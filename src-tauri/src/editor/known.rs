//! The code editors that can be told a line, and which of them is the user's.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How an editor is told where to go.
#[derive(Clone, Copy)]
enum Goto {
    /// `FILE:LINE`, after these options.
    Suffix(&'static [&'static str]),
    /// `--line LINE FILE`.
    Option,
}

const LIKE_CODE: Goto = Goto::Suffix(&["--goto"]);

/// Each one's command, and where a Mac has it, since an app that the Finder starts has no useful `PATH`.
const EDITORS: [(&str, Goto, &str); 11] = [
    ("code", LIKE_CODE, "Visual Studio Code.app/Contents/Resources/app/bin/code"),
    ("cursor", LIKE_CODE, "Cursor.app/Contents/Resources/app/bin/cursor"),
    ("kiro", LIKE_CODE, "Kiro.app/Contents/Resources/app/bin/code"),
    ("windsurf", LIKE_CODE, "Windsurf.app/Contents/Resources/app/bin/windsurf"),
    ("codium", LIKE_CODE, "VSCodium.app/Contents/Resources/app/bin/codium"),
    ("zeditor", Goto::Suffix(&[]), ""),
    ("zed", Goto::Suffix(&[]), "Zed.app/Contents/MacOS/cli"),
    ("subl", Goto::Suffix(&[]), "Sublime Text.app/Contents/SharedSupport/bin/subl"),
    ("idea", Goto::Option, "IntelliJ IDEA.app/Contents/MacOS/idea"),
    ("pycharm", Goto::Option, "PyCharm.app/Contents/MacOS/pycharm"),
    ("kate", Goto::Option, ""),
];

/// The editor that `VISUAL`, `EDITOR` or `preferred` names, or else the first that is installed.
pub fn command(file: &Path, line: Option<u32>, preferred: &str) -> Option<Command> {
    let installed: Vec<_> =
        EDITORS.iter().filter_map(|&(name, goto, app)| Some((name, goto, find(name, app)?))).collect();
    let hints = [env::var("VISUAL").unwrap_or_default(), env::var("EDITOR").unwrap_or_default(), preferred.to_owned()];
    let named = hints.iter().flat_map(|hint| hint.split(|letter: char| !letter.is_alphanumeric()));
    let chosen = named.filter_map(|word| installed.iter().find(|(name, ..)| word.eq_ignore_ascii_case(name))).next();
    let (_, goto, program) = chosen.or(installed.first())?;
    let mut command = Command::new(program);
    match (line, goto) {
        (None, _) => command.arg(file),
        (Some(line), Goto::Option) => command.args(["--line", &line.to_string()]).arg(file),
        (Some(line), Goto::Suffix(options)) => {
            command.args(*options).arg(OsString::from_iter([file.into(), OsString::from(format!(":{line}"))]))
        }
    };
    Some(command)
}

/// Relative entries of `PATH` would let a project supply the program, and ZFS keeps a daemon named `zed` in `sbin`.
fn find(name: &str, app: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute() && !folder.ends_with("sbin"));
    let on_path = folders.flat_map(|folder| endings.iter().map(move |ending| folder.join(name).with_extension(ending)));
    let bundled = cfg!(target_os = "macos").then(|| Path::new("/Applications").join(app));
    on_path.chain(bundled).find(|program| program.is_file())
}
