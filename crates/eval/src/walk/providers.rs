//! Which provider configuration a resource uses.

use std::sync::Arc;

use infralint_module::{Argument, Section};
use infralint_syntax::{Expr, ExprKind, Name};

use super::arguments::Shape;
use super::repetition::Each;
use super::scope::Place;
use crate::Provider;

/// `aws` or `aws.east`.
#[derive(PartialEq)]
struct ProviderName<'a> {
    name: &'a str,
    alias: Option<&'a str>,
}

impl<'a> ProviderName<'a> {
    fn from_expr(expr: &'a Expr) -> Option<Self> {
        if let Some(text) = expr.as_str() {
            let (name, alias) = text.split_once('.').map_or((&**text, None), |(name, alias)| (name, Some(alias)));
            return Some(Self { name, alias });
        }
        let names = expr.reference()?;
        Some(Self { name: names.first()?, alias: names.get(1).map(|alias| &***alias) })
    }

    fn of_block(section: &'a Section) -> Option<Self> {
        Some(Self { name: section.label()?, alias: alias_of(section).map(|alias| &**alias) })
    }
}

impl Place<'_> {
    pub(super) fn provider_of(self, kind: &str, resource: &Section) -> Option<Arc<Provider>> {
        self.configuration(&match resource.argument("provider") {
            Some(argument) => ProviderName::from_expr(argument.expr())?,
            None => ProviderName { name: kind.split('_').next()?, alias: None },
        })
    }

    /// The module's provider block at `index`.
    pub(super) fn provider(self, index: usize) -> Option<Arc<Provider>> {
        let section = self.module.providers.get(index)?;
        let name = section.label()?;
        self.frame.known.providers.get(&index, || {
            // OpenTofu repeats providers with `for_each`; one symbolic configuration stands for them all.
            let each = section.argument("for_each").map_or(Each::Single, |all| Each::Symbolic(self.value_of(all)));
            let shape = Shape { reserved: &["alias", "version", "for_each"], schema: None, prefix: "" };
            Arc::new(Provider {
                name: name.clone(),
                alias: alias_of(section).cloned(),
                module: self.frame.address.clone(),
                config: self.within(&each).arguments(section, shape),
                section: section.clone(),
            })
        })
    }

    fn configuration(self, wanted: &ProviderName<'_>) -> Option<Arc<Provider>> {
        let own = self.module.providers.iter().position(|section| {
            // In a called module, a block with nothing but an alias only declares what the caller must pass.
            let configures = section.arguments().any(|argument| &**argument.name() != "alias")
                || section.sections().next().is_some();
            ProviderName::of_block(section).as_ref() == Some(wanted) && (configures || self.frame.caller.is_none())
        });
        if let Some(index) = own {
            return self.provider(index);
        }

        let caller = self.frame.caller.as_ref()?;
        let frame = self.walk.frame(caller.frame);
        let above = Place::of(self.walk, &frame)?;
        let passed = caller.call.section.argument("providers").and_then(|providers| match &providers.expr().kind {
            ExprKind::Object(entries) => {
                entries.iter().find(|(key, _)| ProviderName::from_expr(key).as_ref() == Some(wanted))
            }
            _ => None,
        });
        match passed {
            Some((_, value)) => above.configuration(&ProviderName::from_expr(value)?),
            None if wanted.alias.is_none() => above.configuration(wanted),
            None => None,
        }
    }
}

fn alias_of(provider: &Section) -> Option<&Name> {
    provider.argument("alias").and_then(Argument::as_str)
}
