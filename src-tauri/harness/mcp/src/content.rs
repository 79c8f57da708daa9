//! A server's answers as text. Binary content is named, and only a tool's images are kept.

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
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
    let structured = result.structured_content.filter(|_| !has_text).map(|value| value.to_string());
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
