//! Hashes of strings and files.

use sha1::{Digest, Sha1};

use super::encodings::to_base64;
use super::{Arguments, files};
use crate::Value;
use crate::error::Outcome;

pub(super) fn text_in_hex<Hash: Digest>(arguments: &Arguments) -> Outcome<Value> {
    Ok(hex(&Hash::digest(arguments.text(0)?.as_bytes())).into())
}

pub(super) fn text_in_base64<Hash: Digest>(arguments: &Arguments) -> Outcome<Value> {
    Ok(to_base64(&Hash::digest(arguments.text(0)?.as_bytes())))
}

pub(super) fn file_in_hex<Hash: Digest>(arguments: &Arguments) -> Outcome<Value> {
    Ok(hex(&Hash::digest(files::contents(arguments)?)).into())
}

pub(super) fn file_in_base64<Hash: Digest>(arguments: &Arguments) -> Outcome<Value> {
    Ok(to_base64(&Hash::digest(files::contents(arguments)?)))
}

pub(super) fn uuidv5(arguments: &Arguments) -> Outcome<Value> {
    let namespace = namespace(&arguments.text(0)?).ok_or("the namespace must be dns, url, oid, x500 or a UUID")?;
    let mut bytes =
        Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(arguments.text(1)?.as_bytes()).finalize();
    // The version and the variant, as RFC 4122 places them.
    bytes[6] = bytes[6] & 0x0f | 0x50;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-").into())
}

fn namespace(name: &str) -> Option<u128> {
    let uuid = match name {
        "dns" => "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
        "url" => "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
        "oid" => "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
        "x500" => "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
        _ => name.trim_start_matches("urn:uuid:").trim_matches(['{', '}']),
    };
    let digits = uuid.replace('-', "");
    u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
