//! A real `belay serve` with a home of its own, which can be stopped, killed and started again at the same address.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::Forge;

pub struct Host {
    pub address: String,
    pub home: PathBuf,
    /// They hold from the next start.
    pub variables: BTreeMap<&'static str, String>,
    program: PathBuf,
    process: Option<Child>,
    _scratch: TempDir,
}

impl Host {
    pub const TOKEN: &str = "host-token-0b7e31c6a94d52f8c1d2e3f4a5b6c7d8";
    pub const MODEL_KEY: &str = "sk-model-77c01d5e9ab34f62";

    /// `model` is the base URL of a server that has a model named `scripted-model`. Call [`Self::start`] next.
    pub fn new(program: &Path, forge: &Forge, model: &str) -> Self {
        let scratch = TempDir::new().expect("a temporary folder can be made");
        let home = scratch.path().canonicalize().expect("it is there");
        std::fs::write(home.join("token"), Self::TOKEN).expect("the temporary folder is writable");
        let variables = [
            ("PATH", std::env::var("PATH").unwrap_or_default()),
            ("HOME", home.display().to_string()),
            ("BELAY_HOME", home.join("data").display().to_string()),
            ("BELAY_PROVIDER", "openai-compatible".into()),
            ("BELAY_BASE_URL", model.into()),
            ("BELAY_MODEL", "scripted-model".into()),
            ("BELAY_API_KEY", Self::MODEL_KEY.into()),
            ("BELAY_GIT_SERVER", forge.origin().into()),
            ("BELAY_GIT_TOKEN", crate::TOKEN.into()),
            ("BELAY_GITHUB_API", format!("{}/api/v3", forge.origin())),
        ];
        let address = "http://127.0.0.1:0".into();
        Self { address, home, variables: variables.into(), program: program.into(), process: None, _scratch: scratch }
    }

    /// Returns once it listens.
    pub fn start(&mut self) {
        let mut serve = Command::new(&self.program);
        serve.args(["serve", "--token-file", "token", "--listen", self.address.trim_start_matches("http://")]);
        serve.current_dir(&self.home).env_clear().envs(&self.variables).stdin(Stdio::null()).stdout(Stdio::piped());
        let process = self.process.insert(serve.spawn().expect("belay is built"));
        let link = BufReader::new(process.stdout.as_mut().expect("it is piped")).lines().next();
        self.address = link.and_then(Result::ok).expect("it prints its link").trim_end_matches('/').to_owned();
    }

    /// With `TERM` as a service manager would, or with `KILL`.
    pub fn stop(&mut self, signal: &str) {
        if let Some(mut process) = self.process.take() {
            _ = Command::new("sh").args(["-c", &format!("kill -{signal} {}", process.id())]).status();
            _ = process.wait();
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop("KILL");
    }
}
