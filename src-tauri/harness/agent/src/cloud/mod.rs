//! Sessions that work in a clone of their own, with nobody attached.
//!
//! A session is one because of its folder, `cloud/ID/NAME` in the data folder, so its branches are too. Beside the
//! clone lie the record and the host's own repository, which no command can reach.

mod delivery;
mod host;
mod record;
mod undelivered;
mod work;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_cloud::Workspace;
use belay_mcp::Servers;
use belay_permissions::{Places, Policy};
use belay_process::{Environment, Sandbox, personal_folders};
use belay_protocol::CloudState;

pub(crate) use self::host::Hosting;
use crate::{Error, Result, Services, Session};

const FOLDER: &str = "cloud";
/// No clone's name starts with a dot.
const OWN_REPOSITORY: &str = ".repository";
const RECORD: &str = ".record.json";
/// In `.git`, it is never delivered or captured, and the sandbox can read it but not write it.
const HOME: &str = ".git/belay-home";

pub(crate) struct Cloud {
    workspace: Workspace,
    record: PathBuf,
    /// What the wall hides, less the folders around the clone.
    credentials: Vec<PathBuf>,
}

impl Cloud {
    /// `None` unless `root` is a clone.
    pub fn at(root: &Path, services: &Services) -> Option<Self> {
        let data = &services.data_folder;
        let (folder, places) = (folder_around(root, data)?, Places::new(root, data));
        let home = places.home.clone();
        let mut hidden = Policy::open(places).snapshot().hidden_outside();
        hidden.extend(home.iter().flat_map(|home| [".gitconfig", ".config/git"].map(|name| home.join(name))));
        hidden.extend(std::env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from));
        hidden.extend(services.hosting.secrets().into_iter().chain([data.clone()]));
        let credentials = hidden.iter().filter(|path| *path != data && !root.starts_with(path)).cloned().collect();
        let veiled = personal_folders(root, home.as_deref());
        let bounds = Sandbox { project: root.into(), hidden, veiled, ..Sandbox::default() };
        let host = services.environment.clone();
        let walled = host.walled(bounds, root.join(HOME));
        let workspace = Workspace { own: folder.join(OWN_REPOSITORY), clone: root.into(), host, walled };
        Some(Self { workspace, record: folder.join(RECORD), credentials })
    }

    /// What every child of the session is started with.
    pub fn launchers(&self, services: &Services) -> (Environment, Arc<Servers>) {
        let walled = &self.workspace.walled;
        (walled.clone(), Arc::new(Servers::new(&services.data_folder, walled.clone())))
    }
}

impl Services {
    /// What no rule or approval opens to a session's tools, which run in the harness and so outside any wall.
    pub(crate) fn credentials(&self, cloud: Option<&Cloud>) -> Vec<PathBuf> {
        // A token may have come through a pipe.
        let files = || self.hosting.secrets().into_iter().filter(|path| path.is_file()).collect();
        cloud.map_or_else(files, |cloud| cloud.credentials.clone())
    }
}

impl Session {
    pub(crate) fn is_cloud(&self) -> bool {
        self.cloud.is_some()
    }

    pub fn cloud_state(&self) -> Result<CloudState> {
        Ok(self.cloud()?.read()?.state)
    }

    fn cloud(&self) -> Result<&Cloud> {
        self.cloud.as_ref().ok_or_else(|| Error::invalid("This is not a cloud session."))
    }
}

/// The folder that holds the clone at `root`, if it is one.
pub(crate) fn folder_around<'a>(root: &'a Path, data: &Path) -> Option<&'a Path> {
    let (folder, all) = (root.parent()?, root.parent()?.parent()?);
    (all.ends_with(FOLDER) && dunce::canonicalize(data.join(FOLDER)).is_ok_and(|real| real == all)).then_some(folder)
}
