//! The job as its user really runs it, and how a trial differs from that.

use std::collections::{BTreeMap, BTreeSet};

use gcbench_logs::secret::REDACTED;
use serde::{Deserialize, Serialize};

use crate::jvm_flags::{self, join_java_options};
use crate::units::parse_size;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Production {
    /// The versions, where they are known.
    pub spark: Option<String>,
    pub jdk: Option<u32>,
    /// The options on its `spark-submit` line, such as `--executor-memory`. `None` if the line is
    /// not known.
    pub options: Option<Vec<String>>,
    /// What it has beside its properties, and no trial does: variables, switches and files of its
    /// site.
    pub left_out: Vec<String>,
    /// The properties that it has from its site or its log, and that nobody has chosen for it.
    pub inherited: Vec<String>,
    /// Its Spark properties, from wherever they come.
    pub conf: BTreeMap<String, String>,
}

/// One way in which the baseline's trials are not the real job. Null means that it is not set, or
/// not known.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Difference {
    /// A Spark property, or a phrase such as `Spark version`.
    pub setting: String,
    /// For Java options, these two hold only the flags that the other lacks.
    pub production: Option<String>,
    pub trial: Option<String>,
}

impl Difference {
    pub fn new(setting: &str, production: Option<&str>, trial: Option<&str>) -> Difference {
        Difference {
            setting: setting.to_owned(),
            production: production.map(String::from),
            trial: trial.map(String::from),
        }
    }
}

pub fn is_local_master(master: &str) -> bool {
    master == "local" || master.starts_with("local[")
}

impl Production {
    /// Whether its tasks run in its driver.
    pub fn is_local(&self) -> bool {
        self.conf
            .get("spark.master")
            .is_some_and(|master| is_local_master(master))
    }

    /// Whose properties set up the JVMs that run its tasks.
    pub fn role(&self) -> &'static str {
        if self.is_local() {
            "driver"
        } else {
            "executor"
        }
    }

    /// How a trial with these properties differs. The values may hold secrets.
    pub fn differences(&self, trial: &BTreeMap<String, String>) -> Vec<Difference> {
        let mut differences = Vec::new();
        for name in self
            .conf
            .keys()
            .chain(trial.keys())
            .collect::<BTreeSet<_>>()
        {
            let (own, other) = (
                self.conf.get(name).map(String::as_str),
                trial.get(name).map(String::as_str),
            );
            if name.ends_with("JavaOptions") {
                // A JVM gets its default options and its extra ones alike.
                let kinds = [
                    name.replace(".extra", ".default"),
                    name.replace(".default", ".extra"),
                ];
                let all = |properties| {
                    kinds
                        .iter()
                        .flat_map(|kind| jvm_flags::listed(properties, kind))
                        .collect::<Vec<_>>()
                };
                let lost = only_in(&jvm_flags::listed(&self.conf, name), &all(trial));
                let added = only_in(&jvm_flags::listed(trial, name), &all(&self.conf));
                if lost.is_some() || added.is_some() {
                    differences.push(Difference::new(name, lost.as_deref(), added.as_deref()));
                }
            } else if !own
                .zip(other)
                .is_some_and(|(own, other)| own == REDACTED || is_same_value(own, other))
            {
                differences.push(Difference::new(name, own, other));
            }
        }
        differences.extend(
            self.left_out
                .iter()
                .map(|what| Difference::new(what, Some("set"), None)),
        );
        differences
    }

    /// The versions of a trial that are not known to be the real job's.
    pub fn version_differences(&self, spark: &str, jdk: u32) -> Vec<Difference> {
        let mut differences = Vec::new();
        if self.spark.as_deref() != Some(spark) {
            differences.push(Difference::new(
                "Spark version",
                self.spark.as_deref().or(Some("unknown")),
                Some(spark),
            ));
        }
        if self.jdk != Some(jdk) {
            let own = self.jdk.map_or("unknown".to_owned(), |jdk| jdk.to_string());
            differences.push(Difference::new(
                "JDK version",
                Some(&own),
                Some(&jdk.to_string()),
            ));
        }
        differences
    }
}

fn only_in(flags: &[String], others: &[String]) -> Option<String> {
    let own: Vec<String> = flags
        .iter()
        .filter(|flag| !others.contains(flag))
        .cloned()
        .collect();
    (!own.is_empty()).then(|| join_java_options(&own))
}

pub fn is_same_value(one: &str, other: &str) -> bool {
    let (one, other) = (one.trim(), other.trim());
    one.eq_ignore_ascii_case(other)
        || parse_size(one).is_ok_and(|size| parse_size(other) == Ok(size))
}
