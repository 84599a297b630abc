//! The parts of an executor's memory and the words for them, which are the same in every format.

use gcbench_model::memory::Layout;
use gcbench_model::units::{MIB, jvm_size};
use serde::Serialize;

use crate::chart::series_hex;

#[derive(Serialize)]
pub(super) struct MemoryView {
    pub(super) title: String,
    pub(super) byline: String,
    /// Each whole comes before its parts.
    pub(super) parts: Vec<Part>,
    /// Each is a topic and its explanation.
    pub(super) rules: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
pub(super) struct Part {
    pub(super) name: &'static str,
    pub(super) depth: usize,
    pub(super) size: String,
    /// Where it lies in the container.
    pub(super) start_percent: f64,
    pub(super) width_percent: f64,
    /// A series of the charts' colours. A whole, which other parts divide, has none.
    pub(super) series: Option<usize>,
    color: Option<String>,
    pub(super) holds: String,
}

/// To a tenth, as in Spark's own log.
fn size(mib: f64) -> String {
    format!("{} MiB", (mib * 10.0).round() / 10.0)
}

impl MemoryView {
    pub(super) fn new(layout: &Layout) -> MemoryView {
        MemoryView {
            title: format!(
                "How Spark divides a heap of {}",
                jvm_size(layout.heap_mib * MIB)
            ),
            byline: format!(
                "spark.memory.fraction {} · spark.memory.storageFraction {}",
                layout.fraction, layout.storage_fraction
            ),
            parts: parts(layout),
            rules: rules(layout),
        }
    }
}

fn parts(layout: &Layout) -> Vec<Part> {
    let [container, heap, reserved, off_heap, overhead] = [
        layout.container_mib,
        layout.heap_mib,
        layout.reserved_mib,
        layout.off_heap_mib,
        layout.overhead_mib,
    ]
    .map(|mib| mib as f64);
    let pool = format!(
        "Storage and execution share ({heap} − {reserved}) × {}.",
        layout.fraction
    );
    let outline = [
        (
            "Container",
            0,
            container,
            None,
            "What Spark asks YARN or Kubernetes for.",
        ),
        (
            "Heap",
            1,
            heap,
            None,
            "spark.executor.memory, which becomes -Xmx.",
        ),
        (
            "Reserved",
            2,
            reserved,
            Some(6),
            "Set aside for Spark's own objects, whatever the heap.",
        ),
        (
            "User",
            2,
            layout.user_mib,
            Some(1),
            "Your objects, and the collector's room to work. Spark does not track it.",
        ),
        ("Pool", 2, layout.pool_mib, None, &pool),
        (
            "Storage",
            3,
            layout.storage_mib,
            Some(0),
            "Cached blocks and broadcasts.",
        ),
        (
            "Execution",
            3,
            layout.execution_mib,
            Some(2),
            "Sorts, joins, aggregations and shuffle buffers.",
        ),
        (
            "Off-heap",
            1,
            off_heap,
            Some(4),
            "A second pool, which the collector never scans: spark.memory.offHeap.size.",
        ),
        (
            "Overhead",
            1,
            overhead,
            Some(3),
            "Metaspace, thread stacks, network buffers and Python workers: spark.executor.memoryOverhead, by default \
             10% of the heap and at least 384 MiB.",
        ),
    ];
    let mut start_mib = 0.0;
    let percent = |mib: f64| (mib / container * 1e4).round() / 100.0;
    let part = |(name, depth, mib, series, holds): (_, _, f64, Option<usize>, &str)| {
        let start_percent = percent(start_mib);
        if series.is_some() {
            start_mib += mib;
        }
        let (color, holds) = (series.map(series_hex), holds.to_owned());
        Part {
            name,
            depth,
            size: size(mib),
            start_percent,
            width_percent: percent(mib),
            series,
            color,
            holds,
        }
    };
    outline.into_iter().map(part).collect()
}

fn rules(layout: &Layout) -> Vec<(&'static str, String)> {
    let [pool, storage, execution] =
        [layout.pool_mib, layout.storage_mib, layout.execution_mib].map(size);
    let borrowing = format!(
        "The line between storage and execution is soft: either may take what the other leaves free, up to the whole \
         pool of {pool}. With N tasks running, each may have at most 1/N of execution memory, and spills beyond it."
    );
    let eviction = format!(
        "Execution takes back what storage borrowed, by evicting the least recently used blocks until the cache is \
         down to {storage}. So tasks can always have {execution}. Storage never evicts execution: a block that finds \
         no room pushes out blocks of other RDDs, and failing that goes to disk or is computed again."
    );
    let off_heap = "Off-heap memory is divided by the same storage fraction and follows the same rules, but never lends \
         to the heap. It needs spark.memory.offHeap.enabled, and holds only caches whose level is OFF_HEAP.";
    let collectors = "These figures hold under G1 and ZGC. Serial and Parallel keep a survivor space empty, so they \
         give Spark less than -Xmx. At 1g with the default fraction, the pool is 434.4 MiB under G1, 413.9 MiB under \
         Serial, and 366.3 MiB under Parallel (408.9 MiB with -Xms1g).";
    let rules = [
        Some(("Borrowing", borrowing)),
        Some(("Eviction", eviction)),
        (layout.off_heap_mib > 0).then(|| ("Off-heap", off_heap.to_owned())),
        Some(("Collectors", collectors.to_owned())),
    ];
    rules.into_iter().flatten().collect()
}
