//! `belay check`: prints a project's setup and what is wrong in it. Runs nothing.

use std::error::Error;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use belay_protocol::{SetupItem, SetupReport, SetupState, TrustState};
use serde_json::json;

pub fn run(folder: &Path, as_json: bool) -> Result<(), Box<dyn Error>> {
    let report = belay_agent::check_setup(folder, &belay_credentials::data_folder()?)?;
    let text = if as_json { format!("{:#}\n", lists(&report)) } else { in_words(&report) };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Every value is a list of objects with a `path`.
fn lists(report: &SetupReport) -> serde_json::Value {
    json!({
        "steering": report.steering,
        "skills": report.skills,
        "prompts": report.prompts,
        "agents": report.agents,
        "hooks": report.hooks,
        "mcpServers": report.mcp_servers,
        "powers": report.powers,
        "specs": report.specs,
        "trust": report.trust.items,
        "problems": report.problems,
    })
}

fn in_words(report: &SetupReport) -> String {
    let inside = format!("{}{MAIN_SEPARATOR}", report.project);
    let place = |path: &str, line: Option<u32>| {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", path.strip_prefix(&inside).unwrap_or(path))
    };
    let hooks: Vec<SetupItem> = report.hooks.iter().map(|hook| hook.item.clone()).collect();
    let sections = [
        ("Steering", &report.steering),
        ("Skills", &report.skills),
        ("Saved prompts", &report.prompts),
        ("Agents", &report.agents),
        ("Hooks", &hooks),
        ("MCP servers", &report.mcp_servers),
        ("Powers", &report.powers),
        ("Specs", &report.specs),
    ];
    let mut lines = Vec::new();
    for (title, items) in sections.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(title.to_owned());
        for item in items {
            lines.push(format!("  {:<9}  {}  ({})", state(item.state), item.name, place(&item.path, item.line)));
            lines.push(format!("{:13}{}.{}", "", item.why, cost(item)));
            lines.extend(item.runs.iter().flat_map(|runs| runs.lines()).map(|line| format!("{:13}> {line}", "")));
        }
        lines.push(String::new());
    }
    if lines.is_empty() {
        lines.push(format!("Nothing was loaded for {}.", report.project));
    } else {
        lines.push(format!("The setup adds about {} tokens to each request.", report.tokens));
    }
    let untrusted = belay_agent::trust_in_words(&report.trust).replace(&format!("({inside}"), "(");
    match report.trust.state {
        TrustState::NotNeeded => {}
        TrustState::Trusted => lines.push("You have trusted what this project runs.".into()),
        TrustState::Undecided => lines.push(format!("\nBelay will ask before it uses these:\n{untrusted}\n")),
        TrustState::Declined => lines.push(format!("\nYou have declined these:\n{untrusted}\n")),
    }
    lines.push(if report.problems.is_empty() { "No problems." } else { "Problems" }.into());
    lines.extend(
        report.problems.iter().map(|problem| format!("  {}: {}", place(&problem.path, problem.line), problem.cause)),
    );
    // A project's text must not drive the terminal.
    (lines.join("\n") + "\n").replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

fn state(state: SetupState) -> &'static str {
    match state {
        SetupState::Active => "active",
        SetupState::OnDemand => "on demand",
        SetupState::Untrusted => "untrusted",
        SetupState::Disabled => "off",
        SetupState::Replaced => "replaced",
    }
}

fn cost(item: &SetupItem) -> String {
    match (item.tokens, item.tokens_on_use) {
        (0, 0) => String::new(),
        (always, 0) => format!(" About {always} tokens."),
        (0, on_use) => format!(" About {on_use} tokens when used."),
        (always, on_use) => format!(" About {always} tokens, and {on_use} when used."),
    }
}
