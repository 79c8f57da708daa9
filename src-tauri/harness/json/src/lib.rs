//! Measures JSON without parsing it. Countless tiny values would take a hundred times their length in memory.

/// In one message from a model server, an MCP server or a web service.
pub const MOST_VALUES: usize = 250_000;

/// Costs nothing for a text that is too short to hold that many.
pub fn has_more_values(json: &[u8], most: usize) -> bool {
    json.len() > most && values(json) > most
}

/// Those within the outermost. Each comes after a comma or an opening bracket, so an empty list counts as one.
pub fn values(json: &[u8]) -> usize {
    outside_strings(json).filter(|byte| matches!(byte, b',' | b'[' | b'{')).count()
}

pub fn depth(json: &[u8]) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for byte in outside_strings(json) {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn outside_strings(json: &[u8]) -> impl Iterator<Item = u8> {
    let (mut in_string, mut escaped) = (false, false);
    json.iter().copied().filter(move |&byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        !in_string
    })
}
