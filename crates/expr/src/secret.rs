//! Telling secrets by the names they are kept under.

use infralint_syntax::Name;

use crate::{Data, Term, Value};

/// How the names of secrets end, once case and separators are dropped.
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

/// The last three letters of each of those, as one number.
const TAILS: [u32; ENDINGS.len()] = {
    let (mut tails, mut index) = ([0; ENDINGS.len()], 0);
    while index < tails.len() {
        let [.., x, y, z] = *ENDINGS[index].as_bytes() else { panic!("an ending has three letters or more") };
        tails[index] = u32::from_le_bytes([x, y, z, 0]);
        index += 1;
    }
    tails
};

/// Whether a string kept under this name is a secret, as under `db_password` or `apiKey`. The name, id or ARN of a
/// secret is none.
pub fn is_secret_name(name: &str) -> bool {
    // Terraform's write-only arguments are named after the ordinary ones.
    let name = name.strip_suffix("_wo").unwrap_or(name);
    let letters = name.bytes().rev().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    // This runs on every name in a project, and nearly all are turned away by their last three letters.
    let mut last = letters.clone();
    let (Some(z), Some(y), Some(x)) = (last.next(), last.next(), last.next()) else { return false };
    if [x, y, z] == *b"ass" {
        // Too many words end in `pass` for it to count unless it stands apart.
        return name.rsplit_once(['_', '-']).is_some_and(|(_, last)| last.eq_ignore_ascii_case("pass"));
    }
    TAILS.contains(&u32::from_le_bytes([x, y, z, 0]))
        && ENDINGS.iter().any(|ending| letters.clone().take(ending.len()).eq(ending.bytes().rev()))
}

impl Value {
    /// The same value, masked if the argument, variable or key that holds it has a secret's name.
    pub fn kept_under(self, name: &str) -> Self {
        if is_secret_name(name) { self.mask_text() } else { self }
    }

    /// The same value with its strings and unknowns masked. Flags, numbers and nulls give nothing away.
    pub fn mask_text(&self) -> Self {
        self.map_leaves(&mut |leaf| {
            if leaf.as_str().is_some() || leaf.as_unknown().is_some() { leaf.mark_secret() } else { leaf }
        })
    }
}

/// An object in which strings are marked secret under a secret's name, or as the `value` beside such a `name`.
pub fn object_hiding_secrets(mut entries: Vec<(Name, Value)>) -> Value {
    let names_secret = entries
        .iter()
        .any(|(key, value)| key.eq_ignore_ascii_case("name") && value.as_str().is_some_and(is_secret_name));
    for (key, value) in &mut entries {
        if holds_text(value) && (is_secret_name(key) || names_secret && key.eq_ignore_ascii_case("value")) {
            *value = value.mark_secret();
        }
    }
    Value::object(entries)
}

fn holds_text(value: &Value) -> bool {
    match value.data() {
        Data::String(text) => !text.is_empty(),
        Data::Unknown(unknown) => matches!(unknown.term(), Term::Template(_) | Term::Apply(..)),
        _ => false,
    }
}
