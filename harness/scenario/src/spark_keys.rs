//! What gcbench knows of Spark's own settings.

use gcbench_model::units::{KIB, MIB, jvm_size, parse_number, parse_size};

use super::error::{Place, Problem, quoted};

#[derive(Clone, Copy)]
enum Type {
    /// With the bytes that a bare number counts in.
    Size(u64),
    /// A size that Spark reads only as a bare number of bytes.
    Bytes,
    Fraction,
    /// A number above 0.
    Factor,
    Boolean,
    Other,
}

/// Well-known keys, without `spark.`.
const KNOWN: &[(Type, &str)] = &[
    (
        Type::Size(1),
        "memory.offHeap.size driver.maxResultSize storage.memoryMapThreshold \
         sql.autoBroadcastJoinThreshold sql.adaptive.autoBroadcastJoinThreshold sql.files.maxPartitionBytes \
         sql.files.openCostInBytes sql.adaptive.advisoryPartitionSizeInBytes files.maxPartitionBytes buffer.pageSize \
         sql.adaptive.skewJoin.skewedPartitionThresholdInBytes task.maxDirectResultSize",
    ),
    (Type::Bytes, "storage.unrollMemoryThreshold"),
    (
        Type::Size(KIB),
        "kryoserializer.buffer shuffle.file.buffer broadcast.blockSize",
    ),
    (
        Type::Size(MIB),
        "executor.memoryOverhead executor.minMemoryOverhead executor.pyspark.memory driver.memoryOverhead \
         driver.minMemoryOverhead kryoserializer.buffer.max reducer.maxSizeInFlight python.worker.memory",
    ),
    (
        Type::Fraction,
        "memory.fraction memory.storageFraction speculation.quantile",
    ),
    (
        Type::Factor,
        "executor.memoryOverheadFactor driver.memoryOverheadFactor speculation.multiplier",
    ),
    (
        Type::Boolean,
        "memory.offHeap.enabled rdd.compress shuffle.compress shuffle.spill.compress broadcast.compress speculation \
         kryo.registrationRequired kryo.referenceTracking kryo.unsafe dynamicAllocation.enabled python.worker.reuse \
         shuffle.service.enabled sql.adaptive.enabled sql.adaptive.coalescePartitions.enabled eventLog.compress \
         sql.adaptive.skewJoin.enabled sql.inMemoryColumnarStorage.compressed sql.columnVector.offheap.enabled \
         sql.execution.arrow.pyspark.enabled sql.execution.pythonUDF.arrow.enabled sql.codegen.wholeStage ui.enabled \
         sql.join.preferSortMergeJoin sql.ansi.enabled cleaner.referenceTracking shuffle.io.preferDirectBufs",
    ),
    (
        Type::Other,
        "executor.memory executor.cores executor.instances executor.extraJavaOptions executor.defaultJavaOptions \
         executor.extraClassPath executor.heartbeatInterval driver.memory driver.cores driver.extraJavaOptions \
         driver.extraClassPath serializer kryo.registrator kryo.classesToRegister default.parallelism task.cpus \
         task.maxFailures network.timeout locality.wait io.compression.codec speculation.interval local.dir app.name \
         sql.shuffle.partitions sql.inMemoryColumnarStorage.batchSize sql.execution.arrow.maxRecordsPerBatch master \
         cleaner.periodicGC.interval shuffle.sort.bypassMergeThreshold scheduler.mode cores.max jars.packages",
    ),
];

/// Keys that gcbench sets, and why.
const OWNED: [(&str, &str); 7] = [
    (
        "spark.local.dir",
        "a standalone worker ignores it, and uses a folder that the runner gives it",
    ),
    (
        "spark.master",
        "the runner decides where Spark runs: choose it with `--runner`",
    ),
    (
        "spark.submit.deployMode",
        "the runner has to read the driver's output",
    ),
    (
        "spark.cores.max",
        "it follows from `cluster.executors` and `cluster.cores`: set those",
    ),
    (
        "spark.eventLog.enabled",
        "the metrics come from the event log",
    ),
    (
        "spark.eventLog.dir",
        "each trial's event log goes into the run folder: choose that with `--out`",
    ),
    (
        "spark.scheduler.minRegisteredResourcesRatio",
        "no job may start before every executor has registered",
    ),
];

pub(super) fn is_owned(key: &str) -> bool {
    OWNED.iter().any(|(owned, _)| *owned == key)
}

