//! A gate's checks as JUnit XML.

use std::time::Duration;

use gcbench_verdict::gate::{Check, Standing};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::check;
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
    for suite in suites {
        report.add_test_suite(test_suite(suite));
    }
    // Jenkins's schema allows this attribute on a suite, but not on the root.
    let on_the_root = format!(r#" skipped="{}""#, report.skipped);
    report
        .to_string()
        .expect("writing to a string cannot fail")
        .replacen(&on_the_root, "", 1)
}

fn test_suite(suite: &Suite) -> TestSuite {
    let mut tests = TestSuite::new(plain(&suite.scenario));
    tests.set_time(suite.elapsed);
    match &suite.checks {
        Ok(checks) => {
            for check in checks {
                let name = check::name(check);
                let reason = check::full_reason(&check.reason);
                tests.add_test_case(test_case(suite, &name, status(check.standing), &reason));
            }
        }
        Err(error) => {
            let status = TestCaseStatus::non_success(NonSuccessKind::Error);
            tests.add_test_case(test_case(suite, "run", status, error));
        }
    }
    tests
}

fn test_case(suite: &Suite, name: &str, mut status: TestCaseStatus, reason: &str) -> TestCase {
    status.set_message(plain(reason));
    let mut case = TestCase::new(plain(name), status);
    case.set_classname(plain(&suite.scenario));
    case.set_system_out(plain(reason));
    case
}

fn status(standing: Standing) -> TestCaseStatus {
    match standing {
        Standing::Passed => TestCaseStatus::success(),
        Standing::Undecided | Standing::Suspect => TestCaseStatus::skipped(),
        Standing::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
    }
}
