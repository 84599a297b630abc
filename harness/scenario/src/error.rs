//! Shows a problem with the line that caused it.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::mask;
use crate::problem::{Place, Problem};
use crate::request::Request;
use crate::text::quoted;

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

    pub(crate) fn new(problem: &Problem, request: &Request) -> Self {
        let mut group = Group::with_title(Level::ERROR.primary_title(&problem.message));
        group = group.element(excerpt(&problem.place, AnnotationKind::Primary, request));
        if let Some(place) = &problem.also {
            group = group.element(excerpt(place, AnnotationKind::Context, request));
        }
        if let Some(cell) = &problem.cell {
            group = group.element(Level::NOTE.message(format!("in the cell {}", quoted(cell))));
        }
        if let Some(help) = &problem.help {
            group = group.element(Level::HELP.message(help));
        }
        let report = [group];
        ScenarioError {
            plain: Renderer::plain().render(&report),
            styled: Renderer::styled().render(&report),
        }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain)
    }
}

impl std::error::Error for ScenarioError {}

fn excerpt<'r>(place: &Place, kind: AnnotationKind, request: &Request<'r>) -> Element<'r> {
    match place {
        Place::Nowhere => Origin::path(request.origin).into(),
        Place::Set(index) => argument("--set", &request.overrides[*index], kind),
        Place::Claim(index) => argument("--claim", &request.claims[*index], kind),
        Place::File(span) => {
            let (number, line, span) = first_line(&mask::document(request.source()), span);
            let snippet = Snippet::source(line)
                .path(request.origin)
                .line_start(number);
            snippet.annotation(kind.span(span)).into()
        }
    }
}

fn argument(flag: &str, text: &str, kind: AnnotationKind) -> Element<'static> {
    let line = format!("{flag} {}", mask::line(&text.replace(['\r', '\n'], " ")));
    let span = flag.len() + 1..line.len();
    let snippet = Snippet::source(line)
        .path("the command line")
        .line_numbering(false);
    snippet.annotation(kind.span(span)).into()
}

/// The number and the text of the line on which `span` starts, and the part of `span` on it.
fn first_line(text: &str, span: &Range<usize>) -> (usize, String, Range<usize>) {
    let at = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let number = text[..line_start].matches('\n').count() + 1;
    let line = mask::line(text[line_start..].lines().next().unwrap_or_default());
    let from = line.floor_char_boundary(at - line_start);
    let to = line.floor_char_boundary(span.end.max(at) - line_start);
    (number, line, from..to)
}
