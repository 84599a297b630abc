//! From stored bytes to text, within limits: [`decompress`], and then [`Stream::into_text`].

mod blocks;
mod codec;
mod limits;
mod stream;

pub use codec::decompress;
pub use limits::{
    Budget, EXPANSION_FLOOR_BYTES, MAX_LINE_BYTES, MAX_NESTING, is_past_limit, past_limit,
};
pub use stream::Stream;
