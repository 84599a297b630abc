//! A gate's checks as JUnit XML.

use std::time::Duration;

use gcbench_verdict::gate::{Check, Standing};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::text::plain;

/// One scenario of a gate.
pub struct Suite {
    pub scenario: String,
    pub elapsed: Duration,
    /// Or why it did not run to its end.
    pub checks: Result<Vec<Check>, String>,
}

/// Only a failure that fresh trials have repeated is one here. An undecided claim is skipped.
pub fn junit(suites: &[Suite]) -> String {
    let mut report = Report::new("gcbench");
    for Suite {
        scenario,
        elapsed,
        checks,
    } in suites
    {
        let case = |name: &str, mut status: TestCaseStatus, reason: &str| {
            status.set_message(plain(reason));
            let mut case = TestCase::new(plain(name), status);
            case.set_classname(plain(scenario))
                .set_system_out(plain(reason));
            case
        };
        let mut suite = TestSuite::new(plain(scenario));
        suite.set_time(*elapsed);
        match checks {
            Ok(checks) => suite.add_test_cases(
                checks
                    .iter()
                    .map(|it| case(&it.name, status(it.standing), &it.reason)),
            ),
            Err(error) => suite.add_test_case(case(
                "run",
                TestCaseStatus::non_success(NonSuccessKind::Error),
                error,
            )),
        };
        report.add_test_suite(suite);
    }
    // Jenkins's schema allows this attribute on a suite, but not on the root.
    let on_the_root = format!(r#" skipped="{}""#, report.skipped);
    report
        .to_string()
        .expect("writing to a string cannot fail")
        .replacen(&on_the_root, "", 1)
}

fn status(standing: Standing) -> TestCaseStatus {
    match standing {
        Standing::Passed => TestCaseStatus::success(),
        Standing::Undecided | Standing::Suspect => TestCaseStatus::skipped(),
        Standing::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
    }
}
