use super::show;
use crate::{ExprKind, TemplatePart, parse_expression, parse_template};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        assert_eq!(show::value(text), *tree, "{text:?}");
    }
}

#[test]
fn escapes() {
    check(&[
        (r#""\n\r\t\"\\\u00e9\U0001F600""#, r#""\n\r\t\"\\é😀""#),
        (r#""$${a} %%{b} $$${c} $$ %% $""#, r#""${a} %{b} $${c} $$ %% $""#),
        (r#""\u0024${a}\u0024\u0024{""#, r#"<"$", a, "$${">"#),
        (r#""\\${a}""#, r#"<"\\", a>"#),
        ("<<E\n\\n \\${a} $${b} \"\nE", r#"<"\\n \\", a, " ${b} \"\n">"#),
    ]);
}

#[test]
fn sequences() {
    check(&[
        (r#""${{ k = "}" }["k"]}""#, r#"<{"k": "}"}["k"]>"#),
        ("\"${\n  a # }\n}\"", "<a>"),
        (r#""%{ if a }b%{ else }c%{ endif }""#, r#"<if a <"b"> else <"c">>"#),
        (r#""%{ for k, v in m }${k}%{ endfor }""#, "<for k, v in m <k>>"),
    ]);
}

#[test]
fn text_beside_a_lone_interpolation_keeps_it_a_string() {
    check(&[("<<E\n${a}\nE", r#"<a, "\n">"#), ("<<E\n${a~}\nE", r#"<a, "">"#), (r#"" ${~a}""#, r#"<"", a>"#)]);
}

#[test]
fn strip_markers_reach_across_lines_only_in_quotes() {
    check(&[
        (r#""a \n ${~b~} \n c""#, r#"<"a", b, "c">"#),
        ("<<E\na \n ${~b~} \n c\nE", r#"<"a \n", b, " c\n">"#),
        ("<<E\na \n${~b}\nE", r#"<"a", b, "\n">"#),
    ]);
}

#[test]
fn indentation() {
    check(&[
        ("<<-E\n    a\n\n  b\n      E", r#""  a\n\nb\n""#),
        ("<<-E\n\ta\n b\nE", r#""a\nb\n""#),
        ("<<-E\n  a\n${b}\nE", r#"<"  a\n", b, "\n">"#),
        ("<<-E\n${a}\n  b\nE", r#"<a, "\n  b\n">"#),
        ("<<-E\n  a${b} c\n  d\nE", r#"<"a", b, " c\nd\n">"#),
        // The marker takes the newline, so the next line no longer counts as one.
        ("<<-E\n  %{ if a ~}\n  b\n  %{ endif ~}\nE", r#"<"", if a <"  b\n"> else <>, "">"#),
        ("<<E\n  a\n  E", r#""  a\n""#),
    ]);
}

#[test]
fn heredocs_go_anywhere() {
    check(&[
        ("f(<<E\na\nE\n, <<E\nb\nE\n)", r#"f("a\n", "b\n")"#),
        ("{\n  k = <<E\na\nE\n  l = 1\n}", r#"{"k": "a\n", "l": 1}"#),
        ("\"a${<<E\nb\nE\n}\"", r#"<"a", "b\n">"#),
        ("<<E\n${<<E\na\nE\n}E\nE", r#"<"a\n", "E\n">"#),
        ("<<E\nE_1\nE 1\n E \t", r#""E_1\nE 1\n""#),
        ("<<E\r\na\r\nE\r", r#""a\r\n""#),
    ]);
}

#[test]
fn template_files() {
    let tree = |text| show::expr(&parse_template(text).unwrap());
    assert_eq!(tree(""), r#""""#);
    assert_eq!(tree("# \"a\\n\" $${b}\n"), r##""# \"a\\n\" ${b}\n""##);
    assert_eq!(tree("${a}"), "<a>");
    assert_eq!(tree("%{ for v in l ~}\n  ${v}\n%{ endfor ~}\n"), r#"<for v in l <"  ", v, "\n">, "">"#);
}

#[test]
fn literal_parts_know_where_they_were_written() {
    let text = "<<-E\n  é ${a}\n  E";
    let ExprKind::Template(parts) = parse_expression(text).unwrap().kind else { panic!("not a template") };
    let written = parts.iter().filter_map(|part| match part {
        TemplatePart::Literal(_, range) => Some(&text[range.bytes()]),
        _ => None,
    });
    assert_eq!(written.collect::<Vec<_>>(), ["  é ", "\n"]);
}
