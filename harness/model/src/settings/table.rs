//! The settings of the sections. Names, suggestions, axes, `--set` and the normal form all follow
//! from this table.

use gcbench_logs::gc::Collector;

use super::{Job, Runtime, Settings};
use crate::jvm_flags::join_java_options;
use crate::units::jvm_size;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Boolean,
    Version,
    Jdk,
    /// From 1.
    Count,
    Positive,
    /// Rounded down to whole MiB, as Spark does.
    Memory,
    Heap,
    Duration,
    Collector,
    JavaOptions,
    Arguments,
    Paths,
}

pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    /// The Spark property that the setting stands for.
    pub spark_key: Option<&'static str>,
    /// The value in normal form, if the setting applies.
    pub show: fn(&Settings) -> Option<String>,
}

const fn setting(name: &'static str, kind: Kind, show: fn(&Settings) -> Option<String>) -> Setting {
    Setting {
        name,
        kind,
        spark_key: None,
        show,
    }
}

impl Setting {
    const fn standing_for(self, spark_key: &'static str) -> Setting {
        Setting {
            spark_key: Some(spark_key),
            ..self
        }
    }
}

/// Shows a field that only some runtimes or jobs have.
macro_rules! when {
    ($($field:ident).+ is $pattern:pat => $shown:expr) => {
        |settings| if let $pattern = &settings.$($field).+ { Option::from($shown) } else { None }
    };
}

pub const SETTINGS: &[Setting] = &[
    setting(
        "runtime.spark",
        Kind::Version,
        when!(runtime is Runtime::Installed { spark, .. } => spark.clone()),
    ),
    setting(
        "runtime.spark_home",
        Kind::Text,
        when!(runtime is Runtime::Home { spark_home, .. } => spark_home.display().to_string()),
    ),
    setting(
        "runtime.jdk",
        Kind::Jdk,
        when!(runtime is Runtime::Installed { jdk, .. } | Runtime::Home { jdk, .. } => jdk.to_string()),
    ),
    setting(
        "runtime.image",
        Kind::Text,
        when!(runtime is Runtime::Image { image } => image.clone()),
    ),
    setting("cluster.executors", Kind::Count, |it| {
        Some(it.cluster.executors.to_string())
    })
    .standing_for("spark.executor.instances"),
    setting("cluster.cores", Kind::Count, |it| {
        Some(it.cluster.cores.to_string())
    })
    .standing_for("spark.executor.cores"),
    setting("cluster.cpus", Kind::Positive, |it| {
        Some(it.cluster.cpus.to_string())
    }),
    setting("cluster.heap", Kind::Heap, |it| {
        Some(jvm_size(it.cluster.heap_bytes))
    })
    .standing_for("spark.executor.memory"),
    setting("cluster.memory", Kind::Memory, |it| {
        Some(jvm_size(it.cluster.memory_bytes))
    }),
    setting("cluster.driver_heap", Kind::Heap, |it| {
        Some(jvm_size(it.cluster.driver_heap_bytes))
    })
    .standing_for("spark.driver.memory"),
    setting("jvm.collector", Kind::Collector, |it| {
        Some(collector_name(it.jvm.collector).to_owned())
    }),
    setting("jvm.options", Kind::JavaOptions, |it| {
        words(&it.jvm.options)
    })
    .standing_for("spark.executor.extraJavaOptions"),
    setting(
        "workload.name",
        Kind::Text,
        when!(workload.job is Job::BuiltIn { name } => name.clone()),
    ),
    setting(
        "workload.app",
        Kind::Text,
        when!(workload.job is Job::App { app, .. } => app.display().to_string()),
    ),
    setting(
        "workload.class",
        Kind::Text,
        when!(workload.job is Job::App { class, .. } => class.clone()),
    ),
    setting(
        "workload.args",
        Kind::Arguments,
        when!(workload.job is Job::App { args, .. } => words(args)),
    ),
    setting(
        "workload.files",
        Kind::Paths,
        when!(workload.job is Job::App { files, .. } => {
            words(&files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>())
        }),
    ),
    setting("workload.paths", Kind::Paths, |it| {
        words(&it.workload.surroundings.paths)
    }),
    setting("workload.packages", Kind::Arguments, |it| {
        words(&it.workload.surroundings.packages)
    }),
    setting("workload.inherit_env", Kind::Paths, |it| {
        words(&it.workload.surroundings.inherit_env)
    }),
    setting("workload.prepare", Kind::Text, |it| {
        it.workload.surroundings.prepare.clone()
    }),
    setting("workload.verify", Kind::Text, |it| {
        it.workload.surroundings.verify.clone()
    }),
    setting("workload.outputs", Kind::Paths, |it| {
        words(&it.workload.surroundings.outputs)
    }),
    setting("workload.scratch", Kind::Text, |it| {
        it.workload.surroundings.scratch.clone()
    }),
    setting("workload.allow_real_writes", Kind::Boolean, |it| {
        it.workload
            .surroundings
            .allow_real_writes
            .then(|| true.to_string())
    }),
    setting("workload.network", Kind::Text, |it| {
        it.workload.surroundings.network.clone()
    }),
    setting("workload.proxy_user", Kind::Text, |it| {
        it.workload.surroundings.proxy_user.clone()
    }),
    setting("workload.conf_files", Kind::Paths, |it| {
        words(&it.workload.surroundings.conf_files)
    }),
    setting("workload.substitutes", Kind::Paths, |it| {
        let substitutes = it.workload.surroundings.substitutes.iter();
        words(
            &substitutes
                .map(|(named, given)| format!("{named}={given}"))
                .collect::<Vec<_>>(),
        )
    }),
    setting("workload.own_keys", Kind::Paths, |it| {
        words(&it.workload.surroundings.own_keys)
    }),
    setting("workload.copy_limit", Kind::Memory, |it| {
        it.workload.surroundings.copy_limit_bytes.map(jvm_size)
    }),
    setting("workload.timeout", Kind::Duration, |it| {
        Some(duration_text(it.workload.timeout_ms))
    }),
];

fn words(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| join_java_options(words))
}

pub const COLLECTORS: [(&str, Option<Collector>); 7] = [
    ("serial", Some(Collector::Serial)),
    ("parallel", Some(Collector::Parallel)),
    ("cms", Some(Collector::Cms)),
    ("g1", Some(Collector::G1)),
    ("zgc", Some(Collector::Zgc)),
    ("shenandoah", Some(Collector::Shenandoah)),
    ("default", None),
];

pub fn collector_name(collector: Option<Collector>) -> &'static str {
    COLLECTORS
        .iter()
        .find(|(_, known)| *known == collector)
        .map_or("default", |(name, _)| name)
}

pub fn duration_text(ms: u64) -> String {
    let unit = [(3_600_000, "h"), (60_000, "m"), (1000, "s")]
        .into_iter()
        .find(|(unit, _)| ms.is_multiple_of(*unit));
    unit.map_or_else(
        || format!("{ms}ms"),
        |(unit, suffix)| format!("{}{suffix}", ms / unit),
    )
}
