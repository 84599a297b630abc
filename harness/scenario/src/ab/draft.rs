//! Gathers the settings of both sides from the line, its site and gcbench's options.

use std::path::Path;

use gcbench_model::jvm_flags::DRIVER_OPTIONS;
use gcbench_model::kubernetes::{Role, is_kubernetes};
use gcbench_model::plan::SIDES;
use gcbench_model::production::{Launcher, Production};
use gcbench_model::settings::{PYTHON_APP, SQL_APP, sql_files};
use gcbench_model::site::Site;
use gcbench_model::submit_options::DEPLOY_MODE;

use super::builds::Build;
use super::copies::Copies;
use super::group::{Group, changed, extend_list, list_of, text_of, typed};
use super::launch::Launch;
use super::on_a_cluster::{Chosen, forget_the_real_drivers_pod};
use super::sources::Sources;
use super::submit_line::{self, SubmitLine};
use super::writer::{Comparison, Scenario};
use super::{own_python, python_line, spark_application};
use crate::baseline::{self, MASTER, Properties};
use crate::named_paths::{self, Files};
use crate::python;
use crate::site::{self, FindSite};
use crate::variable;
use crate::warning::Note;

const OWN_KEYS: &str = "workload.own_keys";
const BUILDER: &str = "workload.builder";
/// What `pyspark` and `spark-shell` submit.
const SHELLS: [&str; 2] = ["pyspark-shell-main", "org.apache.spark.repl.Main"];
/// On the line, these variables choose the site.
const OF_THE_SITE: [&str; 3] = ["SPARK_HOME", "SPARK_CONF_DIR", "JAVA_HOME"];
/// Each of these takes the place of the site's whole runtime.
const RUNTIMES: [&str; 3] = ["runtime.spark", "runtime.spark_home", "runtime.image"];

pub struct Ab<'a> {
    /// The arguments of `spark-submit`, with or without that word.
    pub line: &'a [String],
    pub launch: Launch<'a>,
    /// Each NAME=VALUE: for all cells.
    pub shared: &'a [String],
    /// Without one, the scenario has only the job's own settings, as a search needs.
    pub comparison: Option<Comparison<'a>>,
    /// Each NAME=VALUE, or a NAME to inherit.
    pub env: &'a [String],
    /// Beside those that the line names.
    pub paths: &'a [String],
    pub packages: &'a [String],
    /// The user's own cluster, if the trials go there. Its settings then stay.
    pub master: Option<&'a str>,
    /// Those of `--output`.
    pub outputs: &'a [String],
    pub site: FindSite<'a>,
    /// Where the line's relative paths start.
    pub folder: &'a str,
}

