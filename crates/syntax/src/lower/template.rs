//! Strings, heredocs and template files as lists of parts.

use std::sync::Arc;

use hcl::edit::template::{Directive, Element, Template};

use super::literal::Literals;
use super::{Bytes, Lowering, bytes};
use crate::error::Result;
use crate::{Expr, ExprKind, TemplatePart};

impl Lowering<'_> {
    /// A quoted string or heredoc with no sequence in it.
    pub(super) fn plain_string(&self, whole: Bytes) -> Result<Arc<str>> {
        let literals = Literals::delimited(self.source, whole.clone(), || vec![whole.clone()]);
        literals.decode(literals.clip(whole))
    }

    /// A quoted string or heredoc with sequences.
    pub(super) fn string_template(&self, template: &Template, whole: Bytes) -> Result<ExprKind> {
        let literals = Literals::delimited(self.source, whole, || literal_spans(template));
        self.template(template, &literals)
    }

    /// A text that is all template.
    pub(crate) fn bare_template(&self, template: &Template) -> Result<Expr> {
        let kind = self.template(template, &Literals::bare(self.source))?;
        Ok(Expr { kind, range: self.source.range(0..self.source.text.len()) })
    }

    fn template(&self, template: &Template, literals: &Literals) -> Result<ExprKind> {
        let parts = self.parts(template, literals)?;
        Ok(match &*parts {
            [] => ExprKind::String(Arc::default()),
            [TemplatePart::Literal(text, _)] => ExprKind::String(Arc::clone(text)),
            _ => ExprKind::Template(parts),
        })
    }

    /// Text that `~` strips to nothing stays as an empty part, as it still makes `" ${~x}"` a string.
    fn parts(&self, template: &Template, literals: &Literals) -> Result<Box<[TemplatePart]>> {
        let mut parts = Vec::with_capacity(template.len());
        for element in template {
            parts.push(match element {
                Element::Literal(literal) => {
                    let written = literals.clip(bytes(literal));
                    if written.is_empty() {
                        continue;
                    }
                    TemplatePart::Literal(literals.decode(written.clone())?, self.source.range(written))
                }
                Element::Interpolation(interpolation) => TemplatePart::Interpolation(self.expr(&interpolation.expr)?),
                Element::Directive(directive) => self.directive(directive, literals)?,
            });
        }
        Ok(parts.into())
    }

    fn directive(&self, directive: &Directive, literals: &Literals) -> Result<TemplatePart> {
        Ok(match directive {
            Directive::If(choice) => TemplatePart::If {
                condition: self.expr(&choice.if_expr.cond_expr)?,
                then: self.parts(&choice.if_expr.template, literals)?,
                otherwise: match &choice.else_expr {
                    Some(otherwise) => self.parts(&otherwise.template, literals)?,
                    None => Box::default(),
                },
            },
            Directive::For(each) => TemplatePart::For {
                key_name: each.for_expr.key_var.as_deref().map(|it| self.name(it)),
                value_name: self.name(&each.for_expr.value_var),
                collection: self.expr(&each.for_expr.collection_expr)?,
                body: self.parts(&each.for_expr.template, literals)?,
            },
        })
    }
}

/// Every stretch of literal text, those inside directives too.
fn literal_spans(template: &Template) -> Vec<Bytes> {
    let mut spans = Vec::new();
    let mut pending = vec![template];
    while let Some(template) = pending.pop() {
        for element in template {
            match element {
                Element::Literal(literal) => spans.push(bytes(literal)),
                Element::Interpolation(_) => {}
                Element::Directive(directive) => match &**directive {
                    Directive::If(choice) => {
                        pending.push(&choice.if_expr.template);
                        pending.extend(choice.else_expr.as_ref().map(|otherwise| &otherwise.template));
                    }
                    Directive::For(each) => pending.push(&each.for_expr.template),
                },
            }
        }
    }
    spans
}
