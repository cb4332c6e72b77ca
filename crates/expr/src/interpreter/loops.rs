//! `for` expressions, and the iteration that templates share with them.

use std::collections::BTreeMap;

use infralint_scan::Range;
use infralint_syntax::{Expr, For, Name};

use super::Interpreter;
use crate::error::check_size;
use crate::secret::object_hiding_secrets;
use crate::value::Marks;
use crate::{Error, Term, Type, Value};

/// The names that a loop gives to each key and element.
pub(super) type LoopNames<'a> = (Option<&'a Name>, &'a Name);

/// What one turn of a `for` expression gives.
struct Turn {
    condition: Option<Value>,
    key: Option<Value>,
    value: Value,
}

impl Interpreter<'_> {
    pub(super) fn for_expression(&mut self, repetition: &For) -> Result<Value, Error> {
        let names = (repetition.key_name.as_ref(), &repetition.value_name);
        let collection = self.collection(&repetition.collection)?;
        if collection.as_unknown().is_some() {
            let each = self.symbolically(&collection, |this, key, element| {
                let turn = this.bound(names, key, element, |this| this.turn(repetition))?;
                Ok(turn.map_or_else(Value::null, Turn::into_value))
            })?;
            return Ok(Value::applied(term_name(repetition), [collection, each]).not_null());
        }
        let mut turns = Vec::new();
        let mut size = 0;
        self.each(&collection, names, |this| {
            let Some(turn) = this.turn(repetition)? else { return Ok(()) };
            size += turn.value.size();
            turns.push(turn);
            this.place(check_size(size), repetition.value.range)
        })?;
        let marks = turns.iter().fold(collection.marks(), |marks, turn| marks | turn.marks());
        let result = match &repetition.key {
            _ if !turns.iter().all(Turn::is_decided) => undecided(repetition, turns),
            None => Value::tuple(turns.into_iter().map(|turn| turn.value)),
            Some(key) => self.gather(turns, repetition.groups, key.range)?,
        };
        Ok(result.marked(marks))
    }

    /// Something to iterate over: a collection or an unknown.
    pub(super) fn collection(&mut self, expr: &Expr) -> Result<Value, Error> {
        let collection = self.evaluate(expr)?;
        if collection.len().is_none() && collection.as_unknown().is_none() {
            return Err(self.error(expr.range, format!("{} cannot be iterated over", collection.kind())));
        }
        Ok(collection)
    }

    /// Runs `body` for each element of a known collection.
    pub(super) fn each(
        &mut self,
        collection: &Value,
        names: LoopNames,
        mut body: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for (index, item) in collection.items().enumerate() {
            let key = if collection.is_set() { item.clone() } else { Value::from(index as u64) };
            self.bound(names, key, item, &mut body)?;
        }
        for (key, value) in collection.entries() {
            self.bound(names, Value::from(key).taken_from(collection), value, &mut body)?;
        }
        Ok(())
    }

    /// Runs `body` once, on a key and an element that stand for all those of an unknown collection. They are named
    /// by how deeply the loop is nested, so the names in the source do not matter.
    pub(super) fn symbolically(
        &mut self,
        collection: &Value,
        body: impl FnOnce(&mut Self, Value, Value) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let [key, element] = ["for_key", "for_value"].map(|name| {
            Value::from_term(Term::Apply(name.into(), [self.symbolic_depth.into()].into())).taken_from(collection)
        });
        let element = element.typed(collection.ty().element().cloned().unwrap_or(Type::Unknown));
        self.might_fail = true;
        self.symbolic_depth += 1;
        let result = self.tentatively(|this| body(this, key, element));
        self.symbolic_depth -= 1;
        result
    }

    pub(super) fn bound<T>(
        &mut self,
        names: LoopNames,
        key: Value,
        value: Value,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bindings.len();
        self.bindings.extend(names.0.map(|name| (name.clone(), key)));
        self.bindings.push((names.1.clone(), value));
        let result = body(self);
        self.bindings.truncate(outer);
        result
    }

    /// One turn, unless the condition rules it out.
    fn turn(&mut self, repetition: &For) -> Result<Option<Turn>, Error> {
        let condition = repetition.condition.as_ref().map(|condition| self.condition(condition)).transpose()?;
        let holds = condition.as_ref().map_or(Some(true), Value::as_bool);
        let mut part = |run: &dyn Fn(&mut Self) -> Result<Value, Error>| match holds {
            Some(_) => run(self),
            None => self.tentatively(run),
        };
        if holds == Some(false) {
            return Ok(None);
        }
        let key = repetition.key.as_ref().map(|key| part(&|this| this.key(key))).transpose()?;
        let value = part(&|this| this.evaluate(&repetition.value))?;
        self.might_fail |= key.as_ref().is_some_and(|key| key.as_unknown().is_some());
        Ok(Some(Turn { condition, key, value }))
    }

    fn gather(&self, turns: Vec<Turn>, groups: bool, range: Range) -> Result<Value, Error> {
        let mut gathered: BTreeMap<Name, Vec<Value>> = BTreeMap::new();
        for Turn { key, value, .. } in turns {
            let Some((name, key)) = key.and_then(|key| Some((key.to_text()?, key))) else { continue };
            let group = gathered.entry(name).or_default();
            if !groups && !group.is_empty() {
                return Err(self.error(range, format!("two elements give the key {key}")));
            }
            group.push(value);
        }
        let entry =
            |(key, mut group): (Name, Vec<Value>)| (key, if groups { Value::tuple(group) } else { group.remove(0) });
        Ok(object_hiding_secrets(gathered.into_iter().map(entry).collect()))
    }
}

impl Turn {
    fn is_decided(&self) -> bool {
        self.condition.iter().chain(&self.key).all(Value::is_wholly_known)
    }

    fn marks(&self) -> Marks {
        self.condition.iter().chain(&self.key).fold(Marks::NONE, |marks, part| marks | part.marks())
    }

    /// The turn as an operand of a term.
    fn into_value(self) -> Value {
        let result = match self.key {
            Some(key) => Value::tuple([key, self.value]),
            None => self.value,
        };
        match self.condition.filter(|condition| !condition.is_wholly_known()) {
            Some(condition) => {
                Value::chosen_among("when", vec![condition.clone(), result], 1..2).selected_by(&condition)
            }
            None => result,
        }
    }
}

/// The result when some key or condition is unknown. No other turn can override a known key, so its entry is known.
fn undecided(repetition: &For, turns: Vec<Turn>) -> Value {
    let decided = turns.iter().filter(|turn| turn.is_decided());
    let known: Vec<_> = decided.filter_map(|turn| Some((turn.key.as_ref()?.to_text()?, turn.value.clone()))).collect();
    let result = Value::applied(term_name(repetition), [Value::tuple(turns.into_iter().map(Turn::into_value))]);
    if repetition.key.is_none() || repetition.groups {
        result.not_null()
    } else {
        result.with_known(object_hiding_secrets(known))
    }
}

fn term_name(repetition: &For) -> &'static str {
    match repetition.key {
        None => "for",
        Some(_) if repetition.groups => "for_groups",
        Some(_) => "for_entries",
    }
}
