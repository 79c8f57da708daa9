//! The fold of a session's entries into what the model is sent. Appending an entry only appends to a request.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use belay_journal::EntryId;
use belay_models::{Message, Request, ToolCall, ToolDefinition};
use belay_protocol::{StopCause, UsageMeta};
use belay_tools::Fingerprint;

use crate::entry::{Entry, Saved};
use crate::{CallState, wording};

const BYTES_PER_TOKEN: u64 = 4;

#[derive(Default)]
pub struct Conversation {
    pub head: EntryId,
    /// Shared with the request in flight, so that the session is never locked while the model answers.
    pub context: Arc<Context>,
    pub turns: Vec<Turn>,
    /// The project's instructions as the model last read them. `None` before the setup.
    pub steering: Option<String>,
    pub seen: HashMap<PathBuf, Fingerprint>,
    /// The last reply's calls that have no result yet, in order.
    pub open_calls: VecDeque<ToolCall>,
    /// The first of them has begun to change something.
    pub started: bool,
    /// The last turn has no ending yet.
    pub turn_open: bool,
    pub branched_at: Option<EntryId>,
    /// For the model, with the next prompt.
    news: Vec<String>,
    bytes: UsageMeta,
    /// The provider's last count, and the bytes that it stood for.
    counted: Option<(u64, u64)>,
}

#[derive(Clone, Default)]
pub struct Context {
    system: String,
    tools: Vec<ToolDefinition>,
    pub messages: Vec<Message>,
}

#[derive(Clone)]
pub struct Turn {
    pub checkpoint: EntryId,
    pub prompt: String,
    /// The prompt and its replies.
    pub messages: usize,
}

impl Context {
    pub fn request(&self) -> Request<'_> {
        Request { system: &self.system, tools: &self.tools, messages: &self.messages, effort: None }
    }
}

impl FromIterator<Saved> for Conversation {
    fn from_iter<I: IntoIterator<Item = Saved>>(path: I) -> Self {
        let mut conversation = Self::default();
        path.into_iter().for_each(|saved| conversation.push(saved));
        conversation
    }
}

impl Conversation {
    pub fn push(&mut self, saved: Saved) {
        self.head = saved.id;
        match saved.body {
            Entry::Setup { instructions, steering, tools } => {
                let tool_bytes = tools.iter().map(|tool| tool.description.len() + tool.schema.to_string().len());
                self.bytes.instructions = (instructions.len() + tool_bytes.sum::<usize>()) as u64;
                self.bytes.steering = steering.len() as u64;
                let context = Arc::make_mut(&mut self.context);
                context.system = instructions + &wording::steering(&steering);
                context.tools = tools
                    .into_iter()
                    .map(|tool| ToolDefinition { name: tool.name, description: tool.description, schema: tool.schema })
                    .collect();
                self.steering = Some(steering);
            }
            Entry::Steering(steering) => {
                self.news.push(wording::new_steering(&steering));
                self.steering = Some(steering);
            }
            Entry::UserEdited { paths, more } => self.news.push(wording::user_edited(&paths, more)),
            Entry::Prompt(prompt) => {
                let text = wording::prompt(&mem::take(&mut self.news), &prompt);
                self.turns.push(Turn { checkpoint: saved.id, prompt: prompt.text, messages: 1 });
                self.turn_open = true;
                self.bytes.conversation += text.len() as u64;
                self.send(Message::user(text));
            }
            Entry::Reply(reply) => {
                let call_bytes: usize = reply.calls.iter().map(|call| call.name.len() + call.arguments.len()).sum();
                self.bytes.conversation += (reply.text.len() + reply.reasoning.len() + call_bytes) as u64;
                self.counted = reply.usage.map(|usage| (usage.context(), self.total_bytes())).or(self.counted);
                self.open_calls = reply.calls.iter().cloned().collect();
                self.turn_open = !reply.calls.is_empty();
                if let Some(turn) = self.turns.last_mut() {
                    turn.messages += 1;
                }
                self.send(Message::Assistant(reply));
            }
            Entry::Started => self.started = true,
            Entry::Result(result) => {
                self.open_calls.pop_front();
                self.started = false;
                self.seen.extend(result.saw);
                self.bytes.tool_results += result.text.len() as u64;
                let is_error = result.view.state == CallState::Failed;
                self.send(Message::ToolResult { call_id: result.view.id, text: result.text, is_error });
            }
            Entry::Stopped { cause, .. } => {
                self.turn_open = false;
                if cause != StopCause::Refused {
                    self.news.push(wording::stopped(cause).to_owned());
                }
            }
            Entry::Restore(restore) => self.news.extend(Some(restore.news).filter(|news| !news.is_empty())),
            Entry::Branched { news } => {
                self.branched_at = Some(saved.id);
                self.news.extend(Some(news).filter(|news| !news.is_empty()));
            }
        }
    }

    /// How many tokens fill the window: the provider's last count, plus an estimate of what came after it.
    pub fn usage(&self) -> (u64, UsageMeta) {
        let total = self.total_bytes();
        let (tokens, bytes) = self.counted.unwrap_or_default();
        let used = tokens.saturating_add((total - bytes) / BYTES_PER_TOKEN);
        let share = |part: u64| (u128::from(part) * u128::from(used) / u128::from(total.max(1))) as u64;
        let (instructions, steering, tool_results) =
            (share(self.bytes.instructions), share(self.bytes.steering), share(self.bytes.tool_results));
        let conversation = used - instructions - steering - tool_results;
        let estimated = self.counted.is_none() && used > 0;
        (used, UsageMeta { estimated, size_assumed: false, instructions, steering, conversation, tool_results })
    }

    /// The place of a checkpoint in the present conversation, from 1.
    pub fn number_of(&self, checkpoint: EntryId) -> Option<usize> {
        self.turns.binary_search_by_key(&checkpoint, |turn| turn.checkpoint).ok().map(|index| index + 1)
    }

    fn send(&mut self, message: Message) {
        Arc::make_mut(&mut self.context).messages.push(message);
    }

    fn total_bytes(&self) -> u64 {
        self.bytes.instructions + self.bytes.steering + self.bytes.conversation + self.bytes.tool_results
    }
}
