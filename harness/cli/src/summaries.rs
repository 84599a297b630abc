//! Reads the summaries that runs have stored.

use std::path::Path;

use gcbench_store::{Collection, Member, RunFolder};
use gcbench_verdict::summary::{FiledSummary, Summary};

use crate::failure::{Failure, Result};

/// The summary in the folder `path`, which needs to hold nothing else.
pub(crate) fn of_run(path: &Path) -> Result<Option<Summary>> {
    Ok(RunFolder::stored_summary(path)?)
}

/// Those of all runs below `folder`, sorted by their folders.
pub(crate) fn inside(folder: &Path) -> Result<Vec<FiledSummary>> {
    let mut runs = Vec::new();
    for member in Collection::at(folder).members()? {
        require_known_claims(&member)?;
        runs.push(FiledSummary {
            folder: member.folder,
            notes: member.notes,
            summary: member.summary,
        });
    }
    Ok(runs)
}

/// A note on a misspelt claim would be left out of the report without a word.
fn require_known_claims(member: &Member<Summary>) -> Result<()> {
    for id in member.notes.keys() {
        if member.summary.claims.iter().all(|claim| claim.id != *id) {
            let file = member.notes_file.display();
            let message = format!("cannot read {file}: the run has no claim `{id}`");
            return Err(Failure::bad_input(message));
        }
    }
    Ok(())
}
