//! Reads what a user typed as a setting's type, and writes it back in normal form.

use gcbench_logs::gc::Collector;
use gcbench_logs::secret::{REDACTED, Redaction};
use gcbench_model::jvm_flags::{self, join_java_options};
use gcbench_model::memory::MIN_HEAP_BYTES;
use gcbench_model::settings::{COLLECTORS, Kind, collector_name, duration_text};
use gcbench_model::units::{MIB, jvm_size, parse_duration_ms, parse_number, parse_size};

use super::document::{Data, Node, with_brackets_read};
use super::error::{Problem, quoted};
use super::java_options;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Text(String),
    Number(f64),
    Bytes(u64),
    Millis(u64),
    Collector(Option<Collector>),
    Words(Vec<String>),
}

impl Value {
    pub(super) fn normal(&self) -> String {
        match self {
            Value::Text(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Bytes(bytes) => jvm_size(*bytes),
            Value::Millis(ms) => duration_text(*ms),
            Value::Collector(collector) => collector_name(*collector).to_owned(),
            Value::Words(words) => join_java_options(words),
        }
    }

    /// The normal form of this value of the setting `name`, with its secrets hidden.
    pub(super) fn shown(&self, name: &str, redaction: &Redaction) -> String {
        match self {
            Value::Words(words) => {
                join_java_options(&redaction.arguments(words, |_| REDACTED.to_owned()))
            }
            _ if redaction.is_secret(name, &self.normal()) => REDACTED.to_owned(),
            _ => self.normal(),
        }
    }
}

pub(super) fn read(kind: Kind, name: &str, node: &Node) -> Result<Value, Problem> {
    let must = |rule: &str| node.place.problem(format!("`{name}` must be {rule}"));
    let text = || scalar(name, node).map(str::trim);
    let whole = |text: &str, least: f64, most: f64| {
        parse_number(text).filter(|number| number.fract() == 0.0 && (least..=most).contains(number))
    };
    match kind {
        Kind::Text if text()?.is_empty() => {
            Err(node.place.problem(format!("`{name}` cannot be empty")))
        }
        Kind::Text => Ok(Value::Text(text()?.to_owned())),
        Kind::Boolean => match text()?.to_lowercase().parse::<bool>() {
            Ok(value) => Ok(Value::Text(value.to_string())),
            Err(_) => Err(must("true or false")),
        },
        Kind::Version => {
            let parts: Option<Vec<String>> = text()?
                .split('.')
                .map(|part| part.parse::<u16>().ok().map(|part| part.to_string()))
                .collect();
            let parts = parts
                .filter(|parts| parts.len() <= 3)
                .ok_or_else(|| must("a version such as 4.1 or 3.5.7"))?;
            Ok(Value::Text(parts.join(".")))
        }
        Kind::Jdk => whole(if text()? == "1.8" { "8" } else { text()? }, 8.0, 99.0)
            .map(Value::Number)
            .ok_or_else(|| must("a major version from 8, such as 17 or 21")),
        Kind::Count => whole(text()?, 1.0, 100_000.0)
            .map(Value::Number)
            .ok_or_else(|| must("a whole number from 1 to 100000")),
        Kind::Positive => parse_number(text()?)
            .filter(|it| *it > 0.0)
            .map(Value::Number)
            .ok_or_else(|| must("a number above 0")),
        Kind::Memory | Kind::Heap => {
            if let Some(number) = parse_number(text()?) {
                let problem = node
                    .place
                    .problem(format!("a bare number is ambiguous for `{name}`"));
                return Err(
                    problem.help(format!("add a unit, as in \"{number}m\" or \"{number}g\""))
                );
            }
            match parse_size(text()?).map_err(|error| must("a size").help(error.to_string()))? {
                bytes if kind == Kind::Heap && bytes < MIN_HEAP_BYTES => Err(must(&format!(
                    "at least {}, which is Spark's minimum",
                    jvm_size(MIN_HEAP_BYTES)
                ))),
                ..MIB => Err(must("at least 1m")),
                bytes => Ok(Value::Bytes(bytes - bytes % MIB)),
            }
        }
        Kind::Duration => match parse_duration_ms(text()?) {
            Ok(ms) if ms >= 1.0 => Ok(Value::Millis(ms.round() as u64)),
            Ok(_) => Err(must("at least 1ms")),
            Err(error) => Err(must("a duration").help(error.to_string())),
        },
        Kind::Collector => {
            let typed = text()?.to_lowercase();
            let found = COLLECTORS
                .iter()
                .find(|(name, _)| [*name, &format!("{name}gc")].contains(&typed.as_str()));
            found
                .map(|(_, collector)| Value::Collector(*collector))
                .ok_or_else(|| {
                    let problem = node
                        .place
                        .problem(format!("unknown collector {} for `{name}`", quoted(&typed)));
                    problem.suggest(&typed, COLLECTORS.map(|(name, _)| name))
                })
        }
        Kind::JavaOptions => {
            let options = words(name, node, jvm_flags::split)?;
            java_options::check(&options, &node.place)?;
            Ok(Value::Words(options))
        }
        Kind::Arguments => words(name, node, shell_words).map(Value::Words),
        Kind::Paths => {
            let paths = |text: &str| {
                Some(
                    text.split_terminator(',')
                        .map(|path| path.trim().to_owned())
                        .collect(),
                )
            };
            words(name, node, paths).map(Value::Words)
        }
    }
}

/// The one value of the setting `name`.
pub(super) fn scalar<'n>(name: &str, node: &'n Node) -> Result<&'n str, Problem> {
    node.scalar(name)
        .map_err(|problem| problem.help("to vary a setting, give its list of values in [matrix]"))
}

pub(super) fn shell_words(text: &str) -> Option<Vec<String>> {
    // shlex would drop the rest as a comment, and the job would run with fewer arguments than were
    // written.
    let has_comment = shlex::split(&format!("{text} end"))
        .is_some_and(|words| words.last().is_none_or(|it| it != "end"));
    shlex::split(text).filter(|_| !has_comment)
}

/// The items of a list, or of one string that `split` divides.
fn words(
    name: &str,
    node: &Node,
    split: fn(&str) -> Option<Vec<String>>,
) -> Result<Vec<String>, Problem> {
    let node = with_brackets_read(node)?;
    if let Data::List(items) = &node.data {
        let word = |item: &Node| match &item.data {
            Data::Scalar(text) => Ok(text.clone()),
            _ => Err(item
                .place
                .problem(format!("each item of `{name}` must be text"))),
        };
        return items.iter().map(word).collect();
    }
    split(node.scalar(name)?).ok_or_else(|| {
        let problem = node
            .place
            .problem(format!("`{name}` cannot be split into words"));
        problem
            .help("close each quote and quote any `#`, or write a list with one item for each word")
    })
}
