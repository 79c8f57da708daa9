//! Opens a pull request through GitHub's REST API, unless the branch has an open one.

use belay_web::Target;
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use crate::access::Access;
use crate::{Repository, Result};

const API_VERSION: &str = "2022-11-28";
/// GitHub takes 65,536 characters.
const MOST_BODY_BYTES: usize = 60_000;

pub struct PullRequest<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

pub enum Requested {
    /// The pull request's page.
    At(String),
    NotOnGitHub,
    NoToken,
}

impl PullRequest<'_> {
    pub async fn open(&self, repository: &Repository) -> Result<Requested> {
        let access = Access::read().await?;
        let Some((api, (owner, name))) = access.github_api(repository).zip(repository.path().split_once('/')) else {
            return Ok(Requested::NotOnGitHub);
        };
        let Some(token) = &access.token else { return Ok(Requested::NoToken) };
        let pulls = format!("{}/repos/{owner}/{name}/pulls", api.trim().trim_end_matches('/'));
        let query = Serializer::new(String::new())
            .extend_pairs([("state", "open"), ("head", &format!("{owner}:{}", self.branch))])
            .finish();
        let mut pull = call(&format!("{pulls}?{query}"), token, None).await?.get(0).cloned();
        if pull.is_none() {
            let body = &self.body[..self.body.floor_char_boundary(MOST_BODY_BYTES)];
            let new = json!({"title": self.title, "head": self.branch, "base": self.base, "body": body});
            pull = Some(call(&pulls, token, Some(new)).await?);
        }
        let page = pull.as_ref().and_then(|pull| Target::parse(pull["html_url"].as_str()?).ok());
        page.map(|page| Requested::At(page.url().to_string())).ok_or("GitHub's answer names no pull request.".into())
    }
}

async fn call(url: &str, token: &str, body: Option<Value>) -> Result<Value> {
    let headers = [("accept", "application/vnd.github+json"), ("x-github-api-version", API_VERSION)];
    let (status, answer) = belay_web::call_api(&Target::parse(url)?, token, &headers, body.as_ref()).await?;
    let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
    if (200..300).contains(&status) {
        return Ok(answer);
    }
    let detail = |error: &Value| match (error["message"].as_str().or(error.as_str()), error["field"].as_str()) {
        (None, Some(field)) => Some(format!("{field} is {}", error["code"].as_str()?)),
        (message, _) => message.map(str::to_owned),
    };
    let said = [&answer].into_iter().chain(answer["errors"].as_array().into_iter().flatten()).filter_map(detail);
    let advice = match status {
        301 | 307 => " The repository has been renamed or moved.",
        401 | 403 | 404 => " The host's token needs write access to the repository's pull requests.",
        _ => "",
    };
    Err(format!("GitHub answered {status}: {}.{advice}", said.collect::<Vec<_>>().join("; ").trim_end_matches('.')))
}
