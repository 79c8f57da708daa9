//! Two copies of a repository: the host's own, which talks to the server, and the clone that is worked in.
//!
//! Once the clone has its files, only a git behind the wall runs in it, and commits leave it as a bundle. So no hook,
//! filter, submodule or setting written there is ever read by a git that holds credentials.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_process::{Environment, Git, GitError};

use crate::access::Access;
use crate::{Repository, Result};

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const IDENTITY: [(&str, &str); 2] = [("user.name", "Belay"), ("user.email", "belay@localhost")];
const NEW: &[&str] = &["ls-files", "-z", "--others", "--exclude-standard"];

pub struct Workspace {
    /// The host's bare repository.
    pub own: PathBuf,
    pub clone: PathBuf,
    pub host: Environment,
    /// For all that runs in the clone.
    pub walled: Environment,
}

/// Where the work started.
pub struct Base {
    pub branch: String,
    pub commit: String,
}

/// The files that a commit would add or change. Those that it would delete are not named.
pub struct Uncommitted {
    pub tracked: Vec<Vec<u8>>,
    /// Neither tracked nor ignored.
    pub new: Vec<Vec<u8>>,
}

impl Workspace {
    /// Fetches `base`, or the default branch, and checks it out as `branch`. Both folders must exist, and be empty.
    pub async fn fill(&self, repository: &Repository, base: Option<&str>, branch: &str) -> Result<Base> {
        let url = repository.as_str();
        let failed = |error: GitError| format!("{url} could not be cloned. {}", explained(&error));
        let wanted = base.into_iter().flat_map(|base| ["--branch", base]);
        let fetch: Vec<_> = ["clone", "--quiet", "--bare", "--single-branch"]
            .into_iter()
            .chain(wanted)
            .chain(["--", url, "."])
            .collect();
        Access::read().await?.lend_to(self.outside(&self.own)).run(&fetch).await.map_err(failed)?;

        let own = self.outside(&self.own);
        let commit = own.run(&["rev-parse", "--verify", "HEAD"]).await.map_err(|_| format!("{url} has no commits."))?;
        let head = own.run(&["symbolic-ref", "HEAD"]).await;
        let head = head.map_err(|_| format!("{} is not a branch of {url}.", base.unwrap_or("HEAD")))?;

        // Through a hard link, a command could change the host's own copy.
        let (fresh, from) = (self.outside(&self.clone), self.own.to_string_lossy());
        fresh.run(&["clone", "--quiet", "--no-hardlinks", "--no-checkout", "--", &from, "."]).await.map_err(failed)?;
        fresh.run(&["config", "remote.origin.url", url]).await.map_err(failed)?;
        for (name, default) in IDENTITY {
            let value = own.run(&["config", "--default", default, "--get", name]).await.map_err(failed)?;
            fresh.run(&["config", "--", name, &value]).await.map_err(failed)?;
        }
        self.inside().run(&["checkout", "--quiet", "--force", "-b", branch]).await.map_err(failed)?;
        Ok(Base { branch: head.trim_start_matches("refs/heads/").to_owned(), commit })
    }

    pub async fn uncommitted(&self) -> Result<Uncommitted> {
        let diff = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=d"];
        let (unstaged, staged) = (self.names(&diff).await?, self.names(&[&diff[..], &["--cached"]].concat()).await?);
        Ok(Uncommitted { tracked: [unstaged, staged].concat(), new: self.names(NEW).await? })
    }

    /// Those of `names` that are repositories but no submodules. A commit would point at one, and hold none of it.
    pub async fn nested(&self, names: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let is_repository = |name: &&Vec<u8>| self.clone.join(&*String::from_utf8_lossy(name)).join(".git").exists();
        let mut nested: Vec<_> = names.iter().filter(is_repository).cloned().collect();
        if !nested.is_empty() {
            // It fails when there are none.
            let settings = self.names(&["config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$"]).await;
            let settings = settings.unwrap_or_default();
            nested.retain(|name| !settings.iter().any(|setting| setting.ends_with(&[b"\n", &name[..]].concat())));
        }
        nested
    }

