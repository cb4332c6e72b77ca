//! The names that the expressions of one file can use.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_expr::{Budget, Error, Files, HopKind, Scope, Symbol, Value, evaluate};
use infralint_module::{Argument, Parsed, Section};
use infralint_scan::{Entry, Location, RepoPath};
use infralint_syntax::{Expr, Name, Step};

use crate::include::Include;
use crate::run::Run;
use crate::values::external;
use crate::{functions, json};

/// One file, as evaluated for one unit. Its tables are filled in the order that Terragrunt decodes them.
pub(crate) struct FileScope<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) parsed: Arc<Parsed>,
    /// Where its paths start: its own folder or, if it is included, that of the file that includes it.
    pub(crate) folder: RepoPath,
    pub(crate) is_included: bool,
    pub(crate) includes: Vec<Include>,
    pub(crate) exposed: Table,
    pub(crate) features: Table,
    pub(crate) locals: Table,
    pub(crate) dependencies: Table,
    values: OnceCell<Value>,
    files: Files,
}

/// The values under one root name, such as `local`.
#[derive(Default, Clone)]
pub(crate) struct Table {
    pub(crate) entries: BTreeMap<Name, Value>,
    /// Whether a name that is not among the entries is certainly an error.
    pub(crate) is_closed: bool,
}

impl<'a> FileScope<'a> {
    pub(crate) fn new(run: &'a Run<'a>, path: &RepoPath, folder: &RepoPath) -> Self {
        let mut parsed = run.parse(path);
        if path.as_str().ends_with(".hcl.json") && parsed.problem.is_none() {
            parsed = Arc::new(json::as_config(&parsed));
        }
        Self {
            run,
            parsed,
            folder: folder.clone(),
            is_included: false,
            includes: Vec::new(),
            exposed: Table::default(),
            features: Table::default(),
            locals: Table::default(),
            dependencies: Table::default(),
            values: OnceCell::new(),
            files: Files::new(run.modules.snapshot().clone(), path.parent().unwrap_or_else(RepoPath::top)),
        }
    }

    /// The folder that holds the file.
    pub(crate) fn home(&self) -> RepoPath {
        self.parsed.file.path().parent().unwrap_or_else(RepoPath::top)
    }

    pub(crate) fn sections(&self, kind: &'static str) -> impl Iterator<Item = Section> {
        self.parsed.body.blocks_of(kind).map(|block| Section::new(&self.parsed.file, block))
    }

    pub(crate) fn argument(&self, name: &str) -> Option<Argument<'_>> {
        self.parsed.arguments().find(|argument| &**argument.name() == name)
    }

    /// The value of an expression of this file. An error is recorded and gives an unknown.
    pub(crate) fn value(&self, expr: &Expr) -> Value {
        evaluate(expr, &self.parsed.file, self).unwrap_or_else(|error| self.run.report(error))
    }

    /// A block's argument, unless it is absent or null.
    pub(crate) fn setting(&self, section: &Section, name: &str) -> Option<Value> {
        Some(self.value(section.argument(name)?.expr())).filter(|value| !value.is_null())
    }

    /// A block's arguments as an object.
    pub(crate) fn settings(&self, section: &Section) -> Value {
        Value::object(section.arguments().map(|argument| (argument.name().clone(), self.value(argument.expr()))))
    }

    /// What a stack wrote beside this file.
    fn values(&self) -> Value {
        let path = self.home().join("terragrunt.values.hcl");
        if self.run.entry(&path) != Entry::File {
            self.run.is_template.set(true);
            return external("values");
        }
        let scope = FileScope::new(self.run, &path, &self.folder);
        scope.values.get_or_init(|| external("values"));
        if scope.parsed.problem.is_some() {
            return Value::unknown(Symbol::Failed);
        }
        Value::object(scope.parsed.arguments().map(|argument| {
            let name = argument.name().clone();
            (name.clone(), scope.value(argument.expr()).hop(HopKind::VarFile(name), argument.location()))
        }))
    }
}

impl Drop for FileScope<'_> {
    fn drop(&mut self) {
        self.run.log.borrow_mut().reads.extend(self.files.reads());
    }
}

impl Scope for FileScope<'_> {
    fn resolve(&self, root: &Name, steps: &[Step], at: &Location) -> Result<(Value, usize), Error> {
        let table = match &**root {
            "local" => &self.locals,
            "dependency" => &self.dependencies,
            "feature" => &self.features,
            "values" => return Ok((self.values.get_or_init(|| self.values()).clone(), 0)),
            "include" => match self.exposed.entries.get("") {
                Some(unlabelled) if self.includes.len() == 1 => return Ok((unlabelled.clone(), 0)),
                _ => &self.exposed,
            },
            _ => return Err(Error::new(at.clone(), format!("Terragrunt has no variable named `{root}`"))),
        };
        let Some(name) = steps.first().and_then(step_name) else {
            let known = Value::object(table.entries.clone());
            let whole = if table.is_closed { known } else { Value::open_object(Symbol::External(root.clone()), known) };
            return Ok((whole, 0));
        };
        match table.entries.get(name) {
            Some(value) => Ok((value.clone(), 1)),
            None if table.is_closed => Err(Error::new(at.clone(), format!("`{root}.{name}` is not declared"))),
            None => Ok((external(format!("{root}.{name}")), 1)),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], at: &Location) -> Option<Result<Value, Error>> {
        functions::call(self, name, arguments, at)
    }

    fn files(&self) -> Option<&Files> {
        Some(&self.files)
    }

    fn budget(&self) -> Option<&Budget> {
        Some(&self.run.budget)
    }
}

/// The name in `.name` or `["name"]`.
pub(crate) fn step_name(step: &Step) -> Option<&Name> {
    match step {
        Step::Attribute(name) => Some(name),
        Step::Index(key) => key.as_str(),
        Step::Splat(_) => None,
    }
}
