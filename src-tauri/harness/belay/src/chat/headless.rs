//! One prompt with nobody to ask: what the flags have not approved is denied.

use std::io::{self, IsTerminal, Read, Write};

use belay_protocol::{AnswerMeta, Event};
use serde_json::{Value, json};

use super::consent::{self, Consent};
use super::draw::{self, Timeline};
use super::harness::{Ended, Harness};
use super::news::{News, Question, Update};
use super::opening;
use super::options::{Options, OutputFormat};
use super::rpc::{Exit, Failed, Message, Result, Rpc};

const MOST_PIPED_BYTES: u64 = 4 << 20;

struct Run<'a> {
    options: &'a Options,
    session: &'a str,
    timeline: Timeline,
    /// The latest message's id and text.
    answer: (String, String),
    /// The answer goes to a terminal, and so is drawn as it comes.
    watched: bool,
}

pub fn prompt(options: &Options) -> Result<String> {
    let mut bytes = Vec::new();
    match &options.prompt {
        Some(prompt) => bytes.extend(prompt.as_bytes()),
        None if io::stdin().is_terminal() => {}
        None => drop(io::stdin().take(MOST_PIPED_BYTES + 1).read_to_end(&mut bytes)?),
    }
    if bytes.len() as u64 > MOST_PIPED_BYTES {
        return Err(Failed::new("The prompt is larger than 4 MB. Save the text in a file, and name that instead."));
    }
    let text = belay_tools::display_text(&bytes).replace("\r\n", "\n");
    if text.contains('\0') {
        return Err(Failed::new("The piped prompt is not text."));
    } else if text.trim().is_empty() {
        return Err(Failed::new("There is no prompt. Give it as an argument, or pipe it in."));
    }
    Ok(text.trim_end().to_owned())
}

pub async fn run(harness: &mut Harness, options: &Options, prompt: String) -> Result<()> {
    let session = opening::open(harness, options, false).await?;
    let mut interrupt = std::pin::pin!(super::platform::asked_to_end()?);
    let mut turn = harness.scripted_prompt(&session.id, &prompt);
    let watched = io::stdout().is_terminal();
    let mut run =
        Run { options, session: &session.id, timeline: Timeline::default(), answer: Default::default(), watched };
    let model = session.setting("model").map(|model| &model.current_value);
    run.emit("runStarted", json!({"sessionId": session.id, "cwd": session.folder, "model": model}))?;
    let mut interrupted = false;
    let ended = loop {
        tokio::select! {
            biased;
            () = &mut interrupt, if !interrupted => {
                interrupted = true;
                harness.cancel(&session.id);
            }
            Some(message) = harness.messages.recv() => run.hear(&message, &harness.rpc)?,
            ended = &mut turn => break ended,
        }
    };
    run.finish(ended, interrupted)
}

