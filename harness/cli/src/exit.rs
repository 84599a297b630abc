//! Exit codes. Scripts rely on them, so they never change.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// Without `--check`, a refuted claim is a result like any other.
    Done = 0,
    /// A gate failed, or `analyze --fail-on` met such a finding.
    CheckFailed = 1,
    /// The command line or a file is wrong, or the job tried a write that is not allowed.
    BadInput = 2,
    /// `--check` met a claim that is inconclusive, not exercised or invalid, and none that failed;
    /// or `tune` has no recommendation.
    Undecided = 3,
    /// The engine, a download or the disk failed, or the job could not start.
    Environment = 4,
    /// A signal stopped the command.
    Interrupted = 130,
}

impl Exit {
    /// The code that stands for both, when several scenarios or checks end differently.
    pub(crate) fn worst(self, other: Exit) -> Exit {
        std::cmp::max_by_key(self, other, Exit::severity)
    }

    fn severity(&self) -> u8 {
        match self {
            Exit::Done => 0,
            Exit::Undecided => 1,
            Exit::CheckFailed => 2,
            Exit::Environment => 3,
            Exit::BadInput => 4,
            Exit::Interrupted => 5,
        }
    }
}
