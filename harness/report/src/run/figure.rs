//! A chart with its caption.

use serde::Serialize;

use crate::chart::Chart;
use crate::table::Entry;

#[derive(Serialize)]
pub(crate) struct Figure {
    pub(super) caption: Entry,
    /// Without one, the caption says why.
    pub(super) chart: Option<Chart>,
}
