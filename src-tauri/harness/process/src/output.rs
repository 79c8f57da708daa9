//! Turns a command's bytes into plain text, and keeps its start and end in bounded memory.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::adapter::StripBytes;
use tempfile::TempPath;

use crate::OWNER;

const HEAD_BYTES: usize = 8_000;
/// Errors and totals come last, so the end gets more room.
const TAIL_BYTES: usize = 22_000;
const LOG_BYTES: usize = 64_000_000;

/// Decodes UTF-8 and drops terminal escapes, wherever the reads happen to split either.
pub(crate) struct Decoder {
    characters: encoding_rs::Decoder,
    escapes: StripBytes,
}

impl Decoder {
    pub(crate) fn new() -> Self {
        Self { characters: encoding_rs::UTF_8.new_decoder_with_bom_removal(), escapes: StripBytes::new() }
    }

    /// Empty `bytes` mark the end, after which nothing more may be decoded.
    pub(crate) fn decode(&mut self, bytes: &[u8]) -> String {
        let room = self.characters.max_utf8_buffer_length(bytes.len()).expect("a read is far below usize::MAX");
        let mut text = String::with_capacity(room);
        let _ = self.characters.decode_to_string(bytes, &mut text, bytes.is_empty());
        if self.escapes == StripBytes::new() && !has_controls(&text) {
            return text;
        }
        let mut plain = Vec::with_capacity(text.len());
        self.escapes.strip_next(text.as_bytes()).for_each(|piece| plain.extend_from_slice(piece));
        String::from_utf8(plain).unwrap_or_else(|broken| String::from_utf8_lossy(broken.as_bytes()).into_owned())
    }
}

/// Most output has none, and this is far quicker than the state machine that drops them.
fn has_controls(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// All of a short output. Of a long one its two ends, with the whole in a log file.
pub(crate) struct Capture {
    /// Empty until the output outgrows `tail`.
    head: String,
    tail: String,
    total: usize,
    log: Option<Log>,
    log_folder: PathBuf,
}

struct Log {
    file: File,
    path: PathBuf,
    /// Deletes the file when dropped.
    owner: Option<TempPath>,
}

impl Capture {
    pub(crate) fn new(log_folder: PathBuf) -> Self {
        Self { head: String::new(), tail: String::new(), total: 0, log: None, log_folder }
    }

    pub(crate) async fn push(&mut self, text: &str) {
        self.write_log(text);
        self.total += text.len();
        self.tail.push_str(text);
        if self.head.is_empty() && self.total > HEAD_BYTES + TAIL_BYTES {
            self.start_log().await;
            self.head = self.tail.drain(..self.tail.floor_char_boundary(HEAD_BYTES)).collect();
        }
        if !self.head.is_empty() {
            keep_tail(&mut self.tail);
        }
    }

    /// From now on, also writes everything to a private file. Too late once a part has been dropped.
    pub(crate) async fn start_log(&mut self) {
        if self.log.is_some() || !self.head.is_empty() {
            return;
        }
        let folder = self.log_folder.clone();
        let create = || tempfile::Builder::new().prefix(&*OWNER).suffix(".log").tempfile_in(folder);
        match tokio::task::spawn_blocking(create).await.map_err(io::Error::other).flatten() {
            Ok(created) => {
                let (file, owner) = created.into_parts();
                self.log = Some(Log { file, path: owner.to_path_buf(), owner: Some(owner) });
                self.write_log(&self.tail.clone());
            }
            Err(error) => tracing::warn!(%error, "cannot create a log for a command's output"),
        }
    }

    pub(crate) fn log_path(&self) -> Option<&Path> {
        self.log.as_ref().map(|log| log.path.as_path())
    }

    /// The log file lasts as long as the returned value.
    pub(crate) fn keep_log(&mut self) -> Option<TempPath> {
        self.log.as_mut()?.owner.take()
    }

    pub(crate) fn text(&self) -> String {
        if self.head.is_empty() {
            return self.tail.clone();
        }
        // Cut at line ends where there are any nearby, so that no half line reads as a whole one.
        let head = self.head.rsplit_once('\n').filter(|(_, cut)| cut.len() < 500).map_or(&*self.head, |cut| cut.0);
        let tail = self.tail.split_once('\n').filter(|(cut, _)| cut.len() < 500).map_or(&*self.tail, |cut| cut.1);
        let rest = match self.log_path().map(Path::display) {
            Some(log) if self.total <= LOG_BYTES => format!("The whole output is in {log}: search it"),
            Some(log) => format!("The first {} MB are in {log}: search it", LOG_BYTES / 1_000_000),
            None => "They could not be saved: filter the command's output".into(),
        };
        format!("{head}\n[{} bytes left out. {rest} for what you need.]\n{tail}", self.total - head.len() - tail.len())
    }

    /// In place: handing each read to another thread takes longer than the write.
    fn write_log(&mut self, text: &str) {
        let Some(log) = self.log.as_mut().filter(|_| self.total < LOG_BYTES) else { return };
        if let Err(error) = log.file.write_all(text.as_bytes()) {
            tracing::warn!(%error, "cannot write a command's output to its log");
            self.log = None;
        }
    }
}

pub(crate) fn keep_tail(text: &mut String) {
    text.drain(..text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES)));
}

#[cfg(test)]
mod tests {
    use super::Decoder;

    #[test]
    fn text_is_the_same_wherever_reads_split_it() {
        let bytes = "\x1b[1;31mé→\x1b[0m 🧗\x1b]0;title\x07\tend\n".as_bytes();
        for size in 1..=bytes.len() {
            let mut decoder = Decoder::new();
            let text: String = bytes.chunks(size).map(|chunk| decoder.decode(chunk)).collect();
            assert_eq!(text, "é→ 🧗\tend\n", "reads of {size} bytes");
        }
    }
}
