//! The `spark-submit` arguments of a trial. gcbench's own paths in them are relative to the job's folder on the
//! nodes, so they need no quoting.

use std::collections::BTreeMap;

use gcbench_model::settings::{Job, Settings, join_java_options};

use super::archive::ARCHIVE;
use super::hooks::Hooks;
use crate::error::{Error, Result};
use crate::inputs::{JobFiles, Role};
use crate::runtime::maven;

/// What makes the logs tell more, or the trial quieter. A scenario's `[conf]` may override these.
const DEFAULTS: [(&str, &str); 4] = [
    ("spark.ui.enabled", "false"),
    ("spark.ui.showConsoleProgress", "false"),
    ("spark.eventLog.logBlockUpdates.enabled", "true"),
    ("spark.scheduler.listenerbus.eventqueue.capacity", "200000"),
];
const ON_LOOPBACK: [(&str, &str); 2] = [("spark.driver.host", "127.0.0.1"), ("spark.driver.bindAddress", "127.0.0.1")];

/// Its name on the driver's node.
pub(super) const COURIER_JAR: &str = "gcbench-courier.jar";

pub(super) const DRIVER_OPTIONS: &str = "spark.driver.extraJavaOptions";
const REDACTION: &str = "spark.redaction.regex";
const EXECUTOR_OPTIONS: &str = "spark.executor.extraJavaOptions";

fn gc_logging(java_release: u32, file: &str) -> Vec<String> {
    match java_release {
        ..=8 => {
            let flags = ["-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps", "-XX:-UseGCLogFileRotation"];
            [format!("-Xloggc:{file}")].into_iter().chain(flags.map(String::from)).collect()
        }
        _ => vec![format!("-Xlog:gc*:file={file}:time,uptime,level,tags:filecount=0")],
    }
}

fn append_options(properties: &mut BTreeMap<String, String>, name: &str, options: &[String]) {
    let value = properties.entry(name.to_owned()).or_default();
    *value = format!("{value} {}", join_java_options(options)).trim_start().to_owned();
}

/// Every Spark property that a trial is launched with. The class-data archive is for the driver alone.
pub(super) fn properties(
    settings: &Settings,
    java_release: u32,
    master_url: &str,
    use_archive: bool,
    job: &Hooks,
) -> BTreeMap<String, String> {
    let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    let mut properties = BTreeMap::from(DEFAULTS.map(owned));
    properties.extend(ON_LOOPBACK.map(owned));
    // Otherwise Spark starts without its executors after 30 s.
    let wait = format!("{}ms", settings.workload.timeout_ms);
    properties.insert("spark.scheduler.maxRegisteredResourcesWaitingTime".to_owned(), wait);
    properties.extend(settings.spark_properties().into_iter().map(|(name, value)| (name, job.redirect(&value))));
    properties.retain(|name, _| !maven::PROPERTIES.contains(&name.as_str()));
    properties.extend(job.env.iter().map(|(name, value)| (format!("spark.executorEnv.{name}"), value.clone())));
    if let Some(regex) = job.secrets.for_spark() {
        properties.entry(REDACTION.to_owned()).and_modify(|own| *own = format!("(?:{own})|{regex}")).or_insert(regex);
    }
    properties.extend(
        [
            ("spark.master", master_url),
            ("spark.cores.max", &(settings.cluster.executors * settings.cluster.cores).to_string()),
            ("spark.scheduler.minRegisteredResourcesRatio", "1"),
            ("spark.eventLog.enabled", "true"),
            ("spark.eventLog.dir", "../out/eventlog"),
        ]
        .map(owned),
    );
    append_options(&mut properties, EXECUTOR_OPTIONS, &gc_logging(java_release, "gc.log"));
    let mut driver_options = gc_logging(java_release, "../out/gc/driver.log");
    if use_archive {
        driver_options.push(format!("-XX:SharedArchiveFile=../{ARCHIVE}"));
    }
    // A driver that is killed cannot tidy up after itself.
    if !properties.get(DRIVER_OPTIONS).is_some_and(|options| options.contains("-Djava.io.tmpdir=")) {
        driver_options.push("-Djava.io.tmpdir=../local".to_owned());
    }
    append_options(&mut properties, DRIVER_OPTIONS, &driver_options);
    properties
}

