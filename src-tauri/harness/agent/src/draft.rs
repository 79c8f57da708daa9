//! Turns what a client sent into a prompt, reading its attachments. Attaching is the user's consent, but a denial still holds.

use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_models::Image;
use belay_permissions::{Action, Mode, Verdict};
use belay_protocol::{Attachment, AttachmentKind, Enclosure, Written};
use belay_tools::{Call, Finder};
use tokio_util::sync::CancellationToken;

use crate::entry::{Prompt, Source};
use crate::{Error, Result, Session, blocking, wording};

const MOST_TEXT_BYTES: usize = 4 << 20;
const MOST_ATTACHMENTS: usize = 50;
const MOST_MENTIONS: usize = 30;
/// A pause this long ends one mention, so the next sees the files as they are by then.
const LISTING_FRESH_FOR: Duration = Duration::from_secs(3);
const IMAGE_EXTENSIONS: [&str; 6] = ["bmp", "gif", "jpeg", "jpg", "png", "webp"];

#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attached>,
    /// A client sent `text` as the user's words, with nothing else. Only then can it be a command of theirs.
    pub typed: bool,
}

pub enum Attached {
    /// A file, folder or image to read.
    Path(PathBuf),
    /// Text that the client has read itself, such as an unsaved buffer. `source` is a path or a URI.
    Text {
        source: String,
        text: String,
    },
    Image(Vec<u8>),
}

impl Attached {
    pub fn image(base64: &str) -> Result<Self> {
        let bytes = BASE64_STANDARD.decode(base64);
        bytes.map(Self::Image).map_err(|cause| Error::invalid(format!("An image is not valid base64: {cause}")))
    }
}

impl TryFrom<Enclosure> for Attached {
    type Error = Error;

    fn try_from(enclosure: Enclosure) -> Result<Self> {
        match enclosure {
            Enclosure::Path { path } => Ok(Self::Path(path.into())),
            Enclosure::Text { name, text } => Ok(Self::Text { source: name, text }),
            Enclosure::Image { data, .. } => Self::image(&data),
        }
    }
}

impl Prompt {
    /// The line, if the user typed `!LINE`. A Markdown image is none.
    pub fn command(&self) -> Option<&str> {
        self.text.strip_prefix('!').filter(|line| self.typed && !line.starts_with('[')).map(str::trim)
    }

    /// Refuses a text that is too long to go with its attachments.
    pub(crate) fn has_room_for(&self, text: &str) -> Result<()> {
        if text.len() + self.attached.len() > MOST_TEXT_BYTES {
            return Err(Error::invalid(
                "The prompt is larger than 4 MB. Save the text in a file, and name that instead.",
            ));
        }
        Ok(())
    }

    /// Its attachments, fit to be sent again.
    pub fn enclosures(&self) -> Vec<Enclosure> {
        let enclosure = |(Attachment { name, kind }, source): (&Attachment, &Source)| match source {
            Source::Path => {
                let ending = if *kind == AttachmentKind::Folder && !name.is_empty() { "/" } else { "" };
                Some(Enclosure::Path { path: format!("{name}{ending}") })
            }
            Source::Text(place) => {
                Some(Enclosure::Text { name: name.clone(), text: self.attached.get(place.clone())?.to_owned() })
            }
            Source::Image(index) => {
                let image = self.images.get(*index)?;
                Some(Enclosure::Image { mime_type: image.media_type().to_owned(), data: image.base64().to_owned() })
            }
        };
        self.attachments.iter().zip(&self.sources).filter_map(enclosure).collect()
    }
}

impl Session {
    pub fn recall(&self, checkpoint: &str) -> Result<Written> {
        let (.., prompt) = self.checkpoint(checkpoint)?;
        Ok(Written { attachments: prompt.enclosures(), text: prompt.text })
    }

    pub(crate) async fn read_draft(self: &Arc<Self>, draft: Draft) -> Result<Prompt> {
        let typed = draft.typed && draft.attachments.is_empty();
        let mut prompt = Prompt { text: draft.text, typed, ..Prompt::default() };
        if draft.attachments.len() > MOST_ATTACHMENTS {
            return Err(Error::invalid(format!(
                "A prompt can have {MOST_ATTACHMENTS} attachments at most. Attach their folder instead."
            )));
        } else if !draft.attachments.is_empty() {
            let session = self.clone();
            let attach_all = move || {
                draft.attachments.into_iter().try_for_each(|item| session.attach_to(&mut prompt, item)).map(|()| prompt)
            };
            prompt = blocking(attach_all).await?;
        } else if prompt.text.trim().is_empty() {
            return Err(Error::invalid("The prompt is empty."));
        }
        prompt.has_room_for(&prompt.text)?;
        Ok(prompt)
    }

