//! Installs runtimes, and runs trials on real Spark.

mod backend;
mod backends;
mod budget;
mod built_in;
mod cache;
mod clock;
mod copies;
mod data_set;
mod error;
mod execution;
mod fingerprint;
mod inputs;
mod inventory;
mod job_files;
mod lanes;
mod leftovers;
mod nodes;
mod noise_history;
mod origin;
mod output;
mod paths;
mod preflight;
mod progress;
mod request;
mod runtime;
mod scratch;
mod secrets;
mod session;
mod snapshot;
mod spark;
#[cfg(test)]
mod tests;
mod trial_loop;

pub use backends::machine_of;
pub use built_in::{BuiltIn, Source};
pub use error::Error;
pub use progress::{Event, Observer};
pub use request::{Remote, Request};
pub use runtime::spark_version;
pub use session::{Inspection, Session};
pub use snapshot::Snapshot;
