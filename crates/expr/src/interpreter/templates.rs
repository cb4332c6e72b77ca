//! String templates.

use infralint_scan::Range;
use infralint_syntax::{Expr, Name, TemplatePart};

use super::Interpreter;
use super::loops::LoopNames;
use crate::{Error, Symbol, Type, Value, limits, operations};

impl Interpreter<'_> {
    pub(super) fn template(&mut self, parts: &[TemplatePart], range: Range) -> Result<Value, Error> {
        match parts {
            [TemplatePart::Interpolation(only)] => self.evaluate(only),
            _ => self.text(parts, range),
        }
    }

    /// Text as it is written, but for the ERB tags that a tool fills in.
    pub(super) fn literal_text(&mut self, text: &Name, range: Range) -> Result<Value, Error> {
        let written = |text: Value| text.written_at(self.file.at(range));
        let (mut pieces, mut rest) = (Vec::new(), &**text);
        while self.fills_erb
            && let Some((before, after)) = rest.split_once("<%")
        {
            let (code, after) = after.split_once("%>").unwrap_or((after, ""));
            let tag = Value::unknown(Symbol::External(code.trim_matches(['=', '-', ' ']).into()));
            pieces.extend([written(before.into()), tag]);
            rest = after;
        }
        if pieces.is_empty() {
            return Ok(written(text.clone().into()));
        }
        pieces.push(written(rest.into()));
        self.finish(operations::concatenate(&pieces), range)
    }

    fn text(&mut self, parts: &[TemplatePart], range: Range) -> Result<Value, Error> {
        let mut pieces = Vec::with_capacity(parts.len());
        self.render(parts, &mut pieces, range)?;
        let text = self.finish(operations::concatenate(&pieces), range)?;
        // The pieces are read and the text is written.
        self.charge(text.size() / 4, range)?;
        Ok(text)
    }

    fn render(&mut self, parts: &[TemplatePart], pieces: &mut Vec<Value>, range: Range) -> Result<(), Error> {
        self.charge((parts.len() + 1) * limits::NODE_WORK / 2, range)?;
        for part in parts {
            match part {
                TemplatePart::Literal(text, range) => pieces.push(self.literal_text(text, *range)?),
                TemplatePart::Interpolation(expr) => pieces.push(self.evaluate(expr)?),
                TemplatePart::If { condition, then, otherwise } => {
                    pieces.push(self.if_directive(condition, [then, otherwise], range)?);
                }
                TemplatePart::For { key_name, value_name, collection, body } => {
                    self.for_directive((key_name.as_ref(), value_name), collection, body, pieces)?;
                }
            }
        }
        self.place(crate::error::check_size(pieces.len() * limits::ELEMENT_SIZE), range)
    }

    fn if_directive(&mut self, condition: &Expr, branches: [&[TemplatePart]; 2], range: Range) -> Result<Value, Error> {
        let test = self.condition(condition)?;
        if let Some(holds) = test.as_bool() {
            return Ok(self.text(branches[usize::from(!holds)], range)?.selected_by(&test));
        }
        let [then, otherwise] = branches.map(|branch| self.tentatively(|this| this.text(branch, range)));
        self.place(operations::choose(&test, &then?, &otherwise?), range)
    }

    fn for_directive(
        &mut self,
        names: LoopNames,
        collection: &Expr,
        body: &[TemplatePart],
        pieces: &mut Vec<Value>,
    ) -> Result<(), Error> {
        let range = collection.range;
        let collection = self.collection(collection)?;
        if collection.as_unknown().is_none() {
            pieces.push(Value::from("").marked(collection.marks()));
            return self.each(&collection, names, |this| this.render(body, pieces, range));
        }
        let each = self.symbolically(&collection, |this, key, value| {
            this.bound(names, key, value, |this| this.text(body, range))
        })?;
        let texts = Value::applied("for", [collection, each]);
        pieces.push(Value::applied("join", ["".into(), texts]).typed(Type::String));
        Ok(())
    }
}
