//! `--cheapest` on made-up jobs, whose true needs are known.

use gcbench_model::goal::Aim;
use gcbench_model::memory::MemoryLimit;
use gcbench_model::metric::Metric;
use gcbench_model::reservation::Reservation;
use gcbench_model::run::Run;
use gcbench_model::schedule::{Fit, Schedule};
use gcbench_model::sizes::Sizes;
use gcbench_model::trial::{Outcome, Slot, Trial};
use gcbench_model::units::MIB;
use gcbench_scenario::Requirement;
use gcbench_verdict::explain::Part;
use gcbench_verdict::schedules::Search;
use gcbench_verdict::summary::{Advice, Summary, Tuning};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fixtures::due;
use crate::tune::{recommended_conf, search, summary};

const NIGHTLY: &str = "cluster.heap = '3g'\nconf.spark.executor.memoryOverhead = '1g'";
const TRIAL_MS: u64 = 25_000;

/// Sizes are in MiB, and those of tasks are for each core.
#[derive(Clone, Copy)]
struct Job {
    /// With less heap than 300 MiB and this, it fails. Up to a tenth above, it fails now and then.
    task_heap: f64,
    /// With less heap than this, it is so many times slower, and no figure tells why.
    hidden_slowdown: (f64, f64),
    jvm_outside: f64,
    task_python: f64,
    task_off_heap: f64,
    driver_heap: f64,
    driver_outside: f64,
    /// How many task slots it keeps busy.
    busy_slots: f64,
    noise: f64,
    is_sampled: bool,
}

const JOB: Job = Job {
    task_heap: 150.0,
    hidden_slowdown: (0.0, 1.0),
    jvm_outside: 270.0,
    task_python: 50.0,
    task_off_heap: 0.0,
    driver_heap: 200.0,
    driver_outside: 420.0,
    busy_slots: f64::INFINITY,
    noise: 0.01,
    is_sampled: true,
};

fn mib(bytes: u64) -> f64 {
    (bytes / MIB) as f64
}

impl Job {
    fn least_heap(&self, sizes: &Sizes) -> f64 {
        300.0 + self.task_heap * f64::from(sizes.cores)
    }

    fn outside(&self, sizes: &Sizes) -> f64 {
        let of_tasks = (self.task_python + self.task_off_heap) * f64::from(sizes.cores);
        self.jvm_outside + 0.03 * mib(sizes.memory.heap_bytes) + of_tasks
    }

    /// Collections grow more frequent as the free heap shrinks.
    fn pause_ms(&self, sizes: &Sizes) -> f64 {
        let free = mib(sizes.memory.heap_bytes) - 0.8 * self.least_heap(sizes);
        200.0 + 50_000.0 * f64::from(sizes.cores) / free.max(1.0)
    }

    fn wall_ms(&self, sizes: &Sizes) -> f64 {
        let (below, factor) = self.hidden_slowdown;
        let is_slow = mib(sizes.memory.heap_bytes) < below;
        let slots = f64::from(sizes.task_slots()).min(self.busy_slots);
        (24_000.0 / slots + self.pause_ms(sizes)) * if is_slow { factor } else { 1.0 }
    }

    /// Whether it always finishes in production, where each JVM comes to use its whole heap.
    fn is_safe_at(&self, sizes: &Sizes) -> bool {
        let memory = &sizes.memory;
        let heap = mib(memory.heap_bytes);
        heap >= 1.1 * self.least_heap(sizes)
            && heap + self.outside(sizes) <= mib(memory.executor_bytes())
            && mib(memory.driver_heap_bytes) >= self.driver_heap
    }

    fn outcome(&self, sizes: &Sizes, random: &mut ChaCha8Rng) -> Outcome {
        let (memory, cores) = (&sizes.memory, f64::from(sizes.cores));
        let lacks = |bytes: u64, each: f64| bytes > 0 && mib(bytes) < cores * each;
        if mib(memory.heap_bytes) < self.least_heap(sizes) * random.random_range(1.0..1.1)
            || mib(memory.driver_heap_bytes) < self.driver_heap
        {
            Outcome::JavaOom
        } else if lacks(memory.off_heap_bytes, self.task_off_heap)
            || lacks(memory.python_bytes, 4.0 * self.task_python)
        {
            Outcome::Failed
        } else {
            Outcome::Ok
        }
    }

