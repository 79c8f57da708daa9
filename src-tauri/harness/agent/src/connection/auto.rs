//! Auto's rules. They decide from the settings alone, and each says why.

use super::setup::{Facts, Offer, Setup};

/// What a model is wanted for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// `warm` is the model whose cache of this conversation is worth keeping.
    Conversation {
        warm: Option<&'a str>,
    },
    /// `beside` is the model that the conversation is on.
    Title {
        beside: &'a str,
    },
    Summary {
        beside: &'a str,
    },
}

/// In the order of the list. Once a local model is set up, nothing leaves this computer without consent.
pub(super) fn allowed(setup: &Setup) -> Vec<Offer<'_>> {
    setup.offers().filter(|offer| offer.is_local() || !stays_local(setup)).collect()
}

pub(super) fn choose<'a>(
    setup: &'a Setup,
    purpose: Purpose<'_>,
    is_resting: impl Fn(Offer<'a>) -> bool,
    facts: impl Fn(Offer<'a>) -> Facts,
) -> Option<(Offer<'a>, Option<String>)> {
    let (beside, reads_all) = match purpose {
        Purpose::Conversation { warm } => return for_conversation(setup, warm, is_resting),
        Purpose::Title { beside } => (beside, false),
        Purpose::Summary { beside } => (beside, true),
    };
    let Some(main) = setup.find(beside).filter(|_| !beside.is_empty()) else {
        return for_conversation(setup, None, is_resting);
    };
    // The same connection has seen the conversation already. A local one would have to load a second model.
    let price = |offer| facts(offer).tariff.map(|tariff| tariff.usual.input + tariff.usual.output);
    let fit = |&offer: &Offer<'a>| !is_resting(offer) && (!reads_all || facts(offer).window >= facts(main).window);
    let priced = main.link.offers().filter(fit).filter_map(|offer| Some((offer, price(offer)?)));
    let cheapest = priced.min_by(|(_, one), (_, other)| one.total_cmp(other));
    Some(match cheapest.filter(|(_, least)| !main.is_local() && Some(*least) < price(main)) {
        Some((offer, _)) => (offer, Some("It is the cheapest on this connection that can do it.".to_owned())),
        None => (main, None),
    })
}

fn for_conversation<'a>(
    setup: &'a Setup,
    warm: Option<&str>,
    is_resting: impl Fn(Offer<'a>) -> bool,
) -> Option<(Offer<'a>, Option<String>)> {
    let allowed = allowed(setup);
    if let Some(&offer) = allowed.iter().find(|offer| Some(offer.id().as_str()) == warm) {
        return Some((offer, None));
    }
    // When all have failed, the first is as likely as any to be back.
    let position = allowed.iter().position(|&offer| !is_resting(offer)).unwrap_or(0);
    let kind = if allowed.len() < setup.offers().count() { "model on this computer" } else { "model" };
    let proviso = if position > 0 { " that has not just failed" } else { "" };
    Some((*allowed.get(position)?, Some(format!("It is the first {kind} in your list{proviso}."))))
}

fn stays_local(setup: &Setup) -> bool {
    !setup.auto_may_leave && setup.offers().any(Offer::is_local)
}
