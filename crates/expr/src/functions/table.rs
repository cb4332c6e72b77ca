//! Every built-in function, by name. `can`, `convert`, `try` and the template functions are the interpreter's.

use std::ops::RangeInclusive;

use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::Flow::{Computed, Gathered, Picked, Rearranged, Searched};
use super::{
    Arguments, Flow, Function, conversions, encodings, files, format, hashes, json, lists, maps, networks, numbers,
    regex, searches, sets, strings, time, unpredictable, yaml_decode, yaml_encode,
};
use crate::Type::{Bool, Number, String, Unknown};
use crate::error::Outcome;
use crate::{Type, Value};

const MANY: usize = usize::MAX;

macro_rules! table {
    ($($($name:literal)|+ => $function:expr,)*) => {
        pub(super) const NAMES: &[&str] = &[$($($name,)+)*];

        pub(super) fn find(name: &str) -> Option<Function> {
            match name {
                $($($name)|+ => Some($function),)*
                _ => None,
            }
        }
    };
}

table! {
    "abs" => function(1..=1, Computed, Number, numbers::abs),
    "abspath" => function(1..=1, Computed, String, files::abspath),
    "alltrue" => function(1..=1, Computed, Bool, searches::alltrue),
    "anytrue" => function(1..=1, Computed, Bool, searches::anytrue),
    "base64decode" => function(1..=1, Computed, String, encodings::base64decode),
    "base64encode" => function(1..=1, Computed, String, encodings::base64encode),
    "base64gunzip" | "base64gzip" => function(1..=1, Computed, String, unpredictable),
    "base64sha256" => function(1..=1, Computed, String, hashes::text_in_base64::<Sha256>),
    "base64sha512" => function(1..=1, Computed, String, hashes::text_in_base64::<Sha512>),
    "basename" => function(1..=1, Computed, String, files::basename),
    "bcrypt" => function(1..=2, Computed, String, unpredictable),
    "ceil" => function(1..=1, Computed, Number, numbers::ceil),
    "chomp" => function(1..=1, Computed, String, strings::chomp),
    "chunklist" => function(2..=2, Gathered, Unknown, lists::chunklist),
    "cidrcontains" => function(2..=2, Computed, Bool, networks::cidrcontains),
    "cidrhost" => function(2..=2, Computed, String, networks::cidrhost),
    "cidrnetmask" => function(1..=1, Computed, String, networks::cidrnetmask),
    "cidrsubnet" => function(3..=3, Computed, String, networks::cidrsubnet),
    "cidrsubnets" => function(1..=MANY, Computed, list_of_strings(), networks::cidrsubnets),
    "coalesce" => function(1..=MANY, Rearranged, Unknown, searches::coalesce),
    "coalescelist" => function(1..=MANY, Rearranged, Unknown, searches::coalescelist),
    "compact" => function(1..=1, Rearranged, list_of_strings(), lists::compact),
    "concat" => function(1..=MANY, Gathered, Unknown, lists::concat),
    "contains" => function(2..=2, Searched, Bool, searches::contains),
    "csvdecode" => function(1..=1, Computed, Unknown, encodings::csvdecode),
    "dirname" => function(1..=1, Computed, String, files::dirname),
    "distinct" => function(1..=1, Rearranged, Unknown, lists::distinct),
    "element" => function(2..=2, Picked, Unknown, lists::element),
    "endswith" => function(2..=2, Computed, Bool, strings::endswith),
    "ephemeralasnull" => function(1..=1, Picked, Unknown, conversions::ephemeralasnull),
    "file" => function(1..=1, Computed, String, files::file),
    "filebase64" => function(1..=1, Computed, String, files::filebase64),
    "filebase64sha256" => function(1..=1, Computed, String, hashes::file_in_base64::<Sha256>),
    "filebase64sha512" => function(1..=1, Computed, String, hashes::file_in_base64::<Sha512>),
    "fileexists" => function(1..=1, Computed, Bool, files::fileexists),
    "filemd5" => function(1..=1, Computed, String, hashes::file_in_hex::<Md5>),
    "fileset" => function(2..=2, Computed, Type::set(String), files::fileset),
    "filesha1" => function(1..=1, Computed, String, hashes::file_in_hex::<Sha1>),
    "filesha256" => function(1..=1, Computed, String, hashes::file_in_hex::<Sha256>),
    "filesha512" => function(1..=1, Computed, String, hashes::file_in_hex::<Sha512>),
    "flatten" => function(1..=1, Gathered, Unknown, lists::flatten),
    "floor" => function(1..=1, Computed, Number, numbers::floor),
    "format" => function(1..=MANY, Rearranged, String, format::format),
    "formatdate" => function(2..=2, Computed, String, time::formatdate),
    "formatlist" => function(1..=MANY, Rearranged, list_of_strings(), format::formatlist),
    "indent" => function(2..=2, Computed, String, strings::indent),
    "index" => function(2..=2, Searched, Number, searches::index),
    "issensitive" => function(1..=1, Picked, Bool, conversions::issensitive),
    "join" => function(2..=MANY, Rearranged, String, strings::join),
    "jsondecode" => function(1..=1, Computed, Unknown, json::jsondecode),
    "jsonencode" => function(1..=1, Computed, String, json::jsonencode),
    "keys" => function(1..=1, Gathered, Unknown, maps::keys),
    "length" => function(1..=1, Picked, Number, lists::length),
    "log" => function(2..=2, Computed, Number, numbers::log),
    "lookup" => function(2..=3, Picked, Unknown, maps::lookup),
    "lower" => function(1..=1, Computed, String, strings::lower),
    "matchkeys" => function(3..=3, Rearranged, Unknown, searches::matchkeys),
    "max" => function(1..=MANY, Computed, Number, numbers::max),
    "md5" => function(1..=1, Computed, String, hashes::text_in_hex::<Md5>),
    "merge" => function(0..=MANY, Gathered, Unknown, maps::merge),
    "min" => function(1..=MANY, Computed, Number, numbers::min),
    "nonsensitive" => function(1..=1, Picked, Unknown, conversions::nonsensitive),
    "one" => function(1..=1, Rearranged, Unknown, lists::one),
    "parseint" => function(2..=2, Computed, Number, numbers::parseint),
    "pathexpand" => function(1..=1, Computed, String, files::pathexpand),
    "plantimestamp" | "timestamp" | "uuid" => function(0..=0, Computed, String, unpredictable),
    "pow" => function(2..=2, Computed, Number, numbers::pow),
    "range" => function(1..=3, Computed, Type::list(Number), numbers::range),
    "regex" => function(2..=2, Computed, Unknown, regex::regex),
    "regexall" => function(2..=2, Computed, Type::list(Unknown), regex::regexall),
    "replace" => function(3..=3, Computed, String, regex::replace),
    "reverse" => function(1..=1, Gathered, Unknown, lists::reverse),
    "rsadecrypt" => function(2..=2, Computed, String, unpredictable),
    "sensitive" => function(1..=1, Picked, Unknown, conversions::sensitive),
    "setintersection" => function(1..=MANY, Rearranged, Type::set(Unknown), sets::setintersection),
    "setproduct" => function(2..=MANY, Gathered, Unknown, sets::setproduct),
    "setsubtract" => function(2..=2, Rearranged, Type::set(Unknown), sets::setsubtract),
    "setunion" => function(1..=MANY, Rearranged, Type::set(Unknown), sets::setunion),
    "sha1" => function(1..=1, Computed, String, hashes::text_in_hex::<Sha1>),
    "sha256" => function(1..=1, Computed, String, hashes::text_in_hex::<Sha256>),
    "sha512" => function(1..=1, Computed, String, hashes::text_in_hex::<Sha512>),
    "signum" => function(1..=1, Computed, Number, numbers::signum),
    "slice" => function(3..=3, Gathered, Unknown, lists::slice),
    "sort" => function(1..=1, Rearranged, list_of_strings(), lists::sort),
    "split" => function(2..=2, Computed, list_of_strings(), strings::split),
    "startswith" => function(2..=2, Computed, Bool, strings::startswith),
    "strcontains" => function(2..=2, Computed, Bool, strings::strcontains),
    "strrev" => function(1..=1, Computed, String, strings::strrev),
    "substr" => function(3..=3, Computed, String, strings::substr),
    "sum" => function(1..=1, Computed, Number, numbers::sum),
    "textdecodebase64" => function(2..=2, Computed, String, encodings::textdecodebase64),
    "textencodebase64" => function(2..=2, Computed, String, encodings::textencodebase64),
    "timeadd" => function(2..=2, Computed, String, time::timeadd),
    "timecmp" => function(2..=2, Computed, Number, time::timecmp),
    "title" => function(1..=1, Computed, String, strings::title),
    "tobool" => function(1..=1, Gathered, Unknown, |arguments| conversions::to(arguments, Bool)),
    "tolist" => function(1..=1, Gathered, Unknown, |arguments| conversions::to(arguments, Type::list(Type::Any))),
    "tomap" => function(1..=1, Gathered, Unknown, |arguments| conversions::to(arguments, Type::map(Type::Any))),
    "tonumber" => function(1..=1, Gathered, Unknown, |arguments| conversions::to(arguments, Number)),
    "toset" => function(1..=1, Rearranged, Unknown, |arguments| conversions::to(arguments, Type::set(Type::Any))),
    "tostring" => function(1..=1, Gathered, Unknown, |arguments| conversions::to(arguments, String)),
    "transpose" => function(1..=1, Computed, Type::map(list_of_strings()), maps::transpose),
    "trim" => function(2..=2, Computed, String, strings::trim),
    "trimprefix" => function(2..=2, Computed, String, strings::trimprefix),
    "trimspace" => function(1..=1, Computed, String, strings::trimspace),
    "trimsuffix" => function(2..=2, Computed, String, strings::trimsuffix),
    "upper" => function(1..=1, Computed, String, strings::upper),
    "urldecode" => function(1..=1, Computed, String, encodings::urldecode),
    "urlencode" => function(1..=1, Computed, String, encodings::urlencode),
    "uuidv5" => function(2..=2, Computed, String, hashes::uuidv5),
    "values" => function(1..=1, Gathered, Unknown, maps::values),
    "yamldecode" => function(1..=1, Computed, Unknown, yaml_decode::yamldecode),
    "yamlencode" => function(1..=1, Computed, String, yaml_encode::yamlencode),
    "zipmap" => function(2..=2, Gathered, Unknown, maps::zipmap),
}

fn function(arity: RangeInclusive<usize>, flow: Flow, result: Type, run: fn(&Arguments) -> Outcome<Value>) -> Function {
    Function { arity, flow, result, run }
}

fn list_of_strings() -> Type {
    Type::list(String)
}
