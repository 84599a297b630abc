//! The Spark properties and the `spark-submit` arguments of a trial. gcbench's own paths in them
//! are relative, so they need no quoting.

use gcbench_logs::secret::REDACTION_PROPERTY;
use gcbench_model::jvm_flags::{
    self, DRIVER_OPTIONS, EXECUTOR_OPTIONS, Placement, join_java_options,
};
use gcbench_model::kubernetes::{self, is_kubernetes};
use gcbench_model::profile::is_profiled;
use gcbench_model::settings::{Job, Settings};
use gcbench_model::units::jvm_size;

use super::files::{ARCHIVE, COURIER_JAR, PROFILER_JAR};
use super::hooks::Hooks;
use super::launcher;
use super::properties::{Properties, append, set};
use super::streams;
use crate::backend::Capabilities;
use crate::error::{Error, Result};
use crate::job_files::{CONF_FOLDER, JobFiles, Role};
use crate::runtime::maven;

/// What makes the logs tell more, or the trial quieter. A scenario's `[conf]` may override these.
const DEFAULTS: [(&str, &str); 4] = [
    ("spark.ui.enabled", "false"),
    ("spark.ui.showConsoleProgress", "false"),
    ("spark.eventLog.logBlockUpdates.enabled", "true"),
    ("spark.scheduler.listenerbus.eventqueue.capacity", "200000"),
];
const ON_LOOPBACK: [(&str, &str); 2] = [
    ("spark.driver.host", "127.0.0.1"),
    ("spark.driver.bindAddress", "127.0.0.1"),
];

const DRIVER_CLASS_PATH: &str = "spark.driver.extraClassPath";
const PYTHON_PATH: &str = "spark.executorEnv.PYTHONPATH";

fn gc_logging(java_release: u32, file: &str) -> Vec<String> {
    match java_release {
        ..=8 => {
            let flags = [
                "-XX:+PrintGCDetails",
                "-XX:+PrintGCDateStamps",
                "-XX:-UseGCLogFileRotation",
            ];
            [format!("-Xloggc:{file}")]
                .into_iter()
                .chain(flags.map(String::from))
                .collect()
        }
        _ => vec![format!(
            "-Xlog:gc*:file={file}:time,uptime,level,tags:filecount=0"
        )],
    }
}

/// Where and how a trial is launched.
pub(crate) struct Target<'a> {
    pub(crate) master_url: &'a str,
    pub(crate) java_release: u32,
    /// Whether the nodes have a class-data archive. It is for the driver alone.
    pub(crate) has_archive: bool,
    pub(crate) capabilities: Capabilities,
    /// The JVM flags in which the cells differ.
    pub(crate) tested_flags: &'a [String],
    /// Whether to give the executors the `-Xms` that Kubernetes gives those of the real job.
    pub(crate) starts_with_whole_heap: bool,
}

/// Every Spark property that a trial is launched with, but for the guard's.
pub(crate) fn properties(
    settings: &Settings,
    files: &JobFiles,
    target: &Target,
    job: &Hooks,
) -> Properties {
    let mut properties = Properties::new();
    set(&mut properties, &DEFAULTS);
    set(&mut properties, &ON_LOOPBACK);
    // Otherwise Spark starts without its executors after 30 s.
    let wait = format!("{}ms", settings.workload.timeout_ms);
    set(
        &mut properties,
        &[("spark.scheduler.maxRegisteredResourcesWaitingTime", &wait)],
    );

    properties.extend(settings.spark_properties());
    fit_java_options(&mut properties, settings, target);
    if target.starts_with_whole_heap {
        let flag = format!("-Xms{}", jvm_size(settings.cluster.heap_bytes));
        append(&mut properties, EXECUTOR_OPTIONS, " ", &flag);
    }
    for value in properties.values_mut() {
        *value = job.redirect(value);
    }
    for name in maven::PROPERTIES {
        properties.remove(name);
    }
    add_environment(&mut properties, settings, target, job);
    if target.capabilities.runs_executors {
        share_python_path(&mut properties, job);
    }
    add_files(&mut properties, settings, files);
    // A bare path would otherwise lie on the site's HDFS, and no copy of the job's local data could
    // be found.
    if target.capabilities.runs_executors && has_local_data_and_a_hadoop_site(settings) {
        let default_file_system = properties.entry("spark.hadoop.fs.defaultFS".to_owned());
        default_file_system.or_insert("file:///".to_owned());
    }
    ask_for_executors(&mut properties, settings, target);
    add_logs(&mut properties, target);
    add_driver_options(&mut properties, target);
    if files.may_stream {
        streams::add_listener(&mut properties, settings);
    }
    properties
}

