//! Types, variables, constant buffers and functions.

use super::{Parser, words};
use crate::error::{Result, invalid, unsupported};
use crate::lexer::TokenKind;
use crate::syntax::{
    Attribute, ConstantBuffer, Declaration, Declarator, Expr, Function, Item, Modifier, Name, Parameter,
    StructDefinition, TypeName,
};
use crate::{Scalar, Span, limits};

/// What a declaration and a function both start with.
struct Head {
    modifiers: Vec<Modifier>,
    ty: TypeName,
    start: Span,
}

impl Parser {
    pub(super) fn item(&mut self) -> Result<Item> {
        let attributes = self.attributes()?;
        if self.text() == "single" && self.ahead(1).text == "cbuffer" {
            return unsupported("effects", self.span());
        }
        let item = if self.text() == "cbuffer" {
            Item::ConstantBuffer(self.constant_buffer()?)
        } else {
            let head = self.declaration_head()?;
            if self.ahead(1).text == "(" {
                return self.function(attributes, head).map(Item::Function);
            }
            Item::Declaration(self.declarators(head)?)
        };
        match attributes.first() {
            Some(attribute) => unsupported("attributes on variables", attribute.span),
            None => Ok(item),
        }
    }

    fn constant_buffer(&mut self) -> Result<ConstantBuffer> {
        let start = self.span();
        self.advance();
        let name = self.name("the buffer's name")?;
        let register = if self.eat(":") { Some(self.register()?) } else { None };
        if self.text() == "<" {
            return unsupported("annotations", self.span());
        }
        let members = self.members()?;
        Ok(ConstantBuffer { name, register, members, span: self.since(start) })
    }

