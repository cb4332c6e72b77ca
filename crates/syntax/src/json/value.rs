//! JSON values as expressions.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::schema::Strings;
use super::{Reader, range};
use crate::error::Result;
use crate::lower::try_map;
use crate::source::{Anchor, Source};
use crate::{Expr, ExprKind, native};

impl Reader<'_> {
    pub(super) fn expr(self, value: &Value, strings: Strings) -> Result<Expr> {
        let kind = match value {
            Value::NullKeyword(_) => ExprKind::Null,
            Value::BooleanLit(literal) => ExprKind::Bool(literal.value),
            Value::NumberLit(literal) => ExprKind::Number(literal.value.into()),
            Value::StringLit(literal) => return self.string(&literal.value, literal, strings),
            Value::Array(array) => {
                let reader = self.inside(value)?;
                ExprKind::Tuple(try_map(array.elements.len(), &array.elements, |item| reader.expr(item, strings))?)
            }
            Value::Object(object) => self.inside(value)?.object(object, |_| strings)?,
        };
        Ok(Expr { kind, range: range(value) })
    }

    /// An entry of `required_providers`: literal, but for its aliases.
    pub(super) fn requirement(self, value: &Value) -> Result<Expr> {
        let Value::Object(object) = value else { return self.expr(value, Strings::Literal) };
        let strings = |key: &str| if key == "configuration_aliases" { Strings::Expression } else { Strings::Literal };
        Ok(Expr { kind: self.object(object, strings)?, range: range(value) })
    }

    fn object(self, object: &Object, strings_under: impl Fn(&str) -> Strings) -> Result<ExprKind> {
        let items = try_map(object.properties.len(), &object.properties, |property| {
            let strings = strings_under(property.name.as_str());
            let mut key = self.string(property.name.as_str(), &property.name, strings)?;
            if let ExprKind::Variable(bare) = key.kind {
                key.kind = ExprKind::String(bare);
            }
            Ok((key, self.expr(&property.value, strings)?))
        });
        items.map(ExprKind::Object)
    }

    fn string(self, decoded: &str, written: &impl Ranged, strings: Strings) -> Result<Expr> {
        let has_sequence = || decoded.contains("${") || decoded.contains("%{");
        if strings == Strings::Literal || (strings == Strings::Template && !has_sequence()) {
            return Ok(Expr { kind: ExprKind::String(decoded.into()), range: range(written) });
        }
        let anchors = anchors(decoded, self.text, written.start() + 1);
        let source = Source::piece(decoded, &anchors);
        let parsed = match strings {
            // Old configurations have `"${a.b}"` and `"*"` in these places, as they do in native syntax.
            Strings::Expression => native::expression(source).or_else(|_| native::template(source)),
            _ => native::template(source),
        };
        Ok(Expr { range: range(written), ..parsed? })
    }
}

/// Lines a decoded string up with its spelling, which starts at `start` in the file, anew after each escape.
fn anchors(decoded: &str, file: &str, start: usize) -> Vec<Anchor> {
    let mut anchors = vec![Anchor { in_piece: 0, in_file: start }];
    let mut in_file = start;
    for (at, character) in decoded.char_indices() {
        in_file += match file.as_bytes()[in_file..] {
            [b'\\', b'u', ..] => r"\u0000".len() * character.len_utf16(),
            [b'\\', ..] => 2,
            _ => {
                in_file += character.len_utf8();
                continue;
            }
        };
        anchors.push(Anchor { in_piece: at + character.len_utf8(), in_file });
    }
    anchors
}
