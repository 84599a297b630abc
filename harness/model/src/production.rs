//! The job as its user really runs it, and how a trial differs from that.

use std::collections::{BTreeMap, BTreeSet};

use gcbench_logs::secret::REDACTED;
use serde::{Deserialize, Serialize};

use crate::dynamic_allocation;
use crate::jvm_flags::{self, join_java_options};
use crate::kubernetes::{is_kubernetes, sets_initial_heap};
use crate::scaling::Scaling;
use crate::units::parse_size;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Production {
    /// The versions, where they are known.
    pub spark: Option<String>,
    pub jdk: Option<u32>,
    /// `None` for `spark-submit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launcher: Option<Launcher>,
    /// The script that calls the launcher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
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
    /// How the trials were made smaller than it, to fit their machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
}

/// What starts a job in place of `spark-submit`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Launcher {
    SparkSql,
    /// The job's code builds its session, with its own settings.
    Python,
    /// These two are resources of the Spark Operator.
    SparkApplication,
    ScheduledSparkApplication,
}

impl Launcher {
    pub const ALL: [Launcher; 4] = [
        Launcher::SparkSql,
        Launcher::Python,
        Launcher::SparkApplication,
        Launcher::ScheduledSparkApplication,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Launcher::SparkSql => "spark-sql",
            Launcher::Python => "python",
            Launcher::SparkApplication => "spark-application",
            Launcher::ScheduledSparkApplication => "scheduled-spark-application",
        }
    }

    pub fn from_name(name: &str) -> Option<Launcher> {
        Launcher::ALL.into_iter().find(|it| it.name() == name)
    }

    pub fn is_the_operator(self) -> bool {
        matches!(
            self,
            Launcher::SparkApplication | Launcher::ScheduledSparkApplication
        )
    }
}

/// One way in which the baseline's trials are not the real job. Null means that it is not set, or
/// not known.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Difference {
    /// Absent for a run that was stored without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<DifferenceCode>,
    /// A Spark property, or a phrase such as `Spark version`.
    pub setting: String,
    /// For Java options, these two hold only the flags that the other lacks.
    pub production: Option<String>,
    pub trial: Option<String>,
}

/// What it is that differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DifferenceCode {
    Property,
    JavaOptions,
    LeftOut,
    SparkVersion,
    JdkVersion,
    Python,
    Container,
    Argument,
    Writes,
}

/// `run.json` holds these phrases. The runner writes that file, and knows nothing of reports, so
/// they are here.
impl Difference {
    /// In the Spark property `name`.
    pub fn new(name: &str, production: Option<&str>, trial: Option<&str>) -> Difference {
        let code = if name.ends_with("JavaOptions") {
            DifferenceCode::JavaOptions
        } else {
            DifferenceCode::Property
        };
        Difference {
            code: Some(code),
            setting: name.to_owned(),
            production: production.map(String::from),
            trial: trial.map(String::from),
        }
    }

    /// The trials run on the Python that gcbench has installed.
    pub fn python(version: &str) -> Difference {
        let trial = format!("gcbench's {version}");
        Difference::of(DifferenceCode::Python, "Python", "your own", &trial)
    }

    /// The trials run on that Python too, but with the job's own packages.
    pub fn python_with_packages(version: &str, origin: &str) -> Difference {
        let trial = format!("gcbench's {version}, with the packages of {origin}");
        Difference::of(DifferenceCode::Python, "Python", "your own", &trial)
    }

    /// The trials see the files and the environment of a container.
    pub fn container(network: Option<&str>) -> Difference {
        let network = network.unwrap_or("none");
        let trial = format!("a container's, with the network {network}");
        Difference::of(
            DifferenceCode::Container,
            "files and environment",
            "your own",
            &trial,
        )
    }

    pub fn argument(given: &str, redirected: &str) -> Difference {
        Difference::of(DifferenceCode::Argument, "an argument", given, redirected)
    }

