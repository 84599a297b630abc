//! Bounds on what one file may turn into.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

/// The longest line, which is also the History Server's default.
pub const MAX_LINE_BYTES: u64 = 256 << 20;
/// The most that one compressed file or archive may decompress to.
const MAX_DECOMPRESSED_BYTES: u64 = 256 << 30;
/// The most times its own size that a file may decompress to. Real logs stay far below.
const MAX_EXPANSION: u64 = 1000;
/// The limit on expansion applies only past this much output.
pub const EXPANSION_FLOOR_BYTES: u64 = 512 << 20;
/// The most codecs around one another, and the most archives inside one another.
pub const MAX_NESTING: usize = 3;

pub fn past_limit(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// A file past a limit is refused, whereas a damaged one is read as far as it goes.
pub fn is_past_limit(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::FileTooLarge
}

/// How much one file may still decompress to. Clones share their counts: an archive hands one to
/// each of its entries, so that many small bombs count as one.
#[derive(Debug, Clone, Default)]
pub struct Budget {
    stored_bytes: Rc<Cell<u64>>,
    decompressed_bytes: Rc<Cell<u64>>,
}

impl Budget {
    pub fn add_stored(&self, bytes: u64) {
        self.stored_bytes
            .set(self.stored_bytes.get().saturating_add(bytes));
    }

    /// For a stream whose size is not known beforehand.
    pub fn count_stored(&self, stream: Box<dyn Read>) -> Box<dyn Read> {
        let budget = self.clone();
        checked(stream, move |bytes| {
            budget.add_stored(bytes.len() as u64);
            Ok(())
        })
    }

    /// Reading from the result fails once a limit is passed.
    pub fn count_decompressed(&self, decoder: Box<dyn Read>) -> Box<dyn Read> {
        let budget = self.clone();
        checked(decoder, move |bytes| {
            budget.add_decompressed(bytes.len() as u64)
        })
    }

    fn add_decompressed(&self, bytes: u64) -> io::Result<()> {
        let total = self.decompressed_bytes.get() + bytes;
        self.decompressed_bytes.set(total);
        if total > MAX_DECOMPRESSED_BYTES {
            return Err(past_limit(format!(
                "it decompresses to more than the limit of {} GiB",
                MAX_DECOMPRESSED_BYTES >> 30
            )));
        }
        if total > EXPANSION_FLOOR_BYTES && total / MAX_EXPANSION > self.stored_bytes.get() {
            return Err(past_limit(format!(
                "it decompresses to more than the limit of {MAX_EXPANSION} times its size; \
                 if it is a real log, decompress it first"
            )));
        }
        Ok(())
    }
}

pub(super) fn limit_lines(text: Box<dyn Read>) -> Box<dyn Read> {
    let mut line_bytes = 0;
    checked(text, move |bytes| {
        let first_end = memchr::memchr2(b'\n', b'\r', bytes);
        line_bytes += first_end.unwrap_or(bytes.len()) as u64;
        if line_bytes > MAX_LINE_BYTES {
            return Err(past_limit(format!(
                "a line is longer than the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            )));
        }
        if first_end.is_some()
            && let Some(last_end) = memchr::memrchr2(b'\n', b'\r', bytes)
        {
            line_bytes = (bytes.len() - last_end - 1) as u64;
        }
        Ok(())
    })
}

/// Shows `check` all bytes that are read, and fails if it does.
fn checked(
    inner: Box<dyn Read>,
    check: impl FnMut(&[u8]) -> io::Result<()> + 'static,
) -> Box<dyn Read> {
    Box::new(Checked { inner, check })
}

struct Checked<F> {
    inner: Box<dyn Read>,
    check: F,
}

impl<F: FnMut(&[u8]) -> io::Result<()>> Read for Checked<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        (self.check)(&buffer[..count])?;
        Ok(count)
    }
}