impl Default for Ab<'_> {
    fn default() -> Self {
        Ab {
            line: &[],
            launch: Launch::default(),
            shared: &[],
            comparison: None,
            env: &[],
            paths: &[],
            packages: &[],
            master: None,
            outputs: &[],
            site: &Site::none,
            folder: ".",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Names the scenario after the job.
    pub name: String,
    pub text: String,
    /// The text without its secrets.
    pub stored_text: String,
    /// What the user should know of the files that the trials get.
    pub notes: Vec<Note>,
    /// The paths that `workload.snapshot` must hold.
    pub made: Vec<String>,
}

impl Ab<'_> {
    pub fn draft(&self, files: &Files) -> Result<Draft, String> {
        let line = self.read_line(files)?;
        let site = match &line.spark_version {
            Some(version) => Site {
                spark: Some(version.clone()),
                ..Site::default()
            },
            None => (self.site)(line.launcher.as_deref(), &line.env)?,
        };
        let mut real = self.real_properties(&line, &site)?;
        let mut production = self.production(&line, &site, &real);
        real.retain(|name, value| {
            line.properties.contains_key(name)
                || baseline::keep_files_at_hand(name, value, files.exists)
        });

        let mut shared = self.settings_of_job(&line, &site, &real, files)?;
        let for_both = self.add_options(&mut shared)?;
        production
            .inherited
            .retain(|name| !for_both.contains_key(name));
        let changes = self.comparison.map(|it| it.sides).unwrap_or_default();
        let mut sides = [
            changed(&mut shared.clone(), changes[0])?,
            changed(&mut shared.clone(), changes[1])?,
        ];
        let mut chosen = Chosen {
            for_both: &for_both,
            sides: &mut sides,
        };
        chosen.leave_the_start_to_the_bounds(&mut shared, &real);
        chosen.place_variables(&mut shared, &real, self.master.is_some_and(is_kubernetes));
        forget_the_real_drivers_pod(&mut shared, &real);
        if production.is_local() {
            for side in &sides {
                refuse_tuning_the_driver(&shared, side)?;
            }
        }

        let search = python::Search {
            real: &real,
            site: &site,
            is_remote: self.master.is_some(),
            exists: files.exists,
        };
        own_python::add(&search, &mut shared, &sides, &mut production);

        let mut in_sources = Vec::new();
        if line.kind.is_some() || self.launch.script.is_some() {
            let sources = Sources {
                files,
                is_remote: self.master.is_some(),
                is_local: production.is_local(),
            };
            in_sources = sources.needed(&mut shared)?;
        }
        let copies = Copies {
            in_sources: &in_sources,
            is_from_a_script: self.launch.script.is_some(),
            inputs: self.paths,
            inherited: &production.inherited,
            master: self.master,
            folder: self.folder,
            files,
        };
        let mut notes = copies.add(&mut shared, &mut sides)?;
        let build = Build {
            shared: &shared,
            of_line: &self.only_of_line(&line, &for_both),
            folder: self.folder,
            files,
        };
        for (name, side) in SIDES.into_iter().zip(&mut sides) {
            notes.extend(build.complete(name, side)?);
            build.refuse_hidden_py_files(name, side, &in_sources)?;
            leave_builder_to_another_build(&shared, side)?;
        }
        let mut made = Vec::new();
        if let Some(changes) = &self.launch.changes {
            made = changes.add(&mut shared, &sides, &mut notes);
        }

        self.launch.mark_secrets(&mut shared, &mut sides);

        let name = name_of_job(&line, &shared);
        let scenario = Scenario {
            name,
            folder: self.folder,
            shared: &shared,
            sides: &sides,
            comparison: self.comparison,
            production: &production,
        };
        Ok(Draft {
            name: name.to_owned(),
            text: scenario.text(),
            stored_text: scenario.text_without_secrets(),
            notes,
            made,
        })
    }

    fn read_line(&self, files: &Files) -> Result<SubmitLine, String> {
        if self.line.iter().any(|word| SHELLS.contains(&word.as_str())) {
            return Err("that starts an interactive shell, which is no job that a trial could repeat. Give the job to spark-submit".to_owned());
        }
        let (variables, words) = submit_line::split_variables(self.line);
        if words
            .first()
            .is_some_and(|word| spark_application::is_meant(word))
        {
            let mut line = spark_application::read(words, self.master, files.read)?;
            line.env = variables;
            return Ok(line);
        }
        let mut line = submit_line::parse(self.line, files.read)?;
        if let Some(command) = self.launch.python {
            python_line::add(&mut line, command, files)?;
        }
        // A script names its job by a full path, but a trial needs it beside its other files.
        if self.launch.changes.is_some()
            && let Ok(inside) = Path::new(&line.app).strip_prefix(self.folder)
        {
            line.app = inside.display().to_string();
        }
        Ok(line)
    }

    /// The properties that `spark-submit` would give the job.
    fn real_properties(&self, line: &SubmitLine, site: &Site) -> Result<Properties, String> {
        let mut real = Properties::from_iter(site::properties(site, line.reads_defaults())?);
        real.extend(line.properties.clone());
        // Spark's default is a local master, unless the line or `--master` shows that its cluster
        // has another.
        if self.master.is_none() && !baseline::is_for_a_cluster(&line.properties) {
            real.entry(MASTER.to_owned())
                .or_insert("local[*]".to_owned());
        }
        baseline::add_overhead_of_kubernetes(&mut real, &line.app, self.master);
        Ok(real)
    }

    fn production(&self, line: &SubmitLine, site: &Site, real: &Properties) -> Production {
        let mut production = site::production(site, self.master);
        production.options = Some(line.options.clone());
        production.launcher = line.kind;
        production.script = self.launch.script.map(String::from);
        for (name, value) in real {
            if let Some(role) = Role::ALL.iter().find(|it| *name == it.inline_template()) {
                if !self.master.is_some_and(is_kubernetes) {
                    let left_out = format!("the settings of the {}'s pod", role.name());
                    production.left_out.push(left_out);
                }
                continue;
            }
            if !name.starts_with("spark.") {
                continue;
            }
            production.conf.insert(name.clone(), value.clone());
            if name != MASTER && !line.properties.contains_key(name) {
                production.inherited.push(name.clone());
            }
        }
        for switch in &line.switches {
            if switch != submit_line::LOAD_DEFAULTS {
                production.left_out.push(switch.clone());
            }
        }
        for (name, _) in &line.env {
            let has_effect = variable::can_be_set(name) || OF_THE_SITE.contains(&name.as_str());
            let shown = format!("${name}");
            if !has_effect && !production.left_out.contains(&shown) {
                production.left_out.push(shown);
            }
        }
        production
    }

    /// The settings that run the job as its line does.
    fn settings_of_job(
        &self,
        line: &SubmitLine,
        site: &Site,
        real: &Properties,
        files: &Files,
    ) -> Result<Group, String> {
        let app = self.app(line, real, files);
        let mut group = Group::from([("workload.app".to_owned(), app.into())]);
        extend_list(&mut group, "workload.args", &line.args);
        if line.kind == Some(Launcher::Python) {
            let keys = Vec::from_iter(line.properties.keys().cloned());
            extend_list(&mut group, BUILDER, &keys);
        }
        for (name, value) in &line.env {
            if variable::can_be_set(name) {
                group.insert(format!("env.{name}"), value.as_str().into());
            }
        }
        let mut settings = baseline::runtime(site, self.master);
        settings.extend(baseline::settings(real, self.master, site.cpus));
        for (name, text) in settings {
            let value = typed(&name, &text)?;
            group.insert(name, value);
        }
        let mut odd_keys = baseline::odd_keys(group.keys());
        odd_keys.retain(|name| !line.properties.contains_key(name));
        extend_list(&mut group, OWN_KEYS, &odd_keys);
        extend_list(&mut group, "workload.conf_files", &site.conf_files());
        Ok(group)
    }

    /// The job's path on this machine, or else its URI.
    fn app<'l>(&self, line: &'l SubmitLine, real: &Properties, files: &Files) -> &'l str {
        let Some(path) = named_paths::local(&line.app) else {
            return &line.app;
        };
        let has_driver_pod = self.master.is_some_and(is_kubernetes)
            && real.get(DEPLOY_MODE).is_some_and(|mode| mode == "cluster");
        if line.app.starts_with("local:") && (has_driver_pod || !files.has(path)) {
            &line.app
        } else {
            path
        }
    }

    /// Adds what gcbench's own options give both sides. Returns the settings that they assign.
    fn add_options(&self, shared: &mut Group) -> Result<Group, String> {
        let mut assignments = Vec::new();
        let mut inherited = Vec::new();
        for variable in self.env {
            if variable.contains('=') {
                assignments.push(format!("env.{variable}"));
            } else {
                inherited.push(variable.clone());
            }
        }
        assignments.extend_from_slice(self.shared);
        extend_list(shared, "workload.inherit_env", &inherited);
        extend_list(shared, "workload.packages", self.packages);

        // The user's own keys add to the site's, where any other list would replace it.
        let own_keys = list_of(shared, OWN_KEYS);
        shared.shift_remove(OWN_KEYS);
        let for_both = changed(shared, &assignments)?;
        if RUNTIMES.iter().any(|name| for_both.contains_key(*name)) {
            shared.retain(|name, _| !name.starts_with("runtime."));
        }
        shared.extend(for_both.clone());
        extend_list(shared, OWN_KEYS, &own_keys);
        extend_list(shared, "workload.outputs", self.outputs);
        Ok(for_both)
    }

    /// The settings that the line itself gives, and that `for_both` does not replace.
    fn only_of_line(&self, line: &SubmitLine, for_both: &Group) -> Group {
        let mut settings = baseline::settings(&line.properties, self.master, None);
        for (name, value) in &line.env {
            settings.insert(format!("env.{name}"), value.clone());
        }
        let mut group = Group::new();
        for (name, value) in settings {
            if !for_both.contains_key(&name) {
                group.insert(name, value.into());
            }
        }
        group
    }
}

