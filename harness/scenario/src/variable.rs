//! Which environment variables a job may be given.

use crate::problem::{Place, Problem};
use crate::text::quoted;

const SET_BY_GCBENCH: [&str; 6] = [
    "PATH",
    "JAVA_HOME",
    "SPARK_HOME",
    "SPARK_CONF_DIR",
    "PYSPARK_PYTHON",
    "PYSPARK_DRIVER_PYTHON",
];

pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn can_be_set(name: &str) -> bool {
    check(name, &Place::Nowhere).is_ok()
}

pub(crate) fn check(name: &str, place: &Place) -> Result<(), Problem> {
    if !is_name(name) {
        return Err(place.problem(format!("{} is not the name of a variable", quoted(name))));
    }
    if SET_BY_GCBENCH.contains(&name) {
        let problem = place.problem(format!("gcbench sets `{name}` itself"));
        return Err(problem.help("choose the runtime in [runtime]"));
    }
    Ok(())
}
