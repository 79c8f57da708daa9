//! A text file's bytes without its byte-order mark, and the way back. The round trip changes no byte.
//!
//! No encoding is guessed: UTF-16 is known by its mark, and all else stays as the bytes that it is.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// A file's content as text to show, in a diff for instance.
pub fn display_text(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

pub struct Document<'a> {
    mark: &'a [u8],
    encoding: &'static Encoding,
    /// UTF-8, or the raw bytes of a file in a legacy encoding.
    pub body: Cow<'a, [u8]>,
}

impl<'a> Document<'a> {
    /// `None` for a binary file.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, rest) = bytes.split_at(mark);
        let body: Cow<[u8]> = if encoding == UTF_8 {
            rest.into()
        } else {
            encoding.decode_without_bom_handling_and_without_replacement(rest)?.into_owned().into_bytes().into()
        };
        memchr::memchr(0, &body).is_none().then_some(Self { mark, encoding, body })
    }

    pub(crate) fn is_unicode(&self) -> bool {
        str::from_utf8(&self.body).is_ok()
    }

    /// The bytes of this file, were `body` its content.
    pub fn encode(&self, body: &[u8]) -> Vec<u8> {
        if self.encoding == UTF_8 {
            return [self.mark, body].concat();
        }
        let bytes = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        self.mark.iter().copied().chain(String::from_utf8_lossy(body).encode_utf16().flat_map(bytes)).collect()
    }
}

/// Each line, with its ending if it has one.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// A line's content and its ending: `\r\n`, `\n` or nothing.
pub(crate) fn split_ending(line: &[u8]) -> (&[u8], &[u8]) {
    let content = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line);
    line.split_at(content.len())
}

/// A line as the model sees it.
pub(crate) fn line_text(line: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(split_ending(line).0)
}
