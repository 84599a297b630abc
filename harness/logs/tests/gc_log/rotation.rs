use gcbench_logs::gc::rotation_key;

use crate::collectors::RUNS;
use crate::{assert_close, fixture, read_one, read_set};

fn set(folder: &str, names: [&str; 3]) -> [String; 3] {
    names.map(|name| fixture(&format!("{folder}/{name}")))
}

#[test]
fn the_files_of_a_set_share_a_key() {
    for name in [
        "gc.log",
        "gc.log.0",
        "gc.log.3.gz",
        "gc.log.2.current",
        "gc.log.12.current.gz",
        "gc.log.gz",
    ] {
        assert_eq!(rotation_key(name), "gc.log");
    }
    assert_ne!(
        rotation_key("executor-1.log"),
        rotation_key("executor-2.log")
    );
    assert_ne!(rotation_key("gc.31398"), rotation_key("gc.31399"));
}

#[test]
fn a_set_is_one_run_in_any_order() {
    let legacy = set("rotated-8", ["gc.log.0", "gc.log.1", "gc.log.2.current"]);
    let unified = set("rotated-21", ["gc.log.0", "gc.log.1", "gc.log"]);
    assert_close(
        read_one(&legacy.concat()).safepoint_total_ms.unwrap(),
        180.4,
    );
    for (parts, pauses) in [(legacy, 36), (unified, 7)] {
        let whole = read_one(&parts.concat());
        assert_eq!((whole.pauses.len(), whole.warnings.len()), (pauses, 0));
        for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]] {
            assert_eq!(
                read_set(&order.map(|at| &parts[at])),
                std::slice::from_ref(&whole)
            );
        }
    }
}

#[test]
fn different_jvms_stay_apart_in_one_set_or_one_stream() {
    let texts: Vec<_> = RUNS.iter().map(|run| fixture(run.0)).collect();
    let counts = |logs: Vec<gcbench_logs::gc::GcLog>| {
        let mut counts: Vec<_> = logs
            .iter()
            .map(|log| {
                (
                    log.pauses.len(),
                    log.collections.len(),
                    log.java_version.clone(),
                    log.max_heap_bytes,
                )
            })
            .collect();
        counts.sort();
        counts
    };
    let alone = counts(texts.iter().map(|text| read_one(text)).collect());
    assert_eq!(counts(read_set(&texts)), alone);
    assert_eq!(counts(read_set(&[texts.concat()])), alone);
    assert_eq!(
        read_set(&[fixture("decorators/none.log").repeat(2)]).len(),
        2
    );
}

fn pause(decorators: &str, id: u32) -> String {
    format!("{decorators} GC({id}) Pause Young (Allocation Failure) 9M->2M(20M) 1.000ms\n")
}

#[test]
fn files_without_a_header_are_joined_only_if_one_jvm_can_have_written_them() {
    let first = pause("[2026-01-01T00:00:10.000+0000][10.000s]", 5);
    let runs = |second: String| read_set(&[&first, &second]);
    assert_eq!(
        runs(pause("[2026-01-01T00:00:20.000+0000][20.000s]", 6)).len(),
        1
    );
    assert_eq!(
        runs(pause("[2026-01-01T00:09:00.000+0000][20.000s]", 6)).len(),
        2
    );
    assert_eq!(
        read_set(&[pause("[10.000s]", 5), pause("[20.000s]", 90)]).len(),
        2
    );
    assert_eq!(
        read_set(&[pause("[90.000s]", 5) + &pause("[2.000s]", 6)]).len(),
        2
    );

    let [with_gap] = runs(pause("[2026-01-01T00:00:20.000+0000][20.000s]", 90))
        .try_into()
        .unwrap();
    assert!(
        with_gap.warnings[0]
            .to_string()
            .contains("a rotated file was left out")
    );
}
