//! Base64, character sets, URL escapes and CSV.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use infralint_syntax::Name;

use super::Arguments;
use crate::Value;
use crate::error::{Fault, Outcome, check_size};
use crate::secret::object_hiding_secrets;

/// Go does not mind stray bits in the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(super) fn to_base64(bytes: &[u8]) -> Value {
    BASE64.encode(bytes).into()
}

pub(super) fn from_base64(text: &str) -> Outcome<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| "the string is not valid base64".into())
}

pub(super) fn base64encode(arguments: &Arguments) -> Outcome<Value> {
    Ok(to_base64(arguments.text(0)?.as_bytes()))
}

pub(super) fn base64decode(arguments: &Arguments) -> Outcome<Value> {
    utf8(&from_base64(&arguments.text(0)?)?)
}

pub(super) fn utf8(bytes: &[u8]) -> Outcome<Value> {
    Ok(str::from_utf8(bytes).map_err(|_| "the contents are not valid UTF-8")?.into())
}

/// A character set by its IANA name. The web's names, which `encoding_rs` knows, mean something else for the first two.
enum Charset {
    /// The characters up to this one, a byte each.
    Bytes(u8),
    /// Big-endian, after a byte order mark.
    Utf16,
    Other(&'static Encoding),
}

impl Charset {
    fn named(name: &str) -> Outcome<Self> {
        let name = name.to_ascii_lowercase();
        match &*name {
            "us-ascii" => Ok(Self::Bytes(0x7f)),
            "iso-8859-1" | "iso_8859-1" | "latin1" | "l1" => Ok(Self::Bytes(0xff)),
            "utf-16" => Ok(Self::Utf16),
            _ => match Encoding::for_label_no_replacement(name.as_bytes()) {
                Some(encoding) if encoding.name().eq_ignore_ascii_case(&name) => Ok(Self::Other(encoding)),
                None if !["ibm", "cp", "cs", "ebcdic", "hz", "iso"].iter().any(|family| name.starts_with(family)) => {
                    Err("there is no such character encoding".into())
                }
                _ => Err(Fault::Undecided),
            },
        }
    }

    fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let units = text.encode_utf16();
        match self {
            Self::Bytes(last) => {
                text.chars().map(|character| u8::try_from(character).ok().filter(|byte| byte <= last)).collect()
            }
            Self::Utf16 if text.is_empty() => Some(Vec::new()),
            Self::Utf16 => Some(std::iter::once(0xfeff).chain(units).flat_map(u16::to_be_bytes).collect()),
            Self::Other(encoding) if *encoding == encoding_rs::UTF_16BE => {
                Some(units.flat_map(u16::to_be_bytes).collect())
            }
            Self::Other(encoding) if *encoding == encoding_rs::UTF_16LE => {
                Some(units.flat_map(u16::to_le_bytes).collect())
            }
            Self::Other(encoding) => {
                let (bytes, _, has_errors) = encoding.encode(text);
                (!has_errors).then(|| bytes.into_owned())
            }
        }
    }

    fn decode(&self, bytes: &[u8]) -> Option<String> {
        let text: String = match self {
            Self::Bytes(last) => {
                bytes.iter().map(|byte| (byte <= last).then_some(char::from(*byte))).collect::<Option<_>>()?
            }
            Self::Utf16 => encoding_rs::UTF_16BE.decode(bytes).0.into(),
            Self::Other(encoding) => encoding.decode_without_bom_handling(bytes).0.into(),
        };
        (!text.contains(char::REPLACEMENT_CHARACTER)).then_some(text)
    }
}

pub(super) fn textencodebase64(arguments: &Arguments) -> Outcome<Value> {
    let bytes = Charset::named(&arguments.text(1)?)?.encode(&arguments.text(0)?);
    Ok(to_base64(&bytes.ok_or("the encoding lacks some of the string's characters")?))
}

pub(super) fn textdecodebase64(arguments: &Arguments) -> Outcome<Value> {
    let text = Charset::named(&arguments.text(1)?)?.decode(&from_base64(&arguments.text(0)?)?);
    Ok(text.ok_or("the bytes are not valid in that encoding")?.into())
}

pub(super) fn urlencode(arguments: &Arguments) -> Outcome<Value> {
    let mut encoded = String::new();
    for byte in arguments.text(0)?.bytes() {
        match byte {
            b' ' => encoded.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => encoded.push(byte.into()),
            _ => encoded.push_str(&format!("%{byte:02X}")),
        }
    }
    Ok(encoded.into())
}

pub(super) fn urldecode(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.text(0)?.replace('+', " ");
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.ok_or("the string has an invalid escape")?;
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    utf8(&bytes).map_err(|_| Fault::Undecided)
}

pub(super) fn csvdecode(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.text(0)?.replace("\r\n", "\n");
    if text.matches('"').count() % 2 == 1 {
        return Err("a quote is never closed".into());
    }
    let mut records = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    let header = records.next().and_then(Result::ok).ok_or("there is no header line")?;
    let names: Vec<Name> = header.iter().map(Name::from).collect();
    let blank = Value::object(names.iter().map(|name| (name.clone(), "".into())));
    if blank.len() != Some(names.len()) {
        return Err("two columns have the same name".into());
    }
    let mut rows = Vec::new();
    for record in records {
        let record = record.map_err(|_| "a line has the wrong number of fields")?;
        rows.push(object_hiding_secrets(names.iter().cloned().zip(record.iter().map(Value::from)).collect()));
        check_size(rows.len() * blank.size())?;
    }
    Ok(Value::list(blank.ty(), rows))
}
