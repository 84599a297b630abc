use gcbench_model::claim::{Expect, Margin, Operand, Side, Test};
use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;
use gcbench_scenario::Warning;

use crate::*;

fn sides(plan: &Plan) -> Vec<(Option<usize>, usize)> {
    plan.claims
        .iter()
        .map(|claim| (claim.baseline, claim.candidate))
        .collect()
}

fn with_sides(baseline: &str, candidate: &str) -> String {
    let effect = EFFECT
        .replace("cache = \"objects\"", baseline)
        .replace("cache = \"serialized\"", candidate);
    format!("{BUILT_IN}{AXES}{effect}")
}

#[test]
fn a_claim_is_bound_for_each_value_of_an_open_axis() {
    let plan = plan(&format!("{BUILT_IN}{AXES}{EFFECT}source = 'The guide'"));
    assert_eq!(sides(&plan), [(Some(0), 1), (Some(2), 3)]);
    let claim = &plan.claims[1];
    assert_eq!(
        claim.open_axes,
        [("jvm.collector".to_owned(), "g1".to_owned())]
            .into_iter()
            .collect::<indexmap::IndexMap<_, _>>()
    );
    assert_eq!(claim.source.as_deref(), Some("The guide"));
    assert_eq!(
        claim.says,
        "The total pause time of serialized, collector=g1 is at least 10% lower than that of \
         objects, collector=g1"
    );
}

#[test]
fn an_axis_named_on_one_side_is_open_on_the_other() {
    let one_baseline = plan(&with_sides(
        "cache = 'objects', jvm.collector = 'G1'",
        "cache = 'serialized'",
    ));
    assert_eq!(sides(&one_baseline), [(Some(2), 1), (Some(2), 3)]);
    let one_candidate = plan(&with_sides(
        "cache = 'objects'",
        "cache = 'serialized', 'jvm.collector' = 'g1'",
    ));
    assert_eq!(sides(&one_candidate), [(Some(0), 3), (Some(2), 3)]);
    assert_eq!(
        sides(&plan(&with_sides("cache = 'objects'", ""))),
        [(Some(0), 1), (Some(2), 3)]
    );
}

#[test]
fn a_list_of_groups_gets_a_verdict_for_each_and_two_lists_are_paired() {
    let text = |baseline: &str, candidate: &str| {
        let effect = EFFECT
            .replace("\"objects\"", baseline)
            .replace("\"serialized\"", candidate);
        format!("{BUILT_IN}[matrix.cache]\na = {{}}\nb = {{}}\nc = {{}}\nd = {{}}\n{effect}")
    };
    let places = |plan: &Plan| {
        plan.claims
            .iter()
            .map(|claim| claim.open_axes["cache"].clone())
            .collect::<String>()
    };
    for (baseline, candidate, cells, named) in [
        ("'a'", "['b', 'd']", [(Some(0), 1), (Some(0), 3)], "bd"),
        ("['a', 'c']", "'d'", [(Some(0), 3), (Some(2), 3)], "ac"),
        (
            "['a', 'c']",
            "['b', 'd']",
            [(Some(0), 1), (Some(2), 3)],
            "bd",
        ),
    ] {
        let plan = plan(&text(baseline, candidate));
        assert_eq!(
            (sides(&plan), places(&plan)),
            (cells.to_vec(), named.to_owned())
        );
    }
    refused(
        &text("['a', 'b']", "['c']"),
        &[],
        &[],
        &["2 baselines and 1 candidates"],
    );
    refused(&text("'a'", "['a', 'b']"), &[], &[], &["the same cell"]);
    refused(&text("'a'", "['b', 'e']"), &[], &[], &["has no value `e`"]);
    for list in ["[]", "['b', 'b']"] {
        refused(&text("'a'", list), &[], &[], &["groups that all differ"]);
    }
}

