//! Starts a local server's process. The project supplies the program only if the entry names it by a path.

use std::collections::BTreeMap;
use std::path::PathBuf;

use belay_process::{Ending, Program};

use crate::blocking;
use crate::variables::Variables;

pub async fn program(
    variables: &Variables,
    command: &str,
    args: &[String],
    env: &BTreeMap<String, String>,
    cwd: Option<&str>,
) -> Result<Program, String> {
    let command = variables.expand(command).await?;
    let mut arguments = Vec::new();
    for argument in args {
        arguments.push(variables.expand(argument).await?);
    }
    let mut added = BTreeMap::new();
    for (name, value) in env {
        added.insert(name.clone(), variables.expand(value).await?);
    }
    let folder = variables.expand_optional(cwd).await?.map_or(variables.root.clone(), |cwd| variables.root.join(cwd));
    let search = match added.get("PATH") {
        Some(search) => search.clone(),
        None => variables.environment.path().await,
    };
    blocking(move || {
        if !folder.is_dir() {
            return Err(format!("Its folder {} does not exist.", folder.display()));
        }
        let search = std::env::join_paths(std::env::split_paths(&search).filter(|folder| folder.is_absolute())).ok();
        let path = which::which_in(at_home(&command), search, &folder).map_err(|_| not_found(&command))?;
        Ok(Program { path, arguments, variables: added, folder })
    })
    .await
}

pub fn ended(ending: std::io::Result<Ending>) -> String {
    match ending {
        Ok(Ending::Exited(code)) => format!("It exited with code {code}."),
        Ok(Ending::Signalled(signal)) => format!("It was ended by signal {signal}."),
        _ => "It stopped.".to_owned(),
    }
}

/// No shell is there to expand a `~`.
fn at_home(command: &str) -> PathBuf {
    command.strip_prefix("~/").zip(std::env::home_dir()).map_or(command.into(), |(rest, home)| home.join(rest))
}

fn not_found(command: &str) -> String {
    let advice =
        if command.contains(' ') { "Its arguments belong in \"args\"" } else { "Install it, or give its full path" };
    format!("No program {command:?} was found. {advice}.")
}
