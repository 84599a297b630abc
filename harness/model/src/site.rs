//! What the user's `spark-submit` would find on this machine, beside its own arguments.

use indexmap::IndexMap;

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
    /// Stands in for the search on a machine without Spark.
    pub fn none(_: Option<&str>, _: &[(String, String)]) -> Result<Site, String> {
        Ok(Site::default())
    }

    /// The files that tell Hadoop and Hive where the job's data is, and Spark how to schedule it.
    pub fn conf_files(&self) -> Vec<String> {
        let mut files = self.files.clone();
        files.retain(|path| path.ends_with(".xml"));
        files
    }
}
