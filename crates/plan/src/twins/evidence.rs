//! What speaks for and against two objects being twins.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use infralint_address::{Endpoint, Key};
use infralint_catalog::Replacement;
use infralint_eval::Instance;
use infralint_layout::Tier;

use super::members::{Member, references};
use super::wording;
use crate::object::Object;
use crate::{AttributeChange, Comparison};

/// Endings of the arguments that name an object, for types and modules of which nothing is known.
const NAMING_WORDS: [&str; 10] =
    ["name", "id", "identifier", "prefix", "bucket", "domain", "email", "key", "path", "title"];

/// This many equal inputs outweigh a different name in two calls of a module of unknown contents.
const MANY_INPUTS: usize = 6;

/// How well two objects that may be twins agree.
#[derive(Clone)]
pub(super) struct Evidence {
    pub(super) rank: Rank,
    pub(super) is_certain: bool,
    /// Whether it is worth listing in a tie. Objects that all differ somewhat are more likely to be unrelated.
    pub(super) is_notable: bool,
    /// For each immutable value that differs only if two other objects are not twins, what each side reads.
    pub(super) awaits: Vec<(Vec<Endpoint>, Vec<Endpoint>)>,
}

/// The greater is the likelier twin. Later fields only break the ties of earlier ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// Whether the immutable values are equal, the words that those in doubt share, how many arguments agree, how
    /// many values do not, and how many of those no pairing of other objects could mend.
    pub(super) attributes: (bool, usize, usize, Reverse<(usize, usize)>),
    pub(super) consumers: usize,
    /// Whether they share an environment, whether their modules are one or hold other twins, and the names in common.
    pub(super) place: (bool, bool, usize),
}

/// What is known of two objects from the others around them.
pub(super) struct Surroundings<'a> {
    pub(super) comparison: &'a Comparison<'a>,
    /// The head's address of an object of the base. `None` while it has no twin.
    pub(super) rename: &'a dyn Fn(&Endpoint) -> Option<Endpoint>,
    /// How many arguments read the one in the base and the other in the head.
    pub(super) consumers: usize,
    pub(super) are_modules_kin: bool,
}

/// `None` if they are not twins.
pub(super) fn weigh(old: &Member<'_>, new: &Member<'_>, around: &Surroundings<'_>) -> Option<Evidence> {
    let likeness = match (old.object, new.object) {
        (Object::Instance(old), Object::Instance(new)) if may_be_one(old, new) => around.comparison.instances(old, new),
        (Object::Opaque(old), Object::Opaque(new)) => around.comparison.calls(old, new),
        _ => return None,
    };
    let mut tally = Tally { agreeing: likeness.agreeing, ..Tally::default() };
    for difference in &likeness.differences {
        tally.add(difference, new, around)?;
    }
    tally.is_renamed |= provisioners(old) != provisioners(new);

    let (old_words, new_words) = (words(&old.current), words(&new.address));
    let is_one_block = old.plan == new.plan && old.current.without_keys() == new.address.without_keys();
    let is_wrapped = old_words.is_subset(&new_words) || new_words.is_subset(&old_words);
    let is_vouched_for = is_wrapped || !is_one_block && around.consumers > 0;
    let is_alike = match tally.doubts.len() {
        0 => true,
        // Another key of one block, with other values, is another object.
        _ if is_one_block && tally.has_certain_doubt => false,
        doubts => tally.agreeing >= doubts || !tally.has_certain_doubt && !is_one_block && wording::is_alike(old, new),
    };
    // A call's label and the name that it passes are often changed together, and the module may rename in place.
    let keeps_its_inputs = new.instance().is_none() && tally.agreeing >= MANY_INPUTS.max(tally.doubts.len() + 1);
    let is_plausible = is_vouched_for || is_alike && (!tally.is_renamed || keeps_its_inputs);
    if !is_plausible || old.plan != new.plan && !crosses(old, new, is_vouched_for, &tally) {
        return None;
    }

    let is_proved = tally.doubts.is_empty() && !tally.is_open && !tally.is_renamed;
    let is_bare = tally.updates > tally.agreeing && old.is_anonymous() && !is_vouched_for;
    let shares_environment = old.evaluation.environment() == new.evaluation.environment();
    let folders = old.evaluation.root().segments().zip(new.evaluation.root().segments());
    let names = old_words.intersection(&new_words).count() + folders.take_while(|(old, new)| old == new).count();
    let rank = Rank {
        attributes: (
            is_proved,
            tally.shared_words,
            likeness.agreeing,
            Reverse((likeness.differences.len(), tally.updates)),
        ),
        consumers: around.consumers,
        place: (shares_environment, around.are_modules_kin, names),
    };
    let has_role = new.instance().is_some_and(|instance| infralint_catalog::role(instance.kind()).is_some());
    let is_notable = has_role || is_vouched_for || tally.updates == 0 && !tally.has_certain_doubt;
    Some(Evidence { rank, is_certain: is_proved && !is_bare && !new.is_supposed, is_notable, awaits: tally.awaits })
}

/// The differences between two objects, sorted by what they mean.
#[derive(Default)]
struct Tally<'a> {
    agreeing: usize,
    /// Differences that force no replacement.
    updates: usize,
    /// The arguments that both set, that may differ, and that may force replacement.
    doubts: BTreeSet<&'a str>,
    has_certain_doubt: bool,
    shared_words: usize,
    /// Whether such an argument is set on one side only.
    is_open: bool,
    /// Whether what names the real object differs.
    is_renamed: bool,
    awaits: Vec<(Vec<Endpoint>, Vec<Endpoint>)>,
}

