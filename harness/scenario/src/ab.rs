//! Turns a `spark-submit` line and two groups of settings into the scenario that compares them.

use std::path::Path;

use gcbench_logs::secret::{REDACTED, REDACTION_PROPERTY, Redaction};
use gcbench_model::jvm_flags::DRIVER_OPTIONS;
use gcbench_model::metric::Metric;
use gcbench_model::plan::SIDES;
use gcbench_model::production::Production;
use gcbench_model::redact::hidden;
use toml::{Table, Value};

use super::baseline::{self, Properties};
use super::builds::Build;
use super::copies::Copies;
use super::error::Place;
use super::group::{Group, changed, extend_list, items, typed, words};
use super::named_paths::{self, Files};
use super::site::{self, FindSite};
use super::submit_line::{self, SubmitLine};
use super::{claims, production};
use gcbench_model::site::Site;

pub struct Ab<'a> {
    /// The arguments of `spark-submit`, with or without that word.
    pub line: &'a [String],
    /// Each NAME=VALUE: for both sides, for the baseline, and for the candidate.
    pub shared: &'a [String],
    pub sides: [&'a [String]; 2],
    /// Each NAME=VALUE, or a NAME to inherit.
    pub env: &'a [String],
    /// Beside those that the line names.
    pub paths: &'a [String],
    pub packages: &'a [String],
    pub metric: Metric,
    pub tolerance: &'a str,
    /// Whether to claim that the candidate is no worse, or only to ask which is better.
    pub is_gate: bool,
    /// The user's own cluster, if the trials go there. Its settings then stay.
    pub master: Option<&'a str>,
    /// Those of `--output`.
    pub outputs: &'a [String],
    pub site: FindSite<'a>,
    /// Where the line's relative paths start.
    pub folder: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Names the scenario after the job.
    pub name: String,
    pub text: String,
    /// The text without its secrets.
    pub stored_text: String,
    /// What the user should know of the files that the trials get.
    pub notes: Vec<String>,
}

