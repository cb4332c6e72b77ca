use infralint_scan::Range;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::show;
use crate::{Body, Expr, ExprKind, JsonForm, SyntaxError, TemplatePart};
use crate::{comments, parse, parse_expression, parse_json, parse_template};

const SOURCES: &[&str] = &[
    "b \"é\" l { # c\n  a = { k = 1, (v) : c ? -2.5e3 : !d\n  \"😀\" = [] }\n  n { o = x.0.*.y[*].z }\n}\n",
    "a = {for k, v in p::f(l...) :\n  k => v... if v != null} /* é */\n",
    "a = \"é\\n${~ b ~} %{ if c }$${d}%{ else }\\u00e9%{ endif }\"\n",
    "a = f(<<-É\n  é ${<<E\nx\nE\n}\n  %{ for v in l ~}\n    ${v}\n  %{ endfor }\n  É\n, 1)\n",
    " [1 + 2, \"é${a}\", {k = 1}] ",
    r#"{"resource": {"t": {"é": [{"a": "\u00e9\"${f(\"é\")}", "provider": " p.é", "lifecycle": {"b": [1]}}]}}}"#,
];

const INSERTIONS: &[&str] = &[
    "", "", " ", "\n", "\r", "\t", "\"", "\\", "\\u", "{", "}", "[", "]", "(", ")", "${", "%{", "$", "~", "#", "/*",
    "*/", "<<E\n", "\nE\n", ",", ".", ":", "?", "=", "-", "*", "1", "e", "for ", "é", "😀", "\u{a0}", "\u{feff}", "\0",
];

/// A source with a few characters inserted, removed or replaced.
fn mutants() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..3usize, select(INSERTIONS)), 0..4);
    (select(SOURCES), edits).prop_map(|(source, edits)| {
        let mut text = source.to_owned();
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + removed), inserted);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_range_is_a_slice_of_the_text(text in mutants()) {
        let mut ranges = comments(&text);
        for body in [parse(&text), parse_json(&text, JsonForm::Module)] {
            collect(body, &mut ranges, body_ranges);
        }
        for expr in [parse_expression(&text), parse_template(&text)] {
            collect(expr, &mut ranges, expr_ranges);
        }
        for range in ranges {
            prop_assert!(text.get(range.bytes()).is_some(), "{range:?}");
        }
    }

    #[test]
    fn crlf_changes_only_the_line_endings_in_heredocs(text in mutants()) {
        let tree = |text: &str| parse(text).map(|body| show::body(&body)).map_err(|error| error.message);
        let text = text.replace('\r', "");
        let with_crlf = tree(&text.replace('\n', "\r\n"));
        prop_assert_eq!(with_crlf.map(|tree| tree.replace(r"\r\n", r"\n")), tree(&text));
    }
}

fn collect<T>(parsed: Result<T, SyntaxError>, ranges: &mut Vec<Range>, ranges_of: fn(&T, &mut Vec<Range>)) {
    match parsed {
        Ok(tree) => ranges_of(&tree, ranges),
        Err(error) => ranges.push(error.range),
    }
}

fn body_ranges(body: &Body, ranges: &mut Vec<Range>) {
    for attribute in &body.attributes {
        ranges.extend([attribute.name_range, attribute.range()]);
        expr_ranges(&attribute.value, ranges);
    }
    for block in &body.blocks {
        assert!(block.range.contains(block.header));
        ranges.extend([block.header, block.range]);
        body_ranges(&block.body, ranges);
    }
}

fn expr_ranges(outermost: &Expr, ranges: &mut Vec<Range>) {
    outermost.walk(&mut |expr| {
        assert!(outermost.range.contains(expr.range));
        ranges.push(expr.range);
        let ExprKind::Template(parts) = &expr.kind else { return };
        ranges.extend(parts.iter().filter_map(|part| match part {
            TemplatePart::Literal(_, range) => Some(*range),
            _ => None,
        }));
    });
}
