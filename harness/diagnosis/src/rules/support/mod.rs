//! What the rules share.

mod caches;
mod facts;
mod jvm;
mod stage;
mod suspect;

pub(crate) use caches::Cache;
pub(crate) use facts::{DEFAULT_FRACTION, Facts};
use gcbench_model::memory;
use gcbench_model::units::{MIB, Unit, jvm_size};
pub(crate) use jvm::JvmView;
pub(crate) use stage::StageView;
pub(crate) use suspect::Suspect;

pub(super) struct Rule {
    pub(super) name: &'static str,
    pub(super) remedy: Remedy,
    /// The claims of the book that test its advice.
    pub(super) claims: &'static [&'static str],
    /// One suspect for each stage or executor that has the fault.
    pub(super) find: fn(&Facts<'_>) -> Vec<Suspect>,
}

/// What the advice changes, in the order to try it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remedy {
    Partitioning,
    Data,
    Sizing,
    Collector,
}

/// A GC share above this is pressure.
pub(super) const HIGH_GC_SHARE: f64 = 0.10;

pub(super) fn time(ms: f64) -> String {
    Unit::Millis.show(ms)
}

pub(super) fn size(bytes: u64) -> String {
    Unit::Bytes.show(bytes as f64)
}

pub(super) fn percent(share: f64) -> String {
    Unit::Share.show(share)
}

/// Zero where there is no whole.
pub(super) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 {
        0.0
    } else {
        part as f64 / whole as f64
    }
}

pub(super) fn total(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}

/// The lower of the two middle values, where there are two.
pub(super) fn median(values: impl IntoIterator<Item = u64>) -> Option<u64> {
    let mut values: Vec<u64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

/// The experiment of a heap `factor` times as large, in round figures and no smaller than Spark
/// allows.
pub(super) fn larger_heap(heap_bytes: u64, factor: f64) -> (&'static str, String) {
    const STEP_BYTES: u64 = 128 * MIB;
    let steps = (heap_bytes as f64 * factor / STEP_BYTES as f64).ceil() as u64;
    (
        "cluster.heap",
        jvm_size(memory::worth_growing_to(
            heap_bytes,
            steps.max(4).saturating_mul(STEP_BYTES),
        )),
    )
}
