//! What depends on what in one deployment, as Terraform sees it before it evaluates anything.
//!
//! Nodes are blocks, not instances, and a reference is an edge even in a branch that is not taken or in a block with
//! `count = 0`. The references are found once for each module, however many deployments use it. A graph adds only the
//! tree of module calls, and works out a node's edges when they are asked for.

mod components;
mod cycles;
mod edges;
mod states;
#[cfg(test)]
mod tests;
mod waits;

use std::fmt;
use std::sync::Arc;

use infralint_address::{Key, ModuleAddress};
use infralint_module::{Call, Declaration, Module, ProviderName, Reference, Source};
use infralint_scan::Location;
use rustc_hash::FxHashMap;

pub use self::components::components;
pub use self::cycles::Cycle;
pub(crate) use self::states::stages;
use crate::{Evaluation, limits};

/// The dependency graph of one deployment.
#[derive(Debug)]
pub struct Graph {
    /// The root first, and each module before those that it calls.
    modules: Vec<GraphModule>,
    node_count: usize,
}

/// The root, or the module that one chain of `module` blocks leads to, however many instances that has.
#[derive(Debug)]
#[non_exhaustive]
pub struct GraphModule {
    /// The calls that lead to it, without keys.
    pub address: ModuleAddress,
    /// The `module` block. The root has none.
    pub call: Option<Call>,
    /// Its declarations, unless they are not at hand.
    pub module: Option<Arc<Module>>,
    /// Whether its files are a downloaded copy.
    pub is_vendored: bool,
    /// The caller's place in the graph, and the position of the call among the caller's declarations.
    caller: Option<(usize, usize)>,
    /// The places of the modules that it calls, in the order of their names.
    children: std::ops::Range<usize>,
    /// The number of its first node. Its declarations come in order, and then the module as a whole.
    first_node: usize,
}

/// A declaration in one module of a [`Graph`], or that module as a whole.
///
/// The node of a `module` block stands for its `count`, `for_each` and `depends_on`, which everything inside waits
/// for. Each of its other arguments belongs to the variable that it sets.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    graph: &'a Graph,
    module: usize,
    /// The position among the module's declarations. One past the last is the whole module.
    position: usize,
}

/// One thing that a node needs first.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Edge<'a> {
    /// What is needed.
    pub to: Node<'a>,
    /// The reference behind it. There is none from a resource to its provider, or between a module and its contents.
    pub reference: Option<&'a Reference>,
    /// Whether it surely exists. An output of a module that is not at hand may or may not need that module's inputs.
    pub is_certain: bool,
}

impl Evaluation {
    /// Its dependency graph, built on first use.
    pub fn graph(&self) -> Arc<Graph> {
        self.summary(Graph::new)
    }
}

impl Graph {
    /// The root, and then each module before those that it calls.
    pub fn modules(&self) -> &[GraphModule] {
        &self.modules
    }

    /// The module that holds the `module` block of `module`.
    pub fn caller(&self, module: &GraphModule) -> Option<&GraphModule> {
        module.caller.map(|(caller, _)| &self.modules[caller])
    }

    /// The modules that `module` calls, in the order of their names.
    pub fn callees(&self, module: &GraphModule) -> &[GraphModule] {
        &self.modules[module.children.clone()]
    }

    /// Whether the default configuration of a provider in the module at `address` is used there, or by a module below
    /// that inherits it. `None` if only one that is not wholly known may use it.
    pub fn uses_provider(&self, address: &ModuleAddress, name: &str) -> Option<bool> {
        let wanted = ProviderName { name, alias: None };
        let inherits =
            |it: &&GraphModule| it.module.as_ref().is_none_or(|it| it.provider_position(wanted, false).is_none());
        let (mut pending, mut is_known) = (vec![&self.modules[self.position(address)?]], true);
        while let Some(place) = pending.pop() {
            if place.module.as_ref().is_some_and(|module| module.uses_provider(wanted)) {
                return Some(true);
            }
            is_known &= place.module.as_deref().is_some_and(Module::is_complete);
            pending.extend(self.callees(place).iter().filter(inherits));
        }
        is_known.then_some(false)
    }

