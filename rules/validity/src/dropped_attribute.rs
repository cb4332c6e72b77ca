use std::sync::Arc;

use infralint_core::{Context, Finding, Metadata, Rule, Severity, nearest};
use infralint_eval::{Evaluation, Project};
use infralint_expr::{Field, Type};
use infralint_module::{Argument, Local, Module, Section};
use infralint_scan::SourceFile;
use infralint_syntax::{Expr, ExprKind, Name, Step, TemplatePart};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{modules, slip};

/// Functions whose arguments each have the shape of the result.
const COMBINERS: [&str; 7] = ["coalesce", "concat", "merge", "tolist", "tomap", "toset", "try"];

/// How many local values are followed from one argument.
const MOST_LOCALS: usize = 32;

pub(crate) struct DroppedAttribute;

impl Rule for DroppedAttribute {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "An input has an attribute that its variable's type lacks, so Terraform drops it.";
        Metadata::new("dropped-attribute", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let mut by_call: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
        for evaluation in project.judged() {
            let graph = evaluation.graph();
            let mut findings = root_inputs(project, evaluation);
            for place in graph.modules() {
                let (Some(call), Some(callee)) = (&place.call, &place.module) else { continue };
                let Some(caller) = graph.caller(place).filter(|it| !it.is_vendored).and_then(|it| it.module.as_ref())
                else {
                    continue;
                };
                let search = || {
                    call.inputs().flat_map(|it| dropped(callee, Some(caller), it.name(), it.expr(), it.file)).collect()
                };
                findings.extend_from_slice(
                    by_call.entry((call.section.header(), Arc::as_ptr(callee))).or_insert_with(search),
                );
            }
            findings.into_iter().for_each(|finding| context.report(finding.environment(evaluation)));
        }
        for used in modules::used(project) {
            let defaults = used.module.variables.iter().filter_map(|(name, it)| Some((name, it.argument("default")?)));
            for (name, default) in defaults {
                let findings = dropped(&used.module, None, name, default.expr(), default.file);
                findings.into_iter().for_each(|finding| context.report(used.attribute(finding)));
            }
        }
    }
}

/// What is dropped from a deployment's var-files, and from the `inputs` of a unit.
fn root_inputs(project: &Project, evaluation: &Evaluation) -> Vec<Finding> {
    let root = evaluation.root_module().module.as_ref().filter(|root| !root.summary(Types::new).0.is_empty());
    let Some(root) = root else { return Vec::new() };
    let mut findings = Vec::new();
    for path in modules::input_files(project, evaluation) {
        let parsed = project.modules().parse(&path);
        let given: Vec<(&Name, &Expr)> = match parsed.body.attribute("inputs").map(|inputs| &inputs.value.kind) {
            _ if evaluation.deployment.var_files.contains(&path) => {
                parsed.arguments().map(|it| (it.name(), it.expr())).collect()
            }
            Some(ExprKind::Object(entries)) => {
                entries.iter().filter_map(|(key, it)| Some((key.as_str()?, it))).collect()
            }
            _ => continue,
        };
        findings.extend(given.into_iter().flat_map(|(name, expr)| dropped(root, None, name, expr, &parsed.file)));
    }
    findings
}

/// The types of a module's variables, where they mention an object.
struct Types(FxHashMap<Name, Type>);

impl Types {
    fn new(module: &Module) -> Self {
        let typed = module.variables.iter().filter_map(|(name, variable)| {
            let written = variable.argument("type").filter(|it| it.value_location().text().contains("object"))?;
            Some((name.clone(), Type::from_expr(written.expr(), written.file).ok()?))
        });
        Self(typed.collect())
    }
}

/// What is dropped when `expr`, which is written in `caller` if that is a module, is given to a variable of `module`.
fn dropped(module: &Module, caller: Option<&Module>, name: &Name, expr: &Expr, file: &Arc<SourceFile>) -> Vec<Finding> {
    let types = module.summary(Types::new);
    let Some((ty, variable)) = types.0.get(name).zip(module.variables.get(name)) else { return Vec::new() };
    let mut search = Search { name, variable, caller, followed: FxHashSet::default(), findings: Vec::new() };
    search.value(expr, ty, Written { file, is_shared: false });
    search.findings
}

struct Search<'a> {
    name: &'a str,
    variable: &'a Section,
    caller: Option<&'a Module>,
    /// The local values looked at so far.
    followed: FxHashSet<Name>,
    findings: Vec<Finding>,
}

#[derive(Clone, Copy)]
struct Written<'a> {
    file: &'a Arc<SourceFile>,
    /// Whether it is in a local value, which may have other attributes for other readers.
    is_shared: bool,
}

