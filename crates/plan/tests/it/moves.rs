//! `moved`, `removed` and `import`.

use infralint_plan::Cause;

use crate::support::{expect, moved};

const MODULE: &str = "\n--- modules/m/main.tf\nresource \"terraform_data\" \"x\" {}\n";

#[test]
fn a_chain_applies_in_any_written_order() {
    let moves = moved("terraform_data.b", "terraform_data.c") + &moved("terraform_data.a", "terraform_data.b");
    expect(&format!("resource \"terraform_data\" \"«a|c»\" {{}}\n«|{moves}»"), &["move c from a"]);
}

#[test]
fn a_move_to_nowhere_deletes_at_the_new_address() {
    let text =
        format!("resource \"terraform_data\" \"«a|b»\" {{}}\n«|{}»", moved("terraform_data.a", "terraform_data.typo"));
    let changes = expect(&text, &["create b", "delete typo from a"]);
    assert!(matches!(changes[1].cause, Some(Cause::MovedToNowhere(_))));
}

#[test]
fn a_move_to_an_address_in_the_state_is_skipped() {
    let blocks = "«resource \"terraform_data\" \"a\" {}|»\nresource \"terraform_data\" \"b\" {}\n";
    expect(&format!("{blocks}«|{}»", moved("terraform_data.a", "terraform_data.b")), &["delete a"]);
}

#[test]
fn moves_compose_across_modules() {
    let (outer, inner) = (moved("module.a", "module.b[\"k\"]"), moved("terraform_data.x", "terraform_data.y"));
    let text = format!(
        "module \"«a|b»\" {{\n  source = \"./modules/m\"\n«|for_each = toset([\"k\"])»\n}}\n«|{outer}»
--- modules/m/main.tf\nresource \"terraform_data\" \"«x|y»\" {{}}\n«|{inner}»"
    );
    expect(&text, &["move module.b[\"k\"].y from module.a.x"]);
}

#[test]
fn gaining_count_moves_a_resource_unless_a_written_move_names_it() {
    expect("resource \"terraform_data\" \"a\" { «|count = 2» }", &["move a[0] from a", "create a[1]"]);
    expect("resource \"terraform_data\" \"a\" { «count = 1|» }", &["move a from a[0]"]);
    let renamed = format!(
        "resource \"terraform_data\" \"«a|b»\" {{ «|count = 1» }}\n«|{}»",
        moved("terraform_data.a", "terraform_data.b")
    );
    expect(&renamed, &["delete b from a", "create b[0]"]);
}

#[test]
fn only_opentofu_moves_a_module_that_gains_count() {
    let text = format!("module \"m\" {{\n  source = \"./modules/m\"\n«|count = 1»\n}}{MODULE}");
    expect(&text, &["delete module.m.x", "create module.m[0].x"]);
    expect(&format!("{text}--- .opentofu-version\n1.11.5"), &["move module.m[0].x from module.m.x"]);
}

#[test]
fn a_bare_removed_block_destroys_in_terraform_and_forgets_in_opentofu() {
    let text = format!("«module \"m\" {{ source = \"./modules/m\" }}|removed {{ from = module.m }}»{MODULE}");
    expect(&text, &["delete module.m.x"]);
    expect(&format!("{text}--- main.tofu.json\n{{}}"), &["forget module.m.x"]);
}

#[test]
fn a_null_resource_may_become_terraform_data() {
    let text = format!(
        "«resource \"null_resource\" \"a\" {{ triggers = {{ size = 1 }} }}|resource \"terraform_data\" \"a\" {{ triggers_replace = {{ size = \"1\" }} }}\n{}»",
        moved("null_resource.a", "terraform_data.a")
    );
    expect(&text, &["move a from null_resource.a"]);
}

#[test]
fn an_imported_password_has_the_default_settings() {
    let text = "«|resource \"random_password\" \"a\" {\nlength = 4\nspecial = true\n}\nimport {\nto = random_password.a\nid = \"abcd\"\n}»";
    expect(text, &["import random_password.a"]);
    assert!(expect(&text.replace("true", "false"), &["replace random_password.a for special"])[0].is_imported);
}
