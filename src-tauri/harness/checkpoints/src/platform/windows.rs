//! Windows. Roots are kept in verbatim form (`\\?\`), so long paths and names such as `nul` are ordinary.
#![expect(unsafe_code, reason = "the standard library gives no change time, file id, free space or thread priority")]

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File, OpenOptions},
    io,
    mem::offset_of,
    os::windows::{
        ffi::{OsStrExt, OsStringExt},
        fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file},
        io::AsRawHandle,
    },
    path::Path,
    ptr, thread,
    time::Duration,
};

use windows_sys::Win32::{
    Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_NO_MORE_FILES, ERROR_SHARING_VIOLATION},
    Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_READONLY, FILE_ATTRIBUTE_REPARSE_POINT,
        FILE_ATTRIBUTE_TAG_INFO, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
        FILE_ID_BOTH_DIR_INFO, FILE_INFO_BY_HANDLE_CLASS, FILE_LIST_DIRECTORY, FILE_READ_ATTRIBUTES,
        FileAttributeTagInfo, FileBasicInfo, FileIdBothDirectoryInfo, GetDiskFreeSpaceExW, GetFileInformationByHandle,
        GetFileInformationByHandleEx,
    },
    System::Threading::{GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL},
};

use super::{Node, Stat, Time};
use crate::{paths, state::LinkKind};

/// Whether a file written over another can inherit that one's time of birth.
pub const BIRTH_IS_INHERITED: bool = true;

const TAG_JUNCTION: u32 = 0xA000_0003;
const TAG_SYMLINK: u32 = 0xA000_000C;
/// Set in the tag of every reparse point that stands for another path.
const TAG_NAME_SURROGATE: u32 = 0x2000_0000;

pub fn stat(path: &Path) -> io::Result<Stat> {
    let file = handle(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT)?;
    let mut basic = FILE_BASIC_INFO::default();
    query(&file, FileBasicInfo, &mut basic)?;
    let mut reparse = FILE_ATTRIBUTE_TAG_INFO::default();
    if basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT != 0 {
        query(&file, FileAttributeTagInfo, &mut reparse)?;
    }
    let mut info = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and `info` is the structure that the call fills.
    checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut info) })?;
    let wide = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let (size, id) = (wide(info.nFileSizeHigh, info.nFileSizeLow), wide(info.nFileIndexHigh, info.nFileIndexLow));
    Ok(stat_of(&basic, reparse.ReparseTag, size, id))
}

/// Each file is asked itself: NTFS lists an old size and time for one that is open, or was written through another link.
pub fn list(path: &Path) -> io::Result<Vec<(OsString, io::Result<Stat>)>> {
    let dir = handle(path, FILE_LIST_DIRECTORY, 0)?;
    let mut entries = Vec::new();
    let mut buffer = [0_u64; 4096];
    loop {
        match query(&dir, FileIdBothDirectoryInfo, &mut buffer) {
            Err(error) if error.raw_os_error() == Some(ERROR_NO_MORE_FILES as i32) => return Ok(entries),
            result => result?,
        }
        let mut record = buffer.as_ptr().cast::<u8>();
        loop {
            // SAFETY: the call left a chain of whole records in the buffer, each followed by the rest of its name.
            let (info, name) = unsafe {
                let info = record.cast::<FILE_ID_BOTH_DIR_INFO>().read_unaligned();
                let name = record.add(offset_of!(FILE_ID_BOTH_DIR_INFO, FileName)).cast::<u16>();
                let units = (0..info.FileNameLength as usize / 2).map(|index| name.add(index).read_unaligned());
                (info, OsString::from_wide(&units.collect::<Vec<_>>()))
            };
            let basic = FILE_BASIC_INFO {
                CreationTime: info.CreationTime,
                LastAccessTime: info.LastAccessTime,
                LastWriteTime: info.LastWriteTime,
                ChangeTime: info.ChangeTime,
                FileAttributes: info.FileAttributes,
            };
            if name != "." && name != ".." {
                // For a reparse point, `EaSize` holds its tag.
                let listed = stat_of(&basic, info.EaSize, info.EndOfFile as u64, info.FileId as u64);
                let fresh = if listed.node == Node::File { stat(&path.join(&name)).ok() } else { None };
                entries.push((name, Ok(fresh.unwrap_or(listed))));
            }
            if info.NextEntryOffset == 0 {
                break;
            }
            record = record.wrapping_add(info.NextEntryOffset as usize);
        }
    }
}

