//! Claims as a scenario writes them, before they are bound to cells.

use std::collections::{BTreeMap, HashSet};

use gcbench_model::claim::{Condition, DEFAULT_MARGIN, Expect, Margin, Test};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::units::{Unit, parse_number};
use indexmap::IndexMap;

use super::assign::Reader;
use super::condition;
use super::document::{Data, Entry, Node, leaves};
use super::error::{Place, Problem, quoted};
use super::matrix::Matrix;

pub(super) const KEYS: [&str; 10] = [
    "id",
    "says",
    "source",
    "metric",
    "baseline",
    "candidate",
    "expect",
    "by",
    "given",
    "holds",
];

pub(super) const EXPECTATIONS: [(&str, Expect); 5] = [
    ("lower", Expect::Lower),
    ("higher", Expect::Higher),
    ("no-higher", Expect::NoHigher),
    ("same", Expect::Same),
    (ANY, Expect::Same),
];

/// Judged as `same` is, but told as a finding: it can neither pass nor fail.
pub(super) const ANY: &str = "any";

/// The index of the value on each axis that a side names, by the axis's position.
pub(super) type Selector = BTreeMap<usize, usize>;

pub(super) struct Sides {
    pub(super) baseline: Option<Selector>,
    pub(super) candidate: Selector,
    /// The axis and the value that tell these sides from the claim's others.
    pub(super) listed: Option<(usize, usize)>,
}

/// One side as it is written. A list stands for a selector with each of its values.
#[derive(Default)]
struct Selection {
    fixed: Selector,
    list: Option<(usize, Vec<usize>)>,
}

impl Selection {
    fn count(&self) -> Option<usize> {
        self.list.as_ref().map(|(_, values)| values.len())
    }

    fn listed(&self, at: usize) -> Option<(usize, usize)> {
        self.list.as_ref().map(|(axis, values)| (*axis, values[at]))
    }

    fn selector(&self, at: usize) -> Selector {
        self.fixed
            .clone()
            .into_iter()
            .chain(self.listed(at))
            .collect()
    }
}

pub(super) struct Written {
    /// Of the id.
    pub(super) place: Place,
    pub(super) says: Option<String>,
    pub(super) source: Option<String>,
    /// Several if a side lists groups.
    pub(super) sides: Vec<Sides>,
    pub(super) given: Vec<Condition>,
    pub(super) test: Test,
    pub(super) only_asks: bool,
}

/// The claims by their ids.
pub(super) fn read(
    nodes: &[Node],
    matrix: &Matrix,
    reader: &mut Reader,
) -> Result<IndexMap<String, Written>, Problem> {
    let mut claims: IndexMap<String, Written> = IndexMap::new();
    for node in nodes {
        let entries = node
            .table("claim")
            .map_err(|problem| problem.help("start each claim with a [[claim]] line"))?;
        if let Some(entry) = entries
            .iter()
            .find(|entry| !KEYS.contains(&entry.key.as_str()))
        {
            let problem = entry
                .place
                .problem(format!("unknown key {} in a claim", quoted(&entry.key)));
            return Err(problem.suggest(&entry.key, KEYS));
        }
        let fields = Fields {
            entries,
            place: &node.place,
        };
        let (id, place) =
            fields.required("id", "it names the claim in reports and for `--claim`")?;
        if let Some(earlier) = claims.get(id) {
            return Err(place
                .problem(format!("two claims have the id {}", quoted(id)))
                .also(&earlier.place));
        }
        let written = Written {
            place: place.clone(),
            says: fields.text("says")?.map(|(text, _)| text.to_owned()),
            source: fields.text("source")?.map(|(text, _)| text.to_owned()),
            sides: fields.sides(matrix, reader)?,
            given: fields.conditions("given")?,
            test: fields.test()?,
            only_asks: fields
                .text("expect")?
                .is_some_and(|(text, _)| text.eq_ignore_ascii_case(ANY)),
        };
        claims.insert(id.to_owned(), written);
    }
    Ok(claims)
}

struct Fields<'d> {
    entries: &'d [Entry],
    place: &'d Place,
}

