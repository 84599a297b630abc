//! Bounds on what one file may turn into.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

/// The longest line, which is also the History Server's default.
pub const MAX_LINE_BYTES: u64 = 256 << 20;
/// The most that one compressed file or archive may decompress to.
pub const MAX_DECOMPRESSED_BYTES: u64 = 256 << 30;
/// The most times its own size that a file may decompress to. Real logs stay far below.
pub const MAX_EXPANSION: u64 = 1000;
/// [`MAX_EXPANSION`] applies only past this much output.
pub const EXPANSION_FLOOR_BYTES: u64 = 512 << 20;
/// The most codecs around one another, and the most archives inside one another.
pub const MAX_NESTING: usize = 3;

pub(super) fn past_limit(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// A file past a limit is refused, whereas a damaged one is read as far as it goes.
pub(crate) fn is_past_limit(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::FileTooLarge
}

/// One file's account. An archive's entries share it, so that many small bombs count as one.
#[derive(Debug, Default)]
pub(super) struct Budget {
    stored_bytes: Cell<u64>,
    decompressed_bytes: Cell<u64>,
}

impl Budget {
    pub(super) fn add_stored(&self, bytes: u64) {
        self.stored_bytes.update(|sum| sum.saturating_add(bytes));
    }

    fn add_decompressed(&self, bytes: u64) -> io::Result<()> {
        self.decompressed_bytes.update(|sum| sum + bytes);
        let total = self.decompressed_bytes.get();
        if total > MAX_DECOMPRESSED_BYTES {
            Err(past_limit(format!(
                "it decompresses to more than the limit of {} GiB",
                MAX_DECOMPRESSED_BYTES >> 30
            )))
        } else if total > EXPANSION_FLOOR_BYTES && total / MAX_EXPANSION > self.stored_bytes.get() {
            Err(past_limit(format!(
                "it decompresses to more than the limit of {MAX_EXPANSION} times its size; \
                 if it is a real log, decompress it first"
            )))
        } else {
            Ok(())
        }
    }

    /// Counts the bytes of a pipe, whose size is not known beforehand.
    pub(super) fn credit(self: &Rc<Self>, pipe: impl Read + 'static) -> Box<dyn Read> {
        let budget = Rc::clone(self);
        watch(pipe, move |bytes| {
            budget.add_stored(bytes.len() as u64);
            Ok(())
        })
    }

    pub(super) fn charge<'a>(self: &Rc<Self>, decoder: impl Read + 'a) -> Box<dyn Read + 'a> {
        let budget = Rc::clone(self);
        watch(decoder, move |bytes| {
            budget.add_decompressed(bytes.len() as u64)
        })
    }
}

pub(super) fn limit_lines(text: impl Read + 'static) -> Box<dyn Read> {
    let mut line_bytes = 0;
    watch(text, move |bytes| {
        let first_end = memchr::memchr2(b'\n', b'\r', bytes);
        line_bytes += first_end.unwrap_or(bytes.len()) as u64;
        if line_bytes > MAX_LINE_BYTES {
            return Err(past_limit(format!(
                "a line is longer than the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            )));
        }
        if let Some(last_end) = first_end.and_then(|_| memchr::memrchr2(b'\n', b'\r', bytes)) {
            line_bytes = (bytes.len() - last_end - 1) as u64;
        }
        Ok(())
    })
}

fn watch<'a>(
    inner: impl Read + 'a,
    check: impl FnMut(&[u8]) -> io::Result<()> + 'a,
) -> Box<dyn Read + 'a> {
    Box::new(Watched { inner, check })
}

struct Watched<R, F> {
    inner: R,
    check: F,
}

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        (self.check)(&buffer[..count])?;
        Ok(count)
    }
}
