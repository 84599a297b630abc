use gcbench_logs::gc::Collector::{Cms, G1, Parallel, Serial, Shenandoah, Zgc};
use gcbench_logs::gc::{Cause, Collection, Collector, PauseKind};

use crate::{KIB, MIB, assert_close, fixture, kinds, read_one, total_ms};

/// Name, collector, pauses, their milliseconds, full ones, failed evacuations, MiB that the program
/// allocated.
pub(crate) const RUNS: &[(&str, Collector, usize, f64, usize, usize, u64)] = &[
    ("serial-8.log", Serial, 12, 301.3497, 6, 0, 200),
    ("serial-17.log", Serial, 17, 842.432, 6, 0, 200),
    ("serial-25.log", Serial, 12, 370.896, 6, 0, 200),
    ("parallel-8.log", Parallel, 26, 956.5389, 13, 0, 200),
    ("parallel-21.log", Parallel, 24, 753.472, 12, 0, 200),
    ("cms-8.log", Cms, 20, 314.9824, 6, 0, 200),
    ("g1-8.log", G1, 27, 705.9887, 3, 5, 100),
    ("g1-17.log.gz", G1, 85, 567.872, 4, 7, 150),
    ("g1-21.log.gz", G1, 46, 1263.421, 7, 15, 150),
    ("humongous-21.log", G1, 5, 33.664, 1, 0, 100),
    ("zgc-17.log", Zgc, 18, 0.328, 0, 0, 200),
    ("zgc-21.log.gz", Zgc, 18, 0.507, 0, 0, 200),
    ("zgc-generational-21.log.gz", Zgc, 37, 2.692, 0, 0, 200),
    ("shenandoah-17.log.gz", Shenandoah, 38, 4.042, 0, 0, 200),
    ("shenandoah-21.log.gz", Shenandoah, 20, 12.659, 1, 0, 100),
];

#[test]
fn every_collector_gives_its_header_and_pauses() {
    for &(name, collector, pauses, pause_ms, full, failed, _) in RUNS {
        let log = read_one(&fixture(name));
        assert_eq!(
            (log.collector, log.cpus, log.max_heap_bytes),
            (Some(collector), Some(2), Some(64 * MIB)),
            "{name}"
        );
        assert_eq!(log.pauses.len(), pauses, "{name}");
        assert_close(total_ms(&log), pause_ms);
        assert_eq!(
            log.pauses
                .iter()
                .filter(|pause| pause.kind == PauseKind::Full)
                .count(),
            full,
            "{name}"
        );
        assert_eq!(
            log.pauses
                .iter()
                .filter(|pause| pause.evacuation_failed)
                .count(),
            failed,
            "{name}"
        );
        assert!(
            log.pauses
                .iter()
                .any(|pause| pause.cause == Cause::Requested),
            "{name}"
        );
        assert!(
            log.pauses_logged && log.warnings.is_empty(),
            "{name}: {:?}",
            log.warnings
        );
    }
}

#[test]
fn freed_bytes_and_growth_add_up_to_what_the_program_allocated() {
    for &(name, .., allocated_mib) in RUNS {
        let collections = read_one(&fixture(name)).collections;
        let freed: u64 = collections
            .iter()
            .map(|collection| collection.freed_bytes)
            .sum();
        let mib = (freed + collections.last().unwrap().after_bytes) / MIB;
        // The JVM allocates too, and generational ZGC counts whole 2 MiB pages that it leaves part
        // empty.
        let slack_mib = if name.contains("generational") { 30 } else { 7 };
        assert!(
            (allocated_mib..=allocated_mib + slack_mib).contains(&mib),
            "{name}: {mib} MiB"
        );
    }
}

#[test]
fn both_formats_date_a_pause_at_its_start() {
    let legacy = read_one(&fixture("serial-8.log"));
    assert_eq!(legacy.java_version.as_deref(), Some("1.8.0_472-b08"));
    // 2026-12-25T20:23:59.812Z, less 236 ms of uptime.
    assert_eq!(legacy.epoch_offset_ms, Some(1_798_230_239_576.0));
    assert_eq!(
        (legacy.pauses[0].at_ms, legacy.pauses[0].cause),
        (Some(236.0), Cause::Allocation)
    );

    let unified = read_one(&fixture("serial-17.log"));
    // 2026-12-25T20:24:03.695Z, less 10 ms.
    assert_eq!(unified.epoch_offset_ms, Some(1_798_230_243_685.0));
    assert_eq!(unified.pauses[0].at_ms, Some(376.0));
    assert_close(
        read_one(&fixture("zgc-17.log")).pauses[0].at_ms.unwrap(),
        527.0 - 0.018,
    );
}

