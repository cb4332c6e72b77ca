//! The blocks in which values end up.

use std::borrow::Cow;

use infralint_address::ModuleAddress;
use infralint_core::Finding;
use infralint_eval::{Evaluation, Instance};
use infralint_expr::Value;
use infralint_module::Section;
use infralint_syntax::Name;

/// A resource, a data source, a provider, or the call of a module whose contents are not known.
#[derive(Clone)]
pub(crate) struct Consumer<'a> {
    pub(crate) evaluation: &'a Evaluation,
    pub(crate) section: &'a Section,
    /// Its arguments, as an object.
    pub(crate) arguments: Cow<'a, Value>,
    pub(crate) instance: Option<&'a Instance>,
    module: &'a ModuleAddress,
}

impl<'a> Consumer<'a> {
    /// Every consumer of a deployment but its providers.
    pub(crate) fn all(evaluation: &'a Evaluation) -> impl Iterator<Item = Self> {
        Self::numbered(evaluation).map(|(_, consumer)| consumer)
    }

    /// The same, each with its position.
    pub(crate) fn numbered(evaluation: &'a Evaluation) -> impl Iterator<Item = (usize, Self)> {
        let count = evaluation.instances.len() + evaluation.data.len() + evaluation.modules.len();
        (0..count).filter_map(|position| Some((position, Self::at(evaluation, position)?)))
    }

    /// The one at a position among a deployment's resources, data sources and module instances, if that is a consumer.
    pub(crate) fn at(evaluation: &'a Evaluation, position: usize) -> Option<Self> {
        let Evaluation { instances, data, modules, .. } = evaluation;
        if let Some(instance) = instances.iter().chain(data).nth(position) {
            let (section, module) = (&instance.section, &instance.address.module);
            let arguments = Cow::Borrowed(&instance.attributes);
            return Some(Self { evaluation, section, arguments, instance: Some(instance), module });
        }
        let module = modules.get(position - instances.len() - data.len()).filter(|module| module.opaque.is_some())?;
        let (section, arguments) =
            (&module.call.as_ref()?.section, Cow::Owned(Value::object(module.variables.clone())));
        Some(Self { evaluation, section, arguments, instance: None, module: &module.address })
    }

    pub(crate) fn providers(evaluation: &'a Evaluation) -> impl Iterator<Item = Self> {
        evaluation.providers.iter().map(move |provider| Self {
            evaluation,
            section: &provider.section,
            arguments: Cow::Borrowed(&provider.config),
            instance: None,
            module: &provider.module,
        })
    }

    /// Its resource type. Empty for a call or a provider.
    pub(crate) fn kind(&self) -> &'a str {
        self.instance.map_or("", Instance::kind)
    }

    /// Whether `ignore_changes` covers a dotted path, so that its value is only a first one.
    pub(crate) fn ignores(&self, path: &str) -> bool {
        self.instance.is_some_and(|instance| instance.lifecycle.ignored.covers(path))
    }

    /// Whether the value at a path is a firewall's list of other people's hosts.
    pub(crate) fn lists_outside_hosts(&self, path: &[Name]) -> bool {
        let is_hosts = |name: &Name| ["domains", "fqdns", "targets"].iter().any(|word| name.ends_with(word));
        path.last().is_some_and(is_hosts) && self.kind().contains("firewall")
    }

    /// Its address within its module, such as `aws_vpc.main` or `module.network`.
    pub(crate) fn name(&self) -> String {
        match self.instance {
            Some(instance) => instance.address.resource.to_string(),
            None => format!("{}.{}", self.section.kind(), self.section.block().labels.join(".")),
        }
    }

    /// The `count` or `for_each` of the block and of each call that leads to it.
    pub(crate) fn repetitions(&self) -> impl Iterator<Item = &'a Value> {
        let modules = self.module.ancestors();
        let calls = modules.filter_map(|address| self.evaluation.module(&address)).map(|module| &module.repetition);
        self.instance.map(|instance| &instance.repetition).into_iter().chain(calls).filter_map(|each| each.value())
    }

    /// Adds the block and its environment to a finding.
    pub(crate) fn cite(&self, finding: Finding) -> Finding {
        match self.instance {
            Some(instance) => finding.instance(self.evaluation, instance),
            None => finding
                .related(self.section.header(), format!("`{}` is declared here", self.name()))
                .environment(self.evaluation),
        }
    }
}
