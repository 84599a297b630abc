//! Reads a Spark Operator's `SparkApplication` as the `spark-submit` line that the operator makes
//! of it.

use gcbench_model::dynamic_allocation;
use gcbench_model::kubernetes::{Role, is_kubernetes, manifests};
use gcbench_model::production::Launcher;
use gcbench_model::spark_application::{FIELDS, LISTS, WEAK_FIELDS};
use gcbench_model::submit_options::DEPLOY_MODE;
use serde_json::Value;

use super::fields::Fields;
use super::operator_pod;
use super::submit_line::SubmitLine;
use crate::baseline::{MASTER, Properties};
use crate::limits::MAX_FILE_BYTES;
use crate::named_paths::ReadFile;
use crate::text::{ends_with_any, quoted};

const API_GROUP: &str = "sparkoperator.k8s.io/";
/// How the operator, which runs in the cluster, names its master.
const OPERATORS_MASTER: &str = "k8s://https://kubernetes.default.svc";

/// Fields that say what the operator does around a job, and not how the job runs.
const OF_THE_OPERATOR: [&str; 9] = [
    "driverIngressOptions",
    "failureRetries",
    "pythonVersion",
    "restartPolicy",
    "retryInterval",
    "sparkUIOptions",
    "suspend",
    "timeToLiveSeconds",
    "type",
];
/// Fields that only the operator can act on. They are listed among the differences.
const LEFT_OUT: [&str; 3] = ["batchScheduler", "batchSchedulerOptions", "monitoring"];

/// Whether a line that begins with this word stands for a manifest.
pub(super) fn is_meant(word: &str) -> bool {
    ends_with_any(word, &[".yaml", ".yml", ".json"]) || word == "kubectl"
}

/// `master` is that of `--master`.
pub(super) fn read(
    words: &[String],
    master: Option<&str>,
    read: ReadFile,
) -> Result<SubmitLine, String> {
    let [path] = words else {
        return Err(
            "give the file of a SparkApplication alone after `--`, without kubectl and \
                    without arguments"
                .to_owned(),
        );
    };
    let text = read(path)?;
    if text.len() > MAX_FILE_BYTES {
        return Err(format!("{path} is too large for a SparkApplication"));
    }
    let line = manifests(&text)
        .and_then(only_application)
        .and_then(to_line);
    let mut line = line.map_err(|why| format!("cannot run {path}: {why}"))?;
    let master = master.filter(|it| is_kubernetes(it));
    line.properties.insert(
        MASTER.to_owned(),
        master.unwrap_or(OPERATORS_MASTER).to_owned(),
    );
    Ok(line)
}

fn launcher_of(manifest: &Value) -> Option<Launcher> {
    match manifest["kind"].as_str()? {
        "SparkApplication" => Some(Launcher::SparkApplication),
        "ScheduledSparkApplication" => Some(Launcher::ScheduledSparkApplication),
        _ => None,
    }
}

/// A file may hold the job's service account and volumes too.
fn only_application(mut manifests: Vec<Value>) -> Result<Value, String> {
    manifests.retain(|manifest| launcher_of(manifest).is_some());
    let [manifest] = <[Value; 1]>::try_from(manifests)
        .map_err(|all| format!("it has {} SparkApplications, and must have one", all.len()))?;
    let version = manifest["apiVersion"].as_str().unwrap_or_default();
    if !version.starts_with(API_GROUP) {
        return Err(format!(
            "its apiVersion is {}, and gcbench reads only {API_GROUP}v1beta2",
            quoted(version)
        ));
    }
    Ok(manifest)
}

fn to_line(manifest: Value) -> Result<SubmitLine, String> {
    let kind = launcher_of(&manifest);
    let mut manifest = Fields::of("", manifest)?;
    let mut metadata = manifest.part("metadata")?;
    let mut spec = manifest.part("spec")?;
    if kind == Some(Launcher::ScheduledSparkApplication) {
        spec = spec.part("template")?;
    }
    let mut line = SubmitLine {
        kind,
        app: spec.required("mainApplicationFile")?,
        spark_version: Some(spec.required("sparkVersion")?),
        args: spec.texts("arguments")?,
        properties: properties(&mut metadata, &mut spec)?,
        ..SubmitLine::default()
    };
    for name in LEFT_OUT {
        if spec.take(name).is_some() {
            line.switches.push(format!("spec.{name}"));
        }
    }
    for name in OF_THE_OPERATOR {
        spec.take(name);
    }
    spec.require_nothing_left()?;
    Ok(line)
}

/// In the operator's order, in which a later one wins.
fn properties(metadata: &mut Fields, spec: &mut Fields) -> Result<Properties, String> {
    let mut properties = Properties::new();
    properties.insert(DEPLOY_MODE.to_owned(), "cluster".to_owned());
    for (field, property) in [
        ("name", "spark.app.name"),
        ("namespace", "spark.kubernetes.namespace"),
    ] {
        properties.extend(metadata.text(field)?.map(|it| (property.to_owned(), it)));
    }
    for (field, property) in WEAK_FIELDS {
        properties.extend(spec.text(field)?.map(|it| (property.to_owned(), it)));
    }
    for (field, prefix) in [
        ("sparkConf", ""),
        ("hadoopConf", "spark.hadoop."),
        ("nodeSelector", "spark.kubernetes.node.selector."),
    ] {
        for (name, value) in spec.pairs(field)? {
            properties.insert(format!("{prefix}{name}"), value);
        }
    }
    for (field, property) in FIELDS {
        properties.extend(spec.text(field)?.map(|it| (property.to_owned(), it)));
    }
    for (field, property) in LISTS {
        let items = spec.texts(field)?;
        if !items.is_empty() {
            properties.insert(property.to_owned(), items.join(","));
        }
    }
    for (name, value) in metadata.pairs("labels")? {
        for role in Role::ALL {
            properties.insert(role.property(&format!("label.{name}")), value.clone());
        }
    }
    operator_pod::add(spec, &mut properties)?;
    add_operators_defaults(&mut properties);
    Ok(properties)
}

fn add_operators_defaults(properties: &mut Properties) {
    let enabled = properties.get(dynamic_allocation::ENABLED);
    let (name, value) = if enabled.is_some_and(|it| dynamic_allocation::turns_it_on(it)) {
        ("spark.dynamicAllocation.shuffleTracking.enabled", "true")
    } else {
        ("spark.executor.instances", "1")
    };
    properties
        .entry(name.to_owned())
        .or_insert(value.to_owned());
}
