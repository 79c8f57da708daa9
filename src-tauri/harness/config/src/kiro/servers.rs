//! MCP servers as they are configured. `${VAR}` is left as written, so that no value of the environment is held here.

use std::collections::BTreeMap;
use std::time::Duration;

use super::files::Files;
use super::node::{Fault, Node};
use super::{Found, Origin};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpServer {
    pub name: String,
    pub origin: Origin,
    pub transport: Transport,
    pub disabled: bool,
    /// Tool names, or `*`.
    pub auto_approve: Vec<String>,
    pub disabled_tools: Vec<String>,
    /// For connecting.
    pub timeout: Duration,
    pub request_timeout: Duration,
    /// `versionNegotiation` is `legacy`.
    pub legacy_protocol: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String>, cwd: Option<String> },
    Http { url: String, headers: BTreeMap<String, String>, oauth: OAuth, sse: bool },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OAuth {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_metadata_url: Option<String>,
    pub redirect_uri: Option<String>,
    pub scopes: Option<Vec<String>>,
}

impl McpServer {
    pub fn new(name: String, origin: Origin, transport: Transport) -> Self {
        Self {
            name,
            origin,
            transport,
            disabled: false,
            auto_approve: Vec::new(),
            disabled_tools: Vec::new(),
            timeout: Duration::from_secs(60),
            request_timeout: Duration::from_secs(120),
            legacy_protocol: false,
        }
    }

    pub fn approves(&self, tool: &str) -> bool {
        self.auto_approve.iter().any(|name| name == "*" || name == tool)
    }

    pub fn hides(&self, tool: &str) -> bool {
        self.disabled_tools.iter().any(|name| name == "*" || name == tool)
    }

    /// Whether a connection made for one will do for the other.
    pub fn same_launch(&self, other: &Self) -> bool {
        self.transport == other.transport && self.legacy_protocol == other.legacy_protocol
    }

    /// Its command line, quoted as for a shell, or its address.
    pub fn line(&self) -> String {
        match &self.transport {
            Transport::Http { url, .. } => url.clone(),
            Transport::Stdio { command, args, .. } => {
                let is_plain =
                    |word: &str| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "'\"".contains(c));
                let quoted = |word: &String| {
                    if is_plain(word) { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
                };
                [command].into_iter().chain(args).map(quoted).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

pub(super) fn in_file(files: &mut Files<'_>, file: &Found, document: &Node) -> Vec<McpServer> {
    let servers = document.any(&["mcpServers", "servers"]);
    let is_other = |(key, _): &(String, Node)| !["mcpServers", "powers", "$schema"].contains(&&**key);
    if servers.is_none() && (document.fields().iter().any(is_other) || !document.is_map() && !document.is_null()) {
        files.report(&file.path, Some(document.line), "it has no `mcpServers`");
    }
    servers.map(|servers| in_map(files, file, servers)).unwrap_or_default()
}

pub(super) fn in_map(files: &mut Files<'_>, file: &Found, map: &Node) -> Vec<McpServer> {
    if !map.is_map() && !map.items().is_empty() {
        files.report(&file.path, Some(map.line), "`mcpServers` must map each server's name to its settings");
    }
    let servers = map.fields().iter().filter_map(|(name, entry)| {
        let server = read(name, entry, file.origin(Some(entry.line)));
        files.keep(file, server.map_err(|fault| fault.costing(format_args!("the server {name:?} is skipped"))))
    });
    servers.collect()
}

pub(super) fn read(name: &str, entry: &Node, origin: Origin) -> Result<McpServer, Fault> {
    if name.trim().is_empty() {
        return Err(entry.fault("it has no name"));
    }
    let disabled = entry.flag_of("disabled")? == Some(true) || entry.flag_of("enabled")? == Some(false);
    let transport = match transport(entry) {
        // `{"disabled": true}` alone switches off the global server of that name.
        Err(_) if disabled => {
            Transport::Stdio { command: String::new(), args: Vec::new(), env: BTreeMap::new(), cwd: None }
        }
        transport => transport?,
    };
    let usual = McpServer::new(name.into(), origin, transport);
    Ok(McpServer {
        disabled,
        auto_approve: entry.names_of("autoApprove")?,
        disabled_tools: entry.names_of("disabledTools")?,
        timeout: time_limit(entry, "timeout")?.unwrap_or(usual.timeout),
        request_timeout: time_limit(entry, "requestTimeout")?.unwrap_or(usual.request_timeout),
        legacy_protocol: entry.text_of("versionNegotiation").is_some_and(|kind| kind.eq_ignore_ascii_case("legacy")),
        ..usual
    })
}

fn transport(entry: &Node) -> Result<Transport, Fault> {
    if let Some(command) = entry.text_of("command") {
        let (args, env) = (entry.list_of("args")?, entry.map_of("env")?);
        return Ok(Transport::Stdio { command, args, env, cwd: entry.text_of("cwd") });
    }
    let url = entry.text_of("url").ok_or_else(|| entry.fault("it has neither a `command` nor a `url`"))?;
    let none = Node::default();
    let oauth = entry.get("oauth").unwrap_or(&none);
    let scopes = [oauth, entry].into_iter().find(|holder| holder.get("oauthScopes").is_some());
    let oauth = OAuth {
        client_id: oauth.text_of("clientId"),
        client_secret: oauth.text_of("clientSecret"),
        client_metadata_url: oauth.text_of("clientMetadataUrl"),
        redirect_uri: oauth.text_of("redirectUri"),
        scopes: scopes.map(|holder| holder.names_of("oauthScopes")).transpose()?,
    };
    let sse = entry.text_of("type").is_some_and(|kind| kind.eq_ignore_ascii_case("sse"));
    Ok(Transport::Http { url, headers: entry.map_of("headers")?, oauth, sse })
}

/// Milliseconds. Entries copied from other programs give seconds, and no server starts in 120 ms.
fn time_limit(entry: &Node, key: &str) -> Result<Option<Duration>, Fault> {
    let limit = entry.duration_of(key, Duration::from_millis(1))?.filter(|limit| !limit.is_zero());
    Ok(limit.map(|limit| if limit <= Duration::from_millis(120) { limit * 1000 } else { limit }))
}
