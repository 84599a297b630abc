use std::time::Duration;

use super::fixture::Fixture;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::request::Request;

/// Each round takes 19 s, and none decides the claim.
fn run_within(budget_s: u64) -> (Fixture, Result<()>) {
    let mut fixture = Fixture::claiming(10_000, 9000);
    fixture.backend.noise = 0.01;
    let budget = Some(Duration::from_secs(budget_s));
    let ended = fixture.run_with(&Request {
        budget,
        ..fixture.request()
    });
    (fixture, ended)
}

#[test]
fn the_last_round_that_fits_is_marked_before_it_starts() {
    let (fixture, ended) = run_within(90);
    ended.unwrap();
    assert!(fixture.backend.elapsed() < Duration::from_secs(90));
    assert_eq!(fixture.finished().len(), 8);
    for trial in fixture.stored().trials() {
        assert_eq!(trial.in_last_round, trial.round == 4);
    }
}

#[test]
fn a_budget_that_no_machine_could_keep_is_refused_before_anything_starts() {
    let (fixture, ended) = run_within(10);
    assert!(matches!(ended, Err(Error::Budget(_))));
    assert_eq!(
        (fixture.backend.prepared.get(), fixture.out().exists()),
        (0, false)
    );
}

#[test]
fn a_budget_that_proves_too_short_names_one_that_is_enough() {
    let (fixture, ended) = run_within(40);
    let message = ended.unwrap_err().to_string();
    assert!(
        message.ends_with("They need about --budget 65s"),
        "{message}"
    );
    assert_eq!(fixture.finished().len(), 2);
    run_within(65).1.unwrap();
}