impl Ab<'_> {
    pub fn draft(&self, files: &Files) -> Result<Draft, String> {
        let line = submit_line::parse(self.line, files.read)?;
        let site = (self.site)(line.launcher.as_deref(), &line.env)?;
        let of_site: Properties = site::properties(&site, line.reads_defaults())?
            .into_iter()
            .collect();
        let mut real: Properties = of_site.into_iter().chain(line.properties.clone()).collect();
        // Spark's default is a local master, unless the line or `--master` shows that its cluster
        // has another.
        if self.master.is_none() && !baseline::is_for_a_cluster(&line.properties) {
            real.entry("spark.master".to_owned())
                .or_insert_with(|| "local[*]".to_owned());
        }
        let mut production = self.production(&line, &site, &real);
        real.retain(|name, value| {
            line.properties.contains_key(name)
                || baseline::keep_files_at_hand(name, value, files.exists)
        });
        let mut shared = self.of_line(&line, &site, &real, &mut production.left_out)?;

        let (assigned, inherited): (Vec<_>, Vec<_>) =
            self.env.iter().cloned().partition(|it| it.contains('='));
        let assigned: Vec<String> = assigned
            .iter()
            .map(|assignment| format!("env.{assignment}"))
            .collect();
        for (name, list) in [
            ("workload.inherit_env", &inherited[..]),
            ("workload.packages", self.packages),
        ] {
            extend_list(&mut shared, name, list);
        }
        let own_keys = shared
            .shift_remove("workload.own_keys")
            .as_ref()
            .map(items)
            .unwrap_or_default();
        let for_both = changed(&mut shared, &[&assigned, self.shared].concat())?;
        if for_both.keys().any(|name| {
            ["runtime.spark", "runtime.spark_home", "runtime.image"].contains(&name.as_str())
        }) {
            shared.retain(|name, _| !name.starts_with("runtime."));
        }
        shared.extend(for_both.clone());
        production
            .inherited
            .retain(|name| !for_both.contains_key(name));
        extend_list(&mut shared, "workload.own_keys", &own_keys);
        extend_list(&mut shared, "workload.outputs", self.outputs);
        let mut sides = [
            changed(&mut shared.clone(), self.sides[0])?,
            changed(&mut shared.clone(), self.sides[1])?,
        ];
        if production.is_local() {
            sides
                .iter()
                .try_for_each(|side| refuse_tuning_the_driver(&shared, side))?;
        }

        let (inherited, is_remote) = (&production.inherited, self.master.is_some());
        let copies = Copies {
            inputs: self.paths,
            inherited,
            is_remote,
            folder: self.folder,
            files,
        };
        let mut notes = copies.add(&mut shared, &mut sides)?;
        let variables = line
            .env
            .iter()
            .map(|(name, value)| (format!("env.{name}"), value.clone()));
        let on_the_line = baseline::settings(&line.properties, self.master, None)
            .into_iter()
            .chain(variables);
        let of_line = on_the_line
            .filter(|(name, _)| !for_both.contains_key(name))
            .map(|(name, it)| (name, it.into()));
        let build = Build {
            shared: &shared,
            of_line: &of_line.collect(),
            folder: self.folder,
            files,
        };
        for (name, side) in SIDES.iter().zip(&mut sides) {
            notes.extend(build.complete(name, side)?);
        }

        let class = shared
            .get("workload.class")
            .and_then(Value::as_str)
            .and_then(|class| class.rsplit('.').next());
        let file = Path::new(&line.app)
            .file_stem()
            .and_then(|stem| stem.to_str());
        let name = class
            .filter(|it| !it.is_empty() && !it.contains('/'))
            .or(file)
            .unwrap_or("ab")
            .to_owned();
        let redaction = Redaction::new(shared.get(REDACTION_PROPERTY).and_then(Value::as_str))
            .unwrap_or_default();
        let text = |hide: &dyn Fn(&str, &Value) -> Value| {
            self.text(&name, &shared, &sides, &production, hide)
        };
        let stored_text = text(&|name, value| without_secrets(name, value, &redaction));
        Ok(Draft {
            text: text(&|_, value| value.clone()),
            stored_text,
            name,
            notes,
        })
    }

    fn production(&self, line: &SubmitLine, site: &Site, real: &Properties) -> Production {
        let mut conf = real.clone();
        conf.retain(|name, _| name.starts_with("spark."));
        let mut left_out = site::left_out(site, self.master);
        left_out.extend(
            line.switches
                .iter()
                .filter(|switch| *switch != submit_line::LOAD_DEFAULTS)
                .cloned(),
        );
        Production {
            spark: site.spark.clone(),
            jdk: site::jdk(site),
            options: Some(line.options.clone()),
            left_out,
            inherited: conf
                .keys()
                .filter(|name| !line.properties.contains_key(*name) && *name != "spark.master")
                .cloned()
                .collect(),
            conf: conf.into_iter().collect(),
        }
    }

    fn of_line(
        &self,
        line: &SubmitLine,
        site: &Site,
        real: &Properties,
        left_out: &mut Vec<String>,
    ) -> Result<Group, String> {
        let app = named_paths::local(&line.app)
            .ok_or("gcbench runs a copy of the job, so its jar or script must be local")?;
        let mut group = Group::from([("workload.app".to_owned(), app.into())]);
        extend_list(&mut group, "workload.args", &line.args);
        for (name, value) in &line.env {
            match super::assign::check_variable(name, &Place::Nowhere) {
                Ok(()) => group.extend([(format!("env.{name}"), value.as_str().into())]),
                // These have chosen the site.
                Err(_)
                    if ["SPARK_HOME", "SPARK_CONF_DIR", "JAVA_HOME"].contains(&name.as_str()) => {}
                Err(_) if left_out.contains(&format!("${name}")) => {}
                Err(_) => left_out.push(format!("${name}")),
            }
        }
        for (name, value) in baseline::runtime(site, self.master.is_some())
            .into_iter()
            .chain(baseline::settings(real, self.master, site.cpus))
        {
            let value = typed(&name, &value)?;
            group.insert(name, value);
        }
        let odd_keys = baseline::odd_keys(
            group
                .keys()
                .filter(|name| !line.properties.contains_key(*name)),
        );
        extend_list(&mut group, "workload.own_keys", &odd_keys);
        extend_list(&mut group, "workload.conf_files", &site.conf_files());
        Ok(group)
    }

    fn text(
        &self,
        name: &str,
        shared: &Group,
        sides: &[Group; 2],
        real: &Production,
        hide: &dyn Fn(&str, &Value) -> Value,
    ) -> String {
        let title = format!("{name}: the candidate against the baseline");
        let mut document = Table::from_iter([
            ("title".into(), title.into()),
            ("base".into(), self.folder.into()),
        ]);
        for (name, value) in shared {
            let (section, key) = name
                .split_once('.')
                .filter(|(it, _)| *it != "spark")
                .unwrap_or(("conf", name));
            if let Value::Table(section) = document
                .entry(section)
                .or_insert_with(|| Table::new().into())
            {
                section.insert(key.to_owned(), hide(name, value));
            }
        }
        let table = |side: &Group| {
            Table::from_iter(
                side.iter()
                    .map(|(name, value)| (name.clone(), hide(name, value))),
            )
        };
        let groups = Table::from_iter(
            SIDES
                .iter()
                .zip(sides)
                .map(|(name, side)| ((*name).into(), table(side).into())),
        );
        let (id, expect) = if self.is_gate {
            ("no-regression", "no-higher")
        } else {
            ("which", claims::ANY)
        };
        let on_axis = |value: Value| Value::from(Table::from_iter([("side".to_owned(), value)]));
        let test = [
            ("id", id),
            ("metric", self.metric.name()),
            ("expect", expect),
            ("by", self.tolerance),
        ];
        let test = test.map(|(key, text)| (key.to_owned(), Value::from(text)));
        let claim = Table::from_iter(
            test.into_iter()
                .chain(SIDES.map(|side| (side.to_owned(), on_axis(side.into())))),
        );
        document.extend([
            ("matrix".to_owned(), on_axis(groups.into())),
            ("claim".to_owned(), vec![claim].into()),
        ]);
        document.insert(
            production::SECTION.to_owned(),
            production::table(real, hide).into(),
        );
        document.to_string()
    }
}

/// It would not reach the tasks, and so would seem to make no difference.
fn refuse_tuning_the_driver(shared: &Group, side: &Group) -> Result<(), String> {
    let flags = |group: &Group| {
        baseline::memory_flags(
            group
                .get(DRIVER_OPTIONS)
                .and_then(Value::as_str)
                .unwrap_or(""),
        )
    };
    if side.contains_key("cluster.driver_heap")
        || side.contains_key(DRIVER_OPTIONS) && flags(side) != flags(shared)
    {
        return Err("a local master runs its tasks in the driver, but gcbench runs them in an executor. Vary \
                    cluster.heap, jvm.collector or jvm.options in place of the driver's settings"
            .to_owned());
    }
    Ok(())
}

fn without_secrets(name: &str, value: &Value, redaction: &Redaction) -> Value {
    let hide = |_: &str| REDACTED.to_owned();
    match value.as_str() {
        Some(text) => hidden(name, text, redaction, hide).into(),
        None => redaction.arguments(&words(value), hide).into(),
    }
}