impl<'a> Tally<'a> {
    /// `None` if the difference rules them out.
    fn add(&mut self, difference: &'a AttributeChange, new: &Member<'_>, around: &Surroundings<'_>) -> Option<()> {
        let AttributeChange { path, is_certain, forces, .. } = difference;
        let [read, reads] = [&difference.old, &difference.new].map(|value| references(value).collect::<Vec<_>>());
        let renamed: Option<Vec<_>> = read.iter().map(around.rename).collect();
        let is_set = !difference.old.is_null() && !difference.new.is_null();
        self.is_renamed |= *is_certain && is_set && is_name(new, path);
        match (forces, renamed) {
            (Replacement::Yes, _) if *is_certain => return None,
            (Replacement::Yes, Some(read)) if are_apart(&read, &reads) => return None,
            (_, None) if !is_certain && !reads.is_empty() => {
                self.agreeing += 1;
                self.awaits.extend((*forces == Replacement::Yes).then_some((read, reads)));
            }
            (Replacement::No, _) => self.updates += 1,
            _ if !is_set || new.instance().is_none() && matches!(&**path, "source" | "version") => self.is_open = true,
            _ => {
                self.doubts.extend(path.split('.').next());
                self.has_certain_doubt |= *is_certain;
                self.shared_words += wording::shared_words(&difference.old, &difference.new);
            }
        }
        Some(())
    }
}

/// Whether two values read objects of one type, and none in common.
pub(super) fn are_apart(read: &[Endpoint], reads: &[Endpoint]) -> bool {
    let (Some(Endpoint::Resource(old)), Some(Endpoint::Resource(new))) = (read.first(), reads.first()) else {
        return false;
    };
    let is_exact = |address: &Endpoint| address.keys().all(|key| *key != Key::Unknown);
    read.iter().chain(reads).all(is_exact)
        && old.resource.kind == new.resource.kind
        && read.iter().all(|address| !reads.contains(address))
}

fn may_be_one(old: &Instance, new: &Instance) -> bool {
    let differ = |old: Option<_>, new: Option<_>| old.zip(new).is_some_and(|(old, new)| old != new);
    let is_regional =
        || infralint_catalog::resource(new.kind(), None).is_some_and(|it| it.attribute("region").is_some());
    infralint_catalog::can_move(old.kind(), new.kind())
        && !differ(old.account(), new.account())
        && !(differ(old.region(), new.region()) && is_regional())
}

/// Unrelated states hold many objects that are alike, so it takes more to say that one went from here to there.
fn crosses(old: &Member<'_>, new: &Member<'_>, is_vouched_for: bool, tally: &Tally<'_>) -> bool {
    let [old_name, new_name] = [old, new].map(|member| member.instance()?.object_name());
    let is_same_object = old_name.zip(new_name).map(|(old, new)| old.is_same(&new));
    let [from, to] =
        [old, new].map(|it| it.evaluation.environment().filter(|_| it.evaluation.tier() != Some(Tier::Shared)));
    if from.zip(to).is_some_and(|(from, to)| from != to) {
        return is_same_object == Some(Some(true));
    }
    let is_equal = tally.doubts.is_empty() && tally.updates == 0 && !tally.is_renamed;
    match is_same_object {
        Some(answer) => answer != Some(false),
        None => !tally.is_renamed && is_vouched_for || is_equal && (!old.is_anonymous() || label(old) == label(new)),
    }
}

/// Whether an argument names the real object or is immutable.
pub(super) fn is_identifying(member: &Member<'_>, path: &str) -> bool {
    let schema = member.instance().and_then(|it| infralint_catalog::resource(it.kind(), it.provider_major));
    is_name(member, path) || schema.is_some_and(|schema| schema.replacement(path) == Replacement::Yes)
}

fn is_name(member: &Member<'_>, path: &str) -> bool {
    match member.instance().filter(|instance| infralint_catalog::resource(instance.kind(), None).is_some()) {
        Some(instance) => infralint_catalog::naming(instance.kind()).is_some_and(|naming| naming.attribute == path),
        None => looks_like_name(path),
    }
}

/// Whether an argument of which nothing is known seems to name the object.
pub(super) fn looks_like_name(path: &str) -> bool {
    let argument = path.strip_prefix("metadata.").unwrap_or(path);
    !argument.contains('.') && NAMING_WORDS.iter().any(|word| argument.ends_with(word))
}

/// A resource that only exists to run commands is known by those.
fn provisioners(member: &Member<'_>) -> Vec<String> {
    let blocks = member
        .instance()
        .filter(|_| member.is_anonymous())
        .into_iter()
        .flat_map(|it| it.section.sections_of("provisioner"));
    blocks.map(|block| block.location().text().split_whitespace().collect()).collect()
}

fn label<'a>(member: &Member<'a>) -> Option<&'a str> {
    member.instance().map(|instance| &*instance.address.resource.name)
}

/// The labels, in one style, and keys of an address. Index 0 is left out, since it is what a block without a key becomes.
fn words(address: &Endpoint) -> BTreeSet<String> {
    let calls = address.module().steps().iter().map(|step| step.name.to_string());
    let label = if let Endpoint::Resource(it) = address { Some(it.resource.name.to_string()) } else { None };
    let keys = address.keys().filter_map(|key| match key {
        Key::Name(name) => Some(name.to_string()),
        Key::Index(index @ 1..) => Some(index.to_string()),
        _ => None,
    });
    calls.chain(label).map(|label| label.to_lowercase().replace('-', "_")).chain(keys).collect()
}
