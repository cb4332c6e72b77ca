//! Groups the files that serve one root into its deployments.

use std::collections::{BTreeMap, BTreeSet};

use infralint_module::{Module, Parsed};
use infralint_scan::RepoPath;
use infralint_syntax::Name;
use rustc_hash::FxHashSet;

use crate::draft::Draft;
use crate::input_files::{self, InputFile, Served, Tie};
use crate::words::{self, Word};
use crate::{Environment, Settings, Tier, folders, names, scope};

/// A file of unknown purpose is compared with this many that name an environment.
const SAMPLE: usize = 8;

/// One root's files, sorted out.
#[derive(Default)]
pub(crate) struct Variants {
    /// A deployment for each environment and, within one, for each region or the like.
    pub(crate) drafts: Vec<Draft>,
    /// The files that name no environment, for a root whose environment is known some other way.
    pub(crate) common: Draft,
}

/// A file, with what its path says.
struct Reading<'a> {
    file: &'a InputFile,
    tie: Tie,
    /// The words that set it apart, such as `prod` and `weu`.
    words: BTreeSet<String>,
    /// Those words as written.
    label: String,
    environment: Option<Environment>,
}

/// The deployments that `served` imply for `module`.
pub(crate) fn read(module: &Module, served: &[Served], settings: &Settings) -> Variants {
    let has_own = |is_backend| {
        served.iter().any(|served| {
            served.file.is_backend == is_backend
                && matches!(served.tie, Tie::Inside | Tie::Named)
                && names::deciding_word(&served.file.way).is_some()
        })
    };
    let has_own = [has_own(false), has_own(true)];
    let mut readings: Vec<Reading> =
        served.iter().map(|served| Reading::new(served, &module.folder, settings)).collect();
    readings.retain(|reading| !reading.file.is_backend || module.backend.is_some());
    for reading in readings.iter_mut().filter(|reading| reading.tie == Tie::Fits) {
        if has_own[0] || has_own[usize::from(reading.file.is_backend)] {
            reading.tie = Tie::Beneath;
        }
    }
    forget_unconfirmed(&mut readings);
    learn_invented(&mut readings);

    let mut common = Vec::new();
    let mut unexplained = Vec::new();
    let mut by_environment: BTreeMap<String, Vec<Reading>> = BTreeMap::new();
    for reading in readings {
        match &reading.environment {
            Some(environment) => by_environment.entry(names::identity(&environment.name)).or_default().push(reading),
            None if reading.words.is_empty() => common.push(reading),
            None => unexplained.push(reading),
        }
    }
    let mut drafts: Vec<Draft> =
        by_environment.into_values().flat_map(|readings| drafts_of(readings, &common)).collect();
    unexplained.retain(|reading| matches!(reading.tie, Tie::Inside | Tie::Named));
    if drafts.is_empty() && are_alternatives(&unexplained, module) {
        for reading in &mut unexplained {
            let folders = reading.file.way.rsplit_once('/').unwrap_or_default().0;
            let folder_words = words::split(folders).into_iter().map(|word| word.text).collect();
            reading.label = reading.label_without(&folder_words).to_owned();
        }
        drafts = drafts_of(unexplained, &common);
    }
    let is_needed = |reading: &&Reading| {
        reading.tie != Tie::Beneath
            && (reading.tie != Tie::Fits || reading.file.is_backend || reading.sets_required(module))
    };
    Variants { drafts, common: layered(common.iter().filter(is_needed)) }
}

/// The environment that the way to a file names, the file's own name first.
pub(crate) fn environment_in(way: &str, settings: &Settings) -> Option<Environment> {
    if let Some(declared) = settings.environment_in(way) {
        return Some(Environment::named(declared));
    }
    let known = way.split('/').filter_map(|name| {
        let (word, meaning) = names::deciding_word(name)?;
        Some((Environment::named(&name[word.range].to_lowercase()), meaning))
    });
    // `prod/load-test.tfvars` is production's.
    let rank = |(environment, meaning): &(Environment, names::Meaning)| {
        (!environment.is_group(), !meaning.is_everyday && meaning.name != "test")
    };
    known.max_by_key(rank).map(|(environment, _)| environment)
}

