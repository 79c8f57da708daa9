//! The slash commands that need a terminal. The harness's own, and the project's, are sent as prompts.

use std::path::Path;

use belay_protocol::{
    ArrangeSession, Arrangement, ChangeRef, DiffChange, GetPermissions, JobRef, ListChanges, ListJobs, ReadJob, StopJob,
};
use serde_json::{Value, json};

use super::dialogs::Row;
use super::keys::KEYS;
use super::{Chat, Live};
use crate::chat::draw::{self, BOLD, DIM, Line, PLAIN, Timeline, tokens};
use crate::chat::harness::{Opened, age, short};
use crate::chat::rpc::{Failed, Result};

const MOST_SESSIONS: usize = 200;

/// Each one's name, Kiro's other names for it, and what it does.
const COMMANDS: &[(&str, &[&str], &str)] = &[
    ("help", &[], "List the commands and keys"),
    ("restore", &[], "Go back to just before a prompt, keeping your own edits"),
    ("undo", &[], "Take back one turn's file changes"),
    ("rewind", &[], "Branch a new session just before a prompt"),
    ("changes", &["diff"], "Show what this session changed"),
    ("model", &[], "Choose the model"),
    ("mode", &[], "Choose supervised, autopilot or plan"),
    ("plan", &[], "Switch to plan mode, in which nothing is changed"),
    ("agent", &[], "Choose a custom agent"),
    ("effort", &[], "Choose how hard the model thinks"),
    ("context", &["usage"], "Show what fills the context window, and the spend"),
    ("permissions", &["tools"], "Show the rules in force"),
    ("jobs", &[], "Read or stop the commands in the background"),
    ("new", &["clear"], "Start a new session"),
    ("sessions", &["resume", "chat"], "Open another of this project's sessions"),
    ("rename", &[], "Give this session another title"),
    ("session-id", &[], "Show this session's id"),
    ("quit", &["exit", "disconnect"], "Leave"),
];