    fn trial(&self, sizes: &Sizes, limit: MemoryLimit, random: &mut ChaCha8Rng) -> Trial {
        let mut trial = Trial {
            outcome: self.outcome(sizes, random),
            elapsed_ms: TRIAL_MS,
            ..Trial::default()
        };
        let mut about = |deviation: f64| {
            let bell: f64 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
            (deviation * bell).exp()
        };
        let (heap, driver_heap) = (sizes.memory.heap_bytes, sizes.memory.driver_heap_bytes);
        let touched = |bytes: u64, most: f64| match sizes.fills_heaps {
            true => mib(bytes),
            false => mib(bytes).min(most),
        };
        let peak = touched(heap, 2.0 * self.least_heap(sizes)) + self.outside(sizes) * about(0.03);
        if limit == MemoryLimit::ClusterMemory && peak > mib(sizes.memory.executor_bytes()) {
            trial.outcome = Outcome::ContainerOom;
        }
        if trial.outcome != Outcome::Ok {
            return trial;
        }

        let metrics = &mut trial.measurement.metrics;
        let pause_ms = self.pause_ms(sizes) * f64::from(sizes.memory.executors);
        metrics.set(
            Metric::WallMs,
            Some(self.wall_ms(sizes) * about(self.noise)),
        );
        metrics.set(Metric::PauseTotalMs, Some(pause_ms * about(self.noise)));
        metrics.set(Metric::TaskMs, Some(24_000.0));
        let mut in_mib = vec![
            (
                Metric::LiveHeapBytes,
                0.5 * self.least_heap(sizes) + 0.15 * mib(heap),
            ),
            (Metric::ExecutionBytes, self.task_off_heap),
            (Metric::DriverLiveHeapBytes, 130.0),
        ];
        if self.is_sampled {
            let of_driver = touched(driver_heap, 300.0) + self.driver_outside * about(0.03);
            in_mib.extend([
                (Metric::PeakMemoryBytes, peak),
                (
                    Metric::PythonMemoryBytes,
                    self.task_python * f64::from(sizes.cores),
                ),
                (Metric::DriverPeakMemoryBytes, of_driver),
            ]);
        }
        for (metric, size) in in_mib {
            metrics.set(metric, Some((size * MIB as f64).round()));
        }
        trial
    }
}

fn in_docker(scenario: &str) -> Run {
    let mut run = search(Aim::Cheapest, scenario, &[]);
    run.memory_limit = Some(MemoryLimit::ClusterMemory);
    run.machine.cpus = 16;
    run
}

fn natively(scenario: &str) -> Run {
    Run {
        memory_limit: Some(MemoryLimit::None),
        ..in_docker(scenario)
    }
}

struct Tuned {
    run: Run,
    trials: Vec<Trial>,
    summary: Summary,
}

fn is_in_a_long_confirmation(trials: &[Trial], due: &[Slot]) -> bool {
    let is_due = |trial: &&Trial| due.iter().any(|slot| slot.cell == trial.cell);
    due.len() == 2 && trials.iter().rev().take_while(is_due).count() >= 24
}

/// The same pair for many rounds. To replay the search after each would take most of the time.
fn run_ahead(due: &[Slot]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for later in 0..50 {
        for slot in due {
            let round = slot.round + later;
            slots.push(Slot { round, ..*slot });
        }
    }
    slots
}

