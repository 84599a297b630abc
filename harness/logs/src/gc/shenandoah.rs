//! Shenandoah's cycles and pacing. The messages are the same in both formats.

use super::heap::Sizes;
use super::log::{Cause, Collection, Collector, Pause, PauseKind, Stall};
use super::run::{Run, end_of};
use super::text::{change, contains, starts_with_any, trailing};
use super::title;

#[derive(Default)]
pub(super) struct Shenandoah {
    cause: Cause,
    cycle_start_ms: Option<f64>,
    references_updated: bool,
    /// The cleanup that follows marking. It finishes its cycle only if there turns out to be
    /// nothing to evacuate.
    early_cleanup: Option<usize>,
}

impl Shenandoah {
    /// Takes any line that is neither a pause nor a cleanup.
    pub(super) fn note(&mut self, run: &mut Run, message: &[u8]) {
        if starts_with_any(message, &["Trigger: ", "Trigger ("]) {
            self.cause = trigger_cause(message);
        } else if run.log.collector != Some(Collector::Shenandoah) {
            // Other collectors print some of the same words.
        } else if starts_with_any(message, &["Concurrent evacuation", "Cancelling GC"]) {
            self.early_cleanup = None;
        } else if starts_with_any(
            message,
            &["Concurrent final roots", "Concurrent Final Roots"],
        ) {
            self.finish_without_evacuation(run);
        } else if let Some(figure) = message.strip_prefix(b"Pacing ")
            // The rows under `Allocation pacing accrued` repeat this time, and the exit summary
            // sums it.
            && !contains(figure, "=")
            && let Some(micros) = trailing(figure, "us", 1.0)
        {
            run.log.stalls.push(Stall {
                at_ms: self.cycle_start_ms,
                duration_ms: micros / 1000.0,
            });
        }
    }

    pub(super) fn pause(&mut self, run: &mut Run, mut pause: Pause, title: &[u8]) {
        if pause.kind != PauseKind::Phase {
            self.early_cleanup = None;
            let sizes = Sizes {
                total: change(title),
                ..Sizes::default()
            };
            if let Some(collection) = sizes.collection(pause.kind, end_of(&pause)) {
                add(run, collection);
            }
        } else if title.starts_with(b"Init Mark") {
            self.finish_without_evacuation(run);
            self.cycle_start_ms = pause.at_ms;
        } else if title.starts_with(b"Final Roots") {
            self.finish_without_evacuation(run);
        } else if title.starts_with(b"Init Update") {
            self.early_cleanup = None;
        }
        self.references_updated = title.starts_with(b"Final Update");
        pause.cause = if pause.kind == PauseKind::Degenerated {
            Cause::Allocation
        } else {
            self.cause
        };
        run.log.pauses.push(pause);
    }

    pub(super) fn cleanup(&mut self, run: &mut Run, text: &[u8], end_ms: Option<f64>) {
        let sizes = Sizes {
            total: change(text),
            ..Sizes::default()
        };
        let Some(mut collection) = sizes.collection(PauseKind::Phase, end_ms) else {
            return;
        };
        run.infer(Some(Collector::Shenandoah));
        let evacuated = std::mem::take(&mut self.references_updated);
        // Marking the old generation evacuates nothing; later young cycles do.
        self.early_cleanup =
            (!evacuated && !contains(text, "(Old)")).then_some(run.log.collections.len());
        collection.evacuated = evacuated;
        add(run, collection);
    }

    fn finish_without_evacuation(&mut self, run: &mut Run) {
        if let Some(index) = self.early_cleanup.take()
            && let Some(cleanup) = run.log.collections.get_mut(index)
        {
            cleanup.evacuated = true;
        }
    }
}

fn trigger_cause(message: &[u8]) -> Cause {
    let cause = title::cause(message);
    if cause != Cause::Other {
        return cause;
    }
    if contains(message, "Explicit GC") {
        return Cause::Requested;
    }
    for sign in ["Free (", "Average GC time", "Allocation Failure"] {
        if contains(message, sign) {
            return Cause::Allocation;
        }
    }
    Cause::Other
}

/// Allocating threads recycle dead regions too, which shows only as a heap that has shrunk since
/// the last step.
fn add(run: &mut Run, mut collection: Collection) {
    if let Some(previous) = run.log.collections.last() {
        collection.freed_bytes += previous.after_bytes.saturating_sub(collection.before_bytes);
    }
    run.log.collections.push(collection);
}
