//! What the title of a pause says about its kind, its cause and the collector.

use super::log::{Cause, Collector, PauseKind};
use super::text::{contains, starts_with_any};

/// Takes the words after `Pause `. Gives `None` for the sub-phases that ZGC also calls pauses at
/// debug level.
pub(super) fn kind(title: &[u8]) -> Option<(PauseKind, Option<Collector>)> {
    let is = |prefixes: &[&str]| starts_with_any(title, prefixes);
    Some(if is(&["Young (Mixed)", "Mixed"]) {
        (PauseKind::Mixed, Some(Collector::G1))
    } else if is(&[
        "Young (Normal)",
        "Young (Concurrent ",
        "Young (Prepare Mixed)",
        "Young (G1",
        "Initial Mark (G1",
    ]) {
        (PauseKind::Young, Some(Collector::G1))
    } else if is(&["Young"]) {
        (PauseKind::Young, None)
    } else if is(&["Full"]) {
        (PauseKind::Full, None)
    } else if is(&["Mark Start", "Mark End", "Relocate Start"]) {
        (PauseKind::Phase, Some(Collector::Zgc))
    } else if is(&["Init ", "Final "]) {
        (PauseKind::Phase, Some(Collector::Shenandoah))
    } else if is(&["Degenerated"]) {
        (PauseKind::Degenerated, Some(Collector::Shenandoah))
    } else if is(&["Cleanup"]) {
        (PauseKind::Phase, Some(Collector::G1))
    } else if is(&["Remark"]) {
        (PauseKind::Phase, None)
    } else if is(&["Initial Mark ("]) && title.get(14).is_some_and(u8::is_ascii_alphabetic) {
        // Only G1 names a cause, and its initial mark is a young collection.
        (PauseKind::Young, Some(Collector::G1))
    } else if is(&["Initial Mark"]) {
        (PauseKind::Phase, Some(Collector::Cms))
    } else {
        return None;
    })
}

/// The first known cause in parentheses.
pub(super) fn cause(title: &[u8]) -> Cause {
    memchr::memchr_iter(b'(', title)
        .find_map(|open| {
            let is = |prefixes: &[&str]| starts_with_any(&title[open + 1..], prefixes);
            if is(&[
                "Allocation ",
                "G1 Evacuation",
                "G1 Preventive",
                "G1 Compaction",
                "Ergonomics",
                "GCLocker",
                "High Usage",
            ]) {
                Some(Cause::Allocation)
            } else if is(&["G1 Humongous"]) {
                Some(Cause::Humongous)
            } else if is(&["Metadata GC", "Last ditch", "Permanent Generation"]) {
                Some(Cause::Metaspace)
            } else if is(&[
                "System",
                "Heap Dump",
                "Heap Inspection",
                "Diagnostic Command",
                "JvmtiEnv",
                "WhiteBox",
            ]) {
                Some(Cause::Requested)
            } else {
                None
            }
        })
        .unwrap_or_default()
}

/// JDK 22 and later add a reason, and `Pinned` alone does not mean that the heap was full.
pub(super) fn evacuation_failed(title: &[u8]) -> bool {
    contains(title, "Evacuation Failure") && !contains(title, "Failure: Pinned)")
}
