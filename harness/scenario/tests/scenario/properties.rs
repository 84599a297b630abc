use gcbench_model::claim::Operand;
use gcbench_model::jvm_flags::join_java_options;
use gcbench_model::metric::Metric;
use gcbench_model::units::{UnitError, jvm_size, parse_duration_ms, parse_size};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::*;

const FRAGMENTS: &[&str] = &[
    "",
    "\n",
    "\r",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    "=",
    ".",
    ",",
    "#",
    " ",
    "\\",
    "é",
    "🔥",
    "\t",
    "\u{1b}",
    "-",
    "0",
    "9e99",
    "%",
    "token",
    "<",
    "baseline.",
    "candidate.",
    "outcome",
    "wall_ms",
    "==",
    "1",
    "m",
];

#[test]
fn reads_sizes_and_durations_as_people_write_them() {
    assert_eq!(
        ["1.5g", "1536 MiB", "1536MB"].map(parse_size),
        [Ok(1536 << 20); 3]
    );
    assert_eq!(
        ["", "g", "-1g", "1.5", "1g1m", "1x"].map(parse_size),
        [Err(UnitError::NotASize); 6]
    );
    assert_eq!(parse_size("99999999999p"), Err(UnitError::TooLarge));
    assert_eq!(
        ["1h30m", "90 min", "1.5H", "5400s"].map(parse_duration_ms),
        [Ok(5_400_000.0); 4]
    );
    assert_eq!(
        ["", "10", "-1s", "1m1h", "1h30"].map(parse_duration_ms),
        [Err(UnitError::NotADuration); 5]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 500,
        ..Default::default()
    })]

    #[test]
    fn a_size_survives_being_written(count in 0..1u64 << 20, power in 0..33) {
        prop_assert_eq!(parse_size(&jvm_size(count << power)), Ok(count << power));
    }

    #[test]
    fn a_duration_is_the_sum_of_its_parts(
        h in 0..100u32, m in 0..100u32, s in 0..100u32, ms in 0..1000u32
    ) {
        let expected = f64::from(((h * 60 + m) * 60 + s) * 1000 + ms);
        prop_assert_eq!(parse_duration_ms(&format!("{h}h{m}m {s}s{ms}ms")), Ok(expected));
    }

    #[test]
    fn case_and_padding_never_change_a_quantity(text in "[0-9._ é-]{0,6}[kmghsib]{0,3}") {
        let untidy = format!(" {} ", text.to_uppercase());
        prop_assert_eq!(parse_size(&untidy), parse_size(&text));
        prop_assert_eq!(parse_duration_ms(&untidy), parse_duration_ms(&text));
    }

    #[test]
    fn options_survive_being_joined(
        options in prop::collection::vec("-D[a \"'\\\\é=]{0,8}", 0..4)
    ) {
        let assignment = format!("jvm.options={}", join_java_options(&options));
        let plan = planned(BUILT_IN, &[&assignment], &[]).plan;
        prop_assert_eq!(&plan.cells[0].settings.jvm.options, &options);
    }

    #[test]
    fn a_condition_is_read_whatever_its_spacing(
        metric in select(Metric::ALL),
        sign in select(&["<", "<=", "==", "!=", ">=", ">"][..]),
        number in 0.0..1.0f64,
        gap in " {0,3}",
    ) {
        let condition = format!("{gap}candidate.{metric}{gap}{sign}{gap}{number}");
        let plan = plan(&format!("{BUILT_IN}{AXES}{EFFECT}given = '{condition}'"));
        let condition = &plan.claims[0].given[0];
        prop_assert_eq!(&condition.text, &format!("candidate.{metric} {sign} {number}"));
        prop_assert_eq!(condition.right, Operand::Number(number));
        prop_assert_eq!(serde_json::to_value(condition.operator).unwrap(), sign);
    }

    #[test]
    fn a_damaged_scenario_gives_a_sound_plan_or_a_clean_error(
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(FRAGMENTS)), 1..4),
    ) {
        let given = "given = ['candidate.wall_ms < 2s', 'baseline.outcome == ok']";
        let mut text = format!("{BUILT_IN}cluster.heap = '1g'\n{AXES}{EFFECT}by = '25%'\n{given}");
        for (at, length, fragment) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), fragment);
        }
        match attempt(&text, &[], &[]) {
            Ok(Planned { plan, .. }) => {
                let cells = plan.cells.len();
                for claim in &plan.claims {
                    prop_assert!(claim.candidate < cells && claim.baseline < Some(cells));
                }
                prop_assert!(plan.claims.iter().all(|it| it.baseline != Some(it.candidate)));
                let json = serde_json::to_value(&plan).unwrap();
                prop_assert_eq!(&serde_json::from_value::<Plan>(json).unwrap(), &plan);
            }
            Err(error) => {
                let message = error.to_string();
                prop_assert!(message.contains("test.toml"), "{}", message);
                prop_assert!(!message.contains('\u{1b}'), "{}", message);
            }
        }
    }
}
