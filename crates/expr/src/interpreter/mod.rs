//! Evaluating expressions.

mod calls;
mod loops;
mod operators;
mod rendering;
mod templates;
mod traversal;

use std::sync::{Arc, LazyLock};

use infralint_scan::{Location, Range, SourceFile};
use infralint_syntax::{Expr, ExprKind, Name, Step};

use crate::error::{Fault, Outcome};
use crate::secret::object_hiding_secrets;
use crate::value::Marks;
use crate::{Budget, Error, Files, Number, Pool, Symbol, Type, Value, limits, operations};

/// What the names in an expression mean.
pub trait Scope {
    /// The value of `root` and of as many leading `steps` as the scope took: 1 for `var.x`, 2 for `data.t.n`.
    fn resolve(&self, root: &Name, steps: &[Step], at: &Location) -> Result<(Value, usize), Error>;

    /// The result of a function of the scope's own, which outranks a built-in one.
    fn call(&self, _name: &str, _arguments: &[Value], _at: &Location) -> Option<Result<Value, Error>> {
        None
    }

    /// What the file functions read. Without it they give unknown.
    fn files(&self) -> Option<&Files> {
        None
    }

    /// What limits the work of all expressions in this scope together.
    fn budget(&self) -> Option<&Budget> {
        None
    }

    /// Whether a tool fills in the code's ERB tags before Terraform reads it, so that each stands for unknown text.
    fn fills_erb(&self) -> bool {
        false
    }
}

/// The value of `expr`, which stands in `file`.
pub fn evaluate(expr: &Expr, file: &Arc<SourceFile>, scope: &dyn Scope) -> Result<Value, Error> {
    Interpreter::new(file, scope).evaluate(expr)
}

/// The value of `expr` when every reference is unknown. `var.x` is the input `x`; any other name is external.
pub fn constant(expr: &Expr, file: &Arc<SourceFile>) -> Result<Value, Error> {
    evaluate(expr, file, &Unresolved)
}

/// Like [`constant`], for a file whose ERB tags a tool fills in.
pub fn constant_with_erb(expr: &Expr, file: &Arc<SourceFile>) -> Result<Value, Error> {
    Interpreter { fills_erb: true, ..Interpreter::new(file, &Unresolved) }.evaluate(expr)
}

struct Unresolved;

impl Scope for Unresolved {
    fn resolve(&self, root: &Name, steps: &[Step], _: &Location) -> Result<(Value, usize), Error> {
        Ok(match steps.first() {
            Some(Step::Attribute(name)) if &**root == "var" => (Value::unknown(Symbol::Input(name.clone())), 1),
            _ => (Value::unknown(Symbol::External(root.clone())), 0),
        })
    }
}

/// The stack that functions and walks over values may need, and how much to add when less is left.
const STACK_RESERVE: usize = 512 << 10;
const STACK_SEGMENT: usize = 4 << 20;

/// Every `[]` and `{}` is one of these, so that a pool takes the literal for the same on each evaluation.
static EMPTY_TUPLE: LazyLock<Value> = LazyLock::new(|| Pool::default().shared(Value::tuple([])));
static EMPTY_OBJECT: LazyLock<Value> = LazyLock::new(|| Pool::default().shared(Value::object([])));

struct Interpreter<'a> {
    file: &'a Arc<SourceFile>,
    scope: &'a dyn Scope,
    /// The names that `for` has bound, innermost last.
    bindings: Vec<(Name, Value)>,
    work: usize,
    budget: Option<&'a Budget>,
    fills_erb: bool,
    /// Whether something unknown was used in a way that could yet fail, which `try` and `can` must not overlook.
    might_fail: bool,
    /// How many loops over unknown collections enclose the current expression.
    symbolic_depth: u64,
    template_depth: usize,
}

impl<'a> Interpreter<'a> {
    fn new(file: &'a Arc<SourceFile>, scope: &'a dyn Scope) -> Self {
        Self {
            file,
            scope,
            bindings: Vec::new(),
            work: 0,
            budget: scope.budget(),
            fills_erb: scope.fills_erb(),
            might_fail: false,
            symbolic_depth: 0,
            template_depth: 0,
        }
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value, Error> {
        self.charge(limits::NODE_WORK, expr.range)?;
        let literal = match &expr.kind {
            ExprKind::Null => Value::null(),
            ExprKind::Bool(truth) => (*truth).into(),
            ExprKind::Number(text) => self.place(Number::parse(text), expr.range)?.into(),
            ExprKind::String(text) if self.fills_erb => return self.literal_text(text, expr.range),
            ExprKind::String(text) => text.clone().into(),
            ExprKind::Tuple(items) if items.is_empty() => EMPTY_TUPLE.clone(),
            ExprKind::Object(entries) if entries.is_empty() => EMPTY_OBJECT.clone(),
            _ => {
                let value = stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || self.compound(expr))?;
                self.place(value.check_limits(), expr.range)?;
                return Ok(value);
            }
        };
        Ok(literal.written_at(self.file.at(expr.range)))
    }

