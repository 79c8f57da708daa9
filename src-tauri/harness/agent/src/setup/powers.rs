//! Fetches, installs and removes Powers. Nothing of a Power runs before it is activated.

use std::path::{Path, PathBuf};

use belay_config::kiro::StagedPower;
use belay_process::{Environment, Git};
use belay_protocol::PowerPreview;

use super::trust::Runs;
use super::{Setup, report};
use crate::{Error, Result, blocking};

#[derive(Debug, PartialEq)]
struct Repository {
    url: String,
    branch: Option<String>,
    /// Empty for its root.
    folder: String,
}

impl Setup {
    /// Copies a Power from a folder or a git URL, and keeps the copy until it is installed or another is previewed.
    pub(super) async fn preview_power(&self, source: &str, environment: &Environment) -> Result<PowerPreview> {
        let (source, global) = (source.trim(), self.global()?.to_owned());
        let local = self
            .roots
            .home
            .as_ref()
            .zip(source.strip_prefix("~/"))
            .map_or_else(|| source.into(), |(home, rest)| home.join(rest));
        let scratch = tempfile::tempdir().map_err(Error::invalid)?;
        let folder = if local.is_absolute() {
            local
        } else {
            Repository::parse(source)?.fetch(scratch.path(), environment).await?
        };
        let staged = blocking(move || StagedPower::new(&folder, &global).inspect(|_| drop(scratch))).await;
        let staged = staged.map_err(|problem| match problem.file.is_absolute() {
            true => Error::invalid(format!("{source}: {}", problem.cause)),
            false => Error::invalid(format!("{source}: {problem}")),
        })?;
        let power = &staged.power;
        let runs =
            power.servers.iter().filter(|server| !server.disabled).map(|server| Runs::Server(server).item(false));
        let preview = PowerPreview {
            preview_id: crate::new_id(),
            name: power.name.clone(),
            description: power.description.clone(),
            keywords: power.keywords.clone(),
            guides: power.guides.iter().map(|guide| guide.name.clone()).collect(),
            runs: runs.map(|item| belay_protocol::TrustItem { path: "mcp.json".into(), ..item }).collect(),
            problems: staged.problems.iter().map(report::problem).collect(),
            replaces: power.folder.exists(),
        };
        *self.staged.lock() = Some((preview.preview_id.clone(), staged));
        Ok(preview)
    }

    pub(super) fn install_power(&self, preview_id: &str) -> Result<()> {
        let staged = self.staged.lock().take_if(|(id, _)| id == preview_id);
        let (_, staged) = staged.ok_or_else(|| Error::invalid("That preview has expired. Preview the Power again."))?;
        staged.install().map_err(Error::invalid)
    }

    pub(super) fn remove_power(&self, name: &str) -> Result<()> {
        let kiro = self.loaded().kiro;
        let power = kiro.powers.iter().rfind(|power| power.name == name);
        let power = power.ok_or_else(|| Error::invalid(format!("There is no Power {name:?}.")))?;
        power.remove(self.global()?).map_err(Error::invalid)
    }

    fn global(&self) -> Result<&Path> {
        self.roots.global.as_deref().ok_or_else(|| Error::invalid("There is no home folder to keep Powers in."))
    }
}

impl Repository {
    fn parse(source: &str) -> Result<Self> {
        if !["https://", "ssh://", "git@", "file://"].iter().any(|start| source.starts_with(start)) {
            return Err(Error::invalid(
                "Give a folder's absolute path, or a git URL that starts with https://, ssh:// or git@.",
            ));
        }
        if source
            .strip_prefix("https://")
            .and_then(|rest| rest.split('/').next())
            .is_some_and(|host| host.contains('@'))
        {
            return Err(Error::invalid(
                "Leave the name and key out of the URL. Git's credential helper supplies them.",
            ));
        }
        let source = source.trim_end_matches('/');
        let page = source.split_once("/-/tree/").or_else(|| source.split_once("/tree/"));
        let (url, rest) = page.unwrap_or((source, ""));
        let (branch, folder) = rest.split_once('/').unwrap_or((rest, ""));
        Ok(Self { url: url.into(), branch: page.map(|_| branch.into()), folder: folder.into() })
    }

    /// Returns the Power's folder, inside `scratch`.
    async fn fetch(self, scratch: &Path, environment: &Environment) -> Result<PathBuf> {
        let failed = |cause: String| Error::invalid(format!("{} cannot be fetched: {cause}", self.url));
        let name = self.url.rsplit(['/', ':']).next().unwrap_or_default().trim_end_matches(".git");
        let branch = self.branch.iter().flat_map(|branch| ["--branch", branch]);
        let clone: Vec<_> =
            ["clone", "--quiet", "--depth=1"].into_iter().chain(branch).chain(["--", &self.url, name]).collect();
        Git::new(environment, scratch).run(&clone).await.map_err(|error| failed(error.message))?;
        let real = |path: &Path| dunce::canonicalize(path).ok();
        let folder = real(&scratch.join(name).join(&self.folder))
            .filter(|folder| real(scratch).is_some_and(|top| folder.starts_with(top)));
        folder.ok_or_else(|| failed(format!("it has no folder {:?}", self.folder)))
    }
}
