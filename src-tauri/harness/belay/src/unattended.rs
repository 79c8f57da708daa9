//! Stands in for the client of work that no client has asked for, or that outlasts the one that did.

use std::sync::Arc;

use belay_agent::{Answer, Approval, Client, Update};
use futures::FutureExt;
use futures::future::BoxFuture;

pub fn unattended() -> Arc<dyn Client> {
    Arc::new(Unattended)
}

struct Unattended;

impl Client for Unattended {
    fn update(&self, _: &str, _: &Update) {}

    fn can_reset(&self) -> bool {
        false
    }

    fn approve(&self, _: &str, _: &Approval) -> BoxFuture<'static, Answer> {
        std::future::pending().boxed()
    }

    fn key(&self, account: &str) -> BoxFuture<'static, Result<Option<String>, String>> {
        let account = account.to_owned();
        async move { belay_credentials::get(&account).await.map_err(|error| error.to_string()) }.boxed()
    }
}
