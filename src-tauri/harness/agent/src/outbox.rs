//! Paces a fast stream of small updates: the first goes at once, and the rest are joined.

use std::mem;
use std::time::Duration;

use belay_protocol::Event;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Turn, Update};

/// About a frame.
const GAP: Duration = Duration::from_millis(12);
/// Of a command's output within one gap. Nobody reads faster, and the call's result follows.
const MOST_OUTPUT_BYTES: usize = 4 << 10;

#[derive(Default)]
pub struct Outbox {
    waiting: Mutex<Vec<Update>>,
    filled: Notify,
}

impl Outbox {
    pub fn push(&self, update: Update) {
        let mut waiting = self.waiting.lock();
        if !waiting.last_mut().is_some_and(|last| join(last, &update)) {
            waiting.push(update);
            self.filled.notify_one();
        }
    }

    /// Delivers to the session's clients for as long as `work` runs, and the rest when it ends.
    pub async fn deliver_during<T>(&self, turn: &Turn, work: impl Future<Output = T>) -> T {
        let flush = || mem::take(&mut *self.waiting.lock()).into_iter().for_each(|update| turn.show(update));
        let pump = async {
            loop {
                self.filled.notified().await;
                flush();
                tokio::time::sleep(GAP).await;
            }
        };
        let result = tokio::select! {
            biased;
            result = work => result,
            never = pump => never,
        };
        flush();
        result
    }
}

/// Adds `next` to `last` if it only continues it.
pub fn join(last: &mut Update, next: &Update) -> bool {
    match (last, next) {
        (Update::Text { message_id, text }, Update::Text { message_id: next_id, text: more })
        | (Update::Thought { message_id, text }, Update::Thought { message_id: next_id, text: more })
            if message_id == next_id =>
        {
            text.push_str(more);
        }
        (
            Update::Event(Event::Output { tool_call_id, text }),
            Update::Event(Event::Output { tool_call_id: next_id, text: more }),
        ) if tool_call_id == next_id => {
            text.push_str(more);
            if text.len() > 2 * MOST_OUTPUT_BYTES {
                text.replace_range(..text.ceil_char_boundary(text.len() - MOST_OUTPUT_BYTES), "\n…\n");
            }
        }
        _ => return false,
    }
    true
}
