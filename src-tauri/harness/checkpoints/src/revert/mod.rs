//! Taking changes back: `history` and `plan` decide, `steps` orders, `intent` and `files` act.

pub mod disk;
mod files;
pub mod history;
pub mod intent;
mod moves;
pub mod plan;
pub mod steps;
pub mod texts;

use self::{disk::Disk, texts::Texts};
use crate::{Choice, Error, Plan, Result, Sides, scan::Tree};

pub fn sides(tree: &Tree, plan: &Plan, path: &str, choice: Choice) -> Result<Sides> {
    let stale = || Error::StalePlan { path: path.to_owned() };
    let planned = plan.detail.paths.get(path).ok_or_else(stale)?;
    let (state, bytes) = Disk::new(&tree.root).look(&planned.path);
    if state != planned.now {
        return Err(stale());
    }
    let now = state.is_leaf().then_some(bytes);
    let after = match planned.under(choice).content() {
        content if content == state.content() => now.clone(),
        content => content.map(|content| Texts::new(&tree.db, &plan.detail.made).read(content)).transpose()?,
    };
    Ok(Sides { now, after })
}
