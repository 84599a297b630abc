//! How an application's executors were set up, from its Spark properties.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;
use gcbench_model::jvm_flags;
use gcbench_model::units::parse_size;

pub(crate) type Properties = BTreeMap<String, String>;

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

pub(crate) fn is_portable(key: &str) -> bool {
    PORTABLE
        .iter()
        .any(|known| key == *known || (known.ends_with('.') && key.starts_with(known)))
}

pub(crate) fn memory_settings(properties: &Properties) -> Properties {
    let mut settings = Properties::new();
    for (key, value) in properties {
        if is_portable(key) || OF_THE_CLUSTER.contains(&key.as_str()) {
            settings.insert(key.clone(), value.clone());
        }
    }
    settings
}

pub(crate) fn is_local(master: &str) -> bool {
    master == "local" || master.starts_with("local[")
}

/// Whose properties set up the JVMs that run tasks: `driver` in local mode, and otherwise
/// `executor`.
pub(crate) fn role(properties: &Properties) -> &'static str {
    match properties.get("spark.master") {
        Some(master) if is_local(master) => "driver",
        _ => "executor",
    }
}

/// The options of the JVMs that run tasks.
pub(crate) fn java_options(properties: &Properties) -> Vec<String> {
    let role = role(properties);
    let mut options = Vec::new();
    for kind in ["default", "extra"] {
        if let Some(line) = properties.get(&format!("spark.{role}.{kind}JavaOptions")) {
            options.extend(jvm_flags::words(line));
        }
    }
    options
}

/// The heap that a value of `spark.executor.memory` or `spark.driver.memory` asks for.
pub(crate) fn heap_bytes(value: &str) -> Option<u64> {
    // Spark reads a bare number as MiB.
    let value = value.trim();
    parse_size(&format!("{value}m")).or(parse_size(value)).ok()
}

/// Whether Spark's GC time counts work that this collector does while the tasks run on.
pub(crate) fn is_concurrent(collector: Collector) -> bool {
    matches!(collector, Collector::Zgc | Collector::Shenandoah)
}
