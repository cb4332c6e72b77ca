//! Hiding secrets in source text before it is shown.

use std::sync::{Arc, LazyLock};

use infralint_eval::Project;
use infralint_expr::{assignments, is_secret_name, secrets_in};
use infralint_module::{Argument, Parsed, is_module_file};
use infralint_scan::{Location, Range, SourceFile};
use infralint_syntax::{Body, Expr, ExprKind, Name, TemplatePart};
use regex::Regex;
use rustc_hash::FxHashSet;

static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""((?:[^"\\\n]|\\.)*)"#).expect("the pattern is valid"));

/// Knows which parts of a project's files are secret: those that evaluation saw flow into a secret, and, since a file
/// may not parse or be evaluated, those that look like one.
#[derive(Debug, Default)]
pub struct Mask {
    literals: Vec<Location>,
    sensitive_variables: FxHashSet<Name>,
}

impl Mask {
    /// The secrets of these revisions of a project.
    pub fn of<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Self {
        let mut mask = Self::default();
        for project in projects {
            mask.literals.extend(
                project
                    .evaluations()
                    .chain(project.uncalled())
                    .flat_map(|evaluation| evaluation.secrets.iter().cloned()),
            );
            let variables = project.layout().folders.values().flat_map(|folder| &folder.module.variables);
            let sensitive =
                variables.filter(|(_, block)| block.argument("sensitive").and_then(Argument::as_bool) == Some(true));
            mask.sensitive_variables.extend(sensitive.map(|(name, _)| name.clone()));
        }
        mask
    }

    /// The file with `*` for each byte of each secret, so that every range and line still holds.
    pub fn apply(&self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        let text = file.text();
        let mut hidden = vec![false; text.len()];
        for range in self.evaluated(file).chain(self.in_tree(file)).chain(self.in_lines(text)) {
            hidden.get_mut(range.bytes()).unwrap_or_default().fill(true);
        }
        let mut masked = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            if hidden[at] && !matches!(character, '\n' | '\r' | '"') {
                masked.extend(std::iter::repeat_n('*', character.len_utf8()));
            } else {
                masked.push(character);
            }
        }
        SourceFile::new(file.path().clone(), masked)
    }

    fn is_secret(&self, name: &str) -> bool {
        let name = name.strip_prefix("TF_VAR_").unwrap_or(name);
        is_secret_name(name) || self.sensitive_variables.contains(name)
    }

    /// Texts are compared too, as the same path may be a symlink's target, or another revision.
    fn evaluated(&self, file: &SourceFile) -> impl Iterator<Item = Range> {
        self.literals.iter().filter(|literal| literal.file.text() == file.text()).map(|literal| literal.range)
    }

    fn in_tree(&self, file: &Arc<SourceFile>) -> Vec<Range> {
        let mut ranges = Vec::new();
        let is_var_file = file.path().file_name().contains(".tfvars");
        if is_var_file || is_module_file(file.path()) || file.path().as_str().ends_with(".hcl") {
            let parsed = Parsed::new(Arc::clone(file));
            self.in_body(&parsed.body, false, &mut ranges);
            if is_var_file && parsed.problem.is_some() {
                ranges.extend(QUOTED.captures_iter(file.text()).filter_map(|found| found.get(1)).map(range_of));
            }
        }
        ranges
    }

    fn in_body(&self, body: &Body, is_secret_variable: bool, ranges: &mut Vec<Range>) {
        let names_secret =
            body.attribute("name").and_then(|name| name.value.as_str()).is_some_and(|name| is_secret_name(name));
        for attribute in &body.attributes {
            let name = &*attribute.name;
            if self.is_secret(name) || (is_secret_variable && name == "default") || (names_secret && name == "value") {
                literals_in(&attribute.value, ranges);
            }
            attribute.value.walk(&mut |expr| {
                let ExprKind::Object(entries) = &expr.kind else { return };
                let secret = entries.iter().filter(|(key, _)| key.as_str().is_some_and(|key| is_secret_name(key)));
                secret.for_each(|(_, value)| literals_in(value, ranges));
            });
        }
        for block in &body.blocks {
            let is_secret = &*block.kind == "variable" && block.labels.first().is_some_and(|name| self.is_secret(name));
            self.in_body(&block.body, is_secret, ranges);
        }
    }

    fn in_lines(&self, text: &str) -> impl Iterator<Item = Range> {
        let sensitive = assignments(text).into_iter().filter(|found| self.is_secret(found.name));
        sensitive.chain(secrets_in(text)).map(|found| Range::new(found.value.start, found.value.end))
    }
}

fn literals_in(expr: &Expr, ranges: &mut Vec<Range>) {
    expr.walk(&mut |expr| match &expr.kind {
        ExprKind::String(_) => ranges.push(expr.range),
        ExprKind::Template(parts) => ranges.extend(parts.iter().filter_map(|part| match part {
            TemplatePart::Literal(_, range) => Some(*range),
            _ => None,
        })),
        _ => {}
    });
}

fn range_of(found: regex::Match<'_>) -> Range {
    Range::new(found.start(), found.end())
}