    /// Every node, module by module.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.modules.iter().enumerate().flat_map(move |(module, it)| {
            (0..=it.declarations().len()).map(move |position| Node { graph: self, module, position })
        })
    }

    /// The node of a declaration in the module at `address`, whose keys make no difference.
    pub fn node(&self, address: &ModuleAddress, declaration: &Declaration) -> Option<Node<'_>> {
        self.declared(self.position(address)?, declaration)
    }

    fn position(&self, address: &ModuleAddress) -> Option<usize> {
        address.steps().iter().try_fold(0, |caller, step| self.callee(caller, &step.name))
    }

    fn declared(&self, module: usize, declaration: &Declaration) -> Option<Node<'_>> {
        let position = self.modules[module].declarations().binary_search(declaration).ok()?;
        Some(Node { graph: self, module, position })
    }

    fn whole(&self, module: usize) -> Node<'_> {
        Node { graph: self, module, position: self.modules[module].declarations().len() }
    }

    fn callee(&self, caller: usize, name: &str) -> Option<usize> {
        let children = self.modules[caller].children.clone();
        let found = self.modules[children.clone()].binary_search_by(|child| child.name().cmp(name));
        found.ok().map(|offset| children.start + offset)
    }

    fn numbered(&self, number: usize) -> Node<'_> {
        let module = self.modules.partition_point(|module| module.first_node <= number) - 1;
        Node { graph: self, module, position: number - self.modules[module].first_node }
    }

    fn new(evaluation: &Evaluation) -> Self {
        let evaluated: FxHashMap<_, _> = evaluation.modules.iter().map(|it| (it.address.without_keys(), it)).collect();
        // A call with no instance was not evaluated, but a local module was read all the same.
        let read = |call: &Call| {
            let Source::Local(folder) = &call.source else { return None };
            let modules = &evaluation.inputs.modules;
            let found = modules.binary_search_by(|module| module.folder.cmp(folder)).ok()?;
            Some(Arc::clone(&modules[found])).filter(|module| !module.files.is_empty())
        };

        let mut graph = Self { modules: Vec::new(), node_count: 0 };
        let root = evaluation.root_module();
        graph.add(GraphModule::new(ModuleAddress::default(), root.module.clone(), root.is_vendored));
        let mut next = 0;
        while let Some(caller) = graph.modules.get(next) {
            let (address, module, is_vendored) = (caller.address.clone(), caller.module.clone(), caller.is_vendored);
            let first_child = graph.modules.len();
            for (module, (name, call)) in module.iter().flat_map(|it| it.calls.iter().map(move |call| (it, call))) {
                let address = address.child(name.clone(), Key::None);
                let (callee, is_vendored) = match evaluated.get(&address) {
                    Some(instance) => (instance.module.clone(), instance.is_vendored),
                    None => (read(call).filter(|callee| graph.has_room(next, callee)), is_vendored),
                };
                let position = module.references().position(&Declaration::Call(name.clone()));
                let caller = position.map(|position| (next, position));
                graph.add(GraphModule {
                    call: Some(call.clone()),
                    caller,
                    ..GraphModule::new(address, callee, is_vendored)
                });
            }
            graph.modules[next].children = first_child..graph.modules.len();
            next += 1;
        }
        graph
    }

    fn add(&mut self, module: GraphModule) {
        let first_node = self.node_count;
        self.node_count += module.declarations().len() + 1;
        self.modules.push(GraphModule { first_node, ..module });
    }

    /// Whether a module with no instance can be added below `caller`: it does not call itself, and no limit is passed.
    fn has_room(&self, caller: usize, callee: &Module) -> bool {
        let mut callers = std::iter::successors(Some(&self.modules[caller]), |module| self.caller(module));
        self.node_count < limits::INSTANCES
            && self.modules[caller].address.steps().len() < limits::MODULE_DEPTH
            && callers.all(|caller| caller.module.as_ref().is_none_or(|module| module.folder != callee.folder))
    }
}

impl GraphModule {
    fn new(address: ModuleAddress, module: Option<Arc<Module>>, is_vendored: bool) -> Self {
        Self { address, call: None, module, is_vendored, caller: None, children: 0..0, first_node: 0 }
    }

    /// The label of its `module` block, which for the root is empty.
    pub fn name(&self) -> &str {
        self.address.steps().last().map_or("", |step| &step.name)
    }

    fn declarations(&self) -> &[Declaration] {
        self.module.as_ref().map_or(&[], |module| module.references().declarations())
    }
}

impl<'a> Node<'a> {
    /// The module that it is in, or that it is.
    pub fn module(self) -> &'a GraphModule {
        &self.graph.modules[self.module]
    }

    /// What it is, unless it is a whole module.
    pub fn declaration(self) -> Option<&'a Declaration> {
        self.module().declarations().get(self.position)
    }

    /// Where it is declared. A whole module is declared by its call.
    pub fn location(self) -> Option<Location> {
        match self.declaration() {
            Some(declaration) => self.module().module.as_ref()?.location_of(declaration),
            None => Some(self.module().call.as_ref()?.section.header()),
        }
    }

    fn number(self) -> usize {
        self.module().first_node + self.position
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

/// Shows its address from the root, such as `module.db.var.size`.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.module().address;
        match self.declaration() {
            Some(declaration) if address.is_root() => declaration.fmt(f),
            Some(declaration) => write!(f, "{address}.{declaration}"),
            None => address.fmt(f),
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
