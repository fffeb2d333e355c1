//! The integers that declarations give: enumerators and `sizeof`.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{
    Argument, BinaryOp, Declarator, EnumDefinition, Expr, ExprKind, Name, TypeName,
};

use crate::generator::Generator;
use crate::tree;
use crate::types::{Ty, UINT};

#[derive(Clone)]
pub(crate) struct Enumeration {
    name: Name,
    is_scoped: bool,
}

const ENUMERATORS: [&str; 3] = ["Ea", "Eb", "Ec"];

impl Generator<'_> {
    pub(crate) fn has_enumerations(&self, _: Ty) -> bool {
        self.rules.allows_enumerations
    }

    /// The shader's one enumeration, which is defined at its first use.
    fn enumeration(&mut self) -> Enumeration {
        if let Some(known) = &self.globals.enumeration {
            return known.clone();
        }
        let (name, is_scoped) = (self.fresh_name('E'), self.choices.chance(50));
        let base = self.choices.chance(50).then(|| TypeName::Scalar(self.integer_scalar()));
        let mut values = ENUMERATORS.map(tree::declarator).to_vec();
        values[1] = Declarator {
            initializer: Some(tree::int(self.choices.pick(&[3, 7, 0, 300]))),
            ..values[1].clone()
        };
        let definition = EnumDefinition { name: Some(name.clone()), is_scoped, base, values };
        self.add_global(&[], TypeName::Enum(Box::new(definition)), Vec::new());
        self.globals.enumeration.insert(Enumeration { name, is_scoped }).clone()
    }

    pub(crate) fn enumerator(&mut self, ty: Ty) -> Expr {
        let Enumeration { name, is_scoped } = self.enumeration();
        let named = |generator: &mut Self| {
            let value = generator.choices.pick(&ENUMERATORS).into();
            if is_scoped {
                ExprKind::Path(Box::new(tree::path(&name, &value))).into()
            } else {
                tree::name(value)
            }
        };
        let value = match self.choices.below(3) {
            1 if self.is_run_time() => self.choice_between(named, named),
            2 => {
                let number = tree::cast(TypeName::Named(name.clone()), self.bounded(UINT, 1));
                // DXC does not order scoped enumerators.
                let op = if is_scoped { BinaryOp::NotEqual } else { BinaryOp::Less };
                tree::binary(self.choices.pick(&[BinaryOp::Equal, op]), number, named(self))
            }
            _ => named(self),
        };
        tree::cast(self.types.name(ty), tree::cast(TypeName::Scalar(Scalar::Int), value))
    }

    pub(crate) fn size_of(&mut self, ty: Ty) -> Expr {
        let scalar = Some(self.variable_scalar()).filter(|it| !it.is_minimum()).unwrap_or(Scalar::Uint);
        let measured = Argument::Type(tree::numeric(scalar, self.any_width()));
        tree::cast(self.types.name(ty), ExprKind::SizeOf(Box::new(measured)).into())
    }
}
