//! Structs with a method. Each is defined along with its first object, and is from then on a struct like any other.
//!
//! Objects are never global, so a method cannot reach its own by another name.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, Item, Stmt, StructDefinition, TypeName};

use crate::function::{Role, Signature};
use crate::generator::Generator;
use crate::shader::LARGEST_AGGREGATE;
use crate::spelling::Spelling;
use crate::types::{FIELDS, Shape, Ty, UINT};
use crate::{Feature, tree};

const OPERATORS: &[(&str, Spelling)] = &[
    ("operator()", Spelling::Functor),
    ("operator[]", Spelling::Index),
    ("operator+", Spelling::Binary(BinaryOp::Add)),
    ("operator%", Spelling::Binary(BinaryOp::Remainder)),
    ("operator<", Spelling::Binary(BinaryOp::Less)),
    ("operator^", Spelling::Binary(BinaryOp::BitXor)),
];

impl Generator<'_> {
    pub(crate) fn can_define_class(&self) -> bool {
        self.rules.allows_methods && self.has_room() && self.can_define()
    }

    /// Defines a class, declares an object, and calls its method.
    pub(crate) fn object(&mut self, block: &mut Vec<Stmt>) {
        let ty = self.in_record(Self::define_class);
        let (name, value) = (self.fresh_name('o'), self.full(2, |generator| generator.initializer(ty)));
        self.add_local(&[], name, ty, Some(value), block);
        let call = |generator: &mut Self| {
            if generator.can_call_method(UINT) {
                generator.method_call(UINT)
            } else {
                generator.variable(UINT)
            }
        };
        let trace = self.full(2, |generator| generator.trace_value(call));
        self.emit(block, tree::run(trace));
    }

    fn define_class(&mut self) -> Ty {
        let count = self.choices.between(1, FIELDS.len() as u32) as usize;
        let fields = [0; FIELDS.len()].map(|_| self.plain_part(LARGEST_AGGREGATE / count as u32));
        let is_operator = self.uses(Feature::Operators, 70) && self.rules.allows_templates;
        let mut parameters = Vec::from_iter(self.globals.lane.is_none().then_some((Role::Lane, UINT)));
        if parameters.is_empty() || !is_operator && self.choices.chance(50) {
            parameters.push((Role::In, self.numeric_type()));
        }
        let signature = Signature { result: Some(UINT), parameters, resource: None, is_overloaded: false };
        // Its calls pay for its loops.
        let trips = self.budget.trips;
        let (mut method, mut callee) = self.write_function(signature, &fields[..count]);
        self.budget.trips = trips;
        callee.spelling = Spelling::Method;
        if is_operator {
            let (name, spelling) = OPERATORS[self.choices.below(OPERATORS.len() as u32) as usize].clone();
            (method.name, callee.spelling) = (name.into(), spelling);
        }

        let mut own = self.fields(&fields[..count]);
        let base = self.uses(Feature::Inheritance, 70).then(|| {
            TypeName::Named(
                self.add_struct(StructDefinition { fields: vec![own.remove(0)], ..Default::default() }),
            )
        });
        let methods = vec![Item::Function(method)];
        let name = self.add_struct(StructDefinition { base, fields: own, methods, ..Default::default() });
        let ty = self.types.add(Shape::Struct { fields, count });
        self.types.set_name(ty, name);
        callee.signature.parameters.insert(0, (Role::This, ty));
        self.callees.push(callee);
        ty
    }

    /// A type for a field that is no object.
    fn plain_part(&mut self, size: u32) -> Ty {
        let ty = self.part_type(size);
        let is_class = self.callees.iter().any(|it| it.signature.parameters.contains(&(Role::This, ty)));
        if is_class { UINT } else { ty }
    }

    fn methods(&self, ty: Ty) -> impl Iterator<Item = usize> + use<'_> {
        let is_method =
            |&index: &usize| matches!(self.callees[index].signature.parameters[..], [(Role::This, _), ..]);
        self.callable(Some(ty)).filter(is_method)
    }

    pub(crate) fn can_call_method(&self, ty: Ty) -> bool {
        self.has(Feature::Objects) && self.is_run_time() && self.methods(ty).next().is_some()
    }

    pub(crate) fn method_call(&mut self, ty: Ty) -> Expr {
        let latest = self.methods(ty).last().expect("the precondition found one");
        self.budget.unflattenable += 1;
        let turn = self.choices.byte() as usize;
        self.later_call(latest, turn)
    }
}
