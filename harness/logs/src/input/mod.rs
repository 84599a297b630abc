//! From paths to text: finding files, opening archives, undoing compression.

mod archive;
mod blocks;
mod codec;
mod limits;
mod source;
mod walk;

pub(crate) use archive::open_archive;
pub(crate) use codec::{Content, Text};
pub(crate) use limits::is_past_limit;
pub use limits::{
    EXPANSION_FLOOR_BYTES, MAX_DECOMPRESSED_BYTES, MAX_EXPANSION, MAX_LINE_BYTES, MAX_NESTING,
};
pub(crate) use source::Source;
pub(crate) use walk::list;
