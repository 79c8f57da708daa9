//! Opens a file as text, or shows a folder. A file's own type never chooses the program, so nothing in it is run.

mod known;

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// `CREATE_NO_WINDOW`: several editors are started by a batch file.
#[cfg(windows)]
const NO_CONSOLE: u32 = 0x0800_0000;

/// Blocks until the editor has been started.
pub fn open(path: &Path, line: Option<u32>) -> io::Result<()> {
    // Any other could be taken for an option.
    if !path.is_absolute() {
        return Err(io::Error::other("it is not a full path"));
    }
    match path.metadata()? {
        found if found.is_dir() => show_folder(path),
        found if found.is_file() => match known::command(path, line, &desktop_editor()) {
            Some(mut editor) => start(&mut editor),
            None => edit(path),
        },
        _ => Err(io::Error::other("it is neither a file nor a folder")),
    }
}

/// Gives a link or a folder to the desktop's program for it.
#[cfg(target_os = "linux")]
pub fn hand_over(target: &OsStr) -> io::Result<()> {
    let started = open::commands(target).iter_mut().any(|launcher| start(launcher).is_ok());
    if started { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) }
}

#[cfg(not(target_os = "linux"))]
pub fn hand_over(target: &OsStr) -> io::Result<()> {
    open::that_detached(target)
}

/// The desktop entry for plain text. Empty if there is none, as on other systems.
fn desktop_editor() -> String {
    let ask = || Command::new("xdg-mime").args(["query", "default", "text/plain"]).output().ok();
    let said = cfg!(target_os = "linux").then(ask).flatten().map(|output| output.stdout);
    String::from_utf8_lossy(&said.unwrap_or_default()).trim().to_owned()
}

/// On a desktop that names no text editor, the file's folder is shown.
#[cfg(target_os = "linux")]
fn edit(file: &Path) -> io::Result<()> {
    launch(Command::new("gtk-launch").arg(desktop_editor()).arg(file))
        .or_else(|error| file.parent().map_or(Err(error), show_folder))
}

#[cfg(target_os = "linux")]
fn show_folder(folder: &Path) -> io::Result<()> {
    let shown = open::commands(folder).iter_mut().any(|launcher| launch(launcher).is_ok());
    if shown { Ok(()) } else { Err(io::Error::other("this desktop names no program for it")) }
}

#[cfg(target_os = "macos")]
fn edit(file: &Path) -> io::Result<()> {
    launch(Command::new("/usr/bin/open").arg("-t").arg(file))
}

/// Revealed, not opened: a folder may be an application.
#[cfg(target_os = "macos")]
fn show_folder(folder: &Path) -> io::Result<()> {
    launch(Command::new("/usr/bin/open").arg("-R").arg(folder))
}

#[cfg(windows)]
fn edit(file: &Path) -> io::Result<()> {
    launch(Command::new("notepad.exe").arg(file))
}

/// Always quoted, since Explorer splits its arguments at commas.
#[cfg(windows)]
fn show_folder(folder: &Path) -> io::Result<()> {
    use std::os::windows::process::CommandExt;
    launch(Command::new("explorer.exe").raw_arg(format!("/select,\"{}\"", folder.display())))
}

/// An editor that was not running yet may be this very process, so it is not waited for here.
fn start(editor: &mut Command) -> io::Result<()> {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(editor, NO_CONSOLE);
    let mut child = spawn(editor)?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

fn launch(command: &mut Command) -> io::Result<()> {
    let mut child = spawn(command)?;
    // Elsewhere the command is a launcher, which ends at once and says whether it worked.
    if cfg!(windows) || child.wait()?.success() { Ok(()) } else { Err(io::Error::other("no editor could be started")) }
}

fn spawn(command: &mut Command) -> io::Result<Child> {
    // Ctrl+C in the terminal that started Belay must not end the user's browser or editor.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    crate::webkit::keep_from(command).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}
