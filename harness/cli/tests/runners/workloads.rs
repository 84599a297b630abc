//! Each built-in workload on real Spark, at a tiny scale.

use std::fs;
use std::path::Path;

use crate::session::Session;

#[test]
#[ignore = "slow"]
fn every_workload_runs_and_passes_its_own_check() {
    let session = Session::on("native").unwrap();
    let mut names = Vec::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../workloads");
    for entry in fs::read_dir(root).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() && !name.starts_with(['.', '_']) {
            names.push(name);
        }
    }
    names.sort();
    assert!(names.len() > 1);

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
    session.write("all.toml", scenario);
    session.measure("all.toml --out out --rounds 1").exits(0);
    for number in 1..=names.len() {
        let trial = session.json(&format!("out/trials/{number:04}/trial.json"));
        assert!(
            trial["outcome"] == "ok" && trial["answer"].is_string(),
            "{trial}"
        );
    }
}
