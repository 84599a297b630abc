use std::collections::BTreeSet;

use super::rig::Rig;
use crate::request::Request;

#[test]
fn a_clear_claim_stops_at_the_first_look() {
    for (candidate_ms, verdict) in [(5000, "confirmed"), (20_000, "refuted")] {
        let rig = Rig::claiming(10_000, candidate_ms);
        rig.run().unwrap();
        assert_eq!(rig.verdict(), verdict);
        let rounds: Vec<u32> = rig.finished().iter().map(|(round, _)| *round).collect();
        assert_eq!(rounds, [1, 1, 2, 2, 3, 3]);
        assert_eq!(
            (rig.backend.prepared.get(), rig.backend.stopped.get()),
            (1, 1)
        );
    }
}

#[test]
fn a_claim_in_the_noise_goes_on_and_still_ends() {
    let mut rig = Rig::claiming(10_000, 9000);
    rig.backend.noise = 0.1;
    rig.run().unwrap();
    assert_eq!(rig.verdict(), "inconclusive");
    let most_trials = 2 * rig.stored().run().method.most_rounds() as usize;
    assert!(
        (7..=most_trials).contains(&rig.finished().len()),
        "{:?}",
        rig.finished()
    );
}

#[test]
fn a_given_number_of_rounds_is_run_whatever_the_results() {
    let rig = Rig::claiming(10_000, 5000);
    rig.run_with(&Request {
        rounds: Some(7),
        ..rig.request()
    })
    .unwrap();
    assert_eq!(rig.finished().len(), 14);
}

#[test]
fn lanes_work_at_once_and_no_cell_keeps_its_cpus() {
    let rig = Rig::claiming(10_000, 5000);
    rig.run_with(&Request {
        jobs: Some(2),
        ..rig.request()
    })
    .unwrap();
    assert_eq!(rig.backend.most_at_once.get(), 2);
    let mut cpus_of_first_cell = BTreeSet::new();
    for (cell, lane) in rig.backend.orders.take() {
        if cell == 0 {
            cpus_of_first_cell.insert(lane.cpus.unwrap());
        }
    }
    assert_eq!(
        cpus_of_first_cell,
        [vec![0, 1, 2, 3], vec![4, 5, 6, 7]].into()
    );
}
