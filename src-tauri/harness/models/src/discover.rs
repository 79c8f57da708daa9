//! Finds the model servers that are running on this computer. Asks each for its list of models, and nothing else.

use std::time::Duration;

use futures::future::join_all;

use crate::{Endpoint, ModelInfo, Provider, list_models};

const DEADLINE: Duration = Duration::from_secs(1);

/// Asks all candidates at once, and returns those that answer like a model server within a second, in their order.
pub async fn discover(candidates: Vec<Candidate>) -> Vec<LocalServer> {
    let probes = candidates.into_iter().map(|Candidate { name, endpoint }| async move {
        let models = tokio::time::timeout(DEADLINE, list_models(&endpoint)).await.ok()?.ok()?;
        Some(LocalServer { name, endpoint, models })
    });
    join_all(probes).await.into_iter().flatten().collect()
}

/// A place where a server may be.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: &'static str,
    pub endpoint: Endpoint,
}

#[derive(Clone, Debug)]
pub struct LocalServer {
    /// The program that usually has this port.
    pub name: &'static str,
    pub endpoint: Endpoint,
    /// Empty if the server is running but has no chat model yet.
    pub models: Vec<ModelInfo>,
}

impl Candidate {
    /// The default loopback ports of Ollama, LM Studio, llama.cpp and vLLM, with no key.
    pub fn usual() -> Vec<Self> {
        let at_default = |provider: Provider| {
            let endpoint = Endpoint::new(provider, None).ok().filter(Endpoint::is_loopback)?;
            Some(Self { name: provider.label(), endpoint })
        };
        Provider::ALL.into_iter().filter_map(at_default).collect()
    }
}
