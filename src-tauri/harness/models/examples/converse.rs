//! Holds one short conversation with any server, with an image, a tool and an effort, and prints each reply as JSON.
//!
//! `cargo run -p belay-models --example converse -- PROVIDER BASE_URL MODEL`, with any key in `BELAY_API_KEY`.

use std::error::Error;
use std::io::Cursor;

use belay_models::{Effort, Endpoint, Image, Key, Message, Model, Progress, Request, ToolDefinition};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [provider, base_url, id] = &arguments[..] else { return Err("give PROVIDER BASE_URL MODEL".into()) };
    let key = std::env::var("BELAY_API_KEY").ok().as_deref().map(Key::new).transpose()?;
    let model = Model::new(Endpoint::new(provider.parse()?, Some(base_url))?.with_key(key), id);

    let mut picture = Vec::new();
    image::RgbImage::new(64, 64).write_to(&mut Cursor::new(&mut picture), image::ImageFormat::Png)?;
    let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let tools = [ToolDefinition { name: "read".into(), description: "Reads a file.".into(), schema }];
    let mut messages = Vec::new();
    for (text, images) in [("Read a.txt and b.txt.", vec![]), ("What colour is this?", vec![Image::new(&picture)?])] {
        messages.push(Message::User { text: text.into(), images });
        for _ in 0..5 {
            let request =
                Request { system: "Be brief.", tools: &tools, messages: &messages, effort: Some(Effort::Low) };
            let reply = model.reply(request, report).await?;
            println!("{}", serde_json::to_string(&reply)?);
            let calls = reply.calls.clone();
            messages.push(Message::Assistant(reply));
            if calls.is_empty() {
                break;
            }
            let result = |call_id| Message::ToolResult { call_id, text: "One line.".into(), is_error: false };
            messages.extend(calls.into_iter().map(|call| result(call.id)));
        }
    }
    Ok(())
}

fn report(progress: Progress<'_>) {
    match progress {
        Progress::Retrying { reason, .. } => eprintln!("retrying: {reason}"),
        Progress::Warning(warning) => eprintln!("warning: {warning}"),
        _ => {}
    }
}
