//! Masking a secret literal wherever else it flows.
//!
//! A value put in a `password` argument is masked there as it is evaluated. The variable that carried it may also feed
//! a connection string, so once everything is evaluated the literals behind masked values are masked everywhere.

use std::sync::Arc;

use infralint_address::Mode;
use infralint_expr::{Part, Pool, Tracer, Value, secret_texts};
use infralint_scan::Location;
use infralint_secret::{Texts, is_imported_by_secret, is_secret_argument, secrets_in};
use rustc_hash::FxHashSet;

use crate::{Evaluation, Instance, ModuleInstance};

/// Anything shorter is more likely a name such as `prod`, and masking that would hide half of a deployment.
const SHORTEST_EMBEDDED: usize = 6;

impl Evaluation {
    /// The texts of its secrets, which output must hide wherever they recur.
    pub fn secret_texts(&self) -> Arc<Texts> {
        self.find_secret_texts(&Pool::default())
    }

    /// The first call does the search, which is quickest with the pool that made the values.
    pub(crate) fn find_secret_texts(&self, pool: &Pool) -> Arc<Texts> {
        self.summary(|evaluation| {
            let Self { instances, data, providers, imports, modules, outputs, deployment, .. } = evaluation;
            let blocks = (instances.iter().chain(data).map(|instance| &instance.attributes))
                .chain(providers.iter().map(|provider| &provider.config))
                .chain(deployment.backend.iter().map(|backend| &backend.config))
                .chain(imports.iter().map(|import| &import.id));
            let named = modules.iter().flat_map(|module| module.variables.iter().chain(&module.locals)).chain(outputs);
            let values = blocks.map(|block| ("", block)).chain(named.map(|(name, value)| (&**name, value)));
            let mut texts = secret_texts(values, pool);
            modules.iter().for_each(|module| add_declared(module, &mut texts));
            texts
        })
    }
}

/// Only a variable's mark says that its text is a secret. An output is often marked for one secret among plain names.
fn add_declared(instance: &ModuleInstance, texts: &mut Texts) {
    let declared = instance.module.iter().flat_map(|module| &module.variables);
    for (name, _) in declared.filter(|(_, variable)| variable.is_on("sensitive") || variable.is_on("ephemeral")) {
        let text = instance.variables.get(name).and_then(Value::as_str);
        text.into_iter().for_each(|text| texts.add(name, text, true));
    }
}

pub(crate) fn mask_secrets(evaluation: &mut Evaluation) {
    evaluation.modules.iter_mut().for_each(mask_ephemeral_variables);
    for import in evaluation.imports.iter_mut().filter(|import| is_imported_by_secret(&import.to.resource.kind)) {
        import.id = import.id.mask_text();
    }
    let mut literals = Literals::default();
    evaluation.providers.iter().for_each(|provider| literals.collect(&provider.config));
    evaluation.imports.iter().for_each(|import| literals.collect(&import.id));
    evaluation.instances.iter().for_each(|instance| literals.collect_embedded(&instance.attributes));
    let Evaluation { instances, data, modules, outputs, .. } = evaluation;
    let values: Vec<&mut Value> = (instances.iter_mut().chain(data).map(|instance| &mut instance.attributes))
        .chain(modules.iter_mut().flat_map(|module| module.variables.values_mut().chain(module.locals.values_mut())))
        .chain(outputs.values_mut())
        .collect();
    values.iter().for_each(|value| literals.collect(value));
    literals.mask(values);
    evaluation.secrets = literals.into_locations();
    // These come last, as a store of secrets also holds plain settings whose other uses need no mask.
    evaluation.instances.iter_mut().for_each(mask_stored_secrets);
}

fn mask_ephemeral_variables(instance: &mut ModuleInstance) {
    let Some(module) = &instance.module else { return };
    for (name, _) in module.variables.iter().filter(|(_, variable)| variable.is_on("ephemeral")) {
        instance.variables.entry(name.clone()).and_modify(|value| *value = value.mask_text());
    }
}

/// Masks what a provider that the catalogue lacks would probably hide.
fn mask_stored_secrets(instance: &mut Instance) {
    if instance.address.resource.mode != Mode::Managed || infralint_catalog::provider_of(instance.kind()).is_some() {
        return;
    }
    let is_declared = instance.get("sensitive").is_some_and(|flag| flag.as_bool() == Some(true));
    let is_secret = |name: &str| is_secret_argument(instance.kind(), name) || is_declared && name == "value";
    if instance.attributes.entries().any(|(name, _)| is_secret(&name)) {
        let entries = instance.attributes.entries();
        instance.attributes = Value::object(entries.map(|(name, value)| {
            let value = if is_secret(&name) { value.mask_text() } else { value };
            (name, value)
        }));
    }
}

/// The literals that are, on their own, the value of something masked.
#[derive(Default)]
struct Literals(FxHashSet<Location>);

impl Literals {
    fn collect(&mut self, value: &Value) {
        if !value.has_masked() {
            return;
        }
        match value.to_text() {
            // A flag or a blank that happens to be masked gives nothing away elsewhere.
            Some(text) if text.is_empty() || value.as_bool().is_some() => {}
            Some(text) => self.add_writers(value, &text),
            None if value.is_mapping() => value.entries().for_each(|(_, entry)| self.collect(&entry)),
            None if value.is_sequence() => value.items().for_each(|item| self.collect(&item)),
            None => {}
        }
    }

    /// Also looks inside documents, scripts and URLs, and at what partly known ones are made of.
    fn collect_embedded(&mut self, value: &Value) {
        if !value.may_hold_secret() {
            return;
        }
        Part::of(value).for_each_leaf(&mut |_, leaf| {
            if !leaf.bare().may_hold_secret() {
                return;
            }
            let leaf = &leaf.to_value();
            let text = leaf.as_str().unwrap_or_default();
            let secrets = secrets_in(text).into_iter().filter(|secret| secret.value.len() >= SHORTEST_EMBEDDED);
            secrets.for_each(|secret| self.add_writers(leaf, &text[secret.value]));
            for operand in leaf.carried() {
                self.collect(operand);
                self.collect_embedded(operand);
            }
        });
    }

    fn add_writers(&mut self, value: &Value, secret: &str) {
        let writers = value.origin().writers().into_iter();
        self.0.extend(writers.filter(|(_, written)| written.to_text().as_deref() == Some(secret)).map(|(at, _)| at));
    }

    fn into_locations(self) -> Vec<Location> {
        self.0.into_iter().collect()
    }

    fn mask(&self, values: Vec<&mut Value>) {
        let mut tracer = Tracer::new(&self.0);
        let mut is_exposed = |leaf: &Value| !leaf.is_masked() && tracer.reaches(leaf.origin());
        for value in values.into_iter().filter(|_| !self.0.is_empty()) {
            if value.has_leaf(&mut is_exposed) {
                *value = value.map_leaves(&mut |leaf| if is_exposed(&leaf) { leaf.mark_secret() } else { leaf });
            }
        }
    }
}
