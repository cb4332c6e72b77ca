//! The hosts, accounts and images that a deployment is given, for comparing it with its other environments.

use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_eval::{Evaluation, Project, written_at};
use infralint_expr::{Part, Value};
use infralint_layout::names;
use infralint_scan::Location;

use crate::hosts::has_public_ending;
use crate::tiers::opposite;

/// Endings that are as often those of a file as of a host.
const FILE_ENDINGS: &[&str] = &["cs", "db", "go", "gz", "js", "md", "pl", "py", "rb", "rs", "sh", "tf", "ts"];

/// Keys under which an address is only spoken of.
const PROSE: &[&str] = &["comment", "description", "labels", "tags", "default_tags"];

/// A deployment's endpoints, by the input or argument that holds them.
pub(crate) struct Endpoints(pub(crate) BTreeMap<String, Vec<Endpoint>>);

/// A value that says where something is.
pub(crate) struct Endpoint {
    pub(crate) kind: Kind,
    pub(crate) value: Value,
    pub(crate) text: Arc<str>,
    /// The part of the text that says where, without a version or a path.
    pub(crate) place: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Host,
    Account,
    Image,
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Account => "account",
            Self::Image => "image",
        }
    }
}

impl Endpoints {
    /// Those in the root's variables, locals, providers and resources, and in the inputs of the modules that it calls.
    pub(crate) fn of(evaluation: &Evaluation) -> Arc<Self> {
        evaluation.summary(|evaluation| {
            let mut found = Self(BTreeMap::new());
            let root = evaluation.root_module();
            root.locals.iter().for_each(|(name, value)| found.add(&|| format!("local.{name}"), name, Part::of(value)));
            for module in evaluation.modules.iter().filter(|module| module.address.steps().len() <= 1) {
                let holder = if module.address.is_root() { "var".to_owned() } else { module.address.to_string() };
                module
                    .variables
                    .iter()
                    .for_each(|(name, value)| found.add(&|| format!("{holder}.{name}"), name, Part::of(value)));
            }
            // An aliased provider often acts for another environment.
            for provider in evaluation.providers.iter().filter(|it| it.module.is_root() && it.alias.is_none()) {
                found.add(&|| format!("provider.{}", provider.name), "", Part::of(&provider.config));
            }
            for instance in evaluation.instances.iter().take_while(|instance| instance.address.module.is_root()) {
                found.add(&|| instance.address.to_string(), "", Part::of(&instance.attributes));
            }
            found
        })
    }

    pub(crate) fn at(&self, holder: &str) -> &[Endpoint] {
        self.0.get(holder).map_or(&[], Vec::as_slice)
    }

    /// `name` is the last step of `path`, which is only written out when there is an endpoint to keep under it.
    fn add(&mut self, path: &dyn Fn() -> String, name: &str, part: Part<'_>) {
        let value = part.bare();
        if value.is_masked() || value.as_unknown().is_some() || PROSE.contains(&name) {
            return;
        }
        if let Some(endpoint) = Endpoint::read(name, part) {
            // Most holders have one.
            self.0.entry(path()).or_insert_with(|| Vec::with_capacity(1)).push(endpoint);
        }
        part.items().for_each(|item| self.add(path, name, item));
        for (key, entry) in part.entries() {
            // In a list of settings, each is known by its name.
            let name = || part.get("name").or_else(|| part.get("key"))?.bare().to_text();
            let label = if &**key == "value" { name() } else { None };
            let key = label.as_ref().unwrap_or(key);
            self.add(&|| format!("{}.{key}", path()), key, entry);
        }
    }
}

impl Endpoint {
    /// Where it and `other` are each written whole, if those are two places.
    pub(crate) fn written_apart_from(&self, other: &Self) -> Option<(Location, Location)> {
        written_at(&self.value).zip(written_at(&other.value)).filter(|(ours, theirs)| ours != theirs)
    }

    fn read(name: &str, part: Part<'_>) -> Option<Self> {
        let text = part.bare().as_str().filter(|text| may_locate(text) || is_account_name(name))?;
        let (kind, place) = locate(name, text).filter(|_| !names::is_placeholder(text) && !is_mixed_list(text))?;
        Some(Self { kind, place: place.to_lowercase(), text: part.bare().to_text()?, value: part.to_value() })
    }
}

/// A quick test that most text fails.
fn may_locate(text: &str) -> bool {
    text.len() < 512 && (text.contains(['.', ':']) || is_account_number(text)) && !text.contains([' ', '\n', '{'])
}

/// Whether a text lists several things with commas, and they do not all name the same environment.
fn is_mixed_list(text: &str) -> bool {
    let named = |item| names::mentions(item).pop().map(|mention| mention.name);
    text.split_once(',').is_some_and(|(first, rest)| rest.split(',').any(|item| named(item) != named(first)))
}

fn is_account_number(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_account_name(name: &str) -> bool {
    matches!(name, "project" | "project_id" | "subscription_id" | "profile") || name.ends_with("_project_id")
}

fn locate<'a>(name: &str, text: &'a str) -> Option<(Kind, &'a str)> {
    if is_account_number(text) || is_account_name(name) {
        return Some((Kind::Account, text));
    }
    if text.starts_with("arn:") {
        return text.split(':').nth(4).filter(|it| is_account_number(it)).map(|account| (Kind::Account, account));
    }
    let (has_scheme, rest) = text.split_once("://").map_or((false, text), |(_, rest)| (true, rest));
    let host = rest.split(['/', ':', '?']).next()?.trim_end_matches('.');
    let (repository, version) = text.split_at(end_of_repository(text));
    let is_called_image = name.to_lowercase().contains("image");
    let is_image = match version {
        "" => is_called_image && is_host(host),
        _ => is_called_image || is_host(host) && repository.contains('/'),
    };
    if is_image && !has_scheme {
        return Some((Kind::Image, repository));
    }
    (is_host(host) || has_scheme && host.contains('.') && !host.contains('@')).then_some((Kind::Host, host))
}

/// Where an image's tag or digest starts, or else its end.
fn end_of_repository(image: &str) -> usize {
    let last = image.rfind('/').map_or(0, |slash| slash + 1);
    image[last..].find([':', '@']).map_or(image.len(), |at| last + at)
}

fn is_host(text: &str) -> bool {
    let Some((_, ending)) = text.rsplit_once('.') else { return false };
    let is_known = has_public_ending(text) || matches!(ending, "example" | "internal" | "local" | "lan" | "corp");
    is_known
        && ending.bytes().all(|byte| byte.is_ascii_lowercase())
        && !FILE_ENDINGS.contains(&ending)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-*".contains(&byte))
}

/// The deployments that are one component in different environments: those of one root, or of roots whose paths differ
/// only by environment. Each group has both sides of the production boundary.
pub(crate) fn siblings(project: &Project) -> Vec<Vec<&Arc<Evaluation>>> {
    let mut groups: BTreeMap<String, Vec<&Arc<Evaluation>>> = BTreeMap::new();
    for evaluation in project.deployed().filter(|evaluation| opposite(evaluation).is_some()) {
        if let Some(component) = evaluation.component() {
            groups.entry(component).or_default().push(evaluation);
        }
    }
    groups.into_values().filter(|group| group.iter().any(|it| it.tier() != group[0].tier())).collect()
}
