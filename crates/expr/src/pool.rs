//! Keeping one copy of what many values have in common.
//!
//! The environments of a root, and the calls of a module, evaluate mostly to the same values with the same histories.
//! A value that is to be kept goes through a pool, which swaps each part for an identical one that it has met. Parts
//! are done from the inside out, so that two collections are identical if their elements lie at the same addresses.
//! Nothing but memory and time can tell a pooled value from the original.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use infralint_secret::{Texts, unless_harmless};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::origin::Node;
use crate::{Mapping, Sequence, Unknown, Value};

/// How much of each end of a text goes into its digest.
const HASHED_END: usize = 256;

/// The parts of the values that have been shared so far.
#[derive(Default)]
pub struct Pool {
    /// Each with the secrets inside it, unless it gives no sign of any.
    texts: FxHashMap<u64, (Arc<str>, Option<Box<Texts>>)>,
    pub(crate) origins: Shelf<Node>,
    pub(crate) sequences: Shelf<Sequence>,
    pub(crate) mappings: Shelf<Mapping>,
    pub(crate) unknowns: Shelf<Unknown>,
}

/// The parts of one type.
pub(crate) struct Shelf<T> {
    /// A part takes the place of another with its digest, so no input can make a search long.
    by_digest: FxHashMap<u64, Arc<T>>,
    /// By address, the parts that other values still hold, each with the pool's copy. They are kept alive so that
    /// their addresses are not used again.
    copies: FxHashMap<usize, [Arc<T>; 2]>,
}

/// What a pool has found out about a part.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It has been through no pool.
    Fresh,
    Pooled,
    /// It is pooled, and no text in it gives any sign of a secret.
    Harmless,
}

/// A part of a value that lies behind an `Arc`.
pub(crate) trait Pooled: Clone {
    fn shelf(pool: &mut Pool) -> &mut Shelf<Self>;

    fn standing(&self) -> Standing;

    /// Shares all that it holds, hashes the result, and sets its standing.
    fn share_parts(&mut self, pool: &mut Pool, hasher: &mut impl Hasher);

    /// Whether either can stand for the other, once the parts of both are shared.
    fn is_identical(&self, other: &Self) -> bool;
}

impl Pool {
    /// The same value, with the same marks and history, made of the pool's parts.
    pub fn shared(&mut self, mut value: Value) -> Value {
        self.share(&mut value);
        value
    }

    /// Lets go of the originals of the values shared so far. Call it when their evaluation is over.
    pub fn forget_originals(&mut self) {
        self.origins.copies.clear();
        self.sequences.copies.clear();
        self.mappings.copies.clear();
        self.unknowns.copies.clear();
    }

    /// About how many parts it holds.
    pub fn size(&self) -> usize {
        self.origins.by_digest.len()
    }

    pub(crate) fn share_node<T: Pooled>(&mut self, part: &mut Arc<T>) {
        if part.standing() != Standing::Fresh {
            return;
        }
        let address = Arc::as_ptr(part).addr();
        let original = (Arc::strong_count(part) > 1).then(|| Arc::clone(part));
        if let Some([_, copy]) = original.as_ref().and_then(|_| T::shelf(self).copies.get(&address)) {
            *part = Arc::clone(copy);
            return;
        }

        let mut hasher = FxHasher::default();
        Arc::make_mut(part).share_parts(self, &mut hasher);
        let shelf = T::shelf(self);
        match shelf.by_digest.entry(hasher.finish()) {
            Entry::Occupied(known) if known.get().is_identical(part) => *part = Arc::clone(known.get()),
            entry => _ = entry.insert_entry(Arc::clone(part)),
        }
        shelf.copies.extend(original.map(|original| (address, [original, Arc::clone(part)])));
    }

