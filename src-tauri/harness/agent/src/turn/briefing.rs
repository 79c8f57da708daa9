//! What the model is told besides the user's words: its instructions, steering, and news of the folder.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use super::Turn;
use crate::entry::{Entry, Prompt};
use crate::session::Driving;
use crate::setup::Disclosure;
use crate::{Result, Session, blocking, gate, mcp, wording};

const MOST_EDITS_NAMED: usize = 20;

impl Turn {
    /// Starts the request anew if it has to be, if that costs no cache, or `anyway`. Otherwise changes are appended.
    pub(crate) async fn record_instructions(&self, driving: &Driving, anyway: bool) -> Result<()> {
        let (session, equipment) = (&self.session, self.equipment());
        let (reader, agent) = (session.clone(), equipment.name().map(str::to_owned));
        let context = blocking(move || reader.setup.context(agent.as_deref(), &reader.policy)).await;
        let sources: BTreeMap<String, String> =
            context.iter().map(|item| (item.key.clone(), item.label.clone())).collect();
        let (mut tools, with_mcp) =
            (gate::tools(session, &equipment), equipment.may_use_mcp() && session.mcp.is_active());
        let described: Vec<_> = tools.iter().map(|tool| (&tool.name, &tool.description)).collect();
        let outfit = BuildHasherDefault::<DefaultHasher>::new().hash_one((
            equipment.custom().map(|agent| &agent.prompt),
            described,
            with_mcp,
        ));
        let news = {
            let conversation = self.conversation();
            let same_start = conversation.outfit == Some(outfit) && !anyway;
            if same_start && conversation.sources == sources {
                return Ok(());
            }
            (same_start && conversation.warm_model().is_some()).then(|| {
                let new = context
                    .iter()
                    .filter(|item| !conversation.sources.contains_key(&item.key))
                    .map(|item| item.text.as_str());
                let gone = conversation
                    .sources
                    .iter()
                    .filter(|(key, _)| !sources.contains_key(*key))
                    .map(|(_, label)| label.as_str());
                wording::new_steering(&gone.collect::<Vec<_>>(), &new.collect::<Vec<_>>())
            })
        };
        if let Some(news) = news {
            return self.record(driving, Entry::Steering { news, sources });
        }
        if with_mcp {
            let window = self.window().tokens;
            tools.extend(session.mcp.tools(window, equipment.narrowest()));
        }
        let steering = context.into_iter().map(|item| item.text).collect::<Vec<_>>().join("\n\n");
        self.record(
            driving,
            Entry::Setup { instructions: equipment.instructions(session), steering, tools, sources, outfit },
        )
    }

    /// Puts a slash command's text behind the prompt, and returns the steering that the prompt calls for.
    pub(super) async fn expand(&self, prompt: &mut Prompt) -> Result<Vec<Disclosure>> {
        let (session, text, agent) =
            (self.session.clone(), prompt.text.clone(), self.equipment().name().map(str::to_owned));
        let attached: Vec<PathBuf> = prompt.attachments.iter().map(|item| session.root().join(&item.name)).collect();
        let names_files = text.contains('#') || text.trim_start().starts_with('/') || !attached.is_empty();
        let find = move || {
            let Session { setup, policy, .. } = &*session;
            let mut called_for = setup.for_prompt(&text, agent.as_deref(), policy);
            called_for.extend(setup.for_paths(&attached, policy));
            (setup.expand(&text, policy), called_for)
        };
        // With no file to look at, this costs less than the trip to another thread.
        let (expansion, called_for) = if names_files { blocking(find).await } else { find() };
        let text = match expansion {
            Some(disclosed) => {
                self.session.activate_servers(disclosed.servers);
                Some(disclosed.disclosure.text)
            }
            None => {
                self.cancel.run_until_cancelled(self.session.mcp.expand(&prompt.text)).await.flatten().transpose()?
            }
        };
        prompt.expansion = text;
        Ok(called_for)
    }

    /// Tells the model of the steering for files that it has just worked on, and of servers that came late.
    pub(super) async fn record_steering_for(&self, driving: &Driving, paths: Vec<PathBuf>) -> Result<()> {
        let (mut items, equipment) = (Vec::new(), self.equipment());
        if equipment.may_use_mcp() && self.session.mcp.is_active() {
            if !self.conversation().context.tool_names().contains(&mcp::DISPATCHER) {
                self.record_instructions(driving, false).await?;
            }
            let context = self.conversation().context.clone();
            let news = self.session.mcp.news(&context.tool_names(), equipment.narrowest());
            items.extend(news.into_iter().map(|(key, text)| Disclosure { key, text, label: String::new() }));
        }
        if !paths.is_empty() {
            let session = self.session.clone();
            items.extend(blocking(move || session.setup.for_paths(&paths, &session.policy)).await);
        }
        self.disclose(driving, items)
    }

    /// Tells the model what hooks, tasks or the user's own command had for it.
    pub(crate) fn tell(&self, driving: &Driving, key: &str, context: Vec<String>) -> Result<()> {
        if context.is_empty() {
            return Ok(());
        }
        self.record(driving, Entry::Told { key: key.to_owned(), label: String::new(), text: context.join("\n") })
    }

    /// Each is told once, until a compaction.
    pub(super) fn disclose(&self, driving: &Driving, items: Vec<Disclosure>) -> Result<()> {
        for Disclosure { key, text, label } in items {
            if !self.conversation().knows(&key) {
                self.record(driving, Entry::Told { key, label, text })?;
            }
        }
        Ok(())
    }

    /// The instructions, and what others have changed in the folder since the last prompt. Both are read at once.
    pub(super) async fn brief(&self, driving: &Driving) -> Result<()> {
        let (observer, begun) = (self.session.clone(), self.conversation().outfit.is_some());
        let look = async { if begun { blocking(move || observer.edits_by_others()).await } else { Ok(Vec::new()) } };
        let (instructed, edits) = tokio::join!(self.record_instructions(driving, false), look);
        instructed?;
        match edits {
            Ok(paths) if paths.is_empty() => {}
            Ok(mut paths) => {
                let more = paths.split_off(paths.len().min(MOST_EDITS_NAMED)).len();
                self.record(driving, Entry::UserEdited { paths, more })?;
            }
            Err(error) => self.session.announce_problem(format!("Checkpoints could not look at the folder: {error}")),
        }
        Ok(())
    }
}
