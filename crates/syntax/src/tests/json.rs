use super::show;
use crate::{JsonForm, parse_json};

#[track_caller]
fn assert_same(json: &str, native: &str) {
    assert_eq!(show::body(&parse_json(json, JsonForm::Module).unwrap()), show::file(native));
}

#[test]
fn resources() {
    assert_same(
        r#"{"//": "note", "resource": {"t": {"n": {
            "//": {"path": "x"}, "provider": "aws.east", "depends_on": ["a.b", "${c.d}"],
            "type": "string", "tags": {"${k}": "a-${v}", "n": [-1.5, true, null]},
            "lifecycle": {"ignore_changes": ["tags[\"a\"]"], "precondition": {"condition": "${ok}"}},
            "dynamic": {"rule": {"iterator": "r", "content": {"port": "${r.value}"}}},
            "provisioner": [{"local-exec": {"when": "destroy"}}]
        }}}}"#,
        r#"resource "t" "n" {
            provider = aws.east
            depends_on = [a.b, "${c.d}"]
            type = "string"
            tags = { "${k}" = "a-${v}", n = [-1.5, true, null] }
            lifecycle {
                ignore_changes = [tags["a"]]
                precondition { condition = "${ok}" }
            }
            dynamic "rule" {
                iterator = r
                content { port = "${r.value}" }
            }
            provisioner "local-exec" { when = destroy }
        }"#,
    );
}

#[test]
fn literal_and_expression_places() {
    assert_same(
        r#"{
            "variable": {"v": {"type": "list(string)", "default": ["${x}"]}},
            "module": {"m": {"providers": {"aws": "aws.a", "aws.b": "aws"}}},
            "terraform": {
                "backend": {"s3": {"key": "${k}"}},
                "required_providers": {"aws": {"source": "a/b", "configuration_aliases": ["aws.b"]}}
            },
            "moved": {"from": "a.b", "to": "a.c[0]"}
        }"#,
        r#"variable "v" {
            type = list(string)
            default = ["$${x}"]
        }
        module "m" { providers = { aws = aws.a, aws.b = aws } }
        terraform {
            backend "s3" { key = "$${k}" }
            required_providers { aws = { source = "a/b", configuration_aliases = [aws.b] } }
        }
        moved {
            from = a.b
            to = a.c[0]
        }"#,
    );
}

#[test]
fn arrays_and_repeated_names_give_several_blocks() {
    assert_same(
        r#"[{"provider": [{"aws": [{}, {"alias": "a"}]}]}, {"locals": {"a": 1}, "locals": {"b": 2}, "output": null}]"#,
        "provider aws {}\nprovider aws { alias = \"a\" }\nlocals { a = 1 }\nlocals { b = 2 }",
    );
}

#[test]
fn values_hold_no_blocks_or_templates() {
    let body = parse_json(r#"{"resource": {"${a}": "%{b"}}"#, JsonForm::Values).unwrap();
    assert_eq!(show::body(&body), r#"resource = {"${a}": "%{b"}"#);
}

#[test]
fn ranges_inside_strings_allow_for_escapes() {
    let text = r#"{"locals": {"a": "\u00e9\ud83d\ude00é\n${f(\"x\", var.b)}"}}"#;
    let mut seen = Vec::new();
    parse_json(text, JsonForm::Module).unwrap().walk(&mut |expr| seen.push(&text[expr.range.bytes()]));
    assert_eq!(seen[1..], [r#"f(\"x\", var.b)"#, r#"\"x\""#, "var.b", "var"]);
}

#[test]
fn errors() {
    for marked in [
        "‸",
        r#"{"resource": {"t": ‸1}}"#,
        r#"{"locals": {"a": 1, ‸"a": 2}}"#,
        r#"{"locals": {"a": "\n‸${hunter2"}}"#,
        r#"{"a": 1‸,}"#,
        "{‸// note\n}",
    ] {
        let error = parse_json(&marked.replace('‸', ""), JsonForm::Module).expect_err(marked);
        assert_eq!(Some(error.range.start as usize), marked.find('‸'), "{marked}: {error}");
        assert!(!error.is_limit && !error.message.contains("hunter2"), "{marked}: {error}");
    }
    for depth in [100, 10_000] {
        let text = format!(r#"{{"a": {}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(parse_json(&text, JsonForm::Values).unwrap_err().is_limit);
    }
}
