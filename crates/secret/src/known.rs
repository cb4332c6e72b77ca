//! Secrets that were told in one place, and are hidden wherever they recur.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem;

use crate::assignments::credentials;
use crate::shapes::starred;
use crate::spelling::spelt;
use crate::words::{is_plain, last_step};
use crate::{
    Assignment, generated_words, hidden_in, is_likely_secret, is_password_name, is_secret_name, is_secret_option,
    looks_generated,
};

/// Shorter text turns up by chance.
const SHORTEST: usize = 6;

/// Plain words that are shorter, such as `postgres` or `ap-southeast-2`, are ordinary names wherever else they stand.
const SHORTEST_PLAIN: usize = 15;

/// A longer text is a document, of which only parts are secret.
const LONGEST: usize = 8192;

/// How much of one text is searched for secrets that may recur. No cloud takes a start-up script that is longer.
const SEARCHED: usize = 256 << 10;

/// What reports put where they cut a long value.
const ELLIPSIS: &[u8] = "…".as_bytes();

/// The secrets that are distinct enough to be recognised anywhere.
#[derive(Debug, Clone, Default)]
pub struct Texts(BTreeSet<String>);

impl Texts {
    /// Adds a value that is hidden as a whole, and kept under `name`. It `is_declared` if someone marked it sensitive.
    pub fn add(&mut self, name: &str, text: &str, is_declared: bool) {
        let text = text.trim();
        if text.len() <= LONGEST
            && !text.contains('\n')
            && !(text.starts_with(['{', '[']) && text.ends_with(['}', ']']))
        {
            self.add_line(text, is_declared || is_password_name(name));
            if text.starts_with("https://") && !last_step(text).contains('.') {
                self.add_line(last_step(text), false);
            }
        } else if is_secret_name(name) {
            let text = &text[..text.floor_char_boundary(SEARCHED)];
            generated_words(text).for_each(|word| self.add_line(&text[word], false));
        }
    }

    /// Adds the secrets near the start of a text.
    pub fn add_from(&mut self, text: &str) {
        self.add_found(text, hidden_near_start(text));
    }

    fn add_found(&mut self, text: &str, hidden: Vec<Assignment<'_>>) {
        for found in hidden {
            // An unquoted value may have taken in the settings that follow it.
            let first = text[found.value.clone()].split([';', '&']).next();
            let lines = text[found.value].lines().chain(first.filter(|first| !first.contains('\n')));
            lines.for_each(|line| self.add_line(line.trim(), is_password_name(found.name)));
        }
    }

    /// Adds all of another set.
    pub fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    /// Leaves out each that is part of a `public` text, such as a file's path.
    pub fn without_parts_of<'a>(mut self, public: impl IntoIterator<Item = &'a str>) -> Self {
        let Some(search) = searcher(&Vec::from_iter(&self.0)) else { return self };
        for text in public {
            search.find_overlapping_iter(text).for_each(|found| _ = self.0.remove(&text[found.range()]));
        }
        self
    }

    /// Text that `is_chosen` as a secret may be made of words. Elsewhere words are more likely the name of one.
    fn add_line(&mut self, text: &str, is_chosen: bool) {
        let has_symbols = || text.contains(['!', '#', '%', '&', '^', '~', '?']) && !text.contains(' ');
        let is_distinct = match is_plain(text) {
            true => is_chosen && text.len() >= SHORTEST_PLAIN,
            false => is_chosen || looks_generated(text) || has_symbols(),
        };
        let is_address = text.starts_with("arn:") || text.contains("://") && !is_chosen;
        if is_distinct && !is_address && text.len() <= LONGEST && text.contains(char::is_alphabetic) {
            self.0.insert(text.to_owned());
        }
    }
}

/// The secrets inside a text, as [`Texts::add_from`] finds them. `None` if it is harmless: unless something masks it,
/// it adds no secret to a run's, whatever its name and its neighbours are.
pub fn unless_harmless(text: &str) -> Option<Texts> {
    let hidden = hidden_near_start(text);
    // No other name makes so many texts likely to be secret.
    if hidden.is_empty() && text.len() <= SEARCHED && !is_secret_option(text) && !is_likely_secret("webhook", text) {
        return None;
    }
    let mut texts = Texts::default();
    texts.add_found(text, hidden);
    Some(texts)
}