#[test]
fn a_condition_can_test_the_collector_that_ran() {
    let text =
        |condition: &str| format!("{BUILT_IN}[[claim]]\nid = 'fact'\nholds = ['{condition}']");
    let Test::Fact { holds } = &plan(&text("candidate.collector == \"G1\"")).claims[0].test else {
        panic!()
    };
    assert_eq!(
        holds[0].right,
        Operand::Collector(gcbench_logs::gc::Collector::G1)
    );
    refused(
        &text("candidate.collector == default"),
        &[],
        &[],
        &["unknown collector"],
    );
    refused(
        &text("candidate.collector < g1"),
        &[],
        &[],
        &["have no order"],
    );
    refused(
        &text("candidate.collector == candidate.outcome"),
        &[],
        &[],
        &["a collector cannot be compared"],
    );
}

#[test]
fn without_claims_each_cell_is_compared_with_the_first() {
    let text = format!("{BUILT_IN}[matrix.run]\na = {{}}\nb = {{}}\nc = {{}}");
    let plan = plan(&text);
    let ids: Vec<_> = plan.claims.iter().map(|claim| claim.id.as_str()).collect();
    assert_eq!(
        ids,
        [
            "wall_ms:b",
            "pause_total_ms:b",
            "wall_ms:c",
            "pause_total_ms:c"
        ]
    );
    assert!(
        plan.claims
            .iter()
            .all(|claim| claim.implicit && claim.baseline == Some(0))
    );
    assert_eq!(
        plan.claims[0].test,
        Test::Effect {
            metric: Metric::WallMs,
            expect: Expect::Same,
            by: Margin::Relative(0.1)
        }
    );
    let one = planned(&text, &[], &["wall_ms:c"]).plan;
    assert_eq!(
        (names(&one), sides(&one)),
        (vec!["a", "c"], vec![(Some(0), 1)])
    );
}

#[test]
fn claim_keeps_only_the_cells_that_it_needs() {
    let fact = "[[claim]]\nid = 'fits'\ncandidate = { cache = 'serialized' }\n\
                holds = ['candidate.cached_share == 1']";
    let plan = planned(&format!("{BUILT_IN}{AXES}{EFFECT}{fact}"), &[], &["fits"]).plan;
    assert_eq!(
        names(&plan),
        ["serialized, collector=parallel", "serialized, collector=g1"]
    );
    assert_eq!(sides(&plan), [(None, 0), (None, 1)]);
}

#[test]
fn says_what_set_does_to_a_claim() {
    let text = format!("{BUILT_IN}{AXES}{EFFECT}");
    let dropped = planned(&text, &["cache=objects"], &[]);
    assert_eq!(dropped.plan.claims, []);
    assert_eq!(
        dropped.warnings,
        [Warning::ClaimLeftOut {
            claim: "shorter".into()
        }]
    );
    refused(
        &text,
        &["cache=objects"],
        &["shorter"],
        &["--claim shorter", "has removed"],
    );
    let identical = planned(&text, &["params.level=MEMORY_ONLY"], &[]).warnings;
    assert_eq!(
        identical,
        [Warning::SameSettings {
            claim: "shorter".into(),
            setting: "params.level".into()
        }]
    );
    let pinned = planned(&text, &["jvm.collector=zgc", "params.rows=5"], &[]);
    assert_eq!(
        (sides(&pinned.plan), pinned.warnings.len()),
        (vec![(Some(0), 1)], 0)
    );
}

