//! Turns the Spark properties of a real job into the settings of its trials.

use std::path::Path;

use gcbench_model::dynamic_allocation;
use gcbench_model::jvm_flags::{
    self, DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS, EXECUTOR_DEFAULT_OPTIONS, EXECUTOR_OPTIONS,
};
use gcbench_model::kubernetes::{NON_JVM_OVERHEAD_FACTOR, is_kubernetes};
use gcbench_model::memory::KUBERNETES_FACTOR;
use gcbench_model::production::is_local_master;
use gcbench_model::site::Site;
use gcbench_model::submit_options::DEPLOY_MODE;
use gcbench_model::versions;
use indexmap::IndexMap;

use crate::text::starts_with_any;
use crate::{named_paths, names, spark_keys, variable};

pub type Properties = IndexMap<String, String>;

pub(crate) const MASTER: &str = "spark.master";
pub(crate) const INSTANCES: &str = "spark.executor.instances";
const CORES: &str = "spark.executor.cores";

/// The starts of properties that no trial gets: they would tell others of it, or vary its executors
/// where the user has not asked for that.
const NEVER: [&str; 5] = [
    "spark.dynamicAllocation.enabled",
    "spark.history.",
    "spark.driver.log.",
    "spark.metrics.conf",
    "spark.deploy.",
];

/// The starts of properties that tie a job to its own cluster.
const OF_THE_CLUSTER: [&str; 19] = [
    "spark.authenticate",
    "spark.blockManager.port",
    "spark.driver.bindAddress",
    "spark.driver.blockManager.port",
    "spark.driver.host",
    "spark.driver.port",
    "spark.dynamicAllocation.",
    "spark.executorEnv.JAVA_HOME",
    "spark.executorEnv.PYSPARK_PYTHON",
    "spark.executorEnv.SPARK_CONF_DIR",
    "spark.kerberos.",
    "spark.kubernetes.",
    "spark.mesos.",
    "spark.network.crypto.",
    "spark.pyspark.driver.python",
    "spark.pyspark.python",
    "spark.shuffle.service.",
    "spark.ssl.",
    "spark.yarn.",
];

/// What YARN's own names mean on any other master.
const OF_YARN: [(&str, &str); 5] = [
    ("spark.yarn.dist.files", "spark.files"),
    ("spark.yarn.dist.jars", "spark.jars"),
    ("spark.yarn.dist.pyFiles", "spark.submit.pyFiles"),
    ("spark.yarn.dist.archives", "spark.archives"),
    (
        "spark.yarn.executor.memoryOverhead",
        "spark.executor.memoryOverhead",
    ),
];

/// Whether a line's properties make sense only under a master that is not local.
pub(crate) fn is_for_a_cluster(properties: &Properties) -> bool {
    let starts = ["spark.executor.", "spark.cores.max", DEPLOY_MODE];
    properties.keys().any(|name| starts_with_any(name, &starts))
}

/// In cluster mode, Kubernetes gives a job in Python or R a larger overhead than Spark's usual one.
/// `master` is that of `--master`.
pub(crate) fn add_overhead_of_kubernetes(real: &mut Properties, app: &str, master: Option<&str>) {
    let master = real.get(MASTER).map(String::as_str).or(master);
    let is_on_kubernetes = master.is_some_and(is_kubernetes);
    let is_in_cluster_mode = text(real, DEPLOY_MODE) == "cluster";
    let is_python_or_r = [".py", ".R", ".r"].iter().any(|end| app.ends_with(*end));
    if is_on_kubernetes && is_in_cluster_mode && is_python_or_r {
        real.entry(KUBERNETES_FACTOR.to_owned())
            .or_insert(NON_JVM_OVERHEAD_FACTOR.to_owned());
    }
}

/// Takes the local files that are not on this machine out of a site's list. False if that leaves
/// none.
pub(crate) fn keep_files_at_hand(
    name: &str,
    value: &mut String,
    exists: &dyn Fn(&Path) -> bool,
) -> bool {
    if !named_paths::is_file_list(name) {
        return true;
    }
    let mut kept = Vec::new();
    for entry in value.split(',') {
        let is_missing = match named_paths::local(entry.trim()) {
            Some(_) if entry.starts_with("local:") || entry.contains('*') => false,
            Some(path) => !exists(Path::new(named_paths::without_alias(path))),
            None => false,
        };
        if !is_missing {
            kept.push(entry);
        }
    }
    *value = kept.join(",");
    !value.is_empty()
}

