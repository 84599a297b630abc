//! The four plain tables. Each row of each says which trial it belongs to.

use gcbench_logs::gc::{Cause, PauseKind};
use gcbench_model::measure::{Span, TrialLogs};
use gcbench_model::metric::Metric;
use gcbench_model::plan::{Cell, Plan};
use gcbench_model::trial::Trial;
use gcbench_model::units::Unit;
use polars::prelude::*;

/// Declares a table as one vector for each column, after the columns that name the trial.
macro_rules! table {
    ($name:ident { $($column:ident: $type:ty,)* }) => {
        #[derive(Default)]
        struct $name {
            keys: Keys,
            $($column: Vec<$type>,)*
        }

        impl $name {
            fn frame(&self) -> PolarsResult<DataFrame> {
                let mut columns = self.keys.columns();
                $(columns.push(Column::new(stringify!($column).into(), &self.$column));)*
                DataFrame::new(self.keys.trial.len(), columns)
            }
        }
    };
}

macro_rules! push {
    ($table:expr, $cell:expr, $trial:expr, { $($column:ident: $value:expr,)* }) => {
        $table.keys.push($cell, $trial);
        $($table.$column.push($value);)*
    };
}

#[derive(Default)]
struct Keys {
    trial: Vec<u32>,
    cell: Vec<PlSmallStr>,
    round: Vec<u32>,
    outcome: Vec<&'static str>,
}

impl Keys {
    fn push(&mut self, cell: &Cell, trial: &Trial) {
        self.trial.push(trial.number);
        self.cell.push(cell.name.as_str().into());
        self.round.push(trial.round);
        self.outcome.push(trial.outcome.name());
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::new("trial".into(), &self.trial),
            Column::new(
                "cell".into(),
                self.cell.iter().map(PlSmallStr::as_str).collect::<Vec<_>>(),
            ),
            Column::new("round".into(), &self.round),
            Column::new("outcome".into(), &self.outcome),
        ]
    }
}

table!(Stages {
    stage_id: u32,
    attempt: u32,
    name: String,
    measured: bool,
    wall_ms: Option<i64>,
    tasks_completed: u64,
    tasks_failed: u64,
    tasks_killed: u64,
    executor_run_time_ms: u64,
    jvm_gc_time_ms: u64,
    memory_spilled_bytes: u64,
    disk_spilled_bytes: u64,
    shuffle_read_bytes: u64,
    shuffle_write_bytes: u64,
});

table!(Executors {
    executor: String,
    collector: Option<String>,
    max_heap_bytes: Option<u64>,
    max_memory_bytes: u64,
    total_tasks: u64,
    total_run_time_ms: u64,
    total_gc_time_ms: u64,
    removed_reason: Option<String>,
});

table!(Pauses {
    executor: String,
    measured: bool,
    at_ms: Option<f64>,
    duration_ms: f64,
    kind: &'static str,
    cause: &'static str,
    evacuation_failed: bool,
});

pub(crate) const PAUSE_KINDS: [(PauseKind, &str); 5] = [
    (PauseKind::Young, "young"),
    (PauseKind::Mixed, "mixed"),
    (PauseKind::Full, "full"),
    (PauseKind::Degenerated, "degenerated"),
    (PauseKind::Phase, "phase"),
];

fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::Allocation => "allocation",
        Cause::Humongous => "humongous",
        Cause::Metaspace => "metaspace",
        Cause::Requested => "requested",
        Cause::Other => "other",
    }
}

#[derive(Default)]
pub(crate) struct Rows {
    stages: Stages,
    executors: Executors,
    pauses: Pauses,
}

