//! The framings of the Java libraries behind Spark's lz4, snappy and lzf codecs. None is its
//! codec's standard one.

use std::fmt::Display;
use std::io::{self, BufRead, Cursor, Read};

pub(super) const LZ4_MAGIC: &[u8] = b"LZ4Block";
pub(super) const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
pub(super) const LZF_MAGIC: &[u8] = b"ZV";

/// lz4-java's largest block. Spark's are 32 KiB unless configured.
const MAX_BLOCK_BYTES: usize = 32 << 20;
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;

/// Reads and decodes the next block.
type Framing = fn(&mut dyn Read) -> io::Result<Vec<u8>>;

pub(super) struct Blocks<R> {
    input: R,
    framing: Framing,
    block: Cursor<Vec<u8>>,
}

impl<R> Blocks<R> {
    pub(super) fn new(input: R, framing: Framing) -> Self {
        Self {
            input,
            framing,
            block: Cursor::default(),
        }
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.input.fill_buf()?.is_empty() {
            self.block = Cursor::new((self.framing)(&mut self.input)?);
        }
        self.block.read(buffer)
    }
}

pub(super) fn lz4(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    if array::<8>(input)? != LZ4_MAGIC {
        return Err(damaged("no lz4 header"));
    }
    let [token] = array(input)?;
    let stored_bytes = u32::from_le_bytes(array(input)?) as usize;
    let original_bytes = plausible(u32::from_le_bytes(array(input)?) as usize)?;
    let checksum = u32::from_le_bytes(array(input)?);
    let stored = bytes(input, stored_bytes)?;
    let block = match token & 0xf0 {
        0x10 => stored,
        0x20 => lz4_flex::block::decompress(&stored, original_bytes).map_err(damaged)?,
        _ => return Err(damaged("unknown lz4 method")),
    };
    // The empty block that ends a stream has no checksum.
    let expected = if block.is_empty() {
        0
    } else {
        twox_hash::XxHash32::oneshot(LZ4_CHECKSUM_SEED, &block) & 0x0fff_ffff
    };
    if checksum == expected {
        Ok(block)
    } else {
        Err(damaged("wrong lz4 checksum"))
    }
}

pub(super) fn snappy(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let length = array::<4>(input)?;
    if SNAPPY_MAGIC.starts_with(&length) {
        // The rest of a stream's header: half the magic and two versions.
        array::<12>(input)?;
        return Ok(Vec::new());
    }
    let stored = bytes(input, u32::from_be_bytes(length) as usize)?;
    plausible(snap::raw::decompress_len(&stored).map_err(damaged)?)?;
    snap::raw::Decoder::new()
        .decompress_vec(&stored)
        .map_err(damaged)
}

pub(super) fn lzf(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let [b'Z', b'V', compressed @ (0 | 1), high, low] = array(input)? else {
        return Err(damaged("no lzf header"));
    };
    let stored_bytes = u16::from_be_bytes([high, low]).into();
    if compressed == 0 {
        return bytes(input, stored_bytes);
    }
    let original_bytes = u16::from_be_bytes(array(input)?).into();
    let block = lzf::decompress(&bytes(input, stored_bytes)?, original_bytes).map_err(damaged)?;
    if block.len() == original_bytes {
        Ok(block)
    } else {
        Err(damaged("wrong lzf length"))
    }
}

fn array<const N: usize>(input: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut array = [0; N];
    input.read_exact(&mut array)?;
    Ok(array)
}

fn bytes(input: &mut dyn Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; plausible(count)?];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn plausible(block_bytes: usize) -> io::Result<usize> {
    if block_bytes > MAX_BLOCK_BYTES {
        Err(damaged(format!("it claims {block_bytes} bytes")))
    } else {
        Ok(block_bytes)
    }
}

fn damaged(cause: impl Display) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("a compressed block is damaged: {cause}"),
    )
}
