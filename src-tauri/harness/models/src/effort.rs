//! How hard a model thinks, and which levels it takes. Its name decides, so that no request waits for a look-up.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// The levels of a model, lowest first. Empty if it is not known to have any.
pub fn efforts(model: &str) -> &'static [Effort] {
    let name = model.to_ascii_lowercase();
    let levels = match (version(&name, "claude-"), version(&name, "gpt-"), version(&name, "gemini-")) {
        (Some((4, 6)), ..) => return &[Effort::Low, Effort::Medium, Effort::High, Effort::Max],
        (Some(claude), ..) if claude > (4, 6) => 5,
        (Some(claude), ..) if claude >= (3, 7) => 3,
        _ if name.contains("gpt-oss") => 3,
        // Azure spells 3.5 as 35, and in `gpt-4o-2024-08-06` a date follows a version that is no number.
        (_, Some(gpt), _) if name.contains("-chat") || gpt.0 == 35 || name.contains("gpt-4") => 0,
        (_, Some(gpt), _) if gpt >= (5, 6) => 5,
        (_, Some(gpt), _) if gpt >= (5, 2) => 4,
        (_, Some((5, _)), _) => 3,
        (.., Some(gemini)) if gemini >= (2, 5) => 3,
        _ if matches!(name.trim_start_matches("openai/").as_bytes(), [b'o', b'1'..=b'9', ..]) => 3,
        _ => 0,
    };
    &Effort::ALL[..levels]
}

impl Effort {
    const ALL: [Self; 5] = [Self::Low, Self::Medium, Self::High, Self::XHigh, Self::Max];

    /// The name in settings, which every API uses too.
    pub fn id(self) -> &'static str {
        ["low", "medium", "high", "xhigh", "max"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Low", "Medium", "High", "Extra high", "Maximum"][self as usize]
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|effort| effort.id().eq_ignore_ascii_case(id.trim()))
    }
}

/// From lower-case names such as `claude-3-7-sonnet-latest`, `claude-opus-4-20250514` and `openai/gpt-5.4-mini`.
pub(crate) fn version(model: &str, family: &str) -> Option<(u8, u8)> {
    let (_, rest) = model.split_once(family)?;
    let parts = rest.split(['-', '.', '@', ':']).map(|part| part.parse::<u8>().ok());
    let mut numbers = parts.take(3).skip_while(Option::is_none).map_while(|number| number);
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