/// Adapts [`properties`] to a cluster of the user's. `root` is the folder of the driver's node.
pub(super) fn for_remote(properties: &mut BTreeMap<String, String>, settings: &Settings, root: &str) -> Result<()> {
    properties.retain(|name, _| settings.conf.contains_key(name) || ON_LOOPBACK.iter().all(|(own, _)| own != name));
    // A bare path would be one of the cluster's default file system.
    let event_log = reqwest::Url::from_file_path(format!("{root}/out/eventlog"));
    let event_log = event_log.map_err(|()| Error::Input("GCBENCH_CACHE must be an absolute path".into()))?;
    for (name, value) in [
        ("spark.submit.deployMode", "client"),
        ("spark.dynamicAllocation.enabled", "false"),
        // For YARN and Kubernetes. A standalone master goes by spark.cores.max.
        ("spark.executor.instances", &settings.cluster.executors.to_string()),
        ("spark.eventLog.dir", event_log.as_str()),
    ] {
        properties.insert(name.to_owned(), value.to_owned());
    }
    for (name, own) in [("spark.plugins", "gcbench.agent.Courier"), ("spark.jars", &format!("../{COURIER_JAR}"))] {
        properties.entry(name.to_owned()).and_modify(|list| *list = format!("{list},{own}")).or_insert(own.to_owned());
    }
    Ok(())
}

pub(super) fn conf_arguments(properties: &BTreeMap<String, String>) -> Vec<String> {
    properties.iter().flat_map(|(name, value)| ["--conf".to_owned(), format!("{name}={value}")]).collect()
}

pub(super) fn arguments(
    settings: &Settings,
    files: &JobFiles,
    properties: &BTreeMap<String, String>,
    job: &Hooks,
) -> Vec<String> {
    let mut arguments = conf_arguments(properties);
    let mut option = |name: &str, value: String| arguments.extend([name.to_owned(), value]);
    if let Some(class) = &files.class {
        option("--class", class.clone());
    }
    let python_code: &[Role] = if files.is_python() { &[Role::PythonCode, Role::Package] } else { &[] };
    for (flag, property, roles) in [
        ("--jars", "spark.jars", &[Role::Jar, Role::Package][..]),
        ("--py-files", "spark.submit.pyFiles", python_code),
        ("--files", "spark.files", &[Role::Data]),
    ] {
        let names: Vec<String> = files.with_roles(roles).map(local_path).collect();
        if !names.is_empty() {
            // The flag would replace the property.
            let listed = properties.get(property).cloned();
            option(flag, listed.into_iter().chain(names).collect::<Vec<_>>().join(","));
        }
    }
    arguments.push(local_path(&files.app));
    match &settings.workload.job {
        Job::BuiltIn { .. } => arguments.extend(settings.params.iter().map(|(name, value)| format!("{name}={value}"))),
        Job::App { args, .. } => arguments.extend(args.iter().map(|argument| job.redirect(argument))),
    }
    arguments
}

/// `./` keeps a name from being read as an option or a URI's scheme.
fn local_path(name: &str) -> String {
    format!("./{name}")
}

#[cfg(test)]
mod tests {
    use gcbench_model::scenario::{self, Request};

    use super::*;

    #[test]
    fn a_cluster_of_the_users_gets_a_fixed_number_of_executors_and_keeps_its_plugins() {
        let text = "workload.app = 'a.jar'\ncluster.executors = 3\n\
                    conf = { spark.plugins = 'my.Plugin', spark.driver.host = 'gateway' }";
        let request =
            Request { name: "", origin: "", text, overrides: &[], claims: &[], workloads: &[], exists: &|_| true };
        let settings = &scenario::plan(&request).unwrap().plan.cells[0].settings;
        let mut properties = BTreeMap::from(ON_LOOPBACK.map(|(name, value)| (name.to_owned(), value.to_owned())));
        properties.extend(settings.conf.clone());
        for_remote(&mut properties, settings, "/my cache").unwrap();
        assert_eq!(
            conf_arguments(&properties).join(" ").replace("--conf spark.", ""),
            "driver.host=gateway dynamicAllocation.enabled=false eventLog.dir=file:///my%20cache/out/eventlog \
             executor.instances=3 jars=../gcbench-courier.jar plugins=my.Plugin,gcbench.agent.Courier \
             submit.deployMode=client"
        );
    }
}
