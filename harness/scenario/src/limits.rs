//! How large a scenario may be, so that no file can fill the memory.

use gcbench_model::units::Unit;

use crate::problem::{Place, Problem};

/// The most cells in a matrix.
pub const MAX_CELLS: usize = 1000;
/// The size of the largest scenario file.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// The deepest nesting of tables and lists. Each part of a dotted key is a level.
pub(crate) const MAX_NESTING: usize = 32;
/// The longest key, with the names of the tables around it.
pub(crate) const MAX_KEY_BYTES: usize = 512;
/// The most that a scenario may expand to, in JSON, with settings repeated for each cell and claims
/// for each verdict.
const MAX_PLAN_BYTES: usize = 16 << 20;

/// The size of the cells and claims that have been made so far.
#[derive(Default)]
pub(crate) struct PlanSize {
    bytes: usize,
}

impl PlanSize {
    pub(crate) fn add(
        &mut self,
        part: &impl serde::Serialize,
        place: &Place,
    ) -> Result<(), Problem> {
        self.bytes += serde_json::to_vec(part).unwrap_or_default().len();
        if self.bytes <= MAX_PLAN_BYTES {
            return Ok(());
        }
        let limit = Unit::Bytes.show(MAX_PLAN_BYTES as f64);
        let message = format!("the scenario expands to more than {limit}");
        Err(place.problem(message).help("split it into several"))
    }
}
