//! Types, variables and functions.

use super::names::Meaning;
use super::{Parser, words};
use crate::error::{Result, invalid, unsupported};
use crate::lexer::TokenKind;
use crate::preprocess::PACK_MATRIX;
use crate::syntax::{
    Attribute, BinaryOp, Declaration, Declarator, Expr, Function, Modifier, Name, Parameter, TypeName,
    UnaryOp,
};
use crate::{Major, Scalar, Span, limits};

/// What a declaration and a function both start with.
pub(super) struct Head {
    modifiers: Vec<Modifier>,
    ty: TypeName,
    start: Span,
}

impl Parser {
    /// After the head of a declaration.
    pub(super) fn at_function(&self) -> bool {
        let mut end = 1;
        while self.ahead(end).text == "::" {
            end += 2;
        }
        let is_specialization = self.is_template_head && self.ahead(end).text == "<";
        self.ahead(end).text == "(" || self.ahead(end - 1).text == "operator" || is_specialization
    }

    pub(super) fn function(&mut self, attributes: Vec<Attribute>, head: Head) -> Result<Function> {
        let is_template = std::mem::take(&mut self.is_template_head);
        let name = self.function_name()?;
        let specializes = if is_template { self.template_arguments()? } else { None };
        if self.text() == "::" {
            return unsupported("methods that are defined outside their template", self.span());
        }
        if is_template {
            self.names.declare(&name, Meaning::FunctionTemplate)
        } else {
            self.names.declare_function(&name)
        }
        self.expect("(")?;
        if self.ahead(1).text == ")" {
            self.eat("void");
        }
        self.scoped(|parser| {
            name.split("::").take(name.matches("::").count()).try_for_each(|owner| parser.import(owner))?;
            let parameters = parser.separated(")", Self::parameter)?;
            // No compiler holds a caller to it.
            parser.eat("const");
            let mut semantic = None;
            while parser.eat(":") {
                semantic = Some(parser.name("a semantic")?);
            }
            let body = if parser.eat(";") { None } else { Some(parser.block()?) };
            let Head { modifiers, ty: result, start } = head;
            let span = parser.since(start);
            Ok(Function {
                attributes,
                modifiers,
                result,
                name,
                specializes,
                parameters,
                semantic,
                body,
                span,
            })
        })
    }

    fn function_name(&mut self) -> Result<Name> {
        let mut name = Name::default();
        while self.ahead(1).text == "::" {
            name.extend([&*self.name("a name")?, "::"]);
            self.advance();
        }
        if self.text() == "operator" {
            name.push_str(&self.operator_name()?)
        } else {
            name.push_str(&self.name("the function's name")?)
        }
        Ok(name)
    }

    pub(super) fn operator_name(&mut self) -> Result<Name> {
        self.expect("operator")?;
        let symbol = match self.text() {
            "(" => "()",
            "[" => "[]",
            text => match (BinaryOp::from_spelling(text), UnaryOp::from_spelling(text)) {
                (Some(op), _) => op.spelling(),
                (_, Some(op)) => op.spelling(),
                _ => return unsupported("overloading this operator", self.span()),
            },
        };
        self.advance();
        if symbol.starts_with(['(', '[']) {
            self.expect(&symbol[1..])?;
        }
        Ok(["operator", symbol].into_iter().collect())
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let attributes = self.attributes()?;
        if let Some(other) = attributes.iter().find(|attribute| !words::is_idle_attribute(&attribute.name)) {
            return unsupported(&format!("`{}` on a parameter", other.name), other.span);
        }
        let Head { modifiers, ty, start } = self.declaration_head()?;
        let declarator = match self.text() {
            "," | ")" | "[" | ":" | "=" => self.declarator_after(Name::default(), start),
            _ => self.declarator(false),
        }?;
        Ok(Parameter { modifiers, ty, declarator: Declarator { attributes, ..declarator } })
    }

    pub(super) fn pack_matrix(&mut self) -> Result<Declaration> {
        let span = self.span();
        self.advance();
        let Some(major) = Major::from_spelling(self.text()) else { return self.expected("an order") };
        self.advance();
        let (attributes, modifiers, declarators) = Default::default();
        Ok(Declaration { attributes, modifiers, ty: TypeName::PackMatrix(major), declarators, span })
    }

