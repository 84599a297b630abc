//! The settings that depend on how gcbench's options have the job run on the user's cluster.

use gcbench_model::dynamic_allocation;
use gcbench_model::kubernetes::Role;
use gcbench_model::submit_options::DEPLOY_MODE;

use super::group::{Group, extend_list, list_of, name_and_text, text_of};
use crate::baseline::{self, Properties};

const EXECUTORS: &str = "cluster.executors";

/// Whether this NAME=VALUE turns dynamic allocation on.
pub fn asks_for_dynamic_allocation(assignment: &str) -> bool {
    name_and_text(assignment).is_ok_and(|(name, value)| {
        name == dynamic_allocation::ENABLED && dynamic_allocation::turns_it_on(value)
    })
}

/// What gcbench's options assign.
pub(super) struct Chosen<'a> {
    pub(super) for_both: &'a Group,
    pub(super) sides: &'a mut [Group; 2],
}

impl Chosen<'_> {
    /// The variables of the line never reach a pod, where anyone could read a login among them. Other
    /// executors get them, unless they have their own.
    pub(super) fn place_variables(&self, shared: &mut Group, real: &Properties, has_pods: bool) {
        if text_of(shared, DEPLOY_MODE) != Some("cluster") {
            self.add_variables_of_the_driver(shared, real);
        }
        let inherited = list_of(shared, "workload.inherit_env");
        let mut names = Vec::new();
        for setting in shared.keys() {
            let Some(name) = setting.strip_prefix("env.") else {
                continue;
            };
            let of_executors = Role::Executor.variable(name);
            let stays_here =
                has_pods || shared.contains_key(&of_executors) || self.assigns(&of_executors);
            let is_passed_on = inherited.iter().any(|it| it == name);
            if stays_here && !self.assigns(setting) && !is_passed_on {
                names.push(name.to_owned());
            }
        }
        extend_list(shared, "workload.launch_env", &names);
    }

    /// Those that the cluster would give the driver, as the options have changed them.
    fn add_variables_of_the_driver(&self, shared: &mut Group, real: &Properties) {
        let mut real = real.clone();
        for (name, value) in self.for_both {
            if name != DEPLOY_MODE
                && let Some(text) = value.as_str()
            {
                real.insert(name.clone(), text.to_owned());
            }
        }
        for (name, value) in baseline::variables_of_the_driver(&real) {
            if !self.for_both.contains_key(&name) {
                shared.insert(name, value.into());
            }
        }
    }

    fn assigns(&self, setting: &str) -> bool {
        let mut groups = self.sides.iter().chain([self.for_both]);
        groups.any(|group| group.contains_key(setting))
    }

    /// `shared` has as many executors as the real job starts with. Where dynamic allocation is asked
    /// for, that would hide a lower bound, so only the job's own number stays.
    pub(super) fn leave_the_start_to_the_bounds(&mut self, shared: &mut Group, real: &Properties) {
        let Some(fixed) = shared.get(EXECUTORS).cloned() else {
            return;
        };
        if self.for_both.contains_key(EXECUTORS) {
            return;
        }
        let own = baseline::count(real, baseline::INSTANCES).unwrap_or(1);
        let executors = |group: &Group| {
            if dynamic_allocation::turns_it_on(text_of(group, dynamic_allocation::ENABLED)?) {
                Some(own.to_string().into())
            } else {
                Some(fixed.clone())
            }
        };
        if let Some(count) = executors(self.for_both) {
            shared.insert(EXECUTORS.to_owned(), count);
        }
        for side in self.sides.iter_mut() {
            if let Some(count) = executors(side) {
                side.entry(EXECUTORS.to_owned()).or_insert(count);
            }
        }
    }
}

/// In client mode Spark takes the pod of this name for the driver's own, and makes it the owner of
/// the executors. That is right only for a line that is run in that pod.
pub(super) fn forget_the_real_drivers_pod(shared: &mut Group, real: &Properties) {
    if real.get(DEPLOY_MODE).is_some_and(|mode| mode == "cluster") {
        shared.shift_remove(&Role::Driver.property("pod.name"));
    }
}
