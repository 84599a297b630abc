//! What to change in the real job so that it gets one cell's settings in place of another's.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;
use gcbench_model::jvm_flags::{
    self, DRIVER_OPTIONS, EXECUTOR_OPTIONS, FIXED_IHOP, join_java_options,
};
use gcbench_model::memory::{Container, MemoryLimit, OF_THE_OVERHEAD, UNCOMPRESSED_HEAP_BYTES};
use gcbench_model::production::Production;
use gcbench_model::run::Run;
use gcbench_model::settings::Settings;
use gcbench_model::submit_options::option_for;
use gcbench_model::units::{MIB, jvm_size, parse_size};

type Properties = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Paste {
    /// Spark's own properties, and only those that change.
    pub(crate) properties: Properties,
    /// For each of those that an option of the line gives, that option. It would beat a `--conf`.
    pub(crate) options: BTreeMap<String, String>,
    /// What else the user must do or know, in whole sentences.
    pub(crate) notes: Vec<String>,
}

pub(crate) fn between(run: &Run, baseline: &Settings, candidate: &Settings) -> Paste {
    let production = run.plan.production.as_ref();
    let (before, after) = (baseline.spark_properties(), candidate.spark_properties());
    let mut paste = Paste {
        properties: after.clone(),
        ..Paste::default()
    };
    paste
        .properties
        .retain(|name, value| before.get(name) != Some(value));
    let mut removed: Vec<String> = before
        .keys()
        .filter(|name| !after.contains_key(*name))
        .cloned()
        .collect();

    paste.settle_overhead(run.memory_limit(), baseline, candidate, &mut removed);
    paste.settle_executors(production, baseline, candidate);
    if let Some(production) = production {
        paste.withhold_scaled_sizes(production, baseline, candidate);
    }
    let is_local = production.is_some_and(Production::is_local);
    if baseline.jvm != candidate.jvm {
        removed.retain(|name| name != EXECUTOR_OPTIONS);
        paste.properties.remove(EXECUTOR_OPTIONS);
        let flags = production.map_or(candidate.executor_flags(), |real| {
            java_options(real, baseline, candidate)
        });
        let name = if is_local {
            DRIVER_OPTIONS
        } else {
            EXECUTOR_OPTIONS
        };
        paste
            .properties
            .insert(name.to_owned(), join_java_options(&flags));
    }
    if is_local {
        paste.give_to_the_driver(baseline, candidate);
    }
    paste.notes.extend(
        removed
            .iter()
            .map(|name| format!("Take {name} out of the job's settings.")),
    );
    paste.name_options(production);
    paste.notes.extend(pitfalls(baseline, candidate, is_local));
    paste
}

impl Paste {
    /// The overhead to paste is the one that the trials proved, which need not be the one that they
    /// were given.
    fn settle_overhead(
        &mut self,
        limit: MemoryLimit,
        baseline: &Settings,
        candidate: &Settings,
        removed: &mut Vec<String>,
    ) {
        let asked = Container::of(candidate.cluster.heap_bytes, &candidate.conf).overhead_bytes;
        let proven = limit.proven_overhead_bytes(candidate, [baseline].into_iter());
        if proven == asked {
            return;
        }
        self.properties
            .retain(|name, _| !OF_THE_OVERHEAD.contains(&name.as_str()));
        removed.retain(|name| !OF_THE_OVERHEAD.contains(&name.as_str()));
        let sizes = |it: &Settings| (it.cluster.heap_bytes, it.cluster.memory_bytes);
        if limit == MemoryLimit::None {
            self.notes.push(
                "The lower overhead is left out, since this runner enforced no memory limit."
                    .to_owned(),
            );
        } else if sizes(baseline) != sizes(candidate) {
            self.properties
                .insert(OF_THE_OVERHEAD[0].to_owned(), jvm_size(proven));
        }
    }

    fn settle_executors(
        &mut self,
        production: Option<&Production>,
        baseline: &Settings,
        candidate: &Settings,
    ) {
        let real = |name: &str| production.and_then(|production| production.conf.get(name));
        let real_count = |name: &str| real(name).and_then(|count| count.trim().parse::<u32>().ok());
        let (before, after) = (&baseline.cluster, &candidate.cluster);
        if (before.executors, before.cores) == (after.executors, after.cores) {
            return;
        }
        let of_cores = real_count("spark.cores.max").map(|all| all / before.cores);
        let real_executors = real_count("spark.executor.instances")
            .or(of_cores)
            .unwrap_or(before.executors);
        // The trials may have had fewer executors than the job has. Then only the proportion
        // carries over.
        let executors = (real_executors * after.executors)
            .div_ceil(before.executors)
            .max(1);
        let is_counted_by_cores =
            real("spark.master").is_none_or(|master| master.starts_with("spark://"));
        if before.executors != after.executors {
            self.properties
                .insert("spark.executor.instances".to_owned(), executors.to_string());
        }
        let is_same_total = real_count("spark.cores.max") == Some(executors * after.cores);
        if is_counted_by_cores
            && !is_same_total
            && (before.executors != after.executors || of_cores.is_some())
        {
            self.properties.insert(
                "spark.cores.max".to_owned(),
                (executors * after.cores).to_string(),
            );
        }
    }

