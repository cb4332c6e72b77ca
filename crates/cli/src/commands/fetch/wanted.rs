//! The distinct packages that a project calls.

use std::collections::BTreeMap;
use std::fmt;

use infralint_eval::{Evaluation, Project, RemoteCall};
use infralint_module::{AddressError, PUBLIC_REGISTRIES, Package};
use infralint_plan::Dialect;
use infralint_scan::Location;
use infralint_wording::{count, list};

#[derive(Default)]
pub(super) struct Wanted {
    /// By the name of each one's record in the cache.
    pub(super) packages: BTreeMap<String, WantedPackage>,
    /// Calls that are sound but cannot be fetched, by the reason.
    pub(super) skipped: BTreeMap<String, Calls>,
    /// Calls that are malformed or unsafe, by the reason.
    pub(super) refused: BTreeMap<String, Calls>,
}

pub(super) struct WantedPackage {
    pub(super) package: Package,
    pub(super) calls: Calls,
    /// Whether it was not at hand when the project was evaluated.
    pub(super) is_lacking: bool,
}

/// So many calls are named in one message.
const SHOWN: usize = 5;

/// The names of calls by their places. It shows as the first few, and how many follow.
#[derive(Default)]
pub(super) struct Calls(BTreeMap<Location, String>);

impl Wanted {
    /// Adds the calls of every deployment, and of the modules that none uses. Examples are not checked, so not fetched.
    pub(super) fn add(&mut self, project: &Project) {
        for evaluation in project.judged() {
            for call in &evaluation.remote_calls {
                self.group_of(call, project, evaluation).0.insert(call.location.clone(), call.name.clone());
            }
        }
    }

    fn group_of(&mut self, call: &RemoteCall, project: &Project, evaluation: &Evaluation) -> &mut Calls {
        let package = match &call.remote {
            Ok(remote) => &remote.package,
            Err(error @ AddressError::Unknown) => return self.skipped.entry(error.to_string()).or_default(),
            Err(error) => return self.refused.entry(error.to_string()).or_default(),
        };
        if let Err(error) = infralint_fetch::check(package) {
            return self.refused.entry(error.to_string()).or_default();
        } else if !package.can_be_fetched() {
            return self.skipped.entry(format!("only `terraform init` can install {package}")).or_default();
        }
        let wanted = self.packages.entry(package.record_name()).or_insert_with(|| {
            let mut package = package.clone();
            if let Package::Registry { host: host @ None, .. } = &mut package {
                let [terraform, tofu] = PUBLIC_REGISTRIES;
                *host = Some(
                    if Dialect::of(project, evaluation) == Dialect::OpenTofu { tofu } else { terraform }.to_owned(),
                );
            }
            WantedPackage { package, calls: Calls::default(), is_lacking: false }
        });
        wanted.is_lacking |= call.download.is_none();
        &mut wanted.calls
    }
}

impl fmt::Display for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.iter().take(SHOWN).map(|(at, name)| format!("{name} ({})", at.path_and_line()));
        let others = (self.0.len() > SHOWN).then(|| count(self.0.len() - SHOWN, "other call"));
        f.write_str(&list(shown.chain(others)))
    }
}
