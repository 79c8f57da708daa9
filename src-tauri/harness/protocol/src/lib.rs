//! What Belay adds to the Agent Client Protocol: `_belay/` methods, events and `_meta.belay` fields.
//!
//! Plain data only. The window's TypeScript is generated from these types.

mod changes;
mod cloud;
mod context;
mod history;
mod library;
mod mcp;
mod methods;
mod permissions;
mod remote;
mod restore;
mod search;
mod session;
mod settings;
mod setup;
mod specs;

pub use changes::*;
pub use cloud::*;
pub use context::*;
pub use history::*;
pub use library::*;
pub use mcp::*;
pub use methods::*;
pub use permissions::*;
pub use remote::*;
pub use restore::*;
pub use search::*;
pub use session::*;
pub use settings::*;
pub use setup::*;
pub use specs::*;

areas! {
    changes,
    cloud,
    history,
    library,
    mcp,
    permissions,
    remote,
    restore,
    search,
    session,
    settings,
    setup,
    specs,
}

/// Gives each item the protocol's derives and spelling.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}
use wire;
