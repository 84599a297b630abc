//! The parts of an executor's memory and the words for them, which are the same in every format.

use gcbench_model::memory::Layout;
use gcbench_model::units::{MIB, jvm_size};
use serde::Serialize;

use crate::chart::series_hex;

const OFF_HEAP: &str = "Off-heap memory is divided by the same storage fraction and follows the \
    same rules, but never lends to the heap. It needs spark.memory.offHeap.enabled, and holds \
    only caches whose level is OFF_HEAP.";
const COLLECTORS: &str = "These figures hold under G1 and ZGC. Serial and Parallel keep a \
    survivor space empty, so they give Spark less than -Xmx. At 1g with the default fraction, the \
    pool is 434.4 MiB under G1, 413.9 MiB under Serial, and 366.3 MiB under Parallel (408.9 MiB \
    with -Xms1g).";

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

/// Adds parts from left to right.
struct Outline {
    container_mib: f64,
    start_mib: f64,
    parts: Vec<Part>,
}

impl Outline {
    /// A part that the next ones divide.
    fn whole(&mut self, depth: usize, name: &'static str, mib: f64, holds: &str) {
        self.add(depth, name, mib, None, holds);
    }

    fn part(&mut self, depth: usize, name: &'static str, mib: f64, series: usize, holds: &str) {
        self.add(depth, name, mib, Some(series), holds);
        self.start_mib += mib;
    }

    fn add(
        &mut self,
        depth: usize,
        name: &'static str,
        mib: f64,
        series: Option<usize>,
        holds: &str,
    ) {
        self.parts.push(Part {
            name,
            depth,
            size: size(mib),
            start_percent: self.percent(self.start_mib),
            width_percent: self.percent(mib),
            series,
            color: series.map(series_hex),
            holds: holds.to_owned(),
        });
    }

    fn percent(&self, mib: f64) -> f64 {
        (mib / self.container_mib * 1e4).round() / 100.0
    }
}

fn parts(layout: &Layout) -> Vec<Part> {
    let container_mib = layout.container_mib as f64;
    let mut outline = Outline {
        container_mib,
        start_mib: 0.0,
        parts: Vec::new(),
    };
    let holds = "What Spark asks YARN or Kubernetes for.";
    outline.whole(0, "Container", container_mib, holds);

    let holds = "spark.executor.memory, which becomes -Xmx.";
    outline.whole(1, "Heap", layout.heap_mib as f64, holds);
    let holds = "Set aside for Spark's own objects, whatever the heap.";
    outline.part(2, "Reserved", layout.reserved_mib as f64, 6, holds);
    let holds = "Your objects, and the collector's room to work. Spark does not track it.";
    outline.part(2, "User", layout.user_mib, 1, holds);

    let holds = format!(
        "Storage and execution share ({} − {}) × {}.",
        layout.heap_mib, layout.reserved_mib, layout.fraction
    );
    outline.whole(2, "Pool", layout.pool_mib, &holds);
    let holds = "Cached blocks and broadcasts.";
    outline.part(3, "Storage", layout.storage_mib, 0, holds);
    let holds = "Sorts, joins, aggregations and shuffle buffers.";
    outline.part(3, "Execution", layout.execution_mib, 2, holds);

    let holds = "A second pool, which the collector never scans: spark.memory.offHeap.size.";
    outline.part(1, "Off-heap", layout.off_heap_mib as f64, 4, holds);
    let holds = "Metaspace, thread stacks, network buffers and Python workers: \
                 spark.executor.memoryOverhead, by default 10% of the heap and at least 384 MiB.";
    outline.part(1, "Overhead", layout.overhead_mib as f64, 3, holds);
    outline.parts
}

fn rules(layout: &Layout) -> Vec<(&'static str, String)> {
    let [pool, storage, execution] =
        [layout.pool_mib, layout.storage_mib, layout.execution_mib].map(size);
    let borrowing = format!(
        "The line between storage and execution is soft: either may take what the other leaves \
         free, up to the whole pool of {pool}. With N tasks running, each may have at most 1/N of \
         execution memory, and spills beyond it."
    );
    let eviction = format!(
        "Execution takes back what storage borrowed, by evicting the least recently used blocks \
         until the cache is down to {storage}. So tasks can always have {execution}. Storage \
         never evicts execution: a block that finds no room pushes out blocks of other RDDs, and \
         failing that goes to disk or is computed again."
    );
    let mut rules = vec![("Borrowing", borrowing), ("Eviction", eviction)];
    if layout.off_heap_mib > 0 {
        rules.push(("Off-heap", OFF_HEAP.to_owned()));
    }
    rules.push(("Collectors", COLLECTORS.to_owned()));
    rules
}
