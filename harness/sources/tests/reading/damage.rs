//! Cut, damaged and oversized input.

use gcbench_logs::decode::{EXPANSION_FLOOR_BYTES, MAX_LINE_BYTES};
use gcbench_logs::event::MAX_MALFORMED_RUN;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

fn forms() -> Vec<Vec<u8>> {
    let mut forms = ["lz4", "lzf", "snappy", "zstd"].map(encoded).to_vec();
    forms.extend([
        plain().into_bytes(),
        gzip(plain()),
        zip(&[("log", plain())]),
    ]);
    forms
}

#[test]
fn a_cut_log_gives_its_start_and_says_where_it_stops() {
    for (index, form) in forms().iter().enumerate() {
        let cut = read(&form[..form.len() * 3 / 4]);
        assert!(
            !cut.tasks.is_empty() && clean().tasks.starts_with(&cut.tasks),
            "form {index}"
        );
        assert_eq!(cut.ended_at_ms, None);
        assert!(
            sentences(&cut)[0].starts_with("log: ") && sentences(&cut)[0].contains("line "),
            "{:?}",
            cut.warnings
        );
    }
}

#[test]
fn a_malformed_line_is_skipped() {
    let mut application = read(plain().replacen(
        '\n',
        "\n{\"Event\":\"SparkListenerJobStart\",\"Job ID\":}\n",
        1,
    ));
    assert_eq!(
        sentences(&application),
        ["log: line 2 is cut or malformed, and was skipped"]
    );
    application.warnings.clear();
    assert_eq!(application, clean());
}

#[test]
fn a_task_does_not_get_the_metrics_of_a_line_that_it_runs_into() {
    let text = plain();
    let ends: Vec<&str> = text
        .lines()
        .filter(|line| line.contains("SparkListenerTaskEnd"))
        .collect();
    let spliced = format!(
        "{}{}",
        &ends[0][..ends[0].find("\"Update\"").unwrap()],
        ends[1]
    );
    assert_eq!(
        read(text.replace(ends[0], &spliced)).tasks,
        clean().tasks[1..]
    );
}

#[test]
fn a_damaged_part_does_not_hide_the_next() {
    let parts = split(3);
    let files = [
        ("events_1_a", gzip(&parts[0])),
        ("events_2_a", vec![0x1f, 0x8b, 0]),
        ("events_3_a", gzip(&parts[2])),
    ];
    let application = read_path(folder(&files).path());
    assert_eq!(application.ended_at_ms, clean().ended_at_ms);
    assert_eq!(
        sentences(&application)[0],
        "events_2_a: reading stopped after line 0: the compressed data is cut short"
    );
}

#[test]
fn endless_junk_ends_the_reading() {
    let warnings = sentences(&read(
        plain() + &"x\n".repeat(2 * MAX_MALFORMED_RUN as usize),
    ));
    assert_eq!(
        warnings.last().unwrap(),
        &format!("{MAX_MALFORMED_RUN} malformed lines were skipped in all")
    );
    assert!(warnings.len() < 10);
    let warnings = sentences(&read(
        plain() + &"\n".repeat(2 * MAX_MALFORMED_RUN as usize),
    ));
    assert!(
        matches!(&warnings[..], [warning] if warning.ends_with("lines in a row are not events"))
    );
}

#[test]
fn a_block_that_claims_gigabytes_is_damage() {
    let lz4 = [&b"LZ4Block\x25\x01\0\0\0"[..], &[0xff; 9]].concat();
    for (codec, block) in [
        ("lz4", &lz4[..]),
        ("snappy", b"\x7f\xff\xff\xff"),
        ("snappy", b"\0\0\0\x05\xff\xff\xff\xff\x07"),
    ] {
        let application = read([&encoded(codec), block].concat());
        assert_eq!(application.tasks, clean().tasks);
        assert!(
            sentences(&application)[0].contains("it claims"),
            "{:?}",
            application.warnings
        );
    }
}

#[test]
fn refuses_past_the_limits() {
    let refusal = |bytes: Vec<u8>| try_read(bytes).unwrap_err().to_string();
    let mebibyte = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let start = r#"{"Event":"SparkListenerSQLExecutionStart","plan":""#;
    let filler = "x".repeat(1 << 20);
    let long_line = [
        mebibyte(start),
        mebibyte(&filler).repeat((MAX_LINE_BYTES >> 20) as usize + 1),
    ]
    .concat();
    assert!(refusal(long_line).contains("a line is longer than the limit of 256 MiB"));
    let bomb = mebibyte(&format!("{start}{filler}\"}}\n"))
        .repeat((EXPANSION_FLOOR_BYTES >> 20) as usize + 1);
    assert!(refusal(bomb).contains("1000 times its size"));
    assert!(refusal(gzip(gzip(gzip(gzip(plain()))))).contains("limit of 3"));
    assert!(
        refusal((0..4).fold(encoded("zstd"), |inner, _| zip(&[("a", inner)])))
            .contains("limit of 3")
    );
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_cut_gives_a_prefix_with_a_warning_or_an_error(at: Index) {
        let whole = clean();
        for form in forms() {
            for cut in try_read(&form[..at.index(form.len())]).unwrap_or_default() {
                prop_assert!(whole.tasks.starts_with(&cut.tasks));
                prop_assert!(cut == whole || !cut.warnings.is_empty());
            }
        }
    }

    #[test]
    fn any_flipped_bit_is_survived_and_a_checksum_notices_it(at: Index, bit in 0..8_u8) {
        let whole = clean();
        for mut form in forms() {
            let has_checksum = matches!(form[..], [b'L', b'Z', ..] | [0x1f, ..] | [b'P', ..]);
            let at = at.index(form.len());
            form[at] ^= 1_u8 << bit;
            for damaged in try_read(form).unwrap_or_default() {
                prop_assert!(!has_checksum || damaged == whole || !damaged.warnings.is_empty());
            }
        }
    }
}
