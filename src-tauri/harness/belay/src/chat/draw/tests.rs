use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::markdown::{Markdown, whole};
use super::*;

fn pieces() -> impl Strategy<Value = Vec<&'static str>> {
    let pieces = [
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        "word ",
        "averyveryverylongword",
        "日本語",
        "e\u{301}",
        "- ",
        "1. ",
        "> ",
        "# ",
        "```",
        "~~~",
        "`",
        "**",
        "|",
        "|---|",
        "---",
        "[a](b)",
        "<b>",
        "\u{1b}[2J",
        "\u{9b}",
        "&#27;",
        "&#x202e;",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..60)
}

/// `BELAY_FUZZ="CASES SEED"` searches further.
fn search() -> ProptestConfig {
    let plan = std::env::var("BELAY_FUZZ").unwrap_or("256 1".into());
    let (cases, seed) = plan.split_once(' ').unwrap();
    let (cases, rng_seed) = (cases.parse().unwrap(), RngSeed::Fixed(seed.parse().unwrap()));
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(search())]

    #[test]
    fn markdown_is_the_same_however_it_is_streamed(pieces in pieces(), width in 0..100_usize) {
        let mut markdown = Markdown::default();
        let mut lines: Vec<_> = pieces.iter().flat_map(|piece| markdown.push(piece, width)).collect();
        lines.extend(markdown.preview(width));
        prop_assert_eq!(lines, whole(&pieces.concat(), width));
    }

    #[test]
    fn no_control_character_gets_through(pieces in pieces()) {
        for line in whole(&pieces.concat(), 40) {
            let is_harmful = |character: char| character.is_control() || character == '\u{202e}';
            prop_assert!(!line.to_plain().contains(is_harmful));
        }
    }

    #[test]
    fn wrapping_fits_and_loses_only_spaces(pieces in pieces(), width in 8..100_usize) {
        let (line, none) = (Line::new(PLAIN, pieces.concat()), Line::default());
        let rows = line.wrapped(width, &none, &none);
        prop_assert!(rows.iter().all(|row| row.width() <= width));
        let joined: String = rows.iter().map(Line::to_plain).collect();
        prop_assert_eq!(joined.replace(' ', ""), line.to_plain().replace(' ', ""));
    }
}
