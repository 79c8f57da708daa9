//! A scripted reply as the events of the API that was asked.

mod chat;
mod messages;
mod ollama;
mod responses;

use serde_json::Value;

use crate::reply::{Ending, Part, Reply};
use crate::{Api, Gate};

pub(crate) enum Step {
    Send(String),
    Hold(Gate),
}

/// One API's events for the start of a reply, for each part, and for its end.
trait Encoding {
    fn opening(&self, reply: &Reply) -> Vec<Value>;
    /// `index` counts the parts before this one, and `calls` the calls among them.
    fn part(&self, part: &Part, index: usize, calls: usize) -> Vec<Value>;
    fn closing(&self, reply: &Reply, has_calls: bool) -> Vec<Value>;
}

pub(crate) fn steps(reply: &Reply, api: Api) -> Vec<Step> {
    let encoding: &dyn Encoding = match api {
        Api::Messages => &messages::Messages,
        Api::Responses => &responses::Responses,
        Api::Chat => &chat::Chat,
        Api::Ollama => &ollama::Ollama,
    };
    let frame = |data: &str| if api == Api::Ollama { format!("{data}\n") } else { format!("data: {data}\n\n") };
    let send = |event: Value| {
        let name = event["type"].as_str().map(|name| format!("event: {name}\n"));
        Step::Send(name.unwrap_or_default() + &frame(&event.to_string()))
    };
    let mut steps = Vec::new();
    let closes = !matches!(reply.ending, Ending::Unfinished | Ending::Cut);
    if closes || reply.parts.iter().any(|part| !matches!(part, Part::Event(_) | Part::Hold(_))) {
        steps.extend(encoding.opening(reply).into_iter().map(send));
    }
    let (mut index, mut calls) = (0, 0);
    for part in &reply.parts {
        match part {
            Part::Hold(gate) => steps.push(Step::Hold(gate.clone())),
            Part::Event(data) => steps.push(Step::Send(frame(data))),
            _ => {
                steps.extend(encoding.part(part, index, calls).into_iter().map(send));
                index += 1;
                calls += usize::from(matches!(part, Part::Call { .. }));
            }
        }
    }
    if closes {
        steps.extend(encoding.closing(reply, calls > 0).into_iter().map(send));
        steps.extend((api == Api::Chat).then(|| Step::Send(frame("[DONE]"))));
    }
    let count = steps.len();
    if let Some((seed, damage)) = reply.damage
        && let Step::Send(event) = &mut steps[seed as usize % count]
    {
        *event = damage(event, seed);
    }
    steps
}

/// Two halves, so that a client has to join them.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    <[&str; 2]>::from(text.split_at(text.floor_char_boundary(text.len() / 2))).into_iter()
}
