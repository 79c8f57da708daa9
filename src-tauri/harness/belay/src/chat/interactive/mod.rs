//! The conversation scrolls through the terminal's own history. Below it, what still changes is drawn anew.

mod bottom;
mod commands;
mod completion;
mod composer;
mod dialogs;
mod keys;
mod questions;
mod restore;
mod screen;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use belay_protocol::{Event, FileMatches, QueuedMessage, Status};
use crossterm::event::{Event as Input, KeyEvent, KeyEventKind};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tokio::sync::mpsc;

use self::completion::Completion;
use self::composer::Composer;
use self::keys::Key;
use self::questions::Asked;
use self::screen::{Frame, Screen};
use super::draw::{self, BOLD, DIM, Line, Timeline};
use super::harness::{self, Ended, Harness, Opened};
use super::news::{Command, News, Update, Usage};
use super::rpc::{Failed, Message, Pending, Result};
use super::{Options, opening};

const FRAME: Duration = Duration::from_millis(100);

struct Chat<'a> {
    harness: &'a mut Harness,
    options: &'a Options,
    session: Opened,
    live: Live,
    timeline: Timeline,
    screen: Screen,
    input: mpsc::UnboundedReceiver<Input>,
    /// Pressed while a request was awaited.
    typed_ahead: VecDeque<Key>,
    asked_to_end: LocalBoxFuture<'static, ()>,
    composer: Composer,
    completion: Completion,
    lookup: Option<Pending<FileMatches>>,
    /// Drawn in place of the composer.
    dialog: Option<Frame>,
    /// Drawn in place of the status line, until the next key.
    hint: Option<&'static str>,
    /// Set once the chat is over.
    ending: Option<Result<()>>,
}

/// The state of the open session.
#[derive(Default)]
struct Live {
    /// The answer to this client's prompt, whose words are `sent`.
    turn: Option<Pending<Ended>>,
    sent: String,
    /// Whoever prompted it.
    working_since: Option<Instant>,
    compacting: bool,
    /// A prompt has entered the conversation.
    prompted: bool,
    questions: VecDeque<Asked>,
    queue: Vec<QueuedMessage>,
    usage: Option<Usage>,
    commands: Vec<Command>,
}

pub async fn run(harness: &mut Harness, options: &Options) -> Result<()> {
    let session = opening::open(harness, options, true).await?;
    let mut chat = Chat {
        harness,
        options,
        session,
        live: Live::default(),
        timeline: Timeline::default(),
        asked_to_end: super::platform::asked_to_end()?.boxed_local(),
        screen: Screen::take()?,
        input: screen::read_input(),
        typed_ahead: VecDeque::new(),
        composer: Composer::default(),
        completion: Completion::default(),
        lookup: None,
        dialog: None,
        hint: None,
        ending: None,
    };
    chat.introduce();
    let mut outcome = match &options.prompt {
        Some(prompt) => chat.send(prompt.clone(), false).await,
        None => Ok(()),
    };
    loop {
        if let Some(ending) = chat.ending.take() {
            chat.leave();
            return ending;
        } else if let Err(failed) = outcome {
            chat.timeline.warn(&failed.message);
        }
        chat.dialog = None;
        outcome = async {
            let key = chat.key().await?;
            chat.press(key).await
        }
        .await;
    }
}

