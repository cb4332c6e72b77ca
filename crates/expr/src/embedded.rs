//! Named values inside text: source files, JSON and YAML documents, scripts and URLs.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::is_secret_name;

/// A name and its sign. The value is left unmatched, so that assignments inside a quoted one are found too.
static HEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([A-Za-z0-9_-]+)(?:\\?["'])?([ \t]*[=:][ \t]*)"#).expect("the pattern is valid"));

/// Text in escaped, double or single quotes, which need not be closed, or a bare word.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:\\"((?:[^"\\\n]|\\[^"\n])*)|"((?:[^"\\\n]|\\.)*)|'([^'\n]*)|([^\s"'$=\\{\[][^\s"']{0,4095}))"#)
        .expect("the pattern is valid")
});

/// The password or token in a URL.
static CREDENTIALS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"://(?:[^\s/:@"]*:)?([^\s/@"]{4,})@"#).expect("the pattern is valid"));

/// Most text has none of these, and need not be read further.
static HINT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)pass|pwd|secret|token|key|credentials|conn|@").expect("the pattern is valid"));

/// Text that is given to a name, as in `name = "text"`, `"name": "text"` or `NAME=text`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment<'a> {
    /// The name. For the `value` beside a `name` or `key`, as in a container's environment, it is what that one says.
    pub name: &'a str,
    /// The bytes of the text, without quotes.
    pub value: Range<usize>,
}

/// Every assignment in a text that need not parse as anything, in order.
pub fn assignments(text: &str) -> Vec<Assignment<'_>> {
    let read = |head: regex::Captures<'_>| {
        let sign = head.get(2)?;
        let value = VALUE.captures(&text[sign.end()..])?;
        if value.get(4).is_some() && !matches!(sign.as_str(), "=" | ": ") {
            return None;
        }
        let value = value.iter().skip(1).flatten().next()?;
        Some(Assignment {
            name: &text[head.get(1)?.range()],
            value: sign.end() + value.start()..sign.end() + value.end(),
        })
    };
    let mut found: Vec<_> = HEAD.captures_iter(text).filter_map(read).collect();
    for index in 0..found.len() {
        if let Some(label) = label_of(text, &found, index) {
            found[index].name = label;
        }
    }
    found
}

/// The assignments to secrets' names in a text, and the credentials in its URLs, under the name `password`.
pub fn secrets_in(text: &str) -> Vec<Assignment<'_>> {
    if !text.contains(['=', ':']) || !HINT.is_match(text) {
        return Vec::new();
    }
    let credentials = CREDENTIALS.captures_iter(text).filter_map(|found| found.get(1));
    let assigned = assignments(text).into_iter().filter(|found| is_secret_name(found.name));
    assigned.chain(credentials.map(|found| Assignment { name: "password", value: found.range() })).collect()
}

/// A string as it may be shown, with `***` for each secret inside it.
pub(crate) fn redacted(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<_> = secrets_in(text).into_iter().map(|secret| secret.value).collect();
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut shown, mut at) = (String::new(), 0);
    for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
        if secret.start >= at {
            shown.extend([&text[at..secret.start], "***"]);
        }
        at = at.max(secret.end);
    }
    (shown + &text[at..]).into()
}

/// What the neighbouring `name` in the same braces says, if the assignment at `index` is a `value`.
fn label_of<'a>(text: &'a str, found: &[Assignment<'a>], index: usize) -> Option<&'a str> {
    let own = Some(&found[index]).filter(|own| own.name.eq_ignore_ascii_case("value"))?;
    let is_label = |other: &&Assignment<'_>| {
        let between = own.value.end.min(other.value.end)..own.value.start.max(other.value.start);
        ["name", "key"].iter().any(|label| other.name.eq_ignore_ascii_case(label))
            && text.get(between).is_some_and(|between| !between.contains(['{', '}']))
    };
    let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| found.get(index));
    neighbours.into_iter().find(is_label).map(|label| &text[label.value.clone()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_found_in_every_notation() {
        for (text, shown) in [
            (r#"{"user": "app", "password": "a b"}"#, r#"{"user": "app", "password": "***"}"#),
            (r#"run = "export DB_PASS=a$b && start""#, r#"run = "export DB_PASS=*** && start""#),
            (r#"x = "{\"token\":\"abc\"}""#, r#"x = "{\"token\":\"***\"}""#),
            ("api_key: abc\nport: 80", "api_key: ***\nport: 80"),
            (r#"{ name = "DB_PASSWORD", value = "abc" }"#, r#"{ name = "DB_PASSWORD", value = "***" }"#),
            ("{\n value = \"abc\"\n name = \"TOKEN\"\n}", "{\n value = \"***\"\n name = \"TOKEN\"\n}"),
            ("Server=db;Password=abc", "Server=db;Password=***"),
            ("postgres://app:abcd@db/x", "postgres://app:***@db/x"),
        ] {
            assert_eq!(redacted(text), shown);
        }
    }

    #[test]
    fn references_and_neighbours_are_not_secrets() {
        for text in [
            "password = var.password",
            "TOKEN=$TOKEN",
            "arn:aws:secretsmanager:eu-west-1:1:secret:app",
            r#"{"name": "TOKEN"}, {"value": "abc"}"#,
            r#"bypass = "abc""#,
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