    /// For `@` mentions.
    pub async fn find_files(self: &Arc<Self>, query: String) -> Result<Vec<String>> {
        let session = self.clone();
        blocking(move || {
            let mut listed = session.finder.lock();
            let finder = match listed.take().filter(|(used, _)| used.elapsed() < LISTING_FRESH_FOR) {
                Some((_, finder)) => finder,
                None => {
                    let rules = session.policy.snapshot();
                    Finder::list(session.root(), &|path, seen| rules.shows(path, seen), &CancellationToken::new())
                        .map_err(Error::invalid)?
                }
            };
            let (_, finder) = listed.insert((Instant::now(), finder));
            Ok(finder.find(&query, MOST_MENTIONS).into_iter().map(str::to_owned).collect())
        })
        .await
    }

    fn attach_to(&self, prompt: &mut Prompt, item: Attached) -> Result<()> {
        let (is_path, images) = (matches!(item, Attached::Path(_)), prompt.images.len());
        let (name, kind, text) = match item {
            Attached::Image(bytes) => {
                prompt.images.push(Image::new(&bytes).map_err(Error::invalid)?);
                (format!("Image {}", prompt.images.len()), AttachmentKind::Image, None)
            }
            Attached::Text { source, text } => {
                let name = if Path::new(&source).is_absolute() { self.permitted(Path::new(&source))? } else { source };
                (name, AttachmentKind::File, Some(text))
            }
            Attached::Path(path) => {
                let path = self.root().join(path);
                let name = self.permitted(&path)?;
                let (kind, text) = self
                    .read_into(prompt, &path)
                    .map_err(|cause| Error::invalid(format!("{name} cannot be attached. {cause}")))?;
                (name, kind, text)
            }
        };
        let place = text.map(|text| {
            write!(prompt.attached, "\n\n<attached source={name:?}>\n").expect("a string takes any text");
            let start = prompt.attached.len();
            prompt.attached.extend([&text, "\n</attached>"]);
            start..start + text.len()
        });
        prompt.sources.push(if is_path { Source::Path } else { place.map_or(Source::Image(images), Source::Text) });
        prompt.attachments.push(Attachment { name, kind });
        Ok(())
    }

    /// The path as the user knows it, unless a rule or an ignore file denies it.
    fn permitted(&self, path: &Path) -> Result<String> {
        let name = path.strip_prefix(self.root()).unwrap_or(path).display().to_string();
        let decision = self.policy.decide(&[Action::Read(path.to_owned())], &Mode::Supervised);
        if decision.verdict == Verdict::Deny {
            return Err(Error::invalid(format!("{name} cannot be attached. {}", decision.reason)));
        }
        Ok(name)
    }

    fn read_into(
        &self,
        prompt: &mut Prompt,
        path: &Path,
    ) -> std::result::Result<(AttachmentKind, Option<String>), Box<dyn std::error::Error>> {
        let extension = path.extension().unwrap_or_default();
        if path.is_file() && IMAGE_EXTENSIONS.iter().any(|image| extension.eq_ignore_ascii_case(image)) {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(Image::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            prompt.images.push(Image::new(&bytes)?);
            return Ok((AttachmentKind::Image, None));
        }
        let (kind, tool) = if path.is_dir() {
            (AttachmentKind::Folder, "list_directory")
        } else {
            (AttachmentKind::File, "read_file")
        };
        let Call::Lookup(lookup) =
            Call::parse(tool, &serde_json::json!({"path": path.to_string_lossy()}).to_string(), self.root())?
        else {
            unreachable!("both tools only read");
        };
        let output = self.look(&lookup, None, &CancellationToken::new())?;
        let most_bytes = {
            let state = self.state();
            state.conversation.meter.bytes(state.window.tokens / 2)
        };
        prompt.saw.extend(output.saw.filter(|_| output.text.len() <= most_bytes));
        Ok((kind, Some(wording::fitted(output.text, most_bytes))))
    }
}
