//! Builds a command's view of the files from as few mounts as will do. Never creates anything in the project.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Options, sockets};
use crate::Sandbox;

/// Where sockets of the desktop, of agents and of other systems' programs live.
const SOCKET_FOLDERS: &[&str] = &["/run", "/var/run", "/mnt/wsl", "/mnt/wslg"];
/// NixOS keeps the system's programs and drivers in `/run`.
const SYSTEM_LINKS: &[&str] = &["/run/current-system", "/run/opengl-driver"];

/// Ordered so that, of two at one path, the stricter is mounted last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    /// Replaced by an empty folder, in which `Readable` folders still show.
    Blank,
    /// Replaced by the folder of this name in the session's scratch folder.
    Private(&'static str),
    Readable,
    Writable,
    ReadOnly,
    Hidden,
}

/// Makes what the mounts come from. False if that was done before.
pub(super) fn prepare(scratch: &Path) -> io::Result<bool> {
    let is_new = !scratch.join("empty").exists();
    if is_new {
        fs::create_dir_all(scratch.join("tmp"))?;
        fs::create_dir_all(scratch.join("var"))?;
        fs::write(scratch.join("empty"), "")?;
    }
    Ok(is_new)
}

pub(super) fn add(options: &mut Options, sandbox: &Sandbox, scratch: &Path) -> io::Result<()> {
    let (layers, pins) = plan(wanted(sandbox)?);
    // The session's `/proc` comes along read-only: root could change the kernel's settings there without any capability.
    options.add(["--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev"]);
    let mut blanks = Vec::new();
    for (index, (path, layer)) in layers.iter().enumerate() {
        let mut mount = |how: &str, source: &Path| options.add([OsStr::new(how), source.as_ref(), path.as_ref()]);
        match layer {
            Layer::Readable | Layer::ReadOnly => mount("--ro-bind", path),
            Layer::Hidden if !path.is_dir() => mount("--ro-bind", &scratch.join("empty")),
            Layer::Hidden | Layer::Blank => {
                options.add([OsStr::new("--tmpfs"), path.as_ref()]);
                blanks.push(path);
            }
            Layer::Private(name) => bind_pinned(options, &scratch.join(name), path, pins.get(&index)),
            Layer::Writable => bind_pinned(options, path, path, pins.get(&index)),
        }
    }
    let is_blanked = |link: &PathBuf| {
        layers.iter().rfind(|(path, _)| link.starts_with(path)).is_some_and(|(_, layer)| *layer == Layer::Blank)
    };
    let needed = SYSTEM_LINKS.iter().map(Path::new).chain(sandbox.readable.iter().map(PathBuf::as_path));
    for link in links_in(needed).into_iter().filter(is_blanked) {
        if let Ok(target) = fs::canonicalize(&link) {
            options.add([OsStr::new("--symlink"), target.as_ref(), link.as_ref()]);
        }
    }
    // Last, since the places for deeper mounts are made in them.
    for path in blanks {
        options.add([OsStr::new("--remount-ro"), path.as_ref()]);
    }
    Ok(())
}

/// The links that lead to `paths`, each in its resolved folder.
fn links_in<'a>(paths: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let steps: BTreeSet<_> = paths.filter(|path| path.exists()).flat_map(Path::ancestors).collect();
    let place = |link: &Path| Some(fs::canonicalize(link.parent()?).ok()?.join(link.file_name()?));
    steps.into_iter().filter(|step| step.is_symlink()).filter_map(place).collect()
}

/// Renaming a folder would carry a protected path away from its name, and so from its protection in the next command.
///
/// A mount point cannot be renamed, even once it is covered. So the `pins` are mounted on, and then covered by a second
/// bind, which leaves no boundary between mounts for an ordinary rename to fail on.
fn bind_pinned(options: &mut Options, source: &Path, path: &Path, pins: Option<&BTreeSet<PathBuf>>) {
    let bind = [OsStr::new("--bind"), source.as_ref(), path.as_ref()];
    options.add(bind);
    if let Some(pins) = pins.filter(|pins| !pins.is_empty()) {
        pins.iter().rev().for_each(|pin| options.add([OsStr::new("--tmpfs"), pin.as_ref()]));
        options.add(bind);
    }
}