impl<'a> Reading<'a> {
    fn new(served: &'a Served, root: &RepoPath, settings: &Settings) -> Self {
        let file = &*served.file;
        let stated = stated_environment(&file.parsed).map(|name| name.to_lowercase());
        let root_words = if served.tie == Tie::Named { words::split(root.as_str()) } else { Vec::new() };
        let is_telling = |word: &Word| {
            let is_root_word =
                root_words.iter().any(|other| other.text == word.text) && !names::is_plain_word(&word.text);
            let is_stated = names::is_shared_word(&word.text) && stated.as_ref() == Some(&word.text);
            is_stated || !is_root_word && !input_files::is_filler(&word.text)
        };
        let mut telling = BTreeSet::new();
        let mut parts = Vec::new();
        let is_root_name = |name: &&str| {
            served.tie == Tie::Named
                && name.split('.').next() == Some(root.file_name())
                && !names::is_plain_word(root.file_name())
        };
        for name in file.way.split('/').filter(|name| !is_root_name(name) || name.matches('.').count() > 1) {
            let words: Vec<Word> = words::split(name).into_iter().filter(is_telling).collect();
            telling.extend(words.iter().map(|word| names::usual_spelling(&word.text)));
            if let (Some(first), Some(last)) = (words.first(), words.last()) {
                parts.push(&name[first.range.start..last.range.end]);
            }
        }
        parts.dedup();
        let environment = environment_in(&parts.join("/"), settings);
        Self { file, tie: served.tie, words: telling, label: parts.join("-"), environment }
    }

    /// Its label, less any of these words at either end: `alpaca` for `weu-alpaca` beside `weu-dev`.
    fn label_without(&self, others: &BTreeSet<String>) -> &str {
        let mut words = words::split(&self.label);
        words.retain(|word| !others.contains(&word.text));
        words
            .first()
            .zip(words.last())
            .map_or(&self.label, |(first, last)| &self.label[first.range.start..last.range.end])
    }

    fn is_in_container(&self) -> bool {
        self.file.way.rsplit('/').skip(1).take(2).any(names::holds_environments)
    }

    fn sets_required(&self, module: &Module) -> bool {
        folders::required_variables(module).any(|name| self.file.parsed.body.attribute(name).is_some())
    }

    fn states(&self, name: &str) -> bool {
        stated_environment(&self.file.parsed).is_some_and(|stated| names::same_environment(&stated, name))
    }

    /// Whether the two set mostly the same keys, so that one is used instead of the other and not on top of it.
    fn rivals(&self, other: &Self) -> bool {
        let ours: FxHashSet<&str> = self.file.keys().collect();
        let common = other.file.keys().filter(|key| ours.contains(key)).count();
        self.file.is_backend == other.file.is_backend
            && common > 0
            && common * 2 >= ours.len().max(other.file.keys().count())
    }
}

/// `test.tfvars` or `demo.tfvars` with no other environment beside it is more often a fixture.
fn forget_unconfirmed(readings: &mut Vec<Reading>) {
    let is_doubtful = |reading: &Reading| {
        let name = &reading.environment.as_ref()?.name;
        let is_vague =
            names::deciding_word(name).is_some_and(|(_, meaning)| meaning.is_everyday || meaning.name == "test");
        Some(is_vague && !reading.is_in_container() && !reading.file.is_backend)
    };
    if !readings.iter().any(|reading| is_doubtful(reading) == Some(false)) {
        readings.retain(|reading| is_doubtful(reading).is_none());
    }
}

/// `alpaca.tfvars` is an environment if it is built like `staging.tfvars`, calls itself one, or lies in `envs`.
fn learn_invented(readings: &mut [Reading]) {
    let models: Vec<&Reading> = readings.iter().filter(|reading| reading.environment.is_some()).take(SAMPLE).collect();
    let mut learnt: BTreeMap<BTreeSet<String>, Environment> = BTreeMap::new();
    for reading in readings.iter().filter(|reading| reading.environment.is_none() && !reading.words.is_empty()) {
        let depth = |reading: &Reading| reading.file.way.matches('/').count();
        let model = models.iter().find(|model| depth(model) == depth(reading) && model.rivals(reading));
        let is_own = matches!(reading.tie, Tie::Inside | Tie::Named);
        if model.is_some() || reading.states(&reading.label) || is_own && reading.is_in_container() {
            let stated_tier = || names::tier_of(&stated_environment(&reading.file.parsed)?);
            let tier: Option<Tier> = names::tier_of(&reading.label).or_else(stated_tier);
            let name = model.map_or(&*reading.label, |model| reading.label_without(&model.words)).into();
            let environment = learnt.entry(reading.words.clone()).or_insert(Environment { name, tier });
            environment.tier = environment.tier.or(tier);
        }
    }
    for reading in readings.iter_mut().filter(|reading| reading.environment.is_none()) {
        reading.environment = learnt.get(&reading.words).cloned();
    }
}

