use gcbench_logs::gc::PauseKind::{Full, Mixed, Phase, Young};
use gcbench_logs::gc::{Cause, Collector};

use crate::{assert_close, fixture, kinds, read_one, read_set, total_ms};

#[test]
fn any_decorators_give_the_same_pauses() {
    for name in [
        "all",
        "none",
        "hostname",
        "utctime",
        "timemillis",
        "uptimenanos",
    ] {
        let log = read_one(&fixture(&format!("decorators/{name}.log")));
        assert_eq!(
            (log.collector, kinds(&log)),
            (
                Some(Collector::Parallel),
                vec![Young, Young, Young, Young, Full]
            ),
            "{name}"
        );
        assert_close(total_ms(&log), 21.208 + 14.541 + 10.355 + 19.248 + 19.685);
        assert_close(log.safepoint_total_ms.unwrap(), 86.246135);
        let at_ms = log.pauses[0].at_ms;
        match name {
            "none" | "hostname" => assert_eq!((at_ms, log.epoch_offset_ms), (None, None)),
            "uptimenanos" => assert_close(at_ms.unwrap(), 154.861274 - 21.208),
            _ => assert_close(
                at_ms.unwrap() + log.epoch_offset_ms.unwrap(),
                1_798_230_915_993.0 - 21.208,
            ),
        }
    }
}

#[test]
fn a_time_zone_is_applied() {
    let log = read_one("1970-01-01T00:00:05.000-0130: 2.000: [GC 9K->2K(20K), 0.001 secs]");
    assert_eq!(log.epoch_offset_ms, Some(5_403_000.0));
}

#[test]
fn the_applications_output_changes_nothing() {
    let noise = "26/01/02 INFO Executor: [task 3] done\n[Stage 1:==>   (1 + 2) / 4] \n\
        Version: 3 (beta)\n[unclosed\n";
    for name in ["serial-17.log", "zgc-17.log", "g1-8.log", "cms-8.log"] {
        let text = fixture(name);
        assert_eq!(
            read_one(&text.replace('\n', &format!("\n{noise}"))),
            read_one(&text),
            "{name}"
        );
    }
    let text = fixture("serial-17.log");
    assert_eq!(
        read_one(&text.replace('\n', "\n[GC (of my cache) begins\nworking...")),
        read_one(&text)
    );
    assert_eq!(read_set(&[noise]), []);
}

#[test]
fn a_header_alone_means_no_pauses_yet() {
    for (name, lines) in [
        ("serial-8.log", 3),
        ("zgc-17.log", 20),
        ("g1-17.log.gz", 12),
    ] {
        let log = read_one(
            &fixture(name)
                .split_inclusive('\n')
                .take(lines)
                .collect::<String>(),
        );
        assert!(
            log.pauses_logged && log.pauses.is_empty() && log.warnings.is_empty(),
            "{name}"
        );
        assert!(
            log.collector.is_some() && log.max_heap_bytes.is_some(),
            "{name}"
        );
    }
}

#[test]
fn a_full_pause_inside_a_young_one_is_one_stop() {
    let log = read_one(
        "[1.500s] GC(8) Pause Full (Allocation Failure) 80M->20M(90M) 9.000ms\n\
         [1.500s] GC(7) Pause Young (Allocation Failure) 80M->20M(90M) 9.500ms\n",
    );
    assert_eq!(
        (kinds(&log), total_ms(&log), log.collections.len()),
        (vec![Full], 9.5, 1)
    );
    let g1 = read_one(
        "[1.500s] GC(8) Pause Full (G1 Compaction Pause) 80M->20M(90M) 9.000ms\n\
         [1.510s] GC(7) Pause Remark 20M->20M(90M) 9.500ms\n",
    );
    assert_eq!(kinds(&g1), [Full, Phase]);
}

