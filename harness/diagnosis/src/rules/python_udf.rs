//! A Python UDF pickles every row to a worker process and back.

use super::support::{Facts, Remedy, Rule, StageView, Suspect, percent, ratio};

pub(super) const RULE: Rule = Rule {
    name: "python-udf",
    remedy: Remedy::Data,
    claims: &["python-udf-wall"],
    find: |facts| {
        facts
            .stages
            .iter()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

const MIN_WAITING_SHARE: f64 = 0.5;
const ARROW: &str = "spark.sql.execution.pythonUDF.arrow.enabled";

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let rdds = &view.stage.rdds;
    let udf = rdds
        .iter()
        .filter(|rdd| rdd.scope.as_deref() == Some("BatchEvalPython"))
        .map(|rdd| rdd.id)
        .max()?;
    // A stage lists the ancestors of a cache that it only reads.
    let mut filled = view
        .caches(facts)
        .filter(|cache| cache.stage_id != view.stage.id && cache.rdd.id >= udf);
    let totals = &view.stage.totals;
    if totals.cpu_time_ns == 0 || filled.any(|cache| rdds.iter().any(|rdd| rdd.id == cache.rdd.id))
    {
        return None;
    }
    let waiting_ms = totals
        .run_time_ms
        .saturating_sub(totals.cpu_time_ns / 1_000_000)
        .saturating_sub(totals.gc_time_ms);
    let waiting_share = ratio(waiting_ms, totals.run_time_ms);
    if waiting_share < MIN_WAITING_SHARE {
        return None;
    }
    let suspect = view.cost(facts, view.wall_part_ms(waiting_ms), true)?;
    let mut evidence = format!(
        "The plan of {} has a row-at-a-time Python UDF. Its tasks spent {} of their time neither computing in the JVM nor \
         in GC; that they were waiting for Python is inferred.",
        view.name(),
        percent(waiting_share),
    );
    if suspect.is_gc {
        evidence += &format!(
            " {}, and pickling each row adds to the garbage.",
            view.gc_clause()
        );
    }
    let advice = "Replace the UDF with built-in functions, or else with a pandas UDF, which passes whole batches through Arrow.";
    let is_on = view
        .property(facts, ARROW)
        .is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let arrow = (facts.spark_at_least(3, 5) && !is_on).then(|| (ARROW, "true".to_owned()));
    Some(
        suspect
            .inferred(true)
            .says(
                format!("A Python UDF slows {}", view.name()),
                evidence,
                advice,
            )
            .tests(arrow),
    )
}