impl<'d> Fields<'d> {
    fn get(&self, key: &str) -> Option<&'d Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Blank text counts as none.
    fn text(&self, key: &str) -> Result<Option<(&'d str, &'d Place)>, Problem> {
        let Some(Entry { node, .. }) = self.get(key) else {
            return Ok(None);
        };
        Ok(Some((node.scalar(key)?.trim(), &node.place)).filter(|(text, _)| !text.is_empty()))
    }

    fn missing(&self, key: &str, help: &str) -> Problem {
        self.place
            .problem(format!("this claim has no `{key}`"))
            .help(help)
    }

    fn required(&self, key: &str, help: &str) -> Result<(&'d str, &'d Place), Problem> {
        self.text(key)?.ok_or_else(|| self.missing(key, help))
    }

    fn sides(&self, matrix: &Matrix, reader: &mut Reader) -> Result<Vec<Sides>, Problem> {
        let baseline = self.selection("baseline", matrix, reader)?;
        let candidate = self
            .selection("candidate", matrix, reader)?
            .unwrap_or_default();
        let count = match (
            baseline.as_ref().and_then(Selection::count),
            candidate.count(),
        ) {
            (Some(baselines), Some(candidates)) if baselines != candidates => {
                let message =
                    format!("this claim lists {baselines} baselines and {candidates} candidates");
                return Err(self
                    .place
                    .problem(message)
                    .help("two lists are paired in order, so make them as long"));
            }
            (baselines, candidates) => baselines.or(candidates).unwrap_or(1),
        };
        let sides = |at| Sides {
            baseline: baseline.as_ref().map(|baseline| baseline.selector(at)),
            candidate: candidate.selector(at),
            listed: candidate
                .listed(at)
                .or_else(|| baseline.as_ref()?.listed(at)),
        };
        Ok((0..count).map(sides).collect())
    }

    fn selection(
        &self,
        key: &str,
        matrix: &Matrix,
        reader: &mut Reader,
    ) -> Result<Option<Selection>, Problem> {
        let Some(entry) = self.get(key) else {
            return Ok(None);
        };
        let entries = entry
            .node
            .table(key)
            .map_err(|it| it.help("name an axis and its value: { axis = \"value\" }"))?;
        let mut selection = Selection::default();
        for leaf in leaves(entries) {
            let Some(position) = matrix.position(&leaf.key) else {
                let problem = leaf
                    .place
                    .problem(format!("the matrix has no axis {}", quoted(&leaf.key)));
                return Err(problem.suggest(&leaf.key, matrix.axes.keys().map(String::as_str)));
            };
            let axis = &matrix.axes[position];
            if selection.selector(0).contains_key(&position) {
                return Err(leaf.place.problem(format!(
                    "`{key}` names the axis {} twice",
                    quoted(&leaf.key)
                )));
            }
            match &leaf.node.data {
                // On other axes a list could be one value, as that of `workload.args` is.
                Data::List(items) if axis.has_groups() => {
                    let find = |item: &Node| {
                        axis.find(
                            &Entry {
                                node: item.clone(),
                                ..leaf.clone()
                            },
                            reader,
                        )
                    };
                    let values: Vec<usize> = items.iter().map(find).collect::<Result<_, _>>()?;
                    let is_distinct = values.iter().collect::<HashSet<_>>().len() == values.len();
                    if values.is_empty()
                        || !is_distinct
                        || selection.list.replace((position, values)).is_some()
                    {
                        let message =
                            format!("`{key}` may have one list, of groups that all differ");
                        return Err(leaf.node.place.problem(message));
                    }
                }
                _ => selection
                    .fixed
                    .extend([(position, axis.find(&leaf, reader)?)]),
            }
        }
        Ok(Some(selection))
    }

    fn conditions(&self, key: &str) -> Result<Vec<Condition>, Problem> {
        let has_baseline = self.get("baseline").is_some();
        let items = self.get(key).map_or(&[][..], |entry| entry.node.items());
        items
            .iter()
            .map(|item| condition::parse(item.scalar(key)?, &item.place, has_baseline))
            .collect()
    }

