//! The traits of an interface, and of the uses of its resources.

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::typed::{Expr, ExprKind};
use hlslsmith_machine::{Access, Interface, Role, Shape, Slot, Stage};

use super::Trait;

pub(super) fn of_interface(interface: &Interface) -> [(bool, Trait); 5] {
    let writes = |fits: fn(Slot) -> bool| interface.outputs.iter().any(|output| fits(output.slot));
    [
        (matches!(interface.stage, Stage::Compute { .. }), Trait::Compute),
        (interface.stage == Stage::Vertex, Trait::Vertex),
        (interface.inputs.iter().any(|input| matches!(input.slot, Slot::User(_))), Trait::Varying),
        (writes(|slot| matches!(slot, Slot::Target(1..))), Trait::SeveralTargets),
        (writes(|slot| slot == Slot::Depth), Trait::Depth),
    ]
}

/// Of a variable that is named.
pub(super) fn of_type(ty: &Type) -> [(bool, Trait); 4] {
    let shape = ty.innermost().resource().map(|resource| resource.kind.shape);
    [
        (shape == Some(Shape::Raw), Trait::RawBuffer),
        (shape == Some(Shape::TYPED_BUFFER), Trait::TypedBuffer),
        (shape.is_some_and(Shape::is_texture), Trait::Texture),
        (shape.is_some() && matches!(ty, Type::Array(_)), Trait::ResourceArray),
    ]
}

pub(super) fn of_access(access: Access, roles: &[(Role, u8)]) -> [(bool, Trait); 6] {
    let takes = |wanted| roles.iter().any(|&(role, _)| role == wanted);
    [
        (access == Access::Measure, Trait::Measure),
        (access == Access::Sample, Trait::Sample),
        (matches!(access, Access::Gather(_)), Trait::Gather),
        (matches!(access, Access::Increment | Access::Decrement), Trait::Counter),
        (takes(Role::Reference), Trait::Compare),
        (takes(Role::Offset), Trait::TexelOffset),
    ]
}

/// Whether `expr` changes the resource that it uses, if it uses one.
pub(super) fn stores(expr: &Expr, is_written: bool) -> Option<bool> {
    match &expr.kind {
        ExprKind::Access(access, ..) => Some(access.writes()),
        ExprKind::Index(base, _) => base.ty.resource().map(|_| is_written),
        _ => None,
    }
}
