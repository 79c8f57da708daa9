//! Reads the command line, of this launch or of a later one that hands over to it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
Usage: belay-desktop [OPTIONS] [DIR]

Opens Belay, with a session on the project folder DIR if one is given.

Options:
  --safe-rendering  Draw without the graphics card, if the window stays blank (Linux)
  -h, --help        Print this help
  -V, --version     Print the version";

#[derive(Debug, PartialEq)]
pub struct Launch {
    /// Absolute, but not checked: the window says what is wrong with one.
    pub paths: Vec<PathBuf>,
    pub safe_rendering: bool,
}

#[derive(Debug, PartialEq)]
pub enum NoLaunch {
    Help,
    Version,
    Unknown(String),
}

impl Launch {
    pub fn parse(mut arguments: impl Iterator<Item = OsString>, cwd: &Path) -> Result<Self, NoLaunch> {
        let mut launch = Self { paths: Vec::new(), safe_rendering: false };
        for argument in arguments.by_ref() {
            match argument.to_string_lossy().as_ref() {
                "--" => break,
                "--safe-rendering" => launch.safe_rendering = true,
                "-h" | "--help" => return Err(NoLaunch::Help),
                "-V" | "--version" => return Err(NoLaunch::Version),
                option if option.starts_with('-') => return Err(NoLaunch::Unknown(option.to_owned())),
                _ => launch.paths.push(resolve(cwd, &argument)),
            }
        }
        launch.paths.extend(arguments.map(|argument| resolve(cwd, &argument)));
        Ok(launch)
    }
}

/// Collecting the components drops each `.` and a closing slash.
fn resolve(cwd: &Path, argument: &OsString) -> PathBuf {
    cwd.join(argument).components().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(arguments: &[&str]) -> Result<Launch, NoLaunch> {
        Launch::parse(arguments.iter().map(Into::into), Path::new("/home/me"))
    }

    #[test]
    fn paths_are_resolved_against_the_launching_folder() {
        let launch = parse(&[".", "code/app/", "--safe-rendering", "/srv/x", "--", "-odd"]).unwrap();
        let paths = ["/home/me", "/home/me/code/app", "/srv/x", "/home/me/-odd"].map(PathBuf::from).to_vec();
        assert_eq!(launch, Launch { paths, safe_rendering: true });
    }

    #[test]
    fn an_unknown_option_is_named() {
        assert_eq!(parse(&["--safe"]), Err(NoLaunch::Unknown("--safe".into())));
    }
}
