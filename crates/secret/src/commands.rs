//! Secrets that a command line or a header announces.

use crate::words::{is_plain, is_reference, range_in};
use crate::{generated_words, is_secret_label, is_secret_name, looks_generated};

/// What shows that a line of a script handles a password, wherever on the line that stands.
const TAKE_PASSWORDS: [&str; 5] = ["--password-stdin", "ConvertTo-SecureString", "chpasswd", "htpasswd", "redis-cli"];

/// Whether a word is an option whose argument is a secret, as `--password` is.
pub fn is_secret_option(word: &str) -> bool {
    word.starts_with('-') && is_secret_name(word)
}

/// Calls `add` with each secret in a script, and with `password` or `token` for its kind.
pub(crate) fn arguments<'a>(text: &'a str, add: &mut impl FnMut(&'a str, &'a str)) {
    let mut before = ["", ""];
    for word in text.split_ascii_whitespace() {
        if let Some((name, secret)) = argument(before, word, text) {
            add(name, secret);
        }
        before = [before[1], word];
    }
    // A command may be a list of quoted words, as in a container's definition.
    let mut before = ["", ""];
    for part in text.split('"').map(|part| part.trim_end_matches('\\')) {
        if before[1].trim() == "," && is_secret_option(before[0]) && !part.starts_with('-') && !is_reference(part) {
            add("token", part);
        }
        before = [before[1], part];
    }
    let takes_password = |part: &&str| TAKE_PASSWORDS.iter().any(|command| part.contains(command));
    for line in Some(text).filter(takes_password).into_iter().flat_map(str::lines).filter(takes_password) {
        generated_words(line)
            .map(|word| &line[word])
            .filter(|word| !word.contains('.'))
            .for_each(|it| add("password", it));
    }
}

/// The secret that starts at `word`, if the two words `before` it announce one, as an option or a header does.
fn argument<'a>(before: [&str; 2], word: &'a str, text: &'a str) -> Option<(&'static str, &'a str)> {
    let [earlier, last] = before.map(after_punctuation);
    let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    let is_header = |word: &str| word.strip_suffix(':').is_some_and(is_secret_label);
    let is_scheme = |word: &str| ["bearer", "basic", "token"].iter().any(|scheme| is(word, scheme));
    let is_quoted = word.starts_with(['"', '\'']) || word.starts_with("\\\"");
    let value = || value_at(word, text).filter(|value| !is_reference(value) && !value.starts_with(['-', '$']));

    if let Some(joined) = word.strip_prefix("-p").filter(|rest| looks_generated(rest)) {
        Some(("password", value_at(joined, text)?))
    } else if last.is_empty() {
        None
    } else if is_header(last) && !is_scheme(word) || is_header(earlier) && is_scheme(last) {
        Some(("token", value()?))
    } else if is_scheme(last) {
        // In prose, `Bearer` is followed by a word such as `token`.
        value().filter(|value| !is_plain(value) || is(last, "bearer") && before[0].is_empty()).map(|it| ("token", it))
    } else if matches!(last, "-u" | "--user") {
        value()?
            .split_once(':')
            .map(|(_, password)| ("password", password))
            .filter(|it| !is_plain(it.1) && !is_reference(it.1))
    } else if last == "-p" {
        value().filter(|value| looks_generated(value) && !value.contains('/')).map(|it| ("password", it))
    } else if is_secret_name(last) && !last.ends_with([':', '.', ',']) || is(earlier, "identified") && is(last, "by") {
        value().filter(|value| last.starts_with('-') || is_quoted || looks_generated(value)).map(|it| ("token", it))
    } else {
        None
    }
}

/// What follows the last quote or `=` in a word.
fn after_punctuation(word: &str) -> &str {
    &word[word.bytes().rposition(|byte| matches!(byte, b'"' | b'\'' | b'=')).map_or(0, |at| at + 1)..]
}

/// The value that starts at `word`, without its quotes. One in quotes may go on past the word.
fn value_at<'a>(word: &'a str, text: &'a str) -> Option<&'a str> {
    let value = match word.trim_start_matches('\\').strip_prefix(['"', '\'']) {
        Some(inside) => text[range_in(text, inside).start..].split(['"', '\'', '\n']).next()?,
        None => word.split(['"', '\'']).next()?,
    };
    Some(value.trim_end_matches('\\'))
}
