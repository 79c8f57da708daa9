//! The host's git token. It goes to the one server that the host's owner named, wherever a URL or a redirect leads.

use std::io;
use std::path::{Path, PathBuf};

use belay_process::Git;
use tokio::fs::File;
use tokio::io::AsyncReadExt;
use url::Url;

use crate::{Repository, Result};

const MOST_TOKEN_BYTES: u64 = 16 << 10;
const GITHUB: &str = "https://github.com";
const GITHUB_API: &str = "https://api.github.com";
const HELPER: &str =
    r#"!f() { [ "$1" != get ] || printf 'username=%s\npassword=%s\n' "$BELAY_GIT_USER" "$BELAY_GIT_TOKEN"; }; f"#;

/// Read anew for each use, so that a token in a file can be replaced while the host runs.
pub(crate) struct Access {
    server: Url,
    pub token: Option<String>,
}

/// The file that holds the token, which no command may read.
pub fn token_file() -> Option<PathBuf> {
    variable("BELAY_GIT_TOKEN_FILE").and_then(|path| std::path::absolute(path).ok())
}

impl Access {
    pub async fn read() -> Result<Self> {
        let server = Url::parse(&variable("BELAY_GIT_SERVER").unwrap_or(GITHUB.into()));
        let server = server.ok().filter(|url| matches!(url.scheme(), "https" | "http"));
        let server = server.ok_or("The host's BELAY_GIT_SERVER must be an address such as https://github.com.")?;
        let token = match token_file() {
            Some(file) => {
                let unread = |cause| format!("The host cannot read its git token from {}: {cause}.", file.display());
                Some(read_token(&file).await.map_err(unread)?)
            }
            None => variable("BELAY_GIT_TOKEN"),
        };
        let token = token.map(|token| token.trim_start_matches('\u{feff}').trim().to_owned());
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err("The host's git token must be one word of ASCII, with nothing beside it.".into());
        }
        Ok(Self { server, token: token.filter(|token| !token.is_empty()) })
    }

    /// As a credential helper, because git would go on sending a fixed header after a redirect.
    pub fn lend_to<'a>(&self, git: Git<'a>) -> Git<'a> {
        let git = git.variable("GIT_ALLOW_PROTOCOL", "https:http:ssh");
        let Some(token) = &self.token else { return git };
        let setting = format!("credential.{}.helper", self.server.origin().ascii_serialization());
        git.variable("GIT_CONFIG_COUNT", "2")
            // The empty value drops the other helpers, which would save the token.
            .variable("GIT_CONFIG_KEY_0", &setting)
            .variable("GIT_CONFIG_VALUE_0", "")
            .variable("GIT_CONFIG_KEY_1", setting)
            .variable("GIT_CONFIG_VALUE_1", HELPER)
            .variable("BELAY_GIT_USER", variable("BELAY_GIT_USER").unwrap_or("x-access-token".into()))
            .variable("BELAY_GIT_TOKEN", token)
    }

    /// The address of GitHub's API, if that is where `repository` is.
    pub fn github_api(&self, repository: &Repository) -> Option<String> {
        let is_on_server = match repository.url.scheme() {
            "ssh" => repository.url.host_str() == self.server.host_str(),
            _ => repository.url.origin() == self.server.origin(),
        };
        let public = || (self.server.origin().ascii_serialization() == GITHUB).then(|| GITHUB_API.to_owned());
        variable("BELAY_GITHUB_API").or_else(public).filter(|_| is_on_server)
    }
}

async fn read_token(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(file).await?.take(MOST_TOKEN_BYTES + 1).read_to_end(&mut bytes).await? as u64 > MOST_TOKEN_BYTES {
        return Err(io::Error::other("it is larger than 16 kB"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
