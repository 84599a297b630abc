//! Fills in one cell's defaults, and checks that its settings go together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcbench_logs::gc::Collector;
use gcbench_logs::secret::{REDACTED, REDACTION_PROPERTY, Redaction};
use gcbench_model::jvm_flags;
use gcbench_model::memory::Container;
use gcbench_model::settings::{
    Cluster, Job, Jvm, Param, Runtime, Settings, Surroundings, Workload,
};
use gcbench_model::units::{GIB, parse_number, parse_size};
use gcbench_model::versions;
use indexmap::IndexSet;

use super::assign::{Assigned, Assignments, Layer, check_variable};
use super::error::{Place, Problem, quoted};
use super::{Request, java_options, spark_keys, table};
use crate::workload::Declaration;
use gcbench_model::settings::Value;
use gcbench_model::settings::collector_name;

/// Settings of which a cell can have only one. Within the sections, a runtime's first replaces its
/// second.
const RIVALS: [(&str, &str); 4] = [
    ("runtime.image", "runtime.spark"),
    ("runtime.image", "runtime.spark_home"),
    ("runtime.spark_home", "runtime.spark"),
    ("workload.app", "workload.name"),
];

pub(super) fn settings(
    assignments: Assignments,
    request: &Request,
    warnings: &mut IndexSet<String>,
) -> Result<Settings, Problem> {
    let mut given = Given {
        assignments,
        request,
    };
    given.settle_rivals(warnings)?;
    given.refuse_redacted()?;
    given.refuse_unreadable_redaction()?;
    let (job, params) = given.job()?;
    let default_timeout_ms = if matches!(job, Job::App { .. }) {
        3_600_000
    } else {
        600_000
    };
    let timeout_ms = given
        .amount("workload.timeout")
        .unwrap_or(default_timeout_ms);
    let workload = Workload {
        job,
        timeout_ms,
        surroundings: given.surroundings()?,
    };
    let runtime = given.runtime()?;
    let jvm = given.jvm(&runtime, &workload.job)?;
    let conf = given
        .assignments
        .iter()
        .filter(|(name, _)| name.starts_with("spark."));
    let conf = conf
        .map(|(name, assigned)| (name.clone(), assigned.value.normal()))
        .collect();
    Ok(Settings {
        runtime,
        cluster: given.cluster(&conf)?,
        jvm,
        workload,
        params,
        conf,
    })
}

/// Spark ignores a key that it does not know, so both sides of a claim would run the same.
/// `checked` has those that earlier cells had.
pub(super) fn refuse_misspelt_keys(
    assignments: &Assignments,
    checked: &mut IndexSet<String>,
) -> Result<(), Problem> {
    if let Some(Value::Words(own_keys)) = assignments
        .get("workload.own_keys")
        .map(|assigned| &assigned.value)
    {
        checked.extend(own_keys.iter().cloned());
    }
    for (name, assigned) in assignments
        .iter()
        .filter(|(name, _)| name.starts_with("spark."))
    {
        if let Some(known) = checked
            .insert(name.clone())
            .then(|| spark_keys::misspelt(name))
            .flatten()
        {
            let message = format!(
                "{} looks misspelt, and Spark would ignore it: did you mean `{known}`?",
                quoted(name)
            );
            return Err(assigned
                .key_place
                .problem(message)
                .help("if the job reads this key, list it in `workload.own_keys`"));
        }
    }
    Ok(())
}

struct Given<'r> {
    assignments: Assignments,
    request: &'r Request<'r>,
}

