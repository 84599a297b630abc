//! One function for each format.

use anstyle::Style;
use gcbench_model::memory::Layout;
use serde_json::json;

use super::drawing;
use super::view::MemoryView;
use crate::screen::{BOLD, DIM, Screen};
use crate::template;

/// The columns that fit a page of Markdown without scrolling.
const MARKDOWN_WIDTH: usize = 80;

/// The drawing and its explanation, wrapped to `width` columns and styled with ANSI escapes.
pub fn terminal(layout: &Layout, width: usize) -> String {
    let view = MemoryView::new(layout);
    let mut screen = Screen::new(width);
    screen.paragraph(&view.title, BOLD);
    screen.paragraph(&view.byline, DIM);
    screen.blank();
    for line in drawing::lines(&view, screen.width()) {
        screen.drawn(&[(&line.label, line.label_style), (&line.bar, line.bar_style)]);
    }
    screen.blank();
    for part in &view.parts {
        screen.labelled(
            &format!("{:11}", part.name),
            BOLD,
            &part.holds,
            Style::new(),
        );
    }
    for (topic, text) in &view.rules {
        screen.blank();
        screen.paragraph(topic, BOLD);
        screen.paragraph(text, Style::new());
    }
    screen.finish()
}

pub fn markdown(layout: &Layout) -> String {
    let view = MemoryView::new(layout);
    let mut drawing = Vec::new();
    for line in drawing::lines(&view, MARKDOWN_WIDTH) {
        drawing.push(line.label + &line.bar);
    }
    template::markdown(
        template::named("memory.md.hbs"),
        &json!({"view": view, "drawing": drawing}),
    )
}

/// One page that needs no other file, no network and no JavaScript.
pub fn html(layout: &Layout) -> String {
    template::html(template::named("memory.html.hbs"), &MemoryView::new(layout))
}
