//! Spark event logs.

mod ahead;
mod application;
mod broadcast;
mod convert;
pub(crate) mod parts;
pub(crate) mod reader;
mod redact;
mod replay;
mod schema;
mod shortcut;
mod written;

pub use application::*;
pub use reader::MAX_MALFORMED_RUN;

pub use crate::scan::read_application as read;
