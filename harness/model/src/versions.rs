//! Which versions of Spark, Java and Python go together.

use std::ops::RangeInclusive;

/// The first two numbers of a version, of which the second may be missing.
fn numbers(version: &str) -> (u32, Option<u32>) {
    let mut numbers = version
        .split(|c: char| !c.is_ascii_digit())
        .map(|part| part.parse().ok());
    (
        numbers.next().flatten().unwrap_or(0),
        numbers.next().flatten(),
    )
}

/// 8 for `1.8.0_412`, and 17 for `17.0.15`.
pub fn java_release(version: &str) -> Option<u32> {
    match numbers(version) {
        (0, _) => None,
        (1, minor) => minor,
        (major, _) => Some(major),
    }
}

/// Those on which that Spark starts at all, which are more than it supports.
pub fn jdks_for(spark: &str) -> RangeInclusive<u32> {
    match numbers(spark) {
        (..=2, _) => 8..=8,
        // JDK 16 closed the modules, which Spark opens from 3.3.
        (3, Some(..=2)) => 8..=15,
        // JDK 21 changed the constructor of DirectByteBuffer that these call.
        (3, Some(3 | 4)) => 8..=20,
        // JDK 23 took away Subject.getSubject, which Hadoop calls before 3.4.3.
        (3, _) => 8..=22,
        (4, Some(..=1)) => 17..=22,
        _ => 17..=u32::MAX,
    }
}

/// Why the two cannot run together, if they cannot.
pub fn clash(spark: &str, jdk: u32) -> Option<String> {
    let jdks = jdks_for(spark);
    if jdk < *jdks.start() {
        Some(format!("Spark {spark} needs JDK {} or later", jdks.start()))
    } else {
        (jdk > *jdks.end()).then(|| {
            format!(
                "Spark {spark} needs JDK {} or earlier",
                newest_jdk(spark, jdk)
            )
        })
    }
}

/// The newest long-term release, up to `wanted`, that runs that Spark; or else the oldest.
pub fn newest_jdk(spark: &str, wanted: u32) -> u32 {
    let jdks = jdks_for(spark);
    [25, 21, 17, 11, 8]
        .into_iter()
        .find(|jdk| *jdk <= wanted && jdks.contains(jdk))
        .unwrap_or(*jdks.start())
}

/// What an older PySpark needs in place of the usual packages: it cannot pickle functions on Python
/// 3.11.
pub fn python_packages(spark: &str) -> &'static [&'static str] {
    match numbers(spark) {
        (..=2, _) => &["python 3.7.*", "pandas 1.*"],
        (3, Some(..=2)) => &["python 3.9.*", "pandas 1.*"],
        (3, Some(3)) => &["python 3.10.*", "pandas 1.*"],
        _ => &[],
    }
}

/// `3.5.5` of `spark-core_2.12-3.5.5.jar`.
pub fn of_core_jar(file_name: &str) -> Option<&str> {
    Some(
        file_name
            .strip_prefix("spark-core_")?
            .strip_suffix(".jar")?
            .split_once('-')?
            .1,
    )
}

/// `3.3` of `3.3.2-amzn-0`.
pub fn minor(spark: &str) -> Option<String> {
    match numbers(spark) {
        (major @ 1.., Some(minor)) => Some(format!("{major}.{minor}")),
        _ => None,
    }
}
