//! A job's current settings, as near as a scenario can come to them.

use std::path::Path;

use gcbench_logs::gc::Collector;
use gcbench_model::memory::MIN_HEAP_BYTES;
use gcbench_model::units::{GIB, MIB, parse_size};
use indexmap::IndexSet;

use super::carried::Carried;
use super::flags;
use super::job::{self, Job};
use crate::analysis::{Analysis, ApplicationAnalysis, JvmAnalysis};
use crate::setup;

pub(super) struct Current {
    pub(super) spark: &'static str,
    pub(super) jdk: u32,
    /// The versions in the logs, in words.
    pub(super) logged_runtime: String,
    pub(super) cores: u32,
    pub(super) heap_bytes: u64,
    pub(super) collector: Collector,
    pub(super) options: Vec<String>,
    pub(super) driver_heap_bytes: Option<u64>,
    pub(super) carried: Carried,
    /// Whether a smaller heap is out of the question.
    pub(super) had_failures: bool,
    pub(super) job: Option<Job>,
}

impl Current {
    pub(super) fn of_application(
        application: &ApplicationAnalysis,
        analysis: &Analysis,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Current {
        let settings = &application.settings;
        let workers = || {
            application
                .executors
                .iter()
                .filter(|executor| executor.total_tasks > 0)
        };
        let jvm = workers().find_map(|executor| analysis.gc_logs.get(executor.gc_log?));
        // Spark reads a bare number here as MiB.
        let heap_of = |role: &str| {
            let heap = settings.get(&format!("spark.{role}.memory"))?;
            heap.trim()
                .parse::<u32>()
                .map(|mib| u64::from(mib) * MIB)
                .or(parse_size(heap))
                .ok()
        };
        let heap_bytes = heap_of(setup::role(settings));
        let java = jvm
            .and_then(|jvm| jvm.java_version.as_deref())
            .or(application.java_version.as_deref());
        let base = Current::new(
            application.spark_version.as_deref(),
            java,
            application.collector,
            heap_bytes.or(jvm.and_then(|jvm| jvm.max_heap_bytes)),
        );
        let cores = workers().find_map(|executor| executor.cores);
        let cores = cores.or_else(|| settings.get("spark.executor.cores")?.trim().parse().ok());
        let is_kept = |flag: &String| flags::is_tuning(flag, base.jdk) || flags::is_the_jobs(flag);
        let kept: IndexSet<String> = setup::java_options(settings)
            .into_iter()
            .filter(is_kept)
            .collect();
        let job = application.command.as_deref().and_then(job::of);
        Current {
            cores: cores.filter(|cores| *cores > 0).unwrap_or(base.cores),
            options: base.options.iter().cloned().chain(kept).collect(),
            driver_heap_bytes: heap_of("driver").filter(|bytes| *bytes >= MIN_HEAP_BYTES),
            carried: Carried::of(application, job.as_ref(), base.jdk, exists),
            had_failures: application.had_failures,
            job,
            ..base
        }
    }

    pub(super) fn of_jvm(jvm: &JvmAnalysis) -> Current {
        let capacity_bytes = jvm
            .timeline
            .heap
            .iter()
            .map(|point| point.before_bytes)
            .max();
        let heap_bytes = jvm
            .max_heap_bytes
            .or(capacity_bytes.map(|bytes| bytes.div_ceil(128 * MIB).saturating_mul(128 * MIB)));
        Current::new(None, jvm.java_version.as_deref(), jvm.collector, heap_bytes)
    }

    fn new(
        spark: Option<&str>,
        java: Option<&str>,
        collector: Option<Collector>,
        heap_bytes: Option<u64>,
    ) -> Current {
        let release = java
            .map(numbers)
            .map(|(major, minor)| if major == 1 { minor } else { major });
        let collector = collector.unwrap_or(if release.is_some_and(|it| it <= 8) {
            Collector::Parallel
        } else {
            Collector::G1
        });
        let jdk = match (collector, release.unwrap_or(17)) {
            (Collector::Cms, 9..=13) => 11,
            (Collector::Cms, _) => 8,
            (_, 21..) => 21,
            (Collector::Zgc | Collector::Shenandoah, _) | (_, 12..) => 17,
            (_, 9..) => 11,
            _ => 8,
        };
        let chosen = match spark.map(numbers) {
            // What a job does can depend on its Spark, so an older one stays as long as it runs on
            // that JDK.
            Some((3, 1)) if jdk < 17 => "3.1",
            Some((3, 2)) if jdk < 17 => "3.2",
            Some((3, 3)) if jdk < 21 => "3.3",
            Some((3, 4)) if jdk < 21 => "3.4",
            _ if jdk < 17 => "3.5",
            Some((..4, _)) => "3.5",
            Some((4, 0)) => "4.0",
            _ => "4.1",
        };
        // From JDK 23, ZGC is generational unasked.
        let is_generational = collector == Collector::Zgc && release >= Some(23);
        Current {
            spark: chosen,
            jdk,
            logged_runtime: format!(
                "Spark {} on Java {}",
                spark.unwrap_or("unknown"),
                java.unwrap_or("unknown")
            ),
            cores: 2,
            heap_bytes: heap_bytes
                .map_or(GIB, |bytes| bytes - bytes % MIB)
                .max(MIN_HEAP_BYTES),
            collector,
            options: is_generational
                .then(|| "-XX:+ZGenerational".to_owned())
                .into_iter()
                .collect(),
            driver_heap_bytes: None,
            carried: Carried::default(),
            had_failures: false,
            job: None,
        }
    }
}

/// The first two numbers of a version.
fn numbers(version: &str) -> (u32, u32) {
    let mut numbers = version
        .split(|c: char| !c.is_ascii_digit())
        .map(|part| part.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}
