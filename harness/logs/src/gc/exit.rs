//! The summary of the heap that a JVM prints as it exits, in either format.

use super::text::{contains, size_after, trailing_size};

#[derive(Default)]
pub(super) struct ExitSummary {
    is_open: bool,
    pub(super) used_bytes: Option<u64>,
}

impl ExitSummary {
    pub(super) fn read_line(&mut self, line: &[u8]) {
        let line = line.trim_ascii_end();
        if line == b"Heap" || line.ends_with(b"] Heap") {
            *self = ExitSummary {
                is_open: true,
                used_bytes: None,
            };
        } else if self.is_open {
            self.is_open = !contains(line, "Metaspace") && !contains(line, "Perm");
            if self.is_open
                && let Some(bytes) = used_bytes(line)
            {
                *self.used_bytes.get_or_insert(0) += bytes;
            }
        }
    }
}

/// Of a line about a whole heap or generation. The spaces inside those give only percentages.
fn used_bytes(line: &[u8]) -> Option<u64> {
    if contains(line, " total ") || contains(line, "ZHeap") {
        return size_after(line, " used ");
    }
    // Shenandoah's: `64M max, 64M soft max, 64M committed, 28M used`.
    let figure = line.strip_suffix(b" used")?;
    if !contains(line, " committed, ") {
        return None;
    }
    trailing_size(figure)
}
