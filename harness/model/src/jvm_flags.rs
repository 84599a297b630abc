//! JVM flags: how Spark splits them, how they choose a collector, and which of them a trial cannot
//! take as they are.

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;

pub const EXECUTOR_OPTIONS: &str = "spark.executor.extraJavaOptions";
pub const EXECUTOR_DEFAULT_OPTIONS: &str = "spark.executor.defaultJavaOptions";
pub const DRIVER_OPTIONS: &str = "spark.driver.extraJavaOptions";
pub const DRIVER_DEFAULT_OPTIONS: &str = "spark.driver.defaultJavaOptions";

/// Without it, G1 keeps to `InitiatingHeapOccupancyPercent` only until it has figures of its own.
pub const FIXED_IHOP: &str = "-XX:-G1UseAdaptiveIHOP";
const UNLOCK: &str = "-XX:+UnlockExperimentalVMOptions";
/// Each goes with one collector, and stops the JVM under any other.
const COMPANIONS: [(&str, Collector); 2] = [
    ("-XX:+UseParNewGC", Collector::Cms),
    ("-XX:+UseParallelOldGC", Collector::Parallel),
];

/// gcbench's own GC log takes their place. Without their file, the last three would print into the
/// job's output.
const OF_THE_OLD_GC_LOG: [&str; 7] = [
    "-Xloggc",
    "UseGCLogFileRotation",
    "NumberOfGCLogFiles",
    "GCLogFileSize",
    "-verbose",
    "PrintGC",
    "PrintGCDetails",
];
/// These name a place to write to.
const NAMING_A_PLACE: [&str; 7] = [
    "HeapDumpPath",
    "ErrorFile",
    "LogFile",
    "StartFlightRecording",
    "FlightRecorderOptions",
    "ArchiveClassesAtExit",
    "-Djava.io.tmpdir",
];
const AGENTS: [&str; 4] = [
    "-javaagent:",
    "-agentpath:",
    "-agentlib:",
    "-Dcom.sun.management.jmxremote",
];
/// What YARN fills in when it starts a container.
const PLACEHOLDERS: [&str; 3] = ["<LOG_DIR>", "{{PWD}}", "$PWD"];

/// Splits as Spark's `splitCommandString` does: a backslash escapes only inside double quotes.
/// `None` for an open quote.
pub fn split(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '\\') => word.get_or_insert_default().push(chars.next()?),
            (None, '"' | '\'') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, _) if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// Words as Spark reads them or, if a quote is left open, as white space parts them.
pub fn words(text: &str) -> Vec<String> {
    split(text).unwrap_or_else(|| text.split_whitespace().map(str::to_owned).collect())
}

/// The flags in the property `name`.
pub fn listed(properties: &BTreeMap<String, String>, name: &str) -> Vec<String> {
    match properties.get(name) {
        Some(text) => words(text),
        None => Vec::new(),
    }
}

/// Joins options so that [`split`] gives them back.
pub fn join_java_options(options: &[String]) -> String {
    let mut words = Vec::new();
    for option in options {
        let is_plain = !option.is_empty()
            && !option.contains(char::is_whitespace)
            && !option.contains(['"', '\'', '\\']);
        if is_plain {
            words.push(option.clone());
        } else {
            let escaped = option.replace('\\', "\\\\").replace('"', "\\\"");
            words.push(format!("\"{escaped}\""));
        }
    }
    words.join(" ")
}

/// The flag without its value: `NewRatio` of `-XX:NewRatio=3`, `-Xms` of `-Xms1g`, `-Dzone` of
/// `-Dzone=UTC`.
pub fn name(flag: &str) -> &str {
    for start in ["-Xms", "-Xmn", "-Xss"] {
        if flag.starts_with(start) {
            return start;
        }
    }
    let flag = match flag.strip_prefix("-XX:") {
        Some(rest) => rest.trim_start_matches(['+', '-']),
        None => flag,
    };
    flag.split(['=', ':']).next().unwrap_or(flag)
}

/// Whether a later flag of the same [`name`] takes its place, as is not so for agents and logs.
pub fn holds_one_value(flag: &str) -> bool {
    ["-XX:", "-Xm", "-Xss", "-D"]
        .iter()
        .any(|start| flag.starts_with(start))
}

