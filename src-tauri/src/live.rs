//! The sessions that are open in the harness, as far as the tray and notifications care.
//!
//! It reads only the fields that it needs, since the harness may be newer than the shell.

use belay_protocol::{SESSION_EVENT, Status};
use serde::Deserialize;
use serde_json::value::RawValue;

const TITLE_CHARS: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct LiveSession {
    pub id: String,
    /// A session with no prompt yet has none.
    pub title: Option<String>,
    pub folder: String,
    pub status: Status,
    /// How full the model's context is.
    pub context_percent: Option<u64>,
    /// The tasks of a running spec: done, and in all.
    pub progress: Option<(u64, u64)>,
    /// Rises with each change of status, across all sessions.
    pub moved: u64,
    /// What that change should tell a user who is elsewhere.
    pub alert: Option<Alert>,
    /// What the end of the running turn will tell them.
    ending: Option<Alert>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alert {
    NeedsYou,
    Finished,
    /// At a limit, or refused: neither an answer nor an error.
    Stopped,
    Failed,
}

/// A session event or an ACP update that changes what is kept here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    session_id: String,
    event: Option<Event>,
    update: Option<Update>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Event {
    Status { status: Status, title: Option<String>, folder: String },
    Stopped { cause: String },
    Progress { done: u64, total: u64 },
    Closed,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case")]
enum Update {
    UsageUpdate { used: u64, size: u64 },
    SessionInfoUpdate { title: String },
}

impl Report {
    /// Most notifications are streamed text, so the kind is looked at first, with no copy made.
    pub fn read(method: &str, params: &RawValue) -> Option<Self> {
        #[derive(Deserialize)]
        struct Params<'a> {
            #[serde(borrow, alias = "update")]
            event: Kind<'a>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Kind<'a> {
            kind: Option<&'a str>,
            session_update: Option<&'a str>,
        }
        let Params { event: Kind { kind, session_update } } = serde_json::from_str(params.get()).ok()?;
        match (method, session_update.or(kind)?) {
            (SESSION_EVENT, "status" | "stopped" | "progress" | "closed")
            | ("session/update", "usage_update" | "session_info_update") => serde_json::from_str(params.get()).ok(),
            _ => None,
        }
    }
}

impl LiveSession {
    pub fn is_busy(&self) -> bool {
        matches!(self.status, Status::Working | Status::NeedsYou)
    }

    /// The title as one short line.
    pub fn name(&self) -> String {
        let title = self.title.as_deref().unwrap_or("New session");
        let short = title.chars().take(TITLE_CHARS).map(|letter| if letter.is_control() { ' ' } else { letter });
        short.chain(title.chars().nth(TITLE_CHARS).map(|_| '…')).collect()
    }

    fn enter(&mut self, status: Status, clock: &mut u64) {
        if status != self.status {
            self.alert = match status {
                Status::NeedsYou => Some(Alert::NeedsYou),
                Status::Idle if self.is_busy() => self.ending,
                Status::Failed if self.is_busy() => Some(Alert::Failed),
                _ => None,
            };
            *clock += 1;
            (self.status, self.moved) = (status, *clock);
        }
        // A replay ends with the status, and may have told of earlier turns that were stopped.
        self.ending = Some(Alert::Finished);
        if !self.is_busy() {
            self.progress = None;
        }
    }
}

/// In the order in which they were opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSessions {
    all: Vec<LiveSession>,
    clock: u64,
}

impl LiveSessions {
    /// Returns whether anything changed.
    pub fn follow(&mut self, Report { session_id: id, event, update }: Report) -> bool {
        let position = self.all.iter().position(|session| session.id == id);
        if let Some(Event::Closed) = event {
            return position.map(|position| self.all.remove(position)).is_some();
        }
        let session = match position {
            Some(position) => &mut self.all[position],
            None => self.all.push_mut(LiveSession {
                id,
                title: None,
                folder: String::new(),
                status: Status::Idle,
                context_percent: None,
                progress: None,
                moved: self.clock,
                alert: None,
                ending: None,
            }),
        };
        let before = session.clone();
        match (event, update) {
            (Some(Event::Status { status, title, folder }), _) => {
                (session.title, session.folder) = (title, folder);
                session.enter(status, &mut self.clock);
            }
            // Whoever cancelled a turn knows that it has ended.
            (Some(Event::Stopped { cause }), _) => session.ending = (cause != "cancelled").then_some(Alert::Stopped),
            (Some(Event::Progress { done, total }), _) => session.progress = (total > 0).then_some((done, total)),
            (_, Some(Update::UsageUpdate { used, size })) => {
                session.context_percent = used.saturating_mul(100).saturating_add(size / 2).checked_div(size);
            }
            (_, Some(Update::SessionInfoUpdate { title })) => session.title = Some(title),
            _ => {}
        }
        *session != before
    }

    /// The harness has died, and every running turn with it.
    pub fn interrupt(&mut self) {
        for session in self.all.iter_mut().filter(|session| session.is_busy()) {
            session.enter(Status::Failed, &mut self.clock);
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &LiveSession> {
        self.all.iter()
    }

    /// How many would stop with the harness. Those on another host would not.
    pub fn busy_count(&self) -> usize {
        self.iter().filter(|session| session.is_busy() && belay_protocol::split_relayed(&session.id).is_none()).count()
    }

    /// A session that waits for the user, or else one that works.
    pub fn most_urgent(&self) -> Option<&LiveSession> {
        let first = |status| self.iter().find(|session| session.status == status);
        first(Status::NeedsYou).or_else(|| first(Status::Working))
    }
}

#[cfg(test)]
pub mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Sessions that have heard each `(session, event or update)`.
    pub fn after(news: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> LiveSessions {
        let mut sessions = LiveSessions::default();
        for (id, news) in news {
            let (method, field) =
                if news["sessionUpdate"].is_null() { (SESSION_EVENT, "event") } else { ("session/update", "update") };
            let params = serde_json::value::to_raw_value(&json!({ "sessionId": id.as_ref(), field: news })).unwrap();
            Report::read(method, &params).map(|report| sessions.follow(report));
        }
        sessions
    }

    pub fn status(status: &str, title: &str) -> Value {
        json!({ "kind": "status", "status": status, "title": title, "folder": "/p", "fromANewerHarness": 1 })
    }

    #[test]
    fn only_a_turn_that_ends_unasked_raises_an_alert() {
        let alert = |steps: &str| {
            let step = |step: &str| match step.strip_prefix('!') {
                Some(cause) => ("a", json!({ "kind": "stopped", "cause": cause })),
                None => ("a", status(step, "Fix")),
            };
            after(steps.split(' ').map(step)).all[0].alert
        };
        assert_eq!(alert("working needsYou"), Some(Alert::NeedsYou));
        assert_eq!(alert("working needsYou working"), None);
        assert_eq!(alert("working idle"), Some(Alert::Finished));
        assert_eq!(alert("working !looping idle"), Some(Alert::Stopped));
        assert_eq!(alert("working !failed failed"), Some(Alert::Failed));
        assert_eq!(alert("working !cancelled idle"), None);
        // Replays: of a session that is merely opened, and of an old stop during a new turn.
        assert_eq!([alert("idle"), alert("!failed failed"), alert("failed idle")], [None; 3]);
        assert_eq!(alert("working !cancelled working idle"), Some(Alert::Finished));
    }
}
