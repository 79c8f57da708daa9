//! Records who changed what in a folder, and reverses only that.
//!
//! A [`Store`] keeps contents and logs. A [`Folder`] makes change sets, exactly ([`Folder::write`]) or by observing
//! ([`Folder::open_window`]), and reverts them ([`Folder::plan`], then [`Folder::apply`]). An *owner* is whoever a
//! change belongs to, such as a session. Every call blocks, and every type is `Send + Sync`.

mod api;
mod folder;
mod git;
mod merge;
mod paths;
mod platform;
mod revert;
mod scan;
mod state;
mod store;
#[cfg(test)]
mod tests;

pub use self::{
    api::*,
    folder::{Folder, Merge, Window},
    git::head as git_head,
    store::{Store, contents::Reader},
};

/// A moment at which this crate's own tests kill the process.
fn crash_point() {
    #[cfg(test)]
    tests::crashes::reach_point();
}