fn collector_flag(collector: Collector) -> &'static str {
    match collector {
        Collector::Serial => "-XX:+UseSerialGC",
        Collector::Parallel => "-XX:+UseParallelGC",
        Collector::Cms => "-XX:+UseConcMarkSweepGC",
        Collector::G1 => "-XX:+UseG1GC",
        Collector::Zgc => "-XX:+UseZGC",
        Collector::Shenandoah => "-XX:+UseShenandoahGC",
    }
}

/// The collector that a flag turns on or off.
pub fn collector_of(flag: &str) -> Option<Collector> {
    Some(match flag.strip_prefix("-XX:")?.strip_prefix(['+', '-'])? {
        "UseSerialGC" => Collector::Serial,
        "UseParallelGC" | "UseParallelOldGC" => Collector::Parallel,
        "UseConcMarkSweepGC" => Collector::Cms,
        "UseG1GC" => Collector::G1,
        "UseZGC" => Collector::Zgc,
        "UseShenandoahGC" => Collector::Shenandoah,
        _ => return None,
    })
}

/// The collector whose own flag this is, so that `jvm.collector` can take its place.
pub fn collector_selected_by(flag: &str) -> Option<Collector> {
    collector_of(flag).filter(|collector| collector_flag(*collector) == flag)
}

/// The collector that is turned on after all of `flags`.
pub fn chosen_collector(flags: &[String]) -> Option<Collector> {
    let mut chosen = None;
    for flag in flags {
        let Some(named) = collector_of(flag) else {
            continue;
        };
        if flag.starts_with("-XX:+") {
            chosen = Some(named);
        } else if chosen == Some(named) {
            chosen = None;
        }
    }
    chosen
}

/// What that JDK chooses on a server.
pub fn default_collector(jdk: u32) -> Collector {
    if jdk <= 8 {
        Collector::Parallel
    } else {
        Collector::G1
    }
}

/// `options`, after the flags that make `collector` the only one, though the JVM is given
/// `defaults` first.
pub fn with_collector(
    collector: Option<Collector>,
    options: &[String],
    defaults: &[String],
    jdk: Option<u32>,
) -> Vec<String> {
    let Some(collector) = collector else {
        return options.to_vec();
    };
    let mut flags = Vec::new();
    for flag in defaults {
        if turns_on_another(collector, flag) {
            flags.push(flag.replacen('+', "-", 1));
        }
    }
    // The JVM reads its flags in order, and refuses an experimental one that is not unlocked yet.
    let needs_unlocking = matches!(collector, Collector::Zgc | Collector::Shenandoah)
        && (jdk.is_some_and(|jdk| jdk < 15) || options.iter().any(|option| option == UNLOCK));
    if needs_unlocking {
        flags.push(UNLOCK.to_owned());
    }
    if chosen_collector(defaults) != Some(collector) {
        flags.push(collector_flag(collector).to_owned());
    }
    for option in options {
        let has_moved = needs_unlocking && option == UNLOCK;
        if !has_moved && !turns_on_another(collector, option) {
            flags.push(option.clone());
        }
    }
    flags
}

fn turns_on_another(collector: Collector, flag: &str) -> bool {
    for (companion, owner) in COMPANIONS {
        if flag == companion {
            return owner != collector;
        }
    }
    collector_selected_by(flag).is_some_and(|selected| selected != collector)
}

/// Where a trial's JVM runs.
#[derive(Debug, Clone, Copy)]
pub struct Placement<'a> {
    /// A folder of the trial's own, with its last slash, or else empty for the JVM's working
    /// folder.
    pub log_folder: &'a str,
    /// Whether it is started by the user's own cluster manager, on one of the hosts that the flags
    /// were written for.
    pub is_on_their_cluster: bool,
    pub is_guarded: bool,
    /// The flags in which the cells differ. Those are the experiment, and must work or be refused.
    pub tested: &'a [String],
}

/// `flags` without what would write into the user's folders, or work only on their cluster.
pub fn for_trial(flags: &[String], placement: Placement<'_>) -> Vec<String> {
    let mut kept = Vec::new();
    for (index, flag) in flags.iter().enumerate() {
        let log_file = format!("{}own-{index}.log", placement.log_folder);
        if let Some(moved) = with_log_file(flag, &log_file) {
            kept.push(moved);
        } else if is_kept(flag, placement) {
            kept.push(flag.clone());
        }
    }
    kept
}

