//! Reading `moved` blocks.

use infralint_address::{Endpoint, Mode};
use infralint_module::{Module, Section};
use infralint_syntax::ExprKind;

use super::{Move, Statement};
use crate::configuration::Configuration;
use crate::{Refusal, RefusalKind};

/// Each `moved` block of a module, or why Terraform cannot read it.
pub fn moves_of(module: &Module) -> impl Iterator<Item = Result<Move, Refusal>> {
    module.moved.iter().map(read)
}

/// The moves of a whole deployment, and the blocks that cannot be read.
pub(crate) fn statements_of(configuration: &Configuration) -> (Vec<Statement>, Vec<Refusal>) {
    let (mut statements, mut refusals) = (Vec::new(), Vec::new());
    for (calls, module) in configuration.modules() {
        for written in moves_of(module) {
            match written {
                Ok(written) => statements.push(Statement::new(calls, written)),
                Err(refusal) => refusals.push(refusal),
            }
        }
    }
    (statements, refusals)
}

fn read(section: &Section) -> Result<Move, Refusal> {
    let written = Move { from: end(section, "from")?, to: end(section, "to")?, section: section.clone() };
    let is_data = |end: &Endpoint| matches!(end, Endpoint::Resource(it) if it.resource.mode != Mode::Managed);
    let problem = match (&written.from, &written.to) {
        (Endpoint::Resource(_), Endpoint::Module(_)) => "a resource cannot be moved to a module",
        (Endpoint::Module(_), Endpoint::Resource(_)) => "a module cannot be moved to a resource",
        (from, to) if is_data(from) != is_data(to) => "a data source and a resource cannot be moved to each other",
        _ => return Ok(written),
    };
    let message = format!("`{}` is moved to `{}`, but {problem}", written.from, written.to);
    Err(Refusal::new(RefusalKind::MoveBetweenKinds, written.location_of("to"), message))
}

fn end(section: &Section, name: &str) -> Result<Endpoint, Refusal> {
    let Some(argument) = section.argument(name) else {
        let message = format!("this `moved` block has no `{name}`");
        return Err(Refusal::new(RefusalKind::MoveAddress, section.header(), message));
    };
    Endpoint::from_expr(argument.expr()).ok_or_else(|| {
        let expr = argument.expr();
        let is_nothing = matches!(expr.kind, ExprKind::Null) || expr.as_str().is_some_and(|text| text.is_empty());
        let (kind, message) = if is_nothing && name == "to" {
            (RefusalKind::MoveToNothing, "a `moved` block cannot move an object to nothing".to_owned())
        } else {
            (RefusalKind::MoveAddress, format!("`{name}` must be an address, unquoted and with only literal keys"))
        };
        Refusal::new(kind, argument.location(), message)
    })
}