    /// Makes `text` the pool's copy, and says whether it gives no sign of a secret.
    pub(crate) fn share_text(&mut self, text: &mut Arc<str>) -> bool {
        match self.texts.entry(digest(text)) {
            Entry::Occupied(known) if Arc::ptr_eq(&known.get().0, text) => known.get().1.is_none(),
            Entry::Occupied(known) if known.get().0 == *text => {
                *text = Arc::clone(&known.get().0);
                known.get().1.is_none()
            }
            entry => entry.insert_entry((Arc::clone(text), unless_harmless(text).map(Box::new))).get().1.is_none(),
        }
    }

    /// Adds the secrets inside a text. One that the pool has met is not searched again.
    pub(crate) fn add_secrets_inside(&self, text: &str, texts: &mut Texts) {
        match self.texts.get(&digest(text)).filter(|(known, _)| std::ptr::eq(&**known, text)) {
            Some((_, inside)) => inside.iter().for_each(|inside| texts.merge(inside)),
            None => texts.add_from(text),
        }
    }
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { by_digest: FxHashMap::default(), copies: FxHashMap::default() }
    }
}

/// A digest of a text that takes no longer for a long one.
pub(crate) fn digest(text: &str) -> u64 {
    let (start, rest) = text.as_bytes().split_at(text.len().min(HASHED_END));
    FxBuildHasher.hash_one((start, &rest[rest.len().saturating_sub(HASHED_END)..], text.len()))
}

#[cfg(test)]
mod tests {
    use infralint_scan::{RepoPath, SourceFile};

    use super::*;
    use crate::constant;

    /// Evaluates an expression anew on each call.
    fn evaluator(text: &str) -> impl Fn() -> Value {
        let (file, expr) = (SourceFile::new(RepoPath::new("main.tf"), text), infralint_syntax::parse_expression(text));
        move || constant(expr.as_ref().unwrap(), &file).unwrap()
    }

    #[test]
    fn equal_evaluations_end_as_one_copy() {
        let evaluate = evaluator(r#"{ a = [1, 0.5, [], "x-${var.a}"], b = jsonencode({ password = upper("b") }) }"#);
        let mut pool = Pool::default();
        let (first, second) = (pool.shared(evaluate()), pool.shared(evaluate()));
        assert!(first.is_identical(&second) && !evaluate().is_identical(&evaluate()));
    }

    #[test]
    fn types_marks_and_histories_are_kept() {
        let all = evaluator(
            r#"[["a"], ["a"], tolist(["a"]), toset(["a"]), [sensitive("a")], keys({}), tolist(keys({})), [0 * 1],
                [tostring(null)], [null], [var.a], [tostring(var.a)], { a = var.a }, tomap({ a = var.a })]"#,
        )();
        let describe = |value: &Value| format!("{value} {} {:?}", value.ty(), value.deep_origin().hops());
        let mut pool = Pool::default();
        for value in all.items() {
            assert_eq!(describe(&pool.shared(value.clone())), describe(&value));
        }
    }

    #[test]
    fn a_secret_is_found_in_a_text_whether_or_not_the_pool_has_met_it() {
        let (mut pool, evaluate) = (Pool::default(), evaluator(r#"["mysql --password Wq7xLm1z9 ${"db"}", "orders"]"#));
        for value in [pool.shared(evaluate()), evaluate()] {
            let known = infralint_secret::Known::new(&crate::secret_texts([("", &value)], &pool));
            assert_eq!(known.hide("orders Wq7xLm1z9"), "orders ***");
        }
    }

    #[test]
    fn a_collection_is_harmless_only_if_all_of_its_texts_are() {
        let is_harmless = |text| Pool::default().shared(evaluator(text)()).is_harmless();
        assert!(is_harmless(r#"{ a = ["orders", "x-${var.a}"] }"#));
        for text in [r#"{ a = [["password=abc ${var.a}"]] }"#, r#"["--token", "abc"]"#, r#"{ key = "Wq7xLm1z9" }"#] {
            assert!(!is_harmless(text), "{text}");
        }
        assert!(!is_harmless(r#"[join(var.a, [{ password = "abc" }.password])]"#));
    }
}
