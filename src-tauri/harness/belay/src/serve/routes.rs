//! What each request is answered with. Nothing of a request is ever logged.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use cookie::{Cookie, SameSite};

use super::access::{Holder, MOST_FAILURES, Pass, hash};
use super::server::{MOST_SOCKETS, Site};
use super::{pages, socket};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
    connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const PROOF_HEADER: &str = "belay-proof";
/// A page cannot give a WebSocket headers, but can name subprotocols.
const PROOF_PROTOCOL: &str = "belay-proof.";
const NO_TOKEN: &str = "A token is needed, as the header `Authorization: Bearer TOKEN`.";

type Refusal = (StatusCode, String);

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/acp", get(connect))
        .route("/login", get(page).post(sign_in).delete(sign_out))
        .fallback(get(page))
        .layer(middleware::from_fn_with_state(site.clone(), guard))
        // Outside the guard, since a probe comes by whatever address the machine has.
        .route("/healthz", get(async || "ok"))
        .with_state(site)
}

async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST);
    let origin = request.headers().contains_key(header::ORIGIN).then(|| text(request.headers(), header::ORIGIN));
    let mut response = if !site.reach.knows_host(host) {
        (StatusCode::FORBIDDEN, "Belay is not served under this name. A tunnel's address must be stated to it.")
            .into_response()
    } else if origin.is_some_and(|origin| !site.reach.knows_origin(origin, host)) {
        (StatusCode::FORBIDDEN, "Belay answers no page but its own. A tunnel's address must be stated to it.")
            .into_response()
    } else {
        next.run(request).await
    };
    let asks = match response.status() {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "60")),
        _ => None,
    };
    let always = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    for (name, value) in always.into_iter().chain(asks) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn page(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Result<Response, Refusal> {
    if let Some(page) = pages::open(uri.path()) {
        return Ok(page);
    }
    if site.by_cookie(&headers).is_none() {
        if uri.path() == "/" && bearer(&headers).is_none() {
            return Ok((StatusCode::UNAUTHORIZED, pages::open("/login").ok_or(())).into_response());
        }
        site.by_token(&headers)?;
    }
    let missing = if site.pages.is_empty() { pages::NO_UI } else { "There is no such page." };
    site.pages.get(uri.path()).ok_or_else(|| (StatusCode::NOT_FOUND, missing.to_owned()))
}

/// Answers with the proof that the page is to keep, or with nothing if what the browser has will do.
async fn sign_in(State(site): State<Arc<Site>>, headers: HeaderMap) -> Result<Response, Refusal> {
    if site.by_pass(&headers, text(&headers, PROOF_HEADER)).is_some() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let traded =
        site.attempt(&headers, |token| site.door.trade(token, text(&headers, header::USER_AGENT)).transpose())?;
    let Pass { cookie, proof } = traded
        .map_err(|cause| (StatusCode::INTERNAL_SERVER_ERROR, format!("The device could not be saved: {cause}.")))?;
    let cookie = site.cookie(&headers, cookie).max_age(cookie::time::Duration::days(365));
    Ok(([(header::SET_COOKIE, cookie.to_string()), (header::CACHE_CONTROL, "no-store".into())], proof).into_response())
}

async fn sign_out(State(site): State<Arc<Site>>, headers: HeaderMap) -> impl IntoResponse {
    [(header::SET_COOKIE, site.cookie(&headers, String::new()).removal().to_string())]
}

async fn connect(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, axum::extract::ws::rejection::WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let mut protocols = text(&headers, header::SEC_WEBSOCKET_PROTOCOL).split(',');
    let proof = protocols.find_map(|protocol| protocol.trim().strip_prefix(PROOF_PROTOCOL)).unwrap_or_default();
    let holder = site.by_pass(&headers, proof).map_or_else(|| site.by_token(&headers), Ok)?;
    let upgrade = upgrade.map_err(|_| (StatusCode::BAD_REQUEST, "/acp is served over WebSocket only.".to_owned()))?;
    let place = site.sockets.clone().try_acquire_owned().map_err(|_| {
        (StatusCode::SERVICE_UNAVAILABLE, format!("Belay has {MOST_SOCKETS} clients, and takes no more."))
    })?;
    Ok(socket::limit(upgrade).protocols(["acp"]).on_upgrade(async move |socket| {
        socket::serve(socket, &site, &holder).await;
        drop(place);
    }))
}

impl Site {
    fn by_token(&self, headers: &HeaderMap) -> Result<Arc<Holder>, Refusal> {
        self.attempt(headers, |token| self.door.by_token(token))
    }

    fn attempt<T>(&self, headers: &HeaderMap, try_token: impl FnOnce(&str) -> Option<T>) -> Result<T, Refusal> {
        let token = bearer(headers).ok_or_else(|| (StatusCode::UNAUTHORIZED, NO_TOKEN.to_owned()))?;
        let (mut failures, now) = (self.failures.lock(), Instant::now());
        let too_many = failures.are_too_many(now);
        if let Some(found) = (!too_many || !self.door.is_guessable()).then(|| try_token(token)).flatten() {
            return Ok(found);
        }
        failures.add(now);
        Err(if too_many {
            (StatusCode::TOO_MANY_REQUESTS, format!("{MOST_FAILURES} wrong tokens were tried. Wait a minute."))
        } else {
            (StatusCode::UNAUTHORIZED, self.door.refusal().to_owned())
        })
    }

    fn by_cookie(&self, headers: &HeaderMap) -> Option<Arc<Holder>> {
        let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let mut ours = lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name().contains("belay-"));
        ours.find_map(|cookie| self.door.by_cookie(cookie.value()))
    }

    /// Only a page uses a pass, and a page's request names its origin.
    fn by_pass(&self, headers: &HeaderMap, proof: &str) -> Option<Arc<Holder>> {
        self.by_cookie(headers).filter(|holder| headers.contains_key(header::ORIGIN) && hash(proof) == holder.proof)
    }

    /// Named after the port that the browser sees, so that two servers on one host keep their own.
    fn cookie(&self, headers: &HeaderMap, value: String) -> cookie::CookieBuilder<'static> {
        let port = url::Url::parse(text(headers, header::ORIGIN)).ok().and_then(|url| url.port_or_known_default());
        let secure = self.reach.tls.is_some() || text(headers, header::ORIGIN).starts_with("https:");
        let name = format!("{}belay-{}", if secure { "__Host-" } else { "" }, port.unwrap_or_default());
        Cookie::build((name, value)).path("/").http_only(true).secure(secure).same_site(SameSite::Strict)
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION).split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