    /// Trials of a job that was scaled down say nothing of its real sizes, and theirs could starve
    /// it.
    fn withhold_scaled_sizes(
        &mut self,
        production: &Production,
        baseline: &Settings,
        candidate: &Settings,
    ) {
        let real = |name: &str| production.conf.get(name).map(|value| value.trim());
        let (before, after) = (&baseline.cluster, &candidate.cluster);
        let real_heap = real(&format!("spark.{}.memory", production.role()));
        // A bare number is MiB.
        let real_heap =
            real_heap.and_then(|heap| parse_size(&format!("{heap}m")).or(parse_size(heap)).ok());
        let real_cores = real("spark.executor.cores")
            .filter(|_| !production.is_local())
            .and_then(|it| it.parse().ok());
        let in_mib: fn(u64) -> String = |bytes| jvm_size(bytes - bytes % MIB);
        let counted: fn(u64) -> String = |cores| cores.max(1).to_string();
        for (name, real, before, after, shown) in [
            (
                "spark.executor.memory",
                real_heap,
                before.heap_bytes,
                after.heap_bytes,
                in_mib,
            ),
            (
                "spark.executor.cores",
                real_cores,
                before.cores.into(),
                after.cores.into(),
                counted,
            ),
        ] {
            let Some(real) = real.filter(|real| *real != before && before != after) else {
                continue;
            };
            let scaled = shown((real as f64 * after as f64 / before as f64) as u64);
            let [real, before, after] = [real, before, after].map(shown);
            self.properties.retain(|pasted, _| {
                pasted != name && (name.ends_with("memory") || pasted != "spark.cores.max")
            });
            self.notes.push(format!(
                "The trials compared {before} with {after} for {}, but your job has {real}. If they ran it scaled down, the \
                 same step is {scaled}, which no trial has tried.",
                name.replace("executor", production.role())
            ));
        }
    }

    /// A local master runs its tasks in the driver, and ignores all that is said of executors.
    fn give_to_the_driver(&mut self, baseline: &Settings, candidate: &Settings) {
        if let Some(heap) = self.properties.remove("spark.executor.memory") {
            self.properties
                .insert("spark.driver.memory".to_owned(), heap);
        }
        let slots = |it: &Settings| it.cluster.executors * it.cluster.cores;
        if slots(baseline) != slots(candidate) {
            self.properties.insert(
                "spark.master".to_owned(),
                format!("local[{}]", slots(candidate)),
            );
        }
        self.properties
            .retain(|name, _| !name.starts_with("spark.executor.") && name != "spark.cores.max");
    }

    fn name_options(&mut self, production: Option<&Production>) {
        let on_the_line = production.and_then(|production| production.options.as_ref());
        for (name, option) in self
            .properties
            .keys()
            .filter_map(|name| Some((name, option_for(name)?)))
        {
            match on_the_line {
                Some(options) if options.iter().any(|it| it == option) => {
                    self.options.insert(name.clone(), option.to_owned());
                    self.notes.push(format!(
                        "Replace the {option} that your line has: it beats {name}."
                    ));
                }
                None if production.is_some() => {
                    self.notes.push(format!(
                        "If your line has {option}, change that instead: it beats {name}."
                    ));
                }
                _ => {}
            }
        }
    }
}

/// The whole new value of the real job's extra Java options, which replaces the old one.
fn java_options(production: &Production, baseline: &Settings, candidate: &Settings) -> Vec<String> {
    let listed = |kind: &str| {
        jvm_flags::listed(
            &production.conf,
            &format!("spark.{}.{kind}JavaOptions", production.role()),
        )
    };
    let (before, after) = (&baseline.jvm, &candidate.jvm);
    // Only a collector that changes is named. gcbench names the other only because the job has it
    // anyway.
    let collector = after
        .collector
        .filter(|_| before.collector != after.collector);
    let is_replaced = |flag: &String| {
        let is_the_same = |new: &String| {
            !before.options.contains(new) && jvm_flags::name(new) == jvm_flags::name(flag)
        };
        before.collector != after.collector && jvm_flags::collector_of(flag).is_some()
            || before.options.contains(flag) && !after.options.contains(flag)
            || jvm_flags::holds_one_value(flag) && after.options.iter().any(is_the_same)
    };
    let mut flags = listed("extra");
    flags.retain(|flag| !is_replaced(flag));
    flags.extend(
        after
            .options
            .iter()
            .filter(|flag| !before.options.contains(flag))
            .cloned(),
    );
    let jdk = if baseline.runtime == candidate.runtime {
        production.jdk
    } else {
        None
    };
    jvm_flags::with_collector(
        collector,
        &flags,
        &listed("default"),
        jdk.or(candidate.runtime.jdk()),
    )
}

/// Changes that do less than they seem to.
fn pitfalls(baseline: &Settings, candidate: &Settings, is_local: bool) -> Vec<String> {
    let mut found = Vec::new();
    let is_new = |flag: &&String| !baseline.jvm.options.contains(flag);
    let sets_ihop = candidate
        .jvm
        .options
        .iter()
        .filter(is_new)
        .any(|it| it.contains("InitiatingHeapOccupancyPercent"));
    let is_adaptive = candidate.jvm.collector == Some(Collector::G1)
        && candidate.runtime.jdk() != Some(8)
        && !candidate.jvm.options.iter().any(|flag| flag == FIXED_IHOP);
    if sets_ihop && is_adaptive {
        found.push(format!(
            "InitiatingHeapOccupancyPercent holds only for G1's first few cycles, unless you add {FIXED_IHOP}."
        ));
    }
    let is_compressed = |it: &Settings| it.cluster.heap_bytes < UNCOMPRESSED_HEAP_BYTES;
    if is_compressed(baseline)
        && !is_compressed(candidate)
        && candidate.jvm.collector != Some(Collector::Zgc)
    {
        found.push(
            "A heap of 32g or more loses compressed pointers, so up to about 48g it may hold less than 31g.".into(),
        );
    }
    if is_local && candidate.speculates() && !baseline.speculates() {
        found.push(
            "Speculation needs a second host, so it does nothing under a local master.".to_owned(),
        );
    }
    found
}