fn known() -> impl Iterator<Item = (Type, &'static str)> {
    KNOWN
        .iter()
        .flat_map(|(kind, keys)| keys.split(' ').map(|key| (*kind, key)))
}

/// Every name that Spark's jars hold, without `spark.`. bench/spark_keys.py writes the list.
const ALL: &str = include_str!("spark_keys.txt");

/// The key of Spark's that `key` is not, but differs from only by case or by a slip of the finger.
pub(super) fn misspelt(key: &str) -> Option<String> {
    let all = || ALL.lines().chain(known().map(|(_, known)| known));
    let own_part = key.strip_prefix("spark.");
    // Hadoop's and Hive's keys, variables and the like follow prefixes of Spark's.
    let is_passed_on = ["hadoop.", "hive.", "executorEnv."]
        .iter()
        .any(|it| own_part.is_some_and(|own| own.starts_with(it)));
    if is_passed_on || all().any(|known| own_part == Some(known)) {
        return None;
    }
    // Two edits turn one short name into another: `spark.app.date` is no misspelt `spark.app.name`.
    let most_edits = if key.len() < 20 { 1 } else { 2 };
    let typed = key.to_lowercase();
    let similar =
        all().filter(|known| (known.len() + "spark.".len()).abs_diff(key.len()) <= most_edits);
    let distances = similar.map(|known| format!("spark.{known}")).map(|known| {
        let edits = strsim::osa_distance(&typed, &known.to_lowercase());
        (edits, known)
    });
    distances
        .min()
        .filter(|(edits, _)| *edits <= most_edits)
        .map(|(_, known)| known)
}

/// The well-known key that is `key` with `spark.` before it.
pub(super) fn ending_in(key: &str) -> Option<String> {
    known()
        .any(|(_, known)| known == key)
        .then(|| format!("spark.{key}"))
}

/// The value of `key` in normal form. That of a key which is not well known stays as it is.
pub(super) fn read(
    key: &str,
    text: &str,
    key_place: &Place,
    place: &Place,
) -> Result<String, Problem> {
    if let Some((_, reason)) = OWNED.iter().find(|(owned, _)| *owned == key) {
        return Err(key_place
            .problem(format!("gcbench sets `{key}` itself"))
            .help(*reason));
    }
    if key.ends_with('.') || key.contains(|c: char| c.is_whitespace() || c.is_control() || c == '=')
    {
        return Err(key_place.problem(format!(
            "{} is not the name of a Spark setting",
            quoted(key)
        )));
    }
    let must = |rule: &str| place.problem(format!("`{key}` must be {rule}"));
    let number = parse_number(text);
    match known()
        .find(|(_, known)| key.strip_prefix("spark.") == Some(known))
        .map_or(Type::Other, |(kind, _)| kind)
    {
        Type::Other => Ok(text.to_owned()),
        Type::Size(_) if number == Some(-1.0) && key.ends_with("autoBroadcastJoinThreshold") => {
            Ok("-1".to_owned())
        }
        Type::Size(bare_unit) => {
            let size = parse_size(text).map_err(|error| must("a size").help(error.to_string()))?;
            let bytes = size.checked_mul(if number.is_some() { bare_unit } else { 1 });
            bytes
                .filter(|bytes| *bytes < 1 << 53)
                .map(jvm_size)
                .ok_or_else(|| must("smaller"))
        }
        Type::Bytes => parse_size(text)
            .map(|bytes| bytes.to_string())
            .map_err(|error| must("a size").help(error.to_string())),
        Type::Fraction if key == "spark.memory.storageFraction" && number == Some(1.0) => {
            Err(must("under 1"))
        }
        Type::Fraction => {
            let fraction = number.filter(|number| (0.0..=1.0).contains(number));
            fraction
                .map(|it| it.to_string())
                .ok_or_else(|| must("a fraction from 0 to 1, such as 0.6"))
        }
        Type::Factor => number
            .filter(|it| *it > 0.0)
            .map(|it| it.to_string())
            .ok_or_else(|| must("a number above 0")),
        Type::Boolean => {
            match text.trim().to_lowercase().parse::<bool>() {
                Ok(true) if key == "spark.dynamicAllocation.enabled" => Err(must("false")
                    .help("trials compare fairly only with a fixed number of executors")),
                Ok(value) => Ok(value.to_string()),
                Err(_) => Err(must("true or false")),
            }
        }
    }
}
