//! The clients attached to a session, and what they are shown.

use std::sync::Arc;
use std::time::Duration;

use belay_checkpoints::Folder;
use belay_protocol::{Event, FailureCode, Status, UsageMeta};
use futures::FutureExt;

use super::{Session, State};
use crate::{Client, Result, Update, memory, outbox, restore, timeline};

/// The login shell is asked for its variables before any command needs them, but after a prompt sent at once.
const LOGIN_SHELL_DELAY: Duration = Duration::from_millis(50);
/// Time for the answer to `session/load` to leave, since reading holds up the thread that sends it.
const READING_DELAY: Duration = Duration::from_millis(20);
/// By then a replay has been sent, and a prompt that followed it at once has left.
const RELEASE_DELAY: Duration = Duration::from_millis(500);

impl Session {
    /// Mends the session if it needs it, shows it to `client` (with its history or not), and keeps it informed.
    pub async fn attach(self: &Arc<Self>, client: Arc<dyn Client>, with_history: bool) -> Result<()> {
        let folder = self.folder();
        let session = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LOGIN_SHELL_DELAY).await;
            session.services.environment.prepare();
            crate::blocking(move || session.announce_rule_problems()).await;
        });
        if !self.is_busy() {
            self.refresh_setup().await;
        }
        self.compaction_settings();
        if !(with_history && client.takes_pages() && self.show_unread(&client)?) {
            let whole = with_history && !client.takes_pages();
            let read = if whole { self.first_reading()? } else { None };
            self.read_journal().await?;
            let mut state = self.state();
            match read.filter(|(head, _)| *head == state.conversation.head) {
                Some((_, history)) => self.replay_with(&state, client.as_ref(), Some(history)),
                None => self.replay(&state, client.as_ref(), with_history)?,
            }
            state.add(client.clone());
        }
        self.asking.welcome();
        let event = match folder {
            Ok(folder) => Event::Coverage(restore::coverage(&folder.coverage())),
            Err(error) => Event::Coverage(restore::no_coverage(error.message)),
        };
        client.update(&self.id, &Update::Event(event));
        Ok(())
    }

    /// Shows the newest page of a long session at once, and reads the rest a moment later. False for any other.
    fn show_unread(self: &Arc<Self>, client: &Arc<dyn Client>) -> Result<bool> {
        let mut state = self.state();
        if state.conversation.head != 0 || state.turn.is_some() {
            return Ok(false);
        }
        let head = self.services.journal.head(&self.id)?;
        let page = self.page_up_to(head)?;
        if page.start.first == 0 {
            return Ok(false);
        }
        let send = |update: Update| client.update(&self.id, &update);
        [Event::Reset, Event::Page(page.start)].map(Update::Event).into_iter().chain(page.updates).for_each(send);
        [Update::Event(Event::Replayed), self.status_update(&state)].into_iter().for_each(send);
        state.add(client.clone());

        let (session, client) = (self.clone(), client.clone());
        tokio::spawn(async move {
            tokio::time::sleep(READING_DELAY).await;
            let completed = session.read_journal().await.and_then(|()| {
                let state = session.state();
                session.replay(&state, client.as_ref(), state.conversation.head != head)
            });
            completed.unwrap_or_else(|error| session.announce_problem(error.message));
        });
        Ok(true)
    }

    /// Catches up with the journal, and mends what a crash left. A running turn has done both.
    async fn read_journal(self: &Arc<Self>) -> Result<()> {
        if !self.is_busy() {
            match self.drive().await {
                Ok(_driving) => self.publish_status(),
                // Another process's turn can be read as far as it has come.
                Err(error) if error.code == FailureCode::Busy => self.catch_up()?,
                Err(error) => return Err(error),
            }
        }
        self.measure_window();
        let services = self.services.clone();
        // A journal that cannot be written says so when there is something to save.
        tokio::task::spawn_blocking(move || services.journal.begin_log().ok());
        tokio::spawn(tokio::time::sleep(RELEASE_DELAY).then(|()| crate::blocking(memory::release)));
        Ok(())
    }

    /// Keeps `client` informed from now on.
    pub fn inform(&self, client: Arc<dyn Client>) {
        self.state().add(client);
        self.asking.welcome();
    }

    /// Whether any client but this one is attached.
    pub fn has_others_than(&self, client: &Arc<dyn Client>) -> bool {
        self.state().clients.iter().any(|known| !known.is_gone() && !Arc::ptr_eq(known, client))
    }

    pub fn detach(&self, client: &Arc<dyn Client>) {
        self.state().clients.retain(|known| !Arc::ptr_eq(known, client));
    }

    /// Shows something that is still going on, and keeps it for a client that attaches meanwhile.
    pub(crate) fn show(&self, update: Update) {
        let mut state = self.state();
        state.send(&self.id, &update);
        if !state.unsaved.last_mut().is_some_and(|last| outbox::join(last, &update)) {
            state.unsaved.push(update);
        }
    }

    /// Tells the clients that are here now.
    pub(crate) fn announce(&self, update: &Update) {
        self.state().send(&self.id, update);
    }

    pub(crate) fn announce_problem(&self, message: String) {
        tracing::warn!(session = self.id, "{message}");
        self.announce(&Update::Event(Event::Problem { message }));
    }

    pub(crate) fn announce_changes(&self) {
        self.announce(&Update::Event(Event::ChangesMoved));
    }

    pub(crate) fn announce_usage(&self) {
        let state = self.state();
        state.send(&self.id, &state.usage());
    }

    pub(crate) fn set_status(&self, status: Status) {
        let mut state = self.state();
        let former = std::mem::replace(&mut state.status, status);
        state.send(&self.id, &self.status_update(&state));
        drop(state);
        if former != status {
            self.publish_status();
        }
    }

    /// A name that the user gave it stays.
    pub(crate) fn set_title(&self, title: Option<String>) -> Result<()> {
        self.show_title(self.services.journal.touch(&self.id, title.as_deref())?);
        Ok(())
    }

    pub(super) fn follow_coverage(self: &Arc<Self>, folder: &Folder) {
        let session = Arc::downgrade(self);
        let runtime = tokio::runtime::Handle::current();
        folder.on_coverage(move |coverage| {
            // Not from this thread: it could end up holding the last handle to the folder that it serves.
            let (listening, session, coverage) =
                (session.strong_count() > 0, session.clone(), restore::coverage(coverage));
            runtime.spawn(async move {
                session.upgrade().map(|session| session.announce(&Update::Event(Event::Coverage(coverage))))
            });
            listening
        });
    }

    pub(super) fn replay(&self, state: &State, client: &dyn Client, with_history: bool) -> Result<()> {
        let head = state.conversation.head;
        let history = match (with_history, client.takes_pages()) {
            (false, _) => None,
            (true, true) => {
                let page = self.page_up_to(head)?;
                Some([Update::Event(Event::Page(page.start))].into_iter().chain(page.updates).collect())
            }
            (true, false) => Some(timeline::replay(&self.services.journal.path(&self.id, head)?)),
        };
        self.replay_with(state, client, history);
        Ok(())
    }

    fn replay_with(&self, state: &State, client: &dyn Client, history: Option<Vec<Update>>) {
        let send = |update: &Update| client.update(&self.id, update);
        if let Some(history) = history {
            send(&Update::Event(Event::Reset));
            history.into_iter().for_each(|update| send(&update));
            state.unsaved.iter().for_each(send);
            send(&Update::Event(Event::Replayed));
        }
        if client.takes_pages() && !state.conversation.plan.is_empty() {
            send(&Update::Plan(state.conversation.plan.clone()));
        }
        if state.conversation.head != 0 {
            send(&state.usage());
        }
        if !state.queue.is_empty() {
            send(&state.queue_update());
        }
        crate::spec::progress_of(&self.id).iter().for_each(send);
        if !state.rule_problems.is_empty() {
            send(&Update::Event(Event::RuleProblems { problems: state.rule_problems.clone() }));
        }
        send(&self.status_update(state));
    }

    fn status_update(&self, state: &State) -> Update {
        Update::Event(Event::Status {
            status: state.status,
            title: state.title.clone(),
            folder: self.root.display().to_string(),
        })
    }
}

impl State {
    pub(super) fn send(&self, session: &str, update: &Update) {
        self.clients.iter().for_each(|client| client.update(session, update));
    }

    pub(super) fn forget_unsaved_call(&mut self, id: &str) {
        self.unsaved.retain(|update| matches!(update, Update::Call { view, .. } if view.id != id));
    }

    fn add(&mut self, client: Arc<dyn Client>) {
        self.clients.retain(|known| !known.is_gone());
        if !self.clients.iter().any(|known| Arc::ptr_eq(known, &client)) {
            self.clients.push(client);
        }
    }

    fn usage(&self) -> Update {
        let ((used, meta), settings) = (self.conversation.usage(), self.compacting.settings);
        Update::Usage {
            used,
            size: self.window.tokens,
            meta: UsageMeta {
                size_assumed: self.window.assumed,
                compacts_at: settings.automatic.then_some(settings.threshold_percent),
                spend: self.spend,
                ..meta
            },
        }
    }
}
