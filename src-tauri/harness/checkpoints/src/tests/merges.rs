//! The merge, against `git merge-file`.

use std::{fs, process::Command};

use proptest::{collection::vec, prelude::*};

use super::laws::check;
use crate::merge::merge;

/// Where in the text, how many lines go, and the lines that come.
type Hunk = (usize, usize, Vec<u8>);

fn text(base: &[u8], hunks: &[Hunk], ending: &str, last_newline: bool) -> Vec<u8> {
    let mut lines = base.to_vec();
    for (at, removed, added) in hunks {
        let start = at % (lines.len() + 1);
        lines.splice(start..(start + removed).min(lines.len()), added.iter().copied());
    }
    let text: String = lines.iter().map(|line| format!("line\r{line}{ending}")).collect();
    if last_newline { text.into() } else { text.trim_end().into() }
}

fn git_merge(texts: &[Vec<u8>; 3]) -> Option<Vec<u8>> {
    let dir = tempfile::tempdir().unwrap();
    ["base", "ours", "theirs"]
        .iter()
        .zip(texts)
        .for_each(|(name, text)| fs::write(dir.path().join(name), text).unwrap());
    let output =
        Command::new("git").args(["merge-file", "-p", "ours", "base", "theirs"]).current_dir(&dir).output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then_some(output.stdout)
}

/// The three texts. With few `kinds` of line they repeat, as braces and blank lines do.
fn cases(kinds: u8) -> impl Strategy<Value = [Vec<u8>; 3]> {
    let hunks = move || vec((0..40_usize, 0..3_usize, vec(0..kinds, 0..3)), 1..3);
    let newlines = prop_oneof![2 => Just([true; 3]), 1 => Just([false; 3]), 1 => any::<[bool; 3]>()];
    (vec(0..kinds, 0..30), hunks(), hunks(), prop_oneof![Just("\n"), Just("\r\n")], newlines).prop_map(
        |(base, ours, theirs, ending, [a, b, c])| {
            [text(&base, &[], ending, a), text(&base, &ours, ending, b), text(&base, &theirs, ending, c)]
        },
    )
}

#[test]
fn a_clean_merge_is_the_one_that_git_makes() {
    check(400, prop_oneof![cases(4), cases(12), cases(255)], |texts| {
        let (merged, conflict) = merge(&texts[0], &texts[1], &texts[2]);
        if conflict.is_none() {
            let show = |text: &[u8]| String::from_utf8_lossy(text).replace("line\r", "");
            let texts_shown = texts.each_ref().map(|text| show(text));
            assert_eq!(git_merge(&texts).as_deref().map(show), Some(show(&merged)), "{texts_shown:?}");
        }
    });
}

#[test]
fn changes_to_distinct_lines_that_do_not_touch_always_merge() {
    let hunk = |places| (places, 0..3_usize, vec(100..200_u8, 0..3));
    check(200, (hunk(0..10_usize), hunk(13..28_usize), any::<[bool; 3]>()), |(upper, lower, [swap, crlf, newline])| {
        let base: Vec<u8> = (0..32).collect();
        let text = |hunks: &[Hunk]| text(&base, hunks, if crlf { "\r\n" } else { "\n" }, newline);
        let mut sides = [text(std::slice::from_ref(&upper)), text(std::slice::from_ref(&lower))];
        sides.rotate_left(swap.into());
        assert_eq!(merge(&text(&[]), &sides[0], &sides[1]), (text(&[lower, upper]), None));
    });
}

#[test]
fn a_closing_brace_keeps_hunks_apart_and_a_run_of_equal_lines_does_not() {
    let code =
        |first: &str, second: &str| format!("fn a() {{\n    {first}\n}}\n\nfn {second}() {{\n    2\n}}\n").into_bytes();
    assert_eq!(merge(&code("1", "b"), &code("one", "b"), &code("1", "c")), (code("one", "c"), None));
    let [base, ours, theirs] = [[0, 0, 1, 1, 1, 0, 0], [0, 2, 0, 1, 1, 0, 0], [0, 0, 1, 1, 0, 0, 0]]
        .map(|lines| text(&lines, &[], "\n", true));
    assert!(merge(&base, &ours, &theirs).1.is_some());
}
