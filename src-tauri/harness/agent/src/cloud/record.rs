//! What a host must still know of a clone after it has restarted. Each step is saved before it is taken.

use std::io;
use std::path::Path;

use belay_protocol::{CloudProblem, CloudStage, CloudState, FailureCode};
use serde::{Deserialize, Serialize};

use super::Cloud;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub state: CloudState,
    pub base_commit: String,
    /// When the set-up command ended, in milliseconds. What git ignores is work only if it is newer.
    #[serde(default)]
    pub prepared: i64,
    /// What the user was last told that a delivery left out.
    #[serde(default)]
    pub left_out: Option<String>,
    /// What was going on, and in which session.
    pub unfinished: Option<(String, CloudStage)>,
    /// How many times in a row that was taken up again.
    pub restarts: u32,
}

impl Record {
    pub fn read(file: &Path) -> Result<Self> {
        let read = || io::Result::Ok(serde_json::from_slice(&std::fs::read(file)?)?);
        read().map_err(|cause| Error::new(FailureCode::Storage, format!("Cannot read {}: {cause}", file.display())))
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        let write = || belay_config::write_whole(file, &serde_json::to_vec(self)?);
        write().map_err(|cause| Error::new(FailureCode::Storage, format!("Cannot write {}: {cause}", file.display())))
    }
}

impl Cloud {
    pub(super) fn read(&self) -> Result<Record> {
        Record::read(&self.record)
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut Record)) -> Result<Record> {
        let mut record = self.read()?;
        change(&mut record);
        record.write(&self.record).map(|()| record)
    }

    /// Takes back the problem that this stage last had.
    pub(super) fn begin(&self, session: &str, stage: CloudStage) -> Result<Record> {
        self.change(|record| {
            record.unfinished = Some((session.to_owned(), stage));
            record.state.problem.take_if(|problem| problem.stage == stage || problem.stage != CloudStage::Delivery);
        })
    }

    pub(super) fn end(&self, problem: Option<String>) -> Result<()> {
        let end = |record: &mut Record| {
            let stage = record.unfinished.take().map_or(CloudStage::Turn, |(_, stage)| stage);
            record.restarts = 0;
            if let Some(message) = problem {
                record.state.problem = Some(CloudProblem { stage, message });
            }
        };
        self.change(end).map(drop)
    }
}