/// As the trial loop does it.
fn tuned_within(mut run: Run, job: Job, seed: u64, budget_ms: Option<u64>) -> Tuned {
    let goal = run.goal.clone().unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut trials: Vec<Trial> = Vec::new();
    loop {
        while let Some(sizes) = Search(&goal).missing_cell(&run, &trials) {
            let cell = sizes.cell(&run.plan.cells[0]);
            assert_eq!(Sizes::of(&cell), sizes);
            assert_eq!(Reservation::of(&cell.settings), sizes.memory);
            run.plan.cells.push(cell);
        }
        let mut slots = due(&run, &trials);
        if slots.is_empty() {
            let summary = summary(&run, &trials);
            trials.truncate(summary.tuning.as_ref().unwrap().trials.len() + summary.trials.len());
            assert!(summary.complete);
            return Tuned {
                run,
                trials,
                summary,
            };
        }
        if trials
            .last()
            .is_some_and(|last| last.round >= slots[0].round)
        {
            // These were run ahead, and are not what the search turned out to want.
            trials.retain(|trial| trial.round < slots[0].round);
            slots = due(&run, &trials);
        } else if budget_ms.is_none() && is_in_a_long_confirmation(&trials, &slots) {
            slots = run_ahead(&slots);
        }
        let mut fit = Fit::Goes;
        if let Some(budget_ms) = budget_ms {
            let left_ms = budget_ms - trials.len() as u64 * TRIAL_MS;
            fit = Search(&goal).fit(&run, &trials, 1, left_ms);
            assert!(!matches!(fit, Fit::TooShort { .. }));
        }
        for slot in slots {
            let sizes = Sizes::of(&run.plan.cells[slot.cell]);
            trials.push(Trial {
                cell: slot.cell,
                round: slot.round,
                in_last_round: fit == Fit::Last,
                ..job.trial(&sizes, run.memory_limit(), &mut random)
            });
        }
    }
}

fn tuned(run: Run, job: Job) -> Tuned {
    tuned_within(run, job, 1, None)
}

impl Tuned {
    fn tuning(&self) -> &Tuning {
        self.summary.tuning.as_ref().unwrap()
    }

    fn current(&self) -> Sizes {
        Sizes::of(&self.run.plan.cells[0])
    }

    fn sizes(&self) -> Sizes {
        let name = self.tuning().recommended.as_ref().unwrap();
        Sizes::of(
            self.run
                .plan
                .cells
                .iter()
                .find(|it| it.name == *name)
                .unwrap(),
        )
    }

    fn saved_share(&self) -> f64 {
        1.0 - mib(self.sizes().memory.total_bytes()) / mib(self.current().memory.total_bytes())
    }

    fn basis(&self, part: Part) -> &str {
        let limit = self.tuning().limits.iter().find(|it| it.part == part);
        &limit.unwrap().basis_code
    }

    /// The lines of recommended.conf, without its comments.
    fn pasted(&self) -> Vec<String> {
        let name = self.tuning().recommended.as_ref().unwrap();
        let text = recommended_conf(&self.run, name).unwrap();
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.map(String::from).collect()
    }

    /// Those before the first confirmation, which follows the last trial with filled heaps.
    fn search_trials(&self) -> usize {
        let is_filled = |trial: &Trial| Sizes::of(&self.run.plan.cells[trial.cell]).fills_heaps;
        self.trials.iter().rposition(is_filled).unwrap() + 1
    }
}

/// In how many of so many `runs` the memory is halved. All advice must be safe.
fn halved(noise: f64, runs: usize) -> usize {
    let job = Job { noise, ..JOB };
    let (mut halved, mut kept, mut searching, mut all) = (0, 0, 0, Vec::new());
    for seed in 0..runs as u64 {
        let result = tuned_within(in_docker(NIGHTLY), job, seed, None);
        let sizes = result.sizes();
        assert!(job.is_safe_at(&sizes), "{sizes:?}");
        assert!(job.wall_ms(&sizes) < 1.1 * job.wall_ms(&result.current()));
        halved += usize::from(result.saved_share() >= 0.5);
        kept += usize::from(result.tuning().advice == Advice::Keep);
        searching += result.search_trials();
        all.push(result.trials.len());
    }
    all.sort_unstable();
    let searching = searching as f64 / runs as f64;
    let (median, most) = (all[runs / 2], all[runs - 1]);
    println!("| {noise} | {halved} | {kept} | {searching:.1} | {median} | {most} |");
    assert!(searching <= 13.0);
    halved
}

#[test]
fn on_a_noisy_machine_the_memory_is_mostly_halved_and_the_advice_is_always_safe() {
    assert!(halved(0.03, 10) == 10 && halved(0.1, 10) >= 8);
}

