//! Reads and writes the run folder.

pub mod event_logs;