#[test]
fn numbers_take_the_unit_of_the_metric() {
    for (condition, right) in [
        (
            "candidate.cached_bytes<200m",
            Operand::Number(200.0 * 1024.0 * 1024.0),
        ),
        ("candidate.wall_ms < 2min", Operand::Number(120_000.0)),
        ("candidate.pause_max_ms <= 1", Operand::Number(1.0)),
        ("candidate.gc_share < 7%", Operand::Number(0.07)),
        ("candidate.task_skew > 2.5x", Operand::Number(2.5)),
        (
            "candidate.outcome == \"java_oom\"",
            Operand::Outcome(Outcome::JavaOom),
        ),
        (
            "0 < baseline.spilled_bytes",
            Operand::Metric(Side::Baseline, Metric::SpilledBytes),
        ),
    ] {
        let plan = plan(&format!("{BUILT_IN}{AXES}{EFFECT}given = ['{condition}']"));
        assert_eq!(plan.claims[0].given[0].right, right, "{condition}");
    }
    for (metric, by, margin) in [
        (Metric::WallMs, "'25%'", Margin::Relative(0.25)),
        (Metric::WallMs, "'1.1s'", Margin::Absolute(1100.0)),
        (Metric::FullGcCount, "2", Margin::Absolute(2.0)),
        (Metric::GcShare, "0.05", Margin::Absolute(0.05)),
    ] {
        let plan = plan(&format!(
            "{BUILT_IN}{AXES}{}by = {by}",
            EFFECT.replace("pause_total_ms", metric.name())
        ));
        assert_eq!(
            plan.claims[0].test,
            Test::Effect {
                metric,
                expect: Expect::Lower,
                by: margin
            }
        );
    }
}

#[test]
fn refuses_bad_conditions() {
    for (condition, expected) in [
        ("candidate.wall_ms < 2m", "`2ms` or `2min`"),
        ("candidate.wall_ms < 2g", "write a time"),
        (
            "candidate.wall_ms < baseline.cached_bytes",
            "different units",
        ),
        ("candidate.gc_share < 5", "0.05 for 5%"),
        ("candidate.cached_byte > 1", "did you mean `cached_bytes`"),
        ("canddate.wall_ms > 1", "did you mean `candidate`"),
        ("wall_ms > 1", "did you mean `candidate.wall_ms`"),
        (
            "candidate.outcome == \"java-oom\"",
            "did you mean `java_oom`",
        ),
        ("candidate.outcome > \"ok\"", "no order"),
        ("candidate.wall_ms = 1", "unknown operator"),
        ("1 < candidate.wall_ms < 2", "nothing more"),
        (
            "candidate.wall_ms < baseline.wall_ms * 2",
            "without arithmetic",
        ),
        ("1 < 2", "must test a metric"),
    ] {
        refused(
            &format!("{BUILT_IN}{AXES}{EFFECT}given = ['{condition}']"),
            &[],
            &[],
            &[expected, "test.toml:15"],
        );
    }
    refused(
        &format!("{BUILT_IN}[[claim]]\nid = 'a'\nholds = 'baseline.wall_ms > 1'"),
        &[],
        &[],
        &["has no baseline"],
    );
}

#[test]
fn refuses_bad_claims() {
    let text = format!("{BUILT_IN}{AXES}{EFFECT}");
    for (from, to, expected) in [
        (
            "pause_total_ms",
            "pause_total",
            "did you mean `pause_total_ms`",
        ),
        ("pause_total_ms", "full_gc_count", "absolute `by`"),
        ("\"pause_total_ms\"", "'gc_share'\nby = '5%'", "`by = 0.05`"),
        ("\"lower\"", "'lower'\nby = '100%'", "100% or more"),
        ("\"lower\"", "'lower'\nby = 0.25", "ambiguous"),
        ("\"lower\"", "'same'\nby = '0%'", "above 0"),
        (
            "\"lower\"",
            "'lower'\nholds = []",
            "both `metric` and `holds`",
        ),
        ("lower", "lowr", "did you mean `lower`"),
        ("expect", "expects", "did you mean `expect`"),
        (
            "\"serialized\"",
            "'serialised'",
            "did you mean `serialized`",
        ),
        ("\"serialized\"", "'objects'", "the same cell"),
        (
            "{ cache = \"objects\"",
            "{ cach = 'objects'",
            "did you mean `cache`",
        ),
        ("baseline = { cache = \"objects\" }", "", "no `baseline`"),
        ("id = \"shorter\"", "", "no `id`"),
    ] {
        refused(&text.replace(from, to), &[], &[], &[expected, "test.toml:"]);
    }
    refused(
        &format!("{text}{EFFECT}"),
        &[],
        &[],
        &["two claims have the id `shorter`"],
    );
    refused(
        &text,
        &[],
        &["shortr"],
        &["--claim shortr", "did you mean `shorter`"],
    );
}
