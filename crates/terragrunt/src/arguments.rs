//! The variables that `extra_arguments` blocks pass to a plan.

use infralint_expr::Value;
use infralint_scan::{Entry, Location, RepoPath};
use infralint_syntax::Name;

use crate::inputs::Inputs;
use crate::run::Run;
use crate::values::plain_text;

/// Adds single variables to `inputs` and gives the var-files. Terraform runs in a copy of `working_folders`, where
/// earlier ones win.
pub(crate) fn apply(
    run: &Run,
    blocks: &[(Name, Value, Location)],
    working_folders: &[&RepoPath],
    inputs: &mut Inputs,
) -> Vec<RepoPath> {
    let mut passed = Passed { run, working_folders, inputs, var_files: Vec::new() };
    for (_, block, location) in blocks {
        let commands = passed.list(block, "commands");
        if !commands.iter().any(|command| matches!(command.to_text().as_deref(), Some("plan" | "apply"))) {
            continue;
        }
        for (name, value) in block.get("env_vars").iter().flat_map(Value::entries) {
            if let Some(name) = name.strip_prefix("TF_VAR_") {
                passed.inputs.set(name.into(), value, location.clone());
            }
        }
        passed.command_line(block, location);
        passed
            .list(block, "required_var_files")
            .iter()
            .for_each(|path| passed.var_file(plain_text(path).as_deref(), true));
        passed
            .list(block, "optional_var_files")
            .iter()
            .for_each(|path| passed.var_file(plain_text(path).as_deref(), false));
    }
    passed.var_files
}

struct Passed<'a> {
    run: &'a Run<'a>,
    working_folders: &'a [&'a RepoPath],
    inputs: &'a mut Inputs,
    var_files: Vec<RepoPath>,
}

impl Passed<'_> {
    fn list(&mut self, block: &Value, name: &str) -> Vec<Value> {
        let Some(list) = block.get(name) else { return Vec::new() };
        self.inputs.is_open |= list.as_unknown().is_some();
        list.items().collect()
    }

    fn command_line(&mut self, block: &Value, location: &Location) {
        let mut words = self.list(block, "arguments").into_iter().map(|word| plain_text(&word));
        while let Some(word) = words.next() {
            let Some(word) = word else {
                self.inputs.is_open = true;
                continue;
            };
            let (flag, attached) =
                word.split_once('=').map_or((&*word, None), |(flag, rest)| (flag, Some(rest.into())));
            let operand = || attached.or_else(|| words.next().flatten());
            match flag {
                "-var-file" | "--var-file" => self.var_file(operand().as_deref(), true),
                "-var" | "--var" => match operand().as_deref().and_then(|pair| pair.split_once('=')) {
                    Some((name, value)) => self.inputs.set(name.into(), value.into(), location.clone()),
                    None => self.inputs.is_open = true,
                },
                _ => {}
            }
        }
    }

    /// A required file that is not there may come with a remote source or from CI, and may set anything.
    fn var_file(&mut self, path: Option<&str>, is_required: bool) {
        let Some(path) = path else {
            self.inputs.is_open = true;
            return;
        };
        let mut candidates = self.working_folders.iter().filter_map(|folder| self.run.resolve(folder, path));
        match candidates.find(|candidate| self.run.entry(candidate) == Entry::File) {
            Some(found) => {
                self.var_files.retain(|earlier| *earlier != found);
                self.var_files.push(found);
            }
            None => self.inputs.is_open |= is_required,
        }
    }
}
