//! The name of a spec's folder.

const FILLER: [&str; 24] = [
    "a", "an", "the", "to", "of", "for", "in", "on", "as", "and", "with", "that", "when", "is", "are", "it", "i", "we",
    "want", "need", "should", "please", "add", "let",
];
const MOST_WORDS: usize = 4;
const MOST_LETTERS: usize = 40;

/// Such as `export-invoices-csv` for "Export the invoices as CSV".
pub fn name_for(description: &str) -> String {
    let lower = description.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !FILLER.contains(word)).take(MOST_WORDS).collect();
    let name: String = words.join("-").chars().take(MOST_LETTERS).collect();
    if is_name(&name) { name.trim_end_matches('-').to_owned() } else { "spec".to_owned() }
}

/// Whether it names one folder, and no path.
pub fn is_name(name: &str) -> bool {
    let is_separator = |letter: char| letter.is_control() || "/\\".contains(letter) || (cfg!(windows) && letter == ':');
    !name.trim().is_empty() && !name.starts_with('.') && !name.contains(is_separator)
}
