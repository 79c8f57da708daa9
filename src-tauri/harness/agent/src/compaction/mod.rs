//! Makes room in the window by putting a summary in place of the older conversation.
//!
//! It appends one entry and deletes nothing, so Restore and Rewind work across it. A failure changes nothing.

mod handover;
mod summary;

use std::collections::HashSet;
use std::sync::Arc;

use belay_config::kiro::Trigger;
use belay_config::{CompactionSettings, Problem};
use belay_models::{Message, ToolCall};
use belay_protocol::{Event, FailureCode, Status, StopCause};
use serde_json::json;

use self::handover::Handover;
use crate::connection::{Picked, Purpose};
use crate::conversation::Conversation;
use crate::entry::{Compacted, Entry};
use crate::gate::About;
use crate::session::Driving;
use crate::{Client, Draft, Ending, Error, Result, Session, Turn, Update, meter};

/// Compactions in a row that may bring nothing before the turn is stopped.
const MOST_FRUITLESS: u32 = 3;
/// Shares of the room that instructions and tools leave, in percent.
const TAIL_SHARE: u64 = 35;
const SUMMARY_SHARE: u64 = 12;
const WORDS_SHARE: u64 = 12;

/// What a session knows of compaction between its turns' requests.
#[derive(Default)]
pub struct Compacting {
    /// As last read.
    pub settings: CompactionSettings,
    problems: Vec<Problem>,
    /// The user has asked for one before the running turn's next request.
    pub wanted: bool,
}

/// Decides, over one turn, when to compact and when to give up.
#[derive(Default)]
pub struct Compactor {
    calls: HashSet<(String, String)>,
    /// Since the last compaction, the agent has made a call that it had not made before.
    progressed: bool,
    /// The last compaction left the window as full as the threshold.
    still_full: bool,
    rounds: u32,
    fruitless: u32,
    given_up: bool,
}

#[derive(Default)]
pub struct Room {
    pub compacted: bool,
    /// Why the turn should not go on.
    pub stuck: Option<String>,
}

impl Compactor {
    pub fn note(&mut self, calls: &[ToolCall]) {
        for call in calls {
            self.progressed |= self.calls.insert((call.name.clone(), call.arguments.clone()));
        }
    }

    /// Compacts if the user asked for it or the threshold is reached.
    pub async fn make_room(&mut self, turn: &Turn, driving: &Driving, model: &Picked) -> Result<Room> {
        let session = &turn.session;
        let wanted = turn.delegate.is_none() && std::mem::take(&mut session.state().compacting.wanted);
        let window = turn.window().tokens;
        let (used, fixed) = {
            let conversation = turn.conversation();
            (conversation.usage().0, conversation.meter.fixed())
        };
        let settings = session.compaction_settings();
        let threshold = window / 100 * u64::from(settings.threshold_percent);
        if !wanted && (self.given_up || !settings.automatic || used < threshold) {
            return Ok(Room::default());
        }
        if !wanted && fixed >= threshold {
            self.given_up = true;
            session.announce_problem(format!(
                "Instructions, tools and steering alone fill {}% of the model's window, and compaction cannot shrink them. \
                 Shorten AGENTS.md or other steering, switch MCP servers off, or choose a model with a larger window.",
                fixed * 100 / window.max(1)
            ));
            return Ok(Room::default());
        }
        let wasted = self.rounds > 0 && !wanted && (self.still_full || !self.progressed);
        self.fruitless = if wasted { self.fruitless + 1 } else { 0 };
        if self.fruitless >= MOST_FRUITLESS {
            let stuck = "The agent was stopped, because compacting again and again brings it no further: what it needs does not \
                         fit the model's window. Split the task, start a new session, or choose a model with a larger window.";
            return Ok(Room { compacted: false, stuck: Some(stuck.to_owned()) });
        }
        let compacted = self.attempt(turn, driving, model, window).await?;
        self.still_full = turn.conversation().usage().0 >= threshold;
        Ok(Room { compacted, stuck: None })
    }

    /// The provider knows better than the meter: the window is smaller than what was just sent.
    pub async fn after_overflow(&mut self, turn: &Turn, driving: &Driving, model: &Picked) -> Result<bool> {
        let sent = turn.conversation().usage().0;
        let window = turn.window().tokens.min(sent) / 4 * 3;
        Ok(turn.session.compaction_settings().automatic && self.attempt(turn, driving, model, window).await?)
    }

    async fn attempt(&mut self, turn: &Turn, driving: &Driving, model: &Picked, window: u64) -> Result<bool> {
        (self.rounds, self.progressed) = (self.rounds + 1, false);
        match compact(turn, driving, model, window).await {
            Err(error) if error.code != FailureCode::Storage => {
                self.given_up = true;
                turn.session.announce_problem(error.message);
                Ok(false)
            }
            outcome => outcome,
        }
    }
}

impl Session {
    /// During a turn, it happens before the next request.
    pub async fn compact(self: &Arc<Self>, client: Arc<dyn Client>) -> Result<()> {
        match self.begin_turn(client) {
            Ok(turn) => turn.run(Draft { text: "/compact".to_owned(), ..Draft::default() }).await.map(drop),
            Err(_) => {
                self.state().compacting.wanted = true;
                Ok(())
            }
        }
    }

