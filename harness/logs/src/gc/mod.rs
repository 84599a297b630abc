//! HotSpot GC logs: the legacy format of JDK 8 and older, and the unified one of JDK 9 and later.

mod exit;
mod header;
mod heap;
mod jvm;
mod legacy;
mod lines;
mod log;
mod record;
mod rotation;
mod run;
mod shenandoah;
mod stamp;
mod text;
mod title;
mod unified;
mod zgc;

use std::io::BufRead;

use jvm::Jvm;
pub use log::*;
pub use rotation::rotation_key;
use run::Place;

pub use crate::scan::read_gc_logs as read_files;

/// Reads one stream, or the decompressed files of one rotated set in any order.
///
/// Gives one log for each JVM run, and none if the text holds no GC log. Damage is skipped and
/// named in [`GcLog::warnings`], as is any line over 1 MiB.
pub fn read(parts: Vec<Box<dyn BufRead + '_>>) -> Vec<GcLog> {
    let parts = rotation::in_time_order(parts);
    let is_set = parts.len() > 1;
    let mut jvms: Vec<Jvm> = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        let mut current = part.predecessor(&mut jvms).unwrap_or_else(|| {
            jvms.push(Jvm::default());
            jvms.len() - 1
        });
        let file = is_set.then_some(index + 1);
        lines::for_each(part.text, |line, text| {
            let place = Place { file, line };
            match text {
                Ok(text) => {
                    if let Some(next) = jvms[current].read_line(place, text) {
                        current = jvms.len();
                        jvms.push(*next);
                    }
                }
                Err(damage) => jvms[current].run.warn(place, damage),
            }
        });
    }
    jvm::into_logs(jvms)
}
