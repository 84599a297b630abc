//! Plans that are safe to store and show.

use std::cell::RefCell;

use gcbench_logs::secret::{REDACTED, is_secret, redact_arguments};
use sha2::{Digest, Sha256};

use crate::plan::Plan;
use crate::settings::{Job, Param, Settings, Surroundings};

impl Plan {
    /// This plan with a salted hash in place of each secret. Under one salt, two redacted plans are equal exactly
    /// when the plans are. Names of cells and values of axes hold no secret to begin with.
    pub fn redacted(&self, salt: &str) -> Plan {
        self.hiding(|secret| {
            let digest = Sha256::new().chain_update(Sha256::digest(salt)).chain_update(secret).finalize();
            let hash: String = digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect();
            format!("{REDACTED}{hash}")
        })
    }

    /// This plan with no trace of its secrets.
    pub fn without_secrets(&self) -> Plan {
        self.hiding(|_| REDACTED.to_owned())
    }

    fn hiding(&self, hide: impl Fn(&str) -> String + Copy) -> Plan {
        let mut plan = self.clone();
        plan.cells.iter_mut().for_each(|cell| cell.settings.hide(hide));
        plan
    }
}

impl Settings {
    /// The values that a stored plan lacks.
    pub fn secrets(&self) -> Vec<String> {
        let found = RefCell::new(Vec::new());
        self.clone().hide(|secret| {
            found.borrow_mut().push(secret.to_owned());
            String::new()
        });
        found.into_inner()
    }

    fn hide(&mut self, hide: impl Fn(&str) -> String + Copy) {
        let Surroundings { env, prepare, verify, .. } = &mut self.workload.surroundings;
        let named = self.conf.iter_mut().chain(env).map(|(name, value)| (name.as_str(), value));
        let commands = prepare.iter_mut().chain(verify).map(|command| ("", command));
        for (name, value) in named.chain(commands) {
            if is_secret(name, value) {
                *value = hide(value);
            }
        }
        for (name, value) in &mut self.params {
            let text = value.to_string();
            if is_secret(name, &text) {
                *value = Param::Text(hide(&text));
            }
        }
        self.jvm.options = redact_arguments(&self.jvm.options, hide);
        if let Job::App { args, .. } = &mut self.workload.job {
            *args = redact_arguments(args, hide);
        }
    }
}
