//! Turns stored bytes into text. Goes by magic numbers, since users rename logs.

use std::io::{self, BufReader, Cursor, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::blocks::{self, Blocks, LZ4_MAGIC, LZF_MAGIC, SNAPPY_MAGIC};
use super::limits::{Budget, MAX_NESTING, limit_lines, past_limit};

const HEAD_BYTES: u64 = 64 << 10;
const TAR_MAGIC_AT: usize = 257;

pub(crate) enum Content {
    Text(Text),
    Zip(Box<dyn Read>),
}

/// A stream whose start can be looked at before it is read.
pub(crate) struct Text {
    head: Cursor<Vec<u8>>,
    /// Held back until the bytes before it have been read.
    error: Option<io::Error>,
    rest: Box<dyn Read>,
}

impl Text {
    fn peek(mut rest: Box<dyn Read>, bytes: u64) -> Self {
        let mut head = Vec::new();
        let error = rest.by_ref().take(bytes).read_to_end(&mut head).err();
        Self {
            head: Cursor::new(head),
            error,
            rest,
        }
    }

    pub(crate) fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head().is_empty() && self.error.is_none()
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.head.position() < self.head().len() as u64 {
            return self.head.read(buffer);
        }
        self.error
            .take()
            .map_or_else(|| self.rest.read(buffer), Err)
            .map_err(|error| match error.kind() {
                // Each library has its own words for this.
                kind @ io::ErrorKind::UnexpectedEof => {
                    io::Error::new(kind, "the compressed data is cut short")
                }
                _ => error,
            })
    }
}

pub(super) fn decode(mut bytes: Box<dyn Read>, budget: &Rc<Budget>) -> io::Result<Content> {
    for _ in 0..=MAX_NESTING {
        let stream = Text::peek(bytes, 512);
        let buffered = |stream| BufReader::with_capacity(64 << 10, stream);
        bytes = match stream.head() {
            // The second is a skippable frame, with which pzstd begins.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                budget.charge(zstd::Decoder::with_buffer(buffered(stream))?)
            }
            [0x1f, 0x8b, ..] => {
                budget.charge(flate2::bufread::MultiGzDecoder::new(buffered(stream)))
            }
            [0x04, 0x22, 0x4d, 0x18, ..] => {
                budget.charge(lz4_flex::frame::FrameDecoder::new(buffered(stream)))
            }
            head if head.starts_with(LZ4_MAGIC) => {
                budget.charge(Blocks::new(buffered(stream), blocks::lz4))
            }
            head if head.starts_with(SNAPPY_MAGIC) => {
                budget.charge(Blocks::new(buffered(stream), blocks::snappy))
            }
            head @ [_, _, 0 | 1, ..] if head.starts_with(LZF_MAGIC) => {
                budget.charge(Blocks::new(buffered(stream), blocks::lzf))
            }
            [b'P', b'K', 3, 4, ..] => return Ok(Content::Zip(Box::new(stream))),
            head => {
                if let Some(format) = foreign_format(head) {
                    let advice = format!("it is a {format} file; unpack it first");
                    return Err(io::Error::new(io::ErrorKind::Unsupported, advice));
                }
                let text = DecodeReaderBytesBuilder::new()
                    .utf8_passthru(true)
                    .strip_bom(true)
                    .build(stream);
                return Ok(Content::Text(Text::peek(limit_lines(text), HEAD_BYTES)));
            }
        };
    }
    Err(past_limit(format!(
        "it is compressed more than the limit of {MAX_NESTING} times over"
    )))
}

/// A tar file would otherwise pass for one log with all its members run together.
fn foreign_format(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some("bzip2"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Some("xz"),
        _ => matches!(
            head.get(TAR_MAGIC_AT..)?,
            [b'u', b's', b't', b'a', b'r', 0, ..]
                | [b'u', b's', b't', b'a', b'r', b' ', b' ', 0, ..]
        )
        .then_some("tar"),
    }
}
