//! The JVM flags that a suggested scenario may carry.
//!
//! Only system properties and flags that are known to tune memory or GC pass, which keeps out
//! logging and agents.

use std::ops::RangeInclusive;

use gcbench_logs::secret::{REDACTED, holds_secret};
use gcbench_model::jvm_flags::name;

/// With the JDKs that have them, among 8, 11, 17 and 21.
const TUNING: [(RangeInclusive<u32>, &str); 6] = [
    (
        8..=21,
        "UnlockExperimentalVMOptions UnlockDiagnosticVMOptions InitialHeapSize NewSize MaxNewSize NewRatio \
         SurvivorRatio TargetSurvivorRatio MaxTenuringThreshold InitialTenuringThreshold MinHeapFreeRatio \
         MaxHeapFreeRatio MaxGCPauseMillis GCTimeRatio ParallelGCThreads ConcGCThreads ParallelRefProcEnabled \
         InitiatingHeapOccupancyPercent G1HeapRegionSize G1ReservePercent G1NewSizePercent G1MaxNewSizePercent \
         G1HeapWastePercent G1MixedGCCountTarget G1MixedGCLiveThresholdPercent G1RSetUpdatingPauseTimePercent \
         UseStringDeduplication UseCompressedOops ObjectAlignmentInBytes AlwaysPreTouch DisableExplicitGC \
         ExplicitGCInvokesConcurrent UseAdaptiveSizePolicy UseGCOverheadLimit UseDynamicNumberOfGCThreads ResizePLAB \
         MetaspaceSize MaxMetaspaceSize MaxDirectMemorySize ReservedCodeCacheSize SoftRefLRUPolicyMSPerMB \
         GCLockerRetryAllocationCount",
    ),
    (
        8..=11,
        "CMSInitiatingOccupancyFraction UseCMSInitiatingOccupancyOnly CMSParallelRemarkEnabled \
         CMSScavengeBeforeRemark CMSClassUnloadingEnabled",
    ),
    (11..=21, "G1UseAdaptiveIHOP"),
    (
        17..=21,
        "SoftMaxHeapSize G1PeriodicGCInterval ZAllocationSpikeTolerance ZCollectionInterval ZUncommit ZProactive",
    ),
    (17..=21, "ShenandoahGCHeuristics ShenandoahPacing"),
    (21..=21, "ZGenerational"),
];

pub(super) fn is_tuning(flag: &str, jdk: u32) -> bool {
    let is_plain = flag
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-+:=.".contains(c));
    let mut known = TUNING
        .iter()
        .filter(|(jdks, _)| jdks.contains(&jdk))
        .flat_map(|(_, names)| names.split(' '));
    let is_a_size = ["-Xms", "-Xmn", "-Xss"].contains(&name(flag));
    is_plain && (is_a_size || flag.starts_with("-XX:") && known.any(|known| known == name(flag)))
}

/// Whether the job could behave otherwise without `flag`, as without `-Duser.timezone=UTC`.
pub(super) fn is_the_jobs(flag: &str) -> bool {
    // Spark adds these itself, or they are for the logs of the job's own cluster.
    const NOT_THE_JOBS: [&str; 9] = [
        "-Dspark.driver.",
        "-Dspark.ui.",
        "-Dspark.yarn.",
        "-Djdk.reflect.",
        "-Dio.netty.",
        "-Djava.net.preferIPv6",
        "-Dlog4j",
        "-Djava.io.tmpdir",
        "-Dderby.conn",
    ];
    const OPENED_BY_SPARK: &str = "java.lang java.lang.invoke java.lang.reflect java.io java.net java.nio java.util \
                                   java.util.concurrent java.util.concurrent.atomic jdk.internal.ref sun.nio.ch sun.nio.cs \
                                   sun.security.action sun.util.calendar sun.security.krb5";
    let is_property =
        flag.starts_with("-D") && !NOT_THE_JOBS.iter().any(|start| flag.starts_with(start));
    let opened = flag
        .strip_prefix("--add-opens=")
        .or(flag.strip_prefix("--add-exports="));
    let package = opened.and_then(|opened| opened.split(['/', '=']).nth(1));
    let opens_more =
        package.is_some_and(|package| OPENED_BY_SPARK.split(' ').all(|known| known != package));
    let is_kept = is_property || opens_more || ["-ea", "-enableassertions"].contains(&flag);
    is_kept && !flag.contains(REDACTED) && !holds_secret(flag)
}
