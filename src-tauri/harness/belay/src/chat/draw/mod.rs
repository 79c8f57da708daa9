//! Turns a session into styled lines. No text of a model, a tool or a file leaves here as a control sequence.

mod calls;
mod line;
mod markdown;
#[cfg(test)]
mod tests;
mod timeline;

pub use self::calls::{changed_file, diff};
pub use self::line::*;
pub use self::timeline::Timeline;

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `950`, `12k`, `1.0M`.
pub fn tokens(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..9950 => format!("{:.1}k", count as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}