fn wanted(sandbox: &Sandbox) -> io::Result<BTreeSet<(PathBuf, Layer)>> {
    let mut wanted = BTreeSet::from([(sandbox.project.clone(), Layer::Writable)]);
    let mut want = |path: &Path, layer| existing(path).map(|found| wanted.extend(found.map(|path| (path, layer))));
    want(Path::new("/tmp"), Layer::Private("tmp"))?;
    want(Path::new("/var/tmp"), Layer::Private("var"))?;
    SOCKET_FOLDERS.iter().try_for_each(|folder| want(Path::new(folder), Layer::Blank))?;
    // Wherever it is, it holds other sessions' files.
    want(&std::env::temp_dir(), Layer::Blank)?;
    sandbox.veiled.iter().try_for_each(|path| want(path, Layer::Blank))?;
    sandbox.readable.iter().try_for_each(|path| want(path, Layer::Readable))?;
    sandbox.read_only.iter().try_for_each(|path| want(path, Layer::ReadOnly))?;
    sandbox.hidden.iter().chain(&sockets::bound()?).try_for_each(|path| want(path, Layer::Hidden))?;
    Ok(wanted)
}

/// Where `path` leads, if anywhere. For a path in a closed folder it is that folder, which its owner could open again.
fn existing(path: &Path) -> io::Result<Option<PathBuf>> {
    // Most do not exist, which one call tells.
    match (fs::metadata(path).and_then(|_| fs::canonicalize(path)), path.parent()) {
        (Ok(found), _) => Ok(Some(found)),
        (Err(error), Some(parent)) if error.kind() == ErrorKind::PermissionDenied => existing(parent),
        (Err(error), _) if error.kind() == ErrorKind::InvalidFilename => Err(error),
        (Err(_), _) => Ok(None),
    }
}

type Pins = BTreeMap<usize, BTreeSet<PathBuf>>;

/// The layers that change anything, outermost first, and for each writable one the folders that lead to those in it.
fn plan(wanted: BTreeSet<(PathBuf, Layer)>) -> (Vec<(PathBuf, Layer)>, Pins) {
    let (mut layers, mut pins) = (Vec::<(PathBuf, Layer)>::new(), Pins::new());
    let mut around: Vec<usize> = Vec::new();
    for (path, layer) in wanted {
        while around.pop_if(|outer| !path.starts_with(&layers[*outer].0)).is_some() {}
        let outer = around.last().map_or(Layer::Readable, |&outer| layers[outer].1);
        let is_on_top = layers.last().is_some_and(|(last, _)| *last == path);
        let in_view = matches!(outer, Layer::Readable | Layer::Writable | Layer::ReadOnly);
        let matters = match layer {
            Layer::Private(_) | Layer::Writable => true,
            Layer::Readable => matches!(outer, Layer::Blank | Layer::Private(_)) && !is_on_top,
            Layer::ReadOnly => outer == Layer::Writable,
            // In a private folder too, where a write beside the project would otherwise seem to succeed.
            Layer::Blank => in_view || matches!(outer, Layer::Private(_)),
            Layer::Hidden => in_view,
        };
        if !matters {
            continue;
        }
        // A blank that is wholly covered could not be made read-only.
        if outer == Layer::Blank && is_on_top {
            around.pop();
            layers.pop();
        }
        if let Some(&outer) = around.last().filter(|&&at| matches!(layers[at].1, Layer::Writable | Layer::Private(_))) {
            let top = &layers[outer].0;
            let between = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top) && folder != top);
            pins.entry(outer).or_default().extend(between.map(Path::to_owned));
        }
        around.push(layers.len());
        layers.push((path, layer));
    }
    (layers, pins)
}
