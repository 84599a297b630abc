use gcbench_model::progress::Notice;
use gcbench_model::trial::Outcome;

use super::fake::Fault;
use super::rig::Rig;
use crate::error::Error;

fn failing(faults: &[(usize, Fault)]) -> Rig {
    let mut rig = Rig::claiming(10_000, 5000);
    rig.backend.faults_at.extend(faults.iter().copied());
    rig
}

#[test]
fn a_failed_trial_is_data() {
    let mut rig = Rig::claiming(10_000, 5000);
    rig.backend.faults_of_cell.insert(1, Fault::OutOfMemory);
    rig.run().unwrap();
    for trial in rig.stored().trials() {
        assert_eq!(trial.outcome, [Outcome::Ok, Outcome::JavaOom][trial.cell]);
    }
    assert_eq!(rig.verdict(), "refuted");
}

#[test]
fn a_failure_that_is_not_the_cells_ends_the_run_and_is_not_recorded() {
    for (fault, said) in [
        (Fault::CannotStart, "the job could not start in the cell"),
        (Fault::Refused, "no room\nSpark's output is in"),
        (Fault::Death, "the back end has gone"),
    ] {
        let rig = failing(&[(2, fault)]);
        let Err(Error::Environment(message)) = rig.run() else {
            panic!("{fault:?} did not end the run");
        };
        assert!(message.starts_with(said), "{message}");
        assert_eq!((rig.finished().len(), rig.backend.stopped.get()), (1, 1));
    }
}

#[test]
fn a_stopped_write_frees_the_folder_only_if_no_trial_has_finished() {
    for (count, is_kept) in [(1, false), (2, true)] {
        let rig = failing(&[(count, Fault::StoppedWrite)]);
        assert!(matches!(rig.run(), Err(Error::StoppedWrite(_))));
        assert_eq!(rig.out().exists(), is_kept);
    }
}

#[test]
fn a_trial_during_which_the_machine_slept_is_run_again() {
    let rig = failing(&[(2, Fault::Sleep)]);
    rig.run().unwrap();
    assert_eq!(
        (rig.backend.orders.borrow().len(), rig.finished().len()),
        (7, 6)
    );
    assert_eq!(*rig.notices.lock().unwrap(), [Notice::ClockJumped]);
}

#[test]
fn a_clock_that_keeps_jumping_ends_the_run() {
    let rig = failing(&[(2, Fault::Sleep), (3, Fault::Sleep), (4, Fault::Sleep)]);
    assert!(rig.run().unwrap_err().to_string().contains("keeps jumping"));
    assert_eq!(rig.finished().len(), 1);
}
