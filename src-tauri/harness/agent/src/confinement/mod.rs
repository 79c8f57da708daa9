//! Says what a sandboxed command may touch: only what the rules leave open and a checkpoint can restore.
//!
//! Follows the checkpoints' index by its changes, and never walks the project for a command. Every call blocks.

mod builds;
mod git;
mod platform;
pub mod regenerated;
mod survey;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod trespass;
mod uncovered;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use belay_checkpoints::{Folder, Status};
use belay_permissions::{Exposure, Policy, Snapshot, resolve};
use belay_process::{Jobs, Sandbox, personal_folders};
use parking_lot::Mutex;

use survey::Survey;
use trespass::Baseline;

/// Each is a mount, and the time to make them grows faster than their number.
const MOST_PATHS: usize = 1000;
/// Setting one path aside can uncover another.
const MOST_ROUNDS: usize = 4;

/// One session's sandbox, from command to command.
pub struct Confinement(Mutex<State>);

struct State {
    survey: Survey,
    /// Whether this system and this folder can have a sandbox at all.
    place: OnceCell<Result<(), String>>,
    /// Held for as long as anything may be running in the sandbox.
    baseline: Option<Baseline>,
    /// A command or an approved change is under way, and has the folder's window.
    paused: bool,
    /// Where protected paths that should not have been made are kept.
    aside: PathBuf,
}

/// Where a session works, and under which name what is done there is recorded.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub folder: &'a Folder,
    pub policy: &'a Policy,
    pub jobs: &'a Jobs,
    pub owner: &'a str,
    pub label: &'a str,
}

impl Confinement {
    pub fn new(root: &Path, data_folder: &Path) -> Self {
        let survey = Survey::new(resolve(root).unwrap_or_else(|_| root.into()));
        Self(Mutex::new(State {
            survey,
            place: OnceCell::new(),
            baseline: None,
            paused: false,
            aside: data_folder.join("set-aside"),
        }))
    }

    /// Whether commands can run unasked, or else why not. Does not wait for the first capture.
    pub fn availability(&self, folder: &Folder, policy: &Policy) -> Result<(), String> {
        let (state, rules) = (&mut *self.0.lock(), policy.snapshot());
        match folder.coverage().status {
            Status::Capturing => state.check_place(&rules),
            _ => state.describe(folder, &rules).map(drop),
        }
    }

    /// Call once the command's window is open, and follow it with [`Self::review`] however the command ends.
    pub fn sandbox(&self, folder: &Folder, policy: &Policy) -> Result<Sandbox, String> {
        let (state, rules) = (&mut *self.0.lock(), policy.snapshot());
        let mut sandbox = state.describe(folder, &rules)?;
        sandbox.hidden.extend(rules.hidden_outside());
        // A repository of dotfiles holds every project, and is part of none.
        let mut repository = git::folders_outside(&sandbox.project);
        repository.retain(|folder| rules.home().is_none_or(|home| !home.starts_with(folder)));
        sandbox.readable = [repository, rules.readable_outside()].concat();
        sandbox.veiled = personal_folders(&sandbox.project, rules.home());
        sandbox.veiled.extend(rules.origin().map(Path::to_owned));
        sandbox.veiled.retain(|folder| !sandbox.readable.iter().any(|open| folder.starts_with(open)));
        match &state.baseline {
            // A job may just have written an ignore file that takes lines back.
            Some(baseline) => sandbox.hidden.extend_from_slice(&baseline.sandbox.hidden),
            None => state.baseline = Some(Baseline::new(&state.survey, rules, &sandbox)),
        }
        state.paused = true;
        Ok(sandbox)
    }

    /// Call once a sandboxed command's window has closed. Sets aside the protected paths that it created, which no
    /// mount can forbid, and returns a sentence on each for the model and the user.
    pub fn review(&self, site: Site<'_>) -> Vec<String> {
        let state = &mut *self.0.lock();
        state.paused = false;
        let before = state.survey.gaps().map(|(path, _)| path.to_owned()).collect();
        let notes = state.review(site);
        state.survey.credit_command(&before);
        notes
    }

