//! What a build of the UI consists of. The build script shares this file.

use std::io;
use std::path::{Path, PathBuf};

/// Each file with the path at which it is served. Nothing else in the folder is ever served.
pub fn files(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = vec![("/".to_owned(), folder.join("index.html"))];
    files[0].1.metadata()?;
    for entry in folder.join("assets").read_dir()? {
        let entry = entry?;
        files.push((format!("/assets/{}", entry.file_name().to_string_lossy()), entry.path()));
    }
    Ok(files)
}