#[test]
fn a_job_that_overruns_its_container_gets_an_overhead_that_is_enough() {
    let killed = |task_python| {
        let job = Job { task_python, ..JOB };
        (job, tuned(in_docker("cluster.heap = '1g'"), job))
    };
    let (job, mended) = killed(600.0);
    assert_eq!(mended.trials[0].outcome, Outcome::ContainerOom);
    assert_eq!(mended.tuning().reason_codes, ["winner-mends"]);
    assert!(
        mended
            .tuning()
            .reason
            .contains("all of its 10 fresh trials")
    );
    let reported = Vec::from_iter(mended.summary.trials.iter().map(|trial| trial.outcome));
    assert_eq!(reported[0], Outcome::ContainerOom);
    assert_eq!(reported[1..], [Outcome::Ok; 10]);
    let sizes = mended.sizes();
    assert!(job.is_safe_at(&sizes) && mib(sizes.memory.overhead_bytes) < 1.4 * job.outside(&sizes));
    let overhead = gcbench_model::units::jvm_size(sizes.memory.overhead_bytes);
    assert_eq!(
        mended.pasted(),
        [format!("spark.executor.memoryOverhead={overhead}")]
    );

    let (_, leaking) = killed(60_000.0);
    assert_eq!(leaking.tuning().reason_codes, ["current-fails"]);
    assert_eq!(leaking.trials.len(), 5);

    let mut of_the_heap = search(Aim::SmallestHeap, "cluster.heap = '1g'", &[]);
    of_the_heap.memory_limit = Some(MemoryLimit::ClusterMemory);
    let of_the_heap = tuned(of_the_heap, job);
    assert_eq!(
        of_the_heap.tuning().reason_codes,
        ["current-fails", "overhead-might-mend"]
    );

    let mut released = in_docker("cluster.heap = '1g'");
    released.method.search.mends_a_killed_job = false;
    assert_eq!(tuned(released, job).trials.len(), 1);
}

#[test]
fn each_limit_says_what_it_rests_on_and_is_pasted() {
    for (run, basis) in [
        (in_docker(NIGHTLY), "enforced-and-measured"),
        (natively(NIGHTLY), "measured"),
    ] {
        let result = tuned(run, JOB);
        let parts = [
            Part::Heap,
            Part::Overhead,
            Part::DriverHeap,
            Part::DriverOverhead,
        ];
        assert_eq!(
            parts.map(|part| result.basis(part)),
            ["enforced", basis, "enforced", "measured"]
        );
        let memory = result.sizes().memory;
        let lines = [
            "spark.driver.memory=512m".to_owned(),
            format!(
                "spark.driver.memoryOverhead={}m",
                mib(memory.driver_overhead_bytes)
            ),
            "spark.executor.extraJavaOptions=-XX:+UseG1GC".to_owned(),
            format!("spark.executor.memory={}m", mib(memory.heap_bytes)),
            format!(
                "spark.executor.memoryOverhead={}m",
                mib(memory.overhead_bytes)
            ),
        ];
        assert_eq!(result.pasted(), lines);
        assert_eq!(result.summary.claims[0].paste.len(), lines.len());
        assert!(mib(memory.driver_overhead_bytes) > JOB.driver_outside);
        let fresh = result.summary.trials.iter();
        assert!(fresh.filter(|trial| trial.cell_name != "current").count() >= 10);
    }
}

#[test]
fn an_overhead_that_lived_on_untouched_heap_grows_as_the_heap_shrinks() {
    let job = Job {
        task_python: 450.0,
        ..JOB
    };
    for run in [in_docker, natively].map(|on| on("cluster.heap = '4g'")) {
        let result = tuned(run, job);
        assert!(job.is_safe_at(&result.sizes()) && result.saved_share() > 0.3);
        assert!(mib(result.sizes().memory.overhead_bytes) > 1200.0);
    }
}

#[test]
fn an_overhead_that_was_not_measured_keeps_its_size() {
    let job = Job {
        is_sampled: false,
        ..JOB
    };
    let result = tuned(
        natively("cluster = { heap = '20g', driver_heap = '10g' }"),
        job,
    );
    assert_eq!(result.basis(Part::Overhead), "not-measured");
    assert_eq!(result.basis(Part::DriverOverhead), "not-measured");
    // Spark's own rule would have lowered both along with the heaps.
    for line in [
        "spark.executor.memoryOverhead=2g",
        "spark.driver.memoryOverhead=1g",
    ] {
        assert!(result.pasted().contains(&line.to_owned()), "{line}");
    }
}

