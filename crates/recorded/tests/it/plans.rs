use infralint_expr::Value;
use infralint_recorded::{Action, Change, Plan};

use crate::{plans, recording};

fn outline(changes: &[Change]) -> Vec<String> {
    let line = |change: &Change| {
        let mut line = format!("{:?} {}", change.action, change.address);
        line.extend(change.previous_address.iter().map(|previous| format!(" from {previous}")));
        line.extend(change.replace_paths.iter().map(|path| format!(" for {path}")));
        line.extend(change.is_importing.then_some(" imported"));
        line.extend(change.deposed.as_ref().map(|_| " deposed"));
        line
    };
    changes.iter().map(line).collect()
}

#[track_caller]
fn check(scenario: &str, expected: &[&str]) {
    plans(scenario).iter().for_each(|plan| assert_eq!(outline(&plan.changes), expected));
}

#[test]
fn replacements_name_what_forces_them() {
    let expected = [
        "CreateThenDelete random_id.suffix for keepers",
        "DeleteThenCreate random_password.database for length",
        "Update terraform_data.label",
        "NoOp terraform_data.steady",
    ];
    check("replace", &expected);
    for plan in plans("replace") {
        let change = &plan.changes[1];
        let lengths = [&change.before, &change.after].map(|object| change.replace_paths[0].find(object));
        assert_eq!(lengths, [Some(Value::from(16_i64)), Some(Value::from(24_i64))]);
        assert!(change.action.destroys() && change.after.get("id").unwrap().as_unknown().is_some());
        assert_eq!(plan.variables["environment"], Value::from("prod"));
        assert!(plan.is_complete && !plan.is_errored && plan.drift.is_empty());
    }
}

#[test]
fn renames_moves_imports_and_forgets() {
    check("rename", &["Create random_password.database", "Delete random_password.db"]);
    check("moved", &[r#"NoOp module.queue["eu.west"].terraform_data.this[0] from terraform_data.queue"#]);
    check("import", &["NoOp random_integer.priority imported", "NoOp terraform_data.steady"]);
    check("forget", &["Forget random_password.database"]);
}

#[test]
fn keys_keep_their_kind_and_their_text() {
    let expected = [
        "NoOp terraform_data.counted[0]",
        "Delete terraform_data.counted[1]",
        r#"NoOp terraform_data.keyed["0"]"#,
        r#"Create terraform_data.keyed["new"]"#,
        r#"Delete terraform_data.keyed["é \"q\" $${x}"]"#,
        "NoOp module.zone[0].terraform_data.this",
        "Delete module.zone[1].terraform_data.this",
    ];
    check("repeated", &expected);
}

#[test]
fn tainted_and_deposed_objects() {
    let expected = [
        "DeleteThenCreate terraform_data.broken",
        "CreateThenDelete terraform_data.server",
        "Delete terraform_data.server deposed",
    ];
    check("tainted", &expected);
    assert_eq!(plans("tainted")[0].changes[0].reason.as_deref(), Some("replace_because_tainted"));
}

#[test]
fn drift_is_apart_from_changes() {
    for plan in plans("drift") {
        let expected = ["Delete aws_cloudwatch_log_group.access", "Update aws_cloudwatch_log_group.audit"];
        assert_eq!(outline(&plan.drift), expected);
        assert_eq!(plan.drift[1].after.get("retention_in_days"), Some(Value::from(7_i64)));
        assert_eq!(plan.changes.len(), 3);
    }
}

#[test]
fn a_failed_plan_says_so() {
    plans("refused").iter().for_each(|plan| assert!(plan.is_errored && !plan.is_complete));
}

#[test]
fn secrets_are_masked_wherever_they_are_copied() {
    for plan in plans("sensitive") {
        let shown = format!("{plan:?}");
        assert!(!shown.contains("hush") && shown.contains("plain"), "{shown}");
        assert!(plan.variables["phrase"].is_sensitive());
        assert!(plan.changes[1].after.get("triggers_replace").unwrap().has_sensitive());
    }
}

#[test]
fn forms_that_these_providers_never_give() {
    let edited = |scenario: &str, old, new| {
        Plan::read(recording("terraform", &format!("{scenario}.plan.json")).replace(old, new).as_bytes()).unwrap()
    };
    let action = edited("forget", r#"["forget"]"#, r#"["create","forget"]"#).changes[0].action;
    assert!(action == Action::CreateThenForget && !action.destroys());
    let plan = edited("replace", r#"[["keepers"]]"#, r#"[["rule",0,"a.b"],["ingress",{"key":"hush"},"port"]]"#);
    assert_eq!(outline(&plan.changes)[0], r#"CreateThenDelete random_id.suffix for rule[0]["a.b"] for ingress"#);
}