    /// The same for what commands left running. Call it now and then, for as long as [`Self::is_watching`].
    pub fn patrol(&self, site: Site<'_>) -> Vec<String> {
        let state = &mut *self.0.lock();
        if state.paused { Vec::new() } else { state.review(site) }
    }

    pub fn is_watching(&self) -> bool {
        self.0.lock().baseline.is_some()
    }

    /// Call before an edit, a restore or a command outside the sandbox, so that no job is blamed for what it creates.
    pub fn pause(&self, site: Site<'_>) -> Vec<String> {
        let notes = self.patrol(site);
        self.0.lock().paused = true;
        notes
    }

    /// Call once what [`Self::pause`] was for has been recorded.
    pub fn resume(&self, folder: &Folder, policy: &Policy) {
        let state = &mut *self.0.lock();
        state.paused = false;
        if let Some(old) = state.baseline.take() {
            let rules = policy.snapshot();
            let sandbox = state.describe(folder, &rules).unwrap_or(old.sandbox);
            state.baseline = Some(Baseline::new(&state.survey, rules, &sandbox));
        }
    }
}

impl State {
    fn check_place(&self, rules: &Snapshot) -> Result<(), String> {
        self.place.get_or_init(|| check_place(self.survey.root(), rules.home())).clone()
    }

    /// The part of the sandbox that lies in the project.
    fn describe(&mut self, folder: &Folder, rules: &Snapshot) -> Result<Sandbox, String> {
        self.check_place(rules)?;
        self.survey.update(folder, rules)?;
        let settings = rules.sandbox_settings().map_err(|problem| problem.to_string())?;
        if let Some(problem) = rules.blocking() {
            return Err(problem.to_string());
        }
        let restrictions = self.survey.restrictions(MOST_PATHS)?;
        if restrictions.len() > MOST_PATHS {
            return Err(format!(
                "The sandbox would have to hide or protect {} paths, and its limit is {MOST_PATHS}. \
                 Ignore or protect whole folders instead of single files.",
                restrictions.len()
            ));
        }
        let project = self.survey.root().to_owned();
        let (mut read_only, mut hidden) = (rules.protected(), Vec::new());
        read_only.retain(|path| path.starts_with(&project));
        read_only.extend(settings.read_only.then(|| project.clone()));
        for (path, exposure) in restrictions {
            if exposure == Exposure::Hidden { &mut hidden } else { &mut read_only }.push(path);
        }
        Ok(Sandbox { project, read_only, hidden, ..Sandbox::default() })
    }

    fn review(&mut self, site: Site<'_>) -> Vec<String> {
        let Some(baseline) = &self.baseline else { return Vec::new() };
        // Before looking: a job that ends after the look may have written after it too.
        let is_busy = site.jobs.any_sandboxed();
        let window = || site.folder.open_window(site.owner, site.label, "", &|| false);
        // Elsewhere an observation is a scan, and Seatbelt forbids the usual names by itself.
        if cfg!(target_os = "linux") {
            drop(window());
        }
        let mut notes = Vec::new();
        for _ in 0..MOST_ROUNDS {
            if let Err(error) = self.survey.update(site.folder, &site.policy.snapshot()) {
                tracing::warn!(%error, "only the fixed protected paths can be checked");
            }
            let trespasses = baseline.trespasses(&self.survey);
            if trespasses.is_empty() {
                break;
            }
            // Recorded, or it would count as the user's own change.
            let _window = window();
            notes.extend(trespasses.iter().map(|path| baseline.set_right(path, &self.aside, is_busy)));
        }
        notes.dedup();
        if !is_busy {
            self.baseline = None;
        }
        notes
    }
}

fn check_place(root: &Path, home: Option<&Path>) -> Result<(), String> {
    Sandbox::availability(root)?;
    match home {
        Some(home) if home.starts_with(root) => {
            Err("The project holds your home folder, where programs keep what they run. Open a narrower folder.".into())
        }
        _ => Ok(()),
    }
}
