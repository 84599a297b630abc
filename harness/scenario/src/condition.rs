//! Conditions, `A op B`, and the numbers in them.

use gcbench_model::claim::{Condition, Operand, Operator, Side};
use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;
use gcbench_model::units::{Unit, parse_duration_ms, parse_number, parse_size};

use super::error::{Place, Problem, quoted};
use gcbench_model::settings::COLLECTORS;

const OPERATORS: [(&str, Operator); 6] = [
    ("<", Operator::Less),
    ("<=", Operator::LessOrEqual),
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    (">=", Operator::GreaterOrEqual),
    (">", Operator::Greater),
];

const A_METRIC: &str = "a metric";

/// What a condition can test beside the metrics.
const PROPERTIES: [&str; 2] = ["outcome", "collector"];

pub(super) fn parse(text: &str, place: &Place, has_baseline: bool) -> Result<Condition, Problem> {
    let is_sign = |c: char| "<>=!".contains(c);
    let malformed = || {
        let problem = place.problem("a condition is `A op B` and nothing more");
        problem.help("for example, \"candidate.cached_share == 1\"; to require several, list them")
    };
    let (left, rest) = text.split_at(text.find(is_sign).ok_or_else(malformed)?);
    let right = rest.trim_start_matches(is_sign);
    let sign = &rest[..rest.len() - right.len()];
    let [left, right] =
        [left, right].map(|side| side.split_whitespace().collect::<Vec<_>>().join(" "));
    if left.is_empty() || right.is_empty() || right.contains(is_sign) {
        return Err(malformed());
    }
    let Some(&(_, operator)) = OPERATORS.iter().find(|(known, _)| *known == sign) else {
        let problem = place.problem(format!("unknown operator {}", quoted(sign)));
        return Err(problem.help("choose from `<`, `<=`, `==`, `!=`, `>=`, `>`"));
    };
    let operands = match (
        measured(&left, place, has_baseline)?,
        measured(&right, place, has_baseline)?,
    ) {
        (Some(left), Some(right)) => (left, right),
        (Some(left), None) => (left, constant(&right, left, place)?),
        (None, Some(right)) => (constant(&left, right, place)?, right),
        (None, None) => {
            let problem = place
                .problem("a condition must test a metric, the outcome or the collector of a cell");
            return Err(problem.help("name one as in `candidate.wall_ms` or `baseline.outcome`"));
        }
    };
    match operands {
        (Operand::Metric(_, a), Operand::Metric(_, b)) if a.unit() != b.unit() => Err(place
            .problem(format!(
                "`{a}` and `{b}` have different units, so they cannot be compared"
            ))),
        (a, b) if noun(a) != noun(b) => {
            Err(place.problem(format!("{} cannot be compared with {}", noun(a), noun(b))))
        }
        (a, _) if noun(a) != A_METRIC && !["==", "!="].contains(&sign) => Err(place
            .problem("outcomes and collectors have no order")
            .help("compare them with `==` or `!=`")),
        (a, b) if a == b => Err(place.problem(format!(
            "this condition compares {} with itself",
            quoted(&left)
        ))),
        (a, b) => Ok(Condition {
            text: format!("{left} {sign} {right}"),
            left: a,
            operator,
            right: b,
        }),
    }
}

fn noun(operand: Operand) -> &'static str {
    match operand {
        Operand::Metric(..) | Operand::Number(_) => A_METRIC,
        Operand::OutcomeOf(_) | Operand::Outcome(_) => "an outcome",
        Operand::CollectorOf(_) | Operand::Collector(_) => "a collector",
    }
}

pub(super) fn metric(name: &str, place: &Place) -> Result<Metric, Problem> {
    Metric::from_name(name).ok_or_else(|| {
        let problem = place.problem(format!("unknown metric {}", quoted(name)));
        problem.suggest(name, Metric::ALL.iter().map(|metric| metric.name()))
    })
}

