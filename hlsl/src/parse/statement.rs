//! Statements and attributes.

use super::Parser;
use crate::error::{Result, unsupported};
use crate::lexer::TokenKind;
use crate::syntax::{Attribute, Expr, Stmt, StmtKind, SwitchArm};

impl Parser {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        self.scoped(|parser| {
            let statements = parser.statements()?;
            parser.expect("}")?;
            Ok(statements)
        })
    }

    /// Up to a closing brace or a label.
    fn statements(&mut self) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        while !matches!(self.text(), "}" | "case" | "default" | "") {
            if !self.assertion()? {
                statements.push(*self.statement()?);
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Box<Stmt>> {
        self.nested(|parser| {
            let attributes = parser.attributes()?;
            let start = parser.span();
            let kind = match parser.text() {
                "{" => parser.block().map(StmtKind::Block),
                "if" => parser.if_statement(),
                "switch" => parser.switch_statement(),
                "for" => parser.for_statement(),
                "while" => parser.while_statement(),
                "do" => parser.do_statement(),
                "break" | "continue" | "discard" | "return" => parser.jump(),
                _ => parser.simple_statement(),
            }?;
            Ok(Box::new(Stmt { attributes, kind, span: parser.since(start) }))
        })
    }

    /// What may also start a `for`.
    fn simple_statement(&mut self) -> Result<StmtKind> {
        if self.at_declaration() {
            return self.declaration().map(StmtKind::Declaration);
        }
        Ok(self.optional_expression(";")?.map_or(StmtKind::Empty, StmtKind::Expr))
    }

    fn jump(&mut self) -> Result<StmtKind> {
        let kind = match self.word("a jump")?.as_str() {
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "discard" => StmtKind::Discard,
            _ => return self.optional_expression(";").map(StmtKind::Return),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn optional_expression(&mut self, close: &str) -> Result<Option<Expr>> {
        let expression = if self.text() == close { None } else { Some(self.expression()?) };
        self.expect(close)?;
        Ok(expression)
    }

    /// `keyword (expression)`.
    fn head(&mut self, keyword: &str) -> Result<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        if self.starts_type(0) {
            return unsupported("a declaration as a condition", self.span());
        }
        let expression = self.expression()?;
        self.expect(")")?;
        Ok(expression)
    }

    fn if_statement(&mut self) -> Result<StmtKind> {
        let condition = self.head("if")?;
        let then = self.statement()?;
        let otherwise = if self.eat("else") { Some(self.statement()?) } else { None };
        Ok(StmtKind::If { condition, then, otherwise })
    }

    fn while_statement(&mut self) -> Result<StmtKind> {
        Ok(StmtKind::While { condition: self.head("while")?, body: self.statement()? })
    }

    fn do_statement(&mut self) -> Result<StmtKind> {
        self.advance();
        let kind = StmtKind::Do { body: self.statement()?, condition: self.head("while")? };
        self.expect(";")?;
        Ok(kind)
    }

    fn for_statement(&mut self) -> Result<StmtKind> {
        self.advance();
        self.expect("(")?;
        let start = self.span();
        let init = match self.simple_statement()? {
            StmtKind::Empty => None,
            kind => Some(Box::new(Stmt { attributes: Vec::new(), kind, span: self.since(start) })),
        };
        let condition = self.optional_expression(";")?;
        let iterator = self.optional_expression(")")?;
        Ok(StmtKind::For { init, condition, iterator, body: self.statement()? })
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        let selector = self.head("switch")?;
        self.expect("{")?;
        self.scoped(|parser| {
            let mut arms = Vec::new();
            while !parser.eat("}") {
                arms.push(SwitchArm { labels: parser.labels()?, body: parser.statements()? });
            }
            Ok(StmtKind::Switch { selector, arms })
        })
    }

    fn labels(&mut self) -> Result<Vec<Option<Expr>>> {
        let mut labels = Vec::new();
        loop {
            if self.eat("case") {
                labels.push(Some(self.assignment()?));
            } else if self.eat("default") {
                labels.push(None);
            } else if labels.is_empty() {
                return self.expected("`case`, `default` or `}`");
            } else {
                return Ok(labels);
            }
            self.expect(":")?;
        }
    }

    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            let doubled = self.eat("[");
            attributes.extend(self.attribute(doubled)?);
            while doubled && self.eat(",") {
                attributes.extend(self.attribute(doubled)?);
            }
            self.expect("]")?;
            if doubled {
                self.expect("]")?;
            }
        }
        Ok(attributes)
    }

    /// Drops one that takes a string, such as `[shader("pixel")]`: none of those changes what a shader computes.
    fn attribute(&mut self, doubled: bool) -> Result<Option<Attribute>> {
        let start = self.span();
        let mut name = self.word("an attribute")?;
        while self.ahead(1).kind == TokenKind::Word && self.eat("::") {
            name.push_str("::");
            name.push_str(&self.word("an attribute")?);
        }
        let arguments = if !self.eat("(") {
            Some(Vec::new())
        } else if self.text() == ")" {
            return self.expected("an argument");
        } else {
            self.separated(")", Self::attribute_argument)?.into_iter().collect()
        };
        Ok(arguments.map(|arguments| Attribute { name, arguments, doubled, span: self.since(start) }))
    }

    fn attribute_argument(&mut self) -> Result<Option<Expr>> {
        if self.peek().kind != TokenKind::String {
            return self.assignment().map(Some);
        }
        while self.peek().kind == TokenKind::String {
            self.advance();
        }
        Ok(None)
    }
}
