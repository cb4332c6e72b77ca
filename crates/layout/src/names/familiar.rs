//! What names say about environments in any project.

use std::ops::Range;

use super::lists::WordList;
use super::tier::Tier;
use super::words::{self, Word};

/// An environment's name inside a longer text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    /// The bytes that spell it, such as `Pre-Prod` or `dev2`.
    pub range: Range<usize>,
    /// Its usual spelling, such as `preprod` or `dev`.
    pub name: &'a str,
    /// Production or not.
    pub tier: Tier,
}

/// The tier that a name states: production for `prd` and `weu-prod01`, but not for `pre-prod`; shared for `global`.
pub fn tier_of(name: &str) -> Option<Tier> {
    if let Some((_, meaning)) = deciding_word(name) {
        return Some(meaning.tier());
    }
    if name.eq_ignore_ascii_case("live") {
        return Some(Tier::Production);
    }
    words::split(name).iter().any(|word| is_shared_word(&word.text)).then_some(Tier::Shared)
}

/// Whether two names mean one environment, as `prod`, `Production` and `weu-prd` do. `dev` and `dev2` do not, but
/// `prod01` is a part of `prod`.
pub fn same_environment(left: &str, right: &str) -> bool {
    if left.eq_ignore_ascii_case(right) {
        return true;
    }
    let (left, right) = (identity(left), identity(right));
    let is_part_of = |part: &str, whole: &str| whole == "prod" && without_number(part) == whole;
    left == right || is_part_of(&left, &right) || is_part_of(&right, &left)
}

/// The environment words in a text, in order. Words that are as often plain English, such as `review` and
/// `integration`, are left out: look for those with [`mentions_of`] where the project has such an environment.
pub fn mentions(text: &str) -> Vec<Mention<'static>> {
    let mention = |word: Word| {
        let meaning = meaning(&word.text).filter(|meaning| !meaning.is_everyday)?;
        Some(Mention { range: word.range, name: meaning.name, tier: meaning.tier() })
    };
    words::split(text).into_iter().filter_map(mention).collect()
}

/// The places where a text names this environment in whole words, under any of its spellings. None overlap.
pub fn mentions_of(text: &str, environment: &str) -> Vec<Range<usize>> {
    let wanted = words::split(environment);
    let wanted: Vec<_> = wanted.iter().map(|word| spelling_parts(&word.text)).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    let mut found: Vec<Range<usize>> = words::split(text)
        .windows(wanted.len())
        .filter(|run| run.iter().zip(&wanted).all(|(word, wanted)| spelling_parts(&word.text) == *wanted))
        .map(|run| run[0].range.start..run[run.len() - 1].range.end)
        .collect();
    // A name that repeats a word, such as `a-a`, matches `a-a-a` twice.
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// A text with a NUL wherever it names this environment, so that it is equal in all environments.
pub fn without_environment(text: &str, environment: &str) -> String {
    let mut rest = text.to_owned();
    mentions_of(text, environment).into_iter().rev().for_each(|mention| rest.replace_range(mention, "\0"));
    rest
}

/// The words of a name, in lower case. It is split at punctuation and where `camelCase` rises.
pub fn words_in(text: &str) -> impl DoubleEndedIterator<Item = String> + use<> {
    words::split(text).into_iter().map(|word| word.text)
}

/// Whether any word of a text is in a list.
pub fn has_word(text: &str, list: WordList) -> bool {
    words_in(text).any(|word| list.has(&word))
}

/// The words just before and just after a part of a text. Either is empty if there is none.
pub fn neighbours(text: &str, part: &Range<usize>) -> (String, String) {
    (
        words_in(&text[..part.start]).next_back().unwrap_or_default(),
        words_in(&text[part.end..]).next().unwrap_or_default(),
    )
}

/// The ways in which a text may spell this environment, in lower case and the longest first.
pub fn spellings(environment: &str) -> Vec<String> {
    let own = environment.to_lowercase();
    let word = deciding_word(environment).map_or_else(|| own.clone(), |(word, _)| word.text);
    let (stem, number) = word.split_at(without_number(&word).len());
    let known = WordList::ENVIRONMENT.row_of(stem).chain(WordList::EVERYDAY_ENVIRONMENT.row_of(stem));
    let mut spellings: Vec<String> = known.map(|spelling| format!("{spelling}{number}")).collect();
    spellings.extend([own.replace('-', "_"), own.replace(['-', '_'], ""), own]);
    spellings.sort_by(|left, right| (right.len(), left).cmp(&(left.len(), right)));
    spellings.dedup();
    spellings
}

/// Whether an input, local or tag with this name holds the environment's name.
pub fn is_environment_key(name: &str) -> bool {
    let words = words::split(name);
    let words: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let words = words.strip_suffix(&["name"]).unwrap_or(&words);
    match words {
        ["env" | "environment" | "stage" | "envname" | "environmentname"] => true,
        [qualifier, "env" | "environment" | "stage"] => WordList::ENVIRONMENT_QUALIFIER.has(qualifier),
        _ => false,
    }
}

/// The tier of a name that is known to be an environment's, for which fainter signs are enough.
pub(crate) fn likely_tier(name: &str) -> Option<Tier> {
    let words = words::split(name);
    let words = words.iter().map(|word| word.text.as_str()).filter(|word| !without_number(word).is_empty());
    match words.collect::<Vec<_>>()[..] {
        [.., "non" | "pre", "live"] => Some(Tier::NonProduction),
        [.., "live" | "mainnet"] | ["pro"] => Some(Tier::Production),
        [.., last]
            if WordList::LOWER_ENVIRONMENT.has(last) || WordList::LOWER_ENVIRONMENT.has(without_number(last)) =>
        {
            Some(Tier::NonProduction)
        }
        _ => None,
    }
}

/// What a known word stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Meaning {
    pub(crate) name: &'static str,
    pub(crate) is_everyday: bool,
}

