//! Windows and prices of hosted models, for servers that list none. A name must match: a near one is never guessed.
//!
//! `catalogue/generate.py` makes the table. Only the line that is asked for is ever parsed.

use crate::{Endpoint, Price, Provider, Tariff};

const TABLE: &str = include_str!("../catalogue/models.tsv");
/// Their closed models have the same window wherever they are resold.
const MAKERS: &[&str] = &["api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Catalogued {
    pub window: Option<u64>,
    pub tariff: Option<Tariff>,
}

/// Says nothing of a server on this computer, whose window is whatever it was started with.
pub fn catalogued(endpoint: &Endpoint, model: &str) -> Catalogued {
    if endpoint.is_loopback() {
        return Catalogued::default();
    }
    let name = plain(model);
    let sold = match endpoint.provider() {
        Provider::Bedrock => find("bedrock", &bedrock_name(&name)),
        // Azure charges the makers' prices.
        Provider::Azure => MAKERS.iter().find_map(|maker| find(maker, &name)),
        _ => find(endpoint.host(), &name),
    };
    let made = || {
        let family = ["claude-", "gpt-", "gemini-"].into_iter().find_map(|family| name.find(family))?;
        MAKERS.iter().find_map(|maker| find(maker, &name[family..])?.window)
    };
    let sold = sold.unwrap_or_default();
    Catalogued { window: sold.window.or_else(made), ..sold }
}

/// A snapshot may have a price of its own. Most have that of the name without the date.
fn find(seller: &str, name: &str) -> Option<Catalogued> {
    let line = |name: &str| {
        let start = format!("\n{seller}\t{name}\t");
        TABLE[TABLE.find(&start)? + start.len()..].lines().next()
    };
    let mut fields = line(name).or_else(|| line(undated(name)))?.split('\t');
    let window = fields.next()?.parse().ok();
    let usual = fields.next().and_then(price);
    let long = fields.next().and_then(|tokens| tokens.parse().ok()).zip(fields.next().and_then(price));
    Some(Catalogued { window, tariff: usual.map(|usual| Tariff { usual, long }) })
}

fn price(field: &str) -> Option<Price> {
    let mut rates = field.split(',').map(|rate| rate.parse().ok());
    Some(Price { input: rates.next()??, output: rates.next()??, cache_read: rates.next()?, cache_write: rates.next()? })
}

/// The spelling of the table. `plain` in the generator is its twin.
fn plain(model: &str) -> String {
    let name = model.to_lowercase().replace('.', "-");
    let name = name.trim_start_matches("models/");
    ["-latest", "-v1:0", "-v1", "-1:0"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name).to_owned()
}

/// Without a last `-20250514` or `-2025-05-14`.
fn undated(name: &str) -> &str {
    let is_date = |date: &str| date.len() >= 6 && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    name.rsplit_once("-20").filter(|(_, date)| is_date(date)).map_or(name, |(model, _)| model)
}

/// Every regional profile has one price, and the global one another.
fn bedrock_name(name: &str) -> String {
    let regions = ["us-gov-", "us-", "eu-", "apac-", "au-", "jp-"];
    regions.iter().find_map(|region| name.strip_prefix(region)).unwrap_or(name).to_owned()
}
