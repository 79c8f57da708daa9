//! The web tools. Each request of a fetch is judged by its host, and a private address needs more than a wildcard.

use belay_permissions::{Action, Capability, Decision, Effect, Part, Verdict};
use belay_protocol::{Halt, SearchChoice, SearchSettings};
use belay_web::{Fetch, Fetched, Route, Service, Target};
use serde::Deserialize;
use serde_json::json;

use super::approval::{Advice, Refusal};
use super::{Passage, halted};
use crate::entry::{CallResult, Tool};
use crate::{Agent, CallState, Error, Session, blocking};

const FETCH: &str = "web_fetch";
const SEARCH: &str = "remote_web_search";
const MOST_PART_BYTES: usize = 40_000;
const MOST_QUERY_CHARACTERS: usize = 400;

#[derive(Clone)]
pub enum WebCall {
    Fetch { target: Target, offset: usize },
    Search(String),
}

/// A service that is set up wrongly is offered too, so that its first use says what is wrong.
pub fn definitions(session: &Session) -> Vec<Tool> {
    let tool = |name: &str, description: &str, required: &str, properties| Tool {
        name: name.to_owned(),
        description: description.to_owned(),
        schema: json!({"type": "object", "properties": properties, "required": [required]}),
    };
    let mut tools = vec![tool(
        FETCH,
        "Read a web page as Markdown, or a text file by URL. A long page comes in parts.",
        "url",
        json!({"url": {"type": "string"}, "offset": {"type": "integer", "description": "Where the last part said to go on"}}),
    )];
    if !matches!(Service::load(&session.services.data_folder), Ok(None)) {
        let description = "Search the web. Gives titles, URLs and snippets; read a page with web_fetch.";
        tools.push(tool(SEARCH, description, "query", json!({"query": {"type": "string"}})));
    }
    tools
}

pub async fn run(passage: &mut Passage<'_>, call: WebCall) -> CallResult {
    let outcome = match call {
        WebCall::Fetch { target, offset } => fetch(passage, target, offset).await,
        WebCall::Search(ref query) => search(passage, query, &call.actions()).await,
    };
    outcome.map_or_else(|refusal| *refusal, |text| passage.finish(CallState::Done, text))
}

impl WebCall {
    /// `None` for another tool's call.
    pub fn parse(name: &str, arguments: &str) -> Option<Result<Self, String>> {
        #[derive(Deserialize)]
        struct Fetching {
            url: String,
            offset: Option<usize>,
        }
        #[derive(Deserialize)]
        struct Searching {
            query: String,
        }
        let invalid = |cause| format!("The arguments of {name} are not valid: {cause}.");
        Some(match name {
            FETCH => serde_json::from_str(arguments).map_err(invalid).and_then(|Fetching { url, offset }| {
                Ok(Self::Fetch { target: Target::parse(&url)?, offset: offset.unwrap_or_default() })
            }),
            SEARCH => serde_json::from_str(arguments).map_err(invalid).and_then(|Searching { query }| {
                let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
                match query.chars().count() {
                    1..=MOST_QUERY_CHARACTERS => Ok(Self::Search(query)),
                    _ => Err(format!("The query must have 1 to {MOST_QUERY_CHARACTERS} characters.")),
                }
            }),
            _ => return None,
        })
    }

    /// Holds all that would be sent, since a plain client shows nothing else.
    pub fn title(&self) -> String {
        match self {
            Self::Fetch { target, .. } => format!("Fetch {}", target.url()),
            Self::Search(query) => format!("Search the web for {query}"),
        }
    }

    pub fn subject(&self) -> String {
        match self {
            Self::Fetch { target, .. } => target.url().to_string(),
            Self::Search(query) => query.clone(),
        }
    }

    pub fn actions(&self) -> Vec<Action> {
        vec![match self {
            Self::Fetch { target, .. } => reaching(&target.host()),
            Self::Search(_) => Action::Use { capability: Capability::WebSearch, resource: String::new() },
        }]
    }
}

impl Agent {
    pub fn search_settings(&self) -> SearchSettings {
        belay_web::search_settings(&self.services.data_folder)
    }

    pub async fn save_search(&self, choice: SearchChoice) -> crate::Result<SearchSettings> {
        let data_folder = self.services.data_folder.clone();
        blocking(move || belay_web::save_search(&data_folder, choice)).await.map_err(Error::invalid)
    }
}

async fn search(passage: &mut Passage<'_>, query: &str, actions: &[Action]) -> Result<String, Refusal> {
    let service = Service::load(&passage.turn.session.services.data_folder)
        .and_then(|service| {
            service.ok_or_else(|| "No search service is set up. The user can choose one in Settings.".into())
        })
        .map_err(|problem| Box::new(passage.fail(problem)))?;
    passage.permit(actions).await?;
    let client = passage.turn.client.clone();
    let found = async {
        let key = match (service.key_from_environment(), service.key_account()) {
            (None, Some(account)) => client.key(&account).await?,
            (key, _) => key,
        };
        service.search(query, key.as_deref()).await
    };
    attempt(passage, async {
        found.await.map_err(|cause| format!("The search with {} failed. {cause}", service.label()))
    })
    .await
}

