//! A git URL that reaches another computer, and holds no secret.

use url::Url;

use crate::Result;

const MOST_BYTES: usize = 2000;
const MOST_NAME_BYTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Repository {
    /// As git is given it.
    written: String,
    pub(crate) url: Url,
}

impl Repository {
    pub fn parse(text: &str) -> Result<Self> {
        let written = text.trim().trim_end_matches('/');
        let unusable = || "Give a git URL that starts with https://, ssh:// or git@.".to_owned();
        if written.len() > MOST_BYTES {
            return Err("A git URL can have 2,000 characters at most.".to_owned());
        }
        if written.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\') {
            return Err(unusable());
        }
        let short = written.strip_prefix("git@").and_then(|rest| rest.split_once(':'));
        let long = short.map(|(host, path)| format!("ssh://git@{host}/{}", path.trim_start_matches('/')));
        let url = Url::parse(long.as_deref().unwrap_or(written)).map_err(|_| unusable())?;
        let is_web = matches!(url.scheme(), "https" | "http");
        if !(is_web || url.scheme() == "ssh") || url.host_str().is_none_or(|host| host.starts_with('-')) {
            return Err(unusable());
        }
        if url.password().is_some() || is_web && !url.username().is_empty() || url.query().is_some() {
            return Err("Leave the name, token and query out of the URL. The host has its own credentials.".into());
        }
        Ok(Self { written: if short.is_some() { written.to_owned() } else { url.to_string() }, url })
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Fit to name a folder.
    pub fn name(&self) -> String {
        let last = self.path().rsplit('/').next().unwrap_or_default();
        let name =
            last.trim_start_matches(['.', '-']).chars().filter(|&c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        Some(name.take(MOST_NAME_BYTES).collect::<String>()).filter(|name| !name.is_empty()).unwrap_or("project".into())
    }

    /// Such as `owner/name`.
    pub(crate) fn path(&self) -> &str {
        let path = self.url.path().trim_start_matches('/');
        path.strip_suffix(".git").unwrap_or(path)
    }
}
