//! Builds, aggregates and exports the tables of a run, with 1 and 10 times the pauses.

#[path = "../tests/support/mod.rs"]
mod support;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gcbench_tables::Tables;

const TRIALS: u32 = 20;

fn tables(criterion: &mut Criterion) {
    let plan = support::plan();
    let trials: Vec<_> = (1..=TRIALS)
        .map(|number| support::trial(number, number as usize % 2, 1000.0))
        .collect();
    let mut group = criterion.benchmark_group("tables");
    group.sample_size(10);
    for (size, pauses) in [("1x", 2000), ("10x", 20_000)] {
        let logs = support::logs(pauses);
        group.throughput(Throughput::Elements(u64::from(TRIALS) * pauses as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            bencher.iter(|| {
                let tables = Tables::build(&plan, &trials, |_| logs.clone()).unwrap();
                (tables.aggregates().unwrap(), tables.files().unwrap())
            });
        });
    }
}

criterion_group!(benches, tables);
criterion_main!(benches);
