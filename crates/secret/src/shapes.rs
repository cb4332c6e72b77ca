//! Secrets that their place or shape gives away inside a script, a document or a header.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::assignments::{assignments_to, credentials};
use crate::names::hints_at_secret;
use crate::spelling::spelt;
use crate::words::{is_plain, is_reference, range_in};
use crate::{Assignment, commands, is_likely_secret, is_password_name, is_secret_name, looks_generated};

/// How the tokens of well-known services start. `eyJ` opens a JSON Web Token.
const TOKEN_PREFIXES: &[&str] = &[
    "AIza",
    "SG.",
    "dop_v1_",
    "eyJ",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "hvs.",
    "npm_",
    "rk_live_",
    "sk-",
    "sk_live_",
    "xapp-",
    "xoxb-",
    "xoxp-",
];

const SHORTEST_TOKEN: usize = 20;

/// Addresses whose path is all that it takes to post to them.
const WEBHOOKS: &[&str] = &[
    "api.telegram.org/bot",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "events.pagerduty.com/integration/",
    "hooks.slack.com/",
    "hooks.zapier.com/hooks/",
    "outlook.office.com/webhook/",
    "webhook.office.com/",
];

/// No shorter word holds both a secret and what gives it away, in base64 or otherwise.
const SHORTEST_ENCODED: usize = 12;

/// No URL is longer.
const LONGEST_ESCAPED: usize = 8192;

/// Every part of a text that output must hide. One that no name gives away is named `password` or `token`.
pub fn hidden_in(text: &str) -> Vec<Assignment<'_>> {
    // Most strings are one word, such as a name or an ARN, in which only a shape can give a secret away.
    let is_separator = |byte: u8| matches!(byte, 0..=b' ' | b'=' | b'"' | b'\'' | b'@');
    if !text.bytes().any(is_separator) {
        let mut found = Vec::new();
        shaped(text, &mut |secret| found.push(Assignment { name: "token", value: range_in(text, secret) }));
        return found;
    }
    let mut found = assignments_to(text, |name| is_secret_name(name) || hints_at_secret(name));
    for hinted in found.iter_mut().filter(|found| !is_secret_name(found.name)) {
        // In a URL's query, the next parameter follows.
        let first = text[hinted.value.clone()].split('&').next().filter(|first| is_likely_secret(hinted.name, first));
        hinted.value.end = hinted.value.start + first.map_or(0, str::len);
    }
    found.retain(|found| !found.value.is_empty());
    found.extend(credentials(text).map(|value| Assignment { name: "password", value }));
    found.extend(private_keys(text).map(|value| Assignment { name: "token", value }));
    let mut add = |name, part: &str| found.push(Assignment { name, value: range_in(text, part) });
    settings(text, &mut add);
    commands::arguments(text, &mut add);
    text.split_ascii_whitespace().for_each(|word| shaped(word, &mut |secret| add("token", secret)));
    found
}

/// A string as it may be shown, with `***` for each secret inside it.
pub fn redacted(text: &str) -> Cow<'_, str> {
    starred(text, hidden_in(text).into_iter().map(|found| found.value).collect())
}

/// The text with `***` for each range, or run of ranges that overlap.
pub(crate) fn starred(text: &str, mut ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return text.into();
    }
    ranges.sort_by_key(|range| range.start);
    let (mut shown, mut at) = (String::new(), 0);
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        if range.start >= at {
            shown.extend([&text[at..range.start], "***"]);
        }
        at = at.max(range.end);
    }
    (shown + &text[at..]).into()
}

/// What stands between the first and last line of each private key. One that is cut off runs to the end.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    let parts = text.contains("-----BEGIN ").then(|| text.split("-----BEGIN ").skip(1));
    parts.into_iter().flatten().filter_map(|part| {
        let (_, rest) = part.split_once("-----").filter(|(label, _)| label.contains("PRIVATE KEY"))?;
        Some(range_in(text, rest.split("-----END ").next()?.trim()))
    })
}

