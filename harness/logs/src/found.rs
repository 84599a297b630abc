//! What a search for logs gives.

use crate::event::{self, Application};
use crate::gc::{self, GcLog};

/// `source` names the log's file, the folder of a log in several parts, or the first file of a
/// rotated set. Inside an archive it is the archive's name, a slash and the entry's name.
#[derive(Debug, Clone, PartialEq)]
pub enum Found {
    Application {
        source: String,
        application: Box<Application>,
    },
    /// One log for each JVM run in a file or a rotated set.
    GcLogs { source: String, logs: Vec<GcLog> },
    /// A file inside a folder or an archive could not be read. A log's own warnings are in the log.
    Warning(Warning),
}

/// Why what was read from `source` may be incomplete.
#[derive(Debug, Clone, PartialEq)]
pub enum Warning {
    /// `cause` is in the words of the system or of a decoder.
    Unreadable { source: String, cause: String },
    /// It has lost its index, so only the entries before the cut were found.
    CutArchive { source: String },
    EventLog {
        source: String,
        warning: event::Warning,
    },
    GcLog {
        source: String,
        warning: gc::Warning,
    },
}

impl Warning {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Unreadable { .. } => "unreadable-file",
            Self::CutArchive { .. } => "cut-archive",
            Self::EventLog { warning, .. } => warning.code(),
            Self::GcLog { warning, .. } => warning.code(),
        }
    }
}
