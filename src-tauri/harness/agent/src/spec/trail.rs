//! What a conversation's entries say of work on a spec that has not ended well.

use belay_protocol::{Halt, SpecWork};

use crate::entry::{CallResult, Entry};
use crate::{CallState, CallView};

#[derive(Default)]
pub struct Trail {
    /// What the latest turn was part of.
    work: Option<SpecWork>,
    stopped: bool,
    /// The runs of tasks that have no ending yet.
    open: Vec<CallView>,
}

impl Trail {
    pub fn follow(&mut self, entry: &Entry) {
        match entry {
            Entry::Prompt(prompt) => *self = Self { work: prompt.spec.clone(), ..Self::default() },
            Entry::Stopped { .. } => self.stopped = true,
            Entry::Aside(result) if result.view.meta.spec.is_some() => {
                self.open.retain(|view| view.id != result.view.id);
                self.open.extend((result.view.state == CallState::Running).then(|| result.view.clone()));
            }
            _ => {}
        }
    }

    /// The work that the latest turn left unfinished.
    pub fn stopped(&self) -> Option<SpecWork> {
        self.work.clone().filter(|_| self.stopped)
    }

    /// Left to the model, "continue" would have it go on with no boxes ticked and no limit on where it writes.
    pub fn resumed_by(&self, prompt: &str) -> Option<SpecWork> {
        let word = prompt.trim().trim_end_matches(['.', '!']);
        ["continue", "resume", "go on"]
            .iter()
            .find(|known| word.eq_ignore_ascii_case(known))
            .and_then(|_| self.stopped())
    }

    /// An ending for each task that a crash cut short.
    pub fn endings(&self) -> Vec<Entry> {
        let ending = |mut view: CallView| {
            (view.state, view.meta.halted) = (CallState::Failed, Some(Halt::Interrupted));
            Entry::Aside(Box::new(CallResult { text: String::new(), view, saw: None, images: Vec::new() }))
        };
        self.open.iter().cloned().map(ending).collect()
    }
}
