//! The names in a module that are one slip from a name in their provider's schema.

use infralint_address::{Mode, ResourceName};
use infralint_catalog::{Provider, Resource};
use infralint_module::{Access, Declaration, Module, Reference, Section};
use infralint_scan::Location;
use infralint_syntax::ExprKind;

use crate::slip;

/// What Terraform itself accepts at the top of a resource.
const META: [&str; 7] = ["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];

/// A module's misspelt names, whichever release of each provider it is used with.
pub(super) struct Slips(pub(super) Vec<Slip>);

pub(super) struct Slip {
    pub(super) provider: &'static Provider,
    pub(super) location: Location,
    /// What does not exist, as a clause.
    pub(super) fault: String,
    pub(super) meant: &'static str,
    /// Whether it is in a reference whose failure may go unnoticed, as under `try`.
    pub(super) is_guarded: bool,
}

impl Slips {
    pub(super) fn new(module: &Module) -> Self {
        let mut slips = Vec::new();
        for (name, section) in &module.resources {
            let Some(kind) = Kind::of(name) else { continue };
            match kind.schema(None) {
                Some(_) => {
                    kind.check_body(section, "", &mut slips);
                    kind.check_ignored(section, &mut slips);
                }
                None => slips.extend(kind.check_type(section)),
            }
        }
        slips.extend(module.references().all().filter_map(|(reference, _)| check_reference(module, reference)));
        Self(slips)
    }
}

fn check_reference(module: &Module, reference: &Reference) -> Option<Slip> {
    let Some(Declaration::Resource(resource)) = reference.declaration() else { return None };
    let (kind, section) = (Kind::of(resource)?, module.resources.get(resource)?);
    let is_repeated = section.argument("count").or(section.argument("for_each")).is_some();
    let mut prefix = String::new();
    for (position, step) in reference.steps.iter().enumerate().skip(usize::from(is_repeated)) {
        let Access::Attribute(name) = step else { continue };
        let path = format!("{prefix}{name}");
        if !kind.has(&path) {
            let meant = slip::meant(name, kind.names_under(&prefix, false))?;
            let location = reference.step_location(position).unwrap_or_else(|| reference.location.clone());
            return Some(Slip { is_guarded: reference.is_guarded, ..kind.slip(location, "attribute", &path, meant) });
        }
        kind.lists_contents(&path).then_some(())?;
        prefix = path + ".";
    }
    None
}

/// A type of resource or data source whose provider the catalogue holds.
#[derive(Clone, Copy)]
struct Kind<'a> {
    provider: &'static Provider,
    name: &'a str,
    is_data: bool,
}

impl<'a> Kind<'a> {
    fn of(resource: &'a ResourceName) -> Option<Self> {
        let provider = infralint_catalog::provider_of(&resource.kind).filter(|_| resource.mode != Mode::Ephemeral)?;
        Some(Self { provider, name: &resource.kind, is_data: resource.mode == Mode::Data })
    }

    fn check_type(self, section: &Section) -> Option<Slip> {
        let kinds: Vec<_> =
            if self.is_data { self.provider.data_kinds().collect() } else { self.provider.kinds().collect() };
        // A type for one object and a type for several are often added at different times.
        let is_other_number = |kind: &&str| kind.trim_end_matches('s') == self.name.trim_end_matches('s');
        let slips =
            kinds.into_iter().filter(|kind| !is_other_number(kind)).filter_map(|kind| slip::meant(self.name, [kind]));
        let what = if self.is_data { "data source" } else { "resource type" };
        let fault = format!("`{}` has no {what} `{}`", self.provider.name(), self.name);
        Some(Slip {
            provider: self.provider,
            location: section.header(),
            fault,
            meant: slips.min()?,
            is_guarded: false,
        })
    }

    fn check_body(self, section: &Section, prefix: &str, slips: &mut Vec<Slip>) {
        let is_own = |name: &str| prefix.is_empty() && META.contains(&name);
        let judge = |name: &str, what: &str, location: Location| {
            let path = [prefix, name].concat();
            if is_own(name) || self.has(&path) {
                return None;
            }
            let names = self.names_under(prefix, true).chain(META.into_iter().filter(|name| is_own(name)));
            let meant = slip::meant(name, names.filter(|name| section.argument(name).is_none()))?;
            Some(self.slip(location, what, &path, meant))
        };
        slips.extend(section.arguments().filter_map(|it| judge(it.name(), "argument", it.name_location())));
        for block in section.sections() {
            let generated = block.label().filter(|_| block.kind() == "dynamic");
            let name = generated.map_or(block.kind(), |label| label);
            slips.extend(judge(name, "block", block.header()));
            let path = format!("{prefix}{name}");
            let body = if generated.is_some() { block.sections_of("content").next() } else { Some(block.clone()) };
            if let Some(body) = body.filter(|_| !is_own(name) && self.lists_contents(&path)) {
                self.check_body(&body, &format!("{path}."), slips);
            }
        }
    }

    /// Checks the first name of each entry of `ignore_changes`.
    fn check_ignored(self, section: &Section, slips: &mut Vec<Slip>) {
        let lifecycle = section.lifecycle();
        let Some(ignored) = lifecycle.as_ref().and_then(|lifecycle| lifecycle.argument("ignore_changes")) else {
            return;
        };
        let ExprKind::Tuple(entries) = &ignored.expr().kind else { return };
        slips.extend(entries.iter().filter_map(|entry| {
            let name = entry.reference()?.first().copied().filter(|name| !self.has(name))?;
            let meant = slip::meant(name, self.names_under("", false))?;
            Some(self.slip(ignored.file.at(entry.range), "argument", name, meant))
        }));
    }

    fn slip(self, location: Location, what: &str, path: &str, meant: &'static str) -> Slip {
        let fault = format!("`{}{}` has no {what} `{path}`", if self.is_data { "data." } else { "" }, self.name);
        Slip { provider: self.provider, location, fault, meant, is_guarded: false }
    }

    fn schema(self, major: Option<u32>) -> Option<&'static Resource> {
        if self.is_data {
            infralint_catalog::data_source(self.name, major)
        } else {
            infralint_catalog::resource(self.name, major)
        }
    }

    /// Its schema in each major version held, newest first. An older one is read only if it is asked for.
    fn schemas(self) -> impl Iterator<Item = &'static Resource> {
        self.provider.majors().filter_map(move |major| self.schema(Some(major)))
    }

    fn has(self, path: &str) -> bool {
        self.schemas().any(|schema| schema.attribute(path).is_some() || schema.block(path).is_some())
    }

    fn lists_contents(self, path: &str) -> bool {
        self.schemas().find_map(|schema| schema.block(path)).is_some_and(|block| !block.is_truncated)
    }

    /// The names directly under `prefix`, which is empty or ends in a dot.
    fn names_under(self, prefix: &str, only_arguments: bool) -> impl Iterator<Item = &'static str> {
        let paths = self.schemas().flat_map(move |schema| {
            let attributes = schema.attributes().filter(move |(_, it)| !only_arguments || !it.is_computed_only());
            attributes.map(|(path, _)| path).chain(schema.blocks().map(|(path, _)| path))
        });
        paths.filter_map(move |path| path.strip_prefix(prefix)).filter(|name| !name.contains('.'))
    }
}
