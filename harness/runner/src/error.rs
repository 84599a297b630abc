use std::fmt::Display;

/// Why a run stopped. Each kind has its own exit code.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user asked for something that cannot be done.
    #[error("{0}")]
    Input(String),
    /// The engine, a download or the disk failed, or the job could not start.
    #[error("{0}")]
    Environment(String),
    /// The job was about to write where it may not.
    #[error("{0}")]
    StoppedWrite(String),
    /// `--budget` is too short for any verdict.
    #[error("{0}")]
    Budget(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Changes the message, and keeps the kind.
    pub(crate) fn reworded(self, change: impl FnOnce(String) -> String) -> Error {
        match self {
            Error::Input(message) => Error::Input(change(message)),
            Error::Environment(message) => Error::Environment(change(message)),
            Error::StoppedWrite(message) => Error::StoppedWrite(change(message)),
            Error::Budget(message) => Error::Budget(change(message)),
            Error::Interrupted => Error::Interrupted,
        }
    }

    pub(crate) fn followed_by(self, line: &str) -> Error {
        self.reworded(|message| format!("{message}\n{line}"))
    }
}

impl From<gcbench_store::Error> for Error {
    fn from(error: gcbench_store::Error) -> Error {
        if error.is_bad_input() {
            Error::Input(error.to_string())
        } else {
            Error::Environment(error.to_string())
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) trait Context<T> {
    /// Turns a failure into "could not `action`", followed by its causes.
    fn or_could_not(self, action: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for std::result::Result<T, E> {
    fn or_could_not(self, action: impl Display) -> Result<T> {
        let error = match self {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let mut message = format!("could not {action}");
        let mut next_cause: Option<&dyn std::error::Error> = Some(&error);
        while let Some(cause) = next_cause {
            // Many errors repeat their source in their own text.
            if !message.contains(&cause.to_string()) {
                message = format!("{message}: {cause}");
            }
            next_cause = cause.source();
        }
        Err(Error::Environment(message))
    }
}

/// Runs file work off the async threads, so that a signal is still heard.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> std::io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
