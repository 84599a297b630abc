//! The TOML of a scenario, and the `--set` arguments, as one kind of tree that remembers where each
//! part stood.

use gcbench_model::units::Unit;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits::{MAX_FILE_BYTES, MAX_KEY_BYTES, MAX_NESTING};
use crate::problem::{Place, Problem};
use crate::text::quoted;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) place: Place,
    pub(crate) data: Data,
}

#[derive(Debug, Clone)]
pub(crate) enum Data {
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
pub(crate) struct Entry {
    pub(crate) key: String,
    /// Of the key.
    pub(crate) place: Place,
    pub(crate) node: Node,
}

impl Entry {
    /// The same key, with one item of its list as its value.
    pub(crate) fn with_node(&self, node: &Node) -> Entry {
        Entry {
            key: self.key.clone(),
            place: self.place.clone(),
            node: node.clone(),
        }
    }
}

impl Node {
    pub(crate) fn scalar(&self, name: &str) -> Result<&str, Problem> {
        let found = match &self.data {
            Data::Scalar(text) => return Ok(text),
            Data::List(_) => "list",
            Data::Table { .. } => "table",
        };
        let message = format!("{} takes one value, not a {found}", quoted(name));
        Err(self.place.problem(message))
    }

    pub(crate) fn table(&self, name: &str) -> Result<&[Entry], Problem> {
        if let Data::Table { entries, .. } = &self.data {
            return Ok(entries);
        }
        let message = format!("{} must be a table of keys and values", quoted(name));
        Err(self.place.problem(message))
    }

    /// The items of a list; anything else counts as a list of one.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The values under `entries`, each with its whole dotted name, so that quoted and bare keys come
/// out alike.
pub(crate) fn leaves<'d>(entries: impl IntoIterator<Item = &'d Entry>) -> Vec<Entry> {
    let mut found = Vec::new();
    for entry in entries {
        let Data::Table { entries, .. } = &entry.node.data else {
            found.push(entry.clone());
            continue;
        };
        for mut leaf in leaves(entries) {
            leaf.key = format!("{}.{}", entry.key, leaf.key);
            found.push(leaf);
        }
    }
    found
}

pub(crate) fn parse(text: &str) -> Result<Vec<Entry>, Problem> {
    if text.len() > MAX_FILE_BYTES {
        let limit = Unit::Bytes.show(MAX_FILE_BYTES as f64);
        return Err(Place::Nowhere.problem(format!("the scenario is larger than {limit}")));
    }
    let table = DeTable::parse(text).map_err(|error| syntax_problem(text, &error))?;
    let converter = Converter {
        text,
        argument: None,
    };
    converter.entries(table.get_ref(), 1, 0)
}

/// The TOML parser tells its errors apart only by their messages.
fn syntax_problem(text: &str, error: &toml::de::Error) -> Problem {
    let place = error.span().map_or(Place::Nowhere, Place::File);
    let message = error.message();
    if message.contains("recursion") {
        return too_deep(&place);
    }
    let before = text
        .get(..error.span().unwrap_or_default().start)
        .unwrap_or_default();
    let line_so_far = before.rsplit('\n').next().unwrap_or_default();
    let keys_overlap = message.starts_with("cannot extend value")
        || (message == "duplicate key" && line_so_far.contains('.'));
    let lacks_quotes = line_so_far.contains('=')
        && (message.contains("must be quoted") || message.contains("invalid"));

    let problem = place.problem(format!("this is not valid TOML: {message}"));
    if keys_overlap {
        problem.help(
            "give each key once, and if one key is the start of another, quote them both, \
             as in \"spark.speculation\" and \"spark.speculation.multiplier\"",
        )
    } else if message.contains("escape") {
        problem.help("put text with backslashes in single quotes, as in 'C:\\jobs\\job.py'")
    } else if lacks_quotes {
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
pub(crate) fn overrides(arguments: &[String]) -> Result<Vec<Entry>, Problem> {
    let mut entries = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let place = Place::Set(index);
        let Some((name, value)) = argument.split_once('=') else {
            let problem = place.problem("`--set` takes NAME=VALUE");
            return Err(problem.help("for example, `--set cluster.heap=2g`"));
        };
        let node = Node {
            place: place.clone(),
            data: Data::Scalar(value.to_owned()),
        };
        entries.push(Entry {
            key: name.trim().to_owned(),
            place,
            node,
        });
    }
    Ok(entries)
}

/// A `--set` value in brackets as the TOML list that it spells. Any other node is returned as it
/// is.
pub(crate) fn with_brackets_read(node: &Node) -> Result<Node, Problem> {
    let text = match (&node.place, &node.data) {
        (Place::Set(_), Data::Scalar(text)) if text.trim_start().starts_with('[') => text.trim(),
        _ => return Ok(node.clone()),
    };
    let converter = Converter {
        text,
        argument: Some(&node.place),
    };
    match DeValue::parse(text) {
        Ok(list) => converter.node(&list, 1, 0),
        Err(error) => {
            let message = format!("this is not a valid list: {}", error.message());
            let help =
                "quote each item, or leave out the brackets and put spaces between the items";
            Err(node.place.problem(message).help(help))
        }
    }
}

/// Turns the TOML parser's tree into ours, and holds it to the limits.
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
            let place = self.place(key);
            let key_bytes = key_bytes + key.get_ref().len();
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
            DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix())
            {
                Ok(decimal) => Data::Scalar(decimal.to_string()),
                Err(_) => Data::Scalar(number.to_string()),
            },
            DeValue::Float(number) => Data::Scalar(number.to_string()),
            DeValue::Boolean(_) | DeValue::Datetime(_) => Data::Scalar(written.to_owned()),
            DeValue::Array(items) => {
                let mut nodes = Vec::new();
                for item in items {
                    nodes.push(self.node(item, depth + 1, key_bytes)?);
                }
                Data::List(nodes)
            }
            DeValue::Table(table) => Data::Table {
                entries: self.entries(table, depth + 1, key_bytes)?,
                in_braces: written.starts_with('{'),
            },
        };
        Ok(Node { place, data })
    }
}
