//! What a run tells its caller while it goes on.

use std::path::Path;
use std::sync::Arc;

use gcbench_model::run::Run;
use gcbench_model::trial::Slot;
use gcbench_model::trial::Trial;

pub type Observer = Arc<dyn Fn(Event<'_>) + Send + Sync>;

#[derive(Debug)]
pub enum Event<'a> {
    /// Something to wait for, as in "Building the image".
    Step(&'a str),
    /// How far the current step's download is.
    Download { done_bytes: u64, total_bytes: u64 },
    /// Something that the user should know.
    Note(&'a str),
    /// The run folder exists, and the first trial is next.
    Opened {
        folder: &'a Path,
        run: &'a Run,
        finished: &'a [Trial],
    },
    TrialStarted {
        run: &'a Run,
        finished: &'a [Trial],
        slot: Slot,
    },
    /// `finished` includes the trial.
    TrialEnded {
        run: &'a Run,
        finished: &'a [Trial],
        trial: &'a Trial,
    },
}
