//! Applying the policy of `infralint_secret` to a whole project: to its source lines, and to any text about it.

mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use infralint_eval::Project;
use infralint_module::Module;
use infralint_scan::{Location, RepoPath, SourceFile};
use infralint_secret::{Known, Texts};

use self::source::{Variables, is_secret_variable};

/// Knows which parts of a project's files are secret: those that evaluation saw flow into a secret, those that repeat
/// one and, since a file may not parse or be evaluated, those that look like one.
#[derive(Debug, Default)]
pub struct Mask {
    literals: Vec<Location>,
    variables: Variables,
    known: Known,
}

impl Mask {
    /// The secrets of these revisions of a project.
    pub fn of<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Self {
        let (mut mask, mut texts) = (Self::default(), Texts::default());
        for project in projects {
            let evaluations = project.evaluations().chain(project.uncalled());
            mask.literals.extend(evaluations.flat_map(|evaluation| evaluation.secrets.iter().cloned()));
            modules(project).for_each(|module| mask.variables.add(module));
            texts.merge(&secrets_of(project));
        }
        Self { known: Known::new(&texts), ..mask }
    }

    /// The file with `*` for each byte of each secret, so that every range and line still holds.
    pub fn apply(&self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        let text = file.text();
        // Texts are compared, as the same path may be a symlink's target, or another revision.
        let evaluated = self.literals.iter().filter(|literal| literal.file.text() == text);
        let own = source::secrets(file, &self.variables);
        let mut ranges: Vec<_> = evaluated.map(|literal| literal.range.bytes()).chain(own).collect();
        let mut texts = Texts::default();
        ranges.iter().filter_map(|range| text.get(range.clone())).for_each(|found| add_written(&mut texts, found));
        ranges.extend([&self.known, &Known::new(&texts)].iter().flat_map(|known| known.find(text)));

        let mut hidden = vec![false; text.len()];
        ranges.into_iter().for_each(|range| hidden.get_mut(range).unwrap_or_default().fill(true));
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
}

/// The secrets that must be hidden wherever they recur in output about a project.
pub fn secrets_of(project: &Project) -> Texts {
    let mut texts = Texts::default();
    project.evaluations().for_each(|evaluation| texts.merge(&evaluation.secret_texts()));

    // No evaluation holds a default that is overridden, nor what is in a file that does not parse.
    let variables = modules(project).flat_map(|module| &module.variables);
    for (name, variable) in variables.filter(|(name, variable)| is_secret_variable(name, variable)) {
        variable.argument("default").and_then(|it| it.as_str()).into_iter().for_each(|it| texts.add(name, it, false));
    }
    let broken = modules(project).flat_map(|module| &module.files).filter(|parsed| parsed.problem.is_some());
    for file in broken.map(|parsed| &parsed.file) {
        texts.add_from(file.text());
    }
    texts.without_parts_of(project.snapshot().files().iter().map(RepoPath::as_str))
}

fn add_written(texts: &mut Texts, written: &str) {
    texts.add("", written.trim().trim_matches('"'), false);
}

fn modules(project: &Project) -> impl Iterator<Item = &Module> {
    project.layout().folders.values().map(|folder| &*folder.module)
}
