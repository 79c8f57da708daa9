//! One request under way, with the questions that the server asks meanwhile. The user's time never counts against it.

use std::sync::Arc;
use std::time::Duration;

use belay_protocol::Form;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::model::{
    ClientCapabilities, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationCapability,
    FormElicitationCapability, Implementation, ProtocolVersion, UrlElicitationCapability,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, mpsc, oneshot};

use crate::{Output, form};

const MOST_WAITING_QUESTIONS: usize = 16;

/// Dropping it tells the server to stop.
pub struct Exchange {
    work: BoxFuture<'static, Result<Output, String>>,
    questions: mpsc::Receiver<Question>,
    limit: Duration,
}

pub enum Step {
    /// The error is one line, fit to show.
    Done(Result<Output, String>),
    Question(Box<Question>),
}

/// Dropping it unanswered tells the server that it was dismissed.
pub struct Question {
    pub form: Form,
    answer: Option<oneshot::Sender<ElicitResult>>,
}

/// Takes what a server sends of its own accord.
#[derive(Clone)]
pub(crate) struct Listener {
    server: String,
    /// A question does not always say which request it belongs to, so the latest gets it.
    askers: Arc<Mutex<Vec<mpsc::Sender<Question>>>>,
    pub lists_changed: Arc<Notify>,
}

impl Exchange {
    /// Not to be called again after [`Step::Done`].
    pub async fn step(&mut self) -> Step {
        tokio::select! {
            result = &mut self.work => Step::Done(result),
            Some(question) = self.questions.recv() => Step::Question(Box::new(question)),
            () = tokio::time::sleep(self.limit) => Step::Done(Err(format!(
                "It did not answer within {:?}. The entry's requestTimeout sets that limit.", self.limit
            ))),
        }
    }
}

impl Question {
    /// On an error, which says what to correct, the question stays open.
    pub fn accept(&mut self, values: &Map<String, Value>) -> Result<(), String> {
        let mut result = ElicitResult::new(ElicitationAction::Accept);
        if self.form.url.is_none() {
            result.content = Some(form::complete(&self.form, values)?.into());
        }
        self.send(result);
        Ok(())
    }

    pub fn decline(mut self) {
        self.send(ElicitResult::new(ElicitationAction::Decline));
    }

    fn send(&mut self, result: ElicitResult) {
        if let Some(answer) = self.answer.take() {
            // The server may have stopped waiting.
            _ = answer.send(result);
        }
    }
}

impl Listener {
    pub fn new(server: &str) -> Self {
        Self { server: server.to_owned(), askers: Arc::default(), lists_changed: Arc::default() }
    }

    pub fn exchange(&self, work: BoxFuture<'static, Result<Output, String>>, limit: Duration) -> Exchange {
        let (asker, questions) = mpsc::channel(MOST_WAITING_QUESTIONS);
        let mut askers = self.askers.lock();
        askers.retain(|asker| !asker.is_closed());
        askers.push(asker);
        Exchange { work, questions, limit }
    }

    /// With no request under way nobody is there to ask, and the question is dropped.
    fn pass_on(&self, question: Question) {
        if let Some(asker) = self.askers.lock().iter().rfind(|asker| !asker.is_closed()) {
            _ = asker.try_send(question);
        }
    }
}

impl ClientHandler for Listener {
    /// No sampling, so a server cannot spend the user's tokens. No roots, so it keeps the folders that its entry gave it.
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::default();
        let forms = ElicitationCapability::new().with_form(FormElicitationCapability::new());
        capabilities.elicitation = Some(forms.with_url(UrlElicitationCapability::new()));
        let mut info = ClientConfig::new(capabilities, Implementation::new("belay", env!("CARGO_PKG_VERSION")));
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let form = form::read(&self.server, json!(request)).map_err(|cause| ErrorData::invalid_params(cause, None))?;
        let (answer, answered) = oneshot::channel();
        self.pass_on(Question { form, answer: Some(answer) });
        Ok(answered.await.unwrap_or_else(|_| ElicitResult::new(ElicitationAction::Cancel)))
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seventeenth_waiting_question_is_dismissed() {
        let listener = Listener::new("a");
        let _exchange = listener.exchange(Box::pin(std::future::pending()), Duration::MAX);
        let ask = |_| {
            let (answer, answered) = oneshot::channel();
            listener.pass_on(Question { form: form::read("a", json!({})).unwrap(), answer: Some(answer) });
            answered
        };
        let mut asked: Vec<_> = (0..17).map(ask).collect();
        let is_dismissed = |answered: &mut oneshot::Receiver<_>| {
            matches!(answered.try_recv(), Err(oneshot::error::TryRecvError::Closed))
        };
        assert_eq!(asked.iter_mut().position(is_dismissed), Some(16));
    }
}
