//! What a reader should know about how a run was made.
//!
//! `run.json` holds each of these as a sentence and a code. The runner writes that file and knows
//! nothing of reports, so the sentences stand here.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    OnACluster,
    /// The native runner, anywhere but on Linux.
    NoLimits,
    LimitDropped {
        warning: String,
    },
    /// The native runner on Linux.
    NoMemoryLimit,
    MemoryLimitNotEnforced,
    /// The kernel cannot keep the job's writes inside its folders.
    Unconfined,
}

impl Note {
    pub fn code(&self) -> &'static str {
        match self {
            Note::OnACluster => "on-a-cluster",
            Note::NoLimits => "no-limits",
            Note::LimitDropped { .. } => "limit-dropped",
            Note::NoMemoryLimit => "no-memory-limit",
            Note::MemoryLimitNotEnforced => "memory-limit-not-enforced",
            Note::Unconfined => "unconfined",
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Note::OnACluster => {
                "On a cluster, allocated_bytes is unknown, and gcbench sets no CPU or memory limit."
            }
            Note::NoLimits => {
                "On this system the native runner sets no CPU or memory limit, and cannot measure \
                 CPU time or peak memory. The Docker runner does all of that."
            }
            Note::LimitDropped { warning } => {
                return write!(f, "The engine dropped a limit on the executors: {warning}");
            }
            Note::NoMemoryLimit => {
                "The native runner sets no memory limit. Use the Docker runner to test \
                 cluster.memory."
            }
            Note::MemoryLimitNotEnforced => {
                "This engine does not enforce cluster.memory, so no claim about that is tested."
            }
            Note::Unconfined => {
                "This system cannot confine a process (that takes Landlock, in Linux 5.19 or \
                 later). So plain file writes from the JVM, from tasks and from programs that the \
                 job starts are not stopped."
            }
        })
    }
}
