//! Paths as text, and back again without loss.
//!
//! A *key* is relative to the folder with `/` (the folder itself is ""), or absolute outside it. What is not Unicode is
//! written as U+FFFD and hex digits, and so is a real U+FFFD.

use std::{
    ffi::OsString,
    fmt::Write,
    path::{Path, PathBuf},
};

use crate::platform;

const ESCAPE: char = char::REPLACEMENT_CHARACTER;

pub fn key_of(root: &Path, path: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) => inside.iter().map(encode).collect::<Vec<_>>().join("/"),
        Err(_) => encode(dunce::simplified(path).as_os_str()),
    }
}

pub fn path_of(root: &Path, key: &str) -> PathBuf {
    if key.is_empty() { root.to_owned() } else { root.join(decode(key)) }
}

pub fn join(dir: &str, name: &str) -> String {
    if dir.is_empty() { name.to_owned() } else { [dir, name].join("/") }
}

/// The folder and the name of a key inside the root.
pub fn split(key: &str) -> Option<(&str, &str)> {
    let inside = !key.is_empty() && !Path::new(key).is_absolute();
    inside.then(|| key.rsplit_once('/').unwrap_or(("", key)))
}

/// The folders above a key, nearest first and ending with the root. None for a key outside.
pub fn parents(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(split(key), |(dir, _)| split(dir)).map(|(dir, _)| dir)
}

pub fn encode(name: impl Into<OsString>) -> String {
    let name = match name.into().into_string() {
        Ok(text) if text.is_ascii() || !text.contains(ESCAPE) => return text,
        Ok(text) => text.into(),
        Err(name) => name,
    };
    let mut text = String::new();
    for unit in platform::units(&name) {
        match char::from_u32(unit.into()).filter(char::is_ascii) {
            Some(plain) => text.push(plain),
            None => _ = write!(text, "{ESCAPE}{unit:04x}"),
        }
    }
    text
}

pub fn decode(text: &str) -> OsString {
    if !text.contains(ESCAPE) {
        return text.into();
    }
    let mut pieces = text.split(ESCAPE);
    let plain = |piece: &str| platform::units(piece.as_ref());
    let mut units = pieces.next().map(plain).unwrap_or_default();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(4).unwrap_or(("", piece));
        units.extend(u16::from_str_radix(hex, 16));
        units.extend(plain(rest));
    }
    platform::from_units(&units)
}
