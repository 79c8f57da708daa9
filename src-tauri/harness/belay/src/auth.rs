//! `belay auth`: connections from a terminal. A secret comes from a hidden prompt or standard input, never an argument.

use std::error::Error;
use std::io::{BufRead, IsTerminal, Read, Write};

use belay_agent::Connections;
use belay_protocol::{Connection, ConnectionRef, ConnectionTest, Header, ProviderInfo, SavedConnection, Server};
use clap::{Args, Subcommand};
use futures::FutureExt;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAX_SECRET_BYTES: u64 = 16 << 10;

#[derive(Subcommand)]
pub enum Action {
    /// Show the connections and their models; * marks the default
    List,
    /// Set up a model by answering a few questions
    Login,
    /// Test a model and save it as the default. The key is asked for, or read from standard input
    Add(Box<New>),
    /// Send a tiny request to each model of a connection, or of all
    Test { name: Option<String> },
    /// Remove a connection and its keys, or one of its models
    Remove {
        name: String,
        #[arg(long)]
        model: Option<String>,
    },
}

#[derive(Args, Default)]
pub struct New {
    /// anthropic, openai, gemini, openrouter, azure, bedrock, ollama, lm-studio, llama-cpp, vllm or openai-compatible
    provider: String,
    /// Needed unless the server lists exactly one
    #[arg(long)]
    model: Option<String>,
    /// Up to and including /v1
    #[arg(long)]
    base_url: Option<String>,
    /// What to call the connection
    #[arg(long)]
    name: Option<String>,
    /// If neither the server nor the catalogue knows it, or to set Ollama's
    #[arg(long, value_name = "TOKENS")]
    context_window: Option<u64>,
    /// A header that is no secret
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// A header whose value is asked for after the key, and kept in the keychain
    #[arg(long, value_name = "NAME")]
    secret_header: Vec<String>,
    /// A PEM file of authorities to trust beside the system's
    #[arg(long, value_name = "FILE")]
    certificate_file: Option<String>,
    /// Do not ask for a key
    #[arg(long)]
    no_key: bool,
}

