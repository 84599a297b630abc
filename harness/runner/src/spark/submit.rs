//! The Spark properties and the `spark-submit` arguments of a trial. gcbench's own paths in them
//! are relative, so they need no quoting.

use std::collections::BTreeMap;

use gcbench_logs::secret::REDACTION_PROPERTY;
use gcbench_model::jvm_flags::{
    self, DRIVER_OPTIONS, EXECUTOR_OPTIONS, Placement, join_java_options,
};
use gcbench_model::settings::{Job, Settings};

use super::files::{ARCHIVE, COURIER_JAR};
use super::hooks::Hooks;
use super::properties::{Properties, append};
use crate::backend::Capabilities;
use crate::error::{Error, Result};
use crate::inputs::{CONF_FOLDER, JobFiles, Role};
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
}

/// Every Spark property that a trial is launched with, but for the guard's.
pub(crate) fn properties(
    settings: &Settings,
    files: &JobFiles,
    target: &Target,
    job: &Hooks,
) -> Properties {
    let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    let mut properties = BTreeMap::from(DEFAULTS.map(owned));
    properties.extend(ON_LOOPBACK.map(owned));
    // Otherwise Spark starts without its executors after 30 s.
    let wait = format!("{}ms", settings.workload.timeout_ms);
    properties.insert(
        "spark.scheduler.maxRegisteredResourcesWaitingTime".to_owned(),
        wait,
    );
    properties.extend(settings.spark_properties());
    fit_java_options(&mut properties, settings, target);
    properties
        .values_mut()
        .for_each(|value| *value = job.redirect(value));
    properties.retain(|name, _| !maven::PROPERTIES.contains(&name.as_str()));
    properties.extend(
        job.env
            .iter()
            .map(|(name, value)| (format!("spark.executorEnv.{name}"), value.clone())),
    );
    if let Some(regex) = job.secrets.for_spark(properties.get(REDACTION_PROPERTY)) {
        properties.insert(REDACTION_PROPERTY.to_owned(), regex);
    }
    add_files(&mut properties, settings, files);
    // A bare path would otherwise lie on the site's HDFS, and no copy of the job's local data could
    // be found.
    let around = &settings.workload.surroundings;
    let is_data = |path: &String| {
        !settings
            .conf
            .values()
            .any(|listed| listed.contains(path.as_str()))
    };
    let has_hadoop_site = around
        .conf_files
        .iter()
        .any(|file| file.ends_with("core-site.xml"));
    if target.capabilities.runs_executors && has_hadoop_site && around.paths.iter().any(is_data) {
        properties
            .entry("spark.hadoop.fs.defaultFS".to_owned())
            .or_insert_with(|| "file:///".to_owned());
    }
    properties.extend(
        [
            ("spark.master", target.master_url),
            (
                "spark.cores.max",
                &(settings.cluster.executors * settings.cluster.cores).to_string(),
            ),
            // For YARN and Kubernetes. A standalone master goes by the cores.
            (
                "spark.executor.instances",
                &settings.cluster.executors.to_string(),
            ),
            ("spark.scheduler.minRegisteredResourcesRatio", "1"),
            ("spark.eventLog.enabled", "true"),
            ("spark.eventLog.dir", "../out/eventlog"),
        ]
        .map(owned),
    );
    append(
        &mut properties,
        EXECUTOR_OPTIONS,
        " ",
        &join_java_options(&gc_logging(target.java_release, "gc.log")),
    );
    let mut driver_options = gc_logging(target.java_release, "../out/gc/driver.log");
    // A class path of the user's would come first, and no longer fit the archive.
    if target.has_archive && !properties.contains_key(DRIVER_CLASS_PATH) {
        driver_options.push(format!("-XX:SharedArchiveFile=../{ARCHIVE}"));
    }
    // A driver that is killed cannot tidy up after itself.
    if !properties
        .get(DRIVER_OPTIONS)
        .is_some_and(|options| options.contains("-Djava.io.tmpdir="))
    {
        driver_options.push("-Djava.io.tmpdir=../local".to_owned());
    }
    append(
        &mut properties,
        DRIVER_OPTIONS,
        " ",
        &join_java_options(&driver_options),
    );
    properties
}

fn fit_java_options(properties: &mut Properties, settings: &Settings, target: &Target) {
    let is_for_spark =
        |name: &str| name.starts_with("spark.driver.") || name.starts_with("spark.executor.");
    for (name, text) in properties
        .iter_mut()
        .filter(|(name, _)| is_for_spark(name) && name.ends_with("JavaOptions"))
    {
        let is_for_driver = name.starts_with("spark.driver.");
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
        files
            .with_roles(roles)
            .for_each(|name| append(properties, property, ",", &local_path(name)));
    }
    if !settings.workload.surroundings.conf_files.is_empty() {
        append(properties, DRIVER_CLASS_PATH, ":", CONF_FOLDER);
    }
}

/// Adapts [`properties`] to a cluster of the user's. `root` is the folder of the driver's node.
pub(crate) fn for_remote(
    properties: &mut Properties,
    settings: &Settings,
    root: &str,
) -> Result<()> {
    properties.retain(|name, _| {
        settings.conf.contains_key(name) || ON_LOOPBACK.iter().all(|(own, _)| own != name)
    });
    // A bare path would be one of the cluster's default file system.
    let event_log = reqwest::Url::from_file_path(format!("{root}/out/eventlog"));
    let event_log =
        event_log.map_err(|()| Error::Input("GCBENCH_CACHE must be an absolute path".into()))?;
    for (name, value) in [
        ("spark.submit.deployMode", "client"),
        ("spark.dynamicAllocation.enabled", "false"),
        ("spark.eventLog.dir", event_log.as_str()),
    ] {
        properties.insert(name.to_owned(), value.to_owned());
    }
    append(properties, "spark.plugins", ",", "gcbench.agent.Courier");
    append(properties, "spark.jars", ",", &format!("../{COURIER_JAR}"));
    Ok(())
}

pub(crate) fn conf_arguments(properties: &Properties) -> Vec<String> {
    properties
        .iter()
        .flat_map(|(name, value)| ["--conf".to_owned(), format!("{name}={value}")])
        .collect()
}

/// Those that make `spark-submit` act as the job's user.
pub(crate) fn identity(settings: &Settings) -> Vec<String> {
    let user = settings.workload.surroundings.proxy_user.iter();
    user.flat_map(|user| ["--proxy-user".to_owned(), user.clone()])
        .collect()
}

/// All that is no property.
pub(crate) fn arguments(settings: &Settings, files: &JobFiles, job: &Hooks) -> Vec<String> {
    let mut arguments = identity(settings);
    arguments.extend(
        files
            .class
            .iter()
            .flat_map(|class| ["--class".to_owned(), class.clone()]),
    );
    arguments.push(local_path(&files.app));
    match &settings.workload.job {
        Job::BuiltIn { .. } => arguments.extend(
            settings
                .params
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        ),
        Job::App { args, .. } => {
            arguments.extend(args.iter().map(|argument| job.redirect(argument)))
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
            BTreeMap::from(ON_LOOPBACK.map(|(name, value)| (name.to_owned(), value.to_owned())));
        properties.extend(settings.conf.clone());
        for_remote(&mut properties, settings, "/my cache").unwrap();
        assert_eq!(
            conf_arguments(&properties)
                .join(" ")
                .replace("--conf spark.", ""),
            "driver.host=gateway dynamicAllocation.enabled=false eventLog.dir=file:///my%20cache/out/eventlog \
             jars=../gcbench-courier.jar plugins=my.Plugin,gcbench.agent.Courier \
             submit.deployMode=client"
        );
    }
}
