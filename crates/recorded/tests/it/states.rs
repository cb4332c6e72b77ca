use infralint_expr::Value;
use infralint_recorded::looks_like_state;

use crate::{TOOLS, plans, recording, states};

#[test]
fn a_state_agrees_with_the_plan_made_from_it() {
    for scenario in ["replace", "repeated", "sensitive", "tainted", "rename"] {
        for (state, plan) in states(scenario).iter().zip(plans(scenario)) {
            let existing: Vec<_> = plan.changes.iter().filter(|change| !change.before.is_null()).collect();
            assert_eq!(existing.len(), state.objects.len());
            for change in existing {
                let mut same_address = state.objects.iter().filter(|object| object.address == change.address);
                let object = same_address.find(|object| object.deposed == change.deposed).unwrap();
                assert_eq!(object.attributes, change.before);
            }
        }
    }
}

#[test]
fn tainted_and_deposed_objects() {
    for state in states("tainted") {
        let flags: Vec<_> = state.objects.iter().map(|object| (object.is_tainted, object.deposed.is_some())).collect();
        assert_eq!(flags, [(true, false), (true, false), (false, true)]);
    }
}

#[test]
fn secrets_are_masked_and_their_neighbours_are_not() {
    for state in states("sensitive") {
        let shown = format!("{state:?}");
        assert!(!shown.contains("hush") && shown.contains("plain"), "{shown}");
        assert!(state.outputs["phrase"].is_sensitive());
        assert_eq!(state.outputs["user"], Value::from("app"));
    }
    states("rename")
        .iter()
        .for_each(|state| assert!(state.objects[0].attributes.get("result").unwrap().is_sensitive()));
}

#[test]
fn only_a_state_looks_like_one() {
    for tool in TOOLS {
        assert!(looks_like_state(&recording(tool, "rename.state.json")));
        assert!(!looks_like_state(&recording(tool, "rename.plan.json")));
    }
    assert!(looks_like_state(r#"{"version": 3, "serial": 1, "lineage": "x", "modules": []}"#));
    assert!(!looks_like_state(r#"{"example": {"version": 4, "serial": 1, "lineage": "x"}}"#));
    assert!(!looks_like_state(r#"{"serial": 1, "lineage": "x", "encrypted_data": "", "encryption_version": "v0"}"#));
}
