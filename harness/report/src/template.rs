//! Fills in the embedded templates, with the escaping and the partials of their format.

use handlebars::{Handlebars, handlebars_helper};
use serde::Serialize;

use crate::text;

handlebars_helper!(code_span: |content: str| text::code_span(content));
handlebars_helper!(shell_fence: |lines: Vec<String>| text::shell_fence(&lines.join("\n")));

/// A whole page. The template wraps itself in `{{#> page}}`, which needs a `title`.
pub(crate) fn html(template: &str, view: &impl Serialize) -> String {
    let mut registry = Handlebars::new();
    registry.register_escape_fn(|content| handlebars::html_escape(&text::plain(content)));
    let partials = [
        ("page", include_str!("../templates/page.html.hbs")),
        ("style", include_str!("../templates/page.css")),
        (
            "entry",
            include_str!("../templates/entry.html.hbs").trim_end(),
        ),
        ("chart", include_str!("../templates/chart.html.hbs")),
        ("table", include_str!("../templates/table.html.hbs")),
        ("figures", include_str!("../templates/figures.html.hbs")),
        ("timelines", include_str!("../templates/timelines.html.hbs")),
        (
            "comparison",
            include_str!("../templates/comparison.html.hbs"),
        ),
    ];
    render(registry, &partials, template, view)
}

pub(crate) fn markdown(template: &str, view: &impl Serialize) -> String {
    let mut registry = Handlebars::new();
    registry.register_escape_fn(text::markdown);
    registry.register_helper("code_span", Box::new(code_span));
    registry.register_helper("shell_fence", Box::new(shell_fence));
    render(
        registry,
        &[("table", include_str!("../templates/table.md.hbs"))],
        template,
        view,
    )
}

fn render(
    mut registry: Handlebars,
    partials: &[(&str, &str)],
    template: &str,
    view: &impl Serialize,
) -> String {
    registry.set_strict_mode(true);
    registry.set_prevent_indent(true);
    for (name, partial) in partials {
        registry
            .register_partial(name, partial)
            .expect("an embedded partial parses");
    }
    registry
        .render_template(template, view)
        .expect("an embedded template fits its view")
}