impl Rows {
    pub(crate) fn add(&mut self, cell: &Cell, trial: &Trial, logs: &TrialLogs) {
        let span = Span::of(&cell.settings, logs);
        for stage in logs
            .application
            .iter()
            .flat_map(|application| &application.stages)
        {
            push!(self.stages, cell, trial, {
                stage_id: stage.id,
                attempt: stage.attempt,
                name: stage.name.clone(),
                measured: span.as_ref().is_some_and(|span| span.has_stage(stage)),
                wall_ms: stage.completed_at_ms.zip(stage.submitted_at_ms).map(|(end, start)| end - start),
                tasks_completed: stage.tasks_completed,
                tasks_failed: stage.tasks_failed,
                tasks_killed: stage.tasks_killed,
                executor_run_time_ms: stage.totals.run_time_ms,
                jvm_gc_time_ms: stage.totals.gc_time_ms,
                memory_spilled_bytes: stage.totals.memory_spilled_bytes,
                disk_spilled_bytes: stage.totals.disk_spilled_bytes,
                shuffle_read_bytes: stage.totals.shuffle_read_bytes,
                shuffle_write_bytes: stage.totals.shuffle_write_bytes,
            });
        }
        let executors = logs
            .application
            .iter()
            .flat_map(|application| &application.executors);
        for executor in executors.filter(|executor| executor.id != "driver") {
            let log = logs.gc.get(&executor.id);
            push!(self.executors, cell, trial, {
                executor: executor.id.clone(),
                collector: log.and_then(|log| log.collector).map(|collector| collector.to_string().to_lowercase()),
                max_heap_bytes: log.and_then(|log| log.max_heap_bytes),
                max_memory_bytes: executor.max_memory_bytes,
                total_tasks: executor.total_tasks,
                total_run_time_ms: executor.total_run_time_ms,
                total_gc_time_ms: executor.total_gc_time_ms,
                removed_reason: executor.removed_reason.clone(),
            });
        }
        for (executor, log) in &logs.gc {
            for pause in &log.pauses {
                let at_ms = span
                    .as_ref()
                    .and_then(|span| span.offset_ms(log, pause.at_ms));
                push!(self.pauses, cell, trial, {
                    executor: executor.clone(),
                    measured: span.as_ref().is_some_and(|span| span.has_pause(log, pause)),
                    at_ms: at_ms.map(f64::round),
                    duration_ms: pause.duration_ms,
                    kind: PAUSE_KINDS.iter().find(|(kind, _)| *kind == pause.kind).map_or("", |(_, name)| name),
                    cause: cause_name(pause.cause),
                    evacuation_failed: pause.evacuation_failed,
                });
            }
        }
    }

    pub(crate) fn stages(&self) -> PolarsResult<DataFrame> {
        self.stages.frame()
    }

    pub(crate) fn executors(&self) -> PolarsResult<DataFrame> {
        self.executors.frame()
    }

    pub(crate) fn pauses(&self) -> PolarsResult<DataFrame> {
        self.pauses.frame()
    }
}

/// With a column for each axis, as in `axis.cache`, and for each metric.
pub(crate) fn trials(plan: &Plan, trials: &[Trial]) -> PolarsResult<DataFrame> {
    let mut keys = Keys::default();
    trials
        .iter()
        .for_each(|trial| keys.push(&plan.cells[trial.cell], trial));
    let mut columns = keys.columns();
    for axis in plan
        .cells
        .first()
        .into_iter()
        .flat_map(|cell| cell.axes.keys())
    {
        let values: Vec<_> = trials
            .iter()
            .map(|trial| plan.cells[trial.cell].axes.get(axis).cloned())
            .collect();
        columns.push(Column::new(format!("axis.{axis}").into(), values));
    }
    for &metric in Metric::ALL {
        let values: Vec<Option<f64>> = trials
            .iter()
            .map(|trial| trial.measurement.metrics.get(metric))
            .collect();
        let column = Column::new(metric.name().into(), values);
        let is_whole =
            matches!(metric.unit(), Unit::Bytes | Unit::Count) && metric.resolution() >= 1.0;
        columns.push(if is_whole {
            column.cast(&DataType::Int64)?
        } else {
            column
        });
    }
    let mut add = |name: &str, figure: fn(&Trial) -> Option<f64>| {
        columns.push(Column::new(
            name.into(),
            trials.iter().map(figure).collect::<Vec<_>>(),
        ));
    };
    add("elapsed_ms", |trial| Some(trial.elapsed_ms as f64));
    add("steal_share", |trial| trial.measurement.noise.steal_share);
    add("other_load_share", |trial| {
        trial.measurement.noise.other_load_share
    });
    add("throttled_share", |trial| {
        trial.measurement.noise.throttled_share
    });
    add("swapped_bytes", |trial| {
        trial.measurement.noise.swapped_bytes
    });
    DataFrame::new(trials.len(), columns)
}
