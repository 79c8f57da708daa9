//! Shows the model the lines that it most likely meant, in time linear in the file.

use std::fmt::Write;

use super::loose::fold;
use crate::document::{line_text, lines};
use crate::shortened;

const CANDIDATES: usize = 2;
const CANDIDATE_LINES: usize = 20;
/// How many of the wanted lines are compared.
const PROBES: usize = 5;
const LEAST_LIKENESS: f32 = 0.4;

pub(super) fn describe(body: &[u8], old: &str) -> String {
    if body.is_empty() {
        return "The file is empty: use fs_write.".into();
    }
    if old.contains('\n') && body.contains(&b'\r') && !body.contains(&b'\n') {
        return "Its lines end in a bare CR: write \\r for each line break, or edit within one line.".into();
    }
    let mut probes: Vec<_> = old.lines().map(fold).enumerate().filter(|(_, line)| line.len() > 1).collect();
    probes.sort_by_key(|(_, line)| std::cmp::Reverse(line.len()));
    let probes: Vec<_> = probes.iter().take(PROBES).map(|(index, line)| (*index, Probe::new(line))).collect();

    // For each line of the file, how well the wanted text fits if it starts there.
    let mut scores = vec![0.0; lines(body).count()];
    for (number, line) in lines(body).enumerate() {
        let line = fold(&line_text(line));
        for (index, probe) in &probes {
            if let Some(start) = number.checked_sub(*index) {
                scores[start] += probe.likeness(&line) / probes.len() as f32;
            }
        }
    }

    let length = old.lines().count();
    let mut text = String::new();
    let mut least = LEAST_LIKENESS;
    for _ in 0..CANDIDATES {
        let best = scores.iter().copied().enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((start, score)) = best.filter(|&(_, score)| score >= least) else { break };
        text += if text.is_empty() { "The nearest text, as line:text, is\n" } else { "or\n" };
        for (number, line) in lines(body).enumerate().skip(start).take(length.min(CANDIDATE_LINES)) {
            let _ = writeln!(text, "{}:{}", number + 1, shortened(&line_text(line), 300));
        }
        least = score * 0.9;
        let overlapping = start.saturating_sub(length - 1)..scores.len().min(start + length);
        scores[overlapping].fill(0.0);
    }
    if text.is_empty() { "Nothing there is close to it: read the file again.".into() } else { text }
}

/// The pairs of neighbouring bytes in a line.
struct Probe {
    has_pair: Vec<bool>,
    pairs: usize,
}

impl Probe {
    fn new(line: &str) -> Self {
        let mut has_pair = vec![false; 1 << 16];
        pairs(line).for_each(|pair| has_pair[pair] = true);
        Self { has_pair, pairs: pairs(line).len() }
    }

    /// From 0 to 1: the share of pairs that both lines have.
    fn likeness(&self, line: &str) -> f32 {
        let shared = pairs(line).filter(|&pair| self.has_pair[pair]).count().min(self.pairs);
        2.0 * shared as f32 / (self.pairs + pairs(line).len()) as f32
    }
}

fn pairs(line: &str) -> impl ExactSizeIterator<Item = usize> {
    line.as_bytes().windows(2).map(|pair| usize::from(pair[0]) << 8 | usize::from(pair[1]))
}