fn add_environment(properties: &mut Properties, settings: &Settings, target: &Target, job: &Hooks) {
    let for_the_launch = &settings.workload.surroundings.launch_env;
    for (name, value) in job.env_of_the_job() {
        let property = kubernetes::Role::Executor.variable(name);
        if !for_the_launch.contains(name) {
            // A pod's last entry for a name counts, and Spark puts those from secrets last.
            properties.remove(&kubernetes::Role::Executor.secret_variable(name));
            properties.insert(property, value.clone());
        } else if is_kubernetes(target.master_url) {
            // Anyone who may read the pods would see it.
            continue;
        } else if property == PYTHON_PATH {
            // Spark gives a Python worker its own path, and then that of the JVM that starts it.
            append(properties, PYTHON_PATH, ":", value);
        } else {
            properties.entry(property).or_insert(value.clone());
        }
    }
    if let Some(regex) = job.secrets.for_spark(properties.get(REDACTION_PROPERTY)) {
        properties.insert(REDACTION_PROPERTY.to_owned(), regex);
    }
}

/// An executor has another working folder than the driver, where the job's relative paths start.
fn share_python_path(properties: &mut Properties, job: &Hooks) {
    let path = properties.get(PYTHON_PATH).cloned().unwrap_or_default();
    for entry in path.split(':') {
        if !entry.is_empty() && !entry.starts_with('/') {
            append(properties, PYTHON_PATH, ":", &(job.folder() + entry));
        }
    }
}

fn has_local_data_and_a_hadoop_site(settings: &Settings) -> bool {
    let around = &settings.workload.surroundings;
    let mut has_data = false;
    for path in &around.paths {
        // A path that a property names is a jar or a setting's file.
        has_data |= !settings.conf.values().any(|value| value.contains(path));
    }
    has_data
        && around
            .conf_files
            .iter()
            .any(|file| file.ends_with("core-site.xml"))
}

fn ask_for_executors(properties: &mut Properties, settings: &Settings, target: &Target) {
    let cluster = &settings.cluster;
    let (executors, cores) = (cluster.executors, cluster.executors * cluster.cores);
    set(
        properties,
        &[
            ("spark.master", target.master_url),
            ("spark.cores.max", &cores.to_string()),
            // For YARN and Kubernetes. A standalone master goes by the cores.
            ("spark.executor.instances", &executors.to_string()),
            ("spark.scheduler.minRegisteredResourcesRatio", "1"),
        ],
    );
}

fn add_logs(properties: &mut Properties, target: &Target) {
    set(
        properties,
        &[
            ("spark.eventLog.enabled", "true"),
            ("spark.eventLog.dir", "../out/eventlog"),
        ],
    );
    for (options, file) in [
        (EXECUTOR_OPTIONS, "gc.log"),
        (DRIVER_OPTIONS, "../out/gc/driver.log"),
    ] {
        let flags = gc_logging(target.java_release, file);
        append(properties, options, " ", &join_java_options(&flags));
    }
}

fn add_driver_options(properties: &mut Properties, target: &Target) {
    // A class path of the user's would come first, and no longer fit the archive.
    if target.has_archive && !properties.contains_key(DRIVER_CLASS_PATH) {
        let flag = format!("-XX:SharedArchiveFile=../{ARCHIVE}");
        append(properties, DRIVER_OPTIONS, " ", &flag);
    }
    // A driver that is killed cannot tidy up after itself.
    if !properties[DRIVER_OPTIONS].contains("-Djava.io.tmpdir=") {
        append(properties, DRIVER_OPTIONS, " ", "-Djava.io.tmpdir=../local");
    }
}

fn fit_java_options(properties: &mut Properties, settings: &Settings, target: &Target) {
    for (name, text) in properties {
        let is_for_driver = name.starts_with("spark.driver.");
        let is_for_executors = name.starts_with("spark.executor.");
        if !(is_for_driver || is_for_executors) || !name.ends_with("JavaOptions") {
            continue;
        }
        let placement = Placement {
            // What lies in the driver's working folder is taken for the job's output.
            log_folder: if is_for_driver { "../local/" } else { "" },
            is_on_their_cluster: !target.capabilities.runs_executors && !is_for_driver,
            is_guarded: settings.is_guarded(),
            tested: target.tested_flags,
        };
        *text = join_java_options(&jvm_flags::for_trial(&jvm_flags::words(text), placement));
    }
}