impl Given<'_> {
    fn get(&self, name: &str) -> Option<&Assigned> {
        self.assignments.get(name)
    }

    fn place(&self, name: &str) -> &Place {
        self.get(name)
            .map_or(&Place::Nowhere, |assigned| &assigned.place)
    }

    fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|assigned| assigned.value.normal())
    }

    fn number(&self, name: &str) -> Option<f64> {
        parse_number(&self.text(name)?)
    }

    /// Bytes or milliseconds.
    fn amount(&self, name: &str) -> Option<u64> {
        match &self.get(name)?.value {
            Value::Bytes(amount) | Value::Millis(amount) => Some(*amount),
            other => parse_size(&other.normal()).ok(),
        }
    }

    fn words(&self, name: &str) -> Vec<String> {
        match self.get(name).map(|assigned| &assigned.value) {
            Some(Value::Words(words)) => words.clone(),
            _ => Vec::new(),
        }
    }

    /// A problem with two settings, which points at whichever of them is given.
    fn clash(&self, first: &str, second: &str, message: String) -> Problem {
        let main = if self.get(first).is_some() {
            first
        } else {
            second
        };
        self.place(main).problem(message).also(self.place(second))
    }

    fn settle_rivals(&mut self, warnings: &mut IndexSet<String>) -> Result<(), Problem> {
        for (first, second) in RIVALS {
            let (Some(one), Some(other)) = (self.get(first), self.get(second)) else {
                continue;
            };
            let loser = match (one.layer, other.layer) {
                (Layer::Section, Layer::Section) if first.starts_with("runtime.") => {
                    warnings.insert(format!(
                        "`{second}` has no effect, since `{first}` replaces it"
                    ));
                    second
                }
                (Layer::Section, Layer::Matrix | Layer::Override) => first,
                (Layer::Matrix | Layer::Override, Layer::Section) => second,
                _ => {
                    return Err(self.clash(
                        first,
                        second,
                        format!("give `{first}` or `{second}`, not both"),
                    ));
                }
            };
            self.assignments.shift_remove(loser);
        }
        if self.get("runtime.image").is_some()
            && self
                .get("runtime.jdk")
                .is_some_and(|it| it.layer > Layer::Section)
        {
            let message = "`runtime.jdk` cannot change the JDK of `runtime.image`".to_owned();
            return Err(self.clash("runtime.jdk", "runtime.image", message));
        }
        Ok(())
    }

    fn refuse_redacted(&self) -> Result<(), Problem> {
        let redacted = self
            .assignments
            .iter()
            .find(|(_, assigned)| assigned.value.normal().contains(REDACTED));
        let Some((name, assigned)) = redacted else {
            return Ok(());
        };
        let problem = assigned
            .key_place
            .problem(format!("a secret was taken out of {}", quoted(name)));
        Err(problem.help("put it back, or give the whole value with `--set`"))
    }

    fn refuse_unreadable_redaction(&self) -> Result<(), Problem> {
        let unreadable = |why| {
            format!(
                "gcbench cannot read `{REDACTION_PROPERTY}`, so it could not keep your secrets: {why}"
            )
        };
        let read = Redaction::new(self.text(REDACTION_PROPERTY).as_deref());
        read.map(drop)
            .map_err(|why| self.place(REDACTION_PROPERTY).problem(unreadable(why)))
    }

    fn substitutes(&self) -> Result<BTreeMap<String, String>, Problem> {
        const NAME: &str = "workload.substitutes";
        let mut substitutes = BTreeMap::new();
        for pair in self.words(NAME) {
            let Some((named, given)) = pair.split_once('=') else {
                let problem = self
                    .place(NAME)
                    .problem(format!("each item of `{NAME}` must be NAME=FILE"));
                return Err(problem.help("for example, \"helpers.zip=released/helpers.zip\""));
            };
            self.existing(NAME, given)?;
            substitutes.insert(named.to_owned(), given.to_owned());
        }
        Ok(substitutes)
    }

    fn surroundings(&self) -> Result<Surroundings, Problem> {
        let (inherit_env, packages) = (
            self.words("workload.inherit_env"),
            self.words("workload.packages"),
        );
        inherit_env
            .iter()
            .try_for_each(|name| check_variable(name, self.place("workload.inherit_env")))?;
        if !packages.is_empty() && self.get("runtime.image").is_some() {
            let message = "`workload.packages` cannot add to `runtime.image`".to_owned();
            return Err(self
                .clash("workload.packages", "runtime.image", message)
                .help("install them in the image"));
        }
        let variable = |(name, assigned): (&String, &Assigned)| {
            Some((name.strip_prefix("env.")?.into(), assigned.value.normal()))
        };
        self.substitutes()?;
        let mut surroundings = Surroundings::read(|name| Some(&self.get(name)?.value));
        surroundings.env = self.assignments.iter().filter_map(variable).collect();
        Ok(surroundings)
    }

    fn existing(&self, name: &str, path: &str) -> Result<PathBuf, Problem> {
        if !path.is_empty() && (self.request.exists)(Path::new(path)) {
            return Ok(PathBuf::from(path));
        }
        let problem = self.place(name).problem(format!(
            "`{name}` names {}, which does not exist",
            quoted(path)
        ));
        Err(problem.help("a relative path starts at the scenario's folder"))
    }

    fn runtime(&self) -> Result<Runtime, Problem> {
        let jdk = self.number("runtime.jdk").map_or(17, |jdk| jdk as u32);
        if let Some(image) = self.text("runtime.image") {
            return Ok(Runtime::Image { image });
        }
        if let Some(home) = self.text("runtime.spark_home") {
            return Ok(Runtime::Home {
                spark_home: self.existing("runtime.spark_home", &home)?,
                jdk,
            });
        }
        let spark = self
            .text("runtime.spark")
            .unwrap_or_else(|| "4.1".to_owned());
        // An old Spark has no use for the usual JDK.
        let jdk = if self.get("runtime.jdk").is_some() {
            jdk
        } else {
            versions::newest_jdk(&spark, jdk)
        };
        if let Some(clash) = versions::clash(&spark, jdk) {
            let help = match jdk < 17 && versions::clash("3.5", jdk).is_none() {
                true => "for an older JDK, use Spark 3.5".to_owned(),
                false => format!("set `runtime.jdk` to {}", versions::newest_jdk(&spark, jdk)),
            };
            return Err(self
                .clash(
                    "runtime.jdk",
                    "runtime.spark",
                    format!("{clash}, but `runtime.jdk` is {jdk}"),
                )
                .help(help));
        }
        Ok(Runtime::Installed { spark, jdk })
    }

    /// What the executors would run if nobody chose. The built-in workloads have G1 on any JDK.
    fn default_collector(&self, runtime: &Runtime, job: &Job) -> Collector {
        let defaults = jvm_flags::words(
            &self
                .text(jvm_flags::EXECUTOR_DEFAULT_OPTIONS)
                .unwrap_or_default(),
        );
        let of_the_jdk = runtime
            .jdk()
            .filter(|_| matches!(job, Job::App { .. }))
            .map(jvm_flags::default_collector);
        jvm_flags::chosen_collector(&defaults)
            .or(of_the_jdk)
            .unwrap_or(Collector::G1)
    }

    fn jvm(&self, runtime: &Runtime, job: &Job) -> Result<Jvm, Problem> {
        let mut options = self.words("jvm.options");
        let flagged = options
            .iter()
            .find_map(|option| jvm_flags::collector_selected_by(option));
        options.retain(|option| jvm_flags::collector_selected_by(option).is_none());
        let named = self
            .get("jvm.collector")
            .and_then(|assigned| match assigned.value {
                Value::Collector(collector) => Some((collector, assigned.layer)),
                _ => None,
            });
        let options_layer = self.get("jvm.options").map(|assigned| assigned.layer);
        let (collector, chosen_by) = match (named, flagged) {
            (None, None)
                if options
                    .iter()
                    .any(|option| java_options::steers_collector(option)) =>
            {
                (None, "jvm.options")
            }
            (None, None) => (Some(self.default_collector(runtime, job)), "jvm.collector"),
            (None, Some(_)) => (flagged, "jvm.options"),
            (Some((named, _)), _) if flagged.is_none() || flagged == named => {
                (named, "jvm.collector")
            }
            (Some((named, layer)), _)
                if layer > Layer::Section && options_layer == Some(Layer::Section) =>
            {
                (named, "jvm.collector")
            }
            (Some((_, Layer::Section)), _) if options_layer > Some(Layer::Section) => {
                (flagged, "jvm.options")
            }
            (Some((named, _)), _) => {
                let (named, flagged) = (collector_name(named), collector_name(flagged));
                let message =
                    format!("`jvm.collector` is {named}, but `jvm.options` turns on {flagged}");
                return Err(self
                    .clash("jvm.collector", "jvm.options", message)
                    .help("take the flag out of the options"));
            }
        };
        if let (Runtime::Installed { jdk, .. } | Runtime::Home { jdk, .. }, Some(collector)) =
            (runtime, collector)
        {
            let needed = match collector {
                Collector::Zgc | Collector::Shenandoah if *jdk < 11 => Some("11 or later"),
                Collector::Cms if *jdk >= 14 => Some("13 or earlier"),
                _ => None,
            };
            if let Some(needed) = needed {
                let message =
                    format!("`{chosen_by}` asks for {collector}, which JDK {jdk} does not have");
                return Err(self
                    .clash(chosen_by, "runtime.jdk", message)
                    .help(format!("set `runtime.jdk` to {needed}")));
            }
        }
        Ok(Jvm { collector, options })
    }

    fn cluster(&self, conf: &BTreeMap<String, String>) -> Result<Cluster, Problem> {
        let cores = self.number("cluster.cores").map_or(2, |cores| cores as u32);
        if self
            .number("spark.task.cpus")
            .is_some_and(|cpus| cpus > f64::from(cores))
        {
            let message = format!(
                "`spark.task.cpus` is more than the {cores} of `cluster.cores`, so no task could run"
            );
            return Err(self.clash("spark.task.cpus", "cluster.cores", message));
        }
        let heap_bytes = self.amount("cluster.heap").unwrap_or(GIB);
        self.require_off_heap_size()?;
        Ok(Cluster {
            executors: self
                .number("cluster.executors")
                .map_or(1, |executors| executors as u32),
            cores,
            cpus: self.number("cluster.cpus").unwrap_or(f64::from(cores)),
            heap_bytes,
            memory_bytes: self
                .amount("cluster.memory")
                .unwrap_or(Container::of(heap_bytes, conf).bytes),
            driver_heap_bytes: self.amount("cluster.driver_heap").unwrap_or(GIB),
        })
    }

    fn require_off_heap_size(&self) -> Result<(), Problem> {
        const ENABLED: &str = "spark.memory.offHeap.enabled";
        const SIZE: &str = "spark.memory.offHeap.size";
        if let (Some("true"), None | Some(0)) = (self.text(ENABLED).as_deref(), self.amount(SIZE)) {
            let problem = self.clash(
                ENABLED,
                SIZE,
                format!("`{ENABLED}` is true, so `{SIZE}` must be above 0"),
            );
            return Err(problem.help(format!("set `{SIZE}`, for example to \"512m\"")));
        }
        Ok(())
    }

    fn job(&self) -> Result<(Job, BTreeMap<String, Param>), Problem> {
        if let Some(app) = self.text("workload.app") {
            return Ok((self.app(&app)?, BTreeMap::new()));
        }
        let Some(name) = self.text("workload.name") else {
            let help = "add a [workload] section with the `name` of a built-in workload, or your own `app`";
            return Err(Place::Nowhere
                .problem("the scenario has no workload")
                .help(help));
        };
        let Some(declaration) = self
            .request
            .workloads
            .iter()
            .find(|workload| workload.name == name)
        else {
            let problem = self
                .place("workload.name")
                .problem(format!("unknown workload {}", quoted(&name)));
            return Err(match name.ends_with(".py") || name.ends_with(".jar") {
                true => problem.help("give your own job as `workload.app`"),
                false => problem.suggest(
                    &name,
                    self.request
                        .workloads
                        .iter()
                        .map(|workload| workload.name.as_str()),
                ),
            });
        };
        if let Some(setting) = [
            "workload.class",
            "workload.args",
            "workload.files",
            "workload.paths",
        ]
        .into_iter()
        .find(|setting| self.text(setting).is_some_and(|value| !value.is_empty()))
        {
            let message =
                format!("`{setting}` goes with `workload.app`, not with a built-in workload");
            return Err(self
                .clash(setting, "workload.name", message)
                .help("a built-in workload takes [params]"));
        }
        Ok((Job::BuiltIn { name }, self.params(declaration)?))
    }

    fn given_params(&self) -> impl Iterator<Item = (&str, &Assigned)> {
        self.assignments
            .iter()
            .filter_map(|(name, assigned)| Some((name.strip_prefix("params.")?, assigned)))
    }

    fn params(&self, workload: &Declaration) -> Result<BTreeMap<String, Param>, Problem> {
        let mut params: BTreeMap<_, _> = workload
            .params
            .iter()
            .map(|(name, param)| (name.clone(), param.default.clone()))
            .collect();
        for (name, assigned) in self.given_params() {
            let Some(declared) = workload.params.get(name) else {
                let message = format!(
                    "the workload `{}` has no parameter {}",
                    workload.name,
                    quoted(name)
                );
                let problem = assigned.key_place.problem(message);
                return Err(match table::home_of(name) {
                    Some(home) => problem.help(home),
                    None => problem.suggest(name, workload.params.keys().map(String::as_str)),
                });
            };
            let text = assigned.value.normal();
            let value = declared.read(name, &text).map_err(|rule| {
                let problem = assigned.place.problem(format!("`params.{name}` {rule}"));
                match super::error::nearest(&text, declared.choices.iter().map(String::as_str)) {
                    Some(choice) => problem.suggest(choice, [choice]),
                    None => problem,
                }
            })?;
            params.insert(name.to_owned(), value);
        }
        Ok(params)
    }

    fn app(&self, app: &str) -> Result<Job, Problem> {
        if !app.ends_with(".py") && !app.ends_with(".jar") {
            let problem = self
                .place("workload.app")
                .problem("`workload.app` must be a .py or a .jar file");
            return Err(problem.help("give a built-in workload as `workload.name`"));
        }
        if let Some((name, assigned)) = self.given_params().next() {
            let message = format!(
                "the parameter {} is for a built-in workload, not for an `app`",
                quoted(name)
            );
            let problem = assigned
                .key_place
                .problem(message)
                .also(self.place("workload.app"));
            return Err(problem.help("pass values to your job in `workload.args`"));
        }
        let files = self.words("workload.files");
        Ok(Job::App {
            app: self.existing("workload.app", app)?,
            class: self.text("workload.class"),
            args: self.words("workload.args"),
            files: files
                .iter()
                .map(|file| self.existing("workload.files", file))
                .collect::<Result<_, _>>()?,
        })
    }
}