/// The values of secrets in YAML, INI and properties files, which run to the end of the line or fill an indented block.
fn settings<'a>(text: &'a str, add: &mut impl FnMut(&'a str, &'a str)) {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.');
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let rest = line[indent(line)..].trim_start_matches(is_in_name);
        let name = &line[indent(line)..line.len() - rest.len()];
        let Some(value) = rest.trim_start().strip_prefix([':', '=']).filter(|_| is_secret_name(name)) else { continue };
        if value.trim_start().starts_with(['|', '>']) && value.trim().len() <= 3 {
            while let Some(inside) = lines.next_if(|next| next.trim().is_empty() || indent(next) > indent(line)) {
                add(name, inside.trim());
            }
        } else if value.starts_with([' ', '\t']) && is_bare_value(value.trim()) {
            add(name, value.trim());
        }
    }
}

/// Quoted values are found as assignments. The rest is code or a switch.
fn is_bare_value(value: &str) -> bool {
    !value.starts_with(['"', '\'', '\\', '{', '[', '#', '$'])
        && !["var.", "local.", "os.", "process."].iter().any(|scope| value.starts_with(scope))
        && !["true", "false", "null"].contains(&value)
        && !is_reference(value)
}

/// The secrets in a word that their own shape gives away.
fn shaped<'a>(word: &'a str, add: &mut impl FnMut(&'a str)) {
    if word.len() < SHORTEST_ENCODED {
        return;
    }
    let has = |sign: u8| memchr::memchr(sign, word.as_bytes()).is_some();
    let is_url = has(b':') && word.contains("://");
    if is_url {
        let paths = WEBHOOKS.iter().filter_map(|webhook| word.split_once(webhook)?.1.split(['"', '\'', '\\']).next());
        paths.filter(|path| !is_reference(path)).for_each(&mut *add);
    }
    if has(b'<') && word.contains("</") {
        let elements = word.split('<').filter_map(|element| element.split_once('>'));
        elements
            .filter(|(tag, text)| !tag.starts_with('/') && is_secret_name(tag) && !is_reference(text))
            .for_each(|it| add(it.1));
    }
    // Tokens and base64 have capitals or digits.
    if !word.bytes().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) {
        return;
    }
    // A login without a scheme, as in `app:x@tcp(db)`, or a setting without a space, as in `password:x`.
    let login = word.rsplit_once('@').filter(|(_, host)| !host.starts_with("sha") && !is_url);
    let setting = word.split_once(':').filter(|(name, _)| is_password_name(name));
    let joined = login.and_then(|(login, _)| login.rsplit_once([':', '/'])).or(setting);
    if let Some((_, secret)) =
        joined.filter(|(_, secret)| !secret.contains(['"', '\'', '.']) && looks_generated(secret))
    {
        add(secret);
    }
    if has(b'%') && ["%3A", "%3D"].iter().any(|sign| word.contains(sign)) && word.len() <= LONGEST_ESCAPED {
        let decoded: Vec<u8> = spelt(word).map(|(byte, _)| byte).collect();
        let decoded = String::from_utf8_lossy(&decoded).replace('%', "");
        let places: Vec<_> = spelt(word).filter(|(byte, _)| *byte != b'%').map(|(_, place)| place).collect();
        let written =
            |found: Range<usize>| word.get(places.get(found.start)?.start..places.get(found.end.checked_sub(1)?)?.end);
        hidden_in(&decoded).into_iter().filter_map(|found| written(found.value)).for_each(&mut *add);
    }
    let runs =
        word.split(|character| !matches!(character, '0'..='9' | 'A'..='Z' | 'a'..='z' | '+' | '/' | '_' | '-' | '.'));
    runs.filter(|run| is_token(run) || encodes_secret(run)).for_each(add);
}

fn is_token(run: &str) -> bool {
    let is_complete = |prefix: &&str| *prefix != "eyJ" || run.contains(".eyJ");
    run.len() >= SHORTEST_TOKEN
        && TOKEN_PREFIXES.iter().any(|prefix| run.starts_with(prefix) && is_complete(prefix))
        && !is_plain(run)
}