fn add_files(properties: &mut Properties, settings: &Settings, files: &JobFiles) {
    let python_code: &[Role] = if files.is_python() {
        &[Role::PythonCode, Role::Package]
    } else {
        &[]
    };
    for (property, roles) in [
        ("spark.jars", &[Role::Jar, Role::Package][..]),
        ("spark.submit.pyFiles", python_code),
        ("spark.files", &[Role::Data]),
    ] {
        for name in files.with_roles(roles) {
            append(properties, property, ",", &local_path(name));
        }
    }
    if is_profiled(settings) {
        append(properties, "spark.jars", ",", &format!("../{PROFILER_JAR}"));
    }
    if !settings.workload.surroundings.conf_files.is_empty() {
        append(properties, DRIVER_CLASS_PATH, ":", CONF_FOLDER);
    }
}

/// Adapts [`properties`] to a cluster of the user's. `root` is the nodes' folder, as the driver sees it.
pub(crate) fn for_remote(
    properties: &mut Properties,
    settings: &Settings,
    root: &str,
) -> Result<()> {
    for (name, _) in ON_LOOPBACK {
        if !settings.conf.contains_key(name) {
            properties.remove(name);
        }
    }
    // A bare path would be one of the cluster's default file system.
    let event_log = reqwest::Url::from_file_path(format!("{root}/out/eventlog"));
    let event_log =
        event_log.map_err(|()| Error::Input("GCBENCH_CACHE must be an absolute path".into()))?;
    for (name, value) in [
        ("spark.submit.deployMode", "client"),
        ("spark.dynamicAllocation.enabled", "false"),
    ] {
        properties
            .entry(name.to_owned())
            .or_insert(value.to_owned());
    }
    properties.insert("spark.eventLog.dir".to_owned(), event_log.into());
    if settings.has_dynamic_allocation() {
        // A standalone master would grant no more than that.
        properties.remove("spark.cores.max");
    }
    append(properties, "spark.plugins", ",", "gcbench.agent.Courier");
    append(properties, "spark.jars", ",", &format!("../{COURIER_JAR}"));
    Ok(())
}

pub(crate) fn conf_arguments(properties: &Properties) -> Vec<String> {
    let mut arguments = Vec::new();
    for (name, value) in properties {
        arguments.extend(["--conf".to_owned(), format!("{name}={value}")]);
    }
    arguments
}

/// Those that make `spark-submit` act as the job's user.
pub(crate) fn identity(settings: &Settings) -> Vec<String> {
    match &settings.workload.surroundings.proxy_user {
        Some(user) => vec!["--proxy-user".to_owned(), user.clone()],
        None => Vec::new(),
    }
}

/// All that is no property.
pub(crate) fn arguments(settings: &Settings, files: &JobFiles, job: &Hooks) -> Vec<String> {
    let mut arguments = identity(settings);
    arguments.extend(launcher::arguments(settings, files));
    match &settings.workload.job {
        Job::BuiltIn { .. } => {
            for (name, value) in &settings.params {
                arguments.push(format!("{name}={value}"));
            }
            if let Some(data_set) = files.data_set {
                arguments.push(format!("data=../{}", data_set.folder()));
            }
        }
        Job::App { args, .. } => {
            for argument in args {
                arguments.push(job.redirect(argument));
            }
        }
    }
    arguments
}

/// `./` keeps a name from being read as an option or a URI's scheme.
fn local_path(name: &str) -> String {
    format!("./{name}")
}

#[cfg(test)]
mod tests {
    use gcbench_scenario::{self as scenario, Request};

    use super::*;

    #[test]
    fn a_cluster_of_the_users_gets_no_dynamic_allocation_and_keeps_its_plugins() {
        let text = "workload.app = 'a.jar'\ncluster.executors = 3\n\
                    conf = { spark.plugins = 'my.Plugin', spark.driver.host = 'gateway' }";
        let request = Request::of_text(text);
        let settings = &scenario::plan(&request).unwrap().plan.cells[0].settings;
        let mut properties =
            Properties::from(ON_LOOPBACK.map(|(name, value)| (name.to_owned(), value.to_owned())));
        properties.extend(settings.conf.clone());
        for_remote(&mut properties, settings, "/my cache").unwrap();
        assert_eq!(
            conf_arguments(&properties)
                .join(" ")
                .replace("--conf spark.", ""),
            "driver.host=gateway dynamicAllocation.enabled=false \
             eventLog.dir=file:///my%20cache/out/eventlog jars=../gcbench-courier.jar \
             plugins=my.Plugin,gcbench.agent.Courier submit.deployMode=client"
        );
    }
}
