//! Telling secrets by the names they are kept under.

use crate::looks_generated;
use crate::words::last_step;

/// How the names of secrets end, once case and separators are dropped. The first five are those of passwords.
const ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "apikey",
    "appkey",
    "authkey",
    "accountkey",
    "licensekey",
    "masterkey",
    "privatekey",
    "privatekeypem",
    "secretkey",
    "secretkeybase",
    "accesskey",
    "encryptionkey",
    "credentials",
    "sharedkey",
    "signingkey",
    "secretstring",
    "secretbinary",
    "secretdata",
    "secretvalue",
    "connectionstring",
    "connstr",
];

const PASSWORD_ENDINGS: usize = 5;

/// Words that may follow a secret's name to say which one it is, or how it is written. `wo` marks a write-only argument.
const QUALIFIERS: &[&str] = &[
    "b64",
    "base64",
    "current",
    "demo",
    "dev",
    "development",
    "hash",
    "live",
    "new",
    "nonprod",
    "old",
    "plain",
    "plaintext",
    "prd",
    "preprod",
    "previous",
    "primary",
    "prod",
    "production",
    "qa",
    "sandbox",
    "secondary",
    "stage",
    "staging",
    "stg",
    "test",
    "uat",
    "value",
    "wo",
];

/// Words that are in the names of secrets, and of much else.
const HINTS: &[&str] = &[
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "keys",
    "pass",
    "password",
    "pat",
    "psk",
    "salt",
    "secret",
    "secrets",
    "sig",
    "signature",
    "token",
    "tokens",
    "webhook",
];

/// Words that say that a name is about a secret, or about a key that is meant to be seen.
const NOT_SECRET: &[&str] = &[
    "arn",
    "arns",
    "fingerprint",
    "id",
    "ids",
    "kms",
    "name",
    "names",
    "path",
    "pub",
    "public",
    "publishable",
    "s3",
    "ssh",
    "version",
];

/// The last words of the arguments that say which secret a resource stores, and where.
const DESCRIPTIVE: &[&str] = &[
    "config",
    "description",
    "environment",
    "id",
    "ids",
    "labels",
    "metadata",
    "mount",
    "name",
    "namespace",
    "path",
    "project",
    "provider",
    "region",
    "repository",
    "tags",
    "type",
    "version",
    "visibility",
];

/// Every name in a project is tested, and nearly all are turned away by their last two letters.
const ENDING_TAILS: Tails = Tails::NONE.and(ENDINGS).and(&["pass"]);
const QUALIFIER_TAILS: Tails = Tails::NONE.and(QUALIFIERS);

/// The pairs of letters in which some words end: for each last letter, a bit for each letter before it.
struct Tails([u32; 32]);

impl Tails {
    const NONE: Self = Self([0; 32]);

    const fn and(mut self, mut words: &[&str]) -> Self {
        while let [word, rest @ ..] = words {
            let [.., before, last] = *word.as_bytes() else { panic!("a word has two letters or more") };
            self.0[last as usize % 32] |= 1 << (before % 32);
            words = rest;
        }
        self
    }

    /// Whether one of the words may end in these letters, in either case.
    fn has(&self, before: u8, last: u8) -> bool {
        self.0[usize::from(last % 32)] & 1 << (before % 32) != 0
    }
}

/// Whether a string kept under this name is a secret, as under `db_password`, `apiKey` or `TOKEN_PROD`. The name, id or
/// ARN of a secret is none.
pub fn is_secret_name(name: &str) -> bool {
    is_named(name, ENDINGS)
}

/// Whether it is the name of a password, which people make of plain words. Plain words under `secret` often name one.
pub fn is_password_name(name: &str) -> bool {
    is_named(name, &ENDINGS[..PASSWORD_ENDINGS])
}

/// Whether the `value` beside a `name` that says this is a secret, as in a header or a container's environment.
pub fn is_secret_label(label: &str) -> bool {
    is_secret_name(label) || label.eq_ignore_ascii_case("authorization")
}

/// Whether a name that only hints at a secret, as `routing_key` does, holds text that looks like one.
pub fn is_likely_secret(name: &str, text: &str) -> bool {
    let is_webhook = || words(name).any(|word| word.eq_ignore_ascii_case("webhook"));
    let key = if text.starts_with("https://") && is_webhook() { last_step(text) } else { text };
    !key.contains(['.', ':', ' ']) && looks_generated(key) && hints_at_secret(name)
}