impl Chat<'_> {
    fn introduce(&mut self) {
        let place =
            Line::new(BOLD, "Belay").and(DIM, format!(" {} · {}", env!("CARGO_PKG_VERSION"), self.session.folder));
        let help = Line::new(DIM, "/help lists commands and keys. /restore takes back the agent's work.");
        let none = Line::default();
        self.timeline.card([place, help].iter().flat_map(|line| line.wrapped(draw::width(), &none, &none)).collect());
        self.catch_up();
    }

    fn leave(mut self) {
        self.timeline.end_turn();
        if self.session.is_remote() || self.live.prompted {
            let lead = if self.session.is_remote() { "The session goes on. To attach again" } else { "To go on" };
            self.timeline.card(vec![Line::new(
                DIM,
                format!("{lead}: belay chat --resume-id {}", harness::short(&self.session.id)),
            )]);
        }
        self.screen.draw(&self.timeline.take_finished(), &Frame::default()).ok();
    }

    /// Keeps the screen up to date until a key is pressed.
    async fn key(&mut self) -> Result<Key> {
        loop {
            if let Some(key) = self.typed_ahead.pop_front() {
                return Ok(key);
            } else if let Some(key) = self.step().await? {
                return Ok(key);
            }
        }
    }

    /// Keeps the screen up to date until the harness answers, or the user gives up.
    async fn wait<T>(&mut self, mut answer: Pending<T>) -> Result<T> {
        loop {
            tokio::select! {
                biased;
                answer = &mut answer => {
                    self.catch_up();
                    return answer;
                }
                key = self.step() => match key? {
                    Some(Key::Interrupt) => return Err(Failed::new("Stopped waiting. The harness may still do it.")),
                    key => self.typed_ahead.extend(key),
                },
            }
        }
    }

    /// Draws, then deals with whatever happens next. Fails once the chat is over.
    async fn step(&mut self) -> Result<Option<Key>> {
        let moving = self.is_working() || self.live.questions.front().is_some_and(|asked| !asked.is_armed());
        if self.input.is_empty()
            && let Err(error) = self.draw()
        {
            return self.end(Err(error.into()));
        }
        tokio::select! {
            biased;
            () = &mut self.asked_to_end => return self.end(Ok(())),
            input = self.input.recv() => match input {
                Some(Input::Key(KeyEvent { kind: KeyEventKind::Release, .. })) => {}
                Some(Input::Key(key)) => return Ok(Some(key.into())),
                Some(Input::Paste(text)) => return Ok(Some(Key::Paste(text))),
                Some(_) => {}
                None => return self.end(Ok(())),
            },
            message = self.harness.messages.recv() => {
                let Some(message) = message else { return self.end(Err(Failed::lost())) };
                self.hear(&message);
                self.catch_up();
            }
            ended = when_done(&mut self.live.turn) => self.turn_ended(ended),
            found = when_done(&mut self.lookup) => self.completion.offer_files(found.map(|found| found.paths).unwrap_or_default()),
            () = tokio::time::sleep(FRAME), if moving => {}
        }
        Ok(None)
    }

    fn end<T>(&mut self, how: Result<()>) -> Result<T> {
        self.ending = Some(how);
        Err(Failed::new("The chat is over."))
    }

    fn catch_up(&mut self) {
        while let Ok(message) = self.harness.messages.try_recv() {
            self.hear(&message);
        }
    }

    fn hear(&mut self, message: &Message) {
        match News::read(message, &self.session.id, &self.harness.rpc) {
            Some(News::Update(update)) => match *update {
                Update::UsageUpdate(usage) => self.live.usage = Some(usage),
                Update::ConfigOptionUpdate { config_options } => self.session.settings = config_options,
                Update::AvailableCommandsUpdate { available_commands } => self.live.commands = available_commands,
                update => {
                    if let Update::UserMessageChunk { content, .. } = &update {
                        self.composer.remember(&content.text);
                        self.live.prompted = true;
                    }
                    self.timeline.update(update);
                }
            },
            Some(News::Event(Event::Status { status, .. })) => self.follow(status),
            Some(News::Event(Event::Queue { messages })) => self.live.queue = messages,
            Some(News::Event(event)) => {
                self.live.compacting = matches!(event, Event::Compacting);
                self.timeline.event(&event);
            }
            Some(News::Question(question)) => self.receive(*question),
            Some(News::Withdrawn(id)) => self.withdraw(&id),
            None => {}
        }
    }

    fn follow(&mut self, status: Status) {
        if matches!(status, Status::Working | Status::NeedsYou) {
            self.live.working_since.get_or_insert_with(Instant::now);
        } else {
            (self.live.working_since, self.live.compacting) = (None, false);
            self.timeline.end_turn();
        }
    }

    fn turn_ended(&mut self, ended: Result<Ended>) {
        self.follow(Status::Idle);
        let Err(failed) = ended else { return };
        self.timeline.warn(&failed.message);
        if failed.failure.is_some_and(|failure| failure.prompt_withdrawn) {
            self.composer.give_back(&self.live.sent);
        }
    }

    /// And not waiting for the user.
    fn is_working(&self) -> bool {
        self.is_busy() && self.live.questions.is_empty()
    }

    fn is_busy(&self) -> bool {
        self.live.turn.is_some() || self.live.working_since.is_some()
    }
}

/// Empties `slot` when its answer comes. Never resolves if it is empty.
async fn when_done<T>(slot: &mut Option<Pending<T>>) -> Result<T> {
    let Some(pending) = slot else { return std::future::pending().await };
    let answer = pending.await;
    *slot = None;
    answer
}
