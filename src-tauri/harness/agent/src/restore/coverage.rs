//! What checkpoints cover, in the user's words.

use belay_checkpoints::{self as checkpoints, Gap, Status};
use belay_protocol::{Coverage, CoverageState, Uncovered};

const OUT_OF_WATCHES: &str = "The system has no file watches left, so the folder is scanned around each command, \
    which is slower. Raise fs.inotify.max_user_watches and max_user_instances with sysctl.";

pub fn coverage(coverage: &checkpoints::Coverage) -> Coverage {
    let missed = coverage.uncovered.iter().any(|item| matches!(item.reason, Gap::TooLarge | Gap::Unreadable));
    let (state, reason) = match &coverage.status {
        Status::Capturing => (CoverageState::Capturing, None),
        Status::Full if missed => {
            (CoverageState::Partial, Some("Some files are too large or could not be read.".to_owned()))
        }
        Status::Full => (CoverageState::Full, coverage.out_of_watches.then(|| OUT_OF_WATCHES.to_owned())),
        Status::Shrunk(limit) => {
            (CoverageState::Reduced, Some(format!("The agent's edits are covered, but not its commands: {limit}.")))
        }
        Status::Failed { path, cause } => (CoverageState::Failed, Some(format!("{path}: {cause}"))),
    };
    let mut uncovered = uncovered(&coverage.uncovered);
    let unnamed = coverage.uncovered_count.saturating_sub(uncovered.len() as u64);
    if unnamed > 0 {
        uncovered.push(Uncovered { path: "…".to_owned(), reason: format!("and {unnamed} more") });
    }
    Coverage { state, files: coverage.files as usize, reason, uncovered }
}

pub fn no_coverage(reason: String) -> Coverage {
    Coverage { state: CoverageState::Failed, files: 0, reason: Some(reason), uncovered: Vec::new() }
}

pub fn uncovered(gaps: &[checkpoints::Uncovered]) -> Vec<Uncovered> {
    let slash = |gap: &checkpoints::Uncovered| if gap.reason == Gap::IgnoredFolder { "/" } else { "" };
    gaps.iter()
        .map(|gap| Uncovered { path: format!("{}{}", gap.path, slash(gap)), reason: gap.reason.to_string() })
        .collect()
}
