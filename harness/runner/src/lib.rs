//! Installs runtimes, runs trials on real Spark, and keeps the run folder.

mod budget;
mod cache;
mod copies;
mod destination;
mod error;
mod fingerprint;
mod folder;
mod inputs;
mod inventory;
mod lanes;
mod leftovers;
mod nodes;
mod output;
mod paths;
mod preflight;
mod progress;
mod runtime;
mod scratch;
mod secrets;
mod session;
mod shelf;
mod site;
mod spark;
mod trial_loop;

pub use destination::Destination;
pub use error::Error;
pub use folder::RunFolder;
pub use inputs::{BuiltIn, Source};
pub use progress::{Event, Observer};
pub use session::{Inspection, Request, Session};
pub use shelf::Shelf;
pub use site::find_site;
pub use spark::Remote;
