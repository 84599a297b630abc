//! Each built-in workload on real Spark, at a tiny scale.

use std::fs;
use std::path::Path;

use crate::bench::Bench;

#[test]
fn every_workload_runs_and_passes_its_own_check() {
    let bench = Bench::on("native").unwrap();
    let names = [
        "aggregate",
        "cache",
        "churn",
        "faults",
        "join",
        "lookup",
        "pipeline",
        "pool",
        "python-cache",
    ];
    let names = [
        &names[..],
        &["python-udf", "shapes", "skew", "sort", "table-cache"],
    ]
    .concat();
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../workloads"))
        .unwrap()
        .count();
    assert_eq!(
        names.len(),
        files - 2,
        "all but the shared file of each language"
    );

    // Jobs this short end sooner without the optimising compiler.
    let scenario = format!(
        r#"
        workload.name = "cache"
        params.scale = 0.001
        jvm.options = "-XX:TieredStopAtLevel=1"
        conf.spark.driver.extraJavaOptions = "-XX:TieredStopAtLevel=1"
        matrix.workload.name = {names:?}
        "#
    );
    bench.write("all.toml", scenario);
    bench.measure("all.toml --out out --rounds 1").exits(0);
    for number in 1..=names.len() {
        let trial = bench.json(&format!("out/trials/{number:04}/trial.json"));
        assert!(
            trial["outcome"] == "ok" && trial["answer"].is_string(),
            "{trial}"
        );
    }
}
