//! The question whether a project's own hooks, servers and allow rules may take effect.

use belay_protocol::{ApprovalMeta, CallMeta, TrustState};

use super::Turn;
use crate::{Answer, Approval, CallKind, CallView, Result, blocking, setup};

impl Turn {
    /// Asks once whether what the project would run may run. Either answer gives a working session.
    pub(crate) async fn settle_trust(&self, again: bool) -> Result<()> {
        let (session, trust) = (&self.session, self.session.setup.trust());
        if trust.state == TrustState::NotNeeded || (trust.state != TrustState::Undecided && !again) {
            return Ok(());
        }
        let meta = CallMeta { tool: "trust".to_owned(), ..CallMeta::default() };
        let view = CallView::new("Trust this project?".to_owned(), CallKind::Other, meta);
        let view = CallView { output: Some(setup::trust_in_words(&trust)), ..view };
        let reason = "This project's own files would run these, with your rights.".to_owned();
        let meta = ApprovalMeta { reason, trust: Some(trust.clone()), ..ApprovalMeta::default() };
        let allowed = match session.ask(&Approval { view, meta, answers: Vec::new() }, &self.cancel).await {
            Answer::Decided { allowed, .. } => allowed,
            Answer::Chose(_) | Answer::Unanswered => return Ok(()),
            Answer::Cancelled => {
                self.cancel.cancel();
                return Ok(());
            }
        };
        let answerer = session.clone();
        blocking(move || answerer.setup.answer_trust(&trust.digest, allowed, &answerer.policy)).await?;
        session.take_up_setup().await;
        Ok(())
    }
}
