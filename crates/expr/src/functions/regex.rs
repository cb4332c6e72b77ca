//! Functions that search strings by pattern.

use regex::{Captures, Regex};

use super::{Arguments, pattern};
use crate::error::{Outcome, check_size};
use crate::{Data, Type, Value};

pub(super) fn regex(arguments: &Arguments) -> Outcome<Value> {
    let regex = pattern::compile(&arguments.text(0)?)?;
    let text = arguments.text(1)?;
    check_groups(&regex)?;
    Ok(result(&regex, Some(&regex.captures(&text).ok_or("the pattern does not match")?)))
}

pub(super) fn regexall(arguments: &Arguments) -> Outcome<Value> {
    let regex = pattern::compile(&arguments.text(0)?)?;
    let text = arguments.text(1)?;
    check_groups(&regex)?;
    let mut size = 0;
    let matches = regex.captures_iter(&text).map(|captures| {
        let found = result(&regex, Some(&captures));
        size += found.size();
        check_size(size).map(|()| found)
    });
    Ok(Value::list(result(&regex, None).ty(), matches.collect::<Outcome<Vec<_>>>()?))
}

pub(super) fn replace(arguments: &Arguments) -> Outcome<Value> {
    let (text, wanted, replacement) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
    let Some(source) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        check_size(text.matches(&*wanted).count().saturating_mul(replacement.len()))?;
        return Ok(text.replace(&*wanted, &replacement).into());
    };
    let references = replacement.matches('$').count();
    let (mut replaced, mut copied) = (String::new(), 0);
    for captures in pattern::compile(source)?.captures_iter(&text) {
        let found = captures.get_match();
        check_size(replaced.len().saturating_add(references.saturating_mul(found.len())))?;
        replaced.push_str(&text[copied..found.start()]);
        captures.expand(&replacement, &mut replaced);
        copied = found.end();
    }
    Ok((replaced + &text[copied..]).into())
}

fn check_groups(regex: &Regex) -> Outcome<()> {
    let named = regex.capture_names().flatten().count();
    if named == 0 || named + 1 == regex.captures_len() {
        Ok(())
    } else {
        Err("named and unnamed groups are mixed".into())
    }
}

/// The whole match, or its groups as a tuple or an object. A group that took no part is null.
fn result(regex: &Regex, captures: Option<&Captures>) -> Value {
    let group = |index: usize| match captures.and_then(|captures| captures.get(index)) {
        Some(found) => Value::from(found.as_str()),
        None => Data::Null(Type::String).into(),
    };
    let names = || regex.capture_names().enumerate().filter_map(|(index, name)| Some((index, name?)));
    match regex.captures_len() {
        1 => group(0),
        count if names().next().is_none() => Value::tuple((1..count).map(group)),
        _ => Value::object(names().map(|(index, name)| (name.into(), group(index)))),
    }
}
