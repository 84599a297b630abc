//! Reads the least effect that counts, or the tolerance.

use gcbench_model::claim::Margin;
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::units::{Unit, parse_number};

use crate::condition::{amount, percentage};
use crate::problem::{Place, Problem};

/// `text` as a `--tolerance` for `metric`, read as a claim's `by` is.
pub fn tolerance(text: &str, metric: Metric) -> Result<Margin, String> {
    let margin = MarginKey::TOLERANCE.read(text.trim(), metric, &Place::Nowhere);
    margin.map_err(|problem| problem.sentence())
}

/// Where a margin is given, as messages name it.
pub(crate) struct MarginKey {
    name: &'static str,
    /// What stands between the name and a value.
    separator: &'static str,
}

impl MarginKey {
    pub(crate) const BY: MarginKey = MarginKey {
        name: "by",
        separator: " = ",
    };
    const TOLERANCE: MarginKey = MarginKey {
        name: "--tolerance",
        separator: " ",
    };

    pub(crate) fn read(
        &self,
        text: &str,
        metric: Metric,
        place: &Place,
    ) -> Result<Margin, Problem> {
        let name = self.name;
        if text.ends_with('%') {
            let Some(share @ 0.0..) = percentage(text) else {
                let message = format!("`{name}` must be a percentage from 0, such as \"25%\"");
                return Err(place.problem(message).help("`expect` gives the direction"));
            };
            return self.check(Margin::Relative(share), metric, place);
        }
        let is_fraction = parse_number(text).is_some_and(|number| number > 0.0 && number < 1.0);
        if is_fraction && matches!(metric.unit(), Unit::Millis | Unit::Bytes) {
            let message = format!("a bare fraction is ambiguous as the `{name}` of `{metric}`");
            let help = "write a percentage, such as \"25%\", or add a unit";
            return Err(place.problem(message).help(help));
        }
        Ok(Margin::Absolute(amount(text, metric, place)?))
    }

    /// Refuses a percentage of a metric that is often zero.
    pub(crate) fn check(
        &self,
        margin: Margin,
        metric: Metric,
        place: &Place,
    ) -> Result<Margin, Problem> {
        if margin.scale() == Scale::Difference || metric.scale() == Scale::Ratio {
            return Ok(margin);
        }
        let MarginKey { name, separator } = self;
        let example = match metric.unit() {
            Unit::Share => {
                format!("write it as a fraction: `{name}{separator}0.05` is five percentage points")
            }
            Unit::Millis => format!("for example, `{name}{separator}\"500ms\"`"),
            Unit::Bytes => format!("for example, `{name}{separator}\"64m\"`"),
            Unit::Count | Unit::Factor => format!("for example, `{name}{separator}2`"),
        };
        let message =
            format!("`{metric}` is often zero, so it needs an absolute `{name}`, not a percentage");
        Err(place.problem(message).help(example))
    }
}
