//! The rivals of the current settings, where no matrix names them.

use gcbench_logs::gc::Collector;
use gcbench_model::changes::Changes;
use gcbench_model::goal::Aim;
use gcbench_model::memory::{MIN_HEAP_BYTES, worth_growing_to};
use gcbench_model::metric::Metric;
use gcbench_model::settings::Settings;
use gcbench_model::settings::collector_name;
use gcbench_model::units::{MIB, Unit, jvm_size};

use crate::analysis::Analysis;

/// Each heap is this share of the one before.
const STEP: f64 = 0.91;

fn one(name: &str, value: impl Into<String>) -> Changes {
    Changes::from([(name.to_owned(), value.into())])
}

/// Spark holds its minimum against the heap without a survivor space, which only G1 counts in.
fn least_heap_bytes(is_g1: bool) -> u64 {
    if is_g1 { MIN_HEAP_BYTES } else { 512 * MIB }
}

fn heap(bytes: f64, least_bytes: u64) -> Changes {
    let grain = if bytes < 4096.0 * MIB as f64 {
        16 * MIB
    } else {
        128 * MIB
    };
    one(
        "cluster.heap",
        jvm_size(((bytes / grain as f64).round() as u64 * grain).max(least_bytes)),
    )
}

/// Down to Spark's minimum.
pub fn smaller_heaps(current: &Settings) -> Vec<Changes> {
    let least_bytes = least_heap_bytes(current.jvm.collector == Some(Collector::G1));
    let heaps = std::iter::successors(Some(current.cluster.heap_bytes as f64), |bytes| {
        (*bytes > least_bytes as f64).then_some(bytes * STEP)
    });
    heaps
        .skip(1)
        .map(|bytes| heap(bytes, least_bytes))
        .collect()
}

/// What the findings advise, the usual levers for the aim, and each of those under the other common
/// collector.
pub fn advised(current: &Settings, aim: Aim, analysis: &Analysis) -> Vec<Changes> {
    let of_jvms = analysis
        .gc_logs
        .iter()
        .filter(|jvm| jvm.executor.as_deref() != Some("driver"))
        .map(|jvm| &jvm.findings);
    let findings = analysis
        .applications
        .iter()
        .map(|application| &application.findings)
        .chain(of_jvms)
        .flatten();
    let mut levers: Vec<Changes> = findings.map(|finding| finding.experiment.clone()).collect();
    let (heap_bytes, metric) = (current.cluster.heap_bytes, aim.metric());
    levers.extend([
        Changes::new(),
        one("jvm.options", format!("-Xms{}", jvm_size(heap_bytes))),
    ]);
    let wants_less_memory = metric == Metric::MemoryGibS || metric.unit() == Unit::Bytes;
    let factors: &[f64] = if wants_less_memory {
        &[0.75, 0.5]
    } else {
        &[1.5]
    };
    let scaled = |factor: &f64| worth_growing_to(heap_bytes, (heap_bytes as f64 * factor) as u64);
    levers.extend(
        factors
            .iter()
            .map(|factor| heap(scaled(factor) as f64, least_heap_bytes(false))),
    );
    let other = if current.jvm.collector == Some(Collector::Parallel) {
        Collector::G1
    } else {
        Collector::Parallel
    };
    let under_other = |lever: &Changes| {
        let is_for_g1 = lever
            .get("jvm.options")
            .is_some_and(|flags| flags.contains("-XX:"));
        (!is_for_g1).then(|| {
            one("jvm.collector", collector_name(Some(other)))
                .into_iter()
                .chain(lever.clone())
                .collect()
        })
    };
    levers
        .iter()
        .cloned()
        .chain(levers.iter().filter_map(under_other))
        .collect()
}
