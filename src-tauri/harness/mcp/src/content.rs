//! A server's answers as text. Binary content is named, and only a tool's images are kept.

use belay_json::{MOST_VALUES, has_more_values};
use rmcp::model::{CallToolResult, ContentBlock, GetPromptResult, ResourceContents, Role};
use serde_json::Value;

const MOST_IMAGES: usize = 8;

pub struct Output {
    pub text: String,
    /// In base64, unchecked.
    pub images: Vec<String>,
    /// The tool itself reported an error.
    pub failed: bool,
}

impl Output {
    fn of(parts: impl IntoIterator<Item = String>) -> Self {
        Self { text: parts.into_iter().collect::<Vec<_>>().join("\n"), images: Vec::new(), failed: false }
    }
}

pub(crate) fn tool_result(result: CallToolResult) -> Output {
    // A server should repeat structured content as text, but not all do.
    let texts: Vec<_> = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text)).collect();
    let structured = result.structured_content.filter(|data| !is_repeated(data, &texts)).map(|data| data.to_string());
    let mut images = Vec::new();
    let parts = result.content.into_iter().map(|content| match content {
        ContentBlock::Image(image) if images.len() < MOST_IMAGES => {
            images.push(image.data);
            format!("[Image {}]", images.len())
        }
        content => block(content),
    });
    let output = Output::of(parts.chain(structured));
    Output { images, failed: result.is_error == Some(true), ..output }
}

/// Structured content must be an object, so servers wrap anything else in one field, as in `{"result": …}`. The text
/// is then the bare value, or for a list a block for each item.
fn is_repeated(data: &Value, texts: &[&str]) -> bool {
    let says = |text: &str, value: &Value| {
        value.as_str() == Some(text)
            || !has_more_values(text.as_bytes(), MOST_VALUES)
                && serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *value)
    };
    let is_said = |value: &Value| texts.iter().any(|text| says(text, value));
    let is_listed = |items: &Vec<Value>| {
        !items.is_empty() && items.len() == texts.len() && texts.iter().zip(items).all(|(text, item)| says(text, item))
    };
    let wrapped = data.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    is_said(data) || wrapped.is_some_and(|value| is_said(value) || value.as_array().is_some_and(is_listed))
}

pub(crate) fn prompt(result: GetPromptResult) -> Output {
    Output::of(result.messages.into_iter().map(|message| match message.role {
        Role::Assistant => format!("Assistant: {}", block(message.content)),
        _ => block(message.content),
    }))
}

pub(crate) fn resources(contents: Vec<ResourceContents>) -> Output {
    Output::of(contents.into_iter().map(resource))
}

/// Resources and resource templates, one on each line.
pub(crate) fn listing(items: impl Iterator<Item = Value>) -> Output {
    Output::of(items.map(|item| {
        let fields = ["uri", "uriTemplate", "name", "description"].into_iter().filter_map(|key| item[key].as_str());
        fields.collect::<Vec<_>>().join(" | ")
    }))
}

fn block(block: ContentBlock) -> String {
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::Image(image) => binary(&image.mime_type, &image.data),
        ContentBlock::Audio(audio) => binary(&audio.mime_type, &audio.data),
        ContentBlock::Resource(embedded) => resource(embedded.resource),
        ContentBlock::ResourceLink(link) => format!("[Resource {}: {}]", link.uri, link.name),
        _ => UNKNOWN.to_owned(),
    }
}

const UNKNOWN: &str = "[Content of an unknown kind is not shown.]";

fn resource(contents: ResourceContents) -> String {
    match contents {
        ResourceContents::TextResourceContents { uri, text, .. } => format!("[Resource {uri}]\n{text}"),
        ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
            format!("[Resource {uri}]\n{}", binary(mime_type.as_deref().unwrap_or("binary data"), &blob))
        }
        _ => UNKNOWN.to_owned(),
    }
}

fn binary(kind: &str, base64: &str) -> String {
    format!("[{} bytes of {kind} are not shown.]", base64.trim_end_matches('=').len() * 3 / 4)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn told(texts: &[&str], data: Value) -> String {
        let content: Vec<_> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        tool_result(serde_json::from_value(json!({"content": content, "structuredContent": data})).unwrap()).text
    }

    #[test]
    fn structured_content_is_told_exactly_once() {
        assert_eq!(told(&["Found 2."], json!({"issues": [7, 9]})), "Found 2.\n{\"issues\":[7,9]}");
        assert_eq!(told(&["7"], json!({"result": [7, 9]})), "7\n{\"result\":[7,9]}");
        assert_eq!(told(&[], json!({"result": []})), "{\"result\":[]}");
        for (texts, data) in [
            (&["Found it.", "{ \"b\": 2,\n \"a\": 1 }"][..], json!({"a": 1, "b": 2})),
            (&["plain \"text\""], json!({"result": "plain \"text\""})),
            (&["[7, 9]"], json!({"result": [7, 9]})),
            (&["one", "{\"a\": 1}"], json!({"result": ["one", {"a": 1}]})),
        ] {
            assert_eq!(told(texts, data), texts.join("\n"));
        }
    }
}