impl Meaning {
    pub(crate) fn tier(self) -> Tier {
        if self.name == "prod" { Tier::Production } else { Tier::NonProduction }
    }
}

/// The meaning of one lower-case word, which may end in a number.
pub(crate) fn meaning(word: &str) -> Option<Meaning> {
    let stem = without_number(word);
    let find = |list: WordList, is_everyday| Some(Meaning { name: list.row_of(stem).next()?, is_everyday });
    find(WordList::ENVIRONMENT, false).or_else(|| find(WordList::EVERYDAY_ENVIRONMENT, true))
}

/// The word that settles which environment a compound name means: the last plain one, else the last everyday one.
pub(crate) fn deciding_word(name: &str) -> Option<(Word, Meaning)> {
    let known = words::split(name).into_iter().filter_map(|word| meaning(&word.text).map(|meaning| (word, meaning)));
    known.max_by_key(|(_, meaning)| !meaning.is_everyday)
}

/// A text that is equal for all the names of one environment.
pub(crate) fn identity(name: &str) -> String {
    match deciding_word(name) {
        Some((word, _)) => usual_spelling(&word.text),
        None => name.to_lowercase().replace('_', "-"),
    }
}

pub(crate) fn usual_spelling(word: &str) -> String {
    spelling_parts(word).concat()
}

/// A word's usual spelling, and the number after it.
fn spelling_parts(word: &str) -> [&str; 2] {
    let (stem, number) = word.split_at(without_number(word).len());
    [meaning(word).map_or(stem, |meaning| meaning.name), number]
}

pub(crate) fn is_plain_word(word: &str) -> bool {
    meaning(&word.to_lowercase()).is_some_and(|meaning| !meaning.is_everyday)
}

pub(crate) fn is_shared_word(word: &str) -> bool {
    WordList::SHARED.has(word)
}

/// Whether a folder with this name usually holds one entry for each environment.
pub(crate) fn holds_environments(folder: &str) -> bool {
    WordList::CONTAINER.has(&folder.to_lowercase())
}

pub(crate) fn without_number(word: &str) -> &str {
    word.trim_end_matches(|character: char| character.is_ascii_digit())
}
