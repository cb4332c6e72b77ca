//! The public host names that a deployment claims.

use std::sync::Arc;

use infralint_core::catalog::{self, HostClaim, Role};
use infralint_core::eval::{Evaluation, Instance};
use infralint_core::expr::{HopKind, Value};
use infralint_core::layout::names;

/// Last labels that the public DNS does not serve.
const PRIVATE_ENDINGS: &[&str] = &["corp", "home", "internal", "invalid", "lan", "local", "localhost", "private"];

/// The claims of one evaluation.
pub(crate) struct Claims(pub(crate) Vec<Claim>);

pub(crate) struct Claim {
    pub(crate) host: Host,
    /// The id of a record's zone, where it is written out.
    pub(crate) zone_id: Option<Arc<str>>,
    /// The argument's value.
    pub(crate) value: Value,
    /// An index into the evaluation's instances.
    pub(crate) instance: usize,
}

/// What only one environment can have.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Host {
    /// In lower case, without a final dot. It has no dot at all if it is relative to a zone known only by its id.
    pub(crate) name: String,
    is_for_mail: bool,
}

impl Claims {
    pub(crate) fn of(evaluation: &Evaluation) -> Arc<Self> {
        evaluation.summary(|evaluation| {
            let mut claims = Vec::new();
            for (index, instance) in evaluation.instances.iter().enumerate() {
                for argument in catalog::host_claims(instance.kind()) {
                    let names = instance.get_all(argument.attribute).into_iter();
                    let names = names.flat_map(|it| if it.is_sequence() { it.items().collect() } else { vec![it] });
                    claims.extend(names.filter_map(|name| Claim::read(evaluation, index, argument, name)));
                }
            }
            Self(claims)
        })
    }
}

impl Claim {
    fn read(evaluation: &Evaluation, index: usize, argument: &HostClaim, value: Value) -> Option<Self> {
        let instance = Some(&evaluation.instances[index]).filter(|instance| !instance.address.is_symbolic())?;
        let record_type = match argument.record_type {
            Some(path) => instance.get(path)?.to_text()?.to_uppercase(),
            None => "A".to_owned(),
        };
        let zone_id = argument.zone.and_then(|path| instance.get(path));
        let zone = zone_id.as_ref().and_then(|id| zone_behind(evaluation, id));
        if !matches!(&*record_type, "A" | "AAAA" | "CNAME" | "HTTPS" | "MX") || zone.is_some_and(is_private) {
            return None;
        }

        let own = normal(&value)?;
        let name = match (argument.domain, zone.and_then(domain_of)) {
            (Some(path), _) => under(&own, &normal(&instance.get(path)?)?),
            (None, Some(domain)) if own != domain && !own.ends_with(&format!(".{domain}")) => under(&own, &domain),
            (None, _) => own,
        };
        let zone_id = zone_id.filter(|_| zone.is_none()).and_then(|id| id.to_text());
        let zone_id = zone_id.filter(|id| !names::is_placeholder(id));
        let is_whole = name.contains('.') || zone_id.is_some();
        (is_whole && serves_the_public(&name) && !is_sample(&name, &value)).then(|| Self {
            host: Host { name, is_for_mail: record_type == "MX" },
            zone_id,
            value,
            instance: index,
        })
    }

    /// Whether two claims to one host meet. Records in two zones do not: one of the zones is private or not delegated.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.zone_id.is_none() || other.zone_id.is_none() || self.zone_id == other.zone_id
    }
}

/// The zone that a record refers to, by an attribute of its block or, on Google, by its name.
fn zone_behind<'a>(evaluation: &'a Evaluation, id: &Value) -> Option<&'a Instance> {
    let is_zone = |instance: &&Instance| catalog::role(instance.kind()) == Some(Role::DnsZone);
    let mut zones = evaluation.instances.iter().chain(&evaluation.data).filter(is_zone);
    let is_named = |zone: &&Instance| ["name", "zone_id"].iter().any(|path| zone.get(path).as_ref() == Some(id));
    evaluation.instance_behind(id).filter(is_zone).or_else(|| zones.find(is_named))
}

fn is_private(zone: &Instance) -> bool {
    let says = |path, word| zone.get(path).and_then(|value| value.to_text()).is_some_and(|text| &*text == word);
    let has_network = ["vpc", "vpc_id"].iter().filter_map(|path| zone.get(path)).any(|vpc| vpc.len() != Some(0));
    has_network || says("private_zone", "true") || says("visibility", "private")
}

fn domain_of(zone: &Instance) -> Option<String> {
    normal(&["dns_name", "zone", "name"].iter().find_map(|path| zone.get(path))?).filter(|name| name.contains('.'))
}

fn normal(name: &Value) -> Option<String> {
    Some(name.as_str()?.trim_end_matches('.').to_lowercase())
}

fn under(name: &str, domain: &str) -> String {
    if matches!(name, "" | "@") { domain.to_owned() } else { format!("{name}.{domain}") }
}

/// Labels that begin with an underscore prove ownership or hold keys.
fn serves_the_public(name: &str) -> bool {
    let is_private = name.rsplit_once('.').is_some_and(|(_, ending)| PRIVATE_ENDINGS.contains(&ending));
    !is_private && !name.split('.').any(|label| label.starts_with('_')) && !names::is_placeholder(name)
}

/// `example.com` as a variable's default is there to be replaced.
fn is_sample(name: &str, value: &Value) -> bool {
    name.split('.').any(|label| label == "example")
        && value.origin().hops().iter().any(|hop| matches!(hop.kind, HopKind::Default(_)))
}
