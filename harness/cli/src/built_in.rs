//! The workloads and scenarios inside the binary, so that it works in any folder.

use gcbench_runner::{BuiltIns, Source};
use gcbench_scenario::workload::Declaration;

macro_rules! embed {
    ($folder:literal: $($file:literal),* $(,)?) => {
        &[$(Source { file_name: $file, text: include_str!(concat!("../../../", $folder, "/", $file)) }),*]
    };
}

pub(crate) const WORKLOADS: BuiltIns = BuiltIns {
    shared: embed!("workloads": "Workload.scala", "workload.py"),
    workloads: JOBS,
};

const JOBS: &[Source] = embed!("workloads":
    "Aggregate.scala",
    "Cache.scala",
    "Churn.scala",
    "Faults.scala",
    "Join.scala",
    "Lookup.scala",
    "Pipeline.scala",
    "Pool.scala",
    "Shapes.scala",
    "Skew.scala",
    "Sort.scala",
    "TableCache.scala",
    "python_cache.py",
    "python_udf.py",
);

pub(crate) const SCENARIOS: &[Source] = embed!("scenarios":
    "cache-limits.toml",
    "caching.toml",
    "collectors.toml",
    "default-collector.toml",
    "g1-tuning.toml",
    "measuring.toml",
    "memory-fraction.toml",
    "objects.toml",
    "off-heap.toml",
    "python-udf.toml",
    "recovery.toml",
    "sizing.toml",
    "skew.toml",
    "spill.toml",
    "straggler.toml",
    "unified-memory.toml",
);

pub(crate) fn scenario_name(source: &Source) -> &'static str {
    source.file_name.trim_end_matches(".toml")
}

pub(crate) fn declarations() -> Vec<Declaration> {
    let parse = |source: &Source| Declaration::parse(&source.workload_name(), source.text);
    WORKLOADS
        .workloads
        .iter()
        .map(|source| parse(source).expect("the tests read every built-in header"))
        .collect()
}
