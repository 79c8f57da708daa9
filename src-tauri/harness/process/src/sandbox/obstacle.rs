//! Guesses from a command's output whether the sandbox was in its way. A guess only ever leads to a question.

use std::fmt;
use std::path::Path;

use super::Sandbox;
use crate::Ending;

/// What programs print, in lower case, when a name does not resolve or no route leads out.
const NO_NETWORK: &[&str] = &[
    "could not resolve host",
    "couldn't resolve host",
    "dns error",
    "eai_again",
    "enetunreach",
    "getaddrinfo enotfound",
    "name or service not known",
    "network is unreachable",
    "nodename nor servname",
    "no such host",
    "nu1301",
    "temporary failure in name resolution",
    "temporary failure resolving",
    "unable to resolve host",
    "unknownhostexception",
    ":53: read: connection refused",
];
/// Sockets of services, which are out of reach like the network.
const NO_SERVICE: &[&str] =
    &["connect to the docker", "could not open a connection to your authentication agent", "failed to connect to bus"];
/// A read-only path is also busy to whoever would remove or rename it.
const NOT_WRITABLE: &[&str] = if cfg!(target_os = "macos") {
    &["operation not permitted", "eperm"]
} else {
    &[
        "read-only file system",
        "erofs",
        "device or resource busy",
        "ebusy",
        "readonly database",
        "could not write index",
    ]
};
const REFUSED: &[&str] = &["connection refused", "econnrefused", "couldn't connect to server", "could not connect"];
const COMPLAINTS: &[&str] = &["cannot", "could not", "denied", "error", "invalid", "missing", "no such", "not found"];

/// Why a command probably failed inside the sandbox and might succeed outside. `Display` gives a phrase for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Network,
    ReadOnly,
    Hidden,
    /// The sandbox could not be built, so the command did not run.
    Setup,
}

impl Obstacle {
    /// A sentence for the model.
    pub fn note(self) -> &'static str {
        match self {
            Self::Network => "It ran in the sandbox, which reaches no network and none of this computer's services.",
            Self::ReadOnly => {
                "It ran in the sandbox, where only the project and $TMPDIR can be written, \
                 and .git, protected paths and git-ignored data are read-only."
            }
            Self::Hidden => {
                "It ran in the sandbox, where secret and ignored files cannot be read, \
                 nor the user's files outside the project."
            }
            Self::Setup => "The sandbox could not be set up, so the command did not run.",
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Network => "it seems to need the network",
            Self::ReadOnly => "it tried to change something that the sandbox keeps read-only",
            Self::Hidden => "it seems to need a file that the sandbox hides",
            Self::Setup => "the sandbox could not be set up",
        })
    }
}

/// The obstacle, if a failure points to one. What is too weak for that, but could mislead, is remarked on in `output`.
pub(crate) fn explain(sandbox: &Sandbox, line: &str, ending: Ending, output: &mut String) -> Option<Obstacle> {
    let lower = output.to_lowercase();
    let failed = !matches!(ending, Ending::Exited(0) | Ending::Cancelled | Ending::Running);
    let guessed = || guess(sandbox, &lower).or_else(|| names_veiled(sandbox, output).then_some(Obstacle::Hidden));
    let obstacle = failed.then(guessed).flatten();
    if obstacle.is_none() {
        let remark = if let Some(name) = hidden_names(sandbox).find(|name| names(line, name) || names(output, name)) {
            format!("The sandbox hides {name}: it looks empty or unreadable here, but is unchanged.")
        } else if let Some(hinted @ (Obstacle::Network | Obstacle::ReadOnly)) = guess(sandbox, &lower) {
            // A pipe hides the failure of all but its last command.
            format!("{} If that was in its way, set outside_sandbox.", hinted.note())
        } else if failed && says(&lower, REFUSED) {
            "Servers that were started outside the sandbox cannot be reached from inside it.".into()
        } else {
            return None;
        };
        *output = format!("{}\n[{remark}]", output.trim_end()).trim_start_matches('\n').into();
    }
    obstacle
}

fn guess(sandbox: &Sandbox, output: &str) -> Option<Obstacle> {
    let complaints: Vec<_> = output.lines().filter(|line| says(line, COMPLAINTS)).collect();
    let complained_of = |name: &str| complaints.iter().any(|line| names(line, &name.to_lowercase()));
    if ["bwrap: ", "nsenter: ", "sandbox-exec: "].iter().any(|program| output.starts_with(program)) {
        Some(Obstacle::Setup)
    } else if says(output, NO_NETWORK) || says(output, NO_SERVICE) {
        Some(Obstacle::Network)
    } else if says(output, NOT_WRITABLE) {
        Some(Obstacle::ReadOnly)
    } else {
        hidden_names(sandbox).any(complained_of).then_some(Obstacle::Hidden)
    }
}

/// Whether the end of the output names a file that exists, but not for the command.
fn names_veiled(sandbox: &Sandbox, output: &str) -> bool {
    const MOST_PATHS: usize = 200;
    let words = output.rsplit(|letter: char| letter.is_whitespace() || "'\"`‘’():,".contains(letter));
    let paths = words.filter(|word| word.starts_with('/') || word.starts_with("../")).take(MOST_PATHS);
    paths.flat_map(|path| sandbox.project.join(path).canonicalize()).any(|path| sandbox.veils(&path))
}

/// The project's hidden paths as a command in its root would write them.
fn hidden_names(sandbox: &Sandbox) -> impl Iterator<Item = &str> {
    let inside = sandbox.hidden.iter().filter_map(|path| path.strip_prefix(&sandbox.project).ok());
    inside.filter_map(Path::to_str).filter(|name| !name.is_empty())
}

fn says(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// `process.env` does not name `.env`, and the word "private" does not name a folder.
fn names(text: &str, name: &str) -> bool {
    let in_name = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    text.match_indices(name).any(|(start, _)| {
        let after = &text[start + name.len()..];
        let like_path = name.contains(['.', '/']) || after.starts_with('/');
        like_path && !text[..start].ends_with(in_name) && !after.starts_with(in_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_that_points_to_the_sandbox_is_an_obstacle() {
        let sandbox =
            Sandbox { project: "/p".into(), hidden: vec!["/p/.env".into(), "/p/private".into()], ..Sandbox::default() };
        let guess = |code, output: &str| explain(&sandbox, "make", Ending::Exited(code), &mut output.into());
        assert_eq!(guess(6, "curl: (6) Could not resolve host: a.test"), Some(Obstacle::Network));
        assert_eq!(guess(1, "npm error code EAI_AGAIN"), Some(Obstacle::Network));
        assert_eq!(guess(1, "cat: private/a: No such file or directory"), Some(Obstacle::Hidden));
        assert_eq!(guess(0, "errors.md: Could not resolve host"), None);
        assert_eq!(guess(1, "error: field is private\nTypeError: process.env is undefined"), None);
        assert_eq!(guess(7, "curl: (7) Failed to connect to localhost: Connection refused"), None);
    }
}