/// The metric or property that `text` names, or `None` for a constant.
fn measured(text: &str, place: &Place, has_baseline: bool) -> Result<Option<Operand>, Problem> {
    if PROPERTIES.contains(&text) || Metric::from_name(text).is_some() {
        let problem = place.problem(format!("`{text}` does not say which cell it is about"));
        return Err(problem.help(format!("did you mean `candidate.{text}`?")));
    }
    let Some((side, name)) = text
        .split_once('.')
        .filter(|_| text.starts_with(char::is_alphabetic))
    else {
        return Ok(None);
    };
    let side = match side {
        "candidate" => Side::Candidate,
        "baseline" if has_baseline => Side::Baseline,
        "baseline" => {
            return Err(
                place.problem("this condition is about `baseline`, but the claim has no baseline")
            );
        }
        _ => {
            return Err(place
                .problem(format!("unknown side {}", quoted(side)))
                .suggest(side, ["baseline", "candidate"]));
        }
    };
    if name.contains([' ', '*', '/', '+']) {
        return Err(place
            .problem("a condition is `A op B`, without arithmetic")
            .help("for a ratio, use `metric` and `by`"));
    }
    match name {
        "outcome" => Ok(Some(Operand::OutcomeOf(side))),
        "collector" => Ok(Some(Operand::CollectorOf(side))),
        _ if PROPERTIES
            .iter()
            .any(|property| strsim::osa_distance(name, property) <= 2) =>
        {
            Err(place
                .problem(format!("unknown metric {}", quoted(name)))
                .suggest(name, PROPERTIES))
        }
        _ => Ok(Some(Operand::Metric(side, metric(name, place)?))),
    }
}

fn constant(text: &str, other: Operand, place: &Place) -> Result<Operand, Problem> {
    let text = text.trim_matches(['"', '\'']);
    if let Operand::Metric(_, metric) = other {
        return amount(text, metric, place).map(Operand::Number);
    }
    if let Operand::CollectorOf(_) = other {
        let collectors = || {
            COLLECTORS
                .iter()
                .filter_map(|(name, collector)| Some((*name, (*collector)?)))
        };
        let collector = collectors().find(|(name, _)| name.eq_ignore_ascii_case(text));
        return collector
            .map(|(_, collector)| Operand::Collector(collector))
            .ok_or_else(|| {
                let problem = place.problem(format!("unknown collector {}", quoted(text)));
                problem.suggest(text, collectors().map(|(name, _)| name))
            });
    }
    let outcome = Outcome::ALL
        .into_iter()
        .find(|outcome| outcome.name().eq_ignore_ascii_case(text));
    outcome.map(Operand::Outcome).ok_or_else(|| {
        place
            .problem(format!("unknown outcome {}", quoted(text)))
            .suggest(text, Outcome::ALL.map(Outcome::name))
    })
}

/// 0.25 for `25%`.
pub(super) fn percentage(text: &str) -> Option<f64> {
    // Moving the point in the text keeps 7% equal to 0.07, which a division would not always.
    parse_number(&format!("{}e-2", text.strip_suffix('%')?.trim()))
}

/// `text` in the unit of `metric`. Never negative.
pub(super) fn amount(text: &str, metric: Metric, place: &Place) -> Result<f64, Problem> {
    let bare = parse_number(text);
    let (value, expected) = match metric.unit() {
        Unit::Millis => {
            if let Some(number) = text.strip_suffix(['m', 'M']).and_then(parse_number) {
                let problem = place.problem(format!(
                    "{} is ambiguous for `{metric}`, which is a time",
                    quoted(text)
                ));
                return Err(problem.help(format!("write `{number}ms` or `{number}min`")));
            }
            (
                bare.or_else(|| parse_duration_ms(text).ok()),
                "a time, such as 500ms or 2s",
            )
        }
        Unit::Bytes => (
            bare.or_else(|| parse_size(text).ok().map(|bytes| bytes as f64)),
            "a size, such as 200m",
        ),
        // Concurrent collectors can take the GC share above 1, but a bare 5 is far more likely to
        // mean 5%.
        Unit::Share => (
            percentage(text).or(bare.filter(|share| *share <= 1.0)),
            "a share, such as 0.05 for 5%",
        ),
        Unit::Factor => (
            parse_number(text.trim_end_matches(['x', '×'])),
            "a multiple, such as 2.5",
        ),
        Unit::Count => (bare, "a count, such as 2"),
    };
    value.filter(|value| *value >= 0.0).ok_or_else(|| {
        place
            .problem(format!("{} is not a value of `{metric}`", quoted(text)))
            .help(format!("write {expected}"))
    })
}