    /// What the job writes to `output` goes to a scratch place.
    pub fn writes(output: &str) -> Difference {
        Difference::of(DifferenceCode::Writes, "writes", output, "a scratch place")
    }

    fn left_out(what: &str) -> Difference {
        Difference {
            code: Some(DifferenceCode::LeftOut),
            setting: what.to_owned(),
            production: Some("set".to_owned()),
            trial: None,
        }
    }

    fn of(code: DifferenceCode, what: &str, production: &str, trial: &str) -> Difference {
        Difference {
            code: Some(code),
            setting: what.to_owned(),
            production: Some(production.to_owned()),
            trial: Some(trial.to_owned()),
        }
    }
}

pub fn is_local_master(master: &str) -> bool {
    master == "local" || master.starts_with("local[")
}

impl Production {
    pub fn has_dynamic_allocation(&self) -> bool {
        dynamic_allocation::is_on(&self.conf)
    }

    /// Whether its tasks run in its driver.
    pub fn is_local(&self) -> bool {
        self.conf
            .get("spark.master")
            .is_some_and(|master| is_local_master(master))
    }

    pub fn is_on_kubernetes(&self) -> bool {
        let master = self.conf.get("spark.master");
        master.is_some_and(|master| is_kubernetes(master))
            || self.launcher.is_some_and(Launcher::is_the_operator)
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
        let names: BTreeSet<&String> = self.conf.keys().chain(trial.keys()).collect();
        let mut differences = Vec::new();
        for name in names {
            if name.ends_with("JavaOptions") {
                let lost = self.flags_only_in(&self.conf, trial, name);
                let added = self.flags_only_in(trial, &self.conf, name);
                if lost.is_some() || added.is_some() {
                    differences.push(Difference::new(name, lost.as_deref(), added.as_deref()));
                }
                continue;
            }
            let own = self.conf.get(name).map(String::as_str);
            let other = trial.get(name).map(String::as_str);
            let is_same = match (own, other) {
                (Some(own), Some(other)) => own == REDACTED || is_same_value(own, other),
                _ => false,
            };
            if !is_same {
                differences.push(Difference::new(name, own, other));
            }
        }
        for what in &self.left_out {
            differences.push(Difference::left_out(what));
        }
        differences
    }

    /// The versions of a trial that are not known to be the real job's.
    pub fn version_differences(&self, spark: &str, jdk: u32) -> Vec<Difference> {
        let mut differences = Vec::new();
        if self.spark.as_deref() != Some(spark) {
            let own = self.spark.as_deref().unwrap_or("unknown");
            let code = DifferenceCode::SparkVersion;
            differences.push(Difference::of(code, "Spark version", own, spark));
        }
        if self.jdk != Some(jdk) {
            let own = self.jdk.map_or("unknown".to_owned(), |jdk| jdk.to_string());
            let code = DifferenceCode::JdkVersion;
            differences.push(Difference::of(code, "JDK version", &own, &jdk.to_string()));
        }
        differences
    }

    /// The flags of the property `name` that `other` does not give the same JVM.
    fn flags_only_in(
        &self,
        own: &BTreeMap<String, String>,
        other: &BTreeMap<String, String>,
        name: &str,
    ) -> Option<String> {
        // A JVM gets its default options and its extra ones alike.
        let mut others = jvm_flags::listed(other, &name.replace(".extra", ".default"));
        others.extend(jvm_flags::listed(
            other,
            &name.replace(".default", ".extra"),
        ));
        let mut flags = jvm_flags::listed(own, name);
        flags.retain(|flag| !others.contains(flag));
        if self.is_on_kubernetes() && name.starts_with("spark.executor.") {
            // Both start with their whole heap.
            flags.retain(|flag| !sets_initial_heap(flag));
        }
        if flags.is_empty() {
            return None;
        }
        Some(join_java_options(&flags))
    }
}

pub(crate) fn is_same_value(one: &str, other: &str) -> bool {
    one.trim().eq_ignore_ascii_case(other.trim())
        || parse_size(one).is_ok_and(|size| parse_size(other) == Ok(size))
}
