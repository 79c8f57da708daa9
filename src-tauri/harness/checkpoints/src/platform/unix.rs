//! Linux and macOS.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions},
    io,
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown, symlink},
    },
    path::Path,
};

use rustix::fs::{Access, Mode, OFlags};
use xattr::FileExt;

use super::{Node, SECOND, Stat, Time, time_of};
use crate::state::{LinkKind, NATURAL_MODE};

/// Whether a file written over another can inherit that one's time of birth.
pub const BIRTH_IS_INHERITED: bool = cfg!(target_os = "macos");

pub fn stat(path: &Path) -> io::Result<Stat> {
    fs::symlink_metadata(path).map(stat_of)
}

pub fn list(dir: &Path) -> io::Result<Vec<(OsString, io::Result<Stat>)>> {
    fs::read_dir(dir)?.map(|entry| entry.map(|entry| (entry.file_name(), entry.metadata().map(stat_of)))).collect()
}

fn stat_of(metadata: Metadata) -> Stat {
    let time = |seconds: i64, nanoseconds: i64| -> Time { seconds.saturating_mul(SECOND).saturating_add(nanoseconds) };
    let node = match metadata.file_type() {
        kind if kind.is_file() => Node::File,
        kind if kind.is_dir() => Node::Dir,
        kind if kind.is_symlink() => Node::Link(LinkKind::Plain),
        _ => Node::Special,
    };
    Stat {
        node,
        size: metadata.len(),
        mode: metadata.mode() & 0o7777,
        inode: metadata.ino(),
        hard_linked: node == Node::File && metadata.nlink() > 1,
        modified: time(metadata.mtime(), metadata.mtime_nsec()),
        changed: time(metadata.ctime(), metadata.ctime_nsec()),
        born: metadata.created().ok().map(time_of).filter(|&born| born > 0),
    }
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    // The file may have become a pipe since its stat.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub(super) fn read_link(path: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(path)?.into_os_string().into_vec())
}

pub fn create_link(path: &Path, target: &[u8], _: LinkKind) -> io::Result<()> {
    symlink(OsStr::from_bytes(target), path)
}

/// Writes a new file that is to replace `replaces`, taking its owner and extended attributes where that is allowed.
pub fn create_file(path: &Path, bytes: &[u8], mode: u32, replaces: Option<&Path>) -> io::Result<File> {
    let first_mode = if mode == NATURAL_MODE { 0o666 } else { 0o600 };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(first_mode).open(path)?;
    io::Write::write_all(&mut file, bytes)?;
    if let Some(old) = replaces.and_then(|old| open(old).ok()) {
        let owner = old.metadata()?;
        _ = fchown(&file, Some(owner.uid()), Some(owner.gid())).or_else(|_| fchown(&file, None, Some(owner.gid())));
        for name in old.list_xattr().into_iter().flatten() {
            if let Ok(Some(value)) = old.get_xattr(&name) {
                _ = file.set_xattr(&name, &value);
            }
        }
    }
    if mode != NATURAL_MODE {
        // FAT and some shares have no modes. What the file really got is recorded afterwards.
        _ = file.set_permissions(Permissions::from_mode(mode));
    }
    Ok(file)
}

/// On macOS, `File::sync_all` would also empty the drive's whole cache, for each file.
pub fn flush(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn remove_leaf(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

pub fn remove_dir(path: &Path) -> io::Result<()> {
    fs::remove_dir(path)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn is_read_only(path: &Path, mode: u32) -> bool {
    mode & 0o222 == 0 || rustix::fs::access(path, Access::WRITE_OK).is_err()
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(target_os = "linux")]
pub fn lower_thread_priority() {
    _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
}

#[cfg(target_os = "macos")]
#[expect(unsafe_code, reason = "a thread's quality of service has no safe interface")]
pub fn lower_thread_priority() {
    // SAFETY: takes two plain values, and affects only the calling thread.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

/// A name's code units: bytes here.
pub fn units(name: &OsStr) -> Vec<u16> {
    name.as_bytes().iter().map(|&byte| byte.into()).collect()
}

pub fn from_units(units: &[u16]) -> OsString {
    OsString::from_vec(units.iter().map(|&unit| unit as u8).collect())
}
