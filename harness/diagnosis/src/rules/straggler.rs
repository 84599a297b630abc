//! One executor is slow at the same work as the others.

use std::collections::HashMap;

use gcbench_logs::event::Task;

use super::support::{Facts, Remedy, Rule, StageView, Suspect, median, time, total};

pub(super) const RULE: Rule = Rule {
    name: "straggler",
    remedy: Remedy::Sizing,
    claims: &["straggler", "speculation"],
    find,
};

/// Fewer slow tasks than this are skew or chance.
const MIN_TASKS: usize = 3;
const TIME_FACTOR: u64 = 2;
const MAX_DATA_FACTOR: f64 = 1.5;

/// The medians of one executor's tasks.
struct Pace {
    executor: u32,
    tasks: usize,
    run_ms: u64,
    gc_ms: u64,
    bytes: u64,
}

fn find(facts: &Facts<'_>) -> Vec<Suspect> {
    // A JVM's first tasks are slow because they load and compile the code.
    let mut warm_at_ms = HashMap::<u32, i64>::new();
    for task in facts
        .application
        .into_iter()
        .flat_map(|application| &application.tasks)
    {
        warm_at_ms
            .entry(task.executor)
            .or_insert(task.finished_at_ms);
    }
    // Spark launches the next task a moment before it stamps the last one as finished, so go by the
    // end as well.
    let is_warm = |task: &&Task| {
        let middle_ms = task.launched_at_ms.midpoint(task.finished_at_ms);
        warm_at_ms
            .get(&task.executor)
            .is_some_and(|at_ms| middle_ms > *at_ms)
    };
    facts
        .stages
        .iter()
        .filter_map(|stage| check(facts, stage, is_warm))
        .collect()
}

fn pace(executor: u32, tasks: &[&Task]) -> Option<Pace> {
    let metrics = || tasks.iter().map(|task| &task.metrics);
    Some(Pace {
        executor,
        tasks: Some(tasks.len()).filter(|count| *count >= MIN_TASKS)?,
        run_ms: median(metrics().map(|task| task.run_time_ms))?,
        gc_ms: median(metrics().map(|task| task.gc_time_ms))?,
        bytes: median(metrics().map(|task| total([task.input_bytes, task.shuffle_read_bytes])))?,
    })
}

fn check(
    facts: &Facts<'_>,
    view: &StageView<'_>,
    is_warm: impl Fn(&&Task) -> bool,
) -> Option<Suspect> {
    let mut groups = view.by_executor();
    groups.values_mut().for_each(|tasks| tasks.retain(&is_warm));
    let mut paces: Vec<Pace> = groups
        .iter()
        .filter_map(|(executor, tasks)| pace(*executor, tasks))
        .collect();
    paces.sort_by_key(|pace| pace.run_ms);
    let slow = paces.pop()?;
    let usual = |figure: fn(&Pace) -> u64| median(paces.iter().map(figure));
    let (usual_ms, usual_gc_ms, usual_bytes) = (
        usual(|pace| pace.run_ms)?,
        usual(|pace| pace.gc_ms)?,
        usual(|pace| pace.bytes)?,
    );
    let has_like_work =
        slow.bytes.max(usual_bytes) as f64 <= MAX_DATA_FACTOR * slow.bytes.min(usual_bytes) as f64;
    // Where many executors are slow, none of them is the straggler.
    let also_slow = paces
        .iter()
        .filter(|pace| pace.run_ms / TIME_FACTOR >= usual_ms)
        .count();
    if slow.run_ms / TIME_FACTOR < usual_ms.max(1) || !has_like_work || also_slow * 4 > paces.len()
    {
        return None;
    }
    let extra_ms = slow.run_ms - usual_ms;
    let is_gc = slow.gc_ms.saturating_sub(usual_gc_ms) >= extra_ms / 2;
    let stake_ms = view.wall_part_ms(extra_ms.saturating_mul(slow.tasks as u64));
    let id = &facts.executor(slow.executor)?.id;
    let evidence = format!(
        "In {}, the median of {} tasks on executor {id} took {}, with {} of GC. On the other executors it took {}, with \
         {} of GC, for a like amount of input.",
        view.name(),
        slow.tasks,
        time(slow.run_ms as f64),
        time(slow.gc_ms as f64),
        time(usual_ms as f64),
        time(usual_gc_ms as f64),
    );
    let advice = if is_gc {
        "Find what this executor holds that the others do not, such as cached blocks or a static map: take a heap \
         histogram with jcmd PID GC.class_histogram. Speculation can rerun its tasks elsewhere meanwhile."
    } else {
        "Check the executor's host for a busy CPU, a slow disk or a slow network. Speculation can rerun its tasks elsewhere."
    };
    let title = format!("Executor {id} is slower than the others");
    let speculation =
        (!facts.is_on("spark.speculation")).then(|| ("spark.speculation", "true".to_owned()));
    let mut suspect = view.cost(facts, stake_ms, is_gc)?;
    if is_gc && !suspect.is_gc {
        suspect.disclaimer =
            " GC slows this executor, but for the stage as a whole it is not a GC problem.";
    }
    Some(
        suspect
            .says(title, evidence, advice)
            .on_executor(id)
            .tests(speculation),
    )
}
