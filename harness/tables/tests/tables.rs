mod support;

use gcbench_logs::gc::PauseKind;
use gcbench_model::measure::TrialLogs;
use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;
use gcbench_tables::Tables;
use gcbench_verdict::summary::{PauseAggregate, Spread};
use polars::prelude::{ParquetReader, SerReader};
use support::{logs, plan, trial};

fn file(tables: &Tables, name: &str) -> Vec<u8> {
    tables
        .files()
        .unwrap()
        .into_iter()
        .find(|(file, _)| file == name)
        .unwrap()
        .1
}

#[test]
fn aggregates_cover_the_measured_span_of_the_trials_that_ended_well() {
    let mut trials = [
        trial(1, 0, 100.0),
        trial(2, 0, 900.0),
        trial(3, 0, 200.0),
        trial(4, 0, 5.0),
        trial(5, 1, 70.0),
    ];
    trials[3].outcome = Outcome::Timeout;
    let pauses = |number| [0, 3, 0, 6, 50, 1][number as usize];
    let cells = Tables::build(&plan(), &trials, |trial| logs(pauses(trial.number)))
        .unwrap()
        .aggregates()
        .unwrap();
    let spread = Spread {
        median: 200.0,
        min: 100.0,
        max: 900.0,
    };
    assert_eq!(cells[0].metrics, [(Metric::WallMs, spread)].into());
    assert_eq!(
        cells[0].pauses,
        [PauseAggregate {
            kind: PauseKind::Young,
            count: 3.0,
            total_ms: 6.0,
            max_ms: 2.0
        }]
    );
    assert_eq!(
        cells[0]
            .stages
            .iter()
            .map(|stage| stage.task_ms)
            .collect::<Vec<_>>(),
        [30.0],
        "two attempts of 15 ms"
    );
    assert_eq!(cells[1].metrics[&Metric::WallMs].median, 70.0);
}

#[test]
fn every_metric_keeps_its_smallest_step() {
    let figure = |metric: Metric| 7.0 + metric.resolution();
    let mut trial = trial(1, 0, 0.0);
    trial.measurement.metrics = Metric::ALL
        .iter()
        .map(|&metric| (metric, figure(metric)))
        .collect();
    let cells = Tables::build(&plan(), &[trial], |_| logs(1))
        .unwrap()
        .aggregates()
        .unwrap();
    for &metric in Metric::ALL {
        assert_eq!(cells[0].metrics[&metric].median, figure(metric), "{metric}");
    }
}

#[test]
fn a_formula_is_text_in_csv_and_unchanged_in_parquet() {
    let tables = Tables::build(&plan(), &[trial(1, 1, 70.0)], |_| logs(1)).unwrap();
    let csv = String::from_utf8(file(&tables, "trials.csv")).unwrap();
    assert!(
        csv.lines()
            .nth(1)
            .unwrap()
            .starts_with("1,'=1+1,1,ok,'=1+1,70,,"),
        "{csv}"
    );
    let table = ParquetReader::new(std::io::Cursor::new(file(&tables, "trials.parquet")))
        .finish()
        .unwrap();
    assert_eq!(
        table.column("cell").unwrap().str().unwrap().get(0),
        Some("=1+1")
    );
    assert_eq!(table.column("cpu_ms").unwrap().null_count(), 1);
}

#[test]
fn a_run_without_raw_logs_keeps_its_metrics() {
    let tables = Tables::build(&plan(), &[trial(1, 0, 70.0)], |_| TrialLogs::default()).unwrap();
    let cells = tables.aggregates().unwrap();
    assert_eq!(
        (
            cells[0].metrics.len(),
            cells[0].stages.len(),
            cells[1].metrics.len()
        ),
        (1, 0, 0)
    );
    assert_eq!(
        file(&tables, "pauses.csv")
            .iter()
            .filter(|byte| **byte == b'\n')
            .count(),
        1
    );
}
