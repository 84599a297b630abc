//! Statistics, and what follows from them: the next trials to run, and the verdicts of claims,
//! comparisons, gates and searches. Does no I/O.

pub mod budget;
pub mod comparison;
pub mod gate;
pub mod judge;
mod paste;
pub mod schedule;
pub mod schedules;
#[cfg(test)]
mod schemas;
mod stats;
pub mod summarize;
pub mod summary;
pub mod tune;
