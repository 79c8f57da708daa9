//! Who may come in. Secrets are compared as hashes, in constant time, and none can be printed.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use blake3::Hash;
use tokio_util::sync::CancellationToken;

const LEAST_TOKEN_LENGTH: usize = 16;
const MOST_TOKEN_LENGTH: usize = 1024;
/// From this length a token is taken to be beyond guessing.
const LONG_TOKEN_LENGTH: usize = 32;
pub const MOST_FAILURES: u32 = 10;
const FAILURE_WINDOW: Duration = Duration::from_secs(60);

/// Knows the secrets of one server.
pub trait Door: Send + Sync {
    fn by_token(&self, token: &str) -> Option<Arc<Holder>>;
    fn by_cookie(&self, cookie: &str) -> Option<Arc<Holder>>;
    /// `browser` is its `User-Agent`. `None` for a wrong token.
    fn trade(&self, token: &str, browser: &str) -> std::io::Result<Option<Pass>>;
    /// What to tell someone whose token was wrong.
    fn refusal(&self) -> &'static str;
    /// Whether trying tokens could find one. If not, the right one is taken even after many wrong ones.
    fn is_guessable(&self) -> bool {
        false
    }
}

/// What a browser holds in place of a token.
///
/// A browser sends a cookie to every port of its host, also over TLS, so any development server would learn it. The
/// cookie alone therefore gets only the UI's files; ACP takes the proof too, which only Belay's own origin can read.
pub struct Pass {
    pub cookie: String,
    pub proof: String,
}

/// Someone who has been given a pass. Each of their connections holds this.
pub struct Holder {
    pub cookie: Hash,
    pub proof: Hash,
    pub revoked: CancellationToken,
}

impl Pass {
    pub fn from_secret(secret: &str) -> Self {
        let derive = |purpose| Hash::from(blake3::derive_key(purpose, secret.as_bytes())).to_string();
        Self { cookie: derive("Belay browser cookie"), proof: derive("Belay browser proof") }
    }

    pub fn holder(&self) -> Holder {
        Holder { cookie: hash(&self.cookie), proof: hash(&self.proof), revoked: CancellationToken::new() }
    }
}

pub fn hash(secret: &str) -> Hash {
    blake3::hash(secret.as_bytes())
}

pub fn new_secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bytes)
}

/// The one token of `belay serve`. Its pass is derived from it, and so holds for as long as it does.
pub struct Token {
    hash: Hash,
    holder: Arc<Holder>,
    short: bool,
}

impl Token {
    pub fn new(token: &str) -> Self {
        let holder = Arc::new(Pass::from_secret(token).holder());
        Self { hash: hash(token), holder, short: token.len() < LONG_TOKEN_LENGTH }
    }
}

/// Reads a token as an editor or a shell saves it. An error never quotes the file.
pub fn read_token(file: &Path) -> Result<String, String> {
    let refuse = |problem: &str| format!("The token file {} {problem}.", file.display());
    let bytes = super::secret_file::read(file).map_err(|cause| refuse(&format!("cannot be read: {cause}")))?;
    let text = String::from_utf8_lossy(&bytes);
    let token = text.trim();
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(refuse("must hold one line of ASCII, saved as UTF-8, with no spaces or comments"));
    }
    if !(LEAST_TOKEN_LENGTH..=MOST_TOKEN_LENGTH).contains(&token.len()) {
        return Err(refuse(&format!(
            "must hold {LEAST_TOKEN_LENGTH} to {MOST_TOKEN_LENGTH} characters. `openssl rand -hex 32` makes a good token"
        )));
    }
    Ok(token.to_owned())
}

impl Door for Token {
    fn by_token(&self, token: &str) -> Option<Arc<Holder>> {
        (hash(token) == self.hash).then(|| self.holder.clone())
    }

    fn by_cookie(&self, cookie: &str) -> Option<Arc<Holder>> {
        (hash(cookie) == self.holder.cookie).then(|| self.holder.clone())
    }

    fn trade(&self, token: &str, _: &str) -> std::io::Result<Option<Pass>> {
        Ok(self.by_token(token).map(|_| Pass::from_secret(token)))
    }

    fn refusal(&self) -> &'static str {
        "That token is wrong. Unless it is given a token file, belay serve makes a new one each time it starts."
    }

    fn is_guessable(&self) -> bool {
        self.short
    }
}

/// Wrong tokens, counted for all addresses together: behind a tunnel, everyone has the same.
#[derive(Default)]
pub struct Failures {
    count: u32,
    until: Option<Instant>,
}

impl Failures {
    pub fn are_too_many(&self, now: Instant) -> bool {
        self.count >= MOST_FAILURES && self.until.is_some_and(|until| now < until)
    }

    pub fn add(&mut self, now: Instant) {
        if self.until.is_none_or(|until| now >= until) {
            *self = Self { count: 0, until: Some(now + FAILURE_WINDOW) };
        }
        self.count = self.count.saturating_add(1);
        if self.count == MOST_FAILURES {
            tracing::warn!("{MOST_FAILURES} wrong tokens were tried within a minute");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_forgotten_after_a_minute() {
        let (mut failures, start) = (Failures::default(), Instant::now());
        (0..MOST_FAILURES).for_each(|_| failures.add(start));
        assert!(failures.are_too_many(start + FAILURE_WINDOW / 2) && !failures.are_too_many(start + FAILURE_WINDOW));
        failures.add(start + FAILURE_WINDOW);
        assert!(!failures.are_too_many(start + FAILURE_WINDOW));
    }
}
