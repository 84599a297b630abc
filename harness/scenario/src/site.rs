//! What a job gets from its site: the Spark installation and the environment on this machine.

use gcbench_model::production::Production;
use gcbench_model::site::Site;

use crate::limits::MAX_FILE_BYTES;

/// Finds the site of a launcher, as the line names it, under these variables beside gcbench's own.
pub(crate) type FindSite<'a> =
    &'a dyn Fn(Option<&str>, &[(String, String)]) -> Result<Site, String>;

/// The option of `spark-submit` whose file takes the place of spark-defaults.conf.
pub(crate) const PROPERTIES_FILE: &str = "--properties-file";

/// The variables that `spark-submit` falls back on, and the properties that they stand for.
const VARIABLES: [(&str, &str); 6] = [
    ("MASTER", "spark.master"),
    ("DEPLOY_MODE", "spark.submit.deployMode"),
    ("SPARK_DRIVER_MEMORY", "spark.driver.memory"),
    ("SPARK_EXECUTOR_MEMORY", "spark.executor.memory"),
    ("SPARK_EXECUTOR_CORES", "spark.executor.cores"),
    ("SPARK_EXECUTOR_INSTANCES", "spark.executor.instances"),
];

/// These change the real job too, but no trial.
const UNFOLLOWED: [&str; 7] = [
    "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "SPARK_SUBMIT_OPTS",
    "SPARK_LOCAL_DIRS",
    "PYSPARK_PYTHON",
    "PYSPARK_DRIVER_PYTHON",
];

/// The properties that a job has before its line gives any. A later one beats an earlier one.
pub(crate) fn properties(
    site: &Site,
    with_defaults: bool,
) -> Result<Vec<(String, String)>, String> {
    let mut properties = Vec::new();
    for (variable, property) in VARIABLES {
        if let Some(value) = site.env.get(variable)
            && !value.is_empty()
        {
            properties.push((property.to_owned(), value.clone()));
        }
    }
    if with_defaults && let Some((path, text)) = &site.defaults {
        properties.extend(parse_properties(path, text)?);
    }
    Ok(properties)
}

/// What the site alone tells of the real job, whose trials may go to the cluster of `master`.
pub(crate) fn production(site: &Site, master: Option<&str>) -> Production {
    Production {
        spark: site.spark.clone(),
        // Without a Spark here, this machine's JDK says nothing of the job's.
        jdk: site.spark_home.as_ref().and(site.jdk),
        left_out: if master.is_some() {
            Vec::new()
        } else {
            left_out(site)
        },
        ..Production::default()
    }
}

/// What no local trial gets. Logging and metrics would go to the user's own folders and dashboards.
fn left_out(site: &Site) -> Vec<String> {
    let mut left_out = Vec::new();
    for variable in UNFOLLOWED {
        if site.env.contains_key(variable) {
            left_out.push(format!("${variable}"));
        }
    }
    for path in &site.files {
        let name = path.rsplit('/').next().unwrap_or(path);
        if name.ends_with(".properties") {
            left_out.push(name.to_owned());
        }
    }
    left_out
}

pub(crate) fn parse_properties(path: &str, text: &str) -> Result<Vec<(String, String)>, String> {
    if text.len() > MAX_FILE_BYTES {
        return Err(format!("{path} is too large for a properties file"));
    }
    let mut properties = Vec::new();
    java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8)
        .read_into(|name, value| properties.push((name, value.trim().to_owned())))
        .map_err(|error| format!("cannot read {path}: {error}"))?;
    Ok(properties)
}
