//! Holds a reply back until the test lets it go, so that no test has to sleep.

use std::io::{ErrorKind, Read};
use std::net::TcpStream;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::PATIENCE;

/// See [`crate::Reply::hold`]. Clones are the same gate.
#[derive(Clone, Debug, Default)]
pub struct Gate(Arc<(Mutex<State>, Condvar)>);

#[derive(Debug, Default)]
struct State {
    held: Option<TcpStream>,
    released: bool,
}

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the reply go on, now or whenever it gets here.
    pub fn release(&self) {
        let (state, changed) = &*self.0;
        state.lock().released = true;
        changed.notify_all();
    }

    /// Blocks until a reply is waiting here, with all that comes before sent.
    #[track_caller]
    pub fn wait_until_reached(&self) {
        self.connection();
    }

    /// Blocks until the client has closed the connection of the waiting reply, as it must when it cancels.
    #[track_caller]
    pub fn wait_for_hang_up(&self) {
        let mut connection = self.connection();
        let _ = connection.set_read_timeout(Some(PATIENCE));
        let read = connection.read(&mut [0]).map_err(|error| error.kind());
        let closed = matches!(read, Ok(0) | Err(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted));
        assert!(closed, "the client did not hang up: {read:?}");
    }

    #[track_caller]
    fn connection(&self) -> TcpStream {
        let (state, changed) = &*self.0;
        let mut state = state.lock();
        changed.wait_while_for(&mut state, |state| state.held.is_none(), PATIENCE);
        state.held.as_ref().and_then(|held| held.try_clone().ok()).expect("a reply reaches the gate in time")
    }

    pub(crate) fn pass(&self, connection: &TcpStream) {
        let (state, changed) = &*self.0;
        let mut state = state.lock();
        state.held = connection.try_clone().ok();
        changed.notify_all();
        changed.wait_while(&mut state, |state| !state.released);
    }
}
