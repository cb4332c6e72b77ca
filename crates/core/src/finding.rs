//! A finding is data: one place to edit, labelled related places, and what to do.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use infralint_address::Endpoint;
use infralint_edit::Edit;
use infralint_eval::{Evaluation, Instance};
use infralint_expr::{Hop, HopKind, Value};
use infralint_layout::Deployment;
use infralint_module::Version;
use infralint_scan::Location;

/// How much a finding matters, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Likely to do harm.
    Warning,
    /// Will do harm, or Terraform will refuse it.
    Error,
}

impl Severity {
    pub(crate) fn lowered(self) -> Self {
        if self == Self::Error { Self::Warning } else { Self::Note }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One fault.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name. The engine fills it in.
    pub rule: Arc<str>,
    /// Its level. The engine fills it in.
    pub severity: Severity,
    /// The line to edit.
    pub location: Location,
    /// What would happen. Findings merge across environments, so it should hold in each of them.
    pub message: String,
    /// What to do.
    pub help: String,
    /// The resource, each hop of the value's origin, and the other party.
    pub related: Vec<Related>,
    /// The environments in which it happens.
    pub environments: BTreeSet<Arc<str>>,
    /// Edits that mend it.
    pub fix: Option<Fix>,
    /// Names it across runs, even when lines move. Folding fills it in.
    pub fingerprint: String,
    pub(crate) own_severity: Option<Severity>,
    pub(crate) is_certain: bool,
    /// The first release of Terraform in which it is a fault.
    pub(crate) since: Option<Version>,
    /// The level that it would have, if it was lowered because its code seems not to be in use.
    pub(crate) level_in_use: Option<Severity>,
    pub(crate) subject: String,
    pub(crate) groups: Vec<String>,
    /// Where it happens. The engine gives each finding at least one.
    pub(crate) occurrences: Vec<Occurrence>,
    /// Whether it is about the step from the base revision, and not about the head alone.
    pub(crate) is_about_change: bool,
    pub(crate) is_old: bool,
}

/// One deployment in which a fault happens, and the object at fault there. With the rule, these say which finding it
/// is, to a baseline and across revisions.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Occurrence {
    pub(crate) deployment: Option<Arc<Deployment>>,
    pub(crate) object: Option<Endpoint>,
    /// The name of what is at fault, if that is no object.
    pub(crate) part: Option<Arc<str>>,
    /// Whether the change destroys the object, and an `approve` comment would accept that.
    pub(crate) needs_approval: bool,
}

/// Another place that a finding involves.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// The place.
    pub location: Location,
    /// Its part in the fault.
    pub message: String,
}

/// Edits that together mend a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    /// What they do, for an editor's menu.
    pub title: String,
    /// The edits.
    pub edits: Vec<Edit>,
}

