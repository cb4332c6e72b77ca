//! Which provider configuration a resource uses.

use std::sync::{Arc, OnceLock};

use infralint_expr::Value;
use infralint_module::{ProviderName, Section};
use infralint_scan::SourceFile;
use infralint_syntax::{Expr, ExprKind, Step};

use super::arguments::Shape;
use super::repetition::Each;
use super::scope::Place;
use crate::Provider;

impl Place<'_> {
    pub(super) fn provider_of(self, resource: &Section) -> Option<Arc<Provider>> {
        self.configuration(ProviderName::used_by(resource)?)
    }

    /// The module's provider block at `index`.
    pub(super) fn provider(self, index: usize) -> Option<Arc<Provider>> {
        let section = self.module.providers.get(index)?;
        let name = section.label()?;
        self.frame.known.providers.get(&index, || {
            let for_each = section.argument("for_each").map(|all| self.value_of(all));
            let each = for_each.clone().map_or(Each::Single, Each::Symbolic);
            let shape = Shape { reserved: &["alias", "version", "for_each"], schema: None, prefix: "" };
            Arc::new(Provider {
                name: name.clone(),
                alias: section.alias().cloned(),
                module: self.frame.address.clone(),
                config: self.walk.keep(self.within(&each).arguments(section, shape)),
                for_each,
                section: section.clone(),
                place: OnceLock::new(),
            })
        })
    }

    /// The key in a reference such as `aws.by_region[each.key]`.
    pub(super) fn key_in(self, reference: &Expr, file: &Arc<SourceFile>) -> Option<Value> {
        let ExprKind::Traversal(_, steps) = &reference.kind else { return None };
        let Some(Step::Index(key)) = steps.last() else { return None };
        Some(self.evaluate(key, file))
    }

    /// The key with which a call above this module instance passes down a provider that has `for_each`.
    pub(super) fn passed_key(self, wanted: ProviderName<'_>) -> Option<Value> {
        let caller = self.frame.caller.as_ref()?;
        let frame = self.walk.frame(caller.frame);
        let above = Place::of(self.walk, &frame)?;
        let passed =
            caller.call.passed_providers().iter().find(|(key, _)| ProviderName::from_expr(key) == Some(wanted));
        let file = caller.call.section.argument("providers").map(|providers| providers.file);
        let key =
            passed.zip(file).and_then(|((_, reference), file)| above.within(&caller.each).key_in(reference, file));
        key.or_else(|| above.passed_key(caller.call.provider_for(wanted)?))
    }

    fn configuration(self, wanted: ProviderName<'_>) -> Option<Arc<Provider>> {
        if let Some(index) = self.module.provider_position(wanted, self.frame.caller.is_none()) {
            return self.provider(index);
        }
        let caller = self.frame.caller.as_ref()?;
        let frame = self.walk.frame(caller.frame);
        Place::of(self.walk, &frame)?.configuration(caller.call.provider_for(wanted)?)
    }
}
