//! Finds the host's Unix sockets that have a path. A read-only mount does not stop a connection, so each is hidden.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) fn bound() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/net/unix")?;
    // Hundreds of connections name a few sockets.
    let names: BTreeSet<&Path> = table.split(|&byte| byte == b'\n').filter_map(path_in).collect();
    let (mut sockets, mut moved) = (Vec::new(), BTreeSet::new());
    for name in names {
        match fs::metadata(name) {
            Ok(found) if found.file_type().is_socket() => sockets.push(name.to_owned()),
            // Programs such as ssh bind to one name and then move the socket to another beside it.
            _ => moved.extend(name.parent().filter(|&folder| folder != Path::new("/tmp"))),
        }
    }
    let beside = moved.into_iter().flat_map(fs::read_dir).flatten().flatten();
    sockets
        .extend(beside.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket())).map(|entry| entry.path()));
    Ok(sockets)
}

/// The path ends the line and may hold spaces. The fields before it are numbers.
fn path_in(line: &[u8]) -> Option<&Path> {
    let start = line.iter().position(|&byte| byte == b'/' || byte == b'@')?;
    line[..=start].ends_with(b" /").then(|| Path::new(OsStr::from_bytes(&line[start..])))
}