impl Finding {
    /// A fault whose remedy lies at `location`. Put values in messages through their `Display`, which masks secrets.
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self {
            rule: Arc::default(),
            severity: Severity::Note,
            location,
            message: message.into(),
            help: String::new(),
            related: Vec::new(),
            environments: BTreeSet::new(),
            fix: None,
            fingerprint: String::new(),
            own_severity: None,
            is_certain: true,
            since: None,
            level_in_use: None,
            subject: String::new(),
            groups: Vec::new(),
            occurrences: Vec::new(),
            is_about_change: false,
            is_old: false,
        }
    }

    /// Says what to do.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Adds a related place, unless the finding has it already.
    pub fn related(mut self, location: Location, message: impl Into<String>) -> Self {
        if self.locations().all(|known| *known != location) {
            self.related.push(Related { location, message: message.into() });
        }
        self
    }

    /// Adds the way by which a value arrived, from its use back to where it is written.
    pub fn trail(self, value: &Value) -> Self {
        value.origin().trail().into_iter().fold(self, |finding, Hop { kind, location }| {
            let message = match kind {
                HopKind::Attribute(name) => format!("`{name}` is set here"),
                HopKind::Local(name) => format!("through `local.{name}`"),
                HopKind::Output(name) => format!("through the output `{name}`"),
                HopKind::Variable(name) => format!("through `var.{name}`"),
                HopKind::Argument(name) => format!("`{name}` is passed here"),
                HopKind::Default(name) => format!("the default of `var.{name}`"),
                HopKind::VarFile(name) => format!("`{name}` is given here"),
                HopKind::Literal => "the value is written here".to_owned(),
            };
            let is_on_same_line =
                |known: &Location| known.path() == location.path() && known.start().line == location.start().line;
            if finding.locations().any(is_on_same_line) { finding } else { finding.related(location, message) }
        })
    }

    /// Adds a resource, the module calls that lead to it, and its deployment's environment.
    pub fn instance(self, evaluation: &Evaluation, instance: &Instance) -> Self {
        let finding = self.related(instance.location(), format!("`{}` is declared here", instance.address.resource));
        let finding = evaluation
            .calls_to(&instance.address.module)
            .fold(finding, |finding, call| finding.related(call.section.header(), "in this module"));
        let source = evaluation.deployment.unit.as_ref().and_then(|unit| unit.source.as_ref());
        let finding = source.into_iter().fold(finding, |finding, (_, at)| finding.related(at.clone(), "in this unit"));
        finding.object(evaluation, Endpoint::Resource(instance.address.clone()))
    }

    /// Says which object is at fault, in which deployment. A finding that reaches another object is a new one.
    pub fn object(mut self, evaluation: &Evaluation, address: Endpoint) -> Self {
        self = self.environment(evaluation);
        let is_vacant = |it: &&mut Occurrence| it.object.is_none() && it.is_in(&evaluation.deployment);
        match self.occurrences.iter_mut().rev().find(is_vacant) {
            Some(occurrence) => occurrence.object = Some(address),
            None => {
                self.occurrences.push(Occurrence { object: Some(address), ..Occurrence::of(&evaluation.deployment) })
            }
        }
        self
    }

    /// Like [`Self::object`], for one of several things that have a name and no address, such as a var-file's keys.
    pub fn part(mut self, evaluation: &Evaluation, name: &str) -> Self {
        self.environments.extend(evaluation.environment().cloned());
        self.occurrences.push(Occurrence { part: Some(name.into()), ..Occurrence::of(&evaluation.deployment) });
        self
    }

    /// Adds a deployment in which it happens, and so that deployment's environment.
    pub fn environment(self, evaluation: &Evaluation) -> Self {
        self.deployment(&evaluation.deployment)
    }

    /// Like [`Self::environment`], for a deployment as it was discovered.
    pub fn deployment(mut self, deployment: &Arc<Deployment>) -> Self {
        self.environments.extend(deployment.environment.as_ref().map(|environment| environment.name.clone()));
        if !self.occurrences.iter().rev().any(|occurrence| occurrence.is_in(deployment)) {
            self.occurrences.push(Occurrence::of(deployment));
        }
        self
    }

    /// Gives it another level than its rule's. A level set in `lint.toml` still wins.
    pub fn severity(self, severity: Severity) -> Self {
        Self { own_severity: Some(severity), ..self }
    }

    /// Says whether it is certain. One that rests on a "maybe" drops a level.
    pub fn certain(self, is_certain: bool) -> Self {
        Self { is_certain, ..self }
    }

    /// Says that it is a fault only from this release of Terraform on. It is a note if the project installs an older one,
    /// or is written for 0.11. It is at most a warning if the root's `required_version` starts at an older one.
    pub fn since(self, release: Version) -> Self {
        Self { since: Some(release), ..self }
    }

    /// Keeps it apart from the rule's other findings at the same place, when they have another subject.
    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    /// Says what it has in common with others that one decision would mend, such as their folder. Three or more of a
    /// rule's findings with one group and level are shown as one, with the rest as related places. So are two
    /// that have the same message. A second call names the group to try if the first is too small.
    pub fn group(mut self, group: impl Into<String>) -> Self {
        self.groups.push(group.into());
        self
    }

    /// Adds edits that mend it.
    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Whether the base revision already had it. Only a review tells.
    pub fn is_old(&self) -> bool {
        self.is_old
    }

    /// Its own place, then the related ones.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.location).chain(self.related.iter().map(|related| &related.location))
    }
}

impl Occurrence {
    fn of(deployment: &Arc<Deployment>) -> Self {
        Self { deployment: Some(Arc::clone(deployment)), ..Self::default() }
    }

    fn is_in(&self, deployment: &Deployment) -> bool {
        self.deployment.as_ref().is_some_and(|own| own.id() == deployment.id())
    }
}