fn stat_of(basic: &FILE_BASIC_INFO, tag: u32, size: u64, inode: u64) -> Stat {
    let has = |attribute: u32| basic.FileAttributes & attribute != 0;
    let stands_in = has(FILE_ATTRIBUTE_REPARSE_POINT) && tag & TAG_NAME_SURROGATE != 0;
    let node = match (stands_in, has(FILE_ATTRIBUTE_DIRECTORY), tag) {
        (false, false, _) => Node::File,
        (false, true, _) => Node::Dir,
        (true, false, TAG_SYMLINK) => Node::Link(LinkKind::Plain),
        (true, true, TAG_SYMLINK) => Node::Link(LinkKind::Folder),
        (true, _, TAG_JUNCTION) => Node::Link(LinkKind::Junction),
        (true, ..) => Node::Special,
    };
    // Windows counts in steps of 100 ns from 1601. FAT has no change time, and reports 0.
    let time = |steps: i64| -> Time { steps.saturating_sub(116_444_736_000_000_000).saturating_mul(100) };
    let mode = match node {
        Node::Dir => 0o755,
        _ if has(FILE_ATTRIBUTE_READONLY) => 0o444,
        _ => 0o644,
    };
    Stat {
        node,
        size,
        mode,
        inode,
        hard_linked: false,
        modified: time(basic.LastWriteTime),
        changed: time(if basic.ChangeTime == 0 { basic.LastWriteTime } else { basic.ChangeTime }),
        born: (basic.CreationTime != 0).then(|| time(basic.CreationTime)),
    }
}

fn handle(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    OpenOptions::new().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags).open(path)
}

fn query<T>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS, into: &mut T) -> io::Result<()> {
    let (buffer, size) = (ptr::from_mut(into).cast(), size_of::<T>() as u32);
    // SAFETY: the handle is open, the call writes at most `size` bytes, and every caller passes plain integers.
    checked(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), class, buffer, size) })
}

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Editors, indexers and virus scanners hold files for a moment. Waits double, starting from 1 ms.
fn retry<T>(tries: u32, codes: &[u32], mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for attempt in 0..tries {
        match call() {
            Err(error) if error.raw_os_error().is_some_and(|code| codes.contains(&(code as u32))) => {
                thread::sleep(Duration::from_millis(1 << attempt));
            }
            result => return result,
        }
    }
    call()
}

/// Replacing or deleting an open file reports "access denied".
fn retry_write(call: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    retry(11, &[ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_ACCESS_DENIED], call)
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    retry(6, &[ERROR_SHARING_VIOLATION], || File::open(path))
}

pub(super) fn read_link(path: &Path) -> io::Result<Vec<u8>> {
    Ok(paths::encode(fs::read_link(path)?.as_os_str()).into_bytes())
}

pub fn create_link(path: &Path, target: &[u8], kind: LinkKind) -> io::Result<()> {
    let target = paths::decode(&String::from_utf8_lossy(target));
    match kind {
        LinkKind::Plain => symlink_file(target, path),
        LinkKind::Folder => symlink_dir(target, path),
        LinkKind::Junction => junction::create(target, path),
    }
}

/// Writes a new file, which takes the access rules of its folder.
pub fn create_file(path: &Path, bytes: &[u8], mode: u32, _replaces: Option<&Path>) -> io::Result<File> {
    let mut file = File::create_new(path)?;
    io::Write::write_all(&mut file, bytes)?;
    set_mode(path, mode)?;
    Ok(file)
}

pub fn flush(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    over_read_only(to, || fs::rename(from, to))
}

pub fn remove_leaf(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.file_type().is_symlink_dir() {
        return remove_dir(path);
    }
    over_read_only(path, || fs::remove_file(path))
}

pub fn remove_dir(path: &Path) -> io::Result<()> {
    retry_write(|| fs::remove_dir(path))
}

/// Unlike Unix, Windows will not replace or delete a read-only file.
fn over_read_only(path: &Path, call: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    if !stat(path).is_ok_and(|stat| stat.node == Node::File && is_read_only(path, stat.mode)) {
        return retry_write(call);
    }
    set_mode(path, 0o644)?;
    retry_write(call).inspect_err(|_| _ = set_mode(path, 0o444))
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::symlink_metadata(path)?.permissions();
    permissions.set_readonly(is_read_only(path, mode));
    fs::set_permissions(path, permissions)
}

pub fn is_read_only(_: &Path, mode: u32) -> bool {
    mode & 0o222 == 0
}

/// A folder under the user's profile is private by inheritance.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn free_bytes(path: &Path) -> io::Result<u64> {
    let mut name = units(path.join("").as_os_str());
    name.push(0);
    let mut free = 0;
    // SAFETY: the name ends with a NUL, and the two results that are not wanted may be null.
    checked(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, ptr::null_mut(), ptr::null_mut()) })?;
    Ok(free)
}

pub fn lower_thread_priority() {
    // SAFETY: the current thread's pseudo-handle is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
}

/// A name's code units: UTF-16 here.
pub fn units(name: &OsStr) -> Vec<u16> {
    name.encode_wide().collect()
}

pub fn from_units(units: &[u16]) -> OsString {
    OsString::from_wide(units)
}
