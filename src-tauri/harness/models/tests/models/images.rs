//! Images: what is made of a file, and what a model that refuses one gets instead.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_models::{Image, Message};
use image::{ImageFormat, RgbImage};
use scripted_model::Reply;

use crate::world::{World, on_every_api};

fn file(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    let picture = RgbImage::from_fn(width, height, |x, y| [x as u8, y as u8, 0].into());
    picture.write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    bytes
}

fn attach(w: &mut World, side: u32) -> String {
    let image = Image::new(&file(side, side, ImageFormat::Png)).unwrap();
    let stored: Image = serde_json::from_value(serde_json::to_value(&image).unwrap()).unwrap();
    w.history.push(Message::User { text: "look".into(), images: vec![stored] });
    image.base64().to_owned()
}

#[test]
fn every_format_becomes_one_that_all_apis_take_and_a_large_one_shrinks() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Bmp] {
        let image = Image::new(&file(3136, 8, format)).unwrap();
        let bytes = BASE64_STANDARD.decode(image.base64()).unwrap();
        let sent = image::load_from_memory(&bytes).unwrap();
        assert_eq!((sent.width(), sent.height(), image.tokens()), (1568, 4, 9));
        assert_eq!(image.media_type(), if format == ImageFormat::Jpeg { "image/jpeg" } else { "image/png" });
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let (png, jpeg) = (file(64, 64, ImageFormat::Png), file(64, 64, ImageFormat::Jpeg));
    let mut vast = file(1, 1, ImageFormat::Bmp);
    vast[18..26].copy_from_slice(&[30_000_u32.to_le_bytes(); 2].concat());
    let cases: [(&[u8], &str); 5] = [
        (&png[..png.len() / 2], "is damaged"),
        (&jpeg[..100], "is damaged"),
        (b"<svg/>", "is not a PNG"),
        (b"", "is not a PNG"),
        (&vast, "too many pixels"),
    ];
    for (bytes, cause) in cases {
        let error = Image::new(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

on_every_api! {
    async fn a_refused_image_becomes_a_note_and_the_others_stay(w) {
        let good = attach(w, 8);
        assert_eq!(w.next_request().await.images(), [good.as_str()]);

        attach(w, 9);
        w.server.then(Reply::error(400, "Could not process image"));
        let noted = w.next_request().await;
        assert!(w.progress.last().unwrap().contains("refused an image"), "{:?}", w.progress);
        assert!(noted.user_texts()[2].contains("could not be shown") && noted.images() == [good.as_str()]);

        let later = attach(w, 10);
        let next = w.next_request().await;
        assert!(next.extends(&noted) && next.images() == [good, later] && w.progress == ["text: ok"]);
    }

    async fn a_model_without_sight_gets_notes_for_the_whole_history(w) {
        attach(w, 8);
        w.next_request().await;
        attach(w, 9);
        w.server.then(Reply::error(500, "image input is not supported")).then(Reply::error(400, "content must be a string"));
        assert!(w.next_request().await.images().is_empty());
    }

    async fn an_image_is_not_blamed_for_another_fault(w) {
        let image = attach(w, 8);
        w.server.then(Reply::error(400, "Unknown fault")).then(Reply::error(400, "Unknown fault"));
        assert!(w.ask().await.unwrap_err().to_string().contains("Unknown fault"));
        assert_eq!(w.next_request().await.images(), [image]);
    }
}
