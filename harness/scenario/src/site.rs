//! What a job gets from its site: the Spark installation and the environment on this machine.

use gcbench_model::site::Site;

use crate::MAX_FILE_BYTES;

/// Finds the site of a launcher, as the line names it, under these variables beside gcbench's own.
pub type FindSite<'a> = &'a dyn Fn(Option<&str>, &[(String, String)]) -> Result<Site, String>;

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

/// What the trials do not get, unless they go to the cluster of `master`. Logging and metrics would
/// go to the user's own folders and dashboards.
pub(crate) fn left_out(site: &Site, master: Option<&str>) -> Vec<String> {
    let mut left_out = Vec::new();
    if master.is_some() {
        return left_out;
    }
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

/// The JDK that the real job runs on. Without a Spark here, this machine's says nothing of that.
pub(crate) fn jdk(site: &Site) -> Option<u32> {
    site.spark_home.as_ref().and(site.jdk)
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
