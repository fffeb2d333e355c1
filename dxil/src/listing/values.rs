//! Operands, constants and types as text.

use std::fmt::{self, Write};

use super::Printer;
use crate::{Definition, Type, TypeId, ValueId};

impl Printer<'_> {
    pub(super) fn list<T>(
        &mut self,
        items: &[T],
        write: impl Fn(&mut Self, &T) -> fmt::Result,
    ) -> fmt::Result {
        items.iter().enumerate().try_for_each(|(index, item)| {
            self.write_str(if index == 0 { "" } else { ", " })?;
            write(self, item)
        })
    }

    pub(super) fn enclosed(&mut self, open: &str, values: &[ValueId], close: &str) -> fmt::Result {
        self.write_str(open)?;
        self.list(values, |this, &value| this.typed(value))?;
        self.write_str(close)
    }

    pub(super) fn pair(&mut self, [a, b]: [ValueId; 2]) -> fmt::Result {
        self.enclosed("", &[a], ", ")?;
        self.value(b)
    }

    pub(super) fn typed(&mut self, id: ValueId) -> fmt::Result {
        self.ty(self.module[id].ty)?;
        self.write_str(" ")?;
        self.value(id)
    }

    pub(super) fn value(&mut self, id: ValueId) -> fmt::Result {
        let (value, ty) = (&self.module[id], self.module.type_of(id));
        match &value.definition {
            Definition::Global { .. } | Definition::Function | Definition::Local => {
                let sigil = if matches!(value.definition, Definition::Local) { '%' } else { '@' };
                match self.numbers.get(&id).copied() {
                    Some(number) => write!(self, "{sigil}{number}"),
                    None => self.name(sigil, &value.name),
                }
            }
            Definition::Undef => self.write_str("undef"),
            Definition::Zero if matches!(ty, Type::Pointer { .. }) => self.write_str("null"),
            Definition::Zero => self.write_str("zeroinitializer"),
            Definition::Bits(bits) => self.number(value.ty, *bits),
            Definition::Data(data) => {
                self.write_str("[")?;
                self.list(data, |this, &bits| ty.part(0).map_or(Ok(()), |ty| this.typed_number(ty, bits)))?;
                self.write_str("]")
            }
            Definition::Aggregate(parts) if matches!(ty, Type::Struct { .. }) => {
                self.enclosed("{ ", parts, " }")
            }
            Definition::Aggregate(parts) => self.enclosed("[", parts, "]"),
            Definition::Expression(operation) => self.operation(operation, Some(id), true),
        }
    }

    fn name(&mut self, sigil: char, name: &str) -> fmt::Result {
        if name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter)) {
            return write!(self, "{sigil}{name}");
        }
        write!(self, "{sigil}\"")?;
        name.bytes().try_for_each(|byte| match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => self.write_char(byte.into()),
            _ => write!(self, "\\{byte:02X}"),
        })?;
        self.write_str("\"")
    }

    pub(super) fn typed_number(&mut self, ty: TypeId, bits: u64) -> fmt::Result {
        self.ty(ty)?;
        self.write_str(" ")?;
        self.number(ty, bits)
    }

    fn number(&mut self, ty: TypeId, bits: u64) -> fmt::Result {
        match self.module[ty] {
            Type::Int(1) => write!(self, "{}", bits != 0),
            Type::Int(width) => write!(self, "{}", (bits << (64 - width)) as i64 >> (64 - width)),
            Type::Float(32) => write!(self, "{:?}", f32::from_bits(bits as u32)),
            Type::Float(64) => write!(self, "{:?}", f64::from_bits(bits)),
            _ => write!(self, "0xH{bits:04X}"),
        }
    }

    pub(super) fn pointee(&mut self, pointer: ValueId) -> fmt::Result {
        if let Type::Pointer { to, .. } = *self.module.type_of(pointer) { self.ty(to) } else { Ok(()) }
    }

    pub(super) fn ty(&mut self, id: TypeId) -> fmt::Result {
        match &self.module[id] {
            Type::Void => self.write_str("void"),
            Type::Label => self.write_str("label"),
            Type::Metadata => self.write_str("metadata"),
            Type::Int(width) => write!(self, "i{width}"),
            Type::Float(16) => self.write_str("half"),
            Type::Float(32) => self.write_str("float"),
            Type::Float(_) => self.write_str("double"),
            Type::Pointer { to, space: 0 } => self.types("", &[*to], "*"),
            Type::Pointer { to, space } => self.types("", &[*to], &format!(" addrspace({space})*")),
            Type::Array { length, element } => self.types(&format!("[{length} x "), &[*element], "]"),
            Type::Vector { length, element } => self.types(&format!("<{length} x "), &[*element], ">"),
            Type::Struct { name, fields } if name.is_empty() => self.types("{ ", fields, " }"),
            Type::Struct { name, .. } => self.name('%', name),
            Type::Function { result, parameters } => {
                self.ty(*result)?;
                self.types(" (", parameters, ")")
            }
        }
    }

    fn types(&mut self, open: &str, types: &[TypeId], close: &str) -> fmt::Result {
        self.write_str(open)?;
        self.list(types, |this, &ty| this.ty(ty))?;
        self.write_str(close)
    }
}
