//! Visiting everything that a deployment declares, and gathering the results.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use infralint_address::Mode;
use infralint_expr::Value;
use infralint_gap::Gap;
use infralint_module::{Problem, ProblemKind, ProviderName};
use infralint_syntax::Name;

use super::frame::Frame;
use super::resources::Expanded;
use super::scope::Place;
use super::{Walk, failed};
use crate::secrets::mask_secrets;
use crate::{Evaluation, Instance, ModuleInstance, Repetition};

impl Walk<'_> {
    pub(super) fn collect(&self) -> Evaluation {
        let mut evaluation = Evaluation::empty(Arc::clone(self.deployment));
        // Terraform reads the var-files even of a root that has no variable.
        if !self.deployment.var_files.is_empty() {
            self.root_values();
        }
        let mut blocks = Vec::new();
        // Visiting a frame adds the frames of its calls.
        for index in (0..).take_while(|index| *index < self.frames.borrow().len()) {
            let frame = self.frame(index);
            evaluation.modules.push(self.module_instance(&frame));
            if let Some(place) = Place::of(self, &frame) {
                place.collect(&mut evaluation, &mut blocks);
            }
        }
        let (managed, data): (Vec<_>, Vec<_>) = (blocks.iter().map(|block| block.instances.take()))
            .partition(|instances| instances.first().is_some_and(|it| it.address.resource.mode == Mode::Managed));
        (evaluation.instances, evaluation.data) = (in_address_order(managed), in_address_order(data));
        evaluation.modules.sort_by(|left, right| left.address.cmp(&right.address));
        evaluation.modules.shrink_to_fit();
        let frames = self.frames.borrow().clone();
        evaluation.absent_files = frames.iter().flat_map(|frame| frame.known.absent_files.take()).collect();
        evaluation.absent_files.sort();
        evaluation.absent_files.dedup();
        evaluation.switched_off = self.switched_off.take();
        evaluation.working_folder = self.working_folder.clone();
        evaluation.remote_calls = self.remote_calls.take();
        evaluation.state_reads = self.state_reads.take();
        evaluation.state_reads.extend(self.dependency_reads());
        evaluation.state_reads.sort_by(|left, right| left.reader.cmp(&right.reader));
        self.collect_problems(&mut evaluation);
        self.collect_gaps(&mut evaluation);
        self.collect_inputs(&mut evaluation);
        excuse_unused_providers(&mut evaluation);
        mask_secrets(&mut evaluation);
        evaluation
    }

    fn module_instance(&self, frame: &Frame) -> ModuleInstance {
        let place = Place::of(self, frame);
        let variables = match (place, &frame.caller) {
            (Some(place), _) => each_value(&place.module.variables, |name| place.variable(name)),
            (None, Some(caller)) => (caller.call.inputs())
                .filter_map(|argument| Some((argument.name().clone(), self.call_argument(caller, argument)?)))
                .collect(),
            (None, None) => self.root_values().values.clone(),
        };
        ModuleInstance {
            address: frame.address.clone(),
            call: frame.caller.as_ref().map(|caller| caller.call.clone()),
            source: Arc::clone(&frame.callee.source),
            module: frame.callee.module.clone().ok(),
            opaque: frame.callee.module.as_ref().err().copied(),
            variables,
            locals: place.map(|place| each_value(&place.module.locals, |name| place.local(name))).unwrap_or_default(),
            repetition: frame.caller.as_ref().map_or(Repetition::Single, |caller| caller.repetition.clone()),
            is_vendored: frame.callee.vendored_by.is_some(),
        }
    }

    fn collect_problems(&self, evaluation: &mut Evaluation) {
        evaluation.problems.extend(self.deployment.unit.iter().flat_map(|unit| &unit.problems).cloned());
        let backend_files = self.deployment.backend_files.iter();
        evaluation.problems.extend(backend_files.filter_map(|path| self.modules.parse(path).problem.clone()));
        for problem in self.problems.take() {
            let location = evaluation.own_location(&problem.location).unwrap_or(problem.location);
            evaluation.problems.push(Problem { location, ..problem });
        }
        evaluation.problems.sort();
        evaluation.problems.dedup_by(|right, left| (&left.location, left.kind) == (&right.location, right.kind));
    }

    fn collect_gaps(&self, evaluation: &mut Evaluation) {
        evaluation.gaps = self.gaps.take();
        evaluation.gaps.extend(evaluation.problems.iter().filter_map(Problem::gap));
        evaluation.gaps.sort();
        evaluation.gaps.dedup();
    }

    fn collect_inputs(&self, evaluation: &mut Evaluation) {
        let inputs = &mut evaluation.inputs;
        *inputs = self.inputs.take();
        inputs.modules.sort_by(|left, right| left.folder.cmp(&right.folder));
        inputs.modules.dedup_by(|right, left| left.folder == right.folder);
        inputs.paths.extend(self.files.reads());
        inputs.unknown_paths = self.files.unknown_paths();
        inputs.paths.extend(self.deployment.unit.iter().flat_map(|unit| unit.reads.iter().cloned()));
        inputs.paths.extend(self.deployment.backend_files.iter().cloned());
    }
}