/// Whether files that name no environment, such as one for each region or customer, each give the root a deployment.
fn are_alternatives(readings: &[Reading], module: &Module) -> bool {
    let sample = &readings[..readings.len().min(SAMPLE)];
    let has_rival =
        |reading: &Reading| sample.iter().any(|other| other.words != reading.words && other.rivals(reading));
    readings.iter().all(|reading| reading.file.is_backend || reading.sets_required(module))
        && sample.iter().any(has_rival)
}

/// One environment's deployments: one for each set of words that no other file builds on.
fn drafts_of(mut readings: Vec<Reading>, common: &[Reading]) -> Vec<Draft> {
    merge_parts(&mut readings);
    readings.sort_by_key(|reading| (reading.words.len(), reading.tie != Tie::Beneath, reading.file.is_backend));
    let mut variants: BTreeMap<&BTreeSet<String>, Vec<&Reading>> = BTreeMap::new();
    for reading in &readings {
        variants.entry(&reading.words).or_default().push(reading);
    }
    variants.retain(|_, files| files.iter().any(|reading| reading.tie != Tie::Beneath));
    let mut bases = FxHashSet::default();
    let mut drafts = Vec::new();
    for (&words, own) in &variants {
        let shorter = &readings[..readings.partition_point(|reading| reading.words.len() < words.len())];
        let mut layers: Vec<&Reading> = shorter.iter().filter(|layer| layer.words.is_subset(words)).collect();
        let rivals: Vec<_> = (layers.iter().copied())
            .filter(|layer| own.iter().any(|reading| reading.rivals(layer)))
            .map(|layer| &layer.words)
            .collect();
        layers.retain(|layer| !rivals.contains(&&layer.words));
        bases.extend(layers.iter().map(|layer| &layer.words));
        let Some(first) = own.iter().find(|reading| reading.tie != Tie::Beneath) else { continue };
        // `backend.conf` beside `backend-prod.conf` with the same settings is some other environment's.
        let is_replaced = |layer: &Reading| layer.file.is_backend && own.iter().any(|reading| reading.rivals(layer));
        let draft = Draft {
            environment: first.environment.clone(),
            label: Some(first.label.as_str().into()),
            reason: format!("{} `{}`", if first.file.is_backend { "backend file" } else { "var-file" }, first.file.way),
            is_from_outside: own.iter().all(|reading| reading.tie != Tie::Inside),
            ..layered(common.iter().filter(|layer| !is_replaced(layer)).chain(layers).chain(own.iter().copied()))
        };
        drafts.push((words, draft));
    }
    drafts.into_iter().filter(|(words, _)| !bases.contains(words)).map(|(_, draft)| draft).collect()
}

/// Files of one environment that share no key, such as `prod/network.tfvars`, `prod/db.tfvars` and a backend file, are
/// parts of one deployment whatever else their names say. Regions in files of their own would set the same keys.
fn merge_parts(readings: &mut [Reading]) {
    let is_own = |reading: &Reading| reading.tie != Tie::Beneath;
    let mut seen = FxHashSet::default();
    let are_disjoint = (readings.iter().filter(|reading| is_own(reading))).all(|reading| {
        reading.file.keys().all(|key| seen.insert((reading.file.is_backend, key))) && reading.file.keys().count() > 0
    });
    let shortest = readings
        .iter()
        .filter(|reading| is_own(reading))
        .min_by_key(|reading| (reading.file.is_backend, reading.words.len()));
    let Some((words, label)) =
        shortest.filter(|_| are_disjoint).map(|first| (first.words.clone(), first.label.clone()))
    else {
        return;
    };
    let has_parts = readings.iter().filter(|reading| is_own(reading) && !reading.file.is_backend).count() > 1;
    for reading in readings.iter_mut().filter(|reading| is_own(reading)) {
        let name = reading.environment.as_ref().filter(|_| has_parts).map(|environment| environment.name.to_string());
        (reading.words, reading.label) = (words.clone(), name.unwrap_or_else(|| label.clone()));
    }
}

fn layered<'a>(readings: impl Iterator<Item = &'a Reading<'a>>) -> Draft {
    let mut draft = Draft::default();
    for file in readings.map(|reading| reading.file) {
        if file.is_backend { &mut draft.backend_files } else { &mut draft.var_files }.push(file.path().clone());
    }
    draft
}

/// The environment that a var-file names in a variable or a tag.
pub(crate) fn stated_environment(parsed: &Parsed) -> Option<Name> {
    parsed.arguments().find_map(|argument| match argument.as_str() {
        Some(text) => names::is_environment_key(argument.name()).then(|| text.clone()),
        None if scope::is_tags(argument.name()) => {
            scope::environment_tags(argument.expr()).find_map(|tag| tag.as_str().cloned())
        }
        None => None,
    })
}
