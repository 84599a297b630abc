//! What the rules get to look at.

mod caches;
mod jvm;
mod stage;
mod whole;

pub(crate) use caches::Cache;
pub(crate) use jvm::JvmFacts;
pub(crate) use stage::StageFacts;
pub(crate) use whole::{DEFAULT_FRACTION, Facts};
