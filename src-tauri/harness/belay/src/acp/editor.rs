//! A client's `fs` and `terminal` methods, as the agent's editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::*;
use agent_client_protocol::{self as acp, JsonRpcRequest};
use belay_agent::editor::{Editor, EditorMethods, EditorOffers, Ending, Invocation, Ran, Reply};
use futures::FutureExt;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// As much as the model is given of a command's output.
const MOST_OUTPUT_BYTES: u64 = 30_000;
/// For what should be answered at once.
const PATIENCE: Duration = Duration::from_secs(10);

/// Each project's real path, with the path by which the client knows it, where a link makes them differ.
#[derive(Clone, Default)]
pub struct Spellings(Arc<Mutex<Vec<(PathBuf, PathBuf)>>>);

#[derive(Clone)]
struct Methods {
    connection: ConnectionTo<acp::Client>,
    spellings: Spellings,
}

/// `None` if the client offers none of the methods.
pub fn of(
    capabilities: &ClientCapabilities,
    connection: &ConnectionTo<acp::Client>,
    spellings: &Spellings,
) -> Option<Arc<Editor>> {
    let (files, terminal) = (&capabilities.fs, capabilities.terminal);
    let offers = EditorOffers { read: files.read_text_file, write: files.write_text_file, terminal };
    let methods = || Methods { connection: connection.clone(), spellings: spellings.clone() };
    (offers.read || offers.terminal).then(|| Arc::new(Editor::new(methods(), offers)))
}

impl Spellings {
    pub fn note(&self, real: &Path, given: &Path) {
        let is_same_place = || std::fs::canonicalize(given).ok() == std::fs::canonicalize(real).ok();
        let mut known = self.0.lock();
        known.retain(|(other, _)| other != real);
        known.extend((real != given && is_same_place()).then(|| (real.to_owned(), given.to_owned())));
    }

    fn of(&self, path: &Path) -> PathBuf {
        let known = self.0.lock();
        let respelt = known.iter().find_map(|(real, given)| Some(given.join(path.strip_prefix(real).ok()?)));
        respelt.map_or_else(|| path.to_owned(), |path| path.components().collect())
    }
}

impl Methods {
    fn ask<R: JsonRpcRequest>(&self, request: R) -> Reply<R::Response> {
        let refused = |error: acp::Error| {
            let details = error.data.as_ref().and_then(|data| data.as_str().or(data["details"].as_str()));
            format!("The editor answered: {}", details.unwrap_or(&error.message))
        };
        self.connection.send_request(request).block_task().map(move |answer| answer.map_err(refused)).boxed()
    }

    async fn ask_briefly<R: JsonRpcRequest>(&self, request: R) -> Result<R::Response, String> {
        tokio::time::timeout(PATIENCE, self.ask(request))
            .await
            .unwrap_or_else(|_| Err("The editor did not answer.".to_owned()))
    }

    async fn run_to_end(
        self,
        session: String,
        call: String,
        command: Invocation,
        cancel: CancellationToken,
    ) -> Result<Ran, String> {
        let variables = command.variables.into_iter().map(|(name, value)| EnvVariable::new(name, value));
        let request = CreateTerminalRequest::new(session.clone(), command.program)
            .args(command.arguments)
            .env(variables.collect())
            .cwd(self.spellings.of(&command.folder))
            .output_byte_limit(MOST_OUTPUT_BYTES);
        let mut creating = self.ask(request);
        let Some(created) = cancel.run_until_cancelled(&mut creating).await else {
            // The editor may still start it.
            tokio::spawn(
                async move { self.ask(ReleaseTerminalRequest::new(session, creating.await?.terminal_id)).await },
            );
            return Ok(Ran { output: String::new(), truncated: false, ending: Ending::Cancelled });
        };
        let terminal = created?.terminal_id;
        let content = vec![ToolCallContent::Terminal(Terminal::new(terminal.clone()))];
        let shown =
            SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(call, ToolCallUpdateFields::new().content(content)));
        self.connection.send_notification(SessionNotification::new(session.clone(), shown)).ok();

        let exit = self.ask(WaitForTerminalExitRequest::new(session.clone(), terminal.clone()));
        let ending = match cancel.run_until_cancelled(tokio::time::timeout(command.time_limit, exit)).await {
            // With no code, a signal ended it.
            Some(Ok(exit)) => exit.map(|exit| Ending::Exited(exit.exit_status.exit_code.map_or(-1, u32::cast_signed))),
            Some(Err(_)) => Ok(Ending::TimedOut),
            None => Ok(Ending::Cancelled),
        };
        if !matches!(ending, Ok(Ending::Exited(_))) {
            // Releasing it ends it too.
            self.ask_briefly(KillTerminalRequest::new(session.clone(), terminal.clone())).await.ok();
        }
        let printed = self.ask_briefly(TerminalOutputRequest::new(session.clone(), terminal.clone())).await;
        self.ask_briefly(ReleaseTerminalRequest::new(session, terminal)).await.ok();
        let (output, truncated) = printed.map_or_else(
            |cause| (format!("[Its output is unknown. {cause}]"), false),
            |printed| (printed.output, printed.truncated),
        );
        Ok(Ran { output, truncated, ending: ending? })
    }
}

impl EditorMethods for Methods {
    fn read(&self, session: &str, path: &Path) -> Reply<String> {
        let answer = self.ask(ReadTextFileRequest::new(session.to_owned(), self.spellings.of(path)));
        answer.map(|answer| answer.map(|file| file.content)).boxed()
    }

    fn write(&self, session: &str, path: &Path, text: &str) -> Reply<()> {
        self.ask(WriteTextFileRequest::new(session.to_owned(), self.spellings.of(path), text))
            .map(|answer| answer.map(drop))
            .boxed()
    }

    fn run(&self, session: &str, call: &str, command: Invocation, cancel: CancellationToken) -> Reply<Ran> {
        self.clone().run_to_end(session.to_owned(), call.to_owned(), command, cancel).boxed()
    }
}
