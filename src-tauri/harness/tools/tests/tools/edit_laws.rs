use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{Project, utf16};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Saved {
    Utf8,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
    Windows1252,
}

impl Saved {
    fn any() -> impl Strategy<Value = Self> {
        select(&[Self::Utf8, Self::Utf8WithMark, Self::Utf16Little, Self::Utf16Big, Self::Windows1252][..])
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => format!("\u{feff}{text}").into(),
            Self::Utf16Little => utf16(text, u16::to_le_bytes),
            Self::Utf16Big => utf16(text, u16::to_be_bytes),
            Self::Windows1252 => encoding_rs::WINDOWS_1252.encode(text).0.into(),
        }
    }
}

const SURROUNDINGS: &str = "([ab é“€\t]{0,6}(\n|\r\n)){0,4}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn bytes_outside_the_replaced_text_never_change(
        saved in Saved::any(),
        (before, after) in (SURROUNDINGS, SURROUNDINGS),
        ending in select(&["\n", "\r\n"][..]),
        old in "<[xy \n]{0,12}>",
        new in "[xy \n]{0,12}",
    ) {
        let file = |middle: &str| saved.encode(&format!("{before}é{}é{ending}{after}", middle.replace('\n', ending)));
        let mut project = Project::with("a", file(&old));
        project.replace("a", &old, &new).unwrap();
        prop_assert_eq!(project.bytes("a"), file(&new));
    }

    #[test]
    fn changing_one_line_changes_one_line_whatever_the_endings_and_the_tool(
        saved in Saved::any(),
        (before, after) in (SURROUNDINGS, SURROUNDINGS),
        lines in vec("[ \t]{0,2}(\n|\r\n)", 1..8),
        changed in any::<Index>(),
        way in select(&["exact", "loose", "rewrite"][..]),
    ) {
        prop_assume!(way != "rewrite" || saved != Saved::Windows1252);
        let old: String = lines.iter().enumerate().map(|(number, end)| format!("line-{number}{end}")).collect();
        let change = |text: &str| text.replace(&format!("line-{}", changed.index(lines.len())), "changed");
        let file = format!("{before}{old}{after}");
        let mut project = Project::with("a", saved.encode(&file));
        let expected = match way {
            "rewrite" => {
                let text = project.read("a");
                project.write("a", &change(&text)).unwrap();
                change(&file)
            }
            "exact" => {
                let old = old.replace('\r', "");
                project.replace("a", &old, &change(&old)).unwrap();
                change(&file)
            }
            _ => {
                let padded: String = old.lines().map(|line| format!("{}   \n", line.trim_end())).collect();
                project.replace("a", &padded, &change(&padded).replace("changed   ", "changed")).unwrap();
                let line = &lines[changed.index(lines.len())];
                change(&file).replace(&format!("changed{line}"), &format!("changed{}", line.trim_start_matches([' ', '\t'])))
            }
        };
        prop_assert_eq!(project.bytes("a"), saved.encode(&expected));
    }

    #[test]
    fn a_rewrite_reads_back_as_it_was_written(saved in Saved::any(), old in SURROUNDINGS, new in "[ab é🧗\n]{1,20}") {
        let mut project = Project::with("a", saved.encode(&old));
        project.read("a");
        match project.write("a", &new) {
            Ok(_) => prop_assert_eq!(project.read("a"), new),
            Err(error) => prop_assert!(error.contains("not UTF-8") || error.contains("already has"), "{}", error),
        }
    }

    #[test]
    fn any_edit_of_any_text_is_made_or_refused_without_damage(
        file in "[ab“ \u{a0}\t\r\n]{0,14}",
        old in "[ab\" \t\r\n]{1,4}",
        new in "[c \t\n]{0,5}c",
    ) {
        let mut project = Project::with("a", format!("<\n{file}\n>"));
        let made = project.replace("a", &old, &new).is_ok();
        let text = project.text("a");
        prop_assert!(text.starts_with('<') && text.ends_with('>') && text.contains('c') == made, "{:?}", text);
    }
}
