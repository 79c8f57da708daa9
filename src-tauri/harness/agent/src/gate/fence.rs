//! Limits that work on a spec puts on a turn and its subagents, whatever the rules and the mode allow.

use std::path::{Path, PathBuf};

use belay_permissions::{Mode, resolve};
use belay_tools::{Call, Shell};

use super::catalogue::Parsed;
use super::{Advice, Passage};
use crate::blocking;
use crate::mcp::McpCall;

const LEAVE_THE_LIST: &str =
    "Refused: a task leaves tasks.md alone, and names it only to read it. Belay ticks its box when it succeeds.";

#[derive(Clone)]
pub enum Fence {
    /// While planning, nothing may write outside the spec's folder.
    Within { folder: PathBuf, linked: bool },
    /// While a task runs, the boxes in this file are Belay's to tick.
    Except(PathBuf),
}

impl Fence {
    pub fn around_spec(folder: &Path) -> Self {
        let real = resolve(folder).unwrap_or_else(|_| folder.to_owned());
        Self::Within { linked: real != folder, folder: real }
    }

    pub fn around_tasks(file: &Path) -> Self {
        Self::Except(resolve(file).unwrap_or_else(|_| file.to_owned()))
    }
}

impl Passage<'_> {
    /// Why the call is out of bounds, if it is.
    pub(super) async fn out_of_bounds(&mut self, parsed: &Parsed) -> Option<String> {
        let fence = self.turn.fence.lock().clone()?;
        let (folder, writes) = match (fence, parsed) {
            (Fence::Except(file), Parsed::Tool(Call::Edit(edit))) if edit.path() == file => {
                return Some(LEAVE_THE_LIST.to_owned());
            }
            (Fence::Except(_), Parsed::Tool(call @ Call::Shell(shell))) if names_task_list(shell) => {
                return self.could_write(call).await.then(|| LEAVE_THE_LIST.to_owned());
            }
            (Fence::Except(_), _) => return None,
            (Fence::Within { folder, linked }, Parsed::Tool(Call::Edit(edit))) => {
                let inside = edit.path().starts_with(&folder);
                // The user is asked about the finished document instead. A link could lead anywhere, so it gets no such leave.
                if inside && !linked {
                    self.advice.get_or_insert(Advice::Allow);
                }
                (folder, !inside)
            }
            (Fence::Within { folder, .. }, Parsed::Tool(call @ Call::Shell(_))) => {
                (folder, self.could_write(call).await)
            }
            (Fence::Within { folder, .. }, parsed) => (folder, matches!(parsed, Parsed::Mcp(McpCall::Use(_)))),
        };
        let folder = folder.strip_prefix(self.turn.session.root()).unwrap_or(&folder).display();
        writes
            .then(|| format!("Refused: while a spec is planned, only the edit tools may write, and only in {folder}."))
    }

    async fn could_write(&self, call: &Call) -> bool {
        let (session, actions) = (self.turn.session.clone(), call.actions());
        !blocking(move || session.policy.decide(&actions, &Mode::Plan).read_only).await
    }
}

/// By its text, so that the file is also found in a script that the line holds, such as that of `python -c`.
fn names_task_list(shell: &Shell) -> bool {
    let text = format!("{} {}", shell.folder().unwrap_or_default(), shell.command()).to_lowercase();
    text.contains(".kiro") && text.contains("tasks.md")
}
