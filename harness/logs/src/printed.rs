//! What a job printed, read in little memory however much it is.

use std::io::{self, BufRead, Read};

use twox_hash::XxHash32;

/// A longer line is read in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_MARKED_BYTES: usize = 1 << 16;

/// The lines of `reader`, without white space at their ends.
pub fn lines(mut reader: impl BufRead) -> impl Iterator<Item = String> {
    let mut line = Vec::new();
    std::iter::from_fn(move || {
        line.clear();
        let mut piece = reader.by_ref().take(MAX_LINE_BYTES);
        if piece.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        Some(String::from_utf8_lossy(&line).trim_end().to_owned())
    })
}

#[derive(Debug, Default, PartialEq)]
pub struct Printed {
    /// What followed the mark on each line that starts with it. Beyond 64 KiB, a last item is a
    /// digest of the rest.
    pub marked: Vec<String>,
    /// Of all lines, in any order.
    pub digest: u64,
}

pub fn read(reader: &mut dyn BufRead, mark: &str) -> io::Result<Printed> {
    let mut printed = Printed::default();
    let mut line = Vec::new();
    let mut marked_bytes = 0;
    let mut rest_digest: Option<u64> = None;
    while reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let text = line.trim_ascii_end();
        let hash = hash_of(text);
        printed.digest = printed.digest.wrapping_add(hash);
        if let Some(marked) = text.strip_prefix(mark.as_bytes()) {
            marked_bytes += text.len();
            if marked_bytes <= MAX_MARKED_BYTES {
                let marked = String::from_utf8_lossy(marked);
                printed.marked.push(marked.trim().to_owned());
            } else {
                rest_digest = Some(rest_digest.unwrap_or(0).rotate_left(1) ^ hash);
            }
        }
        line.clear();
    }
    if let Some(digest) = rest_digest {
        printed
            .marked
            .push(format!("and more, with the digest {digest:016x}"));
    }
    Ok(printed)
}

fn hash_of(text: &[u8]) -> u64 {
    u64::from(XxHash32::oneshot(0, text)) << 32 | u64::from(XxHash32::oneshot(1, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Printed {
        read(&mut text.as_bytes(), "answer:").unwrap()
    }

    #[test]
    fn the_digest_depends_on_the_lines_and_not_on_their_order() {
        assert_eq!(of("a\nanswer: 4\nb\n"), of("b\r\na\nanswer: 4"));
        assert_ne!(of("a\nb\n").digest, of("a\nb\nb\n").digest);
        assert_eq!(of("a\nanswer: 4\n").marked, ["4"]);
    }

    #[test]
    fn endless_answers_and_lines_take_bounded_memory_and_still_count() {
        let many = "answer: 1\n".repeat(20_000);
        assert!(of(&many).marked.len() < 10_000);
        assert_ne!(
            of(&format!("{many}answer: 2")).marked,
            of(&format!("{many}answer: 3")).marked
        );
        assert_eq!(
            lines("x".repeat(3 << 20).as_bytes())
                .map(|line| line.len())
                .collect::<Vec<_>>(),
            [1 << 20; 3]
        );
    }
}
