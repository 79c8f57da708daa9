//! The fold of a session's entries into what the model is sent. Only a compaction or a refusal takes from a request.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use belay_journal::EntryId;
use belay_models::{Effort, Message, Request, ToolCall, ToolDefinition};
use belay_protocol::{Mode, StopCause, UsageMeta};
use belay_tools::Fingerprint;

use crate::entry::{Entry, Prompt, SESSION_START, Saved, Step, Tool};
use crate::meter::Meter;
use crate::{CallState, wording};

#[derive(Default)]
pub struct Conversation {
    pub head: EntryId,
    /// Every entry from the root to the head.
    pub path: Vec<EntryId>,
    /// Shared with the request in flight, so that the session is never locked while the model answers.
    pub context: Arc<Context>,
    /// The entry behind each of the context's messages.
    pub origins: Vec<EntryId>,
    pub meter: Meter,
    pub turns: Vec<Turn>,
    /// All that the user has written, steering too, with its entry.
    pub words: Vec<(EntryId, String)>,
    /// How many of the turns were commands of the user's own.
    pub own_commands: usize,
    /// The steering, skills and hooks' words that the latest prompt came with.
    pub given: Vec<Given>,
    pub plan: Vec<Step>,
    pub spec: crate::spec::Trail,
    /// `None` before the setup.
    pub outfit: Option<u64>,
    /// The standing instructions that the model has, by key, with their names.
    pub sources: BTreeMap<String, String>,
    /// The mode that the model knows of.
    pub mode: Mode,
    /// The model that answered last.
    pub model: Option<String>,
    /// The last reply's calls that have no result yet, in order.
    pub open_calls: VecDeque<ToolCall>,
    /// How many of them have begun to change something.
    pub started: usize,
    /// The last turn has no ending yet.
    pub turn_open: bool,
    pub branched_at: Option<EntryId>,
    /// The model's own part of the last summary, if the context starts with one.
    pub notes: Option<String>,
    instruction_bytes: usize,
    /// Those of `sources` that are in the system prompt, and so outlast a compaction.
    first_sources: BTreeMap<String, String>,
    told: HashMap<String, EntryId>,
    /// Whether a reply has come since the context was last rebuilt.
    warm: bool,
    seen: HashMap<PathBuf, (EntryId, Fingerprint)>,
    /// For the model, with the next prompt.
    news: Vec<String>,
    /// The news of the latest turn that still holds if the turn is forgotten.
    lasting_news: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Context {
    system: String,
    tools: Vec<ToolDefinition>,
    pub messages: Vec<Message>,
}

pub struct Given {
    pub entry: EntryId,
    pub text: String,
    lasting: bool,
}

#[derive(Clone)]
pub struct Turn {
    pub checkpoint: EntryId,
    pub prompt: String,
    /// The prompt and its replies.
    pub messages: usize,
}

impl Context {
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| tool.name.as_str()).collect()
    }

    pub fn request(&self, effort: Option<Effort>) -> Request<'_> {
        Request { system: &self.system, tools: &self.tools, messages: &self.messages, effort }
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
        self.path.push(saved.id);
        self.spec.follow(&saved.body);
        match saved.body {
            Entry::Setup { instructions, steering, tools, sources, outfit } => {
                let define = |Tool { name, description, schema }| ToolDefinition { name, description, schema };
                let context = Arc::make_mut(&mut self.context);
                context.tools = tools.into_iter().map(define).collect();
                context.system = format!("{instructions}{}", wording::steering(&steering));
                (self.instruction_bytes, self.outfit, self.first_sources) = (instructions.len(), Some(outfit), sources);
                self.restart();
            }
            Entry::Steering { news, sources } => {
                self.tell(news);
                self.sources = sources;
            }
            Entry::Told { key, text, .. } => {
                self.given.push(Given { entry: saved.id, lasting: key == SESSION_START, text: text.clone() });
                if key == SESSION_START {
                    self.tell(text)
                } else {
                    self.mention(text)
                }
                self.told.insert(key, saved.id);
            }
            Entry::Resumed(words) => {
                self.turn_open = true;
                self.mention(words);
            }
            Entry::Ended => self.turn_open = false,
            Entry::Mode(mode) => {
                self.mode = mode;
                self.tell(wording::mode(mode).to_owned());
            }
            Entry::Model { id, .. } => {
                // Another model counts the same text differently.
                self.meter.doubt();
                self.model = Some(id);
            }
            Entry::UserEdited { paths, more } => self.tell(wording::user_edited(&paths, more)),
            Entry::Prompt(prompt) => {
                self.given.retain(|given| given.lasting);
                self.lasting_news.clone_from(&self.news);
                self.own_commands += usize::from(prompt.command().is_some());
                self.turns.push(Turn { checkpoint: saved.id, prompt: prompt.text.clone(), messages: 0 });
                self.hear(prompt);
            }
            Entry::Steered(prompt) => {
                self.news.push(wording::STEERED.to_owned());
                self.hear(prompt);
            }
            Entry::Reply(reply) => {
                (self.open_calls, self.started) = (reply.calls.iter().cloned().collect(), 0);
                (self.turn_open, self.warm) = (!reply.calls.is_empty(), true);
                let counted = reply.usage.map(|usage| usage.context());
                self.count_message();
                self.send(Message::Assistant(reply));
                self.meter.count(counted);
            }
            Entry::Started => self.started += 1,
            Entry::Aside(_) => {}
            Entry::Plan(plan) => self.plan = plan,
            Entry::Result(result) => {
                let call_id = self.open_calls.pop_front().map(|call| call.id).unwrap_or_default();
                self.started = self.started.saturating_sub(1);
                self.see(result.saw);
                let is_error = result.view.state == CallState::Failed;
                self.send(Message::ToolResult { call_id, text: result.text, is_error });
            }
            Entry::Images(images) => self.send(Message::User { text: wording::IMAGES.to_owned(), images }),
            Entry::Stopped { cause, .. } => {
                self.turn_open = false;
                match cause {
                    StopCause::Refused => self.forget_turn(),
                    _ => self.tell(wording::stopped(cause).to_owned()),
                }
            }
            Entry::Compacted(compacted) => {
                self.compact(compacted.summary, compacted.kept_from);
                self.notes = Some(compacted.notes);
            }
            Entry::Restore(restore) => self.tell(restore.news),
            Entry::Branched { news } => {
                (self.branched_at, self.turn_open) = (Some(saved.id), false);
                self.tell(news);
            }
        }
    }

    /// How many tokens fill the window, and with what.
    pub fn usage(&self) -> (u64, UsageMeta) {
        self.meter.read()
    }

    /// How many turns were for the agent.
    pub fn prompts(&self) -> usize {
        self.turns.len() - self.own_commands
    }

    /// The model whose prompt cache holds this conversation.
    pub fn warm_model(&self) -> Option<&str> {
        self.model.as_deref().filter(|_| self.warm)
    }

    pub fn knows(&self, key: &str) -> bool {
        self.told.contains_key(key) || self.sources.contains_key(key)
    }

    /// The state in which the model knows a file whole.
    pub fn seen(&self, path: &std::path::Path) -> Option<Fingerprint> {
        self.seen.get(path).map(|(_, fingerprint)| fingerprint.clone())
    }

    /// The place of a checkpoint in the present conversation, from 1.
    pub fn number_of(&self, checkpoint: EntryId) -> Option<usize> {
        self.turns.binary_search_by_key(&checkpoint, |turn| turn.checkpoint).ok().map(|index| index + 1)
    }

    fn hear(&mut self, prompt: Prompt) {
        let expansion = prompt.expansion.as_ref().map(|text| format!("\n\n{text}")).unwrap_or_default();
        let text =
            wording::with_news(&mem::take(&mut self.news), &format!("{}{expansion}{}", prompt.text, prompt.attached));
        self.given.extend(prompt.expansion.map(|text| Given { entry: self.head, lasting: false, text }));
        self.words.push((self.head, prompt.text));
        self.see(prompt.saw);
        self.turn_open = true;
        self.count_message();
        self.send(Message::User { text, images: prompt.images });
    }

    fn tell(&mut self, news: String) {
        if self.turn_open && !news.is_empty() {
            self.lasting_news.push(news.clone());
        }
        self.mention(news);
    }

    /// In mid-turn, news is a message of its own. Otherwise it waits for the next prompt.
    fn mention(&mut self, news: String) {
        match (news.is_empty(), self.turn_open) {
            (true, _) => {}
            (false, true) => self.send(Message::user(wording::with_news(&[news], "").trim_end())),
            (false, false) => self.news.push(news),
        }
    }

    fn see(&mut self, files: impl IntoIterator<Item = (PathBuf, Fingerprint)>) {
        self.seen.extend(files.into_iter().map(|(path, fingerprint)| (path, (self.head, fingerprint))));
    }

    fn count_message(&mut self) {
        if let Some(turn) = self.turns.last_mut() {
            turn.messages += 1;
        }
    }

    fn send(&mut self, message: Message) {
        self.meter.add(&message);
        self.origins.push(self.head);
        Arc::make_mut(&mut self.context).messages.push(message);
    }

    /// As ACP has it, a refused prompt and all after it are not sent again: they would be refused again.
    fn forget_turn(&mut self) {
        let Some(&Turn { checkpoint: prompt, .. }) = self.turns.last() else { return };
        let kept = self.origins.partition_point(|origin| *origin < prompt);
        self.origins.truncate(kept);
        let forgotten = Arc::make_mut(&mut self.context).messages.split_off(kept);
        self.words.retain(|(entry, _)| *entry < prompt);
        self.given.retain(|given| given.lasting);
        self.seen.retain(|_, (entry, _)| *entry < prompt);
        self.told.retain(|key, entry| *entry < prompt || key == SESSION_START);
        self.news.append(&mut self.lasting_news);
        if forgotten.iter().any(|message| matches!(message, Message::ToolResult { .. })) {
            self.news.push(wording::FORGOTTEN.to_owned());
        }
        self.measure();
    }

    fn compact(&mut self, summary: String, kept_from: EntryId) {
        let dropped = ..self.origins.partition_point(|origin| *origin < kept_from);
        let messages = &mut Arc::make_mut(&mut self.context).messages;
        messages.splice(dropped, [Message::user(summary)]);
        self.origins.splice(dropped, [0]);
        self.seen.retain(|_, (entry, _)| *entry >= kept_from);
        self.told.retain(|_, entry| *entry >= kept_from);
        self.restart();
    }

    /// The start of the request has changed, so no cache or signature holds any more.
    fn restart(&mut self) {
        let context = Arc::make_mut(&mut self.context);
        for message in &mut context.messages {
            if let Message::Assistant(reply) = message {
                reply.unbind();
            }
        }
        self.measure();
        self.sources.clone_from(&self.first_sources);
        self.warm = false;
    }

    fn measure(&mut self) {
        let Context { system, tools, messages } = &*self.context;
        let (instructions, steering) = system.split_at(self.instruction_bytes);
        self.meter.restart(instructions, tools, steering, messages);
    }
}
