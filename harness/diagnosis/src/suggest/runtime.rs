//! The nearest Spark and JDK that gcbench installs to those in the logs.

use gcbench_logs::gc::Collector;
use gcbench_model::versions::{self, jdks_for};

/// What a job does can depend on its Spark, so it keeps one of these if that runs on its JDK.
const KEPT_SPARKS: [&str; 6] = ["3.1", "3.2", "3.3", "3.4", "3.5", "4.0"];
const LAST_SPARK_3: &str = "3.5";
const NEWEST_SPARK: &str = "4.1";

pub(super) struct Runtime {
    pub(super) spark: &'static str,
    pub(super) jdk: u32,
    pub(super) collector: Collector,
    /// The flag that makes `jdk` behave as the logged one does, if it needs one.
    pub(super) flag: Option<&'static str>,
    pub(super) logged_spark: Option<String>,
    pub(super) logged_java: Option<String>,
}

impl Runtime {
    pub(super) fn nearest(
        spark: Option<&str>,
        java: Option<&str>,
        collector: Option<Collector>,
    ) -> Runtime {
        let release = java.and_then(versions::java_release).unwrap_or(17);
        let collector = match collector {
            Some(collector) => collector,
            None if release <= 8 => Collector::Parallel,
            None => Collector::G1,
        };
        let jdk = nearest_jdk(collector, release);
        // From JDK 23, ZGC is generational unasked.
        let is_generational = collector == Collector::Zgc && release >= 23;
        Runtime {
            spark: nearest_spark(spark, jdk),
            jdk,
            collector,
            flag: is_generational.then_some("-XX:+ZGenerational"),
            logged_spark: spark.map(str::to_owned),
            logged_java: java.map(str::to_owned),
        }
    }
}

/// A long-term release that has the collector.
fn nearest_jdk(collector: Collector, release: u32) -> u32 {
    match (collector, release) {
        (Collector::Cms, 9..=13) => 11,
        (Collector::Cms, _) => 8,
        (_, 21..) => 21,
        (Collector::Zgc | Collector::Shenandoah, _) | (_, 12..) => 17,
        (_, 9..) => 11,
        _ => 8,
    }
}

fn nearest_spark(logged: Option<&str>, jdk: u32) -> &'static str {
    let minor = logged.and_then(versions::minor);
    for spark in KEPT_SPARKS {
        if minor.as_deref() == Some(spark) && jdks_for(spark).contains(&jdk) {
            return spark;
        }
    }
    let is_before_4 = match logged {
        Some(version) => major(version) < 4,
        None => false,
    };
    if is_before_4 || !jdks_for(NEWEST_SPARK).contains(&jdk) {
        LAST_SPARK_3
    } else {
        NEWEST_SPARK
    }
}

fn major(version: &str) -> u32 {
    let (major, _) = version.split_once('.').unwrap_or((version, ""));
    major.parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logged_spark_stays_where_it_runs_on_the_nearest_jdk() {
        for (spark, java, nearest) in [
            (Some("2.4.8"), "1.8.0_412", ("3.5", 8)),
            (Some("3.2.1"), "11.0.2", ("3.2", 11)),
            (Some("3.2.1"), "16", ("3.5", 17)),
            (Some("3.3.2-amzn-0"), "16", ("3.3", 17)),
            (Some("3.4.1"), "21.0.1", ("3.5", 21)),
            (Some("4.0.0"), "17.0.15", ("4.0", 17)),
            (Some("4.2.0"), "25", ("4.1", 21)),
            (None, "11.0.2", ("3.5", 11)),
            (None, "17.0.15", ("4.1", 17)),
        ] {
            let runtime = Runtime::nearest(spark, Some(java), None);
            assert_eq!((runtime.spark, runtime.jdk), nearest, "{spark:?} on {java}");
            assert!(jdks_for(runtime.spark).contains(&runtime.jdk));
        }
    }
}
