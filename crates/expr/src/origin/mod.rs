//! Where values come from.
//!
//! An origin is a node in a graph shared between values, so recording a step takes constant time.

mod pooled;
mod tracer;

use std::sync::Arc;

use infralint_scan::Location;
use infralint_syntax::Name;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use self::tracer::Tracer;
use crate::pool::Standing;
use crate::{Data, Value, limits};

/// A place that a value was written at or passed through.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hop {
    /// What stands there.
    pub kind: HopKind,
    /// Where it is.
    pub location: Location,
}

/// The kinds of place on a value's way.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum HopKind {
    /// It was written here.
    Literal,
    /// An input variable.
    Variable(Name),
    /// The default of an input variable.
    Default(Name),
    /// An assignment in a var-file.
    VarFile(Name),
    /// An argument of a module call.
    Argument(Name),
    /// A local value.
    Local(Name),
    /// An output of a module.
    Output(Name),
    /// An argument of a resource.
    Attribute(Name),
}

/// The history of a value.
#[derive(Clone, Default)]
pub struct Origin(Option<Arc<Node>>);

#[derive(Clone)]
pub(crate) struct Node {
    link: Link,
    /// One bit for each literal that flowed in. Many literals have the same one.
    literal_bits: u64,
    standing: Standing,
    depth: u16,
    /// How far the best trail from here goes.
    reach: u32,
}

#[derive(Clone)]
enum Link {
    Literal(Location, Data),
    Hop(Hop, Origin),
    /// Computed from all of these.
    Combined(Box<[Origin]>),
    /// Computed from these two, as most values are. They need no memory of their own.
    Paired([Origin; 2]),
    /// Taken out of a collection: the collection's history, then the element's from before it went in.
    Element([Origin; 2]),
    /// The history of a value, then of the condition or key that chose it.
    Selected([Origin; 2]),
    /// The history of a masked document, with the value that it was encoded from and its text.
    Encoded(Origin, Box<(Value, Arc<str>)>),
}

/// A trail through a variable outranks any that only passes locals.
const VARIABLE_REACH: u32 = 64;

/// Most histories have fewer nodes.
const USUAL_NODES: usize = 28;

impl Origin {
    /// One path from the use back to where the value was written, nearest first. Where several values were combined,
    /// it follows the one that came furthest.
    pub fn trail(&self) -> Vec<Hop> {
        let mut trail = Vec::new();
        let mut pending = vec![self];
        while let Some(origin) = pending.pop().filter(|_| trail.len() < limits::ORIGIN_DEPTH) {
            let Some(node) = origin.0.as_deref().filter(|node| node.reach > 0) else { continue };
            trail.extend(node.hop());
            match &node.link {
                link @ (Link::Combined(_) | Link::Paired(_)) => {
                    pending.extend(link.parents().iter().rev().max_by_key(|part| part.reach()));
                }
                link => pending.extend(link.sources().iter().rev()),
            }
        }
        trail
    }

    /// Every hop and literal that the value's data came through, once each.
    pub fn hops(&self) -> Vec<Hop> {
        distinct_hops(walk(vec![self], Link::sources))
    }

    /// The hops of the conditions and keys that chose the value, leaving out those among [`Origin::hops`].
    pub fn selectors(&self) -> Vec<Hop> {
        let carried = walk(vec![self], Link::sources);
        let selectors = carried.iter().filter_map(|node| match &node.link {
            Link::Selected([_, selector]) => Some(selector),
            _ => None,
        });
        let mut hops = distinct_hops(walk(selectors.collect(), Link::parents));
        let own: FxHashSet<Hop> = carried.into_iter().filter_map(Node::hop).collect();
        hops.retain(|hop| !own.contains(hop));
        hops
    }

    /// Each literal that flowed in, with its own value. These carry no marks: show one only if the value that it
    /// flowed into may be shown.
    pub fn writers(&self) -> Vec<(Location, Value)> {
        let mut seen = FxHashSet::default();
        let literals = walk(vec![self], Link::sources).into_iter().filter_map(|node| match &node.link {
            Link::Literal(location, data) if seen.insert(location) => Some((location.clone(), data.clone().into())),
            _ => None,
        });
        literals.collect()
    }

