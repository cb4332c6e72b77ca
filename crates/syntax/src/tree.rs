//! The tree. It holds ranges but no path, so files with equal text share one tree.

use std::sync::Arc;

use infralint_scan::Range;

/// An identifier or a label.
pub type Name = Arc<str>;

/// The contents of a file or a block, each list in source order.
#[derive(Debug, Default, Clone)]
pub struct Body {
    /// The `name = value` lines.
    pub attributes: Box<[Attribute]>,
    /// The nested blocks.
    pub blocks: Box<[Arc<Block>]>,
}

impl Body {
    /// The attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| &*attribute.name == name)
    }

    /// The nested blocks of this kind.
    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Block>> {
        self.blocks.iter().filter(move |block| &*block.kind == kind)
    }
}

/// `name = value`.
#[derive(Debug, Clone)]
pub struct Attribute {
    /// The name.
    pub name: Name,
    /// Where the name is.
    pub name_range: Range,
    /// The value.
    pub value: Expr,
}

impl Attribute {
    /// From the name to the end of the value.
    pub fn range(&self) -> Range {
        Range { start: self.name_range.start, end: self.value.range.end }
    }
}

/// `kind "label" … { body }`.
#[derive(Debug, Clone)]
pub struct Block {
    /// The word that opens it, such as `resource`.
    pub kind: Name,
    /// The labels, unquoted.
    pub labels: Box<[Name]>,
    /// What it holds.
    pub body: Body,
    /// The kind and the labels.
    pub header: Range,
    /// The whole block, with its closing brace.
    pub range: Range,
}

/// An expression. Parentheses leave no node, but are inside the range.
#[derive(Debug, Clone)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it is.
    pub range: Range,
}

/// The forms of expression.
#[derive(Debug, Clone)]
pub enum ExprKind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number as decimal text, perhaps with a sign, a fraction and an exponent.
    Number(Arc<str>),
    /// A string or heredoc with no interpolation or directive, fully decoded.
    String(Arc<str>),
    /// A string or heredoc with interpolations or directives. A lone interpolation, `"${x}"`, yields `x` unconverted.
    Template(Box<[TemplatePart]>),
    /// `[a, b]`.
    Tuple(Box<[Expr]>),
    /// `{ key = value }`, in source order and with any repeated keys. A bare key is a `String`.
    Object(Box<[(Expr, Expr)]>),
    /// A bare name, such as `var`.
    Variable(Name),
    /// `base.a[0].*.b`: never empty.
    Traversal(Box<Expr>, Box<[Step]>),
    /// `f(a, b...)`.
    Call(Box<Call>),
    /// `-a` or `!a`.
    Unary(UnaryOp, Box<Expr>),
    /// `a + b` and the like.
    Binary(BinaryOp, Box<(Expr, Expr)>),
    /// `condition ? then : otherwise`.
    Conditional(Box<[Expr; 3]>),
    /// `[for …]` or `{for …}`.
    For(Box<For>),
}

/// One step of a traversal.
#[derive(Debug, Clone)]
pub enum Step {
    /// `.name`.
    Attribute(Name),
    /// `[key]`, or the old form `.0`.
    Index(Expr),
    /// `.*` or `[*]`, with the steps that it applies to each element.
    Splat(Box<[Step]>),
}

/// A piece of a template.
#[derive(Debug, Clone)]
pub enum TemplatePart {
    /// Text, with escapes, `<<-` indentation and `~` markers already applied, and where it was written.
    Literal(Arc<str>, Range),
    /// `${value}`.
    Interpolation(Expr),
    /// `%{ if }`.
    If {
        /// What chooses.
        condition: Expr,
        /// The parts when it holds.
        then: Box<[TemplatePart]>,
        /// The parts when it does not.
        otherwise: Box<[TemplatePart]>,
    },
    /// `%{ for }`.
    For {
        /// The name given to each key.
        key_name: Option<Name>,
        /// The name given to each element.
        value_name: Name,
        /// What is iterated.
        collection: Expr,
        /// The parts repeated.
        body: Box<[TemplatePart]>,
    },
}

/// A function call.
#[derive(Debug, Clone)]
pub struct Call {
    /// The whole name, such as `upper` or `provider::aws::arn_parse`.
    pub name: Name,
    /// The arguments.
    pub arguments: Box<[Expr]>,
    /// Whether `...` spreads the last argument.
    pub expands_last: bool,
}

/// A `for` expression.
#[derive(Debug, Clone)]
pub struct For {
    /// The name given to each key.
    pub key_name: Option<Name>,
    /// The name given to each element.
    pub value_name: Name,
    /// What is iterated.
    pub collection: Expr,
    /// The key of each result, when the result is an object.
    pub key: Option<Expr>,
    /// Each result.
    pub value: Expr,
    /// Whether `...` groups results by key.
    pub groups: bool,
    /// The `if` clause.
    pub condition: Option<Expr>,
}

/// An operator with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Negate,
    Not,
}

/// An operator with two operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}
