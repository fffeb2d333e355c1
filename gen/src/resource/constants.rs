//! The constant buffers after the first. A fill gives them their words.

use hlslsmith_hlsl::syntax::{ConstantBuffer, Declarator, Item, TypeName};
use hlslsmith_hlsl::{ResourceKind, Span, Usage};
use hlslsmith_machine::{Class, Shape};

use super::WITH_SPACES;
use crate::generator::Generator;
use crate::types::{FIELDS, Ty};
use crate::{Feature, tree};

impl Generator<'_> {
    pub(super) fn more_constants(&mut self) {
        let members = |generator: &mut Self| {
            let types =
                [0; FIELDS.len()].map(|_| Ty::Numeric(generator.stored_scalar(), generator.any_width()));
            (types, generator.choices.between(1, FIELDS.len() as u32) as usize)
        };
        let matrix = self.stored_matrix();
        if self.has(Feature::ConstantBuffers) || matrix.is_some() {
            let (mut types, count) = members(self);
            if let Some(matrix) = matrix {
                // Only Direct3D's packing is sure of what follows a matrix.
                types[if self.rules.direct3d_uniforms { count / 2 } else { count - 1 }] = matrix;
            }
            self.plain_constants(&types[..count]);
        }
        if self.has(Feature::TypedConstantBuffers) && self.has(Feature::Structs) {
            let (types, count) = members(self);
            let ty = self.define_struct(types, count);
            // Compilers differ on whether such a buffer is a `T`.
            self.types.reserve_last();
            self.typed_constants(ty);
        }
    }

    fn plain_constants(&mut self, types: &[Ty]) {
        let member = |&ty: &Ty| {
            let name = self.fresh_name('e');
            self.declare(name.clone(), ty, false);
            tree::declaration(self.order(ty), self.types.name(ty), [tree::declarator(name)])
        };
        let members = types.iter().map(member).collect();
        let (name, registers) = (self.fresh_name('B'), vec![self.register(Class::Constants, 1)]);
        let buffer =
            ConstantBuffer { name, attributes: Vec::new(), registers, members, span: Span::default() };
        self.budget.lines += 1;
        self.items.push(Item::ConstantBuffer(buffer));
    }

    fn typed_constants(&mut self, ty: Ty) {
        let (name, registers) = (self.fresh_name('e'), vec![self.register(Class::Constants, 1)]);
        let kind = ResourceKind { shape: Shape::Constants, usage: Usage::Read };
        let declarator = Declarator { registers, ..tree::declarator(name.clone()) };
        self.add_global(&[], TypeName::resource(kind, Some(self.types.name(ty))), vec![declarator]);
        self.declare(name, ty, false);
        self.need(WITH_SPACES);
    }
}
