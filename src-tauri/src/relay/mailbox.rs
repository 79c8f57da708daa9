//! Messages on their way to the page, which fetches them in order and in batches.
//!
//! The page asks for a batch when it has dealt with the last, so a slow page gets larger ones and never holds up
//! the harness. One that stops asking is dropped, and reloads.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;
use tokio::time::Instant;

/// Far more than the replay of a long session.
const BACKLOG_BYTES: usize = 256 << 20;
/// A stream is handed over often enough to look steady, and leaves most frames to typing and scrolling.
const PACE: Duration = Duration::from_millis(40);
/// An empty batch ends a wait before the webview could time it out.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

/// `HostMessage` of `ui/src/host/host.ts`, and what `tauri.ts` keeps to itself: `initialize`'s answer, a
/// command from the menu, and the two outcomes of a request.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostMessage<'a> {
    Notification { method: &'a str, params: &'a RawValue },
    Approval { id: &'a str, params: &'a RawValue },
    ApprovalGone { id: &'a str },
    Harness { state: Health, cause: Option<&'a str> },
    Initialized { answer: &'a RawValue },
    Open { paths: Vec<Cow<'a, str>> },
    Dropped { files: Vec<Cow<'a, str>> },
    Dragging { what: Option<Dragged> },
    Show { session_id: &'a str },
    Command { id: &'a str },
    Answer { ticket: &'a str, result: Option<&'a RawValue>, error: Option<&'a RawValue> },
    Unanswered { ticket: &'a str, message: &'a str },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Dragged {
    Folder,
    Files,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Health {
    /// Also during the first start, when requests simply wait.
    #[default]
    Running,
    Restarting,
    Failed,
}

/// Another page has attached, or this one fell too far behind.
#[derive(Debug, PartialEq, Serialize)]
pub struct Detached;

#[derive(Default)]
pub struct Mailbox {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
struct Queue {
    page: Option<String>,
    letters: VecDeque<Letter>,
    bytes: usize,
    last_batch: Option<Instant>,
}

struct Letter {
    json: String,
    role: Role,
}

#[derive(PartialEq)]
enum Role {
    /// A new page learns it afresh.
    News,
    /// The user asked for it, so it waits for whichever page comes.
    Wish,
    Answer,
}

impl Mailbox {
    pub fn attach<'a>(&self, page: &str, first: impl Iterator<Item = HostMessage<'a>>) {
        let mut queue = self.queue.lock();
        let wishes = queue.detach();
        queue.page = Some(page.to_owned());
        for letter in first.map(Letter::new).chain(wishes) {
            queue.push(letter);
        }
        self.changed.notify_waiters();
    }

    pub fn post(&self, message: HostMessage<'_>) {
        let letter = Letter::new(message);
        let mut queue = self.queue.lock();
        if queue.bytes > BACKLOG_BYTES {
            tracing::warn!("the page fell too far behind, and must reload");
            queue.letters = queue.detach();
        }
        if queue.page.is_some() || letter.role == Role::Wish {
            queue.push(letter);
        }
        self.changed.notify_waiters();
    }

    pub async fn receive(&self, page: &str) -> Result<String, Detached> {
        let give_up = Instant::now() + LONGEST_WAIT;
        loop {
            let changed = self.changed.notified();
            let due = {
                let mut queue = self.queue.lock();
                if queue.page.as_deref() != Some(page) {
                    return Err(Detached);
                }
                let due = queue.due().unwrap_or(give_up);
                if due <= Instant::now() {
                    return Ok(queue.take_batch());
                }
                due
            };
            tokio::time::timeout_at(due, changed).await.ok();
        }
    }
}

impl Queue {
    fn push(&mut self, letter: Letter) {
        self.bytes += letter.json.len();
        self.letters.push_back(letter);
    }

    /// Empties the queue, and returns what the next page must still get.
    fn detach(&mut self) -> VecDeque<Letter> {
        let mut letters = std::mem::take(self).letters;
        letters.retain(|letter| letter.role == Role::Wish);
        letters
    }

    /// When the waiting letters should go. Somebody is waiting for an answer, so that goes at once.
    fn due(&self) -> Option<Instant> {
        let ends = [self.letters.front()?, self.letters.back()?];
        let paced = self.last_batch.filter(|_| ends.iter().all(|letter| letter.role == Role::News));
        Some(paced.map_or_else(Instant::now, |last| last + PACE))
    }

    /// A batch ends with its answers, so that the code awaiting them runs before any later message.
    fn take_batch(&mut self) -> String {
        let before = self.letters.iter().take_while(|letter| letter.role != Role::Answer).count();
        let answers = self.letters.range(before..).take_while(|letter| letter.role == Role::Answer).count();
        let batch: Vec<String> = self.letters.drain(..before + answers).map(|letter| letter.json).collect();
        self.bytes = self.bytes.saturating_sub(batch.iter().map(String::len).sum());
        self.last_batch = Some(Instant::now());
        format!("[{}]", batch.join(","))
    }
}

impl Letter {
    fn new(message: HostMessage<'_>) -> Self {
        let role = match message {
            HostMessage::Open { .. } | HostMessage::Show { .. } => Role::Wish,
            HostMessage::Answer { .. } | HostMessage::Unanswered { .. } => Role::Answer,
            _ => Role::News,
        };
        Self { json: serde_json::to_string(&message).expect("a host message is plain data"), role }
    }
}
