//! Code that was written for Terraform 0.11, whose language differs from the one that infralint reads.

use std::sync::LazyLock;

use infralint_eval::Evaluation;
use infralint_module::{Module, Version};
use infralint_scan::RepoPath;
use regex::Regex;

/// A variable with a quoted type, or a `required_version` that stops short of 0.12.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    let quoted_type = r#"(?m)^\s*variable\s[^{}]*\{[^{}]*\stype\s*=\s*"(string|list|map)""#;
    let old_release = r#"required_version\s*=\s*"((~>|=)?\s*0\.1[01]\.|[^"]*<\s*0\.12(\.0)?")"#;
    Regex::new(&format!("{quoted_type}|{old_release}")).expect("the pattern is valid")
});

/// A value that is nothing but an interpolation, and one that is a reference with no quotes, which 0.11 did not have.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)=\s*(?:(?<quoted>"\$\{[^}\n]*\}"\s*$)|[a-z_]+\.[a-z_])"#).expect("the pattern is valid")
});

/// A module with this many quoted references and no other kind is written in the old way throughout.
const HABIT: usize = 5;

/// The first release with today's language.
pub(crate) const NEW_LANGUAGE: Version = Version::new(0, 12);

struct Sign(Option<RepoPath>);

/// The file that shows a module to be that old.
pub(crate) fn sign_in(module: &Module) -> Option<RepoPath> {
    let search = |module: &Module| {
        let files = || module.files.iter().map(|parsed| &parsed.file);
        let quotes_all = || {
            let values = files()
                .flat_map(|file| VALUE.captures_iter(file.text()).map(move |it| it.name("quoted").map(|_| file)));
            values.collect::<Option<Vec<_>>>()?.get(HABIT - 1).copied()
        };
        Sign(files().find(|file| SIGN.is_match(file.text())).or_else(quotes_all).map(|file| file.path().clone()))
    };
    module.summary(search).0.clone()
}

/// The file that shows a deployment to be that old. It may be in any of its modules, since they all run on one release.
/// A root that needs a later release has a slip instead.
pub(crate) fn sign_for(evaluation: &Evaluation) -> Option<RepoPath> {
    let root = evaluation.root_module().module.as_ref()?;
    let is_newer = root.required_versions.iter().any(|(it, _)| it.lowest() >= Some(NEW_LANGUAGE))
        || root.required_providers.values().any(|it| it.source.is_some());
    let mut modules = evaluation.modules.iter().filter(|it| !it.is_vendored).filter_map(|it| it.module.as_deref());
    if is_newer { None } else { modules.find_map(sign_in) }
}
