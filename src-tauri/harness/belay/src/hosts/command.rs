//! `belay hosts`. A token comes from a hidden prompt or standard input, never an argument.

use std::error::Error;

use belay_protocol::NewHost;
use clap::Subcommand;

use crate::auth::{say, secret};

#[derive(Subcommand)]
pub enum Action {
    /// Show the hosts
    List,
    /// Try a host's token and keep it in the keychain. It is asked for, or read from standard input
    Add {
        /// Where `belay serve` answers, such as https://belay.example.com
        address: String,
        /// What to call it, in place of the name in the address
        #[arg(long)]
        name: Option<String>,
        /// State that a tunnel encrypts the way to this http:// address
        #[arg(long)]
        tunnel: bool,
    },
    /// Forget a host and its token. Its sessions stay on it
    Remove { name: String },
}

pub fn run(action: Option<Action>) -> Result<(), Box<dyn Error>> {
    belay_credentials::create_data_folder()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match action.unwrap_or(Action::List) {
        Action::List => match &super::list()?[..] {
            [] => say("There is no host. Add one with: belay hosts add ADDRESS"),
            hosts => hosts.iter().try_for_each(|host| say(&format!("{}  {}", host.name, host.address))),
        },
        Action::Add { address, name, tunnel } => {
            let token = secret("The host's token")?.unwrap_or_default();
            let new = NewHost { address, name: name.unwrap_or_default(), token, tunnel };
            let host = runtime.block_on(super::add(&new))?;
            if let Err(problem) = runtime.block_on(belay_credentials::set(&host.account, &new.token)) {
                let problem = problem.to_string().replace("BELAY_API_KEY", "BELAY_HOST and BELAY_HOST_TOKEN");
                return Err(format!("{} is added, but its token is not kept. {problem}", host.name).into());
            }
            say(&format!("Added {0}. Start a session there with: belay chat --host {0} --repo URL", host.name))
        }
        Action::Remove { name } => {
            let host = super::find(&name)?;
            super::remove(&name)?;
            runtime.block_on(belay_credentials::delete(&host.account))?;
            say("Removed.")
        }
    }
}
