//! A scenario's text, and all else that planning it needs.

use std::path::Path;

use gcbench_model::site::Site;

use crate::site::FindSite;
use crate::workload::Declaration;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Becomes the plan's `scenario`.
    pub name: &'a str,
    /// The path shown in errors.
    pub origin: &'a str,
    pub text: &'a str,
    /// Each `--set NAME=VALUE`.
    pub overrides: &'a [String],
    /// Each `--claim ID`.
    pub claims: &'a [String],
    pub workloads: &'a [Declaration],
    /// Asked about the paths that the scenario names, with its `base` before them.
    pub exists: &'a dyn Fn(&Path) -> bool,
    /// Asked only for a job of the user's, in a scenario without `[production]`.
    pub site: FindSite<'a>,
    /// The user's own cluster, if the trials go there.
    pub master: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// For a scenario alone, on a machine that has every file and no Spark.
    pub fn of_text(text: &'a str) -> Request<'a> {
        Request {
            name: "",
            origin: "",
            text,
            overrides: &[],
            claims: &[],
            workloads: &[],
            exists: &|_| true,
            site: &Site::none,
            master: None,
        }
    }

    /// The text without a byte order mark. Every place in the file counts from here.
    pub(crate) fn source(&self) -> &'a str {
        self.text.trim_start_matches('\u{feff}')
    }
}