fn encodes_secret(run: &str) -> bool {
    let decoded = || String::from_utf8(STANDARD_NO_PAD.decode(run).ok()?).ok();
    run.len() >= SHORTEST_ENCODED
        && !run.contains(['_', '-', '.'])
        && decoded().is_some_and(|text| !hidden_in(&text).is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_by_their_place() {
        for (text, shown) in [
            ("Bearer abcdef", "Bearer ***"),
            ("curl -H 'Authorization: Basic abcd' -u app:a1b2!c x", "curl -H 'Authorization: Basic ***' -u app:*** x"),
            (
                r#"curl -H "X-Api-Key: abc" --token 'a b' --password abc -v"#,
                r#"curl -H "X-Api-Key: ***" --token '***' --password *** -v"#,
            ),
            ("mysql -pWq7xLm1z; login -p Wq7xLm1z", "mysql -p*** login -p ***"),
            (
                "CREATE USER a PASSWORD 'abc'; b IDENTIFIED BY 'abc'",
                "CREATE USER a PASSWORD '***'; b IDENTIFIED BY '***'",
            ),
            (
                "auth:\n  password: |\n    one\n    two\n  user: app",
                "auth:\n  password: ***\n    ***\n    ***\n  user: app",
            ),
            ("password: correct horse\r\nport: 1", "password: ***\r\nport: 1"),
            ("[db]\ndb.password = abc\nhost = db", "[db]\ndb.password = ***\nhost = db"),
            ("<user>app</user><password>abc</password>", "<user>app</user><password>***</password>"),
            (r#"{"args":["--token","abc", "--name","app"]}"#, r#"{"args":["--token","***", "--name","app"]}"#),
            ("echo 'root:Wq7xLm1z' | chpasswd\necho Ab3dEf5h", "echo 'root:***' | chpasswd\necho Ab3dEf5h"),
            ("app:Wq7xLm1z@tcp(db) password:Wq7xLm1z", "app:***@tcp(db) password:***"),
            ("db%3A%2F%2Fapp%3Aab%21cd%40host", "db%3A%2F%2Fapp%3A***%40host"),
            ("https://files/a?sig=Wq7xLm1z9", "https://files/a?sig=***"),
        ] {
            assert_eq!(redacted(text), shown);
        }
    }

    #[test]
    fn secrets_are_told_by_their_shape() {
        let token = ["ghp", "Wq7xLm1zWq7xLm1zWq7x"].join("_");
        for (text, shown) in [
            ("-----BEGIN EC PRIVATE KEY-----\nab\ncd\n-----END EC", "-----BEGIN EC PRIVATE KEY-----\n***\n-----END EC"),
            ("post https://hooks.slack.com/services/a/b now", "post https://hooks.slack.com/*** now"),
            (&format!("echo \"{token}\" | login"), "echo \"***\" | login"),
            (&format!("echo {} | base64 -d", STANDARD_NO_PAD.encode("DB_PASSWORD=abc")), "echo *** | base64 -d"),
        ] {
            assert_eq!(redacted(text), shown);
        }
    }

    #[test]
    fn prose_references_and_public_material_are_shown() {
        for text in [
            "Send a Bearer token with basic auth. The password is rotated.",
            "curl -H \"Authorization: Bearer $TOKEN\" --password ${var.x} --token --help",
            "mkdir -p /opt/app; docker run -p 80:80 -u 1000:1000 app",
            "password: {{ vault_password }}\nautomountServiceAccountToken = true",
            "-----BEGIN CERTIFICATE-----\nWq7xLm1z\n-----END CERTIFICATE-----",
            "shop:9f8e7d6c5b@sha256:9f8e7d6c5b",
            "key=env/prod/terraform.tfstate kms_key=Wq7xLm1z9",
            &STANDARD_NO_PAD.encode("#!/bin/sh\necho hello"),
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
