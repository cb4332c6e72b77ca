//! What a file's name says about its part in a plan.

use infralint_module::{is_module_file, is_template_file, is_var_file};
use infralint_scan::RepoPath;

/// HCL that other tools read, by the end of its name.
const OTHER_HCL: [&str; 8] = [
    ".nomad.hcl",
    ".pkr.hcl",
    ".pkrvars.hcl",
    ".tflint.hcl",
    ".tfmock.hcl",
    ".tftest.hcl",
    ".tofutest.hcl",
    "docker-bake.hcl",
];

/// The kinds of file that the accounting tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// Part of its folder's module.
    Module,
    /// A var-file or a backend's settings.
    Values,
    /// HCL for a tool that runs Terraform, or a template from which a build step writes Terraform files.
    Wrapper,
    /// Chooses the version of Terraform, OpenTofu or Terragrunt.
    VersionPin,
    /// Chooses the versions of several tools, a line each.
    ToolVersions,
    /// A script, a pipeline or a list of environment variables, any of which may pass values to Terraform.
    Script,
    /// Prose for people.
    Document,
    /// Anything else. It matters only if a deployment reads it or names it.
    Other,
}

impl FileKind {
    pub(crate) fn of(path: &RepoPath) -> Self {
        let name = path.file_name();
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if is_module_file(path) {
            Self::Module
        } else if is_var_file(path) || name.ends_with(".tfbackend") {
            Self::Values
        } else if ends_in(&[".hcl", ".hcl.json"]) && !ends_in(&OTHER_HCL) || is_template_file(path) {
            Self::Wrapper
        } else if [".terraform-version", ".opentofu-version", ".terragrunt-version", ".tfswitchrc"].contains(&name) {
            Self::VersionPin
        } else if [".tool-versions", "mise.toml", ".mise.toml"].contains(&name) {
            Self::ToolVersions
        } else if ends_in(&[".sh", ".bash", ".ps1", ".mk", ".yml", ".yaml", ".env", ".groovy"])
            || starts_with(&[".env", "Jenkinsfile", "Makefile", "makefile", "Justfile", "justfile"])
        {
            Self::Script
        } else if ends_in(&[".md", ".rst", ".adoc"])
            || starts_with(&["README", "LICENSE", "LICENCE", "CHANGELOG", "CODEOWNERS", ".git"])
        {
            Self::Document
        } else {
            Self::Other
        }
    }

    /// Whether Terraform, or a tool that runs it, takes such a file as configuration.
    pub(crate) fn is_configuration(self) -> bool {
        matches!(self, Self::Module | Self::Values | Self::Wrapper)
    }
}
