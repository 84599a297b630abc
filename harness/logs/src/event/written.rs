//! The folders that an application's SQL queries wrote to, from their plans.

use std::collections::BTreeSet;

use memchr::memmem;

/// The node's description goes on with its folder, and then with a comma.
const MARKER: &[u8] = br#""simpleString":"Execute InsertIntoHadoopFsRelationCommand "#;
const MAX_PATH_BYTES: usize = 4096;
const MAX_FOLDERS: usize = 100;

/// Plans are too large to parse, so this looks only behind the marker.
pub(super) fn note(plan: &[u8], folders: &mut BTreeSet<String>) {
    for at in memmem::find_iter(plan, MARKER) {
        let start = at + MARKER.len();
        let rest = &plan[start..plan.len().min(start + MAX_PATH_BYTES)];
        let Some(end) = memmem::find(rest, b", ") else {
            continue;
        };
        let in_quotes = [b"\"", &rest[..end], b"\""].concat();
        if folders.len() < MAX_FOLDERS {
            folders.extend(serde_json::from_slice::<String>(&in_quotes));
        }
    }
}
