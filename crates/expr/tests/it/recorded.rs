//! Agreement with the answers that Terraform gave. `tests/data/record.py` records them.

use infralint_expr::Value;
use serde_json::Value as Json;

use crate::support::run;

#[test]
fn expressions_have_the_values_that_terraform_gives() {
    let cases = include_str!("../data/expressions.jsonl").lines();
    let disagreements: Vec<String> = cases.filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{} disagree:\n{}", disagreements.len(), disagreements.join("\n"));
}

/// Corners where Terraform gives another answer. One that comes to agree moves to `expressions.jsonl`.
#[test]
fn the_known_differences_are_still_so() {
    let cases = include_str!("../data/differences.jsonl").lines();
    assert_eq!(cases.filter(|case| disagreement(case).is_none()).collect::<Vec<_>>(), [""; 0]);
}

fn disagreement(line: &str) -> Option<String> {
    let case: Json = serde_json::from_str(line).unwrap();
    let result = run(case["expr"].as_str().unwrap());
    let agrees = match (&result, case.get("value")) {
        (Ok(value), Some(expected)) => is_same(value, expected),
        (Err(error), None) => !error.is_limit,
        _ => false,
    };
    (!agrees).then(|| format!("{line}\n    we give {:?}", result.map_err(|error| error.message)))
}

/// Numbers are compared as `f64`, which is all that the JSON reader keeps. Cases that need more digits give strings.
fn is_same(value: &Value, expected: &Json) -> bool {
    match expected {
        Json::Null => value.is_null(),
        Json::Bool(truth) => value.as_bool() == Some(*truth),
        Json::Number(number) => value
            .as_number()
            .zip(number.as_f64())
            .is_some_and(|(ours, theirs)| (ours.to_f64() - theirs).abs() <= theirs.abs() * f64::EPSILON),
        Json::String(text) => value.as_str() == Some(text),
        Json::Array(items) => {
            value.is_sequence()
                && value.len() == Some(items.len())
                && value.items().zip(items).all(|(ours, theirs)| is_same(&ours, theirs))
        }
        Json::Object(entries) => {
            value.is_mapping()
                && value.len() == Some(entries.len())
                && entries.iter().all(|(key, theirs)| value.get(key).is_some_and(|ours| is_same(&ours, theirs)))
        }
    }
}
