//! Servers' prompts as slash commands: `/server:prompt`, then its arguments in order or as `name=value`.

use belay_mcp::{Prompt, Request, Step};
use serde_json::{Map, Value};

use super::Mcp;
use super::offer::Source;
use crate::wording::{headline, shortened};
use crate::{Error, Result};

const MOST_BYTES: usize = 256 << 10;

impl Mcp {
    /// Each one's name, description and hint.
    pub fn commands(&self) -> Vec<(String, String, Option<String>)> {
        let command = |(name, prompt): (String, &Prompt)| (name, headline(&prompt.description), hint(prompt));
        self.sources().iter().flat_map(Source::prompts).map(command).collect()
    }

    /// The text that `line` stands for. None if it names no server's prompt.
    pub async fn expand(&self, line: &str) -> Option<Result<String>> {
        let line = line.trim().strip_prefix('/')?;
        let (command, words) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let source = self.sources().into_iter().find(|source| command.starts_with(&name(source.name(), "")))?;
        let text = fetch(&source, command, words).await;
        Some(text.map_err(|cause| Error::invalid(format!("/{command} did not come from {}. {cause}", source.name()))))
    }
}

impl Source {
    /// With their commands' names.
    pub fn prompts(&self) -> impl Iterator<Item = (String, &Prompt)> {
        let prompts = self.status.catalogue.iter().flat_map(|catalogue| &catalogue.prompts);
        prompts.map(|prompt| (name(self.name(), &prompt.name), prompt))
    }
}

async fn fetch(source: &Source, command: &str, words: &str) -> std::result::Result<String, String> {
    let catalogue = source.server.ready().await?;
    let prompt = catalogue.prompts.iter().find(|prompt| name(source.name(), &prompt.name) == command);
    let prompt = prompt.ok_or("It has no such prompt.")?;
    let request = Request::Prompt { name: prompt.name.clone(), arguments: arguments(prompt, words)? };
    let mut exchange = source.server.request(request)?;
    loop {
        // A question is dismissed: there is no call to show it on.
        if let Step::Done(output) = exchange.step().await {
            return Ok(shortened(&output?.text, MOST_BYTES));
        }
    }
}

fn name(server: &str, prompt: &str) -> String {
    format!("{server}:{prompt}").replace(char::is_whitespace, "-")
}

fn hint(prompt: &Prompt) -> Option<String> {
    let words = prompt.arguments.iter().map(|argument| match argument.required {
        true => argument.name.clone(),
        false => format!("[{}]", argument.name),
    });
    words.reduce(|hint, word| format!("{hint} {word}"))
}

/// Double quotes keep words together, and the last argument takes the rest of the line.
fn arguments(prompt: &Prompt, mut rest: &str) -> std::result::Result<Map<String, Value>, String> {
    let mut values = Map::new();
    while let Some(next) = prompt.arguments.iter().find(|argument| !values.contains_key(&argument.name))
        && !rest.trim().is_empty()
    {
        rest = rest.trim();
        let named = rest.split_once('=').filter(|(name, _)| prompt.arguments.iter().any(|known| known.name == *name));
        let (name, text) = named.unwrap_or((&next.name, rest));
        let quoted = text.strip_prefix('"').and_then(|text| text.split_once('"'));
        let value;
        (value, rest) = match values.len() + 1 == prompt.arguments.len() {
            true => quoted.filter(|(_, after)| after.is_empty()),
            false => quoted.or(text.split_once(char::is_whitespace)),
        }
        .unwrap_or((text, ""));
        values.insert(name.to_owned(), value.into());
    }
    match prompt.arguments.iter().any(|argument| argument.required && !values.contains_key(&argument.name)) {
        true => Err(format!("It takes: {}", hint(prompt).unwrap_or_default())),
        false => Ok(values),
    }
}

#[cfg(test)]
mod tests {
    use belay_mcp::PromptArgument;
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_come_in_order_or_by_name() {
        let known =
            [("city", true), ("note", false)].map(|(name, required)| PromptArgument { name: name.into(), required });
        let prompt = Prompt { name: String::new(), description: String::new(), arguments: known.into() };
        let read = |words| arguments(&prompt, words).map(Value::Object);
        assert_eq!(read("Oslo it's \"cold\" a=b"), Ok(json!({"city": "Oslo", "note": "it's \"cold\" a=b"})));
        assert_eq!(read(" \"New York\" "), Ok(json!({"city": "New York"})));
        assert_eq!(read("note=\"a b\" city=Oslo"), Ok(json!({"note": "a b", "city": "Oslo"})));
        assert_eq!(read("note=a"), Err("It takes: city [note]".to_owned()));
    }
}
