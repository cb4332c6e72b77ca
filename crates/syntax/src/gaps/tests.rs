//! Each test shows that hcl-rs still has a gap and that the stand-in closes it. When the first half fails, the
//! workaround may go.

use hcl::edit::expr::Expression;
use hcl::edit::parser::{parse_body, parse_expr};
use hcl::edit::template::Element;

use crate::parse;
use crate::tests::show;

#[track_caller]
fn wrongly_rejected(text: &str, tree: &str) {
    assert!(parse_body(text).is_err(), "hcl-rs now accepts {text:?}");
    assert_eq!(show::file(text), tree);
}

#[track_caller]
fn wrongly_accepted(text: &str) {
    assert!(parse_body(text).is_ok(), "hcl-rs now rejects {text:?}");
    assert!(parse(text).is_err(), "{text:?}");
}

#[track_caller]
fn wrongly_indented(heredoc: &str, text: &str) {
    let Ok(Expression::HeredocTemplate(theirs)) = parse_expr(heredoc) else { panic!("not a heredoc") };
    assert_ne!(theirs.template.to_string(), text, "hcl-rs now reads {heredoc:?}");
}

#[test]
fn byte_order_mark() {
    wrongly_rejected("\u{feff}a = 1\n", "a = 1");
    assert_eq!(parse("\u{feff}a = 1\n").unwrap().attributes[0].name_range.bytes(), 3..4);
}

#[test]
fn carriage_return_in_a_comment() {
    wrongly_rejected("# x\rb = 2\na = 1\n", "a = 1");
}

#[test]
fn newlines_that_mean_nothing() {
    wrongly_rejected("a = {for v in l : v => c\n? 1\n: 2}\n", "a = For(v in l: v => If(c, 1, 2))");
    wrongly_rejected("a = [for\r\nv in l : v]\r\n", "a = For(v in l: v)");
    wrongly_rejected("a = (!\nb)\n", "a = Not(b)");
    wrongly_rejected("a = (-\nb)\n", "a = Negate(b)");
    wrongly_rejected("a = \"%{ if b\n&& c }x%{ endif }\"\n", r#"a = <if And(b, c) <"x"> else <>>"#);
}

#[test]
fn repeated_keys() {
    wrongly_rejected("a = {k = 1, k = 2}\n", r#"a = {"k": 1, "k": 2}"#);
}

#[test]
fn newline_after_a_call_in_an_object() {
    wrongly_rejected("a = {\nb = f(1) ? 1 : null\n(c) = 2\n}\n", r#"a = {"b": If(f(1), 1, null), c: 2}"#);
}

#[test]
fn end_of_a_heredoc() {
    wrongly_rejected("a = <<E\nx\nE\"\nE\n", r#"a = "x\nE\"\n""#);
    wrongly_accepted("a = f(<<E\nx\nE)\n");
    wrongly_accepted("a = <<E\nx\nE");
}

#[test]
fn empty_heredoc() {
    let text = "a = <<E\nE\nb = <<E\nx\nE\n";
    assert_eq!(parse_body(text).unwrap().len(), 1, "hcl-rs now ends an empty heredoc");
    assert_eq!(show::file(text), r#"a = ""; b = "x\n""#);
}

#[test]
fn indentation_of_a_heredoc() {
    for (heredoc, text, tree) in [
        ("<<-E\nflush ${x}\n    deep\nE", "flush ${x}\n    deep\n", r#"<"flush ", x, "\n    deep\n">"#),
        ("<<-E\n    a\n  \n    b\nE", "a\n  \nb\n", r#""a\n  \nb\n""#),
        ("<<-E\r\n  a\r\n  E", "a\r\n", r#""a\r\n""#),
        ("<<-E\n  %{if c}\n  a\n  %{endif}\nE", "%{if c}\na\n%{endif}\n", r#"<"", if c <"\na\n"> else <>, "\n">"#),
    ] {
        wrongly_indented(heredoc, text);
        assert_eq!(show::value(heredoc), tree);
    }
}

#[test]
fn escapes_inside_a_directive() {
    let text = r#""%{if c}a\nb%{endif}""#;
    let Ok(Expression::StringTemplate(theirs)) = parse_expr(text) else { panic!("not a template") };
    let Some(Element::Directive(directive)) = theirs.get(0) else { panic!("not a directive") };
    assert!(format!("{directive:?}").contains(r"a\\nb"), "hcl-rs now decodes escapes in a directive");
    assert_eq!(show::value(text), r#"<if c <"a\nb"> else <>>"#);
}

#[test]
fn numbers() {
    wrongly_rejected("a = 1e400\n", "a = 1e400");
    wrongly_rejected("a = x.01\n", "a = x[01]");
    wrongly_accepted("a = x.0.1\n");
    assert!(parse_expr("1.e3").unwrap().is_traversal(), "hcl-rs now reads `1.e3` as a number");
    assert_eq!(show::value("1.e3"), "1e3");
}

#[test]
fn newline_inside_quotes() {
    wrongly_accepted("a = \"x\ny\"\n");
    wrongly_accepted("a = \"%{if c}\n%{endif}\"\n");
}

#[test]
fn newline_beside_an_operator_outside_brackets() {
    wrongly_accepted("a = f(1) +\n2\n");
    wrongly_accepted("a = f(1) *\nb\n");
    wrongly_accepted("a = f(1)\n? 2 : 3\n");
    wrongly_accepted("a = x.\ny\n");
}

#[test]
fn nested_attribute_splats() {
    wrongly_accepted("a = x.*.y.*.z\n");
}

#[test]
fn place_of_an_error() {
    for text in ["a = 1\nb = 1.\n", "a = 1\nb = \"%{if c}\"\n", "a = 1\nb = x & y\n", "a = 1\nb = x ! y\n"] {
        let error = parse(text).unwrap_err();
        assert!(parse_body(text).unwrap_err().location().offset() <= 6, "hcl-rs now places the error in {text:?}");
        assert!(error.range.start > 10, "{text:?}");
    }
}
