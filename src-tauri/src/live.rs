//! The sessions that are open in the harness, with their status.

use belay_protocol::{Event, SessionEvent, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct LiveSession {
    pub id: String,
    /// A session with no prompt yet has none.
    pub title: Option<String>,
    pub status: Status,
}

impl LiveSession {
    fn is_busy(&self) -> bool {
        matches!(self.status, Status::Working | Status::NeedsYou)
    }
}

/// In the order in which they were opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSessions(Vec<LiveSession>);

impl LiveSessions {
    /// Returns whether anything changed.
    pub fn follow(&mut self, SessionEvent { session_id: id, event }: SessionEvent) -> bool {
        let position = self.0.iter().position(|session| session.id == id);
        match (event, position) {
            (Event::Status { status, title, .. }, Some(position)) => {
                let session = LiveSession { id, title, status };
                if self.0[position] == session {
                    return false;
                }
                self.0[position] = session;
            }
            (Event::Status { status, title, .. }, None) => self.0.push(LiveSession { id, title, status }),
            (Event::Closed, Some(position)) => drop(self.0.remove(position)),
            _ => return false,
        }
        true
    }

    /// The harness has ended, and every running turn with it.
    pub fn interrupt(&mut self) {
        for session in self.0.iter_mut().filter(|session| session.is_busy()) {
            session.status = Status::Failed;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &LiveSession> {
        self.0.iter()
    }

    pub fn busy_count(&self) -> usize {
        self.iter().filter(|session| session.is_busy()).count()
    }

    /// A session that waits for the user, or else one that works.
    pub fn most_urgent(&self) -> Option<&LiveSession> {
        let first = |status| self.iter().find(|session| session.status == status);
        first(Status::NeedsYou).or_else(|| first(Status::Working))
    }
}
