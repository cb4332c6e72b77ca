//! How a [`Pool`] tells the nodes of histories apart.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Link, Node, Origin};
use crate::pool::{Pool, Pooled, Shelf, Standing};

impl Origin {
    /// Makes it the pool's copy of the same history.
    pub(crate) fn share(&mut self, pool: &mut Pool) {
        self.0.iter_mut().for_each(|node| pool.share_node(node));
    }

    /// Where its latest node lies in memory. Pooled histories are the same if this is.
    pub(crate) fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Arc::as_ptr(node).addr())
    }
}

impl Pooled for Node {
    fn shelf(pool: &mut Pool) -> &mut Shelf<Self> {
        &mut pool.origins
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn share_parts(&mut self, pool: &mut Pool, hasher: &mut impl Hasher) {
        let (location, parents) = match &mut self.link {
            // A place nearly always holds the same data, so that adds nothing to the digest.
            Link::Literal(location, _) => (Some(location), &mut [][..]),
            Link::Hop(hop, from) => (Some(&mut hop.location), std::slice::from_mut(from)),
            Link::Encoded(from, encoded) => {
                pool.share(&mut encoded.0);
                (None, std::slice::from_mut(from))
            }
            Link::Combined(parts) => (None, &mut **parts),
            Link::Paired(pair) | Link::Element(pair) | Link::Selected(pair) => (None, &mut pair[..]),
        };
        location.map(|it| (Arc::as_ptr(&it.file), it.range)).hash(hasher);
        for parent in parents {
            parent.share(pool);
            parent.address().hash(hasher);
        }
        std::mem::discriminant(&self.link).hash(hasher);
        self.standing = Standing::Pooled;
    }

    fn is_identical(&self, other: &Self) -> bool {
        let is_one = |ours: &infralint_scan::Location, theirs: &infralint_scan::Location| {
            Arc::ptr_eq(&ours.file, &theirs.file) && ours.range == theirs.range
        };
        let links_agree = match (&self.link, &other.link) {
            (Link::Literal(at, data), Link::Literal(other_at, other)) => {
                is_one(at, other_at) && data.is_identical(other)
            }
            (Link::Hop(ours, _), Link::Hop(theirs, _)) => {
                is_one(&ours.location, &theirs.location) && ours.kind == theirs.kind
            }
            (Link::Encoded(_, ours), Link::Encoded(_, theirs)) => ours.0.is_identical(&theirs.0) && ours.1 == theirs.1,
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        };
        links_agree
            && self.link.parents().iter().map(Origin::address).eq(other.link.parents().iter().map(Origin::address))
    }
}
