//! Scenarios, plans, metrics, statistics and verdicts. Does no I/O.

pub mod analysis;
pub mod budget;
pub mod claim;
pub mod comparison;
pub mod diagnosis;
pub mod gate;
pub mod jvm_flags;
pub mod measure;
pub mod memory;
pub mod metric;
pub mod noise;
mod paste;
pub mod phases;
pub mod plan;
pub mod production;
pub mod properties_file;
pub mod redact;
pub mod run;
pub mod scenario;
pub mod schedule;
#[cfg(test)]
mod schemas;
pub mod settings;
mod stats;
pub mod summarize;
pub mod summary;
pub mod trial;
pub mod tune;
pub mod units;
pub mod verdict;
pub mod versions;
pub mod workload;
