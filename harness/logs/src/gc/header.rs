//! What a JVM says about itself before its first collection.

use super::log::{Collector, GcLog};
use super::text::{after, contains, integer, leading_size, size_after};

/// One line of a unified log's header.
pub(super) enum Fact {
    Collector(Collector),
    /// ZGC's first line, which comes well before it names itself as the collector.
    ZgcInitializing,
    Version(String),
    Cpus(u32),
    MaxHeap(u64),
    Region(u64),
}

impl Fact {
    pub(super) fn parse(message: &[u8]) -> Option<Self> {
        let value = |label: &str| message.strip_prefix(label.as_bytes());
        // Nearly all lines are no facts, and their first letter shows that soonest.
        match message.first()? {
            b'U' => collector_named(value("Using ")?).map(Self::Collector),
            b'I' if message == b"Initializing The Z Garbage Collector" => {
                Some(Self::ZgcInitializing)
            }
            b'I' => size_after(value("Initialize Shenandoah heap:")?, "min,").map(Self::MaxHeap),
            b'V' => version(value("Version: ")?).map(Self::Version),
            b'C' => available_cpus(value("CPUs: ")?).map(Self::Cpus),
            b'M' => leading_size(value("Max Capacity: ")?).map(Self::MaxHeap),
            b'R' => size_after(value("Regions: ")?, "x").map(Self::Region),
            b'H' => heap_fact(value("Heap ")?),
            _ => None,
        }
    }

    pub(super) fn apply(self, log: &mut GcLog) {
        match self {
            Self::Collector(collector) => log.collector = Some(collector),
            Self::ZgcInitializing => log.collector = Some(Collector::Zgc),
            Self::Version(version) => log.java_version = Some(version),
            Self::Cpus(cpus) => log.cpus = Some(cpus),
            Self::MaxHeap(bytes) => log.max_heap_bytes = Some(bytes),
            Self::Region(bytes) => log.region_bytes = Some(bytes),
        }
    }
}

fn collector_named(name: &[u8]) -> Option<Collector> {
    match name {
        b"Serial" => Some(Collector::Serial),
        b"Parallel" => Some(Collector::Parallel),
        b"Concurrent Mark Sweep" => Some(Collector::Cms),
        b"G1" => Some(Collector::G1),
        b"The Z Garbage Collector" => Some(Collector::Zgc),
        b"Shenandoah" => Some(Collector::Shenandoah),
        _ => None,
    }
}

/// Reads `17.0.15+6 (release)`.
fn version(text: &[u8]) -> Option<String> {
    let (version, build) = str::from_utf8(text).ok()?.split_once(" (")?;
    let is_hotspot_build = build == "release)" || build.ends_with("debug)");
    is_hotspot_build.then_some(version.to_owned())
}

/// Reads `8 total, 2 available`.
fn available_cpus(text: &[u8]) -> Option<u32> {
    let (cpus, rest) = integer(after(text, "total, ")?)?;
    rest.starts_with(b" available")
        .then_some(cpus.try_into().ok()?)
}

/// Reads what follows `Heap `.
fn heap_fact(text: &[u8]) -> Option<Fact> {
    if let Some(reservation) = text.strip_prefix(b"address: ") {
        let (mib, rest) = integer(after(reservation, "size: ")?)?;
        let bytes = mib.checked_mul(1 << 20)?;
        return rest.starts_with(b" MB").then_some(Fact::MaxHeap(bytes));
    }
    if let Some(figure) = text.strip_prefix(b"Max Capacity: ") {
        return leading_size(figure).map(Fact::MaxHeap);
    }
    let figure = text
        .strip_prefix(b"Region Size: ")
        .or(text.strip_prefix(b"region size: "))?;
    leading_size(figure).map(Fact::Region)
}

/// Reads the first line of a legacy log: `OpenJDK 64-Bit Server VM (25.412-b08) for linux-amd64 JRE
/// (1.8.0_412-b08), built`.
pub(super) fn banner(line: &[u8]) -> Option<Vec<Fact>> {
    if !(line.starts_with(b"OpenJDK ") || line.starts_with(b"Java HotSpot"))
        || !contains(line, ", built on")
    {
        return None;
    }
    // Some vendors put their own version first.
    let (versions, _) = str::from_utf8(after(line, "JRE ")?)
        .ok()?
        .split_once("), built on")?;
    Some(vec![Fact::Version(versions.rsplit_once('(')?.1.to_owned())])
}

/// Reads what follows `CommandLine flags:`.
pub(super) fn flags(flags: &[u8]) -> impl Iterator<Item = Fact> {
    flags.split(|&byte| byte == b' ').filter_map(flag)
}

fn flag(word: &[u8]) -> Option<Fact> {
    let flag = word.strip_prefix(b"-XX:")?;
    let collector = match flag {
        b"+UseSerialGC" => Collector::Serial,
        b"+UseParallelGC" | b"+UseParallelOldGC" => Collector::Parallel,
        b"+UseConcMarkSweepGC" => Collector::Cms,
        b"+UseG1GC" => Collector::G1,
        b"+UseShenandoahGC" => Collector::Shenandoah,
        _ => return numeric_flag(flag),
    };
    Some(Fact::Collector(collector))
}

fn numeric_flag(flag: &[u8]) -> Option<Fact> {
    let equals = memchr::memchr(b'=', flag)?;
    let (number, _) = integer(&flag[equals + 1..])?;
    match &flag[..equals] {
        b"MaxHeapSize" => Some(Fact::MaxHeap(number)),
        b"G1HeapRegionSize" => Some(Fact::Region(number)),
        b"ActiveProcessorCount" => Some(Fact::Cpus(number.try_into().ok()?)),
        _ => None,
    }
}
