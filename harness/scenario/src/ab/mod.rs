//! Turns a `spark-submit` line and two groups of settings into the scenario that compares them.

mod builds;
mod copies;
mod draft;
mod fields;
mod group;
mod launch;
mod on_a_cluster;
mod operator_pod;
mod own_python;
mod python_line;
mod sources;
mod spark_application;
mod submit_line;
mod writer;

pub(crate) use self::builds::shared_part_of_build;
pub use self::draft::{Ab, Draft};
pub use self::launch::{Changes, Command, Launch};
pub use self::on_a_cluster::asks_for_dynamic_allocation;
pub use self::writer::Comparison;
