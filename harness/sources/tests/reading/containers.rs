//! However a log is stored, it reads the same.

use gcbench_logs::event::Warning;

use crate::support::*;

#[test]
fn reads_sparks_codecs_whatever_the_file_is_called() {
    for codec in ["lz4", "lzf", "snappy", "zstd"] {
        assert_eq!(read(encoded(codec)), clean(), "{codec}");
        assert_eq!(read(gzip(encoded(codec))), clean(), "{codec} in gzip");
    }
}

#[test]
fn reads_every_member_of_a_gzip_file() {
    assert_eq!(
        read(split(3).iter().flat_map(gzip).collect::<Vec<u8>>()),
        clean()
    );
}

#[test]
fn reads_logs_saved_on_windows() {
    let text = format!("\u{feff}{}\r\n", plain().replace('\n', "\r\n"));
    assert_eq!(read(&text), clean());
    assert_eq!(
        read(
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<u8>>()
        ),
        clean()
    );
    assert_eq!(
        read(gzip(
            text.encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect::<Vec<u8>>()
        )),
        clean()
    );
}

#[test]
fn reads_a_log_in_a_legacy_charset() {
    let latin1: Vec<u8> = plain()
        .replace("\"fixture\"", "\"café\"")
        .chars()
        .map(|c| c as u8)
        .collect();
    let application = read(latin1);
    assert_eq!(
        (application.name.as_deref(), application.warnings.len()),
        (Some("caf\u{fffd}"), 0)
    );
}

fn rolling() -> Vec<(String, String)> {
    let name = |number| format!("eventlog_v2_{APP}/events_{number}_{APP}");
    let mut files: Vec<_> = (1..).map(name).zip(split(12)).collect();
    files.push((format!("eventlog_v2_{APP}/appstatus_{APP}"), String::new()));
    files.push((
        format!("eventlog_v2_{APP}/.events_1_{APP}.crc"),
        "crc\0".to_owned(),
    ));
    files
}

#[test]
fn orders_rolling_parts_by_number() {
    assert_eq!(read_path(&fixture(&format!("eventlog_v2_{APP}"))), clean());
    assert_eq!(read_path(folder(&rolling()).path()), clean());
    assert_eq!(read(zip(&rolling())), clean());
}

#[test]
fn warns_of_missing_parts() {
    let mut files = rolling();
    files.drain(4..6);
    let warnings = sentences(&read_path(folder(&files).path()));
    assert_eq!(
        warnings[0],
        format!("parts 5 to 6 are missing before events_7_{APP}")
    );
}

#[test]
fn counts_a_part_once_beside_its_decompressed_copy() {
    let files = [
        ("events_1_a", plain().into_bytes()),
        ("events_1_a.zstd", encoded("zstd")),
    ];
    assert_eq!(read_path(folder(&files).path()).tasks, clean().tasks);
}

#[test]
fn starts_at_the_compacted_part() {
    let compacted = read_path(&fixture("compacted"));
    assert_eq!(compacted.jobs, clean().jobs[3..]);
    assert!(matches!(
        &compacted.warnings[..],
        [Warning::Compacted { .. }]
    ));

    let [first, second] = &split(2)[..] else {
        unreachable!()
    };
    let files = [
        ("events_1_a", first),
        ("events_2_a", first),
        ("events_2_a.compact", first),
        ("events_3_a", second),
    ];
    assert_eq!(read_path(folder(&files).path()).tasks, clean().tasks);
}

#[test]
fn reads_a_databricks_folder() {
    let metadata = "{\"Event\":\"DBCEventLoggingListenerMetadata\",\"Spark Version\":\"4.1.2\"}\n";
    let parts: Vec<String> = split(3)
        .iter()
        .map(|part| format!("{metadata}{part}"))
        .collect();
    let files = [
        (
            "eventlog-2026-01-31--23-00.gz",
            gzip(parts[0].replacen("SparkListenerLogStart", "Vendor", 1)),
        ),
        ("eventlog-2026-02-01--00-00.gz", gzip(&parts[1])),
        ("eventlog", parts[2].clone().into_bytes()),
    ];
    assert_eq!(read_path(folder(&files).path()), clean());
}

#[test]
fn reads_archives_inside_archives_and_names_that_point_outside() {
    let inner = zip(&[("../../log.lz4", encoded("lz4"))]);
    assert_eq!(
        read(gzip(zip(&[
            ("inner.zip", &inner[..]),
            ("__MACOSX/._log", plain().as_bytes())
        ]))),
        clean()
    );
}

#[test]
fn reads_events_whose_layout_is_not_sparks() {
    let relaid = |line: &str| {
        let mut event: serde_json::Value = serde_json::from_str(line).unwrap();
        event.sort_all_objects();
        serde_json::to_string_pretty(&event)
            .unwrap()
            .replace('\n', "")
            + "\n"
    };
    // The first must not fool the fast parser of TaskEnd lines, and the second must not break the
    // fallback.
    let decoy =
        serde_json::json!(r#"]},"Task Metrics":{"JVM GC Time":9}} ,"Accumulables":[ {"Event":"x"#);
    for insert in [
        format!(r#"{{"Name":{decoy}}}"#),
        r#"{"Value":{"a":{"b":[]},"Task Metrics":{}}}"#.to_owned(),
    ] {
        let text = plain().replace(
            r#""Accumulables":[{"#,
            &format!(r#""Accumulables":[{insert},{{"#),
        );
        let text = text.replace(
            r#""Task Type":"ResultTask""#,
            &format!(r#""Task Type":{decoy}"#),
        );
        assert_eq!(read(&text), clean());
        assert_eq!(read(text.lines().map(relaid).collect::<String>()), clean());
    }
}

#[test]
fn skips_unknown_events_and_long_plans() {
    let plan = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart";
    let extra = format!(
        "{{\"Event\":\"{plan}\",\"plan\":\"{}\"}}\n{{\"Event\":\"com.acme.Tick\"}}\n",
        "x".repeat(2 << 20)
    );
    assert_eq!(read(split(2).join(&extra)), clean());
}