/// The job's main class without its package, or else its file without the ending.
fn name_of_job<'a>(line: &'a SubmitLine, shared: &'a Group) -> &'a str {
    let class = text_of(shared, "workload.class").unwrap_or_default();
    let short_name = class.rsplit('.').next().unwrap_or_default();
    if !short_name.is_empty() && !short_name.contains('/') {
        return short_name;
    }
    let file = match (line.app.as_str(), &line.args[..]) {
        (SQL_APP, args) => sql_files(args).pop().unwrap_or(SQL_APP),
        (PYTHON_APP, [flag, module, ..]) if flag == "-m" => return module,
        (PYTHON_APP, [file, ..]) => file,
        (app, _) => app,
    };
    Path::new(file)
        .file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or("ab")
}

/// Only the line's build has been seen to make its session. Another build's settings must count, and
/// if they differ from the trial's, its logs will show that.
fn leave_builder_to_another_build(shared: &Group, side: &mut Group) -> Result<(), String> {
    if side.contains_key("workload.app")
        && matches!(text_of(shared, "workload.app"), Some(SQL_APP | PYTHON_APP))
    {
        return Err("this job has no one file that `workload.app` could replace. Give the side its own files with `workload.substitutes=NAME=FILE`".to_owned());
    }
    let is_another_build =
        side.contains_key("workload.app") || side.contains_key("workload.substitutes");
    if is_another_build && shared.contains_key(BUILDER) {
        side.insert(BUILDER.to_owned(), vec![MASTER].into());
    }
    Ok(())
}

/// It would not reach the tasks, and so would seem to make no difference.
fn refuse_tuning_the_driver(shared: &Group, side: &Group) -> Result<(), String> {
    let changes_flags =
        side.contains_key(DRIVER_OPTIONS) && driver_flags(side) != driver_flags(shared);
    if changes_flags || side.contains_key("cluster.driver_heap") {
        let message = "a local master runs its tasks in the driver, but gcbench runs them in an \
                       executor. Vary cluster.heap, jvm.collector or jvm.options in place of the \
                       driver's settings";
        return Err(message.to_owned());
    }
    Ok(())
}

fn driver_flags(group: &Group) -> Vec<String> {
    baseline::memory_flags(text_of(group, DRIVER_OPTIONS).unwrap_or_default())
}
