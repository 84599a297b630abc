//! ZGC's cycles and stalls.

use super::log::{Cause, Collection, Collector, Stall};
use super::run::{Restart, Run, start_of};
use super::stamp::Stamp;
use super::text::{change, leading_size, size_after, starts_with_any, trailing};
use super::title;

/// A major and a minor cycle run at once. The rest is room for cycles that were aborted.
const MAX_OPEN_CYCLES: usize = 8;
const CYCLE_TITLES: &[&str] = &[
    "Garbage Collection (",
    "Major Collection (",
    "Minor Collection (",
];

#[derive(Default)]
struct Cycle {
    id: u64,
    cause: Cause,
    table: Table,
    /// Whether its generations were logged one by one, so that its own last line only repeats them.
    itemised: bool,
    /// What the minor cycles that ran inside it freed.
    freed_inside_bytes: u64,
}

/// The `Relocate End` column of the table that comes before a cycle's or a generation's last line.
#[derive(Default)]
struct Table {
    capacity: Option<u64>,
    used: Option<u64>,
    reclaimed: Option<u64>,
    promoted: Option<u64>,
}

#[derive(Default)]
pub(super) struct Zgc {
    open: Vec<Cycle>,
}

pub(super) fn is_cycle(text: &[u8]) -> bool {
    starts_with_any(text, CYCLE_TITLES)
}

pub(super) fn stall_ms(message: &[u8]) -> Option<f64> {
    if !starts_with_any(message, &["Allocation Stall (", "Relocation Stall ("]) {
        return None;
    }
    trailing(message, "ms", 1.0)
}

pub(super) fn add_stall(run: &mut Run, end_ms: Option<f64>, duration_ms: f64) {
    run.infer(Some(Collector::Zgc));
    run.log.stalls.push(Stall {
        at_ms: start_of(end_ms, duration_ms),
        duration_ms,
    });
}

impl Zgc {
    pub(super) fn cause(&self, id: u64) -> Cause {
        match self.index_of(id) {
            Some(index) => self.open[index].cause,
            None => Cause::Other,
        }
    }

    fn index_of(&self, id: u64) -> Option<usize> {
        self.open.iter().position(|cycle| cycle.id == id)
    }

    /// Opens the cycle if it is new.
    fn cycle(&mut self, id: u64) -> &mut Cycle {
        if let Some(index) = self.index_of(id) {
            return &mut self.open[index];
        }
        if self.open.len() == MAX_OPEN_CYCLES {
            self.open.remove(0);
        }
        self.open.push_mut(Cycle {
            id,
            ..Cycle::default()
        })
    }

    /// `generation` is the letter of a `y:`, `Y:` or `O:` in front of `text`.
    pub(super) fn read_line(
        &mut self,
        run: &mut Run,
        decorators: &[u8],
        id: u64,
        generation: Option<u8>,
        text: &[u8],
    ) -> Result<(), Restart> {
        if let Some(row) = text.strip_prefix(b"Reclaimed:") {
            self.cycle(id).table.reclaimed = relocate_end(row);
        } else if let Some(row) = text.strip_prefix(b"Promoted:") {
            self.cycle(id).table.promoted = relocate_end(row);
        } else if let Some(row) = text.strip_prefix(b"Capacity:") {
            self.cycle(id).table.capacity = relocate_end(row);
        } else if generation == Some(b'O') && text.starts_with(b"Used:") {
            // The generation's row comes after the heap's.
            self.cycle(id).table.used = relocate_end(&text[5..]);
        } else if run.log.max_heap_bytes.is_none() && text.starts_with(b"Max Capacity:") {
            run.log.max_heap_bytes = size_after(text, ":");
        } else if is_cycle(text) || starts_with_any(text, &["Young Generation", "Old Generation"]) {
            let at_ms = run.tick(Stamp::from_decorators(decorators))?;
            run.infer(Some(Collector::Zgc));
            self.boundary(run, id, text, at_ms);
        }
        Ok(())
    }

    /// The first or the last line of a cycle, or of one generation's part in it.
    fn boundary(&mut self, run: &mut Run, id: u64, text: &[u8], at_ms: Option<f64>) {
        let is_whole = is_cycle(text);
        let cycle = self.cycle(id);
        if is_whole {
            cycle.cause = title::cause(text);
        }
        let Some(heap) = change(text) else { return };
        let table = std::mem::take(&mut cycle.table);
        if !(is_whole && cycle.itemised) {
            let shrinkage = heap
                .before
                .saturating_sub(heap.after)
                .saturating_sub(cycle.freed_inside_bytes);
            let freed_bytes = table.reclaimed.unwrap_or(shrinkage);
            cycle.itemised = true;
            run.log.collections.push(Collection {
                at_ms,
                before_bytes: heap.before,
                after_bytes: heap.after,
                capacity_bytes: table.capacity,
                freed_bytes,
                evacuated: true,
                old_after_bytes: table.used,
                promoted_bytes: table.promoted,
                ..Collection::default()
            });
            for outer in &mut self.open {
                if outer.id < id {
                    outer.freed_inside_bytes = outer.freed_inside_bytes.saturating_add(freed_bytes);
                }
            }
        }
        if is_whole {
            self.open.retain(|cycle| cycle.id != id);
        }
    }
}

/// The fourth cell of a row such as `-  -  16M (25%)  18M (28%)`.
fn relocate_end(row: &[u8]) -> Option<u64> {
    let mut cells = 0;
    for (at, pair) in row.windows(2).enumerate() {
        if let [b' ', b'-' | b'0'..=b'9'] = pair {
            cells += 1;
            if cells == 4 {
                return leading_size(&row[at + 1..]);
            }
        }
    }
    None
}
