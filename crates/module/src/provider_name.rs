//! How blocks name provider configurations.

use std::fmt;

use infralint_syntax::{Expr, ExprKind, Name};

use crate::{Argument, Call, Module, Section};

/// A provider configuration as one module knows it: `aws` or `aws.east`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName<'a> {
    /// The provider's local name.
    pub name: &'a str,
    /// The configuration's alias.
    pub alias: Option<&'a str>,
}

impl<'a> ProviderName<'a> {
    /// Reads a name, which may be quoted as it was before Terraform 0.12.
    pub fn from_expr(expr: &'a Expr) -> Option<Self> {
        if let Some(text) = expr.as_str() {
            let (name, alias) = text.split_once('.').map_or((&**text, None), |(name, alias)| (name, Some(alias)));
            return Some(Self { name, alias });
        }
        let names = expr.reference()?;
        Some(Self { name: names.first()?, alias: names.get(1).map(|alias| &***alias) })
    }

    /// The name that a `provider` block declares.
    pub fn of_block(provider: &'a Section) -> Option<Self> {
        Some(Self { name: provider.label()?, alias: provider.alias().map(|alias| &**alias) })
    }

    /// The configuration that a resource uses: its `provider` argument, or else the first word of its type.
    pub fn used_by(resource: &'a Section) -> Option<Self> {
        match resource.argument("provider") {
            Some(argument) => Self::from_expr(argument.expr()),
            None => Some(Self { name: resource.label()?.split('_').next()?, alias: None }),
        }
    }
}

impl fmt::Display for ProviderName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.alias.map_or(Ok(()), |alias| write!(f, ".{alias}"))
    }
}

impl Section {
    /// The `alias` of a `provider` block.
    pub fn alias(&self) -> Option<&Name> {
        self.argument("alias").and_then(Argument::as_str)
    }

    /// Whether a `provider` block has settings. In a called module, one without only stands for what the caller passes.
    pub fn configures_provider(&self) -> bool {
        self.sections().next().is_some() || self.arguments().any(|argument| &**argument.name() != "alias")
    }
}

impl Module {
    /// The position among [`Module::providers`] of the block that configures `wanted`, if this module has one.
    pub fn provider_position(&self, wanted: ProviderName<'_>, is_root: bool) -> Option<usize> {
        self.providers.iter().position(|section| {
            ProviderName::of_block(section) == Some(wanted) && (is_root || section.configures_provider())
        })
    }

    /// The `provider` blocks with an alias that no block of this module uses or passes on.
    pub fn unused_aliases(&self) -> impl Iterator<Item = &Section> {
        self.providers.iter().filter(|block| {
            ProviderName::of_block(block).is_some_and(|own| own.alias.is_some() && !self.uses_provider(own))
        })
    }

    /// Whether one of its blocks uses a configuration, or passes it on by name.
    pub fn uses_provider(&self, wanted: ProviderName<'_>) -> bool {
        let checks =
            self.files.iter().flat_map(|it| it.body.blocks_of("check").map(|block| Section::new(&it.file, block)));
        let in_checks: Vec<Section> = checks.flat_map(|check| check.sections_of("data").collect::<Vec<_>>()).collect();
        let users = self.resources.values().chain(&self.imports).chain(&in_checks).filter_map(ProviderName::used_by);
        let passed = self.calls.values().flat_map(Call::passed_providers);
        users.chain(passed.filter_map(|(_, value)| ProviderName::from_expr(value))).any(|name| name == wanted)
    }
}

impl Call {
    /// The entries of `providers`: each name in the called module, and the expression for it in the caller.
    pub fn passed_providers(&self) -> &[(Expr, Expr)] {
        match self.section.argument("providers").map(|providers| &providers.expr().kind) {
            Some(ExprKind::Object(entries)) => entries,
            _ => &[],
        }
    }

    /// The caller's name for the configuration that the called module knows as `wanted`. Only one without an alias is
    /// inherited; any other must be passed.
    pub fn provider_for<'a>(&'a self, wanted: ProviderName<'a>) -> Option<ProviderName<'a>> {
        match self.passed_providers().iter().find(|(key, _)| ProviderName::from_expr(key) == Some(wanted)) {
            Some((_, value)) => ProviderName::from_expr(value),
            None => wanted.alias.is_none().then_some(wanted),
        }
    }
}