/// The flags that shape a heap and its collector.
pub(crate) fn memory_flags(options: &str) -> Vec<String> {
    let mut flags = jvm_flags::words(options);
    flags.retain(|flag| starts_with_any(flag, &["-XX:", "-Xm", "-Xss"]));
    flags
}

/// By canonical name. `master` is that of `--master`, and `cpus` are the slots of `local[*]`.
pub fn settings(real: &Properties, master: Option<&str>, cpus: Option<u32>) -> Properties {
    let mut properties = real.clone();
    match real.get(MASTER).map(String::as_str) {
        Some(own) if is_local_master(own) => {
            make_the_executor_like_the_driver(&mut properties, local_slots(own).or(cpus));
        }
        own => count_executors(&mut properties, own.or(master)),
    }
    if master != Some("yarn") {
        translate_from_yarn(&mut properties);
    }
    let mut settings = Properties::new();
    // A driver's pod gets them from Kubernetes.
    if !master.is_some_and(is_kubernetes) {
        settings = variables_of_the_driver(real);
    }
    for (name, value) in properties {
        if is_kept(&name, master)
            && let Some(canonical) = names::canonical(&name)
        {
            settings.insert(canonical.to_owned(), with_unit(canonical, value));
        }
    }
    settings
}

fn is_kept(name: &str, master: Option<&str>) -> bool {
    if spark_keys::is_owned(name) || starts_with_any(name, &NEVER) {
        return false;
    }
    if name == DEPLOY_MODE {
        return master.is_some_and(is_kubernetes);
    }
    if starts_with_any(name, &OF_THE_CLUSTER) && name != KUBERNETES_FACTOR {
        return master.is_some();
    }
    name.starts_with("spark.") || ["workload.class", "workload.proxy_user"].contains(&name)
}

/// In cluster mode these are the driver's environment, which a driver on this machine needs too.
pub(crate) fn variables_of_the_driver(real: &Properties) -> Properties {
    let mut variables = Properties::new();
    if real.get(DEPLOY_MODE).map(String::as_str) != Some("cluster") {
        return variables;
    }
    for (property, value) in real {
        for prefix in ["spark.yarn.appMasterEnv.", "spark.kubernetes.driverEnv."] {
            if let Some(name) = property.strip_prefix(prefix)
                && !name.starts_with("SPARK_")
                && variable::can_be_set(name)
            {
                variables.insert(format!("env.{name}"), value.clone());
            }
        }
    }
    variables
}

/// Spark reads an executor's bare number as MiB, which a scenario may not leave open.
fn with_unit(name: &str, value: String) -> String {
    if name == "cluster.heap" && value.parse::<u32>().is_ok() {
        value + "m"
    } else {
        value
    }
}

/// 4 of `local[4]` or `local[4,2]`. `None` for `local[*]`.
fn local_slots(master: &str) -> Option<u32> {
    if master == "local" {
        return Some(1);
    }
    master.split(['[', ',', ']']).nth(1)?.trim().parse().ok()
}

/// A local master runs its tasks in the driver, and ignores all that is said of executors.
fn make_the_executor_like_the_driver(properties: &mut Properties, slots: Option<u32>) {
    let taken = [
        (INSTANCES, None),
        (
            "spark.executor.memory",
            properties.get("spark.driver.memory").cloned(),
        ),
        (CORES, slots.as_ref().map(u32::to_string)),
        (
            EXECUTOR_DEFAULT_OPTIONS,
            flags_for_tasks(properties, DRIVER_DEFAULT_OPTIONS),
        ),
        (
            EXECUTOR_OPTIONS,
            flags_for_tasks(properties, DRIVER_OPTIONS),
        ),
    ];
    for (name, value) in taken {
        match value {
            Some(value) => properties.insert(name.to_owned(), value),
            None => properties.shift_remove(name),
        };
    }
}

