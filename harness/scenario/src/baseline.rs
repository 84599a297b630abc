//! Turns the Spark properties of a real job into the settings of its trials.

use std::path::Path;

use gcbench_model::jvm_flags::{
    self, DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS, EXECUTOR_DEFAULT_OPTIONS, EXECUTOR_OPTIONS,
};
use gcbench_model::memory::KUBERNETES_FACTOR;
use gcbench_model::production::is_local_master;
use gcbench_model::versions;
use indexmap::IndexMap;

use super::assign::check_variable;
use super::error::Place;
use super::{named_paths, spark_keys, table};
use gcbench_model::site::Site;

pub type Properties = IndexMap<String, String>;

/// The starts of properties that no trial gets: they would vary its executors, or tell others of
/// it.
const NEVER: [&str; 5] = [
    "spark.dynamicAllocation.",
    "spark.history.",
    "spark.driver.log.",
    "spark.metrics.conf",
    "spark.deploy.",
];

/// The starts of properties that tie a job to its own cluster.
const OF_THE_CLUSTER: [&str; 17] = [
    "spark.authenticate",
    "spark.blockManager.port",
    "spark.driver.bindAddress",
    "spark.driver.blockManager.port",
    "spark.driver.host",
    "spark.driver.port",
    "spark.executorEnv.JAVA_HOME",
    "spark.executorEnv.PYSPARK_PYTHON",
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
pub(super) fn is_for_a_cluster(properties: &Properties) -> bool {
    let starts = [
        "spark.executor.",
        "spark.cores.max",
        "spark.submit.deployMode",
    ];
    properties
        .keys()
        .any(|name| starts.iter().any(|start| name.starts_with(start)))
}

/// Takes the local files that are not on this machine out of a site's list. False if that leaves
/// none.
pub(super) fn keep_files_at_hand(
    name: &str,
    value: &mut String,
    exists: &dyn Fn(&Path) -> bool,
) -> bool {
    if !named_paths::is_file_list(name) {
        return true;
    }
    let is_at_hand = |entry: &&str| {
        let path = named_paths::local(entry.trim())
            .filter(|_| !entry.starts_with("local:") && !entry.contains('*'));
        path.is_none_or(|path| exists(Path::new(path.split('#').next().unwrap_or(path))))
    };
    *value = value
        .split(',')
        .filter(is_at_hand)
        .collect::<Vec<_>>()
        .join(",");
    !value.is_empty()
}

/// The flags that shape a heap and its collector.
pub(super) fn memory_flags(options: &str) -> Vec<String> {
    let is_for_memory = |option: &String| {
        ["-XX:", "-Xm", "-Xss"]
            .iter()
            .any(|it| option.starts_with(it))
    };
    jvm_flags::words(options)
        .into_iter()
        .filter(is_for_memory)
        .collect()
}

/// By canonical name. `master` is that of `--master`, and `cpus` are the slots of `local[*]`.
pub fn settings(real: &Properties, master: Option<&str>, cpus: Option<u32>) -> Properties {
    let mut properties = real.clone();
    if real
        .get("spark.master")
        .is_some_and(|master| is_local_master(master))
    {
        make_the_executor_like_the_driver(&mut properties, cpus);
    } else {
        count_executors(
            &mut properties,
            real.get("spark.master").map(String::as_str).or(master),
        );
    }
    if master != Some("yarn") {
        translate_from_yarn(&mut properties);
    }
    let mut settings = variables_of_the_driver(real);
    for (name, value) in properties {
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_dropped = spark_keys::is_owned(&name)
            || is_among(&NEVER)
            || master.is_none() && is_among(&OF_THE_CLUSTER) && name != KUBERNETES_FACTOR;
        let is_known = name.starts_with("spark.")
            || ["workload.class", "workload.proxy_user"].contains(&name.as_str());
        if let Some(canonical) = table::canonical(&name).filter(|_| is_known && !is_dropped) {
            settings.insert(canonical.to_owned(), with_unit(canonical, value));
        }
    }
    settings
}

/// In cluster mode these are the driver's environment. A trial's driver always runs here.
fn variables_of_the_driver(real: &Properties) -> Properties {
    let is_in_cluster = real
        .get("spark.submit.deployMode")
        .is_some_and(|mode| mode == "cluster");
    let mut variables = Properties::new();
    for (name, value) in real.iter().filter(|_| is_in_cluster) {
        let variable = name
            .strip_prefix("spark.yarn.appMasterEnv.")
            .or(name.strip_prefix("spark.kubernetes.driverEnv."));
        let variable = variable.filter(|name| {
            !name.starts_with("SPARK_") && check_variable(name, &Place::Nowhere).is_ok()
        });
        variables.extend(variable.map(|variable| (format!("env.{variable}"), value.clone())));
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

/// A local master runs its tasks in the driver, and ignores all that is said of executors.
fn make_the_executor_like_the_driver(properties: &mut Properties, cpus: Option<u32>) {
    let slots = match properties.get("spark.master").map(String::as_str) {
        Some("local") => Some(1),
        master => master
            .and_then(|master| master.split(['[', ',', ']']).nth(1)?.trim().parse().ok())
            .or(cpus),
    };
    // Its tasks see the driver's system properties too, but the executor could not find a file by a
    // relative name.
    let for_tasks = |name: &str| {
        let text = properties.get(name)?;
        let system_properties = jvm_flags::words(text)
            .into_iter()
            .filter(|flag| flag.starts_with("-D"));
        let flags: Vec<String> = memory_flags(text)
            .into_iter()
            .chain(
                system_properties
                    .filter(|flag| !flag.starts_with("-Dspark") && !flag.starts_with("-Dlog4j")),
            )
            .collect();
        (!flags.is_empty()).then(|| jvm_flags::join_java_options(&flags))
    };
    let taken = [
        ("spark.executor.instances", None),
        (
            "spark.executor.memory",
            properties.get("spark.driver.memory").cloned(),
        ),
        (
            "spark.executor.cores",
            slots.map(|slots: u32| slots.to_string()),
        ),
        (EXECUTOR_DEFAULT_OPTIONS, for_tasks(DRIVER_DEFAULT_OPTIONS)),
        (EXECUTOR_OPTIONS, for_tasks(DRIVER_OPTIONS)),
    ];
    for (name, value) in taken {
        match value {
            Some(value) => properties.insert(name.to_owned(), value),
            None => properties.shift_remove(name),
        };
    }
}

/// Fills in the executors and their cores as that kind of master would.
fn count_executors(properties: &mut Properties, master: Option<&str>) {
    let count = |name: &str| {
        properties
            .get(name)
            .and_then(|it| it.trim().parse::<u32>().ok())
            .filter(|it| *it > 0)
    };
    let is_dynamic = properties
        .get("spark.dynamicAllocation.enabled")
        .is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let (mut executors, mut cores) = (
        count("spark.executor.instances"),
        count("spark.executor.cores"),
    );
    let has_containers =
        master.is_some_and(|master| master == "yarn" || master.starts_with("k8s://"));
    if is_dynamic {
        let at_start = ["initialExecutors", "minExecutors"]
            .map(|key| count(&format!("spark.dynamicAllocation.{key}")));
        executors = at_start
            .into_iter()
            .chain([executors, Some(1)])
            .max()
            .flatten();
    }
    if has_containers {
        (executors, cores) = (executors.or(Some(2)), cores.or(Some(1)));
    } else if let Some(all) = count("spark.cores.max")
        .filter(|_| !is_dynamic && (master.is_some() || executors.is_none()))
    {
        // A standalone master goes by the cores alone.
        let each = cores.unwrap_or(all);
        (executors, cores) = (Some((all / each).max(1)), Some(each));
    }
    // That asks for dynamic allocation to start with none.
    if properties
        .get("spark.executor.instances")
        .is_some_and(|instances| instances.trim() == "0")
    {
        properties.shift_remove("spark.executor.instances");
    }
    for (name, value) in [
        ("spark.executor.instances", executors),
        ("spark.executor.cores", cores),
    ] {
        properties.extend(value.map(|value| (name.to_owned(), value.to_string())));
    }
}

fn translate_from_yarn(properties: &mut Properties) {
    for (of_yarn, general) in OF_YARN {
        let Some(value) = properties.shift_remove(of_yarn) else {
            continue;
        };
        match properties.get_mut(general) {
            Some(list) if named_paths::is_file_list(general) => *list = format!("{list},{value}"),
            Some(_) => {}
            None => properties.extend([(general.to_owned(), value)]),
        }
    }
}

/// The Spark and the JDK of the site, as far as they are known. One without Hadoop starts only with
/// its spark-env.sh.
pub(super) fn runtime(site: &Site, is_remote: bool) -> Properties {
    let mut settings = Properties::new();
    let Some(spark) = &site.spark else {
        return settings;
    };
    match (
        site.spark_home
            .as_ref()
            .filter(|_| is_remote || site.has_hadoop),
        versions::minor(spark),
    ) {
        (Some(home), _) => settings.insert("runtime.spark_home".to_owned(), home.clone()),
        (None, minor) => minor.and_then(|minor| settings.insert("runtime.spark".to_owned(), minor)),
    };
    let jdk = versions::newest_jdk(spark, site.jdk.unwrap_or(17));
    settings.insert("runtime.jdk".to_owned(), jdk.to_string());
    settings
}

/// The site's keys that look misspelt. They are no part of the experiment, and not the user's to
/// mend.
pub fn odd_keys<'k>(keys: impl Iterator<Item = &'k String>) -> Vec<String> {
    keys.filter(|key| key.starts_with("spark.") && spark_keys::misspelt(key).is_some())
        .cloned()
        .collect()
}
