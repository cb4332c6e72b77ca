use std::sync::Arc;

use infralint_scan::{RepoPath, Snapshot};

use crate::{Constraint, Module, Modules, Source, Version};

fn load(files: &[(&str, &str)]) -> Arc<Module> {
    Modules::new(Snapshot::from_files(files.iter().copied())).load(&RepoPath::new("a"))
}

#[test]
fn overrides_apply_in_name_order_and_replace_blocks_by_kind() {
    let module = load(&[
        ("a/main.tf", "resource \"t\" \"r\" {\n x = 1\n y = 1\n disk {}\n disk {}\n nic {}\n}"),
        ("a/10_override.tf", "resource \"t\" \"r\" {\n x = 10\n dynamic \"disk\" {}\n}"),
        ("a/9_override.tf", "resource \"t\" \"r\" {\n x = 9\n}"),
    ]);
    let resource = module.resources.values().next().unwrap();
    let arguments: Vec<_> = resource.arguments().map(|argument| argument.location().text().to_owned()).collect();
    assert_eq!(arguments, ["y = 1", "x = 9"]);
    assert_eq!(resource.sections().map(|section| section.kind().to_owned()).collect::<Vec<_>>(), ["nic", "dynamic"]);
    assert!(module.problems.is_empty());
}

#[test]
fn lifecycle_overrides_merge_by_argument() {
    let module = load(&[
        ("a/main.tf", "resource \"t\" \"r\" {\n lifecycle {\n prevent_destroy = true\n }\n}"),
        ("a/override.tf", "resource \"t\" \"r\" {\n lifecycle {\n ignore_changes = all\n }\n}"),
    ]);
    assert_eq!(module.resources.values().next().unwrap().lifecycle().unwrap().arguments().count(), 2);
}

#[test]
fn a_tofu_file_shadows_its_twin() {
    let module = load(&[("a/v.tf", "variable \"old\" {}"), ("a/v.tofu", "variable \"new\" {}")]);
    assert_eq!(module.variables.keys().map(|name| &**name).collect::<Vec<_>>(), ["new"]);
    assert!(module.has_tofu_files());
}

#[test]
fn a_broken_file_leaves_the_module_incomplete_but_read() {
    let module = load(&[("a/bad.tf", "variable \"x\" {"), ("a/good.tf", "module \"m\" { source = \"../b\" }")]);
    assert!(!module.is_complete());
    assert_eq!(module.calls["m"].source, Source::Local(RepoPath::new("b")));
}

#[test]
fn a_repeated_declaration_names_the_first() {
    let module = load(&[("a/one.tf", "\nvariable \"x\" {}"), ("a/two.tf", "variable \"x\" {}")]);
    assert_eq!(module.problems[0].message, "`variable x` is already declared in one.tf:2");
}

#[test]
fn another_snapshot_shares_what_did_not_change() {
    let before = Modules::new(Snapshot::from_files([("a/main.tf", "locals {}"), ("b/main.tf", "locals {}")]));
    let (a, b) = (RepoPath::new("a"), RepoPath::new("b"));
    let (old_a, old_b) = (before.load(&a), before.load(&b));
    let after = before.for_snapshot(before.snapshot().with_buffer(b.join("main.tf"), "locals { x = 1 }"));
    assert!(Arc::ptr_eq(&old_a, &after.load(&a)));
    assert_eq!((old_b.locals.len(), after.load(&b).locals.len()), (0, 1));
}

#[test]
fn constraints_follow_terraform() {
    for (constraint, version, allowed, major) in [
        ("1.2.0", "1.2.1", false, Some(1)),
        ("~> 4.67", "4.99.0", true, Some(4)),
        ("~> 1.0.11", "1.1.0", false, Some(1)),
        (">= 5.0, < 6", "5.100.0", true, Some(5)),
        (">= 5.0, != 5.1.0", "5.1.0", false, None),
        ("<= 6.0.0", "6.0.0", true, Some(6)),
    ] {
        let parsed = Constraint::parse(constraint).unwrap();
        assert_eq!(
            (parsed.allows(Version::parse(version).unwrap()), parsed.highest_major()),
            (allowed, major),
            "{constraint}"
        );
    }
    assert_eq!(Constraint::parse("latest"), None);
}
