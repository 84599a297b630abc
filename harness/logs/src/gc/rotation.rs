//! Which files form a rotated set, in what order, and which JVM wrote each.

use std::io::{self, BufRead, Cursor, Read};

use super::header::{self, Fact};
use super::jvm::Jvm;
use super::run::CLOCK_SHIFT_MS;
use super::stamp::Stamp;
use super::warning::Warning;
use super::{legacy, lines, unified};

/// How much of each file is read to place it.
const HEAD_BYTES: u64 = 256 << 10;
/// Two files that agree this closely on when their JVM started are from the same one.
const SAME_START_MS: f64 = 20.0;
const COMPRESSED: &[&str] = &[".gz", ".zst", ".zstd", ".lz4", ".lzf", ".snappy", ".zip"];

/// The name that all files of one rotated set share: `gc.log` for `gc.log.3.gz` and
/// `gc.log.2.current`.
pub fn rotation_key(file_name: &str) -> String {
    let name = COMPRESSED
        .iter()
        .find_map(|suffix| file_name.strip_suffix(suffix))
        .unwrap_or(file_name);
    let name = name.strip_suffix(".current").unwrap_or(name);
    match name.rsplit_once('.') {
        // HotSpot keeps at most 1000 files, so a longer number is a process id or a date.
        Some((stem, index))
            if (1..=3).contains(&index.len())
                && index.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            stem
        }
        _ => name,
    }
    .to_owned()
}

/// What the first lines of a file say.
#[derive(Default)]
struct Head {
    stamp: Option<Stamp>,
    first_id: Option<u64>,
    highest_id: Option<u64>,
    /// A unified log has its header only in the first file.
    begins_run: bool,
    has_banner: bool,
}

impl Head {
    fn of(text: &[u8]) -> Self {
        let mut head = Self::default();
        lines::for_each(text, |_, line| {
            let Ok(line) = line else { return };
            let (decorators, message) = unified::split(line).unwrap_or((b"", line));
            if head.stamp.is_none() {
                let stamp = Stamp::from_decorators(decorators);
                head.stamp = (stamp != Stamp::default())
                    .then_some(stamp)
                    .or_else(|| legacy::first_stamp(line));
            }
            if let Some((id, _)) = unified::gc_id(message) {
                head.first_id.get_or_insert(id);
                head.highest_id = head.highest_id.max(Some(id));
            } else if head.first_id.is_none() {
                head.begins_run |= matches!(
                    Fact::parse(message.trim_ascii_end()),
                    Some(Fact::Collector(_))
                );
                head.has_banner |= header::banner(line).is_some();
            }
        });
        head
    }

    fn order(&self) -> impl Ord + use<> {
        let time_ms = self
            .stamp
            .and_then(|stamp| stamp.epoch_ms.or(stamp.uptime_ms));
        let or_last = |figure: Option<u64>| figure.unwrap_or(u64::MAX);
        (
            or_last(time_ms.map(|ms| ms as u64)),
            !self.begins_run,
            or_last(self.first_id),
            or_last(self.highest_id),
        )
    }

    fn skips_ids(&self, jvm: &Jvm) -> bool {
        let next_id = jvm.unified.highest_id.map_or(0, |id| id.saturating_add(1));
        // A pause that holds another is logged after it.
        self.first_id
            .is_some_and(|id| id > next_id.saturating_add(1))
    }

    /// How long after the last line of `jvm` this file begins, if that JVM can have written it.
    fn gap_ms(&self, jvm: &Jvm) -> Option<f64> {
        let clock = &jvm.run.clock;
        let stamp = self.stamp.unwrap_or_default();
        let gap_ms = clock
            .at_ms(stamp)
            .zip(clock.last_at_ms)
            .map_or(0.0, |(first, last)| first - last);
        let shift_ms = stamp
            .offset_ms()
            .zip(clock.latest_offset_ms)
            .map(|(new, old)| (new - old).abs());
        if self.begins_run
            || gap_ms < -CLOCK_SHIFT_MS
            || shift_ms.is_some_and(|shift_ms| shift_ms > CLOCK_SHIFT_MS)
        {
            return None;
        }
        let follows = if self.has_banner {
            jvm.legacy.rotating
        } else {
            !self.skips_ids(jvm)
                && self
                    .highest_id
                    .is_none_or(|id| Some(id) >= jvm.unified.highest_id)
        };
        let same_start =
            shift_ms.is_some_and(|shift_ms| shift_ms <= SAME_START_MS) && gap_ms >= -SAME_START_MS;
        (follows || same_start).then_some(gap_ms.abs())
    }
}

pub(super) struct Part<'a> {
    head: Head,
    pub(super) text: Box<dyn BufRead + 'a>,
}

impl Part<'_> {
    /// The index of the JVM whose log goes on in this file.
    pub(super) fn predecessor(&self, jvms: &mut [Jvm]) -> Option<usize> {
        for jvm in jvms.iter_mut() {
            jvm.unified.catch_up(&mut jvm.run);
        }
        let gaps = jvms
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(at, jvm)| Some((at, self.head.gap_ms(jvm)?)));
        let (at, _) = gaps.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let jvm = &mut jvms[at];
        if self.head.skips_ids(jvm) {
            let place = jvm.run.place;
            jvm.run.warn(Warning::MissingRotatedFile { place });
        }
        jvm.legacy.rotating |= self.head.has_banner;
        Some(at)
    }
}

pub(super) fn in_time_order<'a>(texts: Vec<Box<dyn BufRead + 'a>>) -> Vec<Part<'a>> {
    if texts.len() == 1 {
        return texts
            .into_iter()
            .map(|text| Part {
                head: Head::default(),
                text,
            })
            .collect();
    }
    let mut parts: Vec<_> = texts.into_iter().map(peek).collect();
    parts.sort_by_key(|part| part.head.order());
    parts
}

fn peek<'a>(mut text: Box<dyn BufRead + 'a>) -> Part<'a> {
    let mut start = Vec::new();
    if let Err(error) = text.by_ref().take(HEAD_BYTES).read_to_end(&mut start) {
        text = Box::new(io::BufReader::new(Failed(Some(error))));
    }
    Part {
        head: Head::of(&start),
        text: Box::new(Cursor::new(start).chain(text)),
    }
}

/// Holds an error back until the text before it has been read.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
