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

#[cfg(test)]
mod tests {
    use super::super::setup::Link;
    use super::*;
    use serde_json::json;

    fn setup(auto_may_leave: bool) -> Setup {
        let model =
            |id, window, rate| json!({"id": id, "contextWindow": window, "price": {"input": rate, "output": rate}});
        let remote = [model("large", 100, 9), model("middle", 100, 3), model("small", 10, 1)];
        let local = [model("big:cloud", 100, 0), model("a", 100, 0), model("b", 100, 0)];
        let saved = [
            json!({"name": "Remote", "provider": "anthropic", "models": remote}),
            json!({"name": "Local", "provider": "ollama", "models": local}),
        ];
        let links = saved.map(|saved| Link::new(serde_json::from_value(saved).unwrap()).unwrap());
        Setup { links: links.into(), auto_may_leave, ..Setup::default() }
    }

    fn chosen(setup: &Setup, purpose: Purpose<'_>, resting: &[&str]) -> String {
        let is_resting = |offer: Offer<'_>| resting.contains(&offer.model.id.as_str());
        choose(setup, purpose, is_resting, |offer| offer.facts(None, None)).unwrap().0.id()
    }

    #[test]
    fn a_conversation_stays_where_its_cache_is_and_else_takes_the_first_that_is_up() {
        let (setup, cold) = (setup(true), Purpose::Conversation { warm: None });
        assert_eq!(chosen(&setup, cold, &[]), "Remote/large");
        assert_eq!(chosen(&setup, cold, &["large"]), "Remote/middle");
        assert_eq!(chosen(&setup, Purpose::Conversation { warm: Some("Local/b") }, &[]), "Local/b");
    }

    #[test]
    fn nothing_leaves_this_computer_without_consent() {
        let setup = setup(false);
        for purpose in [
            Purpose::Conversation { warm: None },
            Purpose::Conversation { warm: Some("Remote/large") },
            Purpose::Title { beside: "Local/a" },
            Purpose::Summary { beside: "Local/removed" },
        ] {
            assert_eq!(chosen(&setup, purpose, &["a", "b"]), "Local/a");
        }
    }

    #[test]
    fn side_requests_take_the_cheapest_on_the_same_connection_that_can_read_them() {
        assert_eq!(chosen(&setup(true), Purpose::Title { beside: "Remote/large" }, &[]), "Remote/small");
        assert_eq!(chosen(&setup(true), Purpose::Summary { beside: "Remote/large" }, &[]), "Remote/middle");
    }
}
