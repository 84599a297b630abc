//! Sorts cells into groups that do the same job on the same data, so that their answers must agree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcbench_model::settings::{Job, Settings};
use indexmap::IndexSet;

use crate::workload::Declaration;

const CODE_EXTENSIONS: [&str; 4] = ["jar", "py", "egg", "whl"];

#[derive(Default)]
pub(crate) struct AnswerGroups(IndexSet<Work>);

impl AnswerGroups {
    /// Groups are numbered in the order in which they first appear.
    pub(crate) fn number_of(&mut self, settings: &Settings, workloads: &[Declaration]) -> usize {
        let (number, _) = self.0.insert_full(Work::of(settings, workloads));
        number
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }
}

/// All that decides a job's answer. Its code is no part of it, since two builds of a job must
/// agree.
#[derive(PartialEq, Eq, Hash)]
enum Work {
    App {
        args: Vec<String>,
        data: Vec<String>,
        env: BTreeMap<String, String>,
    },
    BuiltIn {
        name: String,
        params: Vec<String>,
    },
}

impl Work {
    fn of(settings: &Settings, workloads: &[Declaration]) -> Work {
        match &settings.workload.job {
            Job::App { args, files, .. } => Work::App {
                args: args.clone(),
                data: data_files(files),
                env: settings.workload.surroundings.env.clone(),
            },
            Job::BuiltIn { name } => {
                let declared = workloads.iter().find(|workload| workload.name == *name);
                let mut params = Vec::new();
                for (param, value) in &settings.params {
                    if !is_lever(declared, param) {
                        params.push(value.to_string());
                    }
                }
                Work::BuiltIn {
                    name: name.clone(),
                    params,
                }
            }
        }
    }
}

fn is_lever(workload: Option<&Declaration>, param: &str) -> bool {
    workload.is_some_and(|workload| workload.params[param].lever)
}

fn data_files(files: &[PathBuf]) -> Vec<String> {
    let mut data = Vec::new();
    for file in files {
        if !is_code(file) {
            data.push(file.display().to_string());
        }
    }
    data
}

fn is_code(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    CODE_EXTENSIONS.iter().any(|code| extension == *code)
}
