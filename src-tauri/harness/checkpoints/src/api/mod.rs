//! The plain values that callers see. Nothing here touches the disk.

mod changes;
mod coverage;
mod error;
mod plan;

pub use self::{changes::*, coverage::*, error::*, plan::*};