#[test]
fn off_heap_memory_and_pythons_memory_shrink_to_what_the_tasks_need() {
    let pools = "conf.spark.memory.offHeap = { enabled = true, size = '4g' }\n\
                 conf.spark.executor.pyspark.memory = '4g'";
    let job = Job {
        task_off_heap: 300.0,
        task_python: 100.0,
        ..JOB
    };
    let result = tuned(in_docker(&format!("{NIGHTLY}\n{pools}")), job);
    let memory = result.sizes().memory;
    assert!(
        (690.0..900.0).contains(&mib(memory.off_heap_bytes)),
        "{memory:?}"
    );
    assert!(
        (920.0..1200.0).contains(&mib(memory.python_bytes)),
        "{memory:?}"
    );
    assert!(
        (384.0..512.0).contains(&mib(memory.overhead_bytes)),
        "{memory:?}"
    );
    assert!(job.is_safe_at(&result.sizes()));
}

#[test]
fn a_driver_that_fails_on_a_smaller_heap_keeps_its_own() {
    let job = Job {
        driver_heap: 900.0,
        ..JOB
    };
    let result = tuned(in_docker(NIGHTLY), job);
    assert_eq!(result.basis(Part::DriverHeap), "nothing-smaller-passed");
    assert!(job.is_safe_at(&result.sizes()) && result.saved_share() > 0.4);
    assert!(!result.pasted().concat().contains("driver"));
}

#[test]
fn executors_are_merged_only_on_cpus_that_the_machine_has() {
    let scenario = format!("{NIGHTLY}\ncluster.executors = 4");
    let result = tuned(in_docker(&scenario), JOB);
    let sizes = result.sizes();
    assert_eq!((sizes.memory.executors, sizes.cores), (1, 8));
    assert!(JOB.is_safe_at(&sizes));
    assert!(
        result
            .pasted()
            .contains(&"spark.executor.instances=1".to_owned())
    );

    let mut run = in_docker(&scenario);
    run.machine.cpus = 4;
    let result = tuned(run, JOB);
    assert_eq!(result.basis(Part::Cores), "too-few-cpus");
    assert!(
        result
            .run
            .plan
            .cells
            .iter()
            .all(|it| it.settings.cluster.cores == 2)
    );
}

#[test]
fn pods_with_a_cpu_request_or_limit_keep_their_cores() {
    for amount in ["request", "limit"] {
        let mut run = in_docker(&format!("{NIGHTLY}\ncluster.executors = 4"));
        let property = format!("spark.kubernetes.executor.{amount}.cores");
        run.plan
            .production
            .get_or_insert_default()
            .conf
            .insert(property, "2".to_owned());
        let result = tuned(run, JOB);
        assert_eq!(result.basis(Part::Cores), "fixed-cpu");
        assert_eq!(
            (result.sizes().memory.executors, result.sizes().cores),
            (4, 2)
        );
    }
}

#[test]
fn cores_are_cut_only_if_the_job_leaves_them_idle() {
    let scenario = "cluster = { heap = '8g', cores = 8 }";
    let cores = |busy_slots| {
        let job = Job { busy_slots, ..JOB };
        tuned(in_docker(scenario), job).sizes().cores
    };
    assert_eq!([cores(3.0), cores(8.0)], [4, 8]);
}

#[test]
fn a_slowdown_that_the_search_missed_ends_in_a_smaller_saving() {
    let job = Job {
        hidden_slowdown: (1200.0, 1.2),
        noise: 0.1,
        ..JOB
    };
    let (mut too_slow, mut saving) = (0, 0);
    for seed in 0..10 {
        let result = tuned_within(in_docker(NIGHTLY), job, seed, None);
        too_slow += usize::from(mib(result.sizes().memory.heap_bytes) < 1200.0);
        saving += usize::from(result.tuning().advice == Advice::Change);
    }
    assert!(too_slow == 0 && saving >= 8, "{too_slow} {saving}");
}