/// Those of the driver's flags in the property `name` that bear on its tasks.
fn flags_for_tasks(properties: &Properties, name: &str) -> Option<String> {
    let options = properties.get(name)?;
    let mut flags = memory_flags(options);
    // Its tasks see the driver's system properties too, but the executor could not find a file by a
    // relative name.
    for flag in jvm_flags::words(options) {
        if flag.starts_with("-D") && !starts_with_any(&flag, &["-Dspark", "-Dlog4j"]) {
            flags.push(flag);
        }
    }
    if flags.is_empty() {
        return None;
    }
    Some(jvm_flags::join_java_options(&flags))
}

/// Fills in the executors and their cores as that kind of master would.
fn count_executors(properties: &mut Properties, master: Option<&str>) {
    let mut executors = count(properties, INSTANCES);
    let mut cores = count(properties, CORES);
    let is_dynamic = dynamic_allocation::turns_it_on(text(properties, dynamic_allocation::ENABLED));
    if is_dynamic {
        let initial = count(properties, "spark.dynamicAllocation.initialExecutors");
        let least = count(properties, "spark.dynamicAllocation.minExecutors");
        executors = executors.max(initial).max(least).max(Some(1));
    }
    let has_containers = master.is_some_and(|master| master == "yarn" || is_kubernetes(master));
    if has_containers {
        executors = executors.or(Some(2));
        cores = cores.or(Some(1));
    } else if !is_dynamic
        && (master.is_some() || executors.is_none())
        && let Some(all_cores) = count(properties, "spark.cores.max")
    {
        // A standalone master goes by the cores alone.
        let each = *cores.get_or_insert(all_cores);
        executors = Some((all_cores / each).max(1));
    }
    // That asks for dynamic allocation to start with none.
    if text(properties, INSTANCES).trim() == "0" {
        properties.shift_remove(INSTANCES);
    }
    for (name, count) in [(INSTANCES, executors), (CORES, cores)] {
        if let Some(count) = count {
            properties.insert(name.to_owned(), count.to_string());
        }
    }
}

/// Empty if it is not set.
fn text<'p>(properties: &'p Properties, name: &str) -> &'p str {
    properties.get(name).map_or("", String::as_str)
}

/// `None` unless it is above zero.
pub(crate) fn count(properties: &Properties, name: &str) -> Option<u32> {
    let count = text(properties, name).trim().parse().ok()?;
    (count > 0).then_some(count)
}

fn translate_from_yarn(properties: &mut Properties) {
    for (of_yarn, general) in OF_YARN {
        let Some(value) = properties.shift_remove(of_yarn) else {
            continue;
        };
        if !properties.contains_key(general) {
            properties.insert(general.to_owned(), value);
        } else if named_paths::is_file_list(general) {
            properties[general] += &format!(",{value}");
        }
    }
}

/// The Spark and the JDK of the site, as far as they are known. `master` is that of `--master`.
pub(crate) fn runtime(site: &Site, master: Option<&str>) -> Properties {
    let mut settings = Properties::new();
    let Some(spark) = &site.spark else {
        return settings;
    };
    // A Spark without Hadoop starts only with its spark-env.sh, which no local trial gets.
    if let Some(home) = &site.spark_home
        && (site.has_hadoop || master.is_some())
    {
        settings.insert("runtime.spark_home".to_owned(), home.clone());
    } else if let Some(minor) = versions::minor(spark) {
        settings.insert("runtime.spark".to_owned(), minor);
    }
    let jdk = versions::newest_jdk(spark, site.jdk.unwrap_or(17));
    settings.insert("runtime.jdk".to_owned(), jdk.to_string());
    settings
}

/// The site's keys that look misspelt. They are no part of the experiment, and not the user's to
/// mend.
pub fn odd_keys<'k>(keys: impl Iterator<Item = &'k String>) -> Vec<String> {
    let mut odd = Vec::new();
    for key in keys {
        if key.starts_with("spark.") && spark_keys::misspelt(key).is_some() {
            odd.push(key.clone());
        }
    }
    odd
}
