//! Fills in the embedded templates, with the escaping and the partials of their format.

use handlebars::{Handlebars, handlebars_helper};
use include_dir::{Dir, File, include_dir};
use serde::Serialize;

use crate::text;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

handlebars_helper!(code_span: |content: str| text::code_span(content));
handlebars_helper!(shell_fence: |lines: Vec<String>| text::shell_fence(&lines.join("\n")));

/// The text of a file in `templates/`, such as `run.html.hbs`.
pub(crate) fn named(file_name: &str) -> &'static str {
    text_of(TEMPLATES.get_file(file_name).expect("the template exists"))
}

/// A whole page. The template wraps itself in `{{#> page}}`, which needs a `title`.
pub(crate) fn html(template: &str, view: &impl Serialize) -> String {
    let mut registry = registry_with_partials("partials/html");
    registry.register_escape_fn(|content| handlebars::html_escape(&text::plain(content)));
    registry
        .render_template(template, view)
        .expect("an embedded template fits its view")
}

pub(crate) fn markdown(template: &str, view: &impl Serialize) -> String {
    let mut registry = registry_with_partials("partials/markdown");
    registry.register_escape_fn(text::markdown);
    registry.register_helper("code_span", Box::new(code_span));
    registry.register_helper("shell_fence", Box::new(shell_fence));
    registry
        .render_template(template, view)
        .expect("an embedded template fits its view")
}

/// Each file in `folder` is a partial, named as the file is up to its first dot.
fn registry_with_partials(folder: &str) -> Handlebars<'static> {
    let mut registry = Handlebars::new();
    registry.set_strict_mode(true);
    registry.set_prevent_indent(true);
    let folder = TEMPLATES.get_dir(folder).expect("the folder exists");
    for file in folder.files() {
        let name = file.path().file_prefix().unwrap_or_default();
        registry
            .register_partial(&name.to_string_lossy(), text_of(file))
            .expect("an embedded partial parses");
    }
    registry
}

fn text_of(file: &'static File) -> &'static str {
    file.contents_utf8().expect("a template is UTF-8")
}