    fn test(&self) -> Result<Test, Problem> {
        let Some(fact) = self.get("holds") else {
            return self.effect();
        };
        if let Some(entry) = ["metric", "expect", "by"]
            .into_iter()
            .find_map(|key| self.get(key))
        {
            let problem = entry.place.problem(format!(
                "a claim cannot have both `{}` and `holds`",
                entry.key
            ));
            return Err(problem
                .also(&fact.place)
                .help("write two claims or, for a premise, use `given`"));
        }
        let holds = self.conditions("holds")?;
        if holds.is_empty() {
            return Err(fact
                .node
                .place
                .problem("`holds` needs at least one condition"));
        }
        Ok(Test::Fact { holds })
    }

    fn effect(&self) -> Result<Test, Problem> {
        let (name, metric_place) = self.required(
            "metric",
            "an effect needs a `metric`, and a fact needs `holds`",
        )?;
        let metric = condition::metric(name, metric_place)?;
        let (typed, place) = self.required(
            "expect",
            "choose from `lower`, `higher`, `no-higher`, `same`, `any`",
        )?;
        let spelling = typed.to_lowercase().replace(['_', ' '], "-");
        let Some(&(_, expect)) = EXPECTATIONS.iter().find(|(name, _)| *name == spelling) else {
            let problem = place.problem(format!("unknown value {} for `expect`", quoted(typed)));
            return Err(problem.suggest(typed, EXPECTATIONS.map(|(name, _)| name)));
        };
        if self.get("baseline").is_none() {
            return Err(self.missing(
                "baseline",
                "an effect compares a `candidate` with a `baseline`",
            ));
        }
        let (by, place) = match self.text("by")? {
            Some((text, place)) => (margin(text, metric, place)?, place),
            None => (DEFAULT_MARGIN, metric_place),
        };
        match (by, expect) {
            (Margin::Relative(_), _) if metric.scale() == Scale::Difference => {
                Err(needs_absolute(metric, place))
            }
            (Margin::Relative(1.0..), Expect::Lower) => Err(place
                .problem("nothing can be `lower` by 100% or more")
                .help("for half as much, `by` is \"50%\"")),
            (Margin::Relative(0.0) | Margin::Absolute(0.0), Expect::Same) => {
                Err(place.problem("`same` needs a `by` above 0, or it could never be confirmed"))
            }
            _ => Ok(Test::Effect { metric, expect, by }),
        }
    }
}

/// `text` as a tolerance for `metric`, read as a claim's `by` is.
pub fn tolerance(text: &str, metric: Metric) -> Result<Margin, String> {
    let checked = margin(text.trim(), metric, &Place::Nowhere).and_then(|by| match by {
        Margin::Relative(_) if metric.scale() == Scale::Difference => {
            Err(needs_absolute(metric, &Place::Nowhere))
        }
        _ => Ok(by),
    });
    checked.map_err(|problem| {
        problem
            .sentence()
            .replace("`by = ", "`--tolerance ")
            .replace("`by`", "`--tolerance`")
    })
}

fn margin(text: &str, metric: Metric, place: &Place) -> Result<Margin, Problem> {
    if text.ends_with('%') {
        let share = condition::percentage(text).filter(|share| *share >= 0.0);
        return share.map(Margin::Relative).ok_or_else(|| {
            place
                .problem("`by` must be a percentage from 0, such as \"25%\"")
                .help("`expect` gives the direction")
        });
    }
    let is_fraction = parse_number(text).is_some_and(|number| number > 0.0 && number < 1.0);
    if is_fraction && matches!(metric.unit(), Unit::Millis | Unit::Bytes) {
        let problem = place.problem(format!(
            "a bare fraction is ambiguous as the `by` of `{metric}`"
        ));
        return Err(problem.help("write a percentage, such as \"25%\", or add a unit"));
    }
    condition::amount(text, metric, place).map(Margin::Absolute)
}

fn needs_absolute(metric: Metric, place: &Place) -> Problem {
    let example = match metric.unit() {
        Unit::Share => "write it as a fraction: `by = 0.05` is five percentage points",
        Unit::Millis => "for example, `by = \"500ms\"`",
        Unit::Bytes => "for example, `by = \"64m\"`",
        Unit::Count | Unit::Factor => "for example, `by = 2`",
    };
    place
        .problem(format!(
            "`{metric}` is often zero, so it needs an absolute `by`, not a percentage"
        ))
        .help(example)
}
