//! Why an argument gave no log.

use std::io;

/// Damage that leaves something to read is a warning on the log, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Missing, forbidden, damaged from the start, or past a limit.
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("{name} is empty")]
    Empty { name: String },
    #[error("{name} holds no Spark event log or GC log")]
    NoLog { name: String },
}
