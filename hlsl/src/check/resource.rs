//! Resource types, and the declarations of globals that hold resources.
//!
//! A resource is a value of one component: the number of its view. So it is copied, passed and kept in arrays and
//! structs as a number is, and a global that holds one is a uniform whose value the binding fixes.

use hlslsmith_machine::{Binding, Class, Shape};

use super::Checker;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{Attribute, Register, ResourceName};
use crate::{Major, Scalar, Span, Type};

/// Where the source wants a resource, or the first of each class within a variable.
#[derive(Clone, Default)]
pub(super) struct Wishes {
    pub(super) registers: Vec<(Class, Binding)>,
    /// For those with no register.
    pub(super) space: u32,
    pub(super) descriptor: Option<Binding>,
    pub(super) has_pack_offset: bool,
}

impl Wishes {
    pub(super) fn register(&self, class: Class) -> Option<Binding> {
        self.registers.iter().find(|(own, _)| *own == class).map(|(_, binding)| *binding)
    }
}

/// The 3 of `u3`, where `prefix` is `u`.
pub(super) fn register_number(name: &str, prefix: &str, span: Span) -> Result<u32> {
    match name.to_ascii_lowercase().strip_prefix(prefix).map(str::parse) {
        Some(Ok(number)) => Ok(number),
        _ => invalid(format!("expected a register such as `{prefix}0`, found `{name}`"), span),
    }
}

impl<'a> Checker<'a> {
    /// A `ConstantBuffer<T>` is just a `T`: only its declaration differs.
    pub(super) fn resource_type(&mut self, name: &'a ResourceName, span: Span) -> Result<Type> {
        let (kind, given) = (name.kind, name.element.as_ref().map(|it| self.resolve(it, span)).transpose()?);
        given.iter().try_for_each(|element| self.require_room(element, span))?;
        let element = match (kind.shape, given) {
            (Shape::Texels { .. }, None) if !kind.is_writable() => Type::Vector(Scalar::Float, 4),
            (Shape::Texels { .. }, None) => {
                return invalid(format!("`{kind}` needs the type of its texels"), span);
            }
            (_, None) => Type::Scalar(Scalar::Uint),
            (_, Some(element)) if element == Type::Void || element.has_resources() => {
                return invalid(format!("`{kind}` cannot hold `{element}`"), span);
            }
            (Shape::Constants, Some(element @ Type::Struct(_))) => return Ok(element),
            (Shape::Constants, _) => return invalid("a `ConstantBuffer` holds a struct", span),
            (Shape::Texels { .. }, Some(element))
                if element.size() > 4 || matches!(element, Type::Array(_)) =>
            {
                return invalid(format!("a texel cannot be a `{element}`"), span);
            }
            (Shape::Texels { .. }, Some(element))
                if element.scalar().is_none() || element.matrix().is_some() =>
            {
                return unsupported("texels that are matrices or structs", span);
            }
            (Shape::Texels { .. }, Some(element)) if element.bytes() > 16 => {
                return invalid(format!("a texel cannot be a `{element}`"), span);
            }
            (_, Some(element)) => match element.innermost().matrix().map(|matrix| matrix.major) {
                // No pragma reaches a matrix that is itself the element.
                Some(None) if self.orders.is_row_major => match self.context.typing.flag_orders_elements {
                    Some(follows) => self.with_order(element, follows.then_some(Major::Row)),
                    None => {
                        return unsupported("`-Zpr` with a buffer of bare matrices in this dialect", span);
                    }
                },
                _ => element,
            },
        };
        Ok(self.types.resource(kind, element))
    }

    /// `classes` are those of the resources that are declared.
    pub(super) fn wishes(
        &mut self,
        registers: &[Register],
        attributes: &'a [Attribute],
        classes: &[Class],
        span: Span,
    ) -> Result<Wishes> {
        let mut wishes = Wishes::default();
        for Register { name, space } in registers {
            wishes.space = space.as_ref().map_or(Ok(0), |space| register_number(space, "space", span))?;
            let Some(name) = name else { continue };
            let starts = |class: &&Class| name.to_ascii_lowercase().starts_with(class.letter());
            let class = match (classes.iter().find(starts), classes) {
                (Some(&class), _) | (None, &[class]) => class,
                (None, _) => continue,
            };
            let number = register_number(name, &class.letter().to_string(), span)?;
            wishes.registers.push((class, Binding { space: wishes.space, number }));
        }
        for attribute in attributes {
            match (attribute.name.as_str(), attribute.arguments.len()) {
                ("vk::binding", 1) => {
                    wishes.descriptor =
                        self.counts(attribute).map(|[number]| Some(Binding { space: 0, number }))?
                }
                ("vk::binding", _) => {
                    wishes.descriptor =
                        self.counts(attribute).map(|[number, space]| Some(Binding { space, number }))?
                }
                ("vk::counter_binding", _) => {}
                (name, _) => return unsupported(&format!("`{name}` on a variable"), attribute.span),
            }
        }
        Ok(wishes)
    }
}
