//! What the fuzz targets share. Each passes if nothing panics, hangs or fills the memory.

use std::sync::LazyLock;

use gcbench_diagnosis::{Logs, analyze};
use gcbench_model::plan::Plan;
use gcbench_scenario::workload::Declaration;
use gcbench_scenario::{self as scenario, Request};

static CACHE: LazyLock<Declaration> = LazyLock::new(|| {
    Declaration::parse("cache", include_str!("../../workloads/cache/Cache.scala"))
        .expect("a built-in workload")
});

/// A plan must also survive being stored, and an error being shown.
pub fn plan(text: &str, overrides: &[String]) {
    let workloads = std::slice::from_ref(&*CACHE);
    match scenario::plan(&Request {
        overrides,
        workloads,
        ..Request::of_text(text)
    }) {
        Ok(planned) => {
            let stored = serde_json::to_value(&planned.plan).expect("a plan can be stored");
            assert_eq!(
                serde_json::from_value::<Plan>(stored).expect("and read"),
                planned.plan
            );
        }
        Err(error) => assert!(!error.to_string().contains('\u{1b}')),
    }
}

/// Reads a file as `gcbench analyze` does.
pub fn diagnose(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for it");
    let mut logs = Logs::default();
    if gcbench_logs::scan(&[file.path().to_owned()], |found| logs.add(found)).is_ok() {
        serde_json::to_vec(&analyze(logs)).expect("an analysis can be printed");
    }
}
