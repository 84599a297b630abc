//! Why a path gave no log.

use std::io;
use std::path::{Path, PathBuf};

/// Damage that leaves something to read is a warning on the log, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Missing, forbidden, damaged from the start, or past a limit.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is empty", path.display())]
    Empty { path: PathBuf },
    /// `wanted` is what was looked for, as in "GC log".
    #[error("{} holds no {wanted}", path.display())]
    NoLog { path: PathBuf, wanted: &'static str },
    #[error("{} holds the event logs of {count} applications, where one is needed", path.display())]
    SeveralApplications { path: PathBuf, count: usize },
}

impl ReadError {
    pub(crate) fn unreadable(path: &Path, cause: io::Error) -> Self {
        Self::Unreadable {
            path: path.to_owned(),
            cause,
        }
    }
}
