//! What is wrong with a scenario, where, and what to do about it.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gcbench_logs::secret::{REDACTED, holds_secret};

use super::{Request, mask};

/// A scenario that cannot be planned. Shows the line at fault, without any secret on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScenarioError {
    plain: String,
    styled: String,
}

impl ScenarioError {
    /// The message with ANSI colours.
    pub fn styled(&self) -> String {
        self.styled.clone()
    }

    pub(super) fn new(problem: &Problem, request: &Request) -> Self {
        let mut group = Group::with_title(Level::ERROR.primary_title(&problem.message));
        let places = [
            (AnnotationKind::Primary, Some(&problem.place)),
            (AnnotationKind::Context, problem.also.as_ref()),
        ];
        for (kind, place) in places {
            let argument = |flag: &str, text: &str| {
                let line = format!("{flag} {}", mask::line(&text.replace(['\r', '\n'], " ")));
                let span = flag.len() + 1..line.len();
                Snippet::source(line)
                    .path("the command line")
                    .line_numbering(false)
                    .annotation(kind.span(span))
            };
            group = match place {
                None => group,
                Some(Place::Nowhere) => group.element(Origin::path(request.origin)),
                Some(Place::Set(index)) => {
                    group.element(argument("--set", &request.overrides[*index]))
                }
                Some(Place::Claim(index)) => {
                    group.element(argument("--claim", &request.claims[*index]))
                }
                Some(Place::File(span)) => {
                    let (number, line, span) = first_line(&mask::document(request.text), span);
                    let snippet = Snippet::source(line)
                        .path(request.origin)
                        .line_start(number);
                    group.element(snippet.annotation(kind.span(span)))
                }
            };
        }
        let notes = problem
            .cell
            .iter()
            .map(|cell| Level::NOTE.message(format!("in the cell {}", quoted(cell))));
        let report =
            [group
                .elements(notes.chain(problem.help.iter().map(|help| Level::HELP.message(help))))];
        ScenarioError {
            plain: Renderer::plain().render(&report),
            styled: Renderer::styled().render(&report),
        }
    }
}

/// The number and the text of the line on which `span` starts, and the part of `span` on it.
fn first_line(text: &str, span: &Range<usize>) -> (usize, String, Range<usize>) {
    let at = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = mask::line(text[start..].lines().next().unwrap_or_default());
    let within = |offset: usize| line.floor_char_boundary(offset.max(at) - start);
    let span = within(at)..within(span.end);
    (text[..start].matches('\n').count() + 1, line, span)
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain)
    }
}

impl std::error::Error for ScenarioError {}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Place {
    /// The file as a whole.
    Nowhere,
    File(Range<usize>),
    /// An index into the `--set` arguments.
    Set(usize),
    /// An index into the `--claim` arguments.
    Claim(usize),
}

impl Place {
    pub(super) fn problem(&self, message: impl Into<String>) -> Problem {
        Box::new(Fault {
            message: message.into(),
            place: self.clone(),
            also: None,
            cell: None,
            help: None,
        })
    }
}

pub(super) type Problem = Box<Fault>;

#[derive(Debug)]
pub(super) struct Fault {
    message: String,
    place: Place,
    also: Option<Place>,
    cell: Option<String>,
    help: Option<String>,
}

impl Fault {
    /// For a value that stood in no scenario.
    pub(super) fn sentence(&self) -> String {
        self.help.as_ref().map_or_else(
            || self.message.clone(),
            |help| format!("{}; {help}", self.message),
        )
    }

    pub(super) fn help(mut self: Box<Self>, help: impl Into<String>) -> Problem {
        self.help = Some(help.into());
        self
    }

    /// Shows a second place, with which the first is at odds.
    pub(super) fn also(mut self: Box<Self>, place: &Place) -> Problem {
        self.also =
            Some(place.clone()).filter(|place| ![&self.place, &Place::Nowhere].contains(&place));
        self
    }

    pub(super) fn in_cell(mut self: Box<Self>, name: &str) -> Problem {
        self.cell = Some(name.to_owned());
        self
    }

    /// Offers the nearest of `names` to `typed` or, if none is near, lists them.
    pub(super) fn suggest<'n>(
        self: Box<Self>,
        typed: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Problem {
        const MOST_LISTED: usize = 30;
        let names: Vec<&str> = names.into_iter().collect();
        if names.is_empty() {
            return self.help("there is none to choose from");
        }
        if let Some(name) = nearest(typed, names.iter().copied()) {
            return self.help(format!("did you mean {}?", quoted(name)));
        }
        let listed: Vec<String> = names
            .iter()
            .take(MOST_LISTED)
            .map(|name| quoted(name))
            .collect();
        let more = if names.len() > MOST_LISTED {
            ", ..."
        } else {
            ""
        };
        self.help(format!("choose from {}{more}", listed.join(", ")))
    }
}

const LONGEST_SHOWN: usize = 100;

/// The name that `typed` most likely stands for: a few edits away, or the only one that contains
/// it.
pub(super) fn nearest<'n>(
    typed: &str,
    names: impl Iterator<Item = &'n str> + Clone,
) -> Option<&'n str> {
    let folded = |name: &str| {
        name.chars()
            .take(LONGEST_SHOWN)
            .collect::<String>()
            .to_lowercase()
    };
    let typed = folded(typed);
    let distances = names
        .clone()
        .map(|name| (strsim::osa_distance(&typed, &folded(name)), name));
    let close = distances
        .min_by_key(|(edits, _)| *edits)
        .filter(|(edits, _)| *edits <= typed.len().div_ceil(3));
    close.map(|(_, name)| name).or_else(|| {
        let mut containing = names.filter(|name| typed.len() > 1 && folded(name).contains(&typed));
        containing.next().filter(|_| containing.next().is_none())
    })
}

/// A user's text for a message: short, in backticks, and without secrets or control characters.
pub(super) fn quoted(text: &str) -> String {
    let text = if holds_secret(text) && !text.contains(REDACTED) {
        REDACTED
    } else {
        text
    };
    let shown: String = text
        .chars()
        .take(LONGEST_SHOWN)
        .map(|c| if c.is_control() { '\u{fffd}' } else { c })
        .collect();
    format!(
        "`{shown}{}`",
        if text.chars().nth(LONGEST_SHOWN).is_some() {
            "..."
        } else {
            ""
        }
    )
}