impl Run<'_> {
    fn hear(&mut self, message: &Message, rpc: &Rpc) -> io::Result<()> {
        if message.method == "session/update" {
            self.emit("sessionUpdate", message.params.clone())?;
        }
        match News::read(message, self.session, rpc) {
            Some(News::Question(question)) => self.answer(&question, rpc)?,
            Some(News::Update(update)) => {
                if let Update::AgentMessageChunk { content, message_id } = &*update {
                    if self.answer.0 != *message_id {
                        self.answer = (message_id.clone(), String::new());
                    }
                    self.answer.1 += &content.text;
                }
                let is_shown = match *update {
                    Update::UserMessageChunk { .. } => false,
                    Update::AgentMessageChunk { .. } => self.watched,
                    _ => true,
                };
                if is_shown && self.options.output_format == OutputFormat::Text {
                    self.timeline.update(*update);
                }
            }
            // The run's last words say why it stopped, and it has no history to show.
            Some(News::Event(Event::Stopped { .. })) | Some(News::Withdrawn(_)) | None => {}
            Some(News::Event(event)) => {
                if matches!(event, Event::Retrying { .. }) {
                    self.answer = Default::default();
                }
                self.timeline.event(&event);
            }
        }
        self.show()
    }

    fn answer(&mut self, question: &Question, rpc: &Rpc) -> io::Result<()> {
        let (about, call) = (question.about(), &question.tool_call);
        let (note, advice) = match consent::of(self.options, question) {
            Consent::Given => {
                question.allow(rpc, &AnswerMeta::default());
                return Ok(());
            }
            Consent::Withheld(why) => (why, String::new()),
            Consent::Open if about.trust.is_some() => {
                rpc.pass_over(&question.id);
                self.timeline.warn(
                    "This project's own hooks, MCP servers and allow rules are off, because it is not trusted. \
                     Review them with `belay check`, then pass --trust-project.",
                );
                return Ok(());
            }
            Consent::Open if about.question || about.form.is_some() => {
                question.deny(rpc, None);
                return Ok(());
            }
            Consent::Open => (
                "This is an unattended run, so nobody can approve the call. Do what you can without it.",
                match consent::is_guarded(question) {
                    true => " Only --trust-all-tools would allow it.".to_owned(),
                    false => format!(" --trust-tools={} would allow it.", call.name),
                },
            ),
        };
        question.deny(rpc, Some(note.to_owned()));
        self.timeline.warn(&format!("Denied: {}. {}{advice}", call.title, about.reason));
        self.emit(
            "permissionDenied",
            json!({"toolCallId": call.tool_call_id, "tool": call.name, "reason": about.reason}),
        )
    }

    fn finish(mut self, ended: Result<Ended>, interrupted: bool) -> Result<()> {
        self.timeline.end_message();
        if self.options.prompt.is_some() && super::platform::has_unread_input() {
            self.timeline.warn(
                "The piped input was not read, because a prompt was given as an argument. \
                 To send both, pipe both: { echo PROMPT; COMMAND; } | belay chat",
            );
        }
        self.show()?;
        let reason = ended.as_ref().ok().map(|ended| ended.stop_reason.clone());
        let outcome = ended.and_then(|ended| match &*ended.stop_reason {
            _ if interrupted => Err(Failed::with(Exit::Interrupted, "Interrupted.")),
            "end_turn" => Ok(()),
            "max_tokens" => Err(Failed::new("The answer was cut off at the model's output limit.")),
            "max_turn_requests" => {
                Err(Failed::new("The turn was stopped: it was going round in circles, or ran too long."))
            }
            "refusal" => Err(Failed::new("The model refused to go on.")),
            _ => Err(Failed::new("The turn was stopped.")),
        });
        let status = match &outcome {
            Ok(()) => "success",
            Err(_) if interrupted => "cancelled",
            Err(_) => "error",
        };
        let (text, error) = (&self.answer.1, outcome.as_ref().err().map(|failed| &failed.message));
        self.emit(
            "runFinished",
            json!({"sessionId": self.session, "status": status, "stopReason": reason, "finalText": text, "error": error}),
        )?;
        if self.options.output_format == OutputFormat::Text && !self.watched && !text.is_empty() {
            writeln!(io::stdout(), "{}", draw::harmless(text.trim_end()))?;
        }
        outcome
    }

    /// Progress goes to standard error, unless the answer is drawn among it.
    fn show(&mut self) -> io::Result<()> {
        let lines = self.timeline.take_finished();
        if self.watched && self.options.output_format == OutputFormat::Text {
            draw::print(&mut io::stdout(), &lines)
        } else {
            draw::print(&mut io::stderr(), &lines)
        }
    }

    fn emit(&self, kind: &str, data: Value) -> io::Result<()> {
        match self.options.output_format {
            OutputFormat::Text => Ok(()),
            OutputFormat::StreamJson => {
                writeln!(io::stdout(), "{}", draw::harmless_json(&json!({"type": kind, "data": data})))
            }
        }
    }
}