impl Place<'_> {
    /// Its resources are added to `blocks`, since other module instances may yet read them.
    fn collect(self, evaluation: &mut Evaluation, blocks: &mut Vec<Rc<Expanded>>) {
        let module = self.module;
        for problem in &module.problems {
            if problem.location.is_ours() {
                evaluation.problems.push(problem.clone());
            } else if let Some(gap) = problem.gap() {
                let reason = format!("`{}` in the downloaded module is not read: {}", gap.path.file_name(), gap.reason);
                self.walk.leave(Gap::at(gap.kind, self.frame.own_location(problem.location.clone()), reason));
            }
        }
        // Terraform refuses an undeclared name even where it evaluates nothing, as under `count = 0`.
        for (reference, declaration) in module.references().undeclared() {
            self.refuse(reference.location.clone(), format!("`{declaration}` is not declared in this module"));
        }
        for (name, variable) in &module.variables {
            self.check_conditions(variable.sections_of("validation"), &|| format!("`var.{name}`"));
        }
        for (resource, section) in &module.resources {
            let Some(expanded) = self.resource(resource) else { continue };
            let provider = self.provider_of(section);
            let is_repeated = provider.as_ref().is_some_and(|provider| provider.for_each.is_some());
            let passed_key = is_repeated.then(|| self.passed_key(ProviderName::used_by(section)?)).flatten();
            for instance in expanded.instances.borrow_mut().iter_mut() {
                instance.provider = provider.clone();
                instance.provider_key = instance.provider_key.take().or_else(|| passed_key.clone());
            }
            blocks.push(expanded);
        }
        module.calls.keys().for_each(|name| drop(self.call(name)));
        evaluation.providers.extend((0..module.providers.len()).filter_map(|index| self.provider(index)));
        evaluation.imports.extend(module.imports.iter().flat_map(|section| self.imports(section)));
        let outputs = each_value(&module.outputs, |name| self.output(name));
        if self.frame.caller.is_none() {
            evaluation.outputs = outputs;
        }
    }
}

/// Terraform never evaluates a `provider` block that nothing uses, so it refuses nothing in one.
fn excuse_unused_providers(evaluation: &mut Evaluation) {
    let is_refusal = |problem: &Problem| problem.kind == ProblemKind::Invalid;
    if !evaluation.problems.iter().any(is_refusal) {
        return;
    }
    let modules = evaluation.modules.iter().filter_map(|instance| instance.module.as_ref());
    let graph = evaluation.graph();
    let defaults = evaluation.providers.iter().filter(|it| it.alias.is_none());
    let defaults = defaults.filter(|it| graph.uses_provider(&it.module, &it.name) == Some(false)).map(|it| &it.section);
    let unused: Vec<_> = modules.flat_map(|it| it.unused_aliases()).chain(defaults).map(|it| it.location()).collect();
    evaluation.problems.retain(|it| !is_refusal(it) || !unused.iter().any(|block| block.contains(&it.location)));
}

/// The instances of some blocks, each of which has its own in order.
fn in_address_order(mut blocks: Vec<Vec<Instance>>) -> Vec<Instance> {
    blocks.sort_by(|left, right| left.first().map(|it| &it.address).cmp(&right.first().map(|it| &it.address)));
    let mut instances = Vec::with_capacity(blocks.iter().map(Vec::len).sum());
    instances.extend(blocks.into_iter().flatten());
    instances
}

fn each_value<T>(declared: &BTreeMap<Name, T>, value_of: impl Fn(&Name) -> Option<Value>) -> BTreeMap<Name, Value> {
    declared.keys().map(|name| (name.clone(), value_of(name).unwrap_or_else(failed))).collect()
}