    /// An alias becomes a typedef.
    pub(super) fn using(&mut self) -> Result<Declaration> {
        let (start, mut modifiers, mut declarators) = (self.span(), Vec::new(), Vec::new());
        self.advance();
        let ty = if self.ahead(1).text == "=" {
            let (span, name) = (self.span(), self.name("a name")?);
            self.advance();
            self.is_template_head = false;
            let ty = self.type_name()?;
            self.names.declare(&name, Meaning::Type);
            modifiers.push(Modifier::Typedef);
            declarators.push(Declarator {
                name,
                dimensions: self.dimensions()?,
                span,
                ..Declarator::default()
            });
            ty
        } else {
            let (is_namespace, path) = (self.eat("namespace"), Box::new(self.path()?));
            let name = &path.last.name;
            match path.owners.last().and_then(|owner| self.names.member(&owner.name, name)).cloned() {
                _ if is_namespace => self.import(name)?,
                Some(meaning) => self.names.declare(name, meaning),
                None => {}
            }
            TypeName::Using { is_namespace, path }
        };
        self.expect(";")?;
        Ok(Declaration { attributes: Vec::new(), modifiers, ty, declarators, span: self.since(start) })
    }

    pub(super) fn at_declaration(&self) -> bool {
        let is_two_words = self.peek().kind == TokenKind::Word && self.ahead(1).kind == TokenKind::Word;
        is_two_words
            || matches!(self.text(), "struct" | "class" | "enum" | "using" | PACK_MATRIX)
            || self.starts_type(0)
    }

    /// Whether a type starts `distance` tokens ahead, and not a call of its constructor.
    pub(super) fn starts_type(&self, distance: usize) -> bool {
        self.type_end(distance).is_some_and(|end| self.ahead(end).text != "(")
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        if self.text() == "using" {
            return self.using();
        } else if self.text() == PACK_MATRIX {
            return self.pack_matrix();
        }
        let head = self.declaration_head()?;
        self.declarators(head)
    }

    pub(super) fn declaration_head(&mut self) -> Result<Head> {
        let start = self.span();
        let mut modifiers = Vec::new();
        self.modifiers(&mut modifiers);
        let ty = self.type_name()?;
        self.modifiers(&mut modifiers);
        Ok(Head { modifiers, ty, start })
    }

    fn modifiers(&mut self, modifiers: &mut Vec<Modifier>) {
        while let Some(modifier) = Modifier::from_spelling(self.text()) {
            if words::is_contextual(modifier) && self.ahead(1).kind != TokenKind::Word {
                return;
            }
            modifiers.push(modifier);
            self.advance();
        }
    }

    pub(super) fn declarators(&mut self, Head { modifiers, ty, start }: Head) -> Result<Declaration> {
        if self.text() == ";"
            && !matches!(&ty, TypeName::Struct(record) if record.name.is_some())
            && !matches!(ty, TypeName::Enum(_))
        {
            return self.expected("a name");
        }
        let is_typedef = modifiers.contains(&Modifier::Typedef);
        let declarators = self.separated(";", |parser| parser.declarator(is_typedef))?;
        Ok(Declaration { attributes: Vec::new(), modifiers, ty, declarators, span: self.since(start) })
    }

    fn declarator(&mut self, is_typedef: bool) -> Result<Declarator> {
        let start = self.span();
        // A bit-field may have none.
        let name = if self.text() == ":" && self.at_width() { Name::default() } else { self.name("a name")? };
        if self.text() == "::" {
            return unsupported("static members that are defined outside their struct", start);
        }
        if self.names.scopes.is_outermost() && words::numeric_type(&name).is_some() {
            return invalid(format!("`{name}` is already a type"), start);
        }
        self.names.declare(&name, if is_typedef { Meaning::Type } else { Meaning::Value });
        self.declarator_after(name, start)
    }

    /// Whether the colon here leads to the width of a bit-field. As in DXC, a word is always a semantic.
    fn at_width(&self) -> bool {
        self.ahead(1).kind == TokenKind::Number || self.ahead(1).text == "("
    }

