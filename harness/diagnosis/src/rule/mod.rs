//! What a rule for a cause is made of. The rules themselves are in `rules`.

mod candidate;
mod common;
mod cost;
mod definition;

pub(crate) use candidate::Candidate;
pub(crate) use common::{gc_share, larger_heap, mark_earlier, relieve_full_heap};
pub(crate) use cost::Cost;
pub(crate) use definition::{Check, Remedy, Rule};
