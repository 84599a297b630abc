//! Finds lines and parses task events on a second thread, while the first reads the next bytes and
//! counts.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::mpsc::channel;

use super::schema::{Reason, TaskEnd, TaskInfo, TaskStart};
use super::task_parser;

/// Small enough to stay in the CPU's cache between the copy and the parse.
pub(super) const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_IN_FLIGHT: usize = 4;

#[expect(
    clippy::large_enum_variant,
    reason = "half of all events are the large one, so a box would only cost time"
)]
pub(super) enum TaskEvent {
    Start(TaskStart<'static>),
    End(TaskEnd<'static>),
}

#[derive(Default)]
pub(super) struct Chunk {
    pub(super) bytes: Vec<u8>,
    /// Where each newline is, and the task event before it if [`task_parser`] could read one. The
    /// first line may have begun in an earlier chunk, so it has none.
    pub(super) lines: Vec<(usize, Option<TaskEvent>)>,
}

impl Chunk {
    fn parse(&mut self) {
        let mut start = None;
        self.lines.clear();
        for end in memchr::memchr_iter(b'\n', &self.bytes) {
            self.lines.push((
                end,
                start.and_then(|start| task_event(self.bytes[start..end].trim_ascii_end())),
            ));
            start = Some(end + 1);
        }
    }
}

/// Hands `take` the text in order. What came before a read error is handed over before the error is
/// returned.
pub(super) fn read_chunks(
    mut text: impl Read,
    mut take: impl FnMut(&mut Chunk) -> io::Result<()>,
) -> io::Result<()> {
    std::thread::scope(|scope| {
        let (to_parser, unparsed) = channel::<Chunk>();
        let (to_reader, parsed) = channel();
        scope.spawn(move || {
            unparsed.into_iter().try_for_each(|mut chunk| {
                chunk.parse();
                to_reader.send(chunk).ok()
            })
        });
        let mut spare: Vec<Chunk> = std::iter::repeat_with(Chunk::default)
            .take(CHUNKS_IN_FLIGHT)
            .collect();
        let mut ending = None;
        loop {
            while let Some(mut chunk) = spare.pop_if(|_| ending.is_none()) {
                ending = fill(&mut text, &mut chunk.bytes);
                to_parser
                    .send(chunk)
                    .expect("the parser outlives its sender");
            }
            if let Some(ending) = ending.take_if(|_| spare.len() == CHUNKS_IN_FLIGHT) {
                return ending;
            }
            let mut chunk = parsed.recv().expect("the parser returns every chunk");
            take(&mut chunk)?;
            spare.push(chunk);
        }
    })
}

/// `None` while there may be more to read.
fn fill(text: &mut impl Read, bytes: &mut Vec<u8>) -> Option<io::Result<()>> {
    // Unlike `read_to_end`, this does not zero a buffer that is used again.
    bytes.resize(CHUNK_BYTES, 0);
    let mut filled = 0;
    while filled < CHUNK_BYTES {
        match text.read(&mut bytes[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            ending @ (Ok(0) | Err(_)) => {
                bytes.truncate(filled);
                return Some(ending.map(drop));
            }
            Ok(count) => filled += count,
        }
    }
    None
}

fn task_event(line: &[u8]) -> Option<TaskEvent> {
    let owned = |info: TaskInfo| TaskInfo {
        id: info.id,
        index: info.index,
        attempt: info.attempt,
        partition: info.partition,
        launched_at_ms: info.launched_at_ms,
        executor: Cow::Owned(info.executor.into_owned()),
        speculative: info.speculative,
        finished_at_ms: info.finished_at_ms,
    };
    match task_parser::event_name(line)? {
        b"SparkListenerTaskStart" => {
            let TaskStart {
                stage_id,
                stage_attempt,
                info,
            } = task_parser::task_start(line)?;
            Some(TaskEvent::Start(TaskStart {
                stage_id,
                stage_attempt,
                info: owned(info),
            }))
        }
        b"SparkListenerTaskEnd" => {
            let TaskEnd {
                stage_id,
                stage_attempt,
                reason,
                info,
                peaks,
                metrics,
            } = task_parser::task_end(line)?;
            let Reason {
                kind,
                class,
                stack_trace,
            } = reason;
            let reason = Reason {
                kind: Cow::Owned(kind.into_owned()),
                class,
                stack_trace,
            };
            Some(TaskEvent::End(TaskEnd {
                stage_id,
                stage_attempt,
                reason,
                info: owned(info),
                peaks,
                metrics,
            }))
        }
        _ => None,
    }
}
