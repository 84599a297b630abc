//! What the user's `spark-submit` would find on this machine, beside its own arguments.

use indexmap::IndexMap;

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

#[derive(Debug, Clone, Default)]
pub struct Site {
    pub spark_home: Option<String>,
    /// Whether its jars include Hadoop's.
    pub has_hadoop: bool,
    /// Its version, as in `3.5.5`.
    pub spark: Option<String>,
    pub jdk: Option<u32>,
    /// The path of its spark-defaults.conf, and that file's text.
    pub defaults: Option<(String, String)>,
    /// The environment after spark-env.sh.
    pub env: IndexMap<String, String>,
    /// The paths of the other files in its folders of settings.
    pub files: Vec<String>,
    /// The slots of `local[*]`.
    pub cpus: Option<u32>,
}

impl Site {
    /// For a machine without Spark.
    pub fn none(_: Option<&str>, _: &[(String, String)]) -> Result<Site, String> {
        Ok(Site::default())
    }

    /// The properties that a job has before its line gives any. A later one beats an earlier one.
    pub(super) fn properties(&self, with_defaults: bool) -> Result<Vec<(String, String)>, String> {
        let of_variable = |(name, property): &(&str, &str)| {
            let value = self.env.get(*name).filter(|value| !value.is_empty())?;
            Some(((*property).to_owned(), value.clone()))
        };
        let mut properties: Vec<_> = VARIABLES.iter().filter_map(of_variable).collect();
        if let Some((path, text)) = self.defaults.as_ref().filter(|_| with_defaults) {
            properties.extend(parse_properties(path, text)?);
        }
        Ok(properties)
    }

    /// The files that tell Hadoop and Hive where the job's data is, and Spark how to schedule it.
    pub(super) fn conf_files(&self) -> Vec<String> {
        self.files
            .iter()
            .filter(|path| path.ends_with(".xml"))
            .cloned()
            .collect()
    }

    /// What no local trial gets. Logging and metrics would go to the user's own folders and
    /// dashboards.
    pub(super) fn left_out(&self) -> Vec<String> {
        let variables = UNFOLLOWED
            .into_iter()
            .filter(|name| self.env.contains_key(*name));
        let files = self
            .files
            .iter()
            .filter_map(|path| path.rsplit('/').next())
            .filter(|it| it.ends_with(".properties"));
        variables
            .map(|name| format!("${name}"))
            .chain(files.map(String::from))
            .collect()
    }
}

pub(super) fn parse_properties(path: &str, text: &str) -> Result<Vec<(String, String)>, String> {
    if text.len() > super::MAX_FILE_BYTES {
        return Err(format!("{path} is too large for a properties file"));
    }
    let mut properties = Vec::new();
    java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8)
        .read_into(|name, value| properties.push((name, value.trim().to_owned())))
        .map_err(|error| format!("cannot read {path}: {error}"))?;
    Ok(properties)
}
