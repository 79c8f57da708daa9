//! The variables that a child gets: those of the user's terminal, and never a model key.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OnceCell;

use crate::sandbox::Wall;
use crate::{Sandbox, appimage, platform};

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// Nobody is there to page, edit or answer, so whatever would wait for that goes on or fails at once.
const UNATTENDED: &[(&str, &str)] = &[
    ("AWS_PAGER", ""),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("EDITOR", "false"),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PAGER", "cat"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GIT_EDITOR", "false"),
    ("GIT_PAGER", "cat"),
    ("GIT_SEQUENCE_EDITOR", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("MANPAGER", "cat"),
    ("PAGER", "cat"),
    ("PIP_NO_INPUT", "1"),
    ("PYTHONIOENCODING", "utf-8"),
    // Python would hold back what it prints to a pipe, and lose it at the time limit.
    ("PYTHONUNBUFFERED", "1"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("TERM", "dumb"),
    ("VISUAL", "false"),
];

/// The environment for commands, worked out once and shared by its clones.
#[derive(Clone)]
pub struct Environment(Arc<Inner>);

struct Inner {
    hidden: Vec<String>,
    inherited: Variables,
    complete: OnceCell<Variables>,
    wall: Option<Wall>,
}

impl Environment {
    /// The harness's own environment, less `hidden`, every `BELAY_` variable and an AppImage's. Starts no process.
    pub fn new(hidden: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::inheriting(std::env::vars_os(), hidden)
    }

    /// As [`Self::new`], had the harness been started with `variables`.
    pub fn inheriting(
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        hidden: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let hidden: Vec<String> = hidden.into_iter().map(Into::into).collect();
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        let mut inherited = variables.filter(|(name, _)| !is_hidden(name, &hidden)).collect();
        appimage::leave(&mut inherited);
        Self(Arc::new(Inner { hidden, inherited, complete: OnceCell::new(), wall: None }))
    }

    /// With no credentials, and `home` for a home. No child that gets it leaves `bounds`, though it has the network.
    ///
    /// Only Linux can do that. Starts no process.
    pub fn walled(&self, bounds: Sandbox, home: PathBuf) -> Self {
        let wall = Some(Wall::new(self.clone(), bounds, home));
        Self(Arc::new(Inner { hidden: Vec::new(), inherited: Variables::new(), complete: OnceCell::new(), wall }))
    }

    pub(crate) fn wall(&self) -> Option<&Wall> {
        self.0.wall.as_ref()
    }

    /// Asks the login shell now, if that is needed, so that the first command does not wait for it.
    pub fn prepare(&self) {
        if !self.0.complete.initialized() {
            let environment = self.clone();
            tokio::spawn(async move {
                environment.variables().await;
            });
        }
    }

    /// The `PATH` that commands get.
    pub async fn path(&self) -> String {
        let path = self.variables().await.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        path.map(|(_, value)| value.to_string_lossy().into_owned()).unwrap_or_default()
    }

    /// What turns another program's environment into one fit for a command. It can only empty a key, not remove it.
    pub(crate) fn overrides(&self) -> Vec<(String, String)> {
        // That program started the harness, so it has these too.
        let own = std::env::vars_os().map(|(name, _)| name).filter(|name| is_hidden(name, &[]));
        let own: Vec<String> = own.filter_map(|name| name.into_string().ok()).collect();
        let keys = self.0.hidden.iter().chain(&own).map(|name| (name.as_str(), ""));
        keys.chain(UNATTENDED.iter().copied()).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    pub(crate) async fn variables(&self) -> &Variables {
        match self.wall() {
            Some(wall) => self.0.complete.get_or_init(|| wall.variables()).await,
            None => self.own_variables().await,
        }
    }

    /// Those of an environment with no wall.
    pub(crate) async fn own_variables(&self) -> &Variables {
        let Inner { hidden, inherited, complete, .. } = &*self.0;
        let work_out = || async {
            let mut variables = inherited.clone();
            let terminal = platform::terminal_variables(inherited).await;
            variables.extend(terminal.into_iter().filter(|(name, _)| !is_hidden(name, hidden)));
            variables.extend(UNATTENDED.iter().map(|(name, value)| (name.into(), value.into())));
            variables
        };
        complete.get_or_init(work_out).await
    }
}

/// As much of `text` as a variable can hold on every system. A NUL would end it, and start an option of the sandbox.
pub(crate) fn variable_value(text: &str) -> String {
    text[..text.floor_char_boundary(32_000)].replace('\0', "")
}

/// Windows ignores the case of a variable's name.
fn is_hidden(name: &OsStr, hidden: &[String]) -> bool {
    name.to_ascii_uppercase().as_encoded_bytes().starts_with(b"BELAY_")
        || hidden.iter().any(|hidden| name.eq_ignore_ascii_case(hidden))
}
