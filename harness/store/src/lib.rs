//! The run folder: its formats, and its only reader and writer.

mod collection;
mod destination;
mod error;
pub mod event_logs;
mod files;
mod folder;
mod raw_logs;
mod resume;

pub use collection::{Collection, Member};
pub use destination::{Destination, Reserved};
pub use error::{Change, Error};
pub use files::{entries, write_atomically};
pub use folder::{RunFolder, write_launch};
pub use resume::require_same;
