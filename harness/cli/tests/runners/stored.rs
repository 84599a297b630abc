//! A run that an earlier release left unfinished goes on.

use crate::session::Session;
use crate::support::contents;

#[test]
#[ignore = "slow"]
fn a_run_of_format_1_that_was_cut_off_resumes() {
    let Some(session) = Session::on("docker") else {
        return;
    };
    session.unpack("cut-off");
    // A run goes on only on its own machine and runtime, so the fixture is given this one's.
    let tiny = "caching --set cache=objects --set params.scale=0.001 --rounds 1 --out here";
    session.measure(tiny).exits(0);
    let (mut run, mut here) = (
        session.json("cut-off/run.json"),
        session.json("here/run.json"),
    );
    for part in ["machine", "runtimes"] {
        run[part] = here[part].take();
    }
    session.write("cut-off/run.json", run.to_string());
    let last_finished = session.path("cut-off/trials/0004");
    let before = contents(&last_finished);

    session
        .measure("caching --out cut-off --resume")
        .exits(0)
        .says("Resuming caching");
    let summary = session.json("cut-off/summary.json");
    assert_eq!(summary["complete"], true);
    assert_eq!(summary["claims"][0]["verdict"], "confirmed");
    assert!(contents(&last_finished) == before);
}