pub(crate) fn hints_at_secret(name: &str) -> bool {
    let has_any = |listed: &[&str]| words(name).any(|word| is_among(word, listed));
    has_any(HINTS) && !has_any(NOT_SECRET)
}

/// Whether an argument or block is made to hold secrets, whatever the keys inside it are called. It is a guess, for
/// resources of a type `kind` whose schema is not at hand.
pub fn is_secret_argument(kind: &str, argument: &str) -> bool {
    kind.contains("secret") && !words(argument).next().is_some_and(|last| is_among(last, DESCRIPTIVE))
        || argument.contains("sensitive") && !argument.contains("nonsensitive") && !argument.contains("insensitive")
        || argument.starts_with("secure_")
            && ["_variables", "_data", "_encoded"].iter().any(|it| argument.ends_with(it))
}

/// Whether the id that imports a resource of this type is the secret itself.
pub fn is_imported_by_secret(kind: &str) -> bool {
    matches!(kind, "random_password" | "random_bytes")
}

fn is_named(name: &str, endings: &[&str]) -> bool {
    let is_qualified = |(stem, last)| ends_with(stem, endings) && is_among(last, QUALIFIERS);
    ends_with(name, endings)
        || matches!(*name.as_bytes(), [.., before, last] if QUALIFIER_TAILS.has(before, last))
            && split_last_word(name).is_some_and(is_qualified)
}

fn ends_with(name: &str, endings: &[&str]) -> bool {
    let letters = name.bytes().rev().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    let mut tail = letters.clone();
    let (Some(last), Some(before)) = (tail.next(), tail.next()) else { return false };
    if !ENDING_TAILS.has(before, last) {
        return false;
    }
    if [before, last] == *b"ss" {
        // Too many words end in `pass` for it to count unless it stands apart.
        return split_last_word(name).is_some_and(|(_, last)| last.eq_ignore_ascii_case("pass"));
    }
    let mut candidates = endings.iter().filter(|ending| ending.as_bytes().ends_with(&[before, last]));
    candidates.any(|ending| letters.clone().take(ending.len()).eq(ending.bytes().rev()))
}

/// Splits `a_b`, `a-b`, `a.b` or `aB` before the last word.
fn split_last_word(name: &str) -> Option<(&str, &str)> {
    name.as_bytes().windows(2).enumerate().rev().find_map(|(at, pair)| match pair {
        [b'_' | b'-' | b'.', _] => Some((&name[..at], &name[at + 1..])),
        [b'a'..=b'z', b'A'..=b'Z'] => Some(name.split_at(at + 1)),
        _ => None,
    })
}

/// The words of a name, last first.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let stems = std::iter::successors(Some(name), |name| Some(split_last_word(name)?.0));
    stems.map(|stem| split_last_word(stem).map_or(stem, |(_, last)| last))
}

fn is_among(word: &str, listed: &[&str]) -> bool {
    listed.iter().any(|other| other.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_end_in_which_secret_it_is() {
        for name in ["db_password", "apiKey", "DB_PASS", "DB_PASSWORD_PROD", "dbPasswordDev", "password_wo", "token2"] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["bypass", "secret_name", "password_length", "token_url", "prod", "password_wo_version", "é_é"] {
            assert!(!is_secret_name(name), "{name}");
        }
        assert!(is_password_name("PASSWORD_PROD") && !is_password_name("client_secret"));
    }

    #[test]
    fn a_hint_is_a_whole_word_in_a_name_that_is_not_about_a_secret() {
        for name in ["routing_key", "secrets", "password_for_alpaca", "slackWebhookUrl", "Authorization"] {
            assert!(hints_at_secret(name), "{name}");
        }
        for name in ["monkey", "kms_key", "public_key", "secret_id", "key_name"] {
            assert!(!hints_at_secret(name), "{name}");
        }
    }

    #[test]
    fn only_the_contents_of_a_stored_secret_are_secret() {
        assert!(
            is_secret_argument("kubernetes_secret_v1", "data") && is_secret_argument("helm_release", "set_sensitive")
        );
        assert!(!is_secret_argument("github_actions_secret", "repository") && !is_secret_argument("t_map", "data"));
    }
}
