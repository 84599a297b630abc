//! What to change in the real job so that it gets one cell's settings in place of another's.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;
use gcbench_logs::secret::REDACTED;
use gcbench_model::dynamic_allocation;
use gcbench_model::jvm_flags::{
    self, DRIVER_OPTIONS, EXECUTOR_DEFAULT_OPTIONS, EXECUTOR_OPTIONS, FIXED_IHOP, join_java_options,
};
use gcbench_model::kubernetes::Role;
use gcbench_model::memory::{
    Container, MemoryLimit, OF_THE_DRIVERS_OVERHEAD, OF_THE_OVERHEAD, UNCOMPRESSED_HEAP_BYTES,
    driver_overhead_bytes, parse_spark_size,
};
use gcbench_model::production::{Launcher, Production};
use gcbench_model::run::Run;
use gcbench_model::settings::{Jvm, Settings};
use gcbench_model::spark_application;
use gcbench_model::submit_options::option_for;
use gcbench_model::units::{MIB, jvm_size};
use serde_json::Value;

use crate::explain::{PasteNote, Size};

const HEAP: &str = "spark.executor.memory";
const CORES: &str = "spark.executor.cores";
const INSTANCES: &str = "spark.executor.instances";
const TOTAL_CORES: &str = "spark.cores.max";
const MASTER: &str = "spark.master";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Paste {
    /// Spark's own properties, and only those that change.
    pub(crate) properties: BTreeMap<String, String>,
    /// For each of those that an option of the line gives, that option. It would beat a `--conf`.
    pub(crate) options: BTreeMap<String, String>,
    pub(crate) notes: Vec<PasteNote>,
    /// The same changes, for a job that the Spark Operator launches.
    pub(crate) patch: Option<Value>,
}

/// `baseline` and `candidate` are the settings of the trials, and the result is in the job's own
/// sizes.
pub(crate) fn between(run: &Run, baseline: &Settings, candidate: &Settings) -> Paste {
    let mut builder = Builder {
        production: run.plan.production.as_ref(),
        baseline: run.plan.at_full_size(baseline),
        candidate: run.plan.at_full_size(candidate),
        paste: Paste::default(),
        removed: Vec::new(),
    };
    builder.add_changed_properties();
    builder.use_proven_overhead(run.memory_limit());
    if !run.adds_cells() && !run.has_a_measured_driver {
        builder.withhold_lower_driver_overhead();
    }
    builder.scale_executors();
    builder.withhold_scaled_heap();
    builder.withhold_scaled_cores();
    builder.replace_java_options();
    builder.keep_the_collector();
    if builder.is_local() {
        builder.move_to_the_driver();
    }
    builder.note_removed_properties();
    builder.note_options_of_the_line();
    builder.note_the_launcher();
    builder.note_weak_changes();
    builder.add_patch();
    builder.paste
}

struct Builder<'a> {
    /// The real job, if the run is of one.
    production: Option<&'a Production>,
    baseline: &'a Settings,
    candidate: &'a Settings,
    paste: Paste,
    /// The properties that only the baseline has.
    removed: Vec<String>,
}

impl<'a> Builder<'a> {
    fn is_local(&self) -> bool {
        self.production.is_some_and(Production::is_local)
    }

