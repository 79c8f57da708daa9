//! Requests with a token, to an address that Belay's user has set up. The token follows no redirect.

use reqwest::header::{CONNECTION, CONTENT_TYPE, UPGRADE};
use reqwest::{Client, ClientBuilder, RequestBuilder, StatusCode, Upgraded};
use serde_json::Value;

use crate::http::{self, TIME_LIMIT, failed, within};
use crate::{Result, Target};

/// Posts `json`, or else gets. Returns the status and the body.
pub async fn call_api(
    target: &Target,
    token: &str,
    headers: &[(&str, &str)],
    json: Option<&Value>,
) -> Result<(u16, Vec<u8>)> {
    within(TIME_LIMIT, async {
        let (client, url) = (client(target).await?, target.url().clone());
        let request = match json {
            Some(json) => client.post(url).header(CONTENT_TYPE, "application/json").body(json.to_string()),
            None => client.get(url),
        };
        let response = signed(request, token, headers).send().await.map_err(failed)?;
        Ok((response.status().as_u16(), http::json_body(response).await?))
    })
    .await
}

/// The connection for a WebSocket, with the proxies and certificates of any other request; or the status that refused it.
pub async fn open_socket(target: &Target, token: &str, key: &str) -> Result<std::result::Result<Upgraded, u16>> {
    within(TIME_LIMIT, async {
        let request = client(target).await?.get(target.url().clone());
        let request = request.header(CONNECTION, "upgrade").header(UPGRADE, "websocket");
        let headers = [("sec-websocket-version", "13"), ("sec-websocket-key", key)];
        let response = signed(request, token, &headers).send().await.map_err(failed)?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => response.upgrade().await.map(Ok).map_err(failed),
            status => Ok(Err(status.as_u16())),
        }
    })
    .await
}

/// Without TLS, a proxy would read the token.
async fn client(target: &Target) -> Result<Client> {
    http::client(target, target.url().scheme() == "http" || target.is_loopback(), ClientBuilder::http1_only).await
}

fn signed(request: RequestBuilder, token: &str, headers: &[(&str, &str)]) -> RequestBuilder {
    headers.iter().fold(request.bearer_auth(token), |request, (name, value)| request.header(*name, *value))
}

impl Target {
    pub fn is_loopback(&self) -> bool {
        self.evident_addresses().is_some_and(|addresses| addresses.iter().all(|address| address.is_loopback()))
    }
}
