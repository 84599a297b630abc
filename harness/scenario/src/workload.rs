//! What a built-in workload declares about itself.

use gcbench_model::settings::Param;
use gcbench_model::units::parse_number;
use indexmap::IndexMap;
use serde::Deserialize;

/// The parameter that every workload multiplies its data by.
const SCALE: &str = "scale";

#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    pub name: String,
    /// One line, for `gcbench list`.
    pub about: String,
    /// `scale` included.
    pub params: IndexMap<String, ParamDeclaration>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParamDeclaration {
    /// Also fixes the parameter's type.
    pub default: Param,
    pub about: String,
    /// The allowed values of a text parameter; empty allows any.
    #[serde(default)]
    pub choices: Vec<String>,
    /// The least allowed value of a number.
    pub min: Option<f64>,
    /// A lever changes how the answer is computed, never the answer.
    #[serde(default)]
    pub lever: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    about: String,
    #[serde(default)]
    params: IndexMap<String, ParamDeclaration>,
}

impl Declaration {
    /// Reads the TOML in the comments of a Scala or Python source, between a `/// gcbench` line and
    /// a `///` one.
    pub fn parse(name: &str, source: &str) -> Result<Declaration, String> {
        let fault = |cause: String| format!("the header of the workload `{name}` {cause}");
        let text = header_text(source).map_err(|cause| fault(cause.to_owned()))?;
        let Header { about, mut params } =
            toml::from_str(&text).map_err(|error| fault(format!("is not valid: {error}")))?;
        for (param, declared) in &params {
            declared
                .check(param)
                .map_err(|cause| fault(format!("declares `{param}`, {cause}")))?;
        }
        let scale = ParamDeclaration {
            default: Param::Float(1.0),
            about: "Multiplies the amount of data".to_owned(),
            choices: Vec::new(),
            min: Some(0.0),
            lever: false,
        };
        params.insert(SCALE.to_owned(), scale);
        Ok(Declaration {
            name: name.to_owned(),
            about,
            params,
        })
    }
}

/// The header without its comment marks, on the line numbers that it has in the source.
fn header_text(source: &str) -> Result<String, &'static str> {
    fn comment(line: &str) -> Option<&str> {
        let line = line.trim_start_matches('\u{feff}').trim();
        line.strip_prefix("//")
            .or_else(|| line.strip_prefix('#'))
            .map(str::trim_start)
    }
    let start = source
        .lines()
        .position(|line| comment(line) == Some("/// gcbench"));
    let start = start.ok_or("is missing: no comment line reads `/// gcbench`")? + 1;
    let mut text = "\n".repeat(start);
    for line in source.lines().skip(start).map_while(comment) {
        if line == "///" {
            return Ok(text);
        }
        text.extend([line, "\n"]);
    }
    Err("does not end with a comment line that reads `///`")
}

impl ParamDeclaration {
    fn check(&self, name: &str) -> Result<(), String> {
        let is_text = matches!(self.default, Param::Text(_));
        let is_number = matches!(self.default, Param::Int(_) | Param::Float(_));
        if name == SCALE {
            Err("which every workload has already".to_owned())
        } else if !self.choices.is_empty() && !is_text {
            Err("which has `choices` but is not text".to_owned())
        } else if self.min.is_some() && !is_number {
            Err("which has a `min` but is not a number".to_owned())
        } else {
            self.read(name, &self.default.to_string())
                .map(drop)
                .map_err(|rule| format!("whose default {rule}"))
        }
    }

    /// `text` as a value of this parameter, or the rule that it breaks, starting with "must".
    pub(crate) fn read(&self, name: &str, text: &str) -> Result<Param, String> {
        let number = || match (parse_number(text), self.min) {
            (None, _) => Err("must be a number".to_owned()),
            (Some(value), _) if name == SCALE && value <= 0.0 => Err("must be above 0".to_owned()),
            (Some(value), Some(min)) if value < min => Err(format!("must be at least {min}")),
            (Some(value), _) => Ok(value),
        };
        match self.default {
            Param::Bool(_) => text
                .trim()
                .to_lowercase()
                .parse()
                .map(Param::Bool)
                .map_err(|_| "must be true or false".to_owned()),
            Param::Float(_) => number().map(Param::Float),
            Param::Int(_) => match (number()?, text.trim().replace('_', "").parse()) {
                (_, Ok(exact)) => Ok(Param::Int(exact)),
                (value, _) if value.fract() == 0.0 && value.abs() < 2f64.powi(53) => {
                    Ok(Param::Int(value as i64))
                }
                _ => Err("must be a whole number that fits in 64 bits".to_owned()),
            },
            Param::Text(_) if self.choices.is_empty() => Ok(Param::Text(text.to_owned())),
            Param::Text(_) => {
                let exact = self.choices.iter().find(|choice| *choice == text);
                let choice = exact.or_else(|| {
                    self.choices
                        .iter()
                        .find(|choice| choice.eq_ignore_ascii_case(text))
                });
                choice
                    .cloned()
                    .map(Param::Text)
                    .ok_or_else(|| format!("must be one of {}", self.choices.join(", ")))
            }
        }
    }
}
