//! Variables that the source gives no value.
//!
//! Zeroing goes field by field and in ascending order. Short arrays take plain stores and the others a loop,
//! so that the code stays small whatever their length.

use hlslsmith_hlsl::{ArrayType, Type};
use hlslsmith_ir::{Loop, Stmt};

use super::builder::{Builder, increment};
use super::place::Place;
use crate::component::Component;

fn is_short(array: &ArrayType) -> bool {
    array.length == 1 || (array.length <= 3 && array.element.scalar().is_some())
}

pub(super) fn needs_loop(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => !is_short(array) || needs_loop(&array.element),
        Type::Struct(record) => record.fields.iter().any(|field| needs_loop(&field.ty)),
        _ => false,
    }
}

impl Builder {
    /// Tells the passes that the old value is dead. An array just keeps it: any value will do for an unset one.
    pub(super) fn unset(&mut self, place: &Place) {
        if place.is_in_registers() {
            self.write(place, &vec![Component::Unset; place.size()]);
        }
    }

    /// A variable in registers, such as a pixel shader's output, never gets a loop.
    pub(super) fn zero(&mut self, place: &Place, ty: &Type) {
        match ty {
            _ if place.is_in_registers() || !needs_loop(ty) => {
                self.write(place, &vec![Component::Constant(0); place.size()]);
            }
            Type::Array(array) if is_short(array) => self.zero(place, &array.element),
            Type::Array(array) => self.zero_in_loop(place, ty, array),
            Type::Struct(record) => {
                for field in &record.fields {
                    self.zero(&place.part(field.offset, field.ty.size()), &field.ty);
                }
            }
            _ => unreachable!("only an array or a struct needs a loop"),
        }
    }

    fn zero_in_loop(&mut self, place: &Place, ty: &Type, array: &ArrayType) {
        let (label, counter) = (self.module.add_label(), self.counter());
        let outer = std::mem::take(&mut self.code);
        self.leave_after(label, counter, array.length as u32);
        let element = self.element(place.clone(), ty, Component::Register(counter, 0));
        self.zero(&element, &array.element);
        let body = std::mem::replace(&mut self.code, outer);
        let continuing = vec![increment(counter)];
        self.code.push(Stmt::Loop(Loop { label, body, continuing, hint: None, dependency: None }));
    }
}
