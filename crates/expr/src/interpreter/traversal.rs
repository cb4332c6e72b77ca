//! References, attributes, indexes and splats.

use infralint_scan::Range;
use infralint_syntax::{Expr, ExprKind, Name, Step};

use super::Interpreter;
use crate::types::unify_values;
use crate::value::SequenceKind;
use crate::{Data, Error, Symbol, Term, Type, Value, operations};

impl Interpreter<'_> {
    pub(super) fn traversal(&mut self, base: &Expr, steps: &[Step], range: Range) -> Result<Value, Error> {
        if let ExprKind::Variable(root) = &base.kind {
            return self.reference(root, steps, range);
        }
        let base = self.evaluate(base)?;
        self.follow(base, steps, range)
    }

    pub(super) fn reference(&mut self, root: &Name, steps: &[Step], range: Range) -> Result<Value, Error> {
        let (value, taken) = match self.bindings.iter().rfind(|(name, _)| name == root) {
            Some((_, value)) => (value.clone(), 0),
            None => self.scope.resolve(root, steps, &self.file.at(range))?,
        };
        self.follow(value, steps.get(taken..).unwrap_or_default(), range)
    }

    fn follow(&mut self, mut value: Value, steps: &[Step], range: Range) -> Result<Value, Error> {
        for step in steps {
            value = match step {
                Step::Attribute(name) => {
                    self.might_fail |= !surely_has(&value, name);
                    self.place(operations::attribute(&value, name), range)?
                }
                Step::Index(key) => {
                    let key = self.evaluate(key)?;
                    if key.as_unknown().is_some() {
                        self.charge(value.size() / crate::limits::ELEMENT_SIZE, range)?;
                    }
                    self.might_fail |= !key.to_text().is_some_and(|name| surely_has(&value, &name));
                    self.place(operations::index(&value, &key), range)?
                }
                Step::Splat(steps) => self.splat(&value, steps, range)?,
            };
        }
        Ok(value)
    }

    fn splat(&mut self, source: &Value, steps: &[Step], range: Range) -> Result<Value, Error> {
        match source.data() {
            Data::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                Err(self.error(range, "a null list, set or tuple cannot be splatted"))
            }
            Data::Null(_) => Ok(Value::tuple([]).taken_from(source)),
            Data::Unknown(_) if !source.is_open_object() => {
                let each = self.symbolically(source, |this, _, element| this.follow(element, steps, range))?;
                Ok(Value::applied("for", [source.clone(), each]).not_null())
            }
            Data::Sequence(sequence) => {
                self.charge(sequence.items.len() * (steps.len() + 1) * crate::limits::NODE_WORK / 4, range)?;
                let items =
                    source.items().map(|item| self.follow(item, steps, range)).collect::<Result<Vec<_>, _>>()?;
                let list = match &sequence.kind {
                    SequenceKind::Tuple => None,
                    SequenceKind::List(element) | SequenceKind::Set(element) if items.is_empty() => {
                        Some((type_after(element, steps), Vec::new()))
                    }
                    _ => unify_values(&items),
                };
                let result = list.map_or_else(|| Value::tuple(items), |(element, items)| Value::list(element, items));
                Ok(result.marked(source.marks()))
            }
            _ => Ok(Value::tuple([self.follow(source.clone(), steps, range)?]).marked(source.marks())),
        }
    }
}

/// Whether looking `name` up in `value` cannot fail later. A resource has every attribute that is asked of it, or
/// Terraform would refuse the configuration even under `try`.
fn surely_has(value: &Value, name: &str) -> bool {
    value.as_unknown().is_none_or(|unknown| {
        matches!(unknown.term(), Term::Symbol(Symbol::Instance(_))) && !name.starts_with(char::is_numeric)
            || value.raw_get(name).is_some()
    })
}

fn type_after(element: &Type, steps: &[Step]) -> Type {
    steps.iter().fold(element.clone(), |ty, step| match step {
        Step::Attribute(name) => ty.attribute(name),
        _ => Type::Unknown,
    })
}
