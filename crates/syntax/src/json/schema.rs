//! What the properties of a JSON body mean. JSON alone does not tell a block from an object, or a name from text.

/// A kind of body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schema {
    /// The top of a `.tf.json` file.
    Module,
    /// The top of a `.tfvars.json` file.
    Values,
    Resource,
    /// A body that a provider defines, where only `dynamic` is known to be a block.
    Provider,
    Dynamic,
    Lifecycle,
    Provisioner,
    Call,
    Variable,
    Output,
    Check,
    /// `moved`, `import` and `removed`.
    Refactoring,
    Terraform,
    Backend,
    Requirements,
    /// Only attributes.
    Plain,
}

/// What a property is.
pub(super) enum Meaning {
    /// Blocks with this many labels.
    Blocks(usize, Schema),
    Attribute(Strings),
}

/// How the strings in a value are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strings {
    Literal,
    Template,
    /// As the native expression that they spell.
    Expression,
}

impl Schema {
    pub(super) fn meaning(self, property: &str) -> Meaning {
        match self.block(property) {
            Some((labels, schema)) => Meaning::Blocks(labels, schema),
            None => Meaning::Attribute(self.strings(property)),
        }
    }

    fn block(self, property: &str) -> Option<(usize, Self)> {
        Some(match (self, property) {
            (Self::Module, "resource" | "data" | "ephemeral" | "action") | (Self::Check, "data") => (2, Self::Resource),
            (Self::Module, "provider") => (1, Self::Provider),
            (Self::Module, "module") => (1, Self::Call),
            (Self::Module, "variable") => (1, Self::Variable),
            (Self::Module, "output") => (1, Self::Output),
            (Self::Module, "check") => (1, Self::Check),
            (Self::Module, "moved" | "import" | "removed") => (0, Self::Refactoring),
            (Self::Module, "terraform") => (0, Self::Terraform),
            (Self::Resource | Self::Refactoring, "lifecycle") => (0, Self::Lifecycle),
            (Self::Resource | Self::Refactoring, "provisioner") => (1, Self::Provisioner),
            (Self::Resource | Self::Provider, "dynamic") => (1, Self::Dynamic),
            (Self::Dynamic, "content") => (0, Self::Provider),
            (Self::Terraform, "backend" | "provider_meta") => (1, Self::Backend),
            (Self::Terraform, "cloud") | (Self::Backend, "workspaces") => (0, Self::Backend),
            (Self::Terraform, "required_providers") => (0, Self::Requirements),
            (Self::Module, "locals")
            | (Self::Resource | Self::Refactoring | Self::Provisioner, "connection")
            | (Self::Lifecycle | Self::Output, "precondition" | "postcondition")
            | (Self::Lifecycle, "action_trigger")
            | (Self::Variable, "validation")
            | (Self::Check, "assert") => (0, Self::Plain),
            _ => return None,
        })
    }

    fn strings(self, property: &str) -> Strings {
        match (self, property) {
            (Self::Resource | Self::Refactoring, "provider")
            | (Self::Resource | Self::Call | Self::Output, "depends_on")
            | (Self::Call, "providers")
            | (Self::Dynamic, "iterator")
            | (Self::Lifecycle, "ignore_changes" | "replace_triggered_by")
            | (Self::Provisioner, "when" | "on_failure")
            | (Self::Variable | Self::Output, "type")
            | (Self::Refactoring, "from" | "to")
            | (Self::Terraform, "experiments") => Strings::Expression,
            (
                Self::Module | Self::Values | Self::Variable | Self::Terraform | Self::Backend | Self::Requirements,
                _,
            )
            | (Self::Output, "description") => Strings::Literal,
            _ => Strings::Template,
        }
    }
}