#[test]
fn a_scavenge_inside_a_remark_is_one_stop() {
    let legacy = "5.000: [GC (CMS Final Remark) [YG occupancy: 50 K (90 K)]\
        5.000: [GC (CMS Final Remark) 5.000: \
        [ParNew: 50K->5K(90K), 0.010 secs] 150K->110K(300K), 0.011 secs] \
        [Times: user=0.01 sys=0.00, real=0.01 secs]\n\
        5.011: [Rescan (parallel) , 0.004 secs][1 CMS-remark: 105K(210K)] \
        110K(300K), 0.020 secs]\n";
    let unified = "[5.011s] GC(4) Pause Young (CMS Final Remark) 15M->11M(30M) 11.000ms\n\
        [5.020s] GC(3) Pause Remark 15M->11M(30M) 20.000ms\n";
    for log in [legacy, unified].map(read_one) {
        assert_eq!(
            (kinds(&log), total_ms(&log), log.collections.len()),
            (vec![Phase], 20.0, 1)
        );
    }
}

#[test]
fn a_concurrent_phase_inside_a_legacy_pause_does_not_end_it() {
    let log = read_one(
        "7.000: [GC 7.000: [ParNew (promotion failed): 90K->90K(90K), 0.1 secs]7.100: [CMS7.200: \
         [CMS-concurrent-mark: 0.3/0.4 secs] [Times: user=0.30 sys=0.00, real=0.40 secs]\n \
         (concurrent mode failure): 200K->80K(210K), 1.9 secs] 280K->80K(300K), \
         [CMS Perm : 9K->9K(20K)], 2.0 secs]\n",
    );
    assert_eq!(
        (log.collector, kinds(&log), total_ms(&log)),
        (Some(Collector::Cms), vec![Full], 2000.0)
    );
    assert_eq!(log.collections[0].freed_bytes, 200 << 10);
}

#[test]
fn titles_give_kind_cause_and_failure() {
    for (line, kind, cause, failed) in [
        (
            "GC(1) Pause Mixed (G1 Evacuation Pause) 9M->2M(20M) 1.0ms",
            Mixed,
            Cause::Allocation,
            false,
        ),
        (
            "GC(1) Pause Initial Mark (Metadata GC Threshold) 9M->2M(20M) 1.0ms",
            Young,
            Cause::Metaspace,
            false,
        ),
        (
            "GC(1) Pause Initial Mark 9M->9M(20M) 1.0ms",
            Phase,
            Cause::Other,
            false,
        ),
        (
            "GC(1) Pause Young (Mixed) (GCLocker Initiated GC) \
             (Evacuation Failure: Pinned) 9M->2M(20M) 1.0ms",
            Mixed,
            Cause::Allocation,
            false,
        ),
        (
            "GC(1) Pause Young (Normal) (G1 Evacuation Pause) \
             (Evacuation Failure: Allocation / Pinned) 9M->9M(20M) 1.0ms",
            Young,
            Cause::Allocation,
            true,
        ),
        (
            "[GC pause (mixed) (to-space overflow) 9M->9M(20M), 0.001 secs]",
            Mixed,
            Cause::Other,
            true,
        ),
        (
            "[Full GC (Heap Dump Initiated GC)  9K->2K(20K), 0.001 secs]",
            Full,
            Cause::Requested,
            false,
        ),
        (
            "[Pause Final Mark (process weakrefs), 1.000 ms]",
            Phase,
            Cause::Other,
            false,
        ),
    ] {
        let [pause] = read_one(line).pauses.try_into().unwrap();
        assert_eq!(
            (
                pause.kind,
                pause.cause,
                pause.evacuation_failed,
                pause.duration_ms
            ),
            (kind, cause, failed, 1.0),
            "{line}"
        );
    }
}

#[test]
fn zgcs_subphases_are_not_pauses() {
    let log = read_one(
        "GC(0) Pause Roots Setup 0.004ms\nGC(0) Pause Mark Try Complete 0.010ms\n\
         GC(0) Pause Mark End 0.020ms\n",
    );
    assert_eq!(total_ms(&log), 0.02);
}