    /// A property of the real job.
    fn real(&self, name: &str) -> Option<&'a str> {
        Some(self.production?.conf.get(name)?.trim())
    }

    fn real_count(&self, name: &str) -> Option<u32> {
        self.real(name)?.parse().ok()
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.paste
            .properties
            .insert(name.to_owned(), value.to_string());
    }

    /// Says nothing of the property: neither to set it nor to remove it.
    fn leave_out(&mut self, name: &str) {
        self.paste.properties.remove(name);
        self.removed.retain(|removed| removed != name);
    }

    fn add_changed_properties(&mut self) {
        let before = self.baseline.spark_properties();
        let after = self.candidate.spark_properties();
        for (name, value) in &after {
            if before.get(name) != Some(value) {
                self.set(name, value);
            }
        }
        for name in before.into_keys() {
            if !after.contains_key(&name) {
                self.removed.push(name);
            }
        }
    }

    /// The overhead to paste is the one that the trials proved, which need not be the one that they
    /// were given.
    fn use_proven_overhead(&mut self, limit: MemoryLimit) {
        let before = &self.baseline.cluster;
        let after = &self.candidate.cluster;
        let asked = Container::of(after.heap_bytes, &self.candidate.conf).overhead_bytes;
        let proven = limit.proven_overhead_bytes(self.candidate, [self.baseline].into_iter());
        if proven == asked {
            return;
        }
        for name in OF_THE_OVERHEAD {
            self.leave_out(name);
        }
        if limit == MemoryLimit::None {
            self.paste.notes.push(PasteNote::OverheadUnproven);
        } else if before.heap_bytes != after.heap_bytes || before.memory_bytes != after.memory_bytes
        {
            self.set(OF_THE_OVERHEAD[0], jvm_size(proven));
        }
    }

    /// No runner limits the driver, so any overhead for it would pass.
    fn withhold_lower_driver_overhead(&mut self) {
        let heap_bytes = self.candidate.cluster.driver_heap_bytes;
        let asked = driver_overhead_bytes(heap_bytes, &self.candidate.conf);
        if asked >= driver_overhead_bytes(heap_bytes, &self.baseline.conf) {
            return;
        }
        for name in OF_THE_DRIVERS_OVERHEAD {
            self.leave_out(name);
        }
        if !self.paste.notes.contains(&PasteNote::OverheadUnproven) {
            self.paste.notes.push(PasteNote::OverheadUnproven);
        }
    }

    /// The trials may have had fewer executors than the job has. Then only the proportion carries
    /// over.
    fn scale_executors(&mut self) {
        let before = &self.baseline.cluster;
        let after = &self.candidate.cluster;
        if self.starts_by_its_own_bounds() {
            return;
        }
        // The job's own number may lie below the bounds that it started with.
        let becomes_fixed =
            self.baseline.has_dynamic_allocation() && !self.candidate.has_dynamic_allocation();
        let changes_executors = before.executors != after.executors || becomes_fixed;
        if !changes_executors && before.cores == after.cores {
            return;
        }
        let real_total_cores = self.real_count(TOTAL_CORES);
        let real_executors = match (self.real_count(INSTANCES), real_total_cores) {
            _ if self.baseline.has_dynamic_allocation() => before.executors,
            (Some(instances), _) => instances,
            (None, Some(total_cores)) => total_cores / before.cores,
            (None, None) => before.executors,
        };
        let executors = (real_executors * after.executors)
            .div_ceil(before.executors)
            .max(1);
        if changes_executors {
            self.set(INSTANCES, executors);
        }

        // A standalone master takes the number of executors from the total of cores.
        let may_be_standalone = self
            .real(MASTER)
            .is_none_or(|master| master.starts_with("spark://"));
        let total_cores = executors * after.cores;
        let changes_total = match real_total_cores {
            Some(real) => real != total_cores,
            None => changes_executors,
        };
        if may_be_standalone && changes_total {
            self.set(TOTAL_CORES, total_cores);
        }
    }

    /// Whether the job, with dynamic allocation as the candidate has it, starts as the trials did.
    fn starts_by_its_own_bounds(&self) -> bool {
        let own = self.real_count(INSTANCES).unwrap_or(1);
        let start = own.max(dynamic_allocation::least_at_the_start(&self.candidate.conf));
        self.candidate.has_dynamic_allocation() && start == self.candidate.cluster.executors
    }

    /// Trials of a job that was scaled down say nothing of its real sizes, and theirs could starve
    /// it.
    fn withhold_scaled_heap(&mut self) {
        let Some(production) = self.production else {
            return;
        };
        let property = format!("spark.{}.memory", production.role());
        let Some(real) = self.real(&property) else {
            return;
        };
        let Some(real) = parse_spark_size(real, MIB) else {
            return;
        };
        let tried = [
            self.baseline.cluster.heap_bytes,
            self.candidate.cluster.heap_bytes,
        ];
        if let Some(note) = scaled_down(property, Size::Bytes, tried, real) {
            self.paste.properties.remove(HEAP);
            self.paste.notes.push(note);
        }
    }

    fn withhold_scaled_cores(&mut self) {
        let Some(real) = self.real_count(CORES) else {
            return;
        };
        let tried = [self.baseline.cluster.cores, self.candidate.cluster.cores].map(u64::from);
        if !self.is_local()
            && let Some(note) = scaled_down(CORES.to_owned(), Size::Cores, tried, real.into())
        {
            self.paste.properties.remove(CORES);
            self.paste.properties.remove(TOTAL_CORES);
            self.paste.notes.push(note);
        }
    }

    fn replace_java_options(&mut self) {
        if self.baseline.jvm == self.candidate.jvm {
            return;
        }
        self.leave_out(EXECUTOR_OPTIONS);
        let flags = match self.production {
            Some(production) => java_options(production, self.baseline, self.candidate),
            None => self.candidate.executor_flags(),
        };
        let name = if self.is_local() {
            DRIVER_OPTIONS
        } else {
            EXECUTOR_OPTIONS
        };
        self.set(name, join_java_options(&flags));
    }

    /// Every trial names its collector. A job that names none gets Serial from a JVM that finds
    /// itself in a small container, and no trial has tried that.
    fn keep_the_collector(&mut self) {
        let Some(production) = self.production.filter(|it| !it.is_local()) else {
            return;
        };
        let changes_size = [HEAP, CORES, OF_THE_OVERHEAD[0]]
            .iter()
            .any(|name| self.paste.properties.contains_key(*name));
        if !changes_size || !is_server_class(self.baseline) || is_server_class(self.candidate) {
            return;
        }
        let defaults = jvm_flags::listed(&production.conf, EXECUTOR_DEFAULT_OPTIONS);
        let flags = java_options(production, self.baseline, self.candidate);
        let names_one = jvm_flags::chosen_collector(&[&defaults[..], &flags].concat()).is_some();
        if let Some(collector) = self.candidate.jvm.collector
            && !names_one
        {
            let flags = jvm_flags::with_collector(Some(collector), &flags, &[], production.jdk);
            self.set(EXECUTOR_OPTIONS, join_java_options(&flags));
            self.paste.notes.push(PasteNote::SmallContainer);
        }
    }

    /// A local master runs its tasks in the driver, and ignores all that is said of executors.
    fn move_to_the_driver(&mut self) {
        if let Some(heap) = self.paste.properties.remove(HEAP) {
            self.set("spark.driver.memory", heap);
        }
        let slots = task_slots(self.candidate);
        if slots != task_slots(self.baseline) {
            self.set(MASTER, format!("local[{slots}]"));
        }
        let properties = &mut self.paste.properties;
        properties.remove(TOTAL_CORES);
        properties.retain(|name, _| !name.starts_with("spark.executor."));
    }

    fn note_removed_properties(&mut self) {
        for name in &self.removed {
            self.paste
                .notes
                .push(PasteNote::RemoveProperty(name.clone()));
        }
    }

    fn note_options_of_the_line(&mut self) {
        let Some(production) = self.production else {
            return;
        };
        for name in self.paste.properties.keys() {
            let Some(option) = option_for(name) else {
                continue;
            };
            let property = name.clone();
            let Some(given) = &production.options else {
                self.paste
                    .notes
                    .push(PasteNote::OptionMayOverride { option, property });
                continue;
            };
            if given.contains(&option.to_owned()) {
                self.paste.options.insert(name.clone(), option.to_owned());
                self.paste
                    .notes
                    .push(PasteNote::ReplaceOption { option, property });
            }
        }
    }

    /// Where the change goes, for a job that has no `spark-submit` line to add it to.
    fn note_the_launcher(&mut self) {
        let Some(production) = self
            .production
            .filter(|_| !self.paste.properties.is_empty())
        else {
            return;
        };
        self.paste
            .notes
            .extend(match (production.launcher, &production.script) {
                (Some(Launcher::Python), _) => Some(PasteNote::InBuilder(Vec::from_iter(
                    self.paste.properties.clone(),
                ))),
                (_, Some(script)) => Some(PasteNote::InScript(script.clone())),
                (Some(Launcher::SparkSql), None) => Some(PasteNote::ForSparkSql),
                _ => None,
            });
    }

    fn add_patch(&mut self) {
        let launcher = self.production.and_then(|it| it.launcher);
        let Some(launcher) = launcher.filter(|it| it.is_the_operator()) else {
            return;
        };
        let (by_hand, properties): (BTreeMap<_, _>, BTreeMap<_, _>) = (self.paste.properties)
            .clone()
            .into_iter()
            .partition(|(name, value)| !self.can_be_patched(name, value));
        if !by_hand.is_empty() {
            let note = PasteNote::NotInThePatch(Vec::from_iter(by_hand));
            self.paste.notes.push(note);
        }
        if !properties.is_empty() || !self.removed.is_empty() {
            let patch = spark_application::patch(launcher, &properties, &self.removed);
            self.paste.patch = Some(patch);
        }
    }

    /// The run has no secrets to put back. And a variable that the file has in a pod's `env` beats
    /// any patch but one that replaces that whole list.
    fn can_be_patched(&self, name: &str, value: &str) -> bool {
        let may_lose = Role::ALL.iter().any(|role| {
            name.strip_prefix(&role.variable(""))
                .is_some_and(|variable| {
                    self.real(name).is_some()
                        || role.has_in_its_template(variable, &self.baseline.conf)
                })
        });
        !may_lose && !value.contains(REDACTED)
    }

    /// Changes that do less than they seem to.
    fn note_weak_changes(&mut self) {
        let (baseline, candidate) = (self.baseline, self.candidate);
        let sets_ihop = added_flags(&baseline.jvm, &candidate.jvm)
            .any(|flag| flag.contains("InitiatingHeapOccupancyPercent"));
        let is_adaptive = candidate.jvm.collector == Some(Collector::G1)
            && candidate.runtime.jdk() != Some(8)
            && !candidate.jvm.options.contains(&FIXED_IHOP.to_owned());
        if sets_ihop && is_adaptive {
            self.paste.notes.push(PasteNote::AdaptiveIhop);
        }
        if baseline.cluster.heap_bytes < UNCOMPRESSED_HEAP_BYTES
            && candidate.cluster.heap_bytes >= UNCOMPRESSED_HEAP_BYTES
            && candidate.jvm.collector != Some(Collector::Zgc)
        {
            self.paste.notes.push(PasteNote::UncompressedPointers);
        }
        if self.is_local() && candidate.speculates() && !baseline.speculates() {
            self.paste.notes.push(PasteNote::LocalSpeculation);
        }
    }
}