#[test]
fn serial_gives_its_generations_to_the_kibibyte() {
    let log = read_one(&fixture("serial-17.log"));
    let first = Collection {
        at_ms: Some(631.0),
        before_bytes: 17472 * KIB,
        after_bytes: (2175 + 14793) * KIB,
        capacity_bytes: Some((19648 + 43712) * KIB),
        freed_bytes: (17472 - 2175 - 14793) * KIB,
        evacuated: true,
        old_after_bytes: Some(14793 * KIB),
        old_capacity_bytes: Some(43712 * KIB),
        promoted_bytes: Some(14793 * KIB),
        humongous_bytes: None,
    };
    assert_eq!(log.collections[0], first);
    assert_eq!(
        read_one(&fixture("serial-8.log")).collections[0].promoted_bytes,
        Some((16951 - 2175) * KIB)
    );
}

#[test]
fn a_young_collection_that_gave_up_says_nothing_of_the_live_heap() {
    for name in ["serial-17.log", "parallel-8.log", "parallel-21.log"] {
        let collections = read_one(&fixture(name)).collections;
        assert!(
            collections
                .iter()
                .any(|collection| collection.after_bytes > 57 * MIB),
            "{name}"
        );
        assert!(
            collections
                .iter()
                .all(|collection| !collection.evacuated || collection.after_bytes < 46 * MIB),
            "{name}"
        );
    }
}

#[test]
fn g1_counts_regions() {
    assert_eq!(
        read_one(&fixture("g1-17.log.gz")).collections[0].promoted_bytes,
        Some(5 * MIB)
    );
    // The heap held 7000.5K after the pause, 1024K of it in survivors.
    assert_eq!(
        read_one(&fixture("g1-8.log")).collections[0].promoted_bytes,
        Some(5976 * KIB + 512)
    );
    let log = read_one(&fixture("humongous-21.log"));
    assert_eq!(
        (log.region_bytes, log.pauses[0].cause),
        (Some(MIB), Cause::Humongous)
    );
    let first = &log.collections[0];
    assert_eq!(
        (
            first.humongous_bytes,
            first.promoted_bytes,
            first.old_after_bytes
        ),
        (Some(26 * MIB), Some(0), Some(10 * MIB))
    );
}

#[test]
fn zgc_frees_what_each_generation_reclaimed() {
    let freed_mib = |name| {
        read_one(&fixture(name))
            .collections
            .iter()
            .map(|c| c.freed_bytes / MIB)
            .collect::<Vec<_>>()
    };
    assert_eq!(freed_mib("zgc-17.log")[..2], [18, 37]);
    assert_eq!(
        freed_mib("zgc-generational-21.log.gz"),
        [0, 36, 38, 34, 0, 25, 34, 29, 1, 3, 0, 0, 2]
    );
    let log = read_one(&fixture("zgc-generational-21.log.gz"));
    assert_eq!(
        log.collections
            .iter()
            .filter_map(|c| c.promoted_bytes)
            .sum::<u64>(),
        24 * MIB
    );
}

#[test]
fn a_major_cycle_does_not_free_again_what_a_minor_one_inside_it_freed() {
    let log = read_one(
        "GC(0) Major Collection (Warmup)\nGC(1) Minor Collection (High Usage)\n\
         GC(1) Minor Collection (High Usage) 60M(94%)->30M(47%) 0.021s\n\
         GC(0) Major Collection (Warmup) 60M(94%)->20M(31%) 0.172s\n",
    );
    assert_eq!(
        log.collections
            .iter()
            .map(|c| c.freed_bytes / MIB)
            .collect::<Vec<_>>(),
        [30, 10]
    );
}

#[test]
fn plain_zgc_logging_hides_the_pauses() {
    assert!(!read_one(&fixture("zgc-plain-21.log")).pauses_logged);
}

#[test]
fn stalls_and_pacing_are_counted_once() {
    for (name, count, stall_ms) in [
        ("zgc-17.log", 5, 93.826),
        ("zgc-generational-21.log.gz", 8, 171.99),
        ("shenandoah-17.log.gz", 10, 284.592),
    ] {
        let stalls = read_one(&fixture(name)).stalls;
        assert_eq!(stalls.len(), count, "{name}");
        assert_close(stalls.iter().map(|stall| stall.duration_ms).sum(), stall_ms);
    }
}

#[test]
fn shenandoah_has_one_evacuated_figure_for_each_finished_cycle() {
    let log = read_one(&fixture("shenandoah-17.log.gz"));
    let finished: Vec<_> = log
        .collections
        .iter()
        .filter(|c| c.evacuated)
        .map(|c| c.after_bytes / MIB)
        .collect();
    assert_eq!(finished, [48, 25, 31, 25, 58, 25, 49, 36, 25, 41, 26]);
    assert_eq!(
        kinds(&log)
            .iter()
            .filter(|&&kind| kind == PauseKind::Degenerated)
            .count(),
        1
    );
}