fn hidden_near_start(text: &str) -> Vec<Assignment<'_>> {
    hidden_in(&text[..text.floor_char_boundary(SEARCHED)])
}

/// Finds known secrets in output, however it escapes, wraps, cuts or encodes them.
#[derive(Debug, Default)]
pub struct Known {
    spellings: Vec<Vec<u8>>,
    search: Option<AhoCorasick>,
}

impl Known {
    /// Looks for these texts.
    pub fn new(texts: &Texts) -> Self {
        let written = texts.0.iter().flat_map(|text| encodings(text).chain(escapings(&text.replace('"', ""))));
        let spellings = written.map(|text| spelt(&text).map(|(byte, _)| byte).collect::<Vec<_>>());
        let spellings: Vec<_> = spellings.filter(|spelling| spelling.len() >= SHORTEST).collect();
        Self { search: searcher(&spellings), spellings }
    }

    /// The text with `***` for each known secret, and for the credentials in any URL. JSON and XML stay valid.
    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        starred(text, self.find(text))
    }

    /// Where those are.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = credentials(text).collect();
        let Some(search) = &self.search else { return ranges };
        let bytes: Vec<u8> = spelt(text).map(|(byte, _)| byte).collect();
        let mut found: Vec<_> = search.find_overlapping_iter(&bytes).map(|found| found.range()).collect();
        found.extend(memmem::find_iter(&bytes, ELLIPSIS).flat_map(|at| self.cut_at(&bytes, at)).flatten());
        if !found.is_empty() {
            let places: Vec<_> = spelt(text).map(|(_, place)| place).collect();
            ranges.extend(found.into_iter().map(|found| {
                text.floor_char_boundary(places[found.start].start)..text.ceil_char_boundary(places[found.end - 1].end)
            }));
        }
        ranges
    }

    /// The start of a secret that ends at the ellipsis at `at`, and the rest of one that begins there.
    fn cut_at(&self, bytes: &[u8], at: usize) -> [Option<Range<usize>>; 2] {
        let (before, start) = (&bytes[..at], at + ELLIPSIS.len());
        let after = &bytes[start..bytes.len().min(start + LONGEST)];
        let head = |secret: &Vec<u8>| {
            let ends = memmem::find_iter(secret, &before[at.checked_sub(SHORTEST)?..]).map(|found| found + SHORTEST);
            ends.filter(|end| before.ends_with(&secret[..*end])).max()
        };
        let tail = |secret: &Vec<u8>| {
            let rests = memmem::find_iter(secret, after.get(..SHORTEST)?).map(|found| &secret[found..]);
            let lengths = rests.filter_map(|rest| {
                let length = rest.iter().zip(after).take_while(|(ours, theirs)| ours == theirs).count();
                (length == rest.len() || after[length..].starts_with(ELLIPSIS)).then_some(length)
            });
            lengths.max()
        };
        [
            self.spellings.iter().filter_map(head).max().map(|length| at - length..at),
            self.spellings.iter().filter_map(tail).max().map(|length| start..start + length),
        ]
    }
}

fn searcher(texts: &[impl AsRef<[u8]>]) -> Option<AhoCorasick> {
    // This kind is the quickest to build, and a run searches little text.
    let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(texts);
    (!texts.is_empty()).then(|| build().expect("the texts of a project fit an automaton"))
}

/// A text as it is and, if it has control characters or backslashes, as HCL, JSON and a terminal are given it. Each
/// writes some of them with letters, which [`spelt`] keeps.
fn escapings(text: &str) -> Vec<String> {
    if !text.contains(|letter: char| letter.is_control() || letter == '\\') {
        return vec![text.to_owned()];
    }
    let hcl = text.replace('\\', "\\\\").replace('\t', "\\t").replace('\r', "\\r");
    let json = hcl.replace('\x08', "\\b").replace('\x0c', "\\f");
    let shown = |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    vec![text.to_owned(), hcl, json, text.chars().map(shown).collect()]
}

