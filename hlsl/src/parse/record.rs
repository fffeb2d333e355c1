//! Structs, classes and enumerations.

use super::Parser;
use super::names::Meaning;
use crate::error::{Result, invalid};
use crate::syntax::{Declaration, Declarator, EnumDefinition, Item, StructDefinition, TypeName};

impl Parser {
    /// After `struct` or `class`.
    pub(super) fn struct_type(&mut self) -> Result<TypeName> {
        let (start, is_template) = (self.span(), std::mem::take(&mut self.is_template_head));
        let mut definition = StructDefinition::default();
        if self.text() != "{" {
            let name = self.name("the struct's name")?;
            definition.specializes = if is_template { self.template_arguments()? } else { None };
            match self.text() {
                ":" | "{" => {}
                ";" if is_template || !self.structs.contains(&name) => definition.is_forward = true,
                _ if self.structs.contains(&name) => return Ok(TypeName::Named(name)),
                _ => return invalid(format!("`{name}` is not a struct"), start),
            }
            self.names.declare(&name, if is_template { Meaning::TypeTemplate } else { Meaning::Type });
            self.structs.insert(name.clone());
            definition.name = Some(name);
        }
        if self.eat(":") {
            definition.base = Some(self.type_name()?);
        }
        if !definition.is_forward {
            self.scoped(|parser| {
                match &definition.base {
                    Some(TypeName::Named(base)) => parser.import(base)?,
                    Some(TypeName::Path(base)) => parser.import(&base.last.name)?,
                    _ => {}
                }
                parser.announce_templates();
                (definition.fields, definition.methods) = parser.members()?;
                definition.name.iter().for_each(|name| parser.names.keep_as_members(name));
                Ok(())
            })?;
        }
        Ok(TypeName::Struct(Box::new(definition)))
    }

    /// A method may use a template that is declared after it.
    fn announce_templates(&mut self) {
        let (mut depth, mut is_awaited) = (0, false);
        for pair in self.tokens[self.position..].windows(2) {
            match &*pair[0].text {
                "{" => (depth, is_awaited) = (depth + 1, false),
                "}" => depth -= 1,
                "template" => is_awaited = depth == 1,
                _ if pair[1].text == "(" && std::mem::take(&mut is_awaited) => {
                    self.names.declare(&pair[0].text, Meaning::FunctionTemplate);
                }
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    /// The declarations between braces, and the other items there.
    pub(super) fn members(&mut self) -> Result<(Vec<Declaration>, Vec<Item>)> {
        self.expect("{")?;
        let (mut declarations, mut others) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            if self.eat(";") || self.assertion()? {
                continue;
            }
            match self.nested(Self::item)? {
                Item::Declaration(declaration) => declarations.push(declaration),
                other @ (Item::Function(_) | Item::Template(_)) => others.push(other),
                other => return invalid("this cannot be a member", other.span()),
            }
        }
        Ok((declarations, others))
    }

    /// After `enum`.
    pub(super) fn enum_type(&mut self) -> Result<TypeName> {
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = if matches!(self.text(), "{" | ":") { None } else { Some(self.name("a name")?) };
        if let Some(name) = &name {
            if !matches!(self.text(), "{" | ":") {
                return Ok(TypeName::Named(name.clone()));
            }
            self.names.declare(name, Meaning::Type);
        }
        let base = self.eat(":").then(|| self.type_name()).transpose()?;
        self.expect("{")?;
        let values = self.separated("}", |parser| {
            let (start, name) = (parser.span(), parser.name("a name")?);
            let initializer = parser.eat("=").then(|| parser.assignment()).transpose()?;
            Ok(Declarator { name, initializer, span: parser.since(start), ..Declarator::default() })
        })?;
        Ok(TypeName::Enum(Box::new(EnumDefinition { name, is_scoped, base, values })))
    }
}
