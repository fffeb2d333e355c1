//! A static struct of bit-fields. They cannot be swizzled or passed as `inout`, so only this file's builder uses them.

use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
use hlslsmith_hlsl::syntax::{Declarator, Expr, ExprKind, Modifier, Step, StructDefinition, TypeName};

use crate::generator::Generator;
use crate::types::{FIELDS, Shape, Ty, UINT};
use crate::{Feature, tree};

impl Generator<'_> {
    pub(crate) fn define_bit_fields(&mut self) {
        let types = FIELDS.map(|_| Ty::Numeric(self.integer_scalar(), 1));
        let mut fields = self.fields(&types);
        for declarator in fields.iter_mut().flat_map(|field| &mut field.declarators) {
            declarator.bits = Some(Box::new(tree::int(self.choices.pick(&[3, 5, 8, 1, 11, 16, 24, 31]))));
        }
        let name = self.add_struct(StructDefinition { fields, ..Default::default() });
        let ty = self.types.add(Shape::Struct { fields: types, count: types.len() });
        self.types.seal_last();

        let (variable, base) = (self.fresh_name('g'), TypeName::Named(name));
        let initializer = Some(if self.uses(Feature::BitFieldLists, 50) {
            ExprKind::List(types.map(|ty| self.literal(ty)).into()).into()
        } else {
            tree::cast(base.clone(), tree::int(0))
        });
        let declarator = Declarator { initializer, ..tree::declarator(variable.clone()) };
        self.add_global(&[Modifier::Static], base, vec![declarator]);
        self.globals.packed = Some(self.declare(variable, ty, false));
    }

    pub(crate) fn can_use_bit_field(&self, _: Ty) -> bool {
        self.globals.packed.is_some_and(|slot| self.scope.can_read(slot))
    }

    pub(crate) fn bit_field(&mut self, ty: Ty) -> Expr {
        use Step::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
        let slot = self.globals.packed.expect("the precondition found it");
        let stores = self.choices.chance(65) && self.scope.can_write(slot);
        let place = tree::member(self.read(slot), self.choices.pick(&FIELDS));
        if !stores {
            return tree::cast(self.types.name(ty), place);
        }
        // A `uint` on the right makes the arithmetic wrap, and no field is wide enough for a step to overflow.
        let store = match self.choices.below(4) {
            0 => tree::assign(place, self.expression(UINT)),
            1 => {
                let step = self.choices.pick(&[PostIncrement, PreIncrement, PostDecrement, PreDecrement]);
                ExprKind::Step(step, Box::new(place)).into()
            }
            _ => {
                let op = self.choices.pick(&[Add, Add, Subtract, Multiply, BitXor, BitOr, BitAnd]);
                tree::compound(op, place, self.expression(UINT))
            }
        };
        self.scope.note_write(slot);
        tree::cast(self.types.name(ty), store)
    }
}