    fn declarator_after(&mut self, name: Name, start: Span) -> Result<Declarator> {
        let mut declarator = Declarator { name, dimensions: self.dimensions()?, ..Declarator::default() };
        while self.text() == ":" {
            let is_width = self.at_width();
            self.advance();
            match self.text() {
                _ if is_width => declarator.bits = Some(Box::new(self.assignment()?)),
                "register" => declarator.registers.push(self.register()?),
                "packoffset" => declarator.pack_offset = Some(self.pack_offset()?),
                _ => declarator.semantic = Some(self.name("a semantic")?),
            }
        }
        self.annotations()?;
        if self.text() == "{" || self.text() == "=" && self.ahead(1).text == "sampler_state" {
            return unsupported("effects", self.span());
        }
        if self.eat("=") {
            declarator.initializer = Some(self.initializer()?);
        }
        Ok(Declarator { span: self.since(start), ..declarator })
    }

    /// Passes over what is meant for the application, as in `float x < string unit = "m"; >`.
    pub(super) fn annotations(&mut self) -> Result<()> {
        if self.eat("<") {
            while !self.eat(">") {
                if self.peek().kind == TokenKind::End {
                    return self.expected("`>`");
                }
                self.advance();
            }
        }
        Ok(())
    }

    pub(super) fn dimensions(&mut self) -> Result<Vec<Option<Expr>>> {
        let mut dimensions = Vec::new();
        while self.eat("[") {
            dimensions.push(if self.text() == "]" { None } else { Some(self.expression()?) });
            limits::TYPE_DEPTH.check(dimensions.len(), self.span())?;
            self.expect("]")?;
        }
        Ok(dimensions)
    }

    fn pack_offset(&mut self) -> Result<Name> {
        self.advance();
        self.expect("(")?;
        let mut offset = self.word("a register")?;
        if self.eat(".") {
            offset.push('.');
            offset.push_str(&self.word("a component")?);
        }
        self.expect(")")?;
        Ok(offset)
    }

    /// If a type starts `distance` tokens ahead, the distance to the token after it.
    pub(super) fn type_end(&self, distance: usize) -> Option<usize> {
        let token = self.ahead(distance);
        let length = match token.text.as_str() {
            _ if self.is_path(distance) => return self.type_path_end(distance),
            _ if token.kind != TokenKind::Word => return None,
            "vector" | "matrix" if self.ahead(distance + 1).text == "<" => {
                return self.angles_end(distance + 1);
            }
            "unsigned" | "struct" => 2,
            "void" => 1,
            _ if self.resource_kind(distance).is_some() => 1,
            word => match self.names.get(word) {
                Some(Meaning::Type | Meaning::TypeTemplate) => 1,
                Some(_) => return None,
                None => words::built_in_type(word).map(|_| 1)?,
            },
        };
        Some(distance + length)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        if self.eat("void") {
            Ok(TypeName::Void)
        } else if self.eat("struct") || self.eat("class") {
            self.enclosed(Self::struct_type)
        } else if self.eat("enum") {
            self.nested(Self::enum_type)
        } else if matches!(self.text(), "vector" | "matrix") {
            self.nested(Self::shaped_type)
        } else if self.eat("unsigned") {
            self.unsigned_type()
        } else if let Some(kind) = self.resource_kind(0) {
            self.resource_type(kind)
        } else if self.is_path(0) {
            self.path().map(|path| TypeName::Path(Box::new(path)))
        } else if matches!(self.names.get(self.text()), Some(Meaning::Type | Meaning::TypeTemplate)) {
            self.name("a type").map(TypeName::Named)
        } else if let Some(ty) = words::built_in_type(self.text()) {
            self.advance();
            Ok(ty)
        } else {
            self.expected("a type")
        }
    }

    /// As in a cast: `int[2]`.
    pub(super) fn type_with_lengths(&mut self) -> Result<TypeName> {
        let mut ty = self.type_name()?;
        for length in self.dimensions()?.into_iter().rev() {
            let Some(length) = length else { return self.expected("an array type with a length") };
            ty = TypeName::Array(Box::new(ty), Box::new(length));
        }
        Ok(ty)
    }

    fn unsigned_type(&mut self) -> Result<TypeName> {
        let ty = match words::numeric_type(self.text()) {
            Some(TypeName::Scalar(Scalar::Int | Scalar::Uint)) => TypeName::Scalar(Scalar::Uint),
            Some(TypeName::Vector(Scalar::Int | Scalar::Uint, width)) => {
                TypeName::Vector(Scalar::Uint, width)
            }
            Some(TypeName::Matrix(Scalar::Int | Scalar::Uint, matrix)) => {
                TypeName::Matrix(Scalar::Uint, matrix)
            }
            _ => return self.expected("an integer type"),
        };
        self.advance();
        Ok(ty)
    }
}