    /// Read anew each time. A broken file leaves the defaults, and is reported once.
    pub(crate) fn compaction_settings(&self) -> CompactionSettings {
        let (settings, problems) = CompactionSettings::load(self.root(), self.kiro_home.as_deref());
        let known = {
            let compacting = &mut self.state().compacting;
            compacting.settings = settings;
            std::mem::replace(&mut compacting.problems, problems.clone())
        };
        problems
            .iter()
            .filter(|problem| !known.contains(problem))
            .for_each(|problem| self.announce_problem(problem.to_string()));
        settings
    }
}

impl Turn {
    pub(crate) async fn compact_now(&self, driving: &Driving) -> Result<Ending> {
        let model =
            self.pick_model().await?.ok_or_else(|| Error::invalid("The tour has no model to write a summary."))?;
        self.session.set_status(Status::Working);
        match compact(self, driving, &model, model.window.tokens).await? {
            true => Ok(None),
            false if self.cancel.is_cancelled() => Ok(Some(StopCause::Cancelled)),
            false => {
                self.session.announce_problem("The conversation is too short to compact.".to_owned());
                Ok(None)
            }
        }
    }
}

/// False if there is nothing to gain, or the user cancelled.
async fn compact(turn: &Turn, driving: &Driving, model: &Picked, window: u64) -> Result<bool> {
    let session = &turn.session;
    let (settings, choice) = (session.compaction_settings(), turn.choice().0);
    let (context, dropped, kept_from, mut handover, room, before) = {
        let conversation = &*turn.conversation();
        let room =
            conversation.meter.bytes(window.saturating_sub(conversation.meter.fixed()).max(window / 4)) as u64 / 100;
        let least_tail = conversation.meter.bytes(window / 100 * u64::from(settings.kept_percent));
        let cut = cut(conversation, settings.kept_pairs, least_tail, (room * TAIL_SHARE) as usize);
        let dropped = usize::from(conversation.notes.is_some())..cut;
        let kept_from = conversation.origins.get(cut).copied().unwrap_or(conversation.head + 1);
        let handover = Handover::of(conversation, kept_from, (room * WORDS_SHARE) as usize);
        (conversation.context.clone(), dropped, kept_from, handover, room, conversation.usage().0)
    };
    if dropped.is_empty() {
        return Ok(false);
    }
    if let Some(reason) = turn.fire(driving, Trigger::PreCompact, About::Nothing, || json!({})).await?.blocked {
        return Err(Error::invalid(format!("The conversation was not compacted. {reason}")));
    }
    turn.show(Update::Event(Event::Compacting));
    let write = async {
        let writer = session
            .services
            .connections
            .pick(&choice, Purpose::Summary { beside: &model.id }, turn.client.as_ref())
            .await?;
        let piece_bytes = turn.conversation().meter.bytes(writer.window.tokens.min(window) / 2);
        let limits = summary::Limits { piece_bytes, summary_bytes: (room * SUMMARY_SHARE) as usize };
        summary::write(session, &writer.model, handover.notes.clone(), &context.messages[dropped.clone()], limits).await
    };
    let Some(notes) = turn.cancel.run_until_cancelled(write).await else { return Ok(false) };
    handover.notes =
        notes.map_err(|error| Error { message: format!("The conversation was not compacted. {error}"), ..error })?;
    // The list is a help to the model, and no reason to lose the summary.
    handover.files = session
        .changes(None)
        .await
        .map(|changes| changes.files.into_iter().map(|file| file.path).collect())
        .unwrap_or_default();

    let summary = handover.to_text();
    let (freed, kept) = context.messages.split_at(dropped.end);
    let [freed, kept] = [freed, kept].map(|messages| messages.iter().map(meter::size).sum::<usize>());
    drop(context);
    if summary.len() >= freed {
        return Err(Error::invalid("The conversation was not compacted: its summary would be no shorter."));
    }
    let after = {
        let meter = &turn.conversation().meter;
        meter.fixed() + meter.tokens((summary.len() + kept) as u64)
    };
    let fields = json!({"summary": summary});
    turn.record(driving, Entry::Compacted(Compacted { summary, notes: handover.notes, kept_from, before, after }))?;
    session.announce_usage();
    turn.fire(driving, Trigger::PostCompact, About::Nothing, || fields).await?;
    Ok(true)
}

/// The index of the first message that stays word for word. Never between a call and its result.
fn cut(conversation: &Conversation, pairs: usize, least_bytes: usize, most_bytes: usize) -> usize {
    let messages = &conversation.context.messages;
    let (mut cut, mut bytes, mut replies) = (messages.len(), 0, 0);
    for (index, message) in messages.iter().enumerate().rev() {
        bytes += meter::size(message);
        if let Message::ToolResult { .. } = message {
            continue;
        }
        // What the model has yet to answer stays, however large.
        let unanswered = replies == 0 && conversation.turn_open;
        if !unanswered && (bytes > most_bytes || (replies >= pairs && bytes > least_bytes)) {
            break;
        }
        replies += usize::from(matches!(message, Message::Assistant(_)));
        cut = index;
        if unanswered && conversation.turns.last().is_some_and(|turn| turn.checkpoint == conversation.origins[index]) {
            replies += 1;
        }
    }
    // A short conversation fits the tail whole, yet someone has asked for room: give up its older half.
    if cut <= 1 && messages.len() > 3 {
        let starts = (2..messages.len()).filter(|index| !matches!(messages[*index], Message::ToolResult { .. }));
        return starts.min_by_key(|index| index.abs_diff(messages.len() / 2 + 1)).unwrap_or(cut);
    }
    cut
}
