//! Cases, and what each does to a sample. The same case always does the same.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

const NOISE: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\u{feff}",
    "é",
    "İ",
    "🧗",
    "\u{202e}",
    "---\n",
    "- ",
    ": ",
    "#",
    "*",
    "**/",
    "&a ",
    "*a",
    "|",
    "\"",
    "'",
    "`",
    "```\n",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    "$(",
    "${",
    "<<",
    "<",
    ">",
    "..",
    "/",
    "~",
    "null",
    "-1",
    "1e999",
    "18446744073709551615",
    "4000000000",
    "\\ud800",
    "#[[file:",
    "[ ]",
    "[x]",
    "//",
    "/*",
];

const ODD_VALUES: &str = r#"[null, true, 0, -1, 1.5, 1e308, 4294967296, 18446744073709551615, "", "é", "0", [], {}, [[]], [null], {"": {}}]"#;

/// The seed of each case.
pub fn cases(usual: u64) -> impl Iterator<Item = u64> {
    let plan = std::env::var("BELAY_FUZZ").unwrap_or_else(|_| format!("{usual} 1"));
    let (cases, seed) = plan.split_once(' ').unwrap();
    let first = seed.parse::<u64>().unwrap() << 32;
    first..first + cases.parse::<u64>().unwrap()
}

pub fn pick<T: Copy>(samples: &[T], case: u64) -> T {
    samples[case as usize % samples.len()]
}

pub fn damaged(sample: &[u8], case: u64) -> Vec<u8> {
    let (mut below, mut bytes) = (dice(case), sample.to_vec());
    // Damage to its bytes seldom leaves JSON that gets past the parser.
    if below(2) == 0
        && let Some(start) = sample.iter().position(|byte| *byte == b'{')
    {
        let mut values = serde_json::Deserializer::from_slice(&sample[start..]).into_iter();
        if let Some(Ok(value)) = values.next() {
            bytes.splice(start..start + values.byte_offset(), reshaped(value, case).to_string().into_bytes());
            return bytes;
        }
    }
    for _ in 0..=below(3) {
        let start = below(bytes.len() + 1);
        let end = bytes.len().min(start + below(12));
        let (end, new) = match below(10) {
            0 => (bytes.len(), Vec::new()),
            1 => (end, Vec::new()),
            2 => (end, vec![below(256) as u8]),
            3 => (start, bytes[start..end].repeat(below(300))),
            4 => (start, NOISE[below(NOISE.len())].repeat(below(3000)).into()),
            5 | 6 => (end, NOISE[below(NOISE.len())].into()),
            _ => (start, NOISE[below(NOISE.len())].into()),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

pub fn damaged_text(sample: &str, case: u64) -> String {
    String::from_utf8_lossy(&damaged(sample.as_bytes(), case)).into_owned()
}

/// Still JSON, but with parts missing, repeated or of another kind.
pub fn reshaped(mut sample: Value, case: u64) -> Value {
    let (mut below, odd) = (dice(!case), serde_json::from_str::<Vec<Value>>(ODD_VALUES).unwrap());
    for _ in 0..=below(3) {
        let places = places(&sample, "");
        let part = sample.pointer_mut(&places[below(places.len())]).unwrap();
        match (below(3), part) {
            (0, Value::Object(fields)) => fields.retain(|_, _| below(3) > 0),
            (0, Value::Array(items)) => items.extend_from_within(..),
            (0, Value::String(text)) => *text = damaged_text(text, below(1 << 30) as u64),
            (_, part) => *part = odd[below(odd.len())].clone(),
        }
    }
    sample
}

fn places(value: &Value, at: &str) -> Vec<String> {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, field)| (name.replace('~', "~0").replace('/', "~1"), field));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    fields.chain(items).flat_map(|(step, part)| places(part, &format!("{at}/{step}"))).chain([at.to_owned()]).collect()
}

/// Gives a number below the one that it is given.
fn dice(case: u64) -> impl FnMut(usize) -> usize {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &case.to_le_bytes().repeat(4));
    move |limit| random.next_u32() as usize % limit
}
