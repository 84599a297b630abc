//! Why a run folder cannot be used.

use std::io;
use std::path::PathBuf;

use gcbench_model::run::RunnerKind;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not a run folder: it has no run.json")]
    NotARunFolder(PathBuf),
    #[error("{file} has format {format}, and needs a newer gcbench than this one")]
    NewerFormat { file: PathBuf, format: u32 },
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: PathBuf, cause: String },
    #[error("another gcbench is running in {0}")]
    InUse(PathBuf),
    #[error("{0} holds a run already. Add --resume to go on with it, or choose another --out")]
    HoldsARun(PathBuf),
    #[error("{0} is not empty; choose another --out")]
    NotEmpty(PathBuf),
    #[error("{0} cannot be a run folder: {1}")]
    NotAFolder(PathBuf, io::Error),
    #[error("{0} holds no run to resume")]
    NothingToResume(PathBuf),
    #[error("cannot resume {0}: {1}. Start a new run instead")]
    Changed(PathBuf, Change),
    #[error("cannot resume {0}: its raw logs were dropped")]
    LogsDropped(PathBuf),
    #[error(
        "{0} was not written by gcbench, and the report would replace it. Move it, or keep the \
         runs in a folder of their own"
    )]
    NotOurs(PathBuf),
    #[error("could not write {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    /// From fs-err, whose errors name their path.
    #[error("{0}")]
    Disk(#[from] io::Error),
}

impl Error {
    /// False if the disk is at fault.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Error::Unwritable(..) | Error::Disk(_))
    }
}

/// How a stored run differs from the one that would go on with it.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Change {
    #[error("it had other cells")]
    Cells,
    /// A setting, or one of the job's files.
    #[error("{0} has changed")]
    Named(String),
    #[error("the scenario has changed")]
    Scenario,
    #[error("it used the {} runner", .0.name())]
    Runner(RunnerKind),
    #[error("it used another master")]
    Master,
    #[error("it searched for something else")]
    Goal,
    #[error("it had --seed {0}")]
    Seed(u64),
    #[error("it had --rounds {0}")]
    Rounds(u32),
    #[error("it had no --rounds")]
    NoRounds,
    #[error("it had --jobs {0}")]
    Jobs(u32),
    #[error("it ran on a machine with other CPUs")]
    Machine,
    #[error("the version of Spark, Java or Python has changed")]
    Runtimes,
}
