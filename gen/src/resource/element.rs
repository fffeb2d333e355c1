//! Which element a lane uses, and the resources whose elements stand wherever a variable can.

use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, Multiply, ShiftRight};
use hlslsmith_hlsl::syntax::{Expr, ExprKind};
use hlslsmith_hlsl::{Scalar, Usage};
use hlslsmith_machine::Shape;

use super::{Job, PARAMETER, Resource, vector};
use crate::Feature;
use crate::generator::Generator;
use crate::scope::{Slot, bit};
use crate::tree::{self, binary, name, uint};
use crate::types::{Ty, UINT, UINT4};

const RESULTS: &str = "results";

/// The element of the buffer that takes a compute shader's hash.
pub(crate) fn own_result() -> Expr {
    tree::index(name(RESULTS), name("p"))
}

impl Generator<'_> {
    /// Declares the buffer that takes a compute shader's hash. Only the entry point uses it.
    pub(crate) fn define_results(&mut self) {
        let resource =
            Resource::new(RESULTS.into(), Shape::Structured, Usage::ReadWrite, UINT4, Job::Variable);
        self.add_resource(resource, Some("u0".into()));
        if !self.has(Feature::BufferAccess) {
            let slot = self.scope.variables.len() - 1;
            self.scope.assignable &= !bit(slot);
            self.scope.opaque |= bit(slot);
        }
    }

    /// Some element of the resource that has this slot.
    pub(crate) fn element(&mut self, slot: Slot) -> Expr {
        let resource = self.resources.iter().find(|it| it.slot == slot).expect("it is a resource").clone();
        let handle = self.handle(&resource);
        let index =
            if resource.is_writable() { self.own_place(&resource) } else { self.below(resource.size[0]) };
        tree::index(handle, index)
    }

    fn is_in_resource(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Member(base, _) | ExprKind::Index(base, _) => self.is_in_resource(base),
            ExprKind::Name(name) => name == PARAMETER || self.resources.iter().any(|it| it.name == name),
            _ => false,
        }
    }

    /// `expr`, or something else after it if it is a store whose value this case does not use.
    pub(crate) fn as_operand(&mut self, expr: Expr, ty: Ty) -> Expr {
        let is_avoided = self.has(Feature::Interfaces) && !self.has(Feature::StoredValues);
        match &expr.kind {
            ExprKind::Assign(_, place, _) | ExprKind::Step(_, place)
                if is_avoided && self.is_in_resource(place) =>
            {
                tree::comma(expr, self.variable(ty))
            }
            _ => expr,
        }
    }

    /// A `uint` that is less than `count`.
    pub(super) fn below(&mut self, count: u32) -> Expr {
        match count {
            1 => uint(0),
            // An `int1` is no index.
            _ if self.has(Feature::OneVectors) => {
                tree::construct(Scalar::Uint, 1, [self.bounded(UINT, count - 1)])
            }
            _ => self.bounded(UINT, count - 1),
        }
    }

    /// The coordinates of an element in the lane's share. Nothing changes `p`, so it can be named anywhere.
    pub(super) fn own_place(&mut self, resource: &Resource) -> Expr {
        let low = |number, mask| binary(BitAnd, number, uint(mask));
        let high = |bits| binary(ShiftRight, name("p"), uint(bits));
        let mut place = match resource.kind.shape.coordinates() {
            1 => vec![name("p")],
            2 => vec![low(name("p"), 7), high(3)],
            _ => vec![low(name("p"), 7), low(high(3), 1), high(4)],
        };
        if resource.share > 1 {
            let first = binary(Multiply, place[0].clone(), uint(resource.share));
            place[0] = binary(Add, first, self.below(resource.share));
        }
        vector(Scalar::Uint, place)
    }
}
