//! A conversation's older pages, and find.

use belay_agent::Update;
use belay_protocol::*;
use serde_json::json;

use crate::acp::updates;

super::routes! {
    link:
    ReadPage(wanted) => page(link.session(&wanted.session_id)?.page(wanted.before, wanted.holding)?),
    ReadEntry(wanted) => page(link.session(&wanted.session_id)?.whole_entry(wanted.entry)?),
    FindInSession(wanted) => Found { hits: link.session(&wanted.session_id)?.find(wanted.query).await? },
}

fn page(page: belay_agent::Page) -> Page {
    let news = page.updates.iter().filter_map(|update| match update {
        Update::Event(event) => Some(json!(event)),
        update => updates::to_acp(update, true).map(|update| json!(update)),
    });
    Page { start: page.start, next: page.next, news: news.collect() }
}
