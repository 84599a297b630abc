//! Splits a stream at LF, CRLF or bare CR, in bounded memory.

use std::io::{self, BufRead};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) enum Damage {
    LongLine,
    Unreadable(io::Error),
}

/// Calls `visit` with the number and the text of each line that is not empty.
pub(super) fn for_each(mut input: impl BufRead, mut visit: impl FnMut(u64, Result<&[u8], Damage>)) {
    let mut emit = |number, line: Result<&[u8], Damage>| match line {
        Ok([]) => {}
        Ok(line) if line.len() > MAX_LINE_BYTES => visit(number, Err(Damage::LongLine)),
        line => visit(number, line),
    };
    let mut unfinished = Vec::new();
    let mut number = 1;
    let mut after_cr = false;
    let error = loop {
        let chunk = match input.fill_buf() {
            Ok([]) => break None,
            Ok(chunk) => chunk,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => break Some(error),
        };
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let mut line = &chunk[start..end];
            start = end + 1;
            if !unfinished.is_empty() {
                append(&mut unfinished, line);
                line = &unfinished;
            }
            if !(after_cr && line.is_empty() && chunk[end] == b'\n') {
                emit(number, Ok(without_hole(line)));
                number += 1;
            }
            after_cr = chunk[end] == b'\r';
            unfinished.clear();
        }
        append(&mut unfinished, &chunk[start..]);
        let length = chunk.len();
        input.consume(length);
    };
    emit(number, Ok(&unfinished));
    if let Some(error) = error {
        emit(number, Err(Damage::Unreadable(error)));
    }
}

/// Keeps one byte more than the limit, so that an over-long line can still be told.
fn append(line: &mut Vec<u8>, more: &[u8]) {
    let more = if line.is_empty() {
        without_hole(more)
    } else {
        more
    };
    let room = MAX_LINE_BYTES + 1 - line.len();
    line.extend_from_slice(&more[..more.len().min(room)]);
}

/// A file that was truncated under a running JVM, as logrotate's `copytruncate` does, begins with
/// NUL bytes.
fn without_hole(line: &[u8]) -> &[u8] {
    &line[line.iter().take_while(|&&byte| byte == 0).count()..]
}
