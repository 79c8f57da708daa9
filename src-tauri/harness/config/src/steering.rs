//! A project's standing instructions for the agent.

use std::path::Path;

use crate::{Problem, read_text};

const NAME: &str = "AGENTS.md";

/// The text of the project's `AGENTS.md`, in any letter case. Empty if it has none.
///
/// A cloned repository could link the name to a secret, so it is read only if `readable` agrees.
pub fn agents_md(project: &Path, readable: impl Fn(&Path) -> bool) -> Result<String, Problem> {
    let exact = Some(project.join(NAME)).filter(|path| path.exists());
    let other_case = || {
        let entries = project.read_dir().ok()?.flatten();
        entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(NAME)).map(|entry| entry.path()).min()
    };
    let Some(path) = exact.or_else(other_case) else { return Ok(String::new()) };
    if !readable(&path) {
        return Err(Problem::in_file(&path, "it links to a file that the agent may not read unasked"));
    }
    Ok(read_text(&path)?.unwrap_or_default().trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> =
            "\u{feff}Use tabs.\r\nBe kind, café.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [(&str, &[u8]); 3] = [
            ("AGENTS.md", "Use tabs.\nBe kind, café.\n".as_bytes()),
            ("agents.md", "\u{feff}Use tabs.\r\nBe kind, café.".as_bytes()),
            ("Agents.MD", &utf16),
        ];
        for (name, bytes) in saved {
            let project = tempfile::tempdir().unwrap();
            std::fs::write(project.path().join(name), bytes).unwrap();
            assert_eq!(agents_md(project.path(), |_| true).unwrap(), "Use tabs.\nBe kind, café.");
            assert!(agents_md(project.path(), |_| false).is_err());
        }
    }
}
