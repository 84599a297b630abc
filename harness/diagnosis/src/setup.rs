//! How an application's executors were set up, from its Spark properties.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;
use gcbench_model::jvm_flags;

pub(super) type Properties = BTreeMap<String, String>;

/// What bears on memory and GC and means the same on any machine. A final dot stands for all keys
/// under it.
const PORTABLE: [&str; 24] = [
    "spark.memory.",
    "spark.serializer",
    "spark.kryoserializer.",
    "spark.rdd.compress",
    "spark.io.compression.codec",
    "spark.broadcast.blockSize",
    "spark.broadcast.compress",
    "spark.default.parallelism",
    "spark.task.cpus",
    "spark.executor.memoryOverhead",
    "spark.executor.memoryOverheadFactor",
    "spark.executor.pyspark.memory",
    "spark.executor.heartbeatInterval",
    "spark.network.timeout",
    "spark.python.worker.memory",
    "spark.reducer.maxSizeInFlight",
    "spark.sql.shuffle.partitions",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.adaptive.enabled",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes",
    "spark.sql.adaptive.skewJoin.",
    "spark.sql.inMemoryColumnarStorage.",
    "spark.sql.execution.arrow.",
];

const OF_THE_CLUSTER: [&str; 13] = [
    "spark.master",
    "spark.executor.memory",
    "spark.executor.cores",
    "spark.executor.instances",
    "spark.executor.defaultJavaOptions",
    "spark.executor.extraJavaOptions",
    "spark.driver.memory",
    "spark.driver.defaultJavaOptions",
    "spark.driver.extraJavaOptions",
    "spark.dynamicAllocation.enabled",
    "spark.yarn.executor.memoryOverhead",
    "spark.storage.memoryFraction",
    "spark.shuffle.memoryFraction",
];

pub(super) fn is_portable(key: &str) -> bool {
    PORTABLE
        .iter()
        .any(|known| key == *known || (known.ends_with('.') && key.starts_with(known)))
}

pub(super) fn memory_settings(properties: &Properties) -> Properties {
    let is_wanted = |key: &str| is_portable(key) || OF_THE_CLUSTER.contains(&key);
    properties
        .iter()
        .filter(|(key, _)| is_wanted(key))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// Whose properties set up the JVMs that run tasks: `driver` in local mode, and otherwise
/// `executor`.
pub(super) fn role(properties: &Properties) -> &'static str {
    let is_local = |master: &String| master == "local" || master.starts_with("local[");
    if properties.get("spark.master").is_some_and(is_local) {
        "driver"
    } else {
        "executor"
    }
}

/// The options of the JVMs that run tasks.
pub(super) fn java_options(properties: &Properties) -> Vec<String> {
    let lines = ["default", "extra"]
        .map(|kind| properties.get(&format!("spark.{}.{kind}JavaOptions", role(properties))));
    lines
        .into_iter()
        .flatten()
        .flat_map(|line| jvm_flags::words(line))
        .collect()
}

/// Whether Spark's GC time counts work that this collector does while the tasks run on.
pub(super) fn is_concurrent(collector: Collector) -> bool {
    matches!(collector, Collector::Zgc | Collector::Shenandoah)
}