#[test]
fn a_job_that_needs_all_that_it_has_keeps_it() {
    let job = Job {
        driver_heap: 500.0,
        task_heap: 75.0,
        ..JOB
    };
    let result = tuned(
        in_docker("cluster = { heap = '512m', driver_heap = '512m' }"),
        job,
    );
    assert_eq!(result.tuning().advice, Advice::Keep);
    assert_eq!(result.tuning().reason_codes, ["nothing-cheaper"]);
}

#[test]
fn under_a_local_master_one_heap_holds_the_tasks_and_the_driver() {
    let production = "[production.conf]\n'spark.master' = 'local[2]'\n'spark.driver.memory' = '3g'";
    let sizes = "cluster = { heap = '3g', driver_heap = '3g' }";
    let result = tuned(natively(&format!("{sizes}\n{production}")), JOB);
    let heap = mib(result.sizes().memory.heap_bytes);
    let alone = mib(tuned(natively(sizes), JOB).sizes().memory.heap_bytes);
    assert!(heap >= alone + 130.0 && heap < 1200.0);
    assert_eq!(result.pasted().len(), 1);
    assert!(result.pasted()[0].starts_with("spark.driver.memory="));
}

#[test]
fn a_condition_holds_the_heap_up() {
    let mut run = in_docker(NIGHTLY);
    let required = gcbench_scenario::requirement("pause_total_ms < 300").unwrap();
    run.goal.as_mut().unwrap().required.push(required);
    let result = tuned(run, JOB);
    assert_eq!(result.tuning().advice, Advice::Change);
    assert!(JOB.pause_ms(&result.sizes()) < 300.0);
}

#[test]
fn so_does_a_bound_against_the_current_settings() {
    let mut run = in_docker(NIGHTLY);
    let Ok(Requirement::Bound { bound, .. }) = "pause_total_ms <= +20%".parse() else {
        panic!("that is a bound");
    };
    run.goal.as_mut().unwrap().bounds.push(bound);
    let result = tuned(run, JOB);
    assert_eq!(result.tuning().advice, Advice::Change);
    assert!(JOB.pause_ms(&result.sizes()) < 1.2 * JOB.pause_ms(&result.current()));
    assert!(result.saved_share() > 0.3, "{:?}", result.sizes());
}

#[test]
fn fixed_rounds_and_a_budget_are_kept() {
    let run = Run {
        rounds: Some(16),
        ..in_docker(NIGHTLY)
    };
    let result = tuned(run, JOB);
    assert_eq!(
        (result.tuning().advice, result.summary.trials.len()),
        (Advice::Change, 32)
    );

    for (noise, most_trials) in [(0.01, 34), (0.01, 40), (0.17, 24), (0.17, 80)] {
        for seed in 0..3 {
            let (job, budget_ms) = (Job { noise, ..JOB }, most_trials * TRIAL_MS);
            let result = tuned_within(in_docker(NIGHTLY), job, seed, Some(budget_ms));
            assert!(result.trials.len() as u64 <= most_trials);
            assert!(noise > 0.1 || result.tuning().advice == Advice::Change);
        }
    }
}

#[test]
fn a_search_can_be_reported_after_any_trial() {
    let whole = tuned(in_docker(NIGHTLY), JOB);
    for done in 1..whole.trials.len() {
        let trials = &whole.trials[..done];
        let mut run = whole.run.clone();
        let last_cell = trials.iter().map(|trial| trial.cell).max().unwrap();
        run.plan.cells.truncate(last_cell + 1);
        let summary = summary(&run, trials);
        assert!(!summary.complete && summary.tuning.unwrap().recommended.is_none());
    }
}

#[test]
fn flags_that_size_a_heap_follow_it() {
    let flags = "jvm.options = '-Xms3g'\nconf.spark.driver.extraJavaOptions = '-Xms1g'";
    let result = tuned(in_docker(&format!("{NIGHTLY}\n{flags}")), JOB);
    let (pasted, heap) = (result.pasted().join("\n"), result.sizes().memory.heap_bytes);
    assert!(
        pasted.contains("spark.driver.extraJavaOptions=-Xms512m\n"),
        "{pasted}"
    );
    assert!(
        pasted.contains(&format!("-Xms{}m", mib(heap))) && !pasted.contains("PreTouch"),
        "{pasted}"
    );
}
