//! Puts a question to everyone who is attached, and to everyone who attaches while it is open.

use std::sync::Arc;

use belay_protocol::Status;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::{Mutex, Notify};
use tokio_util::sync::CancellationToken;

use super::Session;
use crate::{Answer, Approval, Client};

#[derive(Default)]
pub(super) struct Asking {
    alone: Mutex<()>,
    arrival: Notify,
}

impl Asking {
    /// A client may have attached.
    pub fn welcome(&self) {
        self.arrival.notify_waiters();
    }
}

impl Session {
    /// The first answer wins and withdraws the rest; with nobody attached, it waits.
    pub(crate) async fn ask(&self, approval: &Approval, cancel: &CancellationToken) -> Answer {
        let Some(_alone) = cancel.run_until_cancelled(self.asking.alone.lock()).await else { return Answer::Cancelled };
        self.set_status(Status::NeedsYou);
        let answer = cancel.run_until_cancelled(self.first_answer(approval)).await.unwrap_or(Answer::Cancelled);
        self.set_status(Status::Working);
        answer
    }

    async fn first_answer(&self, approval: &Approval) -> Answer {
        let (mut asked, mut open) = (Vec::<Arc<dyn Client>>::new(), FuturesUnordered::new());
        loop {
            let arrival = self.asking.arrival.notified();
            asked.retain(|client| !client.is_gone());
            let present = self.state().clients.clone();
            for client in present {
                if !client.is_gone() && !asked.iter().any(|known| Arc::ptr_eq(known, &client)) {
                    open.push(client.approve(&self.id, approval));
                    asked.push(client);
                }
            }
            tokio::select! {
                () = arrival => {}
                Some(answer) = open.next() => {
                    // A client that cannot put the question does not speak for one that can.
                    if !matches!(answer, Answer::Unanswered) || open.is_empty() {
                        return answer;
                    }
                }
            }
        }
    }
}
