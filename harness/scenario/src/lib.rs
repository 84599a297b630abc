//! Turns scenario files and `spark-submit` lines into plans. Does no I/O: the caller passes in the
//! text, and functions that answer for the file system.
//!
//! `plan.rs` is the place to start. A `spark-submit` line first becomes a scenario, in `ab`.

mod ab;
mod answers;
mod assign;
mod axis;
pub mod baseline;
mod bind;
mod claims;
mod collector_study;
mod condition;
mod document;
mod error;
pub mod fit;
mod java_options;
mod layers;
mod limits;
mod margin;
mod mask;
mod matrix;
pub mod named_paths;
mod names;
mod parts;
mod plan;
mod problem;
pub mod production;
mod python;
mod request;
mod requirement;
mod resolve;
#[cfg(test)]
mod schema;
mod search;
mod sides;
mod site;
mod site_layer;
mod spark_keys;
mod text;
mod value;
mod variable;
mod warning;
pub mod workload;

pub use self::ab::{Ab, Changes, Command, Comparison, Draft, Launch, asks_for_dynamic_allocation};
pub use self::condition::requirement;
pub use self::error::ScenarioError;
pub use self::limits::{MAX_CELLS, MAX_FILE_BYTES};
pub use self::margin::tolerance;
pub use self::named_paths::Files;
pub use self::plan::{Planned, plan};
pub use self::request::Request;
pub use self::requirement::Requirement;
pub use self::search::{Candidates, plan_search};
pub use self::text::quoted;
pub use self::warning::{Note, Warning};
