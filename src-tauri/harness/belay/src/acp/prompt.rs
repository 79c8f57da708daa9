//! ACP's content blocks as a draft for the agent.

use std::path::PathBuf;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use belay_agent::{Attached, Draft, Error, Result};

/// The scheme of text that was pasted, and so has a name but no place.
const PASTED: &str = "pasted:";

/// An editor puts a link where the user typed its name, so with `name_links` each is named in the text too.
pub fn read(blocks: Vec<ContentBlock>, name_links: bool) -> Result<Draft> {
    let mut draft = Draft { typed: matches!(blocks[..], [ContentBlock::Text(_)]), ..Draft::default() };
    for block in blocks {
        let (words, attached) = match block {
            ContentBlock::Text(text) => (text.text, None),
            ContentBlock::Image(image) => (String::new(), Some(Attached::image(&image.data)?)),
            ContentBlock::ResourceLink(link) => (name(&link.uri), path(&link.uri).map(Attached::Path)),
            ContentBlock::Resource(embedded) => match embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    (name(&file.uri), Some(Attached::Text { source: name(&file.uri), text: file.text }))
                }
                EmbeddedResourceResource::BlobResourceContents(file) => {
                    let is_image = file.mime_type.is_some_and(|kind| kind.starts_with("image/"));
                    (name(&file.uri), is_image.then(|| Attached::image(&file.blob)).transpose()?)
                }
                _ => return Err(unsupported()),
            },
            _ => return Err(unsupported()),
        };
        if !words.is_empty() && (name_links || attached.is_none()) {
            let apart = draft.text.is_empty()
                || draft.text.ends_with(char::is_whitespace)
                || words.starts_with(char::is_whitespace);
            draft.text.extend([if apart { "" } else { " " }, &words]);
        }
        draft.attachments.extend(attached);
    }
    Ok(draft)
}

fn path(uri: &str) -> Option<PathBuf> {
    url::Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

fn name(uri: &str) -> String {
    match uri.strip_prefix(PASTED) {
        Some(name) => url::form_urlencoded::parse(name.as_bytes()).map(|(name, _)| name).collect(),
        None => path(uri).map_or_else(|| uri.to_owned(), |path| path.display().to_string()),
    }
}

fn unsupported() -> Error {
    Error::invalid("A prompt can hold text, files and images, but not sound.")
}
