//! The tables that come from a run's raw logs.

use gcbench_model::units::Unit;
use gcbench_verdict::summary::{CellDetail, StageAggregate, Summary};

use super::tables::cell_name;
use crate::table::{Entry, Table};
use crate::text::{counted, pause_kind};

/// For each cell. A user's job may have thousands.
const STAGES_SHOWN: usize = 10;

pub(super) fn pauses(summary: &Summary, details: &[CellDetail]) -> Option<Table> {
    let mut rows = Vec::new();
    for detail in details {
        for pause in &detail.pauses {
            rows.push(vec![
                cell_name(summary, &detail.cell_name),
                Entry::text(pause_kind(pause.kind)),
                Entry::figure(Unit::Count.show(pause.count)),
                Entry::figure(Unit::Millis.show(pause.total_ms)),
                Entry::figure(Unit::Millis.show(pause.max_ms)),
            ]);
        }
    }
    table(&["Cell", "Kind", "Count", "Total", "Longest"], rows)
}

pub(super) fn stages(summary: &Summary, details: &[CellDetail]) -> Option<Table> {
    let headings = [
        "Cell",
        "Stage",
        "Wall time",
        "Task time",
        "GC time",
        "Spill",
    ];
    let mut rows = Vec::new();
    for detail in details {
        let cell = cell_name(summary, &detail.cell_name);
        for stage in longest_stages(detail) {
            rows.push(vec![
                cell.clone(),
                Entry::text(format!("{}: {}", stage.stage_id, stage.name)),
                Entry::figure(Unit::Millis.show(stage.wall_ms)),
                Entry::figure(Unit::Millis.show(stage.task_ms)),
                Entry::figure(Unit::Millis.show(stage.gc_ms)),
                Entry::figure(Unit::Bytes.show(stage.spilled_bytes)),
            ]);
        }
        if detail.stages.len() > STAGES_SHOWN {
            let left_out = counted(detail.stages.len() - STAGES_SHOWN, "shorter stage");
            let mut row = vec![cell, Entry::text(format!("and {left_out}"))];
            row.resize(headings.len(), Entry::figure(""));
            rows.push(row);
        }
    }
    table(&headings, rows)
}

/// In the order of their ids.
fn longest_stages(detail: &CellDetail) -> Vec<&StageAggregate> {
    let mut stages = Vec::from_iter(&detail.stages);
    stages.sort_by(|a, b| b.wall_ms.total_cmp(&a.wall_ms));
    stages.truncate(STAGES_SHOWN);
    stages.sort_by_key(|stage| stage.stage_id);
    stages
}

fn table(headings: &[&str], rows: Vec<Vec<Entry>>) -> Option<Table> {
    if rows.is_empty() {
        None
    } else {
        Some(Table::of_known(headings, rows))
    }
}
