//! Git's side of a worktree, with every way by which a repository could start a program turned off.

use std::path::{Path, PathBuf};

use belay_journal::Worktree;
use belay_process::{Environment, Git, GitError};
use belay_protocol::FailureCode;

use super::copy;
use crate::{Error, Result, blocking};

const UNIGNORED: &[&str] = &["--cached", "--others"];
const IGNORED: &[&str] = &["--others", "--ignored", "--directory"];

pub struct Repository<'a> {
    environment: &'a Environment,
    pub top: PathBuf,
    /// The project's folder, from `top`.
    pub inside: PathBuf,
}

impl<'a> Repository<'a> {
    /// Fails, with the reason, if the project cannot have a worktree.
    pub async fn around(environment: &'a Environment, project: &Path) -> Result<Self> {
        let refuse = |why: &str| Error::new(FailureCode::Folder, format!("A worktree needs {why}."));
        let top = project.ancestors().find(|folder| folder.join(".git").exists());
        let top = top.ok_or_else(|| refuse("a git repository, and this project is not in one"))?;
        // One for dotfiles, whose untracked files are all that the user has.
        if std::env::home_dir()
            .and_then(|home| dunce::canonicalize(home).ok())
            .is_some_and(|home| home.starts_with(top))
        {
            return Err(refuse("a repository narrower than your home folder"));
        }
        match Git::new(environment, top).run(&["rev-parse", "--verify", "--quiet", "HEAD"]).await {
            Ok(_) => Ok(Self { environment, top: top.into(), inside: project.strip_prefix(top).unwrap_or(top).into() }),
            Err(GitError { code: Some(1), .. }) => Err(refuse("a commit to start from, and this repository has none")),
            Err(error) => Err(failed(error)),
        }
    }

    /// Its files are copies of the project's, not a checkout: uncommitted work comes along, and no filter runs.
    pub async fn add(&self, worktree: &Worktree) -> Result<()> {
        let (git, Worktree { top, folder, branch, .. }) = (inert(self.environment, &self.top).await, worktree);
        if git.run(&["check-ignore", "-q", &format!("./{}", self.inside.display())]).await.is_ok()
            && self.inside != Path::new("")
        {
            return Err(Error::new(
                FailureCode::Folder,
                "The repository around this project ignores it, so its worktree would be empty.",
            ));
        }
        let files = list(&git, UNIGNORED).await?;
        let ignored = list(&git, IGNORED).await?;
        git.run(&["worktree", "add", "--no-checkout", "-b", branch, top, "HEAD"]).await.map_err(failed)?;
        let (from, to, inside) = (self.top.clone(), PathBuf::from(top), self.inside.clone());
        blocking(move || copy::project(&from, &to, &inside, &files, &ignored)).await?;
        std::fs::create_dir_all(folder).map_err(super::failure_at(Path::new(folder)))?;
        let git = inert(self.environment, Path::new(top)).await;
        git.run(&["read-tree", "HEAD"]).await.map_err(failed)?;
        // Or git would take all that a sparse checkout leaves out for deleted.
        if git.run(&["config", "--bool", "core.sparseCheckout"]).await.is_ok_and(|on| on == "true") {
            git.run(&["sparse-checkout", "reapply"]).await.map_err(failed)?;
        }
        // Only for speed: in the sandbox, git cannot save what it learns of the files.
        _ = git.run(&["update-index", "-q", "--ignore-submodules", "--refresh"]).await;
        Ok(())
    }

    pub async fn repair(&self, worktree: &Worktree) -> Result<()> {
        let git = inert(self.environment, &self.top).await;
        git.run(&["worktree", "repair", &worktree.top]).await.map(drop).map_err(failed)
    }

    /// Git refuses to delete a branch that has commits of its own, so that one stays.
    pub async fn remove(&self, worktree: &Worktree) {
        let git = inert(self.environment, &self.top).await;
        let (mut deletion, detached) =
            (vec!["branch", "-d", &worktree.branch], format!("{}-detached", worktree.branch));
        // Only the worktree's own HEAD leads to the commits that were made while it was detached.
        let own = inert(self.environment, Path::new(&worktree.top)).await;
        if let Err(GitError { code: Some(1), .. }) = own.run(&["symbolic-ref", "--quiet", "HEAD"]).await
            && own.run(&["branch", &detached, "HEAD"]).await.is_ok()
        {
            deletion.push(&detached);
        }
        for command in [&["worktree", "remove", "--force", &worktree.top][..], &deletion] {
            if let Err(error) = git.run(command).await {
                tracing::info!(worktree = worktree.top, "{error}");
            }
        }
    }
}

/// Git's lists of a worktree's files, from its top. An ignored folder is named in place of what it holds.
#[derive(Default)]
pub struct Files {
    /// With all that the last commit has. Empty if the project is the whole worktree, since checkpoints see it all.
    pub unignored: Vec<u8>,
    pub ignored: Vec<u8>,
}

pub async fn files(environment: &Environment, Worktree { top, folder, .. }: &Worktree) -> Result<Files> {
    if !Path::new(top).exists() {
        return Ok(Files::default());
    }
    let git = inert(environment, Path::new(top)).await;
    let ignored = list(&git, IGNORED).await;
    if top == folder {
        // Without its repository the work can still be brought back, and only more counts as work.
        return Ok(Files { ignored: ignored.unwrap_or_default(), ..Files::default() });
    }
    // It fails on a branch that has no commit yet.
    let committed = git.bytes(&["ls-tree", "-z", "-r", "--name-only", "HEAD"]).await.unwrap_or_default();
    Ok(Files { unignored: [committed, list(&git, UNIGNORED).await?].concat(), ignored: ignored? })
}

async fn list(git: &Git<'_>, which: &[&str]) -> Result<Vec<u8>> {
    git.bytes(&[&["ls-files", "-z", "--exclude-standard"], which].concat()).await.map_err(failed)
}

async fn inert<'a>(environment: &'a Environment, folder: &'a Path) -> Git<'a> {
    let git = Git::new(environment, folder).variable("GIT_NO_LAZY_FETCH", "1");
    let running = r"^(filter\..*\.(clean|smudge|process|required)|hook\..*\.command)$";
    // It fails when there are none.
    let keys = git.run(&["config", "-z", "--name-only", "--get-regexp", running]).await.unwrap_or_default();
    let off = keys.split_terminator('\0').map(|key| (key, if key.starts_with("hook.") { "true" } else { "" }));
    let settings: Vec<_> = off.chain([("core.hooksPath", "/dev/null"), ("core.fsmonitor", "")]).collect();
    settings.iter().enumerate().fold(
        git.variable("GIT_CONFIG_COUNT", settings.len().to_string()),
        |git, (n, (key, value))| {
            git.variable(format!("GIT_CONFIG_KEY_{n}"), *key).variable(format!("GIT_CONFIG_VALUE_{n}"), *value)
        },
    )
}

fn failed(error: GitError) -> Error {
    Error::new(FailureCode::Folder, format!("Git failed: {error}"))
}
