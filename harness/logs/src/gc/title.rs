//! What the title of a pause says about its kind, its cause and the collector.

use super::log::{Cause, Collector, PauseKind};
use super::text::{contains, starts_with_any};

const G1_YOUNG_TITLES: &[&str] = &[
    "Young (Normal)",
    "Young (Concurrent ",
    "Young (Prepare Mixed)",
    "Young (G1",
    "Initial Mark (G1",
];
const ALLOCATION_CAUSES: &[&str] = &[
    "Allocation ",
    "G1 Evacuation",
    "G1 Preventive",
    "G1 Compaction",
    "Ergonomics",
    "GCLocker",
    "High Usage",
];
const METASPACE_CAUSES: &[&str] = &["Metadata GC", "Last ditch", "Permanent Generation"];
const REQUESTED_CAUSES: &[&str] = &[
    "System",
    "Heap Dump",
    "Heap Inspection",
    "Diagnostic Command",
    "JvmtiEnv",
    "WhiteBox",
];

/// Takes the words after `Pause `. Gives `None` for the sub-phases that ZGC also calls pauses at
/// debug level.
pub(super) fn kind(title: &[u8]) -> Option<(PauseKind, Option<Collector>)> {
    let is = |prefixes: &[&str]| starts_with_any(title, prefixes);
    Some(if is(&["Young (Mixed)", "Mixed"]) {
        (PauseKind::Mixed, Some(Collector::G1))
    } else if is(G1_YOUNG_TITLES) {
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
    for open in memchr::memchr_iter(b'(', title) {
        let text = &title[open + 1..];
        if starts_with_any(text, ALLOCATION_CAUSES) {
            return Cause::Allocation;
        } else if text.starts_with(b"G1 Humongous") {
            return Cause::Humongous;
        } else if starts_with_any(text, METASPACE_CAUSES) {
            return Cause::Metaspace;
        } else if starts_with_any(text, REQUESTED_CAUSES) {
            return Cause::Requested;
        }
    }
    Cause::Other
}

/// JDK 22 and later add a reason, and `Pinned` alone does not mean that the heap was full.
pub(super) fn evacuation_failed(title: &[u8]) -> bool {
    contains(title, "Evacuation Failure") && !contains(title, "Failure: Pinned)")
}
