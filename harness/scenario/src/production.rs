//! A scenario's `[production]` section, and what stands in for it where there is none.

use std::path::Path;

use gcbench_model::jvm_flags::{
    self, EXECUTOR_DEFAULT_OPTIONS, EXECUTOR_OPTIONS, join_java_options,
};
use gcbench_model::production::{Production, is_local_master};
use gcbench_model::settings::{Job, Settings};
use toml::{Table, Value};

use super::Request;
use super::assign::{Assignments, Layer, Reader};
use super::baseline::{self, Properties};
use super::document::{Data, Entry, Node, leaves};
use super::error::{Place, Problem, quoted};
use super::site;
use gcbench_model::site::Site;

pub(super) const SECTION: &str = "production";
const KEYS: [&str; 6] = ["spark", "jdk", "options", "left_out", "inherited", "conf"];

pub(super) fn read(entries: &[Entry]) -> Result<Production, Problem> {
    let mut production = Production::default();
    for Entry { key, place, node } in leaves(entries) {
        let list = || {
            node.items()
                .iter()
                .map(|item| item.scalar(&key).map(String::from))
                .collect::<Result<_, _>>()
        };
        match (key.as_str(), key.strip_prefix("conf.")) {
            (_, Some(name)) => {
                _ = production
                    .conf
                    .insert(name.to_owned(), node.scalar(&key)?.to_owned())
            }
            ("spark", _) => production.spark = Some(node.scalar(&key)?.to_owned()),
            ("jdk", _) => {
                let jdk = gcbench_model::versions::java_release(node.scalar(&key)?);
                production.jdk = Some(jdk.ok_or_else(|| {
                    place.problem("`production.jdk` must be a version, such as 17")
                })?);
            }
            ("options", _) => production.options = Some(list()?),
            ("inherited", _) => production.inherited = list()?,
            ("left_out", _) => production.left_out = list()?,
            _ => {
                return Err(place
                    .problem(format!("unknown key {} in [{SECTION}]", quoted(&key)))
                    .suggest(&key, KEYS));
            }
        }
    }
    Ok(production)
}

/// What [`read`] reads. `hide` is given each property.
pub fn table(production: &Production, hide: &dyn Fn(&str, &Value) -> Value) -> Table {
    let conf = production
        .conf
        .iter()
        .map(|(name, value)| (name.clone(), hide(name, &value.as_str().into())));
    let values: [Option<Value>; 6] = [
        production.spark.clone().map(Value::from),
        production.jdk.map(Value::from),
        production.options.clone().map(Value::from),
        Some(production.left_out.clone())
            .filter(|it| !it.is_empty())
            .map(Value::from),
        Some(production.inherited.clone())
            .filter(|it| !it.is_empty())
            .map(Value::from),
        Some(Table::from_iter(conf).into()),
    ];
    KEYS.into_iter()
        .zip(values)
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect()
}

