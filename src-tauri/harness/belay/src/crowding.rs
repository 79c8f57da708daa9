//! Keeps out a message of countless tiny values, which would take a hundred times its length in memory once parsed.

const MOST_VALUES: usize = 1_000_000;

/// The message, or words that are not JSON and so get the protocol's parse error.
pub fn screened(message: &str) -> &str {
    if message.len() > MOST_VALUES && values(message) > MOST_VALUES {
        "(a message of more than a million values)"
    } else {
        message
    }
}

/// Each value within another comes after a comma or an opening bracket.
fn values(json: &str) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
