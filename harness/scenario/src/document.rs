//! The TOML of a scenario, and the `--set` arguments, as one kind of tree that remembers where each
//! part stood.

use gcbench_model::units::Unit;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Place, Problem, quoted};
use super::{MAX_FILE_BYTES, MAX_KEY_BYTES, MAX_NESTING};

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub(super) place: Place,
    pub(super) data: Data,
}

#[derive(Debug, Clone)]
pub(super) enum Data {
    /// Text, a number or a boolean. The setting decides the type, so `0.8` and `"0.8"` are alike
    /// and `4.10` stays whole.
    Scalar(String),
    List(Vec<Node>),
    Table {
        entries: Vec<Entry>,
        in_braces: bool,
    },
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) key: String,
    /// Of the key.
    pub(super) place: Place,
    pub(super) node: Node,
}

impl Node {
    pub(super) fn scalar(&self, name: &str) -> Result<&str, Problem> {
        match &self.data {
            Data::Scalar(text) => Ok(text),
            Data::List(_) => Err(self
                .place
                .problem(format!("{} takes one value, not a list", quoted(name)))),
            Data::Table { .. } => Err(self
                .place
                .problem(format!("{} takes one value, not a table", quoted(name)))),
        }
    }

    pub(super) fn table(&self, name: &str) -> Result<&[Entry], Problem> {
        match &self.data {
            Data::Table { entries, .. } => Ok(entries),
            _ => Err(self.place.problem(format!(
                "{} must be a table of keys and values",
                quoted(name)
            ))),
        }
    }

    /// The items of a list; anything else counts as a list of one.
    pub(super) fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The values under `entries`, each with its whole dotted name, so that quoted and bare keys come
/// out alike.
pub(super) fn leaves<'d>(entries: impl IntoIterator<Item = &'d Entry>) -> Vec<Entry> {
    let flatten = |entry: &Entry| match &entry.node.data {
        Data::Table { entries, .. } => leaves(entries)
            .into_iter()
            .map(|leaf| Entry {
                key: format!("{}.{}", entry.key, leaf.key),
                ..leaf
            })
            .collect(),
        _ => vec![entry.clone()],
    };
    entries.into_iter().flat_map(flatten).collect()
}

pub(super) fn parse(text: &str) -> Result<Vec<Entry>, Problem> {
    if text.len() > MAX_FILE_BYTES {
        let limit = Unit::Bytes.show(MAX_FILE_BYTES as f64);
        return Err(Place::Nowhere.problem(format!("the scenario is larger than {limit}")));
    }
    let table = DeTable::parse(text).map_err(|error| syntax_problem(text, &error))?;
    Converter {
        text,
        argument: None,
    }
    .entries(table.get_ref(), 1, 0)
}

fn syntax_problem(text: &str, error: &toml::de::Error) -> Problem {
    let place = error.span().map_or(Place::Nowhere, Place::File);
    let message = error.message();
    if message.contains("recursion") {
        return too_deep(&place);
    }
    let problem = place.problem(format!("this is not valid TOML: {message}"));
    let before = error
        .span()
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    let line_so_far = before.rsplit('\n').next().unwrap_or_default();
    if message.starts_with("cannot extend value")
        || message == "duplicate key" && line_so_far.contains('.')
    {
        problem.help(
            "give each key once, and if one key is the start of another, quote them both, \
             as in \"spark.speculation\" and \"spark.speculation.multiplier\"",
        )
    } else if message.contains("escape") {
        problem.help("put text with backslashes in single quotes, as in 'C:\\jobs\\job.py'")
    } else if line_so_far.contains('=')
        && (message.contains("must be quoted") || message.contains("invalid"))
    {
        problem.help("put sizes, durations and other text in quotes, as in \"1g\"")
    } else {
        problem
    }
}

fn too_deep(place: &Place) -> Problem {
    place.problem(format!(
        "tables, lists and dotted keys may be nested at most {MAX_NESTING} deep"
    ))
}

/// Each `NAME=VALUE` as an entry.
pub(super) fn overrides(arguments: &[String]) -> Result<Vec<Entry>, Problem> {
    let entry = |(index, argument): (usize, &String)| {
        let place = Place::Set(index);
        let Some((name, value)) = argument.split_once('=') else {
            return Err(place
                .problem("`--set` takes NAME=VALUE")
                .help("for example, `--set cluster.heap=2g`"));
        };
        let node = Node {
            place: place.clone(),
            data: Data::Scalar(value.to_owned()),
        };
        Ok(Entry {
            key: name.trim().to_owned(),
            place,
            node,
        })
    };
    arguments.iter().enumerate().map(entry).collect()
}

/// A `--set` value in brackets as the TOML list that it spells. Any other node is returned as it
/// is.
pub(super) fn with_brackets_read(node: &Node) -> Result<Node, Problem> {
    match (&node.place, &node.data) {
        (Place::Set(_), Data::Scalar(text)) if text.trim_start().starts_with('[') => {
            let text = text.trim();
            let list = DeValue::parse(text).map_err(|error| {
                let problem = node
                    .place
                    .problem(format!("this is not a valid list: {}", error.message()));
                problem.help(
                    "quote each item, or leave out the brackets and put spaces between the items",
                )
            })?;
            Converter {
                text,
                argument: Some(&node.place),
            }
            .node(&list, 1, 0)
        }
        _ => Ok(node.clone()),
    }
}

struct Converter<'t> {
    text: &'t str,
    /// The place of everything, when `text` is not the file.
    argument: Option<&'t Place>,
}

impl Converter<'_> {
    fn place<T>(&self, part: &Spanned<T>) -> Place {
        self.argument.cloned().unwrap_or(Place::File(part.span()))
    }

    fn entries(
        &self,
        table: &DeTable,
        depth: usize,
        key_bytes: usize,
    ) -> Result<Vec<Entry>, Problem> {
        let mut entries = Vec::new();
        for (key, value) in table {
            let (place, key_bytes) = (self.place(key), key_bytes + key.get_ref().len());
            if key_bytes > MAX_KEY_BYTES {
                return Err(place.problem(format!("this key is longer than {MAX_KEY_BYTES} bytes")));
            }
            entries.push(Entry {
                key: key.get_ref().to_string(),
                place,
                node: self.node(value, depth, key_bytes)?,
            });
        }
        Ok(entries)
    }

    fn node(
        &self,
        value: &Spanned<DeValue>,
        depth: usize,
        key_bytes: usize,
    ) -> Result<Node, Problem> {
        let place = self.place(value);
        if depth > MAX_NESTING {
            return Err(too_deep(&place));
        }
        let written = self.text.get(value.span()).unwrap_or_default();
        let data = match value.get_ref() {
            DeValue::String(text) if text.contains('\0') => {
                return Err(place.problem("text cannot hold a NUL character"));
            }
            DeValue::String(text) => Data::Scalar(text.replace("\r\n", "\n")),
            DeValue::Integer(number) => Data::Scalar(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_or(number.to_string(), |it| it.to_string()),
            ),
            DeValue::Float(number) => Data::Scalar(number.to_string()),
            DeValue::Boolean(_) | DeValue::Datetime(_) => Data::Scalar(written.to_owned()),
            DeValue::Array(items) => Data::List(
                items
                    .iter()
                    .map(|item| self.node(item, depth + 1, key_bytes))
                    .collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => Data::Table {
                entries: self.entries(table, depth + 1, key_bytes)?,
                in_braces: written.starts_with('{'),
            },
        };
        Ok(Node { place, data })
    }
}