impl Search<'_> {
    fn value(&mut self, expr: &Expr, ty: &Type, written: Written<'_>) {
        match (&expr.kind, ty) {
            (ExprKind::Object(entries), Type::Object(fields)) => self.object(entries, fields, written),
            (ExprKind::Object(entries), Type::Map(element)) => {
                entries.iter().for_each(|(_, it)| self.value(it, element, written))
            }
            (ExprKind::Tuple(items), Type::List(element) | Type::Set(element)) => {
                items.iter().for_each(|item| self.value(item, element, written));
            }
            (ExprKind::Tuple(items), Type::Tuple(types)) => {
                items.iter().zip(types.iter()).for_each(|(item, ty)| self.value(item, ty, written));
            }
            (ExprKind::For(each), Type::List(element) | Type::Set(element) | Type::Map(element)) if !each.groups => {
                self.value(&each.value, element, written);
            }
            (ExprKind::Conditional(parts), _) => parts[1..].iter().for_each(|branch| self.value(branch, ty, written)),
            (ExprKind::Call(call), _) if COMBINERS.contains(&&*call.name) && !call.expands_last => {
                call.arguments.iter().for_each(|argument| self.value(argument, ty, written));
            }
            (ExprKind::Template(parts), _) if let [TemplatePart::Interpolation(only)] = &**parts => {
                self.value(only, ty, written)
            }
            (ExprKind::Traversal(_, steps), _) if let Some(local) = self.local(expr) => {
                // `local.settings[var.environment]` takes one element of a map.
                let ty = (1..steps.len()).fold(ty.clone(), |ty, _| Type::map(ty));
                if steps[1..].iter().all(|step| matches!(step, Step::Index(key) if key.as_str().is_none())) {
                    let local = local.argument();
                    self.value(local.expr(), &ty, Written { file: local.file, is_shared: true });
                }
            }
            _ => {}
        }
    }

    /// The local value that `expr` starts with, the first time that it is met.
    fn local(&mut self, expr: &Expr) -> Option<Local> {
        let [root, name, ..] = expr.reference()?[..] else { return None };
        let local = self.caller?.locals.get(name).filter(|_| &**root == "local")?;
        (self.followed.len() < MOST_LOCALS && self.followed.insert(name.clone())).then(|| local.clone())
    }

    fn object(&mut self, entries: &[(Expr, Expr)], fields: &[Field], written: Written<'_>) {
        for (key, value) in entries {
            let Some(name) = key.as_str().filter(|name| &***name != "//") else { continue };
            if let Some(field) = fields.iter().find(|field| field.name == *name) {
                self.value(value, &field.ty, written);
                continue;
            }
            let unset =
                || fields.iter().filter(|field| entries.iter().all(|(key, _)| key.as_str() != Some(&field.name)));
            let names = || unset().map(|field| &*field.name);
            let is_alike = |other: &&str| !written.is_shared && other.len().abs_diff(name.len()) <= 3;
            let meant = slip::meant(name, names()).or_else(|| nearest(name, names().filter(is_alike)));
            let lost = format!("the type of `var.{}` has no attribute `{}`", self.name, name.escape_debug());
            let location = written.file.at(key.range);
            let finding = match unset().find(|field| Some(&*field.name) == meant) {
                // Without a required attribute the whole value is refused, and `evaluation-error` says so.
                Some(Field { default: None, .. }) => continue,
                Some(Field { name: meant, .. }) => {
                    Finding::new(location, format!("{lost}, so Terraform drops it and `{meant}` keeps its default"))
                        .help(format!("Did you mean `{meant}`?"))
                }
                None if written.is_shared => continue,
                None => Finding::new(location, format!("{lost}, so setting it has no effect"))
                    .help("Remove it, or add it to the type.")
                    .severity(Severity::Note),
            };
            let declared =
                self.variable.argument("type").map_or_else(|| self.variable.header(), Argument::name_location);
            let group = format!("{declared} {name}");
            self.findings.push(finding.related(declared, "the type is declared here").group(group));
        }
    }
}

const EXPLANATION: &str = "\
When Terraform converts a value to an object type, it drops the attributes that the type lacks, without a word. If the \
attribute that was meant is optional, it gets its default: production keeps one day of backups where the var-file says \
thirty-five. The rule reads objects written in var-files, module arguments, defaults and a unit's `inputs`, and in the \
local values that a module argument names.

An attribute that resembles no optional one gets a note. In a local value it gets nothing, since something else may \
read it.";

const BAD: &str = r#"
--- main.tf
variable "database" {
  type = object({ size = number, keep_days = optional(number, 1) })
}
--- prod.tfvars
database = { size = 500, keep_day = 35 } # <- `keep_days`
"#;

const GOOD: &str = r#"
--- main.tf
variable "database" {
  type = object({ size = number, keep_days = optional(number, 1) })
}
--- prod.tfvars
database = { size = 500, keep_days = 35 }
"#;

#[test]
fn follows_a_modules_argument_into_collections_and_locals() {
    let fixture = r#"
--- prod/main.tf
locals {
  extra = { prod = [{ owner = "ops", retension = 7 }] } # <- warning
}
module "logs" {
  source = "../modules/logs"
  groups = concat(local.extra[lower("PROD")], [
    { alarm = { treshold = 3 } }, # <- `threshold`
    { colour = "red" }, # <- note
  ])
}
--- modules/logs/main.tf
variable "groups" {
  type = list(object({ retention = optional(number), alarm = optional(object({ threshold = optional(number) })) }))
}
--- dev/terragrunt.hcl
terraform { source = "../modules/logs" }
inputs = { groups = [{ Retention = 1 }] } # <- `retention`
"#;
    infralint_core::testing::expect(DroppedAttribute, fixture);
}