    fn members(&mut self) -> Result<Vec<Declaration>> {
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            if !self.eat(";") {
                let head = self.declaration_head()?;
                if self.ahead(1).text == "(" {
                    return unsupported("methods", self.span());
                }
                members.push(self.declarators(head)?);
            }
        }
        Ok(members)
    }

    fn function(&mut self, attributes: Vec<Attribute>, head: Head) -> Result<Function> {
        let name = self.name("the function's name")?;
        self.is_type.declare(&name, false);
        self.expect("(")?;
        if self.ahead(1).text == ")" {
            self.eat("void");
        }
        self.scoped(|parser| {
            let parameters = parser.separated(")", Self::parameter)?;
            let mut semantic = None;
            while parser.eat(":") {
                semantic = Some(parser.name("a semantic")?);
            }
            let body = if parser.eat(";") { None } else { Some(parser.block()?) };
            let Head { modifiers, ty: result, start } = head;
            let span = parser.since(start);
            Ok(Function { attributes, modifiers, result, name, parameters, semantic, body, span })
        })
    }

    fn parameter(&mut self) -> Result<Parameter> {
        if self.text() == "[" {
            return unsupported("attributes on variables", self.span());
        }
        let Head { modifiers, ty, .. } = self.declaration_head()?;
        if matches!(self.text(), "," | ")") {
            return unsupported("parameters without a name", self.span());
        }
        Ok(Parameter { modifiers, ty, declarator: self.declarator(false)? })
    }

    pub(super) fn at_declaration(&self) -> bool {
        let is_two_words = self.peek().kind == TokenKind::Word && self.ahead(1).kind == TokenKind::Word;
        is_two_words
            || self.text() == "struct"
            || self.type_end(0).is_some_and(|end| self.ahead(end).text != "(")
    }

    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let head = self.declaration_head()?;
        self.declarators(head)
    }

    fn declaration_head(&mut self) -> Result<Head> {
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

    fn declarators(&mut self, Head { modifiers, ty, start }: Head) -> Result<Declaration> {
        if self.text() == ";" && !matches!(&ty, TypeName::Struct(record) if record.name.is_some()) {
            return self.expected("a name");
        }
        let is_typedef = modifiers.contains(&Modifier::Typedef);
        let declarators = self.separated(";", |parser| parser.declarator(is_typedef))?;
        Ok(Declaration { modifiers, ty, declarators, span: self.since(start) })
    }

    fn declarator(&mut self, is_typedef: bool) -> Result<Declarator> {
        let start = self.span();
        let name = self.name("a name")?;
        if self.is_type.is_outermost() && words::numeric_type(&name).is_some() {
            return invalid(format!("`{name}` is already a type"), start);
        }
        self.is_type.declare(&name, is_typedef);
        let mut declarator = Declarator { name, dimensions: self.dimensions()?, ..Declarator::default() };
        while self.eat(":") {
            match self.text() {
                "register" => declarator.register = Some(self.register()?),
                "packoffset" => declarator.pack_offset = Some(self.pack_offset()?),
                _ => declarator.semantic = Some(self.name("a semantic")?),
            }
        }
        if self.text() == "<" {
            return unsupported("annotations", self.span());
        }
        if self.eat("=") {
            declarator.initializer = Some(self.initializer()?);
        }
        Ok(Declarator { span: self.since(start), ..declarator })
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

    fn register(&mut self) -> Result<Name> {
        self.expect("register")?;
        self.expect("(")?;
        let register = self.word("a register")?;
        if self.text() == "[" || (self.eat(",") && !self.eat("space0")) {
            return unsupported("register spaces, profiles and offsets", self.span());
        }
        self.expect(")")?;
        Ok(register)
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
            _ if token.kind != TokenKind::Word => return None,
            "vector" if self.ahead(distance + 1).text == "<" => 6,
            "unsigned" | "struct" => 2,
            "vector" | "void" | "RWStructuredBuffer" => 1,
            word => {
                let declared = self.is_type.get(word).copied();
                declared.unwrap_or_else(|| words::built_in_type(word).is_some()).then_some(1)?
            }
        };
        Some(distance + length)
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        if self.eat("void") {
            Ok(TypeName::Void)
        } else if self.eat("struct") {
            self.nested(Self::struct_type)
        } else if self.eat("vector") {
            self.nested(Self::vector_type)
        } else if self.eat("unsigned") {
            self.unsigned_type()
        } else if self.eat("RWStructuredBuffer") {
            self.expect("<")?;
            let element = self.nested(Self::type_name)?;
            self.expect(">")?;
            Ok(TypeName::RwStructuredBuffer(Box::new(element)))
        } else if self.is_type.get(self.text()) == Some(&true) {
            self.name("a type").map(TypeName::Named)
        } else if let Some(ty) = words::built_in_type(self.text()) {
            self.advance();
            Ok(ty)
        } else {
            self.expected("a type")
        }
    }

    fn struct_type(&mut self) -> Result<TypeName> {
        let start = self.span();
        let name = if self.text() == "{" { None } else { Some(self.name("the struct's name")?) };
        if let Some(name) = &name {
            match self.text() {
                ":" => return unsupported("inheritance", self.span()),
                "{" => {
                    self.is_type.declare(name, true);
                    self.structs.insert(name.clone());
                }
                _ if self.structs.contains(name) => return Ok(TypeName::Named(name.clone())),
                _ => return invalid(format!("`{name}` is not a struct"), start),
            }
        }
        let fields = self.scoped(Self::members)?;
        Ok(TypeName::Struct(Box::new(StructDefinition { name, fields })))
    }

    fn vector_type(&mut self) -> Result<TypeName> {
        if !self.eat("<") {
            return Ok(TypeName::Vector(Scalar::Float, 4));
        }
        let start = self.span();
        let scalar = match self.type_name()? {
            TypeName::Scalar(scalar) => scalar,
            TypeName::Named(_) => return unsupported("vectors of a typedef", start),
            _ => return invalid("a vector's components must be scalars", start),
        };
        self.expect(",")?;
        let Ok(width @ 1..=4) = self.text().parse() else { return self.expected("a width from 1 to 4") };
        self.advance();
        self.expect(">")?;
        Ok(TypeName::Vector(scalar, width))
    }

    fn unsigned_type(&mut self) -> Result<TypeName> {
        let ty = match words::numeric_type(self.text()) {
            Some(TypeName::Scalar(Scalar::Int | Scalar::Uint)) => TypeName::Scalar(Scalar::Uint),
            Some(TypeName::Vector(Scalar::Int | Scalar::Uint, width)) => {
                TypeName::Vector(Scalar::Uint, width)
            }
            _ => return self.expected("an integer type"),
        };
        self.advance();
        Ok(ty)
    }
}