    /// Git's list of what it ignores. An ignored folder is named in place of what it holds.
    pub async fn ignored(&self) -> Result<Vec<u8>> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        self.inside().bytes(&list).await.map_err(|error| error.message)
    }

    pub async fn tracked(&self) -> Result<Vec<Vec<u8>>> {
        self.names(&["ls-files", "-z"]).await
    }

    /// The files that are not as in `commit`, new ones included. Another repository is named in place of its files.
    pub async fn changed_since(&self, commit: &str) -> Result<Vec<Vec<u8>>> {
        let changed = self
            .names(&["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", commit, "--"])
            .await?;
        Ok([changed, self.names(NEW).await?].concat())
    }

    /// Commits all of `changes` that is not `withheld`, if that changes anything. Returns the clone's last commit.
    pub async fn commit(&self, changes: &Uncommitted, withheld: &BTreeSet<Vec<u8>>, message: &str) -> Result<String> {
        let new = changes.new.iter().filter(|name| !withheld.contains(*name));
        let (git, new) = (self.inside(), new.cloned().collect::<Vec<_>>().join(&0));
        let paths = |magic: &str| -> Vec<u8> {
            withheld.iter().flat_map(|name| [magic.as_bytes(), name, b"\0"].concat()).collect()
        };
        let (those, others) = (paths(":(literal)"), paths(":(exclude,literal)"));
        let committed = async {
            // A command may have staged them.
            if !withheld.is_empty() {
                git.clone()
                    .input(&those)
                    .run(&["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"])
                    .await?;
            }
            git.clone()
                .input(&others)
                .run(&["add", "--update", "--pathspec-from-file=-", "--pathspec-file-nul"])
                .await?;
            if !new.is_empty() {
                let add = ["--literal-pathspecs", "add", "--pathspec-from-file=-", "--pathspec-file-nul"];
                git.clone().input(&new).run(&add).await?;
            }
            if !git.bytes(&["diff", "--cached", "--name-only", "--ignore-submodules=none"]).await?.is_empty() {
                git.clone().input(message.as_bytes()).run(&["commit", "--quiet", "--file=-"]).await?;
            }
            git.run(&["rev-parse", "--verify", "HEAD"]).await
        };
        committed.await.map_err(|error| format!("The work could not be committed: {error}"))
    }

    /// Pushes the clone's commits since `base` to `branch`. Never forces.
    pub async fn push(&self, repository: &Repository, base: &str, branch: &str) -> Result<()> {
        let (own, target) = (self.outside(&self.own), format!("refs/heads/{branch}"));
        own.run(&["check-ref-format", &target]).await.map_err(|_| format!("{branch:?} cannot name a branch."))?;
        let commit = self.take_commits(base).await.map_err(|cause| format!("The commits cannot be read: {cause}"))?;
        let push = ["push", "--quiet", "--", repository.as_str(), &format!("{commit}:{target}")];
        let pushed = Access::read().await?.lend_to(own).run(&push).await;
        pushed.map(drop).map_err(|error| format!("The push to {branch} failed. {}", explained(&error)))
    }

    async fn take_commits(&self, base: &str) -> std::result::Result<String, Box<dyn std::error::Error + Send + Sync>> {
        const BUNDLE: &str = "outgoing.bundle";
        let mut file = tokio::fs::File::create(self.own.join(BUNDLE)).await?;
        self.inside().write_to(&["bundle", "create", "--quiet", "-", "HEAD", &format!("^{base}")], &mut file).await?;
        // Not `fetch`, which would follow a file that points to another repository.
        let heads = self.outside(&self.own).run(&["bundle", "unbundle", BUNDLE]).await?;
        tokio::fs::remove_file(self.own.join(BUNDLE)).await?;
        let commit =
            heads.strip_suffix(" HEAD").filter(|id| id.len() >= 40 && id.bytes().all(|b| b.is_ascii_hexdigit()));
        Ok(commit.ok_or("the bundle names no commit")?.to_owned())
    }

    async fn names(&self, listing: &[&str]) -> Result<Vec<Vec<u8>>> {
        let listed = self.inside().bytes(listing).await;
        let listed = listed.map_err(|error| format!("The clone's files cannot be listed: {error}"))?;
        Ok(listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(<[u8]>::to_vec).collect())
    }

    fn outside<'a>(&'a self, folder: &'a Path) -> Git<'a> {
        Git::new(&self.host, folder).limit(TIME_LIMIT).variable("LC_ALL", "C")
    }

    /// With no hooks: they would run what the agent wrote, with network and unasked.
    fn inside(&self) -> Git<'_> {
        Git::new(&self.walled, &self.clone)
            .limit(TIME_LIMIT)
            .variable("GIT_CONFIG_PARAMETERS", "'core.hooksPath=/dev/null' 'core.fsmonitor=false' 'gc.auto=0'")
    }
}

/// Git's words, less its hints, which speak of commands that the user cannot run here.
fn explained(error: &GitError) -> String {
    let lines = error.message.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("hint:"));
    let said = lines.map(|line| line.trim_start_matches("fatal: ")).collect::<Vec<_>>().join("\n");
    let advice = if said.contains("could not read Username") {
        "The host has no credentials for this server, or the repository does not exist.\n"
    } else if said.contains("Authentication failed") {
        "The server refused the host's credentials.\n"
    } else if said.contains("[rejected]") {
        "That branch has commits that this session lacks. Deliver to another branch.\n"
    } else {
        ""
    };
    format!("{advice}Git says: {said}")
}
