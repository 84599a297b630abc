//! Puts the pauses and stalls in GC logs on the tasks and stages that they held up.

mod executor;
mod losses;
mod totals;

pub(crate) use executor::StageKey;
pub(crate) use losses::{Losses, has_run};