/// HotSpot's test, in `os::is_server_class_machine`, for an executor's container.
fn is_server_class(settings: &Settings) -> bool {
    settings.cluster.cores >= 2 && settings.cluster.memory_bytes >= 1792 * MIB
}

fn task_slots(settings: &Settings) -> u32 {
    settings.cluster.executors * settings.cluster.cores
}

/// `None` if the size does not change, or the baseline had the real one.
fn scaled_down(
    property: String,
    size: fn(u64) -> Size,
    [before, after]: [u64; 2],
    real: u64,
) -> Option<PasteNote> {
    if real == before || before == after {
        return None;
    }
    Some(PasteNote::ScaledDown {
        property,
        baseline: size(before),
        candidate: size(after),
        real: size(real),
        scaled: size((real as f64 * after as f64 / before as f64) as u64),
    })
}

/// The whole new value of the real job's extra Java options, which replaces the old one.
fn java_options(production: &Production, baseline: &Settings, candidate: &Settings) -> Vec<String> {
    let role = production.role();
    let defaults = jvm_flags::listed(
        &production.conf,
        &format!("spark.{role}.defaultJavaOptions"),
    );
    let mut flags = jvm_flags::listed(&production.conf, &format!("spark.{role}.extraJavaOptions"));
    let (before, after) = (&baseline.jvm, &candidate.jvm);
    flags.retain(|flag| !is_replaced(flag, before, after));
    flags.extend(added_flags(before, after).cloned());

    // Only a collector that changes is named. gcbench names the other only because the job has it
    // anyway.
    let collector = if before.collector == after.collector {
        None
    } else {
        after.collector
    };
    let jdk = if baseline.runtime == candidate.runtime {
        production.jdk
    } else {
        None
    };
    jvm_flags::with_collector(
        collector,
        &flags,
        &defaults,
        jdk.or(candidate.runtime.jdk()),
    )
}

fn added_flags<'a>(before: &'a Jvm, after: &'a Jvm) -> impl Iterator<Item = &'a String> {
    after
        .options
        .iter()
        .filter(|flag| !before.options.contains(flag))
}

/// Whether a flag of the real job must go in the change from `before` to `after`.
fn is_replaced(flag: &String, before: &Jvm, after: &Jvm) -> bool {
    let names_old_collector =
        before.collector != after.collector && jvm_flags::collector_of(flag).is_some();
    let is_dropped = before.options.contains(flag) && !after.options.contains(flag);
    let gets_new_value = jvm_flags::holds_one_value(flag)
        && added_flags(before, after).any(|added| jvm_flags::name(added) == jvm_flags::name(flag));
    names_old_collector || is_dropped || gets_new_value
}
