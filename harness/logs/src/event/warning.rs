//! Why the figures of an event log may be incomplete.

use std::fmt;

/// A `part` is the name of one of the log's files.
#[derive(Debug, Clone, PartialEq)]
pub enum Warning {
    Compacted {
        part: String,
    },
    DuplicatePart {
        part: String,
        kept: String,
    },
    MissingParts {
        first: u64,
        last: u64,
        before: String,
    },
    /// `cause` is in the words of the system or of a decoder.
    ReadingStopped {
        part: String,
        line: u64,
        cause: String,
    },
    /// The rest of the part was taken for something other than an event log.
    NoMoreEvents {
        part: String,
        line: u64,
        lines_in_a_row: u64,
    },
    /// It has no cause, because the parser's own message can quote the line, secrets and all.
    MalformedLine {
        part: String,
        line: u64,
    },
    /// There were too many to name each.
    MalformedLines {
        count: u64,
    },
    NoStart,
    NoEnd {
        part: String,
        line: u64,
    },
    TasksWithoutStart {
        count: u64,
    },
}

impl Warning {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Compacted { .. } => "compacted-log",
            Self::DuplicatePart { .. } => "duplicate-part",
            Self::MissingParts { .. } => "missing-parts",
            Self::ReadingStopped { .. } => "reading-stopped",
            Self::NoMoreEvents { .. } => "no-more-events",
            Self::MalformedLine { .. } => "malformed-line",
            Self::MalformedLines { .. } => "malformed-lines",
            Self::NoStart => "no-application-start",
            Self::NoEnd { .. } => "no-application-end",
            Self::TasksWithoutStart { .. } => "tasks-without-start",
        }
    }
}

/// A clause, which `trial.json` stores and reports quote.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compacted { part } => write!(
                f,
                "{part}: the History Server compacted this log, so finished jobs and removed \
                 executors are missing"
            ),
            Self::DuplicatePart { part, kept } => {
                write!(f, "{part}: skipped, as it is the same part as {kept}")
            }
            Self::MissingParts {
                first,
                last,
                before,
            } => {
                if first == last {
                    write!(f, "part {first} is missing before {before}")
                } else {
                    write!(f, "parts {first} to {last} are missing before {before}")
                }
            }
            Self::ReadingStopped { part, line, cause } => {
                write!(f, "{part}: reading stopped after line {line}: {cause}")
            }
            Self::NoMoreEvents {
                part,
                line,
                lines_in_a_row,
            } => write!(
                f,
                "{part}: reading stopped after line {line}: {lines_in_a_row} lines in a row are \
                 not events"
            ),
            Self::MalformedLine { part, line } => {
                write!(
                    f,
                    "{part}: line {line} is cut or malformed, and was skipped"
                )
            }
            Self::MalformedLines { count } => {
                write!(f, "{count} malformed lines were skipped in all")
            }
            Self::NoStart => {
                f.write_str("the log has no ApplicationStart, so its beginning may be missing")
            }
            Self::NoEnd { part, line } => write!(
                f,
                "{part}: the log stops at line {line} with no ApplicationEnd: the application \
                 was still running or was killed, or the log is cut"
            ),
            Self::TasksWithoutStart { count } => write!(
                f,
                "stage and executor totals leave out the metrics of tasks with no TaskStart: \
                 {count} of them"
            ),
        }
    }
}
