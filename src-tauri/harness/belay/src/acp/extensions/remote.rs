//! What a client on another device needs, and the sharing that lets one in.

use std::path::Path;

use belay_agent::Error;
use belay_protocol::*;

use crate::acp::{Link, Standing};
use crate::serve::Sharing;

const MOST_FOLDERS: usize = 2000;

super::routes! {
    link:
    Ping(_) => Empty {},
    ListFolders(wanted) => {
        let listed = tokio::task::spawn_blocking(move || folders(wanted.path.as_deref().unwrap_or("~"))).await;
        listed.map_err(|error| Error::invalid(error.to_string()))??
    },
    ChangeKey(change) => link.change_key(change).await.map(|()| Empty {})?,
    GetSharing(_) => link.share(async |_| Ok(())).await?,
    StartSharing(route) => {
        let (agent, owner) = (link.agent.clone(), link.peer.clone());
        link.share(async move |sharing| sharing.start(agent, owner, route).await).await?
    },
    StopSharing(_) => link.share(async |sharing| sharing.stop().await).await?,
    InviteDevice(_) => link.sharing()?.invite().await.map_err(Error::invalid)?,
    RevokeDevice(device) => link.share(async move |sharing| sharing.revoke(&device.device_id).await).await?,
}

impl Link {
    /// The extension methods that this client may call.
    pub(in crate::acp) fn method_names(&self) -> Vec<&'static str> {
        let mut names = method_names();
        names.retain(|name| self.sharing().is_ok() || !name.starts_with("_belay/sharing/"));
        names
    }

    /// A device that could pair others could outlast being revoked.
    fn sharing(&self) -> Result<&Sharing, Error> {
        match &self.standing {
            Standing::Owner(sharing) => Ok(sharing),
            _ => Err(Error::invalid("Sharing is managed in the desktop app, on the machine itself.")),
        }
    }

    async fn share(&self, change: impl AsyncFnOnce(&Sharing) -> Result<(), String>) -> Result<SharingState, Error> {
        change(self.sharing()?).await.map_err(Error::invalid)?;
        self.sharing()?.state().await.map_err(Error::invalid)
    }

    /// For what a paired device may use but not change.
    pub(super) fn refuse_guest(&self, code: FailureCode, things: &str) -> Result<(), Error> {
        if matches!(self.standing, Standing::Guest(_)) {
            return Err(Error::new(code, format!("{things} are changed in the desktop app, on the machine itself.")));
        }
        Ok(())
    }

    async fn change_key(&self, KeyChange { account, key, hold }: KeyChange) -> Result<(), Error> {
        self.refuse_guest(FailureCode::Key, "Keys")?;
        let changed = match key {
            Some(key) if hold => {
                belay_credentials::hold(&account, &key);
                Ok(())
            }
            Some(key) => belay_credentials::set(&account, &key).await,
            None => belay_credentials::delete(&account).await,
        };
        changed.map_err(|problem| Error::new(FailureCode::Key, problem.to_string()))
    }
}

fn folders(wanted: &str) -> Result<FolderList, Error> {
    let refuse = |cause: std::io::Error| Error::new(FailureCode::Folder, format!("Cannot open {wanted}: {cause}."));
    // An absolute path replaces what it is joined to.
    let below_home = Path::new(wanted).strip_prefix("~").unwrap_or(Path::new(wanted));
    let folder = dunce::canonicalize(std::env::home_dir().unwrap_or_default().join(below_home)).map_err(refuse)?;
    let entries = folder.read_dir().map_err(refuse)?.flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort_by_cached_key(|name| name.to_lowercase());
    let text = |path: &Path| path.display().to_string();
    Ok(FolderList {
        path: text(&folder),
        parent: folder.parent().map(text),
        unlisted: names.len().saturating_sub(MOST_FOLDERS) as u32,
        folders: names
            .into_iter()
            .take(MOST_FOLDERS)
            .map(|name| Subfolder { path: text(&folder.join(&name)), name })
            .collect(),
    })
}
