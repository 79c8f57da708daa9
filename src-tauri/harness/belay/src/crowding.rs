//! Keeps out a protocol message of countless tiny values.

/// More than a server is allowed: a restore's plan has several for each file.
const MOST_VALUES: usize = 1_000_000;

pub fn is_crowded(message: &str) -> bool {
    belay_json::has_more_values(message.as_bytes(), MOST_VALUES)
}

/// The message, or words that are not JSON and so get the protocol's parse error.
pub fn screened(message: &str) -> &str {
    if is_crowded(message) { "(a message of more than a million values)" } else { message }
}
