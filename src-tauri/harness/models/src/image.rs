//! A picture in a form that every API takes. One that cannot be decoded never gets this far.

use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits, RgbImage};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

const MAX_DECODED_BYTES: u64 = 400 << 20;
/// Providers scale down to about this themselves, and refuse over 2,000 in a request with many images.
const MAX_SIDE: u32 = 1568;
/// Every later request carries the image again.
const MAX_PNG_BYTES: usize = 1 << 20;
const PIXELS_PER_TOKEN: u64 = 750;

/// Clones are cheap. The serde form is stored for good.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// A `data:` URL, of which each API borrows the whole or its parts.
    url: Arc<str>,
    width: u32,
    height: u32,
}

impl Image {
    /// In base64, that fits a client's message.
    pub const MAX_FILE_BYTES: usize = 32 << 20;

    /// Decodes, turns upright, shrinks and encodes afresh, so no metadata such as a location is sent. Blocks.
    pub fn new(file: &[u8]) -> Result<Self, Error> {
        if file.len() > Self::MAX_FILE_BYTES {
            return Err(refused("is larger than 32 MB. Save a smaller copy"));
        }
        let (media_type, bytes, picture) = convert(file).map_err(|error| match error {
            ImageError::Unsupported(_) => refused("is not a PNG, JPEG, GIF, WebP or BMP file. Save it as one of those"),
            ImageError::Limits(_) => refused("has too many pixels to open. Save a smaller copy"),
            damage => refused(&format!("is damaged ({damage}). Save it again")),
        })?;
        let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)).into();
        Ok(Self { url, width: picture.width(), height: picture.height() })
    }

    pub fn media_type(&self) -> &str {
        self.halves().0.trim_start_matches("data:")
    }

    pub fn base64(&self) -> &str {
        self.halves().1
    }

    /// An estimate of how much of the window it fills.
    pub fn tokens(&self) -> u64 {
        (u64::from(self.width) * u64::from(self.height)).div_ceil(PIXELS_PER_TOKEN)
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    fn halves(&self) -> (&str, &str) {
        self.url.split_once(";base64,").unwrap_or_default()
    }
}

fn convert(file: &[u8]) -> ImageResult<(&'static str, Vec<u8>, DynamicImage)> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    let photo = reader.format() == Some(ImageFormat::Jpeg);
    let mut decoder = reader.into_decoder()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > MAX_SIDE {
        picture = picture.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    picture.apply_orientation(orientation);

    let mut bytes = Vec::new();
    if !photo {
        picture.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
        if bytes.len() <= MAX_PNG_BYTES {
            return Ok(("image/png", bytes, picture));
        }
        bytes.clear();
    }
    JpegEncoder::new_with_quality(&mut bytes, 85).encode_image(&on_white(&picture))?;
    Ok(("image/jpeg", bytes, picture))
}

/// JPEG has no transparency, and what lies under it is usually black, like the text on it.
fn on_white(picture: &DynamicImage) -> RgbImage {
    let source = picture.to_rgba8();
    RgbImage::from_fn(source.width(), source.height(), |x, y| {
        let [red, green, blue, alpha] = source.get_pixel(x, y).0;
        [red, green, blue].map(|level| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8).into()
    })
}

fn refused(problem: &str) -> Error {
    Error::new(ErrorKind::Image, format!("The image {problem}."))
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {}x{})", self.media_type(), self.width, self.height)
    }
}
