use gcbench_model::measure::AppliedLimits;
use gcbench_model::memory::MemoryLimit;

use gcbench_scenario::{self as scenario, Request};

/// For each cell, on two CPUs and without a memory limit.
fn is_spoilt(rest: &str) -> Vec<bool> {
    let text = &format!("[workload]\napp = \"a.py\"\n{rest}");
    let request = Request::of_text(text);
    let plan = scenario::plan(&request).unwrap().plan;
    let applied = AppliedLimits {
        cpus: Some(2.0),
        memory: MemoryLimit::None,
    };
    (0..plan.cells.len())
        .map(|cell| !applied.mismatches(&plan, cell).is_empty())
        .collect()
}

#[test]
fn a_limit_that_is_under_test_must_be_applied() {
    assert_eq!(is_spoilt("[matrix]\ncluster.cpus = [2, 4]"), [false, true]);
    assert_eq!(
        is_spoilt("[matrix]\ncluster.memory = [\"2g\", \"3g\"]"),
        [true, true]
    );
    assert_eq!(
        is_spoilt("[[claim]]\nid = \"a\"\nholds = ['candidate.outcome != \"container_oom\"']"),
        [true]
    );
}

#[test]
fn a_lever_that_cannot_act_here_is_not_exercised() {
    assert_eq!(
        is_spoilt("[matrix]\nspark.executor.memoryOverhead = ['1g', '64m']"),
        [false, true]
    );
    assert_eq!(
        is_spoilt("[matrix]\nspark.speculation = [false, true]"),
        [false, true]
    );
    assert_eq!(
        is_spoilt("[cluster]\nexecutors = 2\n[matrix]\nspark.speculation = [false, true]"),
        [false, false]
    );
}

#[test]
fn a_limit_that_only_follows_another_setting_need_not() {
    assert_eq!(
        is_spoilt("[matrix]\ncluster.cores = [2, 8]"),
        [false, false]
    );
    assert_eq!(
        is_spoilt("[matrix]\ncluster.heap = [\"1g\", \"2g\"]"),
        [false, false]
    );
}
