//! Specs: planning one with the user, and running its tasks. `tasks.md` is the only record of what is done.

mod boxes;
mod command;
mod files;
mod kiro;
mod live;
mod plan;
mod run;
mod sessions;
mod task;
mod trail;
mod verdict;
mod view;

use belay_protocol::{Mode, SpecWork};

pub(crate) use self::command::Wish;
pub(crate) use self::files::Project;
pub(crate) use self::live::progress_of;
pub(crate) use self::trail::Trail;
pub(crate) use self::view::{checked, standing};
use crate::session::Driving;
use crate::{Ending, Error, Result, Turn};

impl Turn {
    /// An error says whether it came before anything entered the conversation.
    pub(crate) async fn work_on_spec(&self, driving: &Driving, work: SpecWork) -> Result<Ending> {
        let work = self.session.name_new_spec(work).await.map_err(Error::withdrawing_prompt)?;
        self.take_up_spec(driving, work).await
    }

    /// The work has the name of its spec, which may be half done.
    pub(crate) async fn take_up_spec(&self, driving: &Driving, work: SpecWork) -> Result<Ending> {
        let (session, name) = (&self.session, name_of(&work).to_owned());
        if session.state().choices.mode == Mode::Plan && !matches!(work, SpecWork::Analyze { .. }) {
            let message = "Plan mode changes nothing, not even a spec. Choose another mode first.";
            return Err(Error::invalid(message).withdrawing_prompt());
        }
        let claim = live::Claim::new(session, &name).map_err(Error::withdrawing_prompt)?;
        let turns = self.conversation().turns.len();
        let untitled = session.state().title.is_none();
        session.note_spec(&name).await.map_err(Error::withdrawing_prompt)?;
        if untitled {
            session.set_title(Some(format!("Spec: {name}")))?;
        }
        let ended = Box::pin(async {
            match &work {
                SpecWork::Run { tasks, optional, .. } => self.run_tasks(driving, &claim, tasks, *optional).await,
                SpecWork::Analyze { .. } => self.analyze(driving, &claim, &work).await,
                _ => self.plan(driving, &claim, &work).await,
            }
        })
        .await;
        let begun = self.conversation().turns.len() > turns;
        if untitled && !begun {
            session.set_title(None)?;
        }
        match ended {
            Err(error) if begun => {
                // The timeline must say why the work ended, and offer to go on.
                if self.conversation().spec.stopped().is_none() {
                    session.stop_turn(driving, belay_protocol::StopCause::Failed, error.message.clone())?;
                }
                Err(Error { prompt_withdrawn: false, ..error })
            }
            ended => ended.map_err(Error::withdrawing_prompt),
        }
    }
}

fn name_of(work: &SpecWork) -> &str {
    match work {
        SpecWork::Create { name, .. } => name.as_deref().unwrap_or_default(),
        SpecWork::Write { name, .. } | SpecWork::Analyze { name } | SpecWork::Run { name, .. } => name,
    }
}
