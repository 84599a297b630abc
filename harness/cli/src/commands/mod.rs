//! One file for each command.

pub(crate) mod ab;
pub(crate) mod analyze;
pub(crate) mod clean;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod doctor;
pub(crate) mod list;
pub(crate) mod memory;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod tune;
