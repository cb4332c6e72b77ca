//! Addresses as a row of steps, in which a key may stand for several.

use infralint_address::{Endpoint, InstanceAddress, Key, ModuleAddress, ModuleStep, ResourceName};
use infralint_eval::{Evaluation, Repetition};
use infralint_module::Section;
use infralint_syntax::Name;

/// Module calls, then perhaps a resource. Everything inside a module sorts directly after it.
pub(crate) type Path = Vec<Step>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Step {
    pub(crate) block: Block,
    pub(crate) keys: Keys,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Block {
    Call(Name),
    Resource(ResourceName),
}

/// Which instances of a block are meant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Keys {
    All,
    One(Key),
    /// Those of an unknown `count`.
    SomeIndexes,
    /// Those of an unknown `for_each`.
    SomeNames,
}

impl Keys {
    /// Whether some instance may be among both.
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        let may_hold = |some: &Self, one: &Self| {
            matches!(
                (some, one),
                (Self::All, _)
                    | (Self::SomeIndexes, Self::One(Key::Index(_)))
                    | (Self::SomeNames, Self::One(Key::Name(_)))
            )
        };
        self == other || may_hold(self, other) || may_hold(other, self)
    }

    fn of(key: &Key, repetition: &Repetition, section: Option<&Section>) -> Self {
        match (key, repetition) {
            (Key::Unknown, Repetition::ForEach(_)) => Self::SomeNames,
            (Key::Unknown, _) if section.is_some_and(|section| section.argument("count").is_some()) => {
                Self::SomeIndexes
            }
            // OpenTofu's `enabled` gives one instance without a key, or none.
            (Key::Unknown, _) => Self::One(Key::None),
            (key, _) => Self::One(key.clone()),
        }
    }
}

/// The path of an address as it is written.
pub(crate) fn of(address: &Endpoint) -> Path {
    let (module, resource) = match address {
        Endpoint::Module(module) => (module, None),
        Endpoint::Resource(instance) => (&instance.module, Some(instance)),
    };
    let keys = |key: &Key| if *key == Key::Unknown { Keys::All } else { Keys::One(key.clone()) };
    let calls = module.steps().iter().map(|step| Step { block: Block::Call(step.name.clone()), keys: keys(&step.key) });
    let last = resource.map(|it| Step { block: Block::Resource(it.resource.clone()), keys: keys(&it.key) });
    calls.chain(last).collect()
}

/// The path of something that `evaluation` has, which tells what kind of key an unknown one is.
pub(crate) fn within(evaluation: &Evaluation, address: &Endpoint) -> Path {
    let mut path = of(address);
    for (depth, step) in path.iter_mut().enumerate().filter(|(_, step)| step.keys == Keys::All) {
        let module = match address {
            Endpoint::Module(module) => module,
            Endpoint::Resource(instance) => &instance.module,
        };
        let repeated = match (address, module.steps().get(..=depth)) {
            (_, Some(calls)) => (evaluation.module(&calls.iter().cloned().collect()))
                .map(|module| (&module.repetition, module.call.as_ref().map(|call| &call.section))),
            (Endpoint::Resource(address), None) => {
                evaluation.instance(address).map(|instance| (&instance.repetition, Some(&instance.section)))
            }
            (Endpoint::Module(_), None) => None,
        };
        if let Some((repetition, section)) = repeated {
            step.keys = Keys::of(&Key::Unknown, repetition, section);
        }
    }
    path
}

/// The address of a path. Whatever is not one key is unknown.
pub(crate) fn address(path: &[Step]) -> Endpoint {
    let key = |step: &Step| if let Keys::One(key) = &step.keys { key.clone() } else { Key::Unknown };
    let module: ModuleAddress = (path.iter())
        .filter_map(|step| match &step.block {
            Block::Call(name) => Some(ModuleStep { name: name.clone(), key: key(step) }),
            Block::Resource(_) => None,
        })
        .collect();
    match path.last() {
        Some(last @ Step { block: Block::Resource(resource), .. }) => {
            Endpoint::Resource(InstanceAddress { module, resource: resource.clone(), key: key(last) })
        }
        _ => Endpoint::Module(module),
    }
}

/// The blocks on a path, without their keys.
pub(crate) fn blocks(path: &[Step]) -> Vec<Block> {
    path.iter().map(|step| step.block.clone()).collect()
}

/// The resource that a path ends in, if it ends in one.
pub(crate) fn resource(path: &[Step]) -> Option<&ResourceName> {
    match &path.last()?.block {
        Block::Resource(resource) => Some(resource),
        Block::Call(_) => None,
    }
}

/// The calls on a path.
pub(crate) fn module(path: &[Step]) -> &[Step] {
    &path[..path.len() - usize::from(resource(path).is_some())]
}

/// Whether `path` may be, or may lie inside, what `outer` means.
pub(crate) fn may_start_with(path: &[Step], outer: &[Step]) -> bool {
    outer.len() <= path.len()
        && outer.iter().zip(path).all(|(outer, step)| outer.block == step.block && outer.keys.may_meet(&step.keys))
}

/// Whether `path` certainly is, or lies inside, what `outer` means.
pub(crate) fn starts_with(path: &[Step], outer: &[Step]) -> bool {
    let holds = |(outer, step): (&Step, &Step)| outer == step || outer.keys == Keys::All && outer.block == step.block;
    outer.len() <= path.len() && outer.iter().zip(path).all(holds)
}

/// Whether it stands for an unknown number of instances.
pub(crate) fn is_symbolic(path: &[Step]) -> bool {
    path.iter().any(|step| !matches!(step.keys, Keys::One(_)))
}
