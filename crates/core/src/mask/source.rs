//! The secrets that a file gives away without being evaluated.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use infralint_module::{Module, Parsed, Section, is_module_file, is_var_file};
use infralint_scan::SourceFile;
use infralint_secret::{
    assignments, generated_words, hidden_in, is_imported_by_secret, is_likely_secret, is_secret_argument,
    is_secret_label, is_secret_name, looks_generated, secrets_in,
};
use infralint_syntax::{Block, Body, Expr, ExprKind, Name, TemplatePart};
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::nearest;

/// A name and its sign, in either syntax.
static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"([A-Za-z0-9_-]+)"?[ \t]*[=:]"#).expect("it is valid"));

/// The names of a project's variables.
#[derive(Debug, Default)]
pub(super) struct Variables {
    all: FxHashSet<Name>,
    secret: FxHashSet<Name>,
}

impl Variables {
    pub(super) fn add(&mut self, module: &Module) {
        self.all.extend(module.variables.keys().cloned());
        let secret = module.variables.iter().filter(|(name, variable)| is_secret_variable(name, variable));
        self.secret.extend(secret.map(|(name, _)| name.clone()));
    }

    fn is_secret(&self, name: &str) -> bool {
        let name = name.strip_prefix("TF_VAR_").unwrap_or(name);
        is_secret_name(name) || self.secret.contains(name)
    }

    /// Whether this input sets a secret variable, or was probably meant to.
    fn takes_secret(&self, name: &str, value: &Expr) -> bool {
        let is_misspelt = || nearest(name, self.secret.iter().map(|secret| &**secret)).is_some();
        let is_generated =
            || value.as_str().is_some_and(|text| !text.contains(['/', '.', '-']) && looks_generated(text));
        self.is_secret(name) || !self.all.contains(name) && (is_misspelt() || is_generated())
    }
}

/// Whether the value of this `variable` block is a secret, by its name or by its own word.
pub(super) fn is_secret_variable(name: &str, variable: &Section) -> bool {
    is_secret_name(name) || variable.is_on("sensitive") || variable.is_on("ephemeral")
}

/// The bytes of a file that must not be shown.
pub(super) fn secrets(file: &Arc<SourceFile>, variables: &Variables) -> Vec<Range<usize>> {
    let (path, text) = (file.path(), &**file.text());
    // A copy such as `prod.tfvars.bak` holds the same secrets.
    let is_var_file = is_var_file(path) || path.file_name().contains(".tfvars");
    let is_terraform = is_var_file || is_module_file(path) || matches!(path.extension(), Some("hcl" | "tfbackend"));
    let mut search = Search { text, variables, found: secrets_in(text).into_iter().map(|it| it.value).collect() };
    match is_terraform.then(|| Parsed::new(Arc::clone(file))) {
        Some(parsed) if parsed.problem.is_none() => {
            search.body(&parsed.body, &|name, value| is_var_file && variables.takes_secret(name, value), "");
            infralint_syntax::comments(text).into_iter().for_each(|comment| search.document(comment.bytes()));
        }
        Some(_) => search.broken(is_var_file),
        None => search.document(0..text.len()),
    }
    search.found
}

struct Search<'a> {
    text: &'a str,
    variables: &'a Variables,
    found: Vec<Range<usize>>,
}

