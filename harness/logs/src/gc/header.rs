//! What a JVM says about itself before its first collection.

use super::log::{Collector, GcLog};
use super::text::{after, contains, integer, size, size_after};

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
        let bytes = |label: &str| Some(size(value(label)?)?.0);
        match message.first()? {
            b'U' => Some(Self::Collector(match value("Using ")? {
                b"Serial" => Collector::Serial,
                b"Parallel" => Collector::Parallel,
                b"Concurrent Mark Sweep" => Collector::Cms,
                b"G1" => Collector::G1,
                b"The Z Garbage Collector" => Collector::Zgc,
                b"Shenandoah" => Collector::Shenandoah,
                _ => return None,
            })),
            b'I' if message == b"Initializing The Z Garbage Collector" => {
                Some(Self::ZgcInitializing)
            }
            b'I' => size_after(value("Initialize Shenandoah heap:")?, "min,").map(Self::MaxHeap),
            b'V' => {
                let (version, build) =
                    str::from_utf8(value("Version: ")?).ok()?.split_once(" (")?;
                (build == "release)" || build.ends_with("debug)"))
                    .then(|| Self::Version(version.to_owned()))
            }
            b'C' => {
                let (cpus, rest) = integer(after(value("CPUs: ")?, "total, ")?)?;
                rest.starts_with(b" available")
                    .then_some(Self::Cpus(cpus.try_into().ok()?))
            }
            b'M' => bytes("Max Capacity: ").map(Self::MaxHeap),
            b'R' => size_after(value("Regions: ")?, "x").map(Self::Region),
            b'H' => {
                if let Some(reservation) = value("Heap address: ") {
                    let (mib, rest) = integer(after(reservation, "size: ")?)?;
                    return rest
                        .starts_with(b" MB")
                        .then_some(Self::MaxHeap(mib.checked_mul(1 << 20)?));
                }
                let region = bytes("Heap Region Size: ").or_else(|| bytes("Heap region size: "));
                region
                    .map(Self::Region)
                    .or_else(|| bytes("Heap Max Capacity: ").map(Self::MaxHeap))
            }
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
    flags.split(|&byte| byte == b' ').filter_map(|flag| {
        let flag = flag.strip_prefix(b"-XX:")?;
        let number = |name: &str| Some(integer(flag.strip_prefix(name.as_bytes())?)?.0);
        match flag {
            b"+UseSerialGC" => Some(Fact::Collector(Collector::Serial)),
            b"+UseParallelGC" | b"+UseParallelOldGC" => Some(Fact::Collector(Collector::Parallel)),
            b"+UseConcMarkSweepGC" => Some(Fact::Collector(Collector::Cms)),
            b"+UseG1GC" => Some(Fact::Collector(Collector::G1)),
            b"+UseShenandoahGC" => Some(Fact::Collector(Collector::Shenandoah)),
            _ => (number("MaxHeapSize=").map(Fact::MaxHeap))
                .or_else(|| number("G1HeapRegionSize=").map(Fact::Region))
                .or_else(|| {
                    number("ActiveProcessorCount=")?
                        .try_into()
                        .ok()
                        .map(Fact::Cpus)
                }),
        }
    })
}