/// What base64 makes of a text at each of the three offsets, less the characters that also depend on its neighbours.
fn encodings(text: &str) -> impl Iterator<Item = String> {
    (0..3).map(move |offset: usize| {
        let encoded = STANDARD_NO_PAD.encode(" ".repeat(offset) + text);
        encoded.get((offset * 8).div_ceil(6)..(offset + text.len()) * 8 / 6).unwrap_or_default().to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(name: &str, text: &str) -> Known {
        let mut texts = Texts::default();
        texts.add(name, text, false);
        Known::new(&texts.without_parts_of(["live/shop01/main.tf"]))
    }

    #[test]
    fn a_secret_is_hidden_in_each_format() {
        let known = known("password", r#"nW_7<q> "é\x%"#);
        for (text, shown) in [
            (r#"{"a": "nW_7<q> \"é\\x%", "b": 1}"#, r#"{"a": "***", "b": 1}"#),
            (r#""\"nW_7<q> \\\"é\\\\x%\"""#, r#""\"***\"""#),
            (r#""a\nW_7<q> \"é\\x%""#, r#""a***""#),
            (r#"<a b="nW_7&lt;q&gt; &quot;é\x%"/>"#, r#"<a b="***"/>"#),
            ("nW\\_7\\<q\\>\n  \\\"é\\\\x%25 and", "*** and"),
            ("?q=nW_7%3Cq%3E+%22%C3%A9%5Cx%25&r", "?q=***&r"),
        ] {
            assert_eq!(known.hide(text), shown);
        }
    }

    #[test]
    fn a_secret_with_control_characters_is_hidden_once_they_are_escaped() {
        let known = known("password", "Wq7\tx\x08Lm\x1b1z");
        for text in ["Wq7\tx\x08Lm\x1b1z", r"Wq7\tx\u0008Lm\u001b1z", r"Wq7\tx\bLm\u001b1z", r"Wq7\tx\u{8}Lm\u{1b}1z"] {
            assert_eq!(known.hide(text), "***", "{text}");
        }
    }

    #[test]
    fn a_secret_that_looks_like_an_escape_is_hidden_once_it_is_escaped() {
        let known = known("password", r"Wq7x\u001bLm1z");
        assert_eq!(known.hide(r"Wq7x\u001bLm1z, Wq7x\\u001bLm1z"), "***, ***");
    }

    #[test]
    fn a_match_stays_inside_one_string() {
        let text = r#"{"admin": "Wq7xLm1z"}"#;
        assert_eq!(known("password", "admin:Wq7xLm1z").hide(text), text);
    }

    #[test]
    fn encoded_and_cut_copies_are_hidden() {
        let known = known("token", "Wq7xLm1zAb3dEf5h");
        for lead in ["", "a", "ab"] {
            let encoded = STANDARD_NO_PAD.encode(format!("{lead}Wq7xLm1zAb3dEf5h!"));
            assert!(known.hide(&encoded).len() < 12, "{encoded}");
        }
        assert_eq!(known.hide("a Wq7xLm1z… …zAb3dEf5h b …7xLm1zAb… …ordinary…"), "a ***… …*** b …***… …ordinary…");
    }

    #[test]
    fn ordinary_names_are_not_hidden_elsewhere() {
        for (name, text) in [
            ("password", "postgres"),
            ("password", "123456789012345678"),
            ("password", "shop01"),
            ("secret", "orders-database-credentials"),
            ("secret", "arn:aws:secretsmanager:eu-west-1:1:secret:Wq7xLm1z"),
            ("value", "postgres15"),
            ("secret_string", "ami-0f1e2d3c4b5a69788"),
        ] {
            assert_eq!(known(name, text).hide(text), text);
        }
        for text in ["hunter2", "correct-horse-battery"] {
            assert_eq!(known("password", text).hide(text), "***");
        }
    }
}
