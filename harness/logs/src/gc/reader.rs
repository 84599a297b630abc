//! Hands each line of a log's files to the JVM that wrote it.

use std::io::BufRead;

use super::jvm::{self, Jvm};
use super::lines::{self, Damage, MAX_LINE_BYTES};
use super::log::GcLog;
use super::rotation;
use super::warning::{Place, Warning};

/// Reads one stream, or the decompressed files of one rotated set in any order.
///
/// Gives one log for each JVM run, and none if the text holds no GC log. Damage is skipped and
/// named in [`GcLog::warnings`], as is any line over 1 MiB.
pub fn read(parts: Vec<Box<dyn BufRead + '_>>) -> Vec<GcLog> {
    let parts = rotation::in_time_order(parts);
    let is_set = parts.len() > 1;
    let mut jvms: Vec<Jvm> = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        let mut current = match part.predecessor(&mut jvms) {
            Some(predecessor) => predecessor,
            None => {
                jvms.push(Jvm::default());
                jvms.len() - 1
            }
        };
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
                Err(damage) => jvms[current].run.warn(warning_of(damage, place)),
            }
        });
    }
    jvm::into_logs(jvms)
}

fn warning_of(damage: Damage, place: Place) -> Warning {
    match damage {
        Damage::LongLine => Warning::LongLine {
            place,
            limit_bytes: MAX_LINE_BYTES,
        },
        Damage::Unreadable(error) => Warning::ReadingStopped {
            place,
            cause: error.to_string(),
        },
    }
}