pub fn run(action: Option<Action>) -> Result<()> {
    let connections = Connections::new(belay_credentials::create_data_folder()?);
    let settings = connections.settings();
    if let Some(problem) = settings.problem {
        return Err(problem.into());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match action.unwrap_or(Action::List) {
        Action::List => list(&settings.connections, settings.default_choice.as_deref()),
        Action::Login => runtime.block_on(add(&connections, interview(&settings.providers)?, &settings.connections)),
        Action::Add(new) => runtime.block_on(add(&connections, *new, &settings.connections)),
        Action::Test { name } => runtime.block_on(test_all(&connections, &settings.connections, name.as_deref())),
        Action::Remove { name, model } => runtime.block_on(remove(&connections, ConnectionRef { name, model })),
    }
}

/// Whether there is no model at all, and nothing wrong with the settings that would explain it.
pub fn is_needed() -> bool {
    let settings = belay_credentials::create_data_folder().map(|folder| Connections::new(folder).settings());
    settings.is_ok_and(|settings| settings.problem.is_none() && settings.default_choice.is_none())
}

fn interview(providers: &[ProviderInfo]) -> Result<New> {
    if !std::io::stdin().is_terminal() {
        return Err("There is no terminal to ask on. Use: belay auth add PROVIDER".into());
    }
    say("Belay needs a model. Which provider or server is it on?")?;
    let provider = &providers[choose(&providers.iter().map(|provider| &*provider.label).collect::<Vec<_>>())?];
    let base_url = match &provider.base_url {
        Some(usual) => Some(ask(&format!("Base URL (Enter for {usual}):"))?).filter(|typed| !typed.is_empty()),
        None => Some(ask(&format!("Base URL, such as {}:", provider.example_url))?),
    };
    Ok(New { provider: provider.id.clone(), base_url, ..New::default() })
}

/// The index of the one that the user gives by its number or its name.
fn choose(names: &[&str]) -> Result<usize> {
    names.iter().zip(1..).try_for_each(|(name, number)| say(&format!("{number:>4}. {name}")))?;
    loop {
        let typed = ask("Number or name:")?;
        let by_number = typed.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let by_name = names.iter().position(|name| name.eq_ignore_ascii_case(&typed));
        if let Some(index) = by_name.or(by_number).filter(|index| *index < names.len()) {
            return Ok(index);
        }
    }
}

/// One line from the terminal.
pub fn ask(question: &str) -> std::io::Result<String> {
    write!(std::io::stderr(), "{question} ")?;
    let line = std::io::stdin().lines().next().ok_or_else(|| std::io::Error::other("No answer was given."))??;
    Ok(line.trim().to_owned())
}

fn list(all: &[SavedConnection], default: Option<&str>) -> Result<()> {
    if all.is_empty() {
        return say("No model is set up. Add one with `belay auth login`, or: belay auth add PROVIDER");
    }
    for saved in all {
        let key = if saved.uses_key { ", key in the keychain" } else { "" };
        let source = if saved.from_environment { ", from the environment" } else { "" };
        say(&format!("{} ({}, {}{key}{source})", saved.name, saved.provider, saved.base_url))?;
        for model in &saved.models {
            let mark = if default == Some(&model.choice) { '*' } else { ' ' };
            let window = model.context_window.map_or("window unknown".to_owned(), |tokens| format!("{tokens} tokens"));
            let price = model.price.map(|price| format!(", ${} in and ${} out per million", price.input, price.output));
            say(&format!("  {mark} {}: {window}{}", model.id, price.unwrap_or_default()))?;
        }
    }
    Ok(())
}

async fn add(connections: &Connections, new: New, all: &[SavedConnection]) -> Result<()> {
    let key = if new.no_key { None } else { secret("API key (Enter for none, or to keep the saved one)")? };
    let headers = headers(&new)?;
    let mut connection = Connection {
        provider: new.provider,
        base_url: new.base_url.unwrap_or_default(),
        name: new.name,
        headers: Some(headers.clone()).filter(|headers| !headers.is_empty()),
        certificate_file: new.certificate_file,
        ..Connection::default()
    };
    let trial = |model| ConnectionTest {
        provider: connection.provider.clone(),
        base_url: connection.base_url.clone(),
        key: key.clone(),
        model,
        headers: connection.headers.clone(),
        certificate_file: connection.certificate_file.clone(),
    };
    let model = match new.model {
        Some(model) => model,
        None => pick_model(&test(connections, trial(None)).await?)?,
    };
    let server = test(connections, trial(Some(model.clone()))).await?;
    let listed = server.models.iter().find(|listed| listed.id == model);
    let has_key = |saved: &SavedConnection| saved.uses_key && saved.base_url == server.base_url;
    connection.uses_key = key.is_some() || all.iter().any(has_key);
    connection.context_window = new.context_window.or(listed.and_then(|listed| listed.context_window));
    connection.price = listed.and_then(|listed| listed.price);
    connection.model = model.clone();
    Connections::check(&connection)?;

    if let Some(key) = &key {
        belay_credentials::set(&server.key_account, key).await?;
    }
    for header in headers {
        if let (Some(account), Some(value)) = (server.header_accounts.get(&header.name), header.value) {
            belay_credentials::set(account, &value).await?;
        }
    }
    connections.save(connection)?;
    say(&format!("{model} at {} answers, and is now the default.", server.base_url))
}

fn headers(new: &New) -> Result<Vec<Header>> {
    let mut headers = Vec::new();
    for line in &new.header {
        let (name, value) = line.split_once(':').ok_or("Give a header as \"NAME: VALUE\".")?;
        headers.push(Header { name: name.trim().to_owned(), value: Some(value.trim().to_owned()), secret: false });
    }
    for name in &new.secret_header {
        if name.contains(':') {
            return Err("Give --secret-header only the name. Its value is asked for.".into());
        }
        headers.push(Header { name: name.trim().to_owned(), value: secret(name)?, secret: true });
    }
    Ok(headers)
}

fn pick_model(server: &Server) -> Result<String> {
    let has_terminal = std::io::stdin().is_terminal();
    match &server.models[..] {
        [only] => Ok(only.id.clone()),
        [] if has_terminal => Ok(ask("The server lists no model. Its name:")?),
        [] => Err("The server lists no model. Name one with --model.".into()),
        many if has_terminal => Ok(many[choose(&many.iter().map(|model| &*model.id).collect::<Vec<_>>())?].id.clone()),
        many => {
            let ids: Vec<_> = many.iter().map(|model| model.id.escape_debug().to_string()).collect();
            Err(format!("Choose one of these with --model:\n{}", ids.join("\n")).into())
        }
    }
}

async fn test_all(connections: &Connections, all: &[SavedConnection], name: Option<&str>) -> Result<()> {
    let wanted = all.iter().filter(|saved| name.is_none_or(|name| saved.name.eq_ignore_ascii_case(name)));
    let (mut tested, mut failed) = (0, 0);
    for (saved, model) in wanted.flat_map(|saved| saved.models.iter().map(move |model| (saved, model))) {
        let trial = ConnectionTest {
            provider: saved.provider.clone(),
            base_url: saved.base_url.clone(),
            model: Some(model.id.clone()),
            headers: Some(saved.headers.clone()),
            certificate_file: saved.certificate_file.clone(),
            key: None,
        };
        let outcome = test(connections, trial).await;
        (tested, failed) = (tested + 1, failed + usize::from(outcome.is_err()));
        say(&format!("{}: {}", model.choice, outcome.map_or_else(|error| error.to_string(), |_| "ok".to_owned())))?;
    }
    match (tested, failed) {
        (0, _) => Err("There is no such connection. See: belay auth list".into()),
        (_, 0) => Ok(()),
        _ => Err(format!("{failed} of {tested} failed.").into()),
    }
}

async fn remove(connections: &Connections, wanted: ConnectionRef) -> Result<()> {
    let name = wanted.name.clone();
    let find = || {
        let mut all = connections.settings().connections.into_iter();
        all.find(|saved| !saved.from_environment && saved.name.eq_ignore_ascii_case(name.trim()))
    };
    // The keys go first: if the keychain is locked, the connection is still there to try again with.
    let is_all = |saved: &SavedConnection| {
        saved.models.iter().all(|model| wanted.model.as_ref().is_none_or(|id| *id == model.id))
    };
    for account in find().filter(is_all).map(|saved| saved.own_accounts).unwrap_or_default() {
        belay_credentials::delete(&account).await?;
    }
    connections.remove(wanted)?;
    say("Removed.")
}

async fn test(connections: &Connections, trial: ConnectionTest) -> Result<Server> {
    let keychain = |account: &str| {
        let account = account.to_owned();
        async move { belay_credentials::get(&account).await.map_err(|error| error.to_string()) }.boxed()
    };
    Ok(connections.test(trial, &keychain).await?)
}

/// One line that is not shown. `None` if it is blank.
pub fn secret(label: &str) -> Result<Option<String>> {
    let mut line = String::new();
    if std::io::stdin().is_terminal() {
        line = rpassword::prompt_password(format!("{label}: "))?;
    } else {
        std::io::stdin().lock().take(MAX_SECRET_BYTES).read_line(&mut line)?;
    }
    Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned()).filter(|line| !line.is_empty()))
}

/// Unlike `println!`, this does not panic when the reader has gone.
pub fn say(line: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", crate::chat::draw::harmless(line))?)
}