impl Chat<'_> {
    pub(super) fn command_rows(&self) -> Vec<Row> {
        let own = COMMANDS
            .iter()
            .filter(|(name, ..)| self.own_command(name).is_some())
            .map(|(name, _, about)| (*name, *about));
        let offered = self.live.commands.iter().filter(|command| self.own_command(&command.name).is_none());
        let all = own.chain(offered.map(|command| (&*command.name, &*command.description)));
        all.map(|(name, about)| Row::new(format!("/{name}"), about)).collect()
    }

    /// A project's command keeps its name, unless that is one which the user must be able to rely on.
    fn own_command(&self, typed: &str) -> Option<&'static str> {
        let is_offered = self.live.commands.iter().any(|command| command.name == typed);
        let (name, ..) = COMMANDS.iter().find(|(name, others, _)| *name == typed || others.contains(&typed))?;
        (!is_offered || ["restore", "undo", "rewind", "mode", "plan", "quit"].contains(name)).then_some(name)
    }

    /// `None` if `text` is for the harness.
    pub(super) async fn run_command(&mut self, text: &str) -> Option<Result<()>> {
        let line = text.strip_prefix('/')?;
        let (typed, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (typed, rest) = (typed.to_lowercase(), rest.trim());
        let Some(name) = self.own_command(&typed) else {
            // Anything else that starts with a slash, such as a path, is a prompt.
            let is_word = typed.chars().all(|character| character.is_alphanumeric() || character == '-');
            let known = &self.live.commands;
            if is_word && !known.is_empty() && known.iter().all(|command| command.name != typed) {
                self.composer.give_back(text);
                return Some(Err(Failed::new(format!("There is no command /{typed}. /help lists them."))));
            }
            return None;
        };
        self.composer.remember(text);
        Some(match (name, rest) {
            ("restore", _) => self.restore(rest).await,
            ("undo", _) => self.undo(rest).await,
            ("rewind", _) => self.rewind(rest).await,
            ("changes", _) => self.changes().await,
            ("model" | "mode" | "agent" | "effort", _) => self.choose(name, rest).await,
            ("plan", "") => self.choose("mode", "plan").await,
            ("plan", task) => match self.choose("mode", "plan").await {
                Ok(()) => Box::pin(self.send(task.to_owned(), true)).await,
                failed => failed,
            },
            ("permissions", _) => self.permissions().await,
            ("rename", _) => self.rename(rest).await,
            ("jobs", _) => self.jobs().await,
            ("new", _) | ("sessions", "new") => self.switch(None).await,
            ("sessions", _) => self.sessions().await,
            (name, _) => {
                match name {
                    "context" => self.context(),
                    "session-id" => self.timeline.note(&self.session.id),
                    "quit" => self.ending = Some(Ok(())),
                    _ => self.help(),
                }
                Ok(())
            }
        })
    }

    fn help(&mut self) {
        self.table("Commands", &self.command_rows());
        self.table("Keys", &KEYS.iter().map(|(key, does)| Row::new(*key, *does)).collect::<Vec<_>>());
    }

    fn table(&mut self, title: &str, rows: &[Row]) {
        let widest = rows.iter().map(|row| Line::new(PLAIN, &row.name).width()).max().unwrap_or(0);
        let (column, width) = (widest.min(24) + 4, draw::width());
        let lines = |row: &Row| {
            let name = Line::new(PLAIN, format!("  {}  ", row.name)).padded(column);
            Line::new(DIM, &row.detail).wrapped(width, &name, &Line::default().padded(column))
        };
        self.timeline.card([Line::new(BOLD, title)].into_iter().chain(rows.iter().flat_map(lines)).collect());
    }

    async fn choose(&mut self, id: &str, wanted: &str) -> Result<()> {
        let absent = || Failed::new(format!("This session has no {id} to choose."));
        let setting = self.session.setting(id).cloned().ok_or_else(absent)?;
        let chosen = if wanted.is_empty() {
            let rows = setting
                .options
                .iter()
                .map(|option| Row::new(&option.name, option.description.clone().unwrap_or_default()));
            let now = setting.options.iter().position(|option| option.value == setting.current_value);
            let Some(index) = self.pick(&setting.name, &rows.collect::<Vec<_>>(), now.unwrap_or(0)).await? else {
                return Ok(());
            };
            &setting.options[index]
        } else {
            setting.find(wanted).map_err(Failed::new)?
        };
        self.session.settings =
            self.wait(self.harness.choose(&self.session.id, id, &chosen.value, true)).await?.config_options;
        let about = chosen.description.as_ref().map(|about| format!(" ({about})")).unwrap_or_default();
        self.timeline.note(&format!("{}: {}{about}", setting.name, chosen.name));
        Ok(())
    }

    pub(super) async fn next_mode(&mut self) -> Result<()> {
        let Some(mode) = self.session.setting("mode") else { return Ok(()) };
        let mut from_now =
            mode.options.iter().chain(&mode.options).skip_while(|option| option.value != mode.current_value);
        let Some(next) = from_now.nth(1) else { return Ok(()) };
        self.session.settings =
            self.wait(self.harness.choose(&self.session.id, "mode", &next.value, true)).await?.config_options;
        Ok(())
    }

    fn context(&mut self) {
        let Some(usage) = &self.live.usage else { return self.timeline.note("Nothing has been sent yet.") };
        let (about, spend) = (&usage.meta.belay, usage.meta.belay.spend);
        let parts = [
            ("Instructions", about.instructions),
            ("Steering", about.steering),
            ("MCP tools", about.mcp_tools),
            ("Conversation", about.conversation),
            ("Tool results", about.tool_results),
        ];
        let mut rows: Vec<_> =
            parts.iter().map(|(name, count)| Row::new(*name, format!("about {}", tokens(*count)))).collect();
        rows.extend(
            about.compacts_at.map(|percent| Row::new("Compaction", format!("at {percent}%, or now with /compact"))),
        );
        let cost = spend.cost.map(|dollars| format!(", ${dollars:.2}")).unwrap_or_default();
        let (sent, cached, received) = (tokens(spend.input), tokens(spend.cached), tokens(spend.output));
        rows.push(Row::new("Spent", format!("{sent} sent ({cached} of them cached), {received} received{cost}")));
        self.table(&format!("Context: {} of {} tokens", tokens(usage.used), tokens(usage.size)), &rows);
    }

    async fn permissions(&mut self) -> Result<()> {
        let permissions = self.wait(self.harness.rpc.call::<GetPermissions>(self.session.named())).await?;
        let row = |rule: &belay_protocol::Rule| {
            let what = if rule.patterns.is_empty() { "everything".to_owned() } else { rule.patterns.join(", ") };
            let except =
                if rule.exclude.is_empty() { String::new() } else { format!(", except {}", rule.exclude.join(", ")) };
            Row::new(format!("{:?} {}", rule.effect, rule.capability), format!("{what}{except} ({})", rule.source))
        };
        self.table("Rules", &permissions.rules.iter().map(row).collect::<Vec<_>>());
        permissions.problems.iter().for_each(|problem| self.timeline.warn(problem));
        Ok(())
    }

    async fn changes(&mut self) -> Result<()> {
        let files = self.wait(self.harness.rpc.call::<ListChanges>(self.session.all_changes())).await?.files;
        if files.is_empty() {
            self.timeline.note("This session has changed no files.");
            return Ok(());
        }
        let row = |file| Row::new(draw::changed_file(file).to_plain(), "");
        let (rows, mut chosen) = (files.iter().map(row).collect::<Vec<_>>(), 0);
        while let Some(index) = self.pick("Show the changes in", &rows, chosen).await? {
            let (session_id, path) = (self.session.id.clone(), files[index].path.clone());
            let wanted = ChangeRef { session_id, path, checkpoint_id: None, tool_call_id: None };
            let diff = self.wait(self.harness.rpc.call::<DiffChange>(wanted)).await?;
            self.show_diff(draw::changed_file(&files[index]), &diff);
            chosen = (index + 1) % rows.len();
        }
        Ok(())
    }

    pub(super) fn show_diff(&mut self, title: Line, diff: &belay_protocol::FileDiff) {
        self.timeline.card([title].into_iter().chain(draw::diff(diff, draw::width())).collect());
    }

    async fn jobs(&mut self) -> Result<()> {
        let jobs = self.wait(self.harness.rpc.call::<ListJobs>(self.session.named())).await?.jobs;
        let actions = jobs.iter().flat_map(|job| [(job, false)].into_iter().chain(job.running.then_some((job, true))));
        let row = |(job, stops): (&belay_protocol::Job, bool)| {
            Row::new(if stops { "Stop" } else { "Show the output of" }, &job.command)
        };
        let (rows, actions): (Vec<_>, Vec<_>) = actions.map(|action| (row(action), action)).unzip();
        if rows.is_empty() {
            self.timeline.note("No command has been left running.");
        } else if let Some((job, stops)) = self.pick("Background commands", &rows, 0).await?.map(|index| actions[index])
        {
            let named = JobRef { session_id: self.session.id.clone(), job_id: job.id };
            if stops {
                self.wait(self.harness.rpc.call::<StopJob>(named)).await?;
                self.timeline.note(&format!("Stopped {}", job.command));
            } else {
                let output = self.wait(self.harness.rpc.call::<ReadJob>(named)).await?.text;
                self.timeline.card(draw::paragraph(DIM, &output, draw::width(), &Line::new(PLAIN, "  ")));
            }
        }
        Ok(())
    }

    async fn rename(&mut self, title: &str) -> Result<()> {
        let title = if title.is_empty() { self.ask_for("Title", "").await? } else { Some(title.to_owned()) };
        if title.is_some() {
            let wanted = Arrangement { session_id: self.session.id.clone(), title, ..Arrangement::default() };
            let renamed = self.wait(self.harness.rpc.call::<ArrangeSession>(wanted)).await?;
            self.timeline.note(&format!("Title: {}", renamed.title.unwrap_or_default()));
        }
        Ok(())
    }

    async fn sessions(&mut self) -> Result<()> {
        let mut listed = self.harness.sessions(Some(Path::new(&self.session.folder)), MOST_SESSIONS).await?;
        listed.retain(|session| session.id != self.session.id && !session.archived);
        let row = |session: &belay_protocol::SessionSummary| {
            Row::new(session.title.clone().unwrap_or_default(), format!("{} · {}", age(session), short(&session.id)))
        };
        if listed.is_empty() {
            self.timeline.note("This project has no other session.");
        } else if let Some(index) = self.pick("Open a session", &listed.iter().map(row).collect::<Vec<_>>(), 0).await? {
            self.switch(Some(&listed[index].id)).await?;
        }
        Ok(())
    }

    /// To a new session if there is no `id`. The flags hold for that one too.
    pub(super) async fn switch(&mut self, id: Option<&str>) -> Result<()> {
        if self.is_busy() {
            return Err(Failed::new("The agent is still working. Esc stops it."));
        }
        // Not through `wait`, which would drop the new session's first updates as another's.
        let mut next: Opened = match id {
            Some(id) => self.harness.reopen(id, true).await?,
            None if self.session.is_remote() => {
                return Err(Failed::new("Leave, and start the new session with belay chat."));
            }
            None => self.harness.new_session(Path::new(&self.session.folder)).await?,
        };
        if id.is_none() {
            crate::chat::opening::prepare(self.harness, self.options, &mut next).await?;
        }
        let former = std::mem::replace(&mut self.session, next);
        self.timeline.card(vec![Line::new(DIM, "─".repeat(draw::width().min(40))), Line::default()]);
        self.screen.draw(&self.timeline.take_finished(), &Default::default())?;
        (self.live, self.timeline) = (Live::default(), Timeline::default());
        self.timeline.note(if id.is_some() { "Another session" } else { "A new session" });
        if !former.is_remote() {
            self.wait(self.harness.rpc.request::<Value>("session/close", json!({"sessionId": former.id}))).await?;
        }
        Ok(())
    }
}