    pub(crate) fn is_recorded(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn literal(location: Location, data: Data) -> Self {
        Self::new(Link::Literal(location, data), 1)
    }

    pub(crate) fn through(self, hop: Hop) -> Self {
        let step = if matches!(hop.kind, HopKind::Variable(_)) { VARIABLE_REACH } else { 1 };
        let reach = self.reach().saturating_add(step);
        Self::new(Link::Hop(hop, self), reach)
    }

    pub(crate) fn combined(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = parts.into_iter().filter(Self::is_recorded);
        let Some(first) = parts.next() else { return Self::default() };
        let Some(second) = parts.next() else { return first };
        let link = match parts.next() {
            None => Link::Paired([first, second]),
            Some(third) => Link::Combined([first, second, third].into_iter().chain(parts).collect()),
        };
        let reach = link.parents().iter().map(Self::reach).max().unwrap_or_default();
        Self::new(link, reach)
    }

    pub(crate) fn inside(self, collection: &Self) -> Self {
        match (&self.0, &collection.0) {
            (_, None) => self,
            (None, _) => collection.clone(),
            _ => {
                let reach = self.reach().saturating_add(collection.reach());
                Self::new(Link::Element([collection.clone(), self]), reach)
            }
        }
    }

    pub(crate) fn selected_by(self, selector: &Self) -> Self {
        if selector.0.is_none() {
            return self;
        }
        let reach = self.reach();
        Self::new(Link::Selected([self, selector.clone()]), reach)
    }

    pub(crate) fn encoding(&self, source: Value, text: Arc<str>) -> Self {
        Self::new(Link::Encoded(self.clone(), Box::new((source, text))), self.reach())
    }

    /// The value that was encoded as `text`, if the text has only been passed on since.
    pub(crate) fn encoded_as(&self, text: &str) -> Option<&Value> {
        match &self.0.as_ref()?.link {
            Link::Encoded(_, encoded) => (*encoded.1 == *text).then_some(&encoded.0),
            Link::Hop(_, from) | Link::Element([_, from]) | Link::Selected([from, _]) => from.encoded_as(text),
            Link::Literal(..) | Link::Combined(_) | Link::Paired(_) => None,
        }
    }

    /// A history that has grown too long is forgotten, which keeps dropping it from exhausting the stack.
    fn new(link: Link, reach: u32) -> Self {
        let parents = link.parents().iter().filter_map(|parent| parent.0.as_deref());
        let depth = 1 + parents.map(|parent| parent.depth).max().unwrap_or_default();
        let literal_bits = match &link {
            Link::Literal(location, _) => tracer::bit_of(location),
            link => link.sources().iter().flat_map(|source| &source.0).fold(0, |bits, node| bits | node.literal_bits),
        };
        let node = Node { link, literal_bits, standing: Standing::Fresh, depth, reach };
        Self((usize::from(depth) <= limits::ORIGIN_DEPTH).then(|| Arc::new(node)))
    }

    fn reach(&self) -> u32 {
        self.0.as_ref().map_or(0, |node| node.reach)
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.trail()).finish()
    }
}

impl Node {
    fn hop(&self) -> Option<Hop> {
        match &self.link {
            Link::Literal(location, _) => Some(Hop { kind: HopKind::Literal, location: location.clone() }),
            Link::Hop(hop, _) => Some(hop.clone()),
            _ => None,
        }
    }
}

impl Link {
    fn parents(&self) -> &[Origin] {
        match self {
            Self::Literal(..) => &[],
            Self::Hop(_, from) | Self::Encoded(from, _) => std::slice::from_ref(from),
            Self::Combined(parts) => parts,
            Self::Paired(pair) | Self::Element(pair) | Self::Selected(pair) => pair,
        }
    }

    /// The parents that gave data.
    fn sources(&self) -> &[Origin] {
        match self {
            Self::Selected([value, _]) => std::slice::from_ref(value),
            _ => self.parents(),
        }
    }
}

/// Each node that `follow` leads to from `pending`, once, depth first.
fn walk(mut pending: Vec<&Origin>, follow: fn(&Link) -> &[Origin]) -> Vec<&Node> {
    let mut seen = FxHashSet::with_capacity_and_hasher(USUAL_NODES, FxBuildHasher);
    let mut nodes = Vec::with_capacity(USUAL_NODES);
    pending.reverse();
    while let Some(origin) = pending.pop() {
        let Some(node) = origin.0.as_ref().filter(|node| seen.insert(Arc::as_ptr(node))) else { continue };
        nodes.push(&**node);
        pending.extend(follow(&node.link).iter().rev());
    }
    nodes
}

fn distinct_hops(nodes: Vec<&Node>) -> Vec<Hop> {
    let mut seen = FxHashSet::default();
    nodes.into_iter().filter_map(Node::hop).filter(|hop| seen.insert(hop.clone())).collect()
}
