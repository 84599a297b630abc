use std::time::Duration;

use super::rig::Rig;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::request::Request;

/// Each round takes 19 s, and none decides the claim.
fn run_within(budget_s: u64) -> (Rig, Result<()>) {
    let mut rig = Rig::claiming(10_000, 9000);
    rig.backend.noise = 0.01;
    let budget = Some(Duration::from_secs(budget_s));
    let ended = rig.run_with(&Request {
        budget,
        ..rig.request()
    });
    (rig, ended)
}

#[test]
fn the_last_round_that_fits_is_marked_before_it_starts() {
    let (rig, ended) = run_within(90);
    ended.unwrap();
    assert!(rig.backend.elapsed() < Duration::from_secs(90));
    assert_eq!(rig.finished().len(), 8);
    for trial in rig.stored().trials() {
        assert_eq!(trial.in_last_round, trial.round == 4);
    }
}

#[test]
fn a_budget_that_no_machine_could_keep_is_refused_before_anything_starts() {
    let (rig, ended) = run_within(10);
    assert!(matches!(ended, Err(Error::Budget(_))));
    assert_eq!((rig.backend.prepared.get(), rig.out().exists()), (0, false));
}

#[test]
fn a_budget_that_proves_too_short_names_one_that_is_enough() {
    let (rig, ended) = run_within(40);
    let message = ended.unwrap_err().to_string();
    assert!(
        message.ends_with("They need about --budget 65s"),
        "{message}"
    );
    assert_eq!(rig.finished().len(), 2);
    run_within(65).1.unwrap();
}
