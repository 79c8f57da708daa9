//! Proxy settings come from the environment, so this test has a process to itself.

#![cfg(test)]

use belay_models::{Endpoint, Model, Provider};
use scripted_model::{Reply, ScriptedModel};

#[tokio::test]
async fn the_proxy_is_used_except_for_loopback() {
    let (proxy, local) = (ScriptedModel::start(), ScriptedModel::start());
    let origin = proxy.origin();
    for (name, value) in [("HTTP_PROXY", &*origin), ("http_proxy", &origin), ("NO_PROXY", ""), ("no_proxy", "")] {
        #[expect(unsafe_code, reason = "the only other threads are the servers', which never read the environment")]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    for (server, base_url) in [(&local, local.base_url()), (&proxy, "http://model.invalid/v1".to_owned())] {
        server.then(Reply::text("OK"));
        let endpoint = Endpoint::new(Provider::OpenAiCompatible, Some(&base_url)).unwrap();
        Model::new(endpoint, "m").check().await.unwrap();
    }
    let targets: Vec<_> = proxy.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["http://model.invalid/v1/chat/completions"]);
}
