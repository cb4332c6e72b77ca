//! Applying the policy of `infralint_secret` to values: marking the secret ones, and listing their texts.

use std::sync::Arc;

use infralint_secret::{
    Texts, is_likely_secret, is_password_name, is_secret_label, is_secret_name, is_secret_option, secrets_in,
};
use infralint_syntax::Name;
use rustc_hash::FxHashSet;

use crate::value::Marks;
use crate::{Data, Pool, Term, Value};

/// A larger value is searched only once, however often it is shared. A smaller one is not worth remembering.
const LARGE: usize = 96;

/// No longer text is a key that only its name hints at.
const LONGEST_KEY: usize = 1024;

impl Value {
    /// The same value, masked if the argument, variable or key that holds it has a secret's name.
    pub fn kept_under(self, name: &str) -> Self {
        if is_secret_name(name) { self.mask_text() } else { self }
    }

    /// Whether anything in it is masked, or any text that it is certain to hold assigns a secret or has credentials.
    pub fn may_hold_secret(&self) -> bool {
        let assigns = |text: &str| !secrets_in(text).is_empty();
        let parts = || self.children().chain(self.carried());
        !self.is_harmless()
            && (self.has_masked() || self.as_str().is_some_and(assigns) || parts().any(Self::may_hold_secret))
    }

    /// The same value with its strings and unknowns masked. Flags, numbers and nulls give nothing away.
    pub fn mask_text(&self) -> Self {
        self.map_leaves(&mut |leaf| {
            if leaf.as_str().is_some() || leaf.as_unknown().is_some() { leaf.mark_secret() } else { leaf }
        })
    }
}

/// An object in which strings are marked secret under a secret's name, or as the `value` beside such a `name`.
pub fn object_hiding_secrets(mut entries: Vec<(Name, Value)>) -> Value {
    let names_secret = secret_label(&entries).is_some();
    for (key, value) in &mut entries {
        if holds_text(value) && (is_secret_name(key) || names_secret && is_value(key)) {
            *value = value.mark_secret();
        } else if value.len().is_some() && is_password_name(key) && value.children().all(holds_text) {
            // Only passwords count here: a collection that is called `secret` mostly says where to find one.
            *value = value.mask_text();
        }
    }
    Value::object(entries)
}

/// The texts of the secrets in these named values: those that are masked, and those inside or like other text. It
/// is quickest with the `pool` that the values went through.
pub fn secret_texts<'a>(values: impl IntoIterator<Item = (&'a str, &'a Value)>, pool: &Pool) -> Texts {
    let mut search = Search { pool, texts: Texts::default(), seen: FxHashSet::default() };
    values.into_iter().for_each(|(name, value)| search.visit(name, value, Marks::NONE));
    search.texts
}

struct Search<'a> {
    pool: &'a Pool,
    texts: Texts,
    seen: FxHashSet<(*const (), bool)>,
}

impl Search<'_> {
    /// `outer` holds the marks of the collections around the value.
    fn visit(&mut self, name: &str, value: &Value, outer: Marks) {
        if outer == Marks::NONE && value.is_harmless() {
            return;
        }
        let marks = outer | value.marks();
        let identity = match value.data() {
            Data::String(text) => Arc::as_ptr(text).cast(),
            Data::Sequence(sequence) => Arc::as_ptr(sequence).cast(),
            Data::Mapping(mapping) => Arc::as_ptr(mapping).cast(),
            Data::Unknown(unknown) => Arc::as_ptr(unknown).cast(),
            _ => return,
        };
        let is_telling =
            |text: &&str| marks != Marks::NONE || text.len() <= LONGEST_KEY && is_likely_secret(name, text);
        if let Some(text) = value.as_str().filter(is_telling) {
            self.texts.add(name, text, false);
        }
        // The keys in a map of secrets say whose they are.
        let is_map_of_secrets =
            ["api_keys", "passwords", "secret", "secrets", "tokens"].iter().any(|ending| name.ends_with(ending));
        if value.size() > LARGE && !self.seen.insert((identity, is_map_of_secrets || marks != Marks::NONE)) {
            return;
        }
        if let Some(text) = value.as_str() {
            self.pool.add_secrets_inside(text, &mut self.texts);
        } else if let Some(unknown) = value.as_unknown() {
            // An unknown is masked if any of its parts is, and those keep their own marks.
            unknown.term().operands().iter().for_each(|operand| self.visit("", operand, Marks::NONE));
        } else {
            value.raw_items().iter().for_each(|item| self.visit(name, item, marks));
            for pair in value.raw_items().windows(2) {
                if let Some((option, text)) = pair[0].as_str().filter(|it| is_secret_option(it)).zip(pair[1].as_str()) {
                    self.texts.add(option, text, false);
                }
            }
            for (key, entry) in value.raw_entries() {
                let label = is_value(key).then(|| secret_label(value.raw_entries())).flatten();
                self.visit(label.unwrap_or(if is_map_of_secrets { name } else { key }), entry, marks);
            }
        }
    }
}

/// What the `name` among these entries says, if that is a secret's name.
fn secret_label(entries: &[(Name, Value)]) -> Option<&str> {
    let is_label = |key: &str| ["name", "key", "header_name"].iter().any(|label| key.eq_ignore_ascii_case(label));
    let mut labels = entries.iter().filter(|(key, _)| is_label(key)).filter_map(|(_, label)| label.as_str());
    labels.find(|label| is_secret_label(label))
}

fn is_value(key: &str) -> bool {
    key.eq_ignore_ascii_case("value") || key == "header_value"
}

fn holds_text(value: &Value) -> bool {
    match value.data() {
        Data::String(text) => !text.is_empty(),
        Data::Unknown(unknown) => matches!(unknown.term(), Term::Template(_) | Term::Apply(..)),
        _ => false,
    }
}
