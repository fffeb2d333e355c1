//! The syntax tree as text that parses back to the same tree. This file prints declarations.
//!
//! The layout is compact, because reduced shaders are judged by their length.

mod expression;
mod statement;

use std::fmt::{self, Display, Formatter, Write};

use crate::syntax::{
    Attribute, ConstantBuffer, Declaration, Declarator, Function, Item, Modifier, Parameter, TypeName, Unit,
};
use expression::Argument;

/// Structs and constant buffers with more members get a line for each.
const MEMBERS_ON_ONE_LINE: usize = 4;

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| match item {
            Item::Declaration(declaration) => writeln!(f, "{declaration};"),
            Item::ConstantBuffer(buffer) => writeln!(f, "{buffer};"),
            Item::Function(function) => writeln!(f, "{function}"),
        })
    }
}

impl Display for ConstantBuffer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "cbuffer {}", self.name)?;
        if let Some(register) = &self.register {
            write!(f, " : register({register})")?;
        }
        members(f, &self.members)
    }
}

fn members(f: &mut Formatter<'_>, members: &[Declaration]) -> fmt::Result {
    let (before, last) = if members.len() > MEMBERS_ON_ONE_LINE { ("\n    ", '\n') } else { (" ", ' ') };
    f.write_str(" {")?;
    members.iter().try_for_each(|member| write!(f, "{before}{member};"))?;
    write!(f, "{last}}}")
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.attributes.iter().try_for_each(|attribute| writeln!(f, "{attribute}"))?;
        modifiers(f, &self.modifiers)?;
        write!(f, "{} {}(", self.result, self.name)?;
        separated(f, &self.parameters)?;
        f.write_char(')')?;
        if let Some(semantic) = &self.semantic {
            write!(f, " : {semantic}")?;
        }
        let Some(body) = &self.body else { return f.write_char(';') };
        f.write_char('\n')?;
        statement::Printer::new(f).block(body)
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        modifiers(f, &self.modifiers)?;
        write!(f, "{} {}", self.ty, self.declarator)
    }
}

/// Without the semicolon.
impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        modifiers(f, &self.modifiers)?;
        self.ty.fmt(f)?;
        if !self.declarators.is_empty() {
            f.write_char(' ')?;
        }
        separated(f, &self.declarators)
    }
}

impl Display for Declarator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for dimension in &self.dimensions {
            match dimension {
                Some(length) => write!(f, "[{}]", Argument(length))?,
                None => f.write_str("[]")?,
            }
        }
        if let Some(semantic) = &self.semantic {
            write!(f, " : {semantic}")?;
        }
        if let Some(register) = &self.register {
            write!(f, " : register({register})")?;
        }
        if let Some(offset) = &self.pack_offset {
            write!(f, " : packoffset({offset})")?;
        }
        self.initializer.iter().try_for_each(|value| write!(f, " = {}", Argument(value)))
    }
}

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => f.write_str(scalar.spelling()),
            Self::Vector(scalar, width) => write!(f, "{}{width}", scalar.spelling()),
            Self::Named(name) => f.write_str(name),
            Self::Struct(definition) => {
                f.write_str("struct")?;
                definition.name.iter().try_for_each(|name| write!(f, " {name}"))?;
                members(f, &definition.fields)
            }
            Self::Array(..) => {
                let (mut element, mut lengths) = (self, Vec::new());
                while let Self::Array(inner, length) = element {
                    lengths.push(Argument(length));
                    element = inner;
                }
                element.fmt(f)?;
                lengths.iter().try_for_each(|length| write!(f, "[{length}]"))
            }
            // The space keeps a nested `>` from making a shift.
            Self::RwStructuredBuffer(element) if matches!(**element, Self::RwStructuredBuffer(_)) => {
                write!(f, "RWStructuredBuffer<{element} >")
            }
            Self::RwStructuredBuffer(element) => write!(f, "RWStructuredBuffer<{element}>"),
        }
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.doubled { "[[" } else { "[" })?;
        f.write_str(&self.name)?;
        if !self.arguments.is_empty() {
            expression::arguments(f, &self.arguments)?;
        }
        f.write_str(if self.doubled { "]]" } else { "]" })
    }
}

fn modifiers(f: &mut Formatter<'_>, modifiers: &[Modifier]) -> fmt::Result {
    modifiers.iter().try_for_each(|modifier| write!(f, "{} ", modifier.spelling()))
}

fn separated(f: &mut Formatter<'_>, items: impl IntoIterator<Item: Display>) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        item.fmt(f)?;
    }
    Ok(())
}
