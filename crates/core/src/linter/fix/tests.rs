use infralint_layout::Folder;

use super::*;
use crate::{Config, Context, Metadata, Registry, Rule, Selection, Severity};

/// For each `(word, replacement)`, reports every `word` with a fix that replaces it.
struct Replace(&'static [(&'static str, &'static str)]);

impl Rule for Replace {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("replace", Severity::Warning, "")
    }

    fn check_module(&self, folder: &Folder, context: &mut Context<'_>) {
        let file = &folder.module.files[0].file;
        for (word, replacement) in self.0 {
            for (start, _) in file.text().match_indices(word) {
                let at = file.at(Range::new(start, start + word.len()));
                let fix = Fix { title: String::new(), edits: vec![Edit::replace(&at, *replacement)] };
                context.report(Finding::new(at, "").subject(*replacement).fix(fix));
            }
        }
    }
}

/// The text once it is fixed, and why any fixes were left out.
fn fix(rule: Replace, text: &str) -> Result<(String, Vec<String>), FixError> {
    let mut registry = Registry::engine();
    registry.add("tested", rule);
    let linter = Linter::new(Config::defaults(registry), &Selection::default()).unwrap();
    let head = linter.project(Snapshot::from_files([("main.tf", text)]));
    let outcome = linter.fix(head, None, &|analysis| analysis.findings.clone())?;
    let new = outcome.files.first().map_or(text.to_owned(), |file| file.new.as_ref().unwrap().contents.text().unwrap());
    Ok((new, outcome.withheld.into_iter().map(|(_, reason)| reason).collect()))
}

#[test]
fn a_fix_may_uncover_another() {
    assert_eq!(fix(Replace(&[("one", "two"), ("two", "six")]), "# one two\n").unwrap().0, "# six six\n");
}

#[test]
fn of_overlapping_fixes_the_first_is_taken() {
    assert_eq!(fix(Replace(&[("abc", "x"), ("bcd", "y"), ("e", "z")]), "# abcde\n").unwrap().0, "# xdz\n");
}

#[test]
fn a_byte_order_mark_and_line_endings_are_kept() {
    assert_eq!(fix(Replace(&[("one", "two")]), "\u{feff}# é one\r\n").unwrap().0, "\u{feff}# é two\r\n");
}

#[test]
fn a_fix_that_cannot_be_proved_is_left_out_and_the_others_are_made() {
    let text = "terraform {\n  backend \"local\" {}\n}\n# one\nresource \"terraform_data\" \"a\" {\n  triggers_replace = 7\n}\n";
    for (harmful, reason) in [
        (&[("one", "two"), ("7", "8")], "Terraform would also replace `terraform_data.a`"),
        (&[("one", "two"), ("7", "var.gone")], "Terraform would refuse to plan"),
        (&[("one", "two"), ("7", "[")], "main.tf would no longer parse"),
    ] {
        let (fixed, reasons) = fix(Replace(harmful), text).unwrap();
        assert_eq!(fixed, text.replace("one", "two"));
        assert!(reasons.len() == 1 && reasons[0].starts_with(reason), "{reasons:?}");
    }
}

#[test]
fn a_fix_that_needs_a_later_one_is_made_despite_a_harmful_one_between_them() {
    let text =
        "terraform {\n  backend \"local\" {}\n}\noutput \"a\" { value = 1 }\noutput \"b\" { value = 7 }\n# here\n";
    let rule = Replace(&[("= 1", "= local.one"), ("7", "["), ("# here", "locals { one = 2 - 1 }")]);
    let (fixed, reasons) = fix(rule, text).unwrap();
    assert_eq!(fixed, text.replace("= 1", "= local.one").replace("# here", "locals { one = 2 - 1 }"));
    assert_eq!(reasons.len(), 1);
}

#[test]
fn a_generated_file_is_left_alone() {
    let text = "# DO NOT EDIT\n# one\n";
    let reason = "main.tf is generated, so an edit there would be lost".to_owned();
    assert_eq!(fix(Replace(&[("one", "two")]), text).unwrap(), (text.to_owned(), vec![reason]));
}

#[test]
fn fixes_that_undo_each_other_are_refused() {
    let error = fix(Replace(&[("one", "two"), ("two", "one")]), "# one\n").unwrap_err();
    assert_eq!(error.to_string(), "the fixes of `replace` do not settle in 10 rounds");
}