async fn fetch(passage: &mut Passage<'_>, mut target: Target, offset: usize) -> Result<String, Refusal> {
    let (mut fetch, first_host) = (Fetch::default(), target.host());
    let mut route = admit(passage, &mut fetch, &target).await?;
    let page = loop {
        let next = match attempt(passage, fetch.get(&target, &route)).await? {
            Fetched::Page(page) => break page,
            Fetched::Redirect(next) => next,
        };
        passage.view.title = format!("Fetch {} (redirected from {first_host})", next.url());
        passage.view.meta.subject = next.url().to_string();
        if target.stays_at(&next) {
            // The user has just answered for this server, but a new rule may deny it.
            passage.judge(&[reaching(&next.host())], false).await?;
        } else {
            // A hook that allowed the call saw only its first URL.
            passage.advice.take_if(|advice| matches!(advice, Advice::Allow));
            route = admit(passage, &mut fetch, &next).await?;
        }
        target = next;
    };
    let most_bytes = MOST_PART_BYTES.min(passage.turn.most_result_bytes() / 2);
    page.part(offset, most_bytes).map_err(|problem| Box::new(passage.fail(problem)))
}

/// Where a request for `target` may go.
async fn admit(passage: &mut Passage<'_>, fetch: &mut Fetch, target: &Target) -> Result<Route, Refusal> {
    let host = target.host();
    if let Some(route) = Route::evident(target).filter(|route| !route.private().is_empty()) {
        let warning = format!("{host} is a private address: this computer or its own network");
        return permit_by_name(passage, &[host], &warning).await.map(|()| route);
    }
    // A lookup already tells the name to whoever serves it, so it waits for the verdict.
    passage.permit(&[reaching(&host)]).await?;
    let route = attempt(passage, fetch.look_up(target)).await?;
    let private: Vec<_> = route.private().iter().map(ToString::to_string).collect();
    if route.is_unknown() {
        let warning = format!("only the proxy can look up {host}, so it may be a private address");
        permit_by_name(passage, &[host], &warning).await?;
    } else if !private.is_empty() {
        // Whoever owns a name can point it anywhere, also after it was allowed.
        let warning = format!("{host} leads to a private address, {}", private.join(", "));
        permit_by_name(passage, &[vec![host], private].concat(), &warning).await?;
    }
    Ok(route)
}

/// As `permit`, but only a rule that spells a host out stands in for the user.
async fn permit_by_name(passage: &mut Passage<'_>, hosts: &[String], warning: &str) -> Result<(), Refusal> {
    let actions: Vec<_> = hosts.iter().map(|host| reaching(host)).collect();
    let mut decision = passage.judge(&actions, false).await?;
    let rules = passage.turn.session.policy.rules().into_iter().map(|rule| rule.text);
    let named: Vec<_> = rules
        .filter(|rule| {
            (rule.effect, rule.capability) == (Effect::Allow, Capability::WebFetch) && rule.exclude.is_empty()
        })
        .flat_map(|rule| rule.patterns)
        .collect();
    let is_named = |host: &str| named.iter().any(|name| name.trim_end_matches('.').eq_ignore_ascii_case(host));
    hosts.iter().filter(|host| !is_named(host)).for_each(|host| ask_about(&mut decision, host));
    decision.reason = format!("Take care: {warning}. {}", decision.reason);

    let title = format!("{} - {warning}", passage.view.title);
    let title = std::mem::replace(&mut passage.view.title, title);
    passage.approve(&actions, &decision, None).await?;
    passage.view.title = title;
    Ok(())
}

fn ask_about(decision: &mut Decision, host: &str) {
    if decision.parts.iter().all(|part| part.resource != host) {
        // "Always" is offered for every part or for none.
        let offered = !host.contains('*') && decision.parts.iter().all(|part| !part.offers.is_empty());
        decision.parts.push(Part {
            verdict: Verdict::Ask,
            span: None,
            capability: Capability::WebFetch,
            resource: host.to_owned(),
            rule: None,
            explicit: false,
            secret: false,
            reason: format!("No rule names `{host}` itself."),
            offers: offered.then(|| host.to_owned()).into_iter().collect(),
        });
    }
    if decision.verdict == Verdict::Allow {
        (decision.verdict, decision.reason) = (Verdict::Ask, decision.parts[0].reason.clone());
    }
}

fn reaching(host: &str) -> Action {
    Action::Use { capability: Capability::WebFetch, resource: host.to_owned() }
}

/// Waits for the network, unless the turn is cancelled.
async fn attempt<T>(passage: &mut Passage<'_>, work: impl Future<Output = Result<T, String>>) -> Result<T, Refusal> {
    passage.show(CallState::Running);
    match passage.turn.cancel.clone().run_until_cancelled(work).await {
        Some(outcome) => outcome.map_err(|problem| Box::new(passage.fail(problem))),
        None => Err(Box::new(halted(passage.view.clone(), Halt::Interrupted, None))),
    }
}
