//! Expressions, from the comma operator down to names and literals.

use super::names::Meaning;
use super::{Parser, literal, words};
use crate::Span;
use crate::error::{Result, unsupported};
use crate::lexer::TokenKind;
use crate::syntax::{Argument, BinaryOp, Expr, ExprKind, Literal, Method, Step, TypeName, UnaryOp};

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.chain(|parser| {
            let outer = std::mem::take(&mut parser.is_in_angles);
            let mut left = parser.assignment()?;
            while parser.text() == "," {
                parser.link()?;
                let start = left.span;
                let kind = ExprKind::Comma(Box::new(left), Box::new(parser.assignment()?));
                left = parser.node(kind, start);
            }
            parser.is_in_angles = outer;
            Ok(left)
        })
    }

    /// An expression with no comma at its top.
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let left = parser.binary(0)?;
            let kind = if parser.eat("?") {
                let then = Box::new(parser.expression()?);
                parser.expect(":")?;
                ExprKind::Conditional(Box::new(left), then, Box::new(parser.assignment()?))
            } else if let Some(op) = assignment_operator(parser.text()) {
                parser.advance();
                ExprKind::Assign(op, Box::new(left), Box::new(parser.assignment()?))
            } else {
                return Ok(left);
            };
            Ok(parser.node(kind, start))
        })
    }

    pub(super) fn initializer(&mut self) -> Result<Expr> {
        let start = self.span();
        if !self.eat("{") {
            return self.assignment();
        }
        let items = self.nested(|parser| parser.separated("}", Self::initializer))?;
        Ok(self.node(ExprKind::List(items), start))
    }

    /// Takes operators whose precedence is greater than `above`.
    fn binary(&mut self, above: u8) -> Result<Expr> {
        self.chain(|parser| {
            let start = parser.span();
            let mut left = parser.unary()?;
            while let Some(op) = parser.binary_operator().filter(|op| op.precedence() > above) {
                parser.link()?;
                let right = parser.nested(|parser| parser.binary(op.precedence()))?;
                left = parser.node(ExprKind::Binary(op, Box::new(left), Box::new(right)), start);
            }
            Ok(left)
        })
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        BinaryOp::from_spelling(self.text())
            .filter(|op| !self.is_in_angles || !matches!(op, BinaryOp::Greater | BinaryOp::ShiftRight))
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.span();
        let kind = if let Some(op) = UnaryOp::from_spelling(self.text()) {
            self.advance();
            ExprKind::Unary(op, self.operand()?)
        } else if self.eat("++") {
            ExprKind::Step(Step::PreIncrement, self.operand()?)
        } else if self.eat("--") {
            ExprKind::Step(Step::PreDecrement, self.operand()?)
        } else if self.eat("sizeof") {
            let subject = if self.at_cast() {
                Argument::Type(self.cast_type()?)
            } else {
                Argument::Value(*self.operand()?)
            };
            ExprKind::SizeOf(Box::new(subject))
        } else if self.at_cast() {
            ExprKind::Cast(self.cast_type()?, self.operand()?)
        } else {
            return self.postfix();
        };
        Ok(self.node(kind, start))
    }

    fn operand(&mut self) -> Result<Box<Expr>> {
        self.nested(Self::unary).map(Box::new)
    }

    /// `(float4(...))` and `(vector<int, 2>(...))` start as casts do.
    fn at_cast(&self) -> bool {
        self.text() == "(" && (self.ahead(1).text == "const" || self.starts_type(1))
    }

    fn cast_type(&mut self) -> Result<TypeName> {
        self.expect("(")?;
        self.eat("const");
        let ty = self.type_with_lengths()?;
        self.expect(")").map(|()| ty)
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut base = self.primary()?;
        loop {
            let step = match self.text() {
                "++" => Some(Step::PostIncrement),
                "--" => Some(Step::PostDecrement),
                "." | "[" | "(" => None,
                _ => return Ok(base),
            };
            let (is_member, is_call) = (self.text() == ".", self.text() == "(");
            self.link()?;
            let kind = match step {
                Some(step) => ExprKind::Step(step, Box::new(base)),
                None if is_member => self.member(base)?,
                None if is_call => {
                    let (name, arguments) = ("operator()".into(), self.separated(")", Self::assignment)?);
                    ExprKind::Method(Box::new(Method {
                        object: base,
                        name,
                        template_arguments: None,
                        arguments,
                    }))
                }
                None => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    ExprKind::Index(Box::new(base), Box::new(index))
                }
            };
            base = self.node(kind, start);
        }
    }

    fn member(&mut self, object: Expr) -> Result<ExprKind> {
        let says_template = self.eat("template");
        if self.ahead(1).text == "::" {
            return unsupported("members that are named by a path", self.span());
        }
        let name = if self.text() == "operator" {
            self.operator_name()?
        } else {
            self.name("a field or a swizzle")?
        };
        let is_template = says_template || self.names.member("", &name) == Some(&Meaning::FunctionTemplate);
        let is_angled = self.text() == "<" && (is_template || self.starts_type(1));
        let template_arguments = if is_angled { self.template_arguments()? } else { None };
        if self.text() != "(" && !is_angled {
            return Ok(ExprKind::Member(Box::new(object), name));
        }
        Ok(ExprKind::Method(Box::new(Method {
            object,
            name,
            template_arguments,
            arguments: self.arguments()?,
        })))
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let start = self.span();
        let kind = match self.peek().kind {
            TokenKind::Number => {
                let literal = literal::number(self.text(), start)?;
                self.advance();
                if self.text() == "#" {
                    return crate::error::unsupported("literals such as `1.#INF`", start);
                }
                ExprKind::Literal(literal)
            }
            TokenKind::String => return unsupported("strings", start),
            _ if matches!(self.text(), "true" | "false") => {
                ExprKind::Literal(Literal::Bool(self.word("a literal")? == "true"))
            }
            _ => self.name_or_call()?,
        };
        Ok(self.node(kind, start))
    }

    fn name_or_call(&mut self) -> Result<ExprKind> {
        if self.is_path(0) {
            if self.text() == "dx" && self.names.get("dx").is_none() {
                return crate::error::unsupported("the namespace `dx`", self.span());
            }
            let path = Box::new(self.path()?);
            return Ok(if self.text() == "(" {
                ExprKind::CallPath(path, self.arguments()?)
            } else {
                ExprKind::Path(path)
            });
        }
        match self.names.get(self.text()) {
            Some(Meaning::Unread(reason)) => return Err((**reason).clone()),
            None if words::unsupported_feature(self.text()).is_some() => {
                return self.expected("an expression");
            }
            None if self.type_end(0).is_some() => {
                return Ok(ExprKind::Construct(self.type_name()?, self.arguments()?));
            }
            _ => {}
        }
        let name = match self.text() {
            "this" => self.word("`this`"),
            "operator" => self.operator_name(),
            _ => self.name("an expression"),
        }?;
        Ok(if self.text() == "(" { ExprKind::Call(name, self.arguments()?) } else { ExprKind::Name(name) })
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        self.separated(")", Self::assignment)
    }

    fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.since(start) }
    }
}

/// `Some(None)` for `=`, and `Some(Some(Add))` for `+=`.
fn assignment_operator(text: &str) -> Option<Option<BinaryOp>> {
    match text.strip_suffix('=')? {
        "" => Some(None),
        op => BinaryOp::from_spelling(op).filter(|op| !op.is_comparison()).map(Some),
    }
}