fn is_kept(flag: &String, placement: Placement<'_>) -> bool {
    let name = name(flag);
    let is_old_gc_log =
        OF_THE_OLD_GC_LOG.contains(&name) && (name != "-verbose" || flag.ends_with(":gc"));
    if is_old_gc_log || placement.is_guarded && NAMING_A_PLACE.contains(&name) {
        return false;
    }
    let has_placeholder = PLACEHOLDERS.iter().any(|it| flag.contains(it));
    let is_agent = AGENTS.iter().any(|start| flag.starts_with(start));
    let needs_their_cluster = has_placeholder || is_agent && !placement.tested.contains(flag);
    placement.is_on_their_cluster || !needs_their_cluster
}

/// `-Xlog:WHAT:OUTPUT:REST` with another file. The logging itself stays, since it costs the real
/// job time too.
fn with_log_file(flag: &str, file: &str) -> Option<String> {
    let (what, rest) = flag.strip_prefix("-Xlog:")?.split_once(':')?;
    // A file's name is quoted if it holds a colon.
    let searched_from = rest.rfind('"').unwrap_or(0);
    let (output, after) = match rest[searched_from..].find(':') {
        Some(at) => rest.split_at(searched_from + at),
        None => (rest, ""),
    };
    if ["", "stdout", "stderr"].contains(&output) {
        return None;
    }
    Some(format!("-Xlog:{what}:file={file}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(collector: Collector, options: &str, defaults: &str, jdk: u32) -> String {
        with_collector(
            Some(collector),
            &words(options),
            &words(defaults),
            Some(jdk),
        )
        .join(" ")
    }

    #[test]
    fn a_collector_turns_off_the_one_of_the_default_options() {
        let defaults = "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC -Xss4m";
        assert_eq!(
            chosen(Collector::G1, "", defaults, 8),
            "-XX:-UseConcMarkSweepGC -XX:-UseParNewGC -XX:+UseG1GC"
        );
        assert_eq!(chosen(Collector::Cms, "-Xmn1g", defaults, 8), "-Xmn1g");
    }

    #[test]
    fn an_experimental_collector_is_unlocked_first() {
        let unlocked = format!("{UNLOCK} -XX:+UseZGC -Xms1g");
        assert_eq!(chosen(Collector::Zgc, "-Xms1g", "", 11), unlocked);
        assert_eq!(
            chosen(Collector::Zgc, &format!("-Xms1g {UNLOCK}"), "", 11),
            unlocked
        );
        assert_eq!(
            chosen(Collector::Zgc, "-Xms1g", "", 17),
            "-XX:+UseZGC -Xms1g"
        );
    }

    #[test]
    fn no_trial_writes_to_the_users_logs_and_only_their_cluster_gets_its_own_flags() {
        let flags = words(
            "-Xloggc:/logs/gc.log -verbose:gc -verbose:class -Xlog:gc*:file=<LOG_DIR>/gc:time \
             -Xlog:gc:/logs/a -Xlog:gc::time -XX:HeapDumpPath=/logs -Dlogs=<LOG_DIR> \
             -javaagent:/opt/a.jar -javaagent:tested.jar -Xss4m",
        );
        let tested = &["-javaagent:tested.jar".to_owned()];
        let here = Placement {
            log_folder: "x/",
            is_on_their_cluster: false,
            is_guarded: true,
            tested,
        };
        let logs = "-verbose:class -Xlog:gc*:file=x/own-3.log:time \
                    -Xlog:gc:file=x/own-4.log -Xlog:gc::time";
        assert_eq!(
            for_trial(&flags, here).join(" "),
            format!("{logs} -javaagent:tested.jar -Xss4m")
        );
        assert_eq!(
            for_trial(
                &flags,
                Placement {
                    is_on_their_cluster: true,
                    ..here
                }
            )
            .join(" "),
            format!("{logs} -Dlogs=<LOG_DIR> -javaagent:/opt/a.jar -javaagent:tested.jar -Xss4m")
        );
    }
}
