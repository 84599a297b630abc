//! The settings of `[cluster]` and `[jvm]`, and those of `[workload]` that any job may have.
//!
//! To add one, declare it here, and read its field where it takes effect. Reading it from a
//! scenario, the matrix and `--set`, suggestions for its name, `--dry-run`, `run.json` and the
//! schema all follow. Name a secret's field in `redact.rs` too.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;

use super::section::{Setting, Values, section};
use super::value::{Field, Kind, Value};
use crate::units::GIB;

section! {
    pub struct Cluster {
        /// How many executors the job has.
        executors: u32 = 1 => "cluster.executors", Count, "spark.executor.instances";
        /// Task slots in each executor.
        cores: u32 = 2 => "cluster.cores", Count, "spark.executor.cores";
        /// Each executor's CPU limit, which may be fractional.
        cpus: f64 = f64::from(cores) => "cluster.cpus", Positive;
        /// Each executor's heap.
        heap_bytes: u64 = GIB => "cluster.heap", Heap, "spark.executor.memory";
        /// Each executor's memory limit. If none is given, Spark's overhead is added to the heap.
        memory_bytes: u64 = heap_bytes => "cluster.memory", Memory;
        /// The driver's heap.
        driver_heap_bytes: u64 = GIB => "cluster.driver_heap", Heap, "spark.driver.memory";
    }
}

impl Cluster {
    /// For its executors and its driver together.
    pub fn total_memory_bytes(&self) -> u64 {
        u64::from(self.executors)
            .saturating_mul(self.memory_bytes)
            .saturating_add(self.driver_heap_bytes)
    }

    /// Grown so far that `other` fits into it too.
    pub fn with_room_for(mut self, other: Cluster) -> Cluster {
        self.executors = self.executors.max(other.executors);
        self.cores = self.cores.max(other.cores);
        self.cpus = self.cpus.max(other.cpus);
        self.heap_bytes = self.heap_bytes.max(other.heap_bytes);
        self.memory_bytes = self.memory_bytes.max(other.memory_bytes);
        self.driver_heap_bytes = self.driver_heap_bytes.max(other.driver_heap_bytes);
        self
    }
}

section! {
    pub struct Jvm {
        /// The executors' garbage collector. `default` leaves the choice to the JVM.
        collector: Option<Collector> = None => "jvm.collector", Collector;
        /// The executors' JVM options. A collector's flag among them moves to `collector`.
        options: Vec<String> = Vec::new()
            => "jvm.options", JavaOptions, "spark.executor.extraJavaOptions";
    }
}

section! {
    /// What a job needs around it, beyond Spark.
    pub struct Surroundings {
        [
            /// The variables of `[env]`, for the driver and the executors.
            env: BTreeMap<String, String>
        ]
        /// Files and folders that the job reads or writes, which need not exist.
        paths: Vec<String> = Vec::new() => "workload.paths", Paths;
        /// Packages from conda-forge, for the runtime's Python.
        packages: Vec<String> = Vec::new() => "workload.packages", Arguments;
        /// The job's own Python: the path of its interpreter, or ARCHIVE#PATH for one in a packed
        /// environment. `gcbench` chooses the one that gcbench installs.
        python: Option<String> = None => "workload.python", Text;
        /// A requirements.txt, from which gcbench makes the job's Python.
        requirements: Option<String> = None => "workload.requirements", Text;
        /// The names of further variables. Their values come from gcbench's own environment, and
        /// count as secrets.
        inherit_env: Vec<String> = Vec::new() => "workload.inherit_env", Paths;
        /// Those of `[env]` that are meant for `spark-submit`, such as a cloud's login. No pod gets
        /// them, and on other executors they give way to a `spark.executorEnv.NAME`.
        launch_env: Vec<String> = Vec::new() => "workload.launch_env", Paths;
        /// A shell command that runs before each trial.
        prepare: Option<String> = None => "workload.prepare", Text;
        /// A shell command that runs after each trial, and prints its answer.
        verify: Option<String> = None => "workload.verify", Text;
        /// Columns of the job's output that are left out when trials are compared.
        ignore_columns: Vec<String> = Vec::new() => "workload.ignore_columns", Paths;
        /// Paths and tables. What the job writes below them goes to a scratch place.
        outputs: Vec<String> = Vec::new() => "workload.outputs", Paths;
        /// Where the scratch place is on a cluster.
        scratch: Option<String> = None => "workload.scratch", Text;
        /// Lets the job write outside its trial's own folders.
        allow_real_writes: bool = false => "workload.allow_real_writes", Boolean;
        /// The Docker network that the containers join.
        network: Option<String> = None => "workload.network", Text;
        /// As `--proxy-user` of spark-submit.
        proxy_user: Option<String> = None => "workload.proxy_user", Text;
        /// Files for the driver's class path, such as hive-site.xml.
        conf_files: Vec<String> = Vec::new() => "workload.conf_files", Paths;
        /// NAME=FILE: for a file that the job names, the file that this cell gets under that name.
        substitutes: BTreeMap<String, String> = BTreeMap::new() => "workload.substitutes", Paths;
        /// The Spark properties that the job's Python code gives its session. The cell's settings
        /// take their place.
        builder: Vec<String> = Vec::new() => "workload.builder", Paths;
        /// The folder in which gcbench has kept what the job's script made of these paths.
        snapshot: Option<String> = None => "workload.snapshot", Text;
        /// Paths and outputs that each trial starts without, even if they exist.
        removed: Vec<String> = Vec::new() => "workload.removed", Paths;
        /// Settings of the job's own, which are not misspelt ones of Spark's.
        own_keys: Vec<String> = Vec::new() => "workload.own_keys", Paths;
        /// The most that may be copied for each trial.
        copy_limit_bytes: Option<u64> = None => "workload.copy_limit", Memory;
        /// How many batches of a streaming query are not measured. The default is 3.
        warmup_batches: Option<u32> = None => "workload.warmup_batches", Count;
        /// After how many further batches a streaming query is stopped. The default is 10.
        batches: Option<u32> = None => "workload.batches", Count;
        /// When a streaming query is stopped even if it has had fewer batches. The default is 2m.
        stream_limit_ms: Option<u64> = None => "workload.stream_limit", Duration;
        /// How many times a built-in workload runs on the same executors before it is measured.
        warmups: Option<u32> = None => "workload.warmups", CountOrZero;
        /// How many times it then runs inside the measured span. The default is 1.
        repeats: Option<u32> = None => "workload.repeats", Count;
        /// Multiplies the executors' memory and a built-in workload's data together.
        size: Option<f64> = None => "workload.size", Positive;
    }
}

impl Surroundings {
    /// The warm-ups and the measured repeats, unless the workload runs only once.
    pub fn repetitions(&self) -> Option<(u32, u32)> {
        let counts = (self.warmups.unwrap_or(0), self.repeats.unwrap_or(1));
        (counts != (0, 1)).then_some(counts)
    }
}