    fn compound(&mut self, expr: &Expr) -> Result<Value, Error> {
        let range = expr.range;
        match &expr.kind {
            ExprKind::Template(parts) => self.template(parts, range),
            ExprKind::Tuple(items) => self.evaluate_all(items).map(Value::tuple),
            ExprKind::Object(entries) => self.object(entries),
            ExprKind::Variable(name) => self.reference(name, &[], range),
            ExprKind::Traversal(base, steps) => self.traversal(base, steps, range),
            ExprKind::Call(call) => self.call(call, range),
            ExprKind::Unary(operator, operand) => {
                let operand = self.evaluate(operand)?;
                self.finish(operations::unary(*operator, &operand), range)
            }
            ExprKind::Binary(operator, operands) => self.binary(*operator, &operands.0, &operands.1, range),
            ExprKind::Conditional(parts) => self.conditional(parts, range),
            ExprKind::For(repetition) => self.for_expression(repetition),
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => self.evaluate(expr),
        }
    }

    fn evaluate_all(&mut self, items: &[Expr]) -> Result<Vec<Value>, Error> {
        items.iter().map(|item| self.evaluate(item)).collect()
    }

    fn object(&mut self, entries: &[(Expr, Expr)]) -> Result<Value, Error> {
        let mut known = Vec::with_capacity(entries.len());
        let mut marks = Marks::NONE;
        // An unknown key may override any entry before it, as a later argument of `merge` does.
        let mut layers = Vec::new();
        for (key, value) in entries {
            if let ExprKind::String(name) = &key.kind {
                known.push((name.clone(), self.evaluate(value)?));
                continue;
            }
            let (key, value) = (self.key(key)?, self.evaluate(value)?);
            marks = marks | key.marks();
            match key.to_text() {
                Some(name) => known.push((name, value)),
                None => {
                    layers.push(object_hiding_secrets(std::mem::take(&mut known)));
                    layers.push(Value::applied("zipmap", [Value::tuple([key]), Value::tuple([value])]));
                }
            }
        }
        let known = object_hiding_secrets(known);
        if layers.is_empty() {
            return Ok(known.marked(marks));
        }
        self.might_fail = true;
        layers.push(known.clone());
        Ok(Value::applied("merge", layers).with_known(known).marked(marks))
    }

    /// The key of an entry: a string or an unknown.
    fn key(&mut self, expr: &Expr) -> Result<Value, Error> {
        let key = self.evaluate(expr)?;
        let converted = if key.is_null() { Err("it is null".to_owned()) } else { key.convert(&Type::String) };
        converted.map_err(|problem| self.error(expr.range, format!("invalid key: {problem}")))
    }

    /// Runs something that Terraform may never evaluate, so that only a limit counts as an error.
    fn tentatively(&mut self, run: impl FnOnce(&mut Self) -> Result<Value, Error>) -> Result<Value, Error> {
        match run(self) {
            Err(error) if !error.is_limit => {
                self.might_fail = true;
                Ok(Value::applied("error", []))
            }
            result => result,
        }
    }

    /// The result of an operation, which might yet fail if it is unknown.
    fn finish(&mut self, outcome: Outcome<Value>, range: Range) -> Result<Value, Error> {
        let value = self.place(outcome, range)?;
        self.might_fail |= value.as_unknown().is_some();
        Ok(value)
    }

    fn charge(&mut self, work: usize, range: Range) -> Result<(), Error> {
        self.work = self.work.saturating_add(work);
        if self.work <= limits::WORK {
            return self.budget.map_or(Ok(()), |budget| budget.spend(work, || self.file.at(range)));
        }
        let message = format!("the expression takes more than the limit of {} million steps", limits::WORK / 1_000_000);
        Err(Error::limit(self.file.at(range), message))
    }

    /// Charges for going through the whole of `value`.
    fn charge_for(&mut self, value: &Value, range: Range) -> Result<(), Error> {
        self.charge(value.size() / 8, range)
    }

    fn place<T>(&self, outcome: Outcome<T>, range: Range) -> Result<T, Error> {
        outcome.map_err(|fault: Fault| fault.at(self.file.at(range)))
    }

    fn error(&self, range: Range, message: impl Into<String>) -> Error {
        Error::new(self.file.at(range), message)
    }
}
