//! The syntax tree as text that parses back to the same tree. This file prints declarations.
//!
//! The layout is compact, because reduced shaders are judged by their length.

mod expression;
mod generic;
mod statement;

use std::fmt::{self, Display, Formatter, Write};

use crate::syntax::{
    Attribute, ConstantBuffer, Declaration, Declarator, EnumDefinition, Function, Item, Modifier, Parameter,
    Register, StructDefinition, TypeName, Unit,
};
use expression::Argument;
use generic::Angled;

/// Structs and constant buffers with more members get a line for each.
const MEMBERS_ON_ONE_LINE: usize = 4;

impl Display for Unit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declaration(declaration) => Ended(declaration).fmt(f),
            Self::ConstantBuffer(buffer) => write!(f, "{buffer};"),
            Self::Function(function) => function.fmt(f),
            Self::Namespace(namespace) => {
                writeln!(f, "namespace {} {{", namespace.name)?;
                namespace.items.iter().try_for_each(|item| writeln!(f, "{item}"))?;
                f.write_char('}')
            }
            Self::Template(template) => template.fmt(f),
            Self::Unread(unread) => f.write_str(&unread.text),
        }
    }
}

impl Display for StructDefinition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("struct")?;
        self.name.iter().try_for_each(|name| write!(f, " {name}{}", Angled(&self.specializes)))?;
        self.base.iter().try_for_each(|base| write!(f, " : {base}"))?;
        if self.methods.is_empty() {
            return if self.is_forward { Ok(()) } else { members(f, &self.fields) };
        }
        f.write_str(" {\n")?;
        self.fields.iter().try_for_each(|field| writeln!(f, "    {}", Ended(field)))?;
        for method in &self.methods {
            method.to_string().lines().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        f.write_char('}')
    }
}

impl Display for EnumDefinition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_scoped { "enum class" } else { "enum" })?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))?;
        self.base.iter().try_for_each(|base| write!(f, " : {base}"))?;
        f.write_str(" { ")?;
        separated(f, &self.values)?;
        f.write_str(" }")
    }
}

impl Display for ConstantBuffer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.attributes.iter().try_for_each(|attribute| write!(f, "{attribute} "))?;
        write!(f, "cbuffer {}", self.name)?;
        self.registers.iter().try_for_each(|register| write!(f, " : {register}"))?;
        members(f, &self.members)
    }
}

fn members(f: &mut Formatter<'_>, members: &[Declaration]) -> fmt::Result {
    let (before, last) = if members.len() > MEMBERS_ON_ONE_LINE { ("\n    ", '\n') } else { (" ", ' ') };
    f.write_str(" {")?;
    members.iter().try_for_each(|member| write!(f, "{before}{}", Ended(member)))?;
    write!(f, "{last}}}")
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.attributes.iter().try_for_each(|attribute| writeln!(f, "{attribute}"))?;
        modifiers(f, &self.modifiers)?;
        write!(f, "{} {}{}(", self.result, self.name, Angled(&self.specializes))?;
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
        self.declarator.attributes.iter().try_for_each(|attribute| write!(f, "{attribute} "))?;
        modifiers(f, &self.modifiers)?;
        write!(f, "{} {}", self.ty, self.declarator)
    }
}

/// With its semicolon, unless it is a pragma.
struct Ended<'a>(&'a Declaration);

impl Display for Ended<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        f.write_str(if matches!(self.0.ty, TypeName::PackMatrix(_)) { "" } else { ";" })
    }
}

/// Without the semicolon.
impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.attributes.iter().try_for_each(|attribute| write!(f, "{attribute} "))?;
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
        self.bits.iter().try_for_each(|bits| write!(f, " : {}", Argument(bits)))?;
        if let Some(semantic) = &self.semantic {
            write!(f, " : {semantic}")?;
        }
        self.registers.iter().try_for_each(|register| write!(f, " : {register}"))?;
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
            Self::Matrix(scalar, matrix) => write!(f, "{}{matrix}", scalar.spelling()),
            Self::PackMatrix(major) => write!(f, "\n#pragma pack_matrix({})\n", major.spelling()),
            Self::Named(name) => f.write_str(name),
            Self::Path(path) => path.fmt(f),
            Self::Struct(definition) => definition.fmt(f),
            Self::Enum(definition) => definition.fmt(f),
            Self::Using { is_namespace, path } => {
                write!(f, "using {}{path}", if *is_namespace { "namespace " } else { "" })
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
            Self::Resource(name) => {
                write!(f, "{}", name.kind)?;
                let Some(element) = &name.element else { return Ok(()) };
                f.write_char('<')?;
                name.normalised.iter().try_for_each(|modifier| write!(f, "{modifier} "))?;
                write!(f, "{element}>")
            }
        }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("register(")?;
        separated(f, self.name.iter().chain(&self.space))?;
        f.write_char(')')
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
