//! Parses HTML as a browser does, but gives up on a page that would take unbounded time or memory.

use std::time::{Duration, Instant};

use encoding_rs::Encoding;
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, parse_document};
use markup5ever_rcdom::{Handle, NodeData, RcDom};

use crate::{Result, page};

const MOST_DEPTH: usize = 512;
const MOST_NODES: usize = 1_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Misnested tags make the parser copy elements, so a page's size does not bound its tree.
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);
const PIECE_BYTES: usize = 1024;

pub(crate) fn parse(mut text: &str) -> Result<Handle> {
    let mut parser = parse_document(RcDom::default(), ParseOpts::default());
    let document = parser.tokenizer.sink.sink.document.clone();
    let (start, mut checked) = (Instant::now(), Instant::now());
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(text.ceil_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        if checked.elapsed() > BETWEEN_CHECKS {
            check(&document)?;
            checked = Instant::now();
        }
        if start.elapsed() > TIME_LIMIT {
            return Err(format!("The page's HTML takes more than {} seconds to read.", TIME_LIMIT.as_secs()));
        }
    }
    parser.finish();
    check(&document).map(|()| document)
}

fn check(document: &Handle) -> Result<()> {
    nodes(document).enumerate().try_for_each(|(count, (_, depth))| match (count, depth) {
        (MOST_NODES.., _) => Err("The page's HTML has more than a million nodes, which is the limit.".into()),
        (_, ..=MOST_DEPTH) => Ok(()),
        _ => Err(format!("The page's HTML is nested more than {MOST_DEPTH} deep, which is the limit.")),
    })
}

/// What a `<meta>` near the start says.
pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = parse(&String::from_utf8_lossy(&bytes[..bytes.len().min(4096)])).ok()?;
    let declared = elements(&start, "meta").find_map(|meta| match attribute(&meta, "charset") {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => attribute(&meta, "http-equiv").and(page::charset(&attribute(&meta, "content")?)),
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

pub(crate) fn elements(root: &Handle, tag: &'static str) -> impl Iterator<Item = Handle> {
    let is_it = move |node: &Handle| matches!(&node.data, NodeData::Element { name, .. } if &*name.local == tag);
    nodes(root).map(|(node, _)| node).filter(is_it)
}

pub(crate) fn attribute(node: &Handle, name: &str) -> Option<String> {
    let NodeData::Element { attrs, .. } = &node.data else { return None };
    attrs.borrow().iter().find(|attribute| &*attribute.name.local == name).map(|attribute| attribute.value.to_string())
}

/// In document order, each with its depth.
fn nodes(root: &Handle) -> impl Iterator<Item = (Handle, usize)> + use<> {
    let mut waiting = vec![(root.clone(), 0)];
    std::iter::from_fn(move || {
        let (node, depth) = waiting.pop()?;
        waiting.extend(node.children.borrow().iter().rev().map(|child| (child.clone(), depth + 1)));
        Some((node, depth))
    })
}
