//! Exit codes. Scripts rely on them, so they never change.

use std::fmt;

use gcbench_scenario::ScenarioError;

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

#[derive(Debug)]
pub(crate) enum Failure {
    Message(Exit, String),
    Scenario(ScenarioError),
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn bad_input(message: impl Into<String>) -> Failure {
        Failure::Message(Exit::BadInput, message.into())
    }

    pub(crate) fn environment(message: impl Into<String>) -> Failure {
        Failure::Message(Exit::Environment, message.into())
    }

    pub(crate) fn followed_by(self, line: &str) -> Failure {
        match self {
            Failure::Message(exit, message) => Failure::Message(exit, format!("{message}\n{line}")),
            scenario => scenario,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Message(_, message) => f.write_str(message),
            Failure::Scenario(error) => error.fmt(f),
        }
    }
}

impl From<gcbench_runner::Error> for Failure {
    fn from(error: gcbench_runner::Error) -> Self {
        use gcbench_runner::Error;
        let exit = match error {
            Error::Input(_) | Error::StoppedWrite(_) | Error::Budget(_) => Exit::BadInput,
            Error::Interrupted => Exit::Interrupted,
            Error::Environment(_) => Exit::Environment,
        };
        Failure::Message(exit, error.to_string())
    }
}

impl From<gcbench_store::Error> for Failure {
    fn from(error: gcbench_store::Error) -> Self {
        gcbench_runner::Error::from(error).into()
    }
}

impl From<gcbench_tables::Error> for Failure {
    fn from(error: gcbench_tables::Error) -> Self {
        Failure::Message(Exit::Environment, error.to_string())
    }
}
