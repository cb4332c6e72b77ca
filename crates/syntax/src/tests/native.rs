use std::fmt::Write;

use super::show;
use crate::{ExprKind, comments, parse, parse_expression};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        assert_eq!(show::value(text), *tree, "{text:?}");
    }
}

#[test]
fn bodies() {
    assert_eq!(show::file(""), "");
    assert_eq!(show::file("# only this"), "");
    assert_eq!(show::file("é-1 = 1"), "é-1 = 1");
    assert_eq!(show::file(r#"b"x\n"y{a={k=1}}"#), r#"b["x\n", "y"] {a = {"k": 1}}"#);
    assert_eq!(show::file("for { # c\n  if {}\n  null = 1\n}\n"), "for[] {null = 1; if[] {}}");
    assert_eq!(show::file("/* a\n */ b /* c\n */ = /**/ 1 // d\n"), "b = 1");
}

#[test]
fn operators() {
    check(&[
        ("1 + 2 * 3 - 4", "Subtract(Add(1, Multiply(2, 3)), 4)"),
        ("(1 + 2) % 3 / 4", "Divide(Modulo(Add(1, 2), 3), 4)"),
        ("!a == b || c && d != e", "Or(Equal(Not(a), b), And(c, NotEqual(d, e)))"),
        ("a < b == c >= d", "Equal(Less(a, b), GreaterOrEqual(c, d))"),
        ("a <= -b.c", "LessOrEqual(a, Negate(b.c))"),
        ("a > 1 ? b : c ? d : e", "If(Greater(a, 1), b, If(c, d, e))"),
        ("a-1 -1", "Subtract(a-1, 1)"),
        ("(a # c\n  && b\n)", "And(a, b)"),
    ]);
}

#[test]
fn numbers_keep_every_digit() {
    check(&[
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("-0.10", "-0.10"),
        ("- /* 7 */ 2E-3", "-2e-3"),
        ("f(1...)", "f(1...)"),
    ]);
}

#[test]
fn objects() {
    check(&[
        ("{}", "{}"),
        ("{\n\n  a = 1, # c\n  b : 2 // d\n\n}", r#"{"a": 1, "b": 2}"#),
        ("{ null = 1, true = 2, for = 3, if = 4 }", r#"{"null": 1, "true": 2, "for": 3, "if": 4}"#),
        (r#"{ (a) = 1, "${b}" = 2, 3 = 4, c.d = 5 }"#, "{a: 1, <b>: 2, 3: 4, c.d: 5}"),
        ("{ a ? b : c : d ? e : f }", "{If(a, b, c): If(d, e, f)}"),
        ("{ format = p::f(), a = b == c }", r#"{"format": p::f(), "a": Equal(b, c)}"#),
        ("{\n  a = b\n  -1 = c\n  [0][0] = d\n}", r#"{"a": b, -1: c, [0][0]: d}"#),
        ("{\n  a = b.*\n  c = 1\n}", r#"{"a": b*(), "c": 1}"#),
    ]);
}

#[test]
fn for_expressions() {
    check(&[
        ("{ # c\n for k, v in m :\n k\n =>\n v...\n if\n !v\n}", "For(k, v in m: k => v... if Not(v))"),
        ("[for in in if : in if if]", "For(in in if: in if if)"),
        ("[for v in a ? b : c : { k = v }]", r#"For(v in If(a, b, c): {"k": v})"#),
        ("[for_each, true_x, nullable]", "[for_each, true_x, nullable]"),
    ]);
}

#[test]
fn calls_and_traversals() {
    check(&[
        ("provider::aws::arn_parse(\n  a,\n  b,\n)", "provider::aws::arn_parse(a, b)"),
        ("(a\n  .b\n  [\n0\n])", "a.b[0]"),
        ("a.0.b", "a[0].b"),
        ("a[*].b[0][*].c", "a*(.b[0]*(.c))"),
        ("a.*.b.0[1].c", "a*(.b[0])[1].c"),
        ("(a[*].b)[0]", "a*(.b)[0]"),
    ]);
}

#[test]
fn ranges() {
    let text = "b \"é\" { # c\n  a = ({ k = x.0 } + f(<<E\n${y}\nE\n  ))\n}\n";
    let body = parse(text).unwrap();
    let block = &body.blocks[0];
    assert_eq!(&text[block.header.bytes()], "b \"é\"");
    assert_eq!(&text[block.range.bytes()], text.trim_end());
    assert_eq!(&text[block.body.attributes[0].name_range.bytes()], "a");
    let mut seen = Vec::new();
    body.walk(&mut |expr| seen.push(&text[expr.range.bytes()]));
    let whole = "({ k = x.0 } + f(<<E\n${y}\nE\n  ))";
    assert_eq!(seen, [whole, "{ k = x.0 }", "k", "x.0", "x", "0", "f(<<E\n${y}\nE\n  )", "<<E\n${y}\nE", "y"]);
}

#[test]
fn an_expression_may_span_lines() {
    let text = " # c\n a +\n b\n";
    let expr = parse_expression(text).unwrap();
    assert_eq!((show::expr(&expr).as_str(), &text[expr.range.bytes()]), ("Add(a, b)", "a +\n b"));
    assert!(parse_expression(" ").is_err());
    assert!(parse_expression("a b").is_err());
}

#[test]
fn queries() {
    let parsed = |text| parse_expression(text).unwrap();
    let reference =
        |text| parsed(text).reference().map(|names| names.into_iter().cloned().collect::<Vec<_>>().join(" "));
    assert_eq!(reference("var.a[0].b").as_deref(), Some("var a"));
    assert_eq!(reference("(var.a).b").as_deref(), Some("var a"));
    assert_eq!(reference("f().a"), None);
    assert_eq!(parsed("all").as_keyword().map(|name| &**name), Some("all"));
    assert_eq!(parsed(r#""a""#).as_str().map(|text| &**text), Some("a"));
    assert_eq!(parsed(r#""${a}""#).as_str(), None);
}

#[test]
fn comments_are_found_outside_text_only() {
    let text = "# 1\r\na = \"# no ${ /* 2 */ \"// no\" }\" // 3\nb = <<E\n# no\nE\nc = \"broken # no\n) # 4";
    let found: Vec<_> = comments(text).into_iter().map(|range| &text[range.bytes()]).collect();
    assert_eq!(found, ["# 1", "/* 2 */", "// 3", "# 4"]);
}

#[test]
fn an_object_may_have_very_many_keys() {
    let mut text = String::from("{\n");
    (0..100_000).for_each(|index| writeln!(text, "k{index} = 1").unwrap());
    let object = parse_expression(&(text + "}")).unwrap();
    assert!(matches!(object.kind, ExprKind::Object(items) if items.len() == 100_000));
}
