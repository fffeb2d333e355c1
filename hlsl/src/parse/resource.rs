//! Resource types and registers.

use hlslsmith_machine::Shape;

use super::Parser;
use crate::ResourceKind;
use crate::error::{Result, unsupported};
use crate::syntax::{Register, ResourceName, TypeName};

impl Parser {
    /// The resource type that starts `distance` tokens ahead, unless the shader has taken that name.
    pub(super) fn resource_kind(&self, distance: usize) -> Option<ResourceKind> {
        let word = &self.ahead(distance).text;
        ResourceKind::from_spelling(word).filter(|_| self.names.get(word).is_none())
    }

    pub(super) fn resource_type(&mut self, kind: ResourceKind) -> Result<TypeName> {
        self.advance();
        let mut name = ResourceName { kind, normalised: None, element: None };
        let may_omit = matches!(kind.shape, Shape::Texels { .. }) && self.text() != "<";
        if kind.has_element() && !may_omit {
            self.expect("<")?;
            if matches!(self.text(), "unorm" | "snorm") {
                name.normalised = Some(self.word("a modifier")?);
            }
            name.element = Some(self.nested(Self::type_name)?);
            self.close_angle()?;
        }
        Ok(TypeName::Resource(Box::new(name)))
    }

    pub(super) fn register(&mut self) -> Result<Register> {
        self.expect("register")?;
        self.expect("(")?;
        let is_space = |word: &str| word.starts_with("space");
        let first = self.word("a register")?;
        let register = if is_space(&first) {
            Register { name: None, space: Some(first) }
        } else {
            Register { name: Some(first), space: self.eat(",").then(|| self.word("a space")).transpose()? }
        };
        if self.text() == "[" || register.space.as_deref().is_some_and(|space| !is_space(space)) {
            return unsupported("registers with a profile or an offset", self.span());
        }
        self.expect(")")?;
        Ok(register)
    }
}
