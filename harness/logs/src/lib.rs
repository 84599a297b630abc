//! Reads Spark event logs and HotSpot GC logs into typed events. Knows nothing of scenarios.

mod error;
pub mod event;
pub mod gc;
mod input;
pub mod printed;
mod scan;
pub mod secret;

pub use error::ReadError;
pub use input::{
    EXPANSION_FLOOR_BYTES, MAX_DECOMPRESSED_BYTES, MAX_EXPANSION, MAX_LINE_BYTES, MAX_NESTING,
};
pub use scan::{Found, scan};
