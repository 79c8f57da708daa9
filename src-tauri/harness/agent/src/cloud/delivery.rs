//! Commits a cloud session's work, pushes it, and asks for a pull request. A failure leaves the clone as it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use belay_cloud::{PullRequest, Repository, Requested};
use belay_models::Message;
use belay_permissions::Seen;
use belay_protocol::{CallMeta, CloudStage, CloudState, Pushed, Status};

use super::record::Record;
use crate::session::Driving;
use crate::{CallKind, Client, Error, Result, Session, Turn, blocking, wording};

#[derive(Clone)]
pub(super) enum Delivery {
    Pushed,
    /// With a sentence on the work that was left out, if there is any.
    Nothing(Option<String>),
}

impl Session {
    /// With `branch`, that is the session's branch from now on.
    pub async fn deliver(self: &Arc<Self>, branch: Option<String>, client: Arc<dyn Client>) -> Result<CloudState> {
        self.cloud()?;
        let turn = self.begin_turn(client)?;
        let driving = self.drive().await?;
        self.choose_branch(branch.as_deref())?;
        self.set_status(Status::Working);
        let outcome = turn.deliver(&driving, true).await;
        turn.leave_off(&outcome.clone().map(drop));
        outcome?.check()?;
        self.cloud_state()
    }

    fn choose_branch(&self, branch: Option<&str>) -> Result<()> {
        let Some(branch) = branch.map(str::trim).filter(|branch| !branch.is_empty()) else { return Ok(()) };
        if branch == self.cloud_state()?.base {
            return Err(Error::invalid(format!("The work started from {branch}. Deliver it to another branch.")));
        }
        self.cloud()?.change(|record| record.state.branch = branch.to_owned()).map(drop)
    }
}

impl Turn {
    /// `/deliver [BRANCH]`.
    pub(crate) async fn deliver_command(&self, driving: &Driving, branch: Option<&str>) -> Result<String> {
        self.session.choose_branch(branch)?;
        let outcome = self.deliver(driving, true).await;
        self.session.note_end(outcome.as_ref().err());
        outcome?.check().map(|()| "Delivered.".to_owned())
    }

    /// Unless `asked`, what has been delivered is not delivered again.
    pub(super) async fn deliver(&self, driving: &Driving, asked: bool) -> Result<Delivery> {
        let (session, cloud) = (&self.session, self.session.cloud()?);
        let before = cloud.read()?.state;
        let record = cloud.begin(session.id(), CloudStage::Delivery)?;
        let commit = self.unless_stopped(self.commit()).await?;
        let left_out = self.unless_stopped(cloud.work_beyond(&commit, &session.services)).await?;
        let note = wording::about_files("Left out as secret, ignored or part of another repository", &left_out);
        cloud.change(|record| record.left_out.clone_from(&note))?;
        let summary = note.is_some().then(|| format!("left out {}", wording::count(left_out.len(), "path")));
        let meta = CallMeta { tool: "deliver".into(), subject: before.branch.clone(), summary, ..CallMeta::default() };
        let is_there = |pushed: &Pushed| pushed.commit == commit && pushed.branch == before.branch;
        let is_done = before.pushed.as_ref().is_some_and(is_there) && before.problem.is_none();
        if commit == record.base_commit || is_done && !asked {
            if let Some(news) = note.clone().filter(|_| !asked && note != record.left_out) {
                let view = self.show_step("Nothing to deliver".into(), CallKind::Other, meta);
                self.record_step(driving, view, true, news)?;
            }
            return Ok(Delivery::Nothing(note));
        }
        let mut view = self.show_step(format!("Deliver to {}", before.branch), CallKind::Other, meta);
        let outcome = self.unless_stopped(self.publish(&record, commit)).await;
        let mut text = outcome.clone().unwrap_or_else(|error| error.message);
        if outcome.is_ok() {
            view.title = format!("Delivered to {}", before.branch);
        }
        text.extend(note.map(|note| format!("\n{note}")));
        self.record_step(driving, view, outcome.is_ok(), text)?;
        outcome.map(|_| Delivery::Pushed)
    }

    /// Leaves out nested repositories, and the files that the rules keep from the agent too.
    async fn commit(&self) -> Result<String> {
        let (session, workspace) = (self.session.clone(), &self.session.cloud()?.workspace);
        let changes = workspace.uncommitted().await.map_err(Error::invalid)?;
        let names = [&changes.tracked[..], &changes.new].concat();
        let nested = workspace.nested(&names).await;
        let mut withheld: BTreeSet<_> = blocking(move || {
            let (rules, root) = (session.policy.snapshot(), session.root());
            let seen = || Seen { start: root, is_dir: false, listed: false };
            names.into_iter().filter(|name| !rules.shows(&root.join(&*String::from_utf8_lossy(name)), seen())).collect()
        })
        .await;
        withheld.extend(nested);
        workspace.commit(&changes, &withheld, &self.commit_message()?).await.map_err(Error::invalid)
    }

    /// Returns what the user is told.
    async fn publish(&self, Record { state, base_commit, .. }: &Record, commit: String) -> Result<String> {
        let (cloud, branch) = (self.session.cloud()?, &state.branch);
        let repository = Repository::parse(&state.url).map_err(Error::invalid)?;
        let kept = |cause| Error::invalid(format!("{cause}\nThe work is kept on the host."));
        cloud.workspace.push(&repository, base_commit, branch).await.map_err(kept)?;
        let earlier = state.pushed.clone().filter(|pushed| pushed.branch == *branch);
        let pushed = Pushed { branch: branch.clone(), commit, pull_request: earlier.and_then(|one| one.pull_request) };
        cloud.change(|record| record.state.pushed = Some(pushed.clone()))?;

        let (title, body) = (self.title(), self.last_answer());
        let requested = PullRequest { branch, base: &state.base, title: &title, body: &body }.open(&repository).await;
        match requested
            .map_err(|cause| Error::invalid(format!("{branch} is pushed, but has no pull request. {cause}")))?
        {
            Requested::At(page) => {
                cloud.change(|record| {
                    record.state.pushed = Some(Pushed { pull_request: Some(page.clone()), ..pushed })
                })?;
                Ok(format!("Pushed {branch}. Pull request: {page}"))
            }
            Requested::NotOnGitHub => Ok(format!("Pushed {branch}.")),
            Requested::NoToken => Ok(format!("Pushed {branch}. The host has no token to open a pull request with.")),
        }
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::invalid("The delivery was stopped.")))
    }

    /// The first commit is named as the session is, and each later one for the prompt behind it.
    fn commit_message(&self) -> Result<String> {
        let is_first = self.session.cloud_state()?.pushed.is_none();
        let last = self.conversation().turns.last().map(|turn| wording::headline(&turn.prompt));
        Ok(last.filter(|last| !is_first && !last.is_empty()).unwrap_or_else(|| self.title()))
    }

    fn title(&self) -> String {
        self.session.state().title.clone().filter(|title| !title.is_empty()).unwrap_or("Changes from Belay".into())
    }

    fn last_answer(&self) -> String {
        let answer =
            |message: &Message| if let Message::Assistant(reply) = message { Some(reply.text.clone()) } else { None };
        self.conversation().context.messages.iter().rev().find_map(answer).unwrap_or_default()
    }
}

impl Delivery {
    /// For one that was asked for.
    fn check(self) -> Result<()> {
        match self {
            Self::Pushed => Ok(()),
            Self::Nothing(None) => Err(Error::invalid("There is nothing to deliver: no file has changed.")),
            Self::Nothing(Some(note)) => Err(Error::invalid(format!("There is nothing to deliver. {note}"))),
        }
    }
}