/// Puts beneath `sections` what the user's `spark-submit` would add to them. `others` are the
/// assignments of `--set`. Returns what is known of the real job from its site.
pub(super) fn add_site(
    sections: &mut Assignments,
    others: &Assignments,
    base: &Path,
    has_production: bool,
    request: &Request,
    reader: &mut Reader,
) -> Result<Production, Problem> {
    let given = |name: &str| {
        others
            .get(name)
            .or(sections.get(name))
            .map(|assigned| assigned.value.normal())
    };
    let home = given("runtime.spark_home").map(|home| {
        (
            "SPARK_HOME".to_owned(),
            base.join(home).display().to_string(),
        )
    });
    let site: Site =
        (request.site)(None, home.as_slice()).map_err(|why| Place::Nowhere.problem(why))?;
    let mut real: Properties = site::properties(&site, true)
        .map_err(|why| Place::Nowhere.problem(why))?
        .into_iter()
        .collect();

    // A scenario's [cluster] describes executors, whatever the site's master.
    real.retain(|name, value| name != "spark.master" || !is_local_master(value));
    let mut at_hand = real.clone();
    at_hand.retain(|name, value| baseline::keep_files_at_hand(name, value, request.exists));
    let mut settings = baseline::settings(&at_hand, request.master, None);
    if given("runtime.spark").is_none() && given("runtime.image").is_none() {
        settings.extend(baseline::runtime(&site, request.master.is_some()));
    }
    // As default options, the site's stay in every cell, whatever `jvm.options` it has.
    if let Some(options) = settings
        .shift_remove("jvm.options")
        .filter(|_| !has_production)
    {
        let defaults = settings
            .entry(EXECUTOR_DEFAULT_OPTIONS.to_owned())
            .or_default();
        *defaults = format!("{defaults} {options}").trim_start().to_owned();
    }
    let is_inherited =
        |name: &&String| super::table::canonical(name).is_some_and(|name| given(name).is_none());
    let inherited = real
        .keys()
        .filter(|name| *name != "spark.master")
        .filter(is_inherited)
        .cloned()
        .collect();
    let scalar = |text: String| Node {
        place: Place::Nowhere,
        data: Data::Scalar(text),
    };
    let list = |items: Vec<String>| Node {
        place: Place::Nowhere,
        data: Data::List(items.into_iter().map(scalar).collect()),
    };
    let lists = [
        ("workload.own_keys", baseline::odd_keys(settings.keys())),
        ("workload.conf_files", site.conf_files()),
    ];
    let lists = lists
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(name, items)| (name.to_owned(), list(items)));
    let nodes = settings
        .into_iter()
        .map(|(name, value)| (name, scalar(value)))
        .chain(lists);
    for (key, node) in nodes
        .filter(|(name, _)| !sections.contains_key(name))
        .collect::<Vec<_>>()
    {
        let read = reader.assignment(
            &Entry {
                key,
                place: Place::Nowhere,
                node,
            },
            Layer::Section,
        );
        sections.extend([
            read.map_err(|problem| problem.help("that comes from your spark-defaults.conf"))?
        ]);
    }
    Ok(Production {
        jdk: site::jdk(&site),
        left_out: site::left_out(&site, request.master),
        spark: site.spark,
        options: None,
        inherited,
        conf: real
            .into_iter()
            .filter(|(name, _)| name.starts_with("spark."))
            .collect(),
    })
}

/// Without a `[production]` section, the real job is taken to have the settings of `baseline`.
/// Where those come from `overrides`, it keeps its site's.
pub(super) fn assume(
    mut of_site: Production,
    baseline: &Settings,
    overrides: &Assignments,
) -> Option<Production> {
    let Job::App { .. } = baseline.workload.job else {
        return None;
    };
    let mut properties = baseline.spark_properties();
    if of_site
        .inherited
        .iter()
        .any(|name| name == EXECUTOR_DEFAULT_OPTIONS)
        || of_site.conf.contains_key(EXECUTOR_OPTIONS)
    {
        properties.remove(EXECUTOR_DEFAULT_OPTIONS);
    }
    // gcbench names a collector that the JVM would have chosen anyway.
    let mut flags = baseline.executor_flags();
    let default = baseline.runtime.jdk().map(jvm_flags::default_collector);
    if !baseline.conf.contains_key(EXECUTOR_DEFAULT_OPTIONS) {
        flags.retain(|flag| {
            jvm_flags::collector_of(flag).is_none_or(|named| Some(named) != default)
        });
    }
    let flags = [jvm_flags::listed(&of_site.conf, EXECUTOR_OPTIONS), flags].concat();
    properties.remove(EXECUTOR_OPTIONS);
    properties.extend(
        (!flags.is_empty()).then(|| (EXECUTOR_OPTIONS.to_owned(), join_java_options(&flags))),
    );

    let is_overridden =
        |name: &str| super::table::canonical(name).is_some_and(|name| overrides.contains_key(name));
    properties.retain(|name, _| !(is_overridden(name) && of_site.conf.contains_key(name)));
    of_site.conf.extend(properties);
    Some(of_site)
}