impl Search<'_> {
    /// `is_secret` picks the arguments that are secret only in this block. `kind` is its type, if it is a resource that
    /// the catalogue lacks.
    fn body(&mut self, body: &Body, is_secret: &dyn Fn(&str, &Expr) -> bool, kind: &str) {
        let label = ["name", "key"].iter().find_map(|name| body.attribute(name)?.value.as_str());
        for attribute in &body.attributes {
            let (name, value) = (&*attribute.name, &attribute.value);
            let is_labelled = name == "value" && label.is_some_and(|label| is_secret_label(label));
            if is_secret(name, value)
                || is_labelled
                || is_secret_argument(kind, name) && !matches!(name, "count" | "for_each")
            {
                self.literals(value);
            }
            self.named(name, value);
            value.walk(&mut |expr| self.expression(expr, name == "inputs"));
        }
        body.blocks.iter().for_each(|block| self.block(block, kind));
    }

    fn block(&mut self, block: &Block, kind: &str) {
        let (variables, body) = (self.variables, &block.body);
        let label = block.labels.first().map_or("", |label| label);
        let is_on = |name| body.attribute(name).is_some_and(|it| matches!(it.value.kind, ExprKind::Bool(true)));
        let imports_secret = || {
            let mut target = body.attribute("to").and_then(|to| self.text.get(to.value.range.bytes())).into_iter();
            target.any(|address| address.split(['.', '"']).any(is_imported_by_secret))
        };
        match &*block.kind {
            "variable" | "output" if variables.is_secret(label) || is_on("sensitive") || is_on("ephemeral") => {
                self.body(body, &|name, _| matches!(name, "default" | "value"), "");
            }
            "import" if imports_secret() => self.body(body, &|name, _| name == "id", ""),
            "module" => {
                let is_input = |name: &str| !matches!(name, "source" | "version");
                self.body(body, &|name, value| is_input(name) && variables.takes_secret(name, value), "");
            }
            "resource" => {
                let kind = if infralint_catalog::provider_of(label).is_some() { "" } else { label };
                self.body(body, &|name, _| name == "value" && is_on("sensitive"), kind);
            }
            nested => self.body(body, &|name, _| name == "value" && is_secret_argument(kind, nested), ""),
        }
    }

    /// `is_input` says whether the keys of an object may be variables, as in Terragrunt's `inputs`.
    fn expression(&mut self, expr: &Expr, is_input: bool) {
        match &expr.kind {
            ExprKind::String(_) | ExprKind::Template(_) => self.document(expr.range.bytes()),
            ExprKind::Call(call) if &*call.name == "sensitive" => self.literals(expr),
            ExprKind::Object(entries) => {
                for (name, value) in entries.iter().filter_map(|(key, value)| Some((key.as_str()?, value))) {
                    self.named(name, value);
                    if is_input && self.variables.takes_secret(name, value) {
                        self.literals(value);
                    }
                }
            }
            _ => {}
        }
    }

    fn named(&mut self, name: &str, value: &Expr) {
        let is_variable = name.starts_with("TF_VAR_") && self.variables.is_secret(name);
        if is_variable || is_secret_name(name) || value.as_str().is_some_and(|text| is_likely_secret(name, text)) {
            self.literals(value);
        }
    }

    /// All the text that is written in an expression, and a number that stands alone.
    fn literals(&mut self, expr: &Expr) {
        if matches!(expr.kind, ExprKind::Number(_)) {
            self.found.push(expr.range.bytes());
        }
        expr.walk(&mut |expr| match &expr.kind {
            ExprKind::String(_) => self.found.push(expr.range.bytes()),
            ExprKind::Template(parts) => self.literal_parts(parts),
            _ => {}
        });
    }

    fn literal_parts(&mut self, parts: &[TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(_, range) => self.found.push(range.bytes()),
                TemplatePart::If { then, otherwise, .. } => {
                    [then, otherwise].iter().for_each(|it| self.literal_parts(it))
                }
                TemplatePart::For { body, .. } => self.literal_parts(body),
                TemplatePart::Interpolation(_) => {}
            }
        }
    }

    /// A string, a comment or a file in another language. Each replacement is as long as what it replaces.
    fn document(&mut self, range: Range<usize>) {
        let written = self.text.get(range.clone()).unwrap_or_default();
        let text = match written.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')) {
            Some(inside) => format!(" {} ", inside.replace("\\n", " \n")),
            None => written.to_owned(),
        };
        let inputs = assignments(&text).into_iter().filter(|found| self.variables.is_secret(found.name));
        let found = inputs.chain(hidden_in(&text)).map(|found| found.value);
        self.found.extend(found.map(|found| range.start + found.start..range.start + found.end));
    }

    /// Nothing tells where the values in a file that does not parse would flow. So every default is hidden, and in a
    /// var-file every value, along with whatever looks generated.
    fn broken(&mut self, is_var_file: bool) {
        self.document(0..self.text.len());
        self.found.extend(generated_words(self.text));
        let mut end = 0;
        for key in KEY.captures_iter(self.text) {
            let start = key.get_match().end();
            if start >= end && (is_var_file || &key[1] == "default" || self.variables.is_secret(&key[1])) {
                end = end_of_value(self.text, start);
                self.found.extend(contents(self.text, start..end));
            }
        }
    }
}

/// Where a value that starts at `start` seems to end: with its line, its heredoc, or the lines that are indented under it.
fn end_of_value(text: &str, start: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = indent(&text[text[..start].rfind('\n').map_or(0, |newline| newline + 1)..start]);
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let heredoc = first.trim().strip_prefix("<<").map(|word| word.trim_start_matches('-'));
    let goes_on = |line: &&str| match heredoc {
        Some(word) => line.trim() != word,
        None => indent(line) > depth || line.trim_start().starts_with('"') && !KEY.is_match(line),
    };
    start + first.len() + lines.take_while(goes_on).map(str::len).sum::<usize>()
}

/// The words in a range, without the space, brackets and commas that show the shape of a value.
fn contents(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let words = text[range].split(|character: char| character.is_whitespace() || "{}[](),=".contains(character));
    words.map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}
