use std::collections::BTreeSet;

use super::fixture::Fixture;
use crate::request::Request;

#[test]
fn a_clear_claim_stops_at_the_first_look() {
    for (candidate_ms, verdict) in [(5000, "confirmed"), (20_000, "refuted")] {
        let fixture = Fixture::claiming(10_000, candidate_ms);
        fixture.run().unwrap();
        assert_eq!(fixture.verdict(), verdict);
        let rounds: Vec<u32> = fixture.finished().iter().map(|(round, _)| *round).collect();
        assert_eq!(rounds, [1, 1, 2, 2, 3, 3]);
        assert_eq!(
            (
                fixture.backend.prepared.get(),
                fixture.backend.stopped.get()
            ),
            (1, 1)
        );
    }
}

#[test]
fn a_claim_in_the_noise_goes_on_and_still_ends() {
    let mut fixture = Fixture::claiming(10_000, 9000);
    fixture.backend.noise = 0.1;
    fixture.run().unwrap();
    assert_eq!(fixture.verdict(), "inconclusive");
    let most_trials = 2 * fixture.stored().run().method.most_rounds() as usize;
    assert!(
        (7..=most_trials).contains(&fixture.finished().len()),
        "{:?}",
        fixture.finished()
    );
}

#[test]
fn a_given_number_of_rounds_is_run_whatever_the_results() {
    let fixture = Fixture::claiming(10_000, 5000);
    fixture
        .run_with(&Request {
            rounds: Some(7),
            ..fixture.request()
        })
        .unwrap();
    assert_eq!(fixture.finished().len(), 14);
}

#[test]
fn lanes_work_at_once_and_no_cell_keeps_its_cpus() {
    let fixture = Fixture::claiming(10_000, 5000);
    fixture
        .run_with(&Request {
            jobs: Some(2),
            ..fixture.request()
        })
        .unwrap();
    assert_eq!(fixture.backend.most_at_once.get(), 2);
    let mut cpus_of_first_cell = BTreeSet::new();
    for (cell, lane) in fixture.backend.orders.take() {
        if cell == 0 {
            cpus_of_first_cell.insert(lane.cpus.unwrap());
        }
    }
    assert_eq!(
        cpus_of_first_cell,
        [vec![0, 1, 2, 3], vec![4, 5, 6, 7]].into()
    );
}
