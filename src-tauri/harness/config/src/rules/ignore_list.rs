//! Reads a `.kiroignore` as its author meant it. Where git would read a line in a way that hides nothing, both readings count.

/// Each pattern in gitignore's syntax, after its line number.
pub fn ignore_lines(text: &str) -> Vec<(u32, String)> {
    let mut patterns = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let trimmed = line.trim();
        if trimmed.is_empty() || trimmed.starts_with('#') {
            continue;
        }
        let meant = trimmed.split_once(" #").map_or(trimmed, |(pattern, _comment)| pattern.trim_end());
        let meant = meant.trim_matches('"').replace('\\', "/");
        let meant = meant.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&meant);
        if !trimmed.ends_with('\\') {
            patterns.push((number, line.to_owned()));
        }
        if meant != line && !meant.starts_with('!') {
            patterns.push((number, meant.to_owned()));
        }
    }
    patterns
}
