//! The extension methods, each handed to the agent.

mod cloud;
mod history;
mod library;
mod permissions;
mod remote;
mod restore;
mod session;
mod settings;
mod setup;
mod specs;

use agent_client_protocol as acp;
use serde_json::Value;

use super::{Link, Refusal, Result, Work};

type Route = fn(Link, Value) -> Result<Work>;

const AREAS: &[fn(&str) -> Option<Route>] = &[
    cloud::route,
    library::route,
    history::route,
    permissions::route,
    remote::route,
    restore::route,
    session::route,
    settings::route,
    setup::route,
    specs::route,
];

impl Link {
    pub(super) fn extension(self, method: &str, params: Value) -> Result<Work> {
        let unknown = || Refusal(acp::Error::new(-32601, format!("Belay has no method {method:?}.")));
        AREAS.iter().find_map(|area| area(method)).ok_or_else(unknown)?(self, params)
    }
}

macro_rules! routes {
    ($link:ident: $($method:ident($params:pat) => $answer:expr,)*) => {
        pub(super) fn route(method: &str) -> Option<super::Route> {
            match method {
                $($method::NAME => Some(|$link, params| {
                    let _ = &$link;
                    let $params = crate::acp::parse::<<$method as Method>::Params>(params)?;
                    Ok(crate::acp::work::<<$method as Method>::Result>(async move { Ok($answer) }))
                }),)*
                _ => None,
            }
        }
    };
}
use routes;
