use std::fs;

use gcbench_model::method::Look;

use super::fake::Fault;
use super::fixture::Fixture;
use crate::error::Error;
use crate::request::Request;

fn noisy() -> Fixture {
    let mut fixture = Fixture::claiming(10_000, 8000);
    fixture.backend.noise = 0.03;
    fixture
}

fn interrupted_in_trial(count: usize) -> Fixture {
    let mut fixture = noisy();
    fixture.backend.faults_at.insert(count, Fault::CtrlC);
    assert!(matches!(fixture.run(), Err(Error::Interrupted)));
    fixture
}

#[test]
fn a_run_that_is_interrupted_in_any_trial_goes_on_as_if_it_never_was() {
    let whole = noisy();
    whole.run().unwrap();
    assert!(whole.finished().len() > 6, "the stopping rule has a say");
    for count in 1..=whole.finished().len() {
        let fixture = interrupted_in_trial(count);
        assert_eq!(
            (fixture.finished().len(), fixture.backend.stopped.get()),
            (count - 1, 1)
        );
        fixture.resume().unwrap();
        assert_eq!(
            (fixture.finished(), fixture.verdict()),
            (whole.finished(), whole.verdict())
        );
        let folders = fs::read_dir(fixture.out().join("trials")).unwrap().count();
        assert_eq!(
            folders,
            whole.finished().len(),
            "the trial that was cut off is gone"
        );
    }
}

#[test]
fn resuming_a_complete_run_starts_nothing() {
    let fixture = noisy();
    fixture.run().unwrap();
    fixture.resume().unwrap();
    assert_eq!(fixture.backend.prepared.get(), 1);
}

#[test]
fn a_resumed_run_follows_its_stored_method() {
    let fixture = interrupted_in_trial(3);
    let mut run = fixture.stored().run().clone();
    run.method.looks = vec![Look::late(13, 0.95)];
    run.method.extended_looks = run.method.looks.clone();
    fs::write(
        fixture.out().join("run.json"),
        serde_json::to_string(&run).unwrap(),
    )
    .unwrap();
    fixture.resume().unwrap();
    assert_eq!(fixture.finished().len(), 26);
}

#[test]
fn another_job_or_seed_cannot_go_on_with_a_run() {
    let fixture = interrupted_in_trial(3);
    let reseeded = fixture.run_with(&Request {
        resume: true,
        seed: Some(8),
        ..fixture.request()
    });
    assert!(
        reseeded
            .unwrap_err()
            .to_string()
            .contains("it had --seed 7")
    );
    fs::write(fixture.folder.path().join("job.py"), "print(2)").unwrap();
    assert!(
        fixture
            .resume()
            .unwrap_err()
            .to_string()
            .contains("job.py has changed")
    );
    assert_eq!(fixture.finished().len(), 2);
}

#[test]
fn a_run_without_its_logs_cannot_go_on() {
    let fixture = interrupted_in_trial(3);
    fixture.stored().drop_logs().unwrap();
    assert!(
        fixture
            .resume()
            .unwrap_err()
            .to_string()
            .ends_with("its raw logs were dropped")
    );
}

#[test]
fn a_damaged_trial_is_run_again_and_its_folder_stays() {
    let fixture = interrupted_in_trial(3);
    let damaged = fixture.stored().trial_path(2).join("trial.json");
    fs::write(&damaged, "{").unwrap();
    fixture.resume().unwrap();
    assert_eq!(fixture.finished()[1].0, 1, "the first round is whole again");
    assert_eq!(fs::read_to_string(damaged).unwrap(), "{");
}
