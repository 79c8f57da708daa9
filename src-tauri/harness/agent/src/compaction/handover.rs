//! What the model reads in place of the older conversation. All but the notes comes from the record, not from a model.

use belay_journal::EntryId;
use belay_protocol::Mode;

use crate::conversation::Conversation;
use crate::entry::{Step, StepStatus};
use crate::wording;

pub struct Handover {
    pub notes: String,
    pub files: Vec<String>,
    words: Vec<String>,
    given: String,
    plan: Vec<Step>,
    mode: Mode,
}

impl Handover {
    /// The user's words before `kept_from` are kept within `most_bytes`: the newest, the first, then back from the newest.
    pub fn of(conversation: &Conversation, kept_from: EntryId, most_bytes: usize) -> Self {
        let words = &conversation.words[..conversation.words.partition_point(|(entry, _)| *entry < kept_from)];
        let (mut kept, mut room) = (vec![None; words.len()], most_bytes);
        let newest = words.len().checked_sub(1);
        for index in newest.into_iter().chain(newest.map(|_| 0)).chain((0..words.len()).rev()) {
            let text = &words[index].1;
            if kept[index].is_none() && room > 0 && (text.len() <= room || index == 0 || Some(index) == newest) {
                let text = wording::shortened(text, if words.len() == 1 { room } else { room.min(most_bytes * 2 / 3) });
                room = room.saturating_sub(text.len() + 8);
                kept[index] = Some(text);
            }
        }
        let given: Vec<&str> = conversation
            .given
            .iter()
            .filter(|given| given.entry < kept_from)
            .map(|given| given.text.as_str())
            .collect();
        let given = wording::shortened(&given.join("\n\n"), most_bytes);
        kept.dedup_by(|a, b| a.is_none() && b.is_none());
        let words = kept
            .into_iter()
            .map(|text| text.unwrap_or_else(|| "(more messages, covered by the notes)".to_owned()))
            .collect();
        Self {
            notes: conversation.notes.clone().unwrap_or_default(),
            files: Vec::new(),
            words,
            given,
            plan: conversation.plan.clone(),
            mode: conversation.mode,
        }
    }

    pub fn to_text(&self) -> String {
        let mut parts = vec![
            "The older conversation was replaced by this summary to free space. The messages after it are newer, and may have \
             done some of its next steps. Go on without starting over. \
             Read a file again before you rely on its content."
                .to_owned(),
        ];
        let quoted = self.words.iter().map(|text| format!("> {}", text.trim().replace('\n', "\n> ")));
        parts.extend(
            (!self.words.is_empty())
                .then(|| "## The user's own words, oldest first".to_owned())
                .into_iter()
                .chain(quoted),
        );
        parts.extend((!self.given.is_empty()).then(|| format!("## Instructions for this task\n\n{}", self.given)));
        parts.push(format!("## Notes\n\n{}", self.notes));
        if !self.plan.is_empty() {
            let line = |step: &Step| match step.status {
                StepStatus::Completed => format!("\n- [x] {}", step.text),
                StepStatus::InProgress => format!("\n- [ ] {} (under way)", step.text),
                StepStatus::Pending => format!("\n- [ ] {}", step.text),
            };
            parts.push(format!("## Plan\n{}", self.plan.iter().map(line).collect::<String>()));
        }
        parts.extend(wording::about_files("## Files\n\nChanged in this session", &self.files));
        parts.extend(
            (self.mode != Mode::Supervised).then(|| wording::with_news(&[wording::mode(self.mode).to_owned()], "")),
        );
        parts.join("\n\n")
    }
}
