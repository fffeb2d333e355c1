//! The inputs and outputs of a module, and the slots that they stand for.

use hlslsmith_ir::Port;
use hlslsmith_machine::{Interface, Kind, Slot, Stage};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass, Word};
use serde::{Deserialize, Serialize};

use super::declarations::{Declarations, Global, kind, literal};
use crate::Linked;
use crate::gpu::{GpuError, unsupported};

/// A scalar or a vector that enters or leaves the code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wire {
    pub slot: Slot,
    /// The component of the slot at which it starts.
    pub component: u8,
    /// Zero for a system value.
    pub location: u32,
    pub kind: Kind,
    pub width: u8,
    /// Where it is in the module.
    pub(super) variable: Word,
    pub(super) path: Vec<u32>,
}

/// The inputs that a draw must supply, and the outputs.
pub(super) fn find(
    declarations: &Declarations<'_>,
    interface: &Interface,
    linked: Option<&Linked<'_>>,
) -> Result<(Vec<Wire>, Vec<Wire>), GpuError> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for global in declarations.globals() {
        let location = declarations.number(global.id, Decoration::Location);
        match (global.class, location) {
            (StorageClass::Input, Some(location)) if global.is_used => {
                let slot = |it| user(it, linked.map(|it| (&it.module.inputs[..], &it.inputs[..])));
                inputs.extend(located(declarations, &global, location, slot)?);
            }
            (StorageClass::Input, None) if global.is_used => {
                if let Some(it @ (BuiltIn::ClipDistance | BuiltIn::CullDistance)) =
                    built_in(declarations, global.id, None)
                {
                    return unsupported(format!("{it:?} as an input"));
                }
            }
            (StorageClass::Output, Some(location)) if interface.stage == Stage::Pixel => {
                outputs.extend(located(declarations, &global, location, Slot::Target)?)
            }
            (StorageClass::Output, Some(location)) => {
                let slot = |it| user(it, linked.map(|it| (&it.module.outputs[..], &it.outputs[..])));
                outputs.extend(located(declarations, &global, location, slot)?);
            }
            (StorageClass::Output, None) => outputs.extend(system(declarations, &global, interface)?),
            _ => {}
        }
    }
    // Breaking such a promise is undefined, and the machine does not check it.
    for mode in [ExecutionMode::DepthLess, ExecutionMode::DepthUnchanged, ExecutionMode::EarlyFragmentTests] {
        if declarations.mode(mode).is_some() && outputs.iter().any(|wire| wire.slot == Slot::Depth) {
            return unsupported(format!("an output of depth with {mode:?}"));
        }
    }
    Ok((inputs, outputs))
}

/// As the interpreter has it, given the module's ports and their slots.
fn user(location: u32, linked: Option<(&[Port], &[Slot])>) -> Slot {
    let mut ports = linked.into_iter().flat_map(|(ports, slots)| ports.iter().zip(slots));
    let own = Slot::User(location);
    ports.find(|(port, _)| port.varying.slot == own).map_or(own, |(_, slot)| *slot)
}

fn built_in(declarations: &Declarations<'_>, id: Word, member: Option<u32>) -> Option<BuiltIn> {
    match declarations.decoration(id, member, Decoration::BuiltIn)? {
        [Operand::BuiltIn(it)] => Some(*it),
        _ => None,
    }
}

fn located(
    declarations: &Declarations<'_>,
    global: &Global<'_>,
    first: u32,
    slot: impl Fn(u32) -> Slot,
) -> Result<Vec<Wire>, GpuError> {
    if declarations.number(global.id, Decoration::Component).is_some_and(|component| component > 0) {
        return unsupported("inputs or outputs that share a location");
    }
    let parts = parts(declarations, global.id, global.ty, Vec::new())?.into_iter().zip(first..);
    Ok(parts.map(|(wire, location)| Wire { slot: slot(location), location, ..wire }).collect())
}

/// A built-in output, or a block of them.
fn system(
    declarations: &Declarations<'_>,
    global: &Global<'_>,
    interface: &Interface,
) -> Result<Vec<Wire>, GpuError> {
    let mut wires = Vec::new();
    for wire in parts(declarations, global.id, global.ty, Vec::new())? {
        let of_member = || built_in(declarations, global.ty.result_id?, wire.path.first().copied());
        // All distances of one sort lie in one array.
        let distance = |sort: fn(u32) -> Slot| {
            let declared = (0..8).filter_map(|n| interface.outputs.iter().find(|it| it.slot == sort(n)));
            declared.flat_map(|it| (0..it.width).map(|k| (it.slot, k))).nth(*wire.path.last()? as usize)
        };
        let place = match built_in(declarations, global.id, None).or_else(of_member) {
            Some(BuiltIn::Position) => Some((Slot::Position, 0)),
            Some(BuiltIn::FragDepth) => Some((Slot::Depth, 0)),
            Some(BuiltIn::Layer) => Some((Slot::TargetIndex, 0)),
            Some(BuiltIn::ViewportIndex) => Some((Slot::ViewportIndex, 0)),
            Some(BuiltIn::ClipDistance) => distance(Slot::ClipDistance),
            Some(BuiltIn::CullDistance) => distance(Slot::CullDistance),
            Some(BuiltIn::PointSize) => None,
            Some(other) => return unsupported(format!("{other:?} as an output")),
            None => return unsupported("an output with no location"),
        };
        wires.extend(place.map(|(slot, component)| Wire { slot, component, ..wire }));
    }
    Ok(wires)
}

/// The scalars and vectors in a part of a variable, with no slots yet.
fn parts(
    declarations: &Declarations<'_>,
    variable: Word,
    ty: &Instruction,
    path: Vec<u32>,
) -> Result<Vec<Wire>, GpuError> {
    const MOST_PARTS: u32 = 128;
    let part = |index: usize| declarations.operand(ty, index);
    let count = ty.operands.get(1).and_then(literal);
    let members: Vec<_> = match (ty.class.opcode, declarations.length(ty)) {
        (Op::TypeStruct, _) => (0..ty.operands.len()).filter_map(part).collect(),
        (Op::TypeArray, Some(length @ ..=MOST_PARTS)) => (0..length).filter_map(|_| part(0)).collect(),
        (Op::TypeMatrix, _) => (0..count.unwrap_or(0)).filter_map(|_| part(0)).collect(),
        (op, _) => {
            let (scalar, width) = if op == Op::TypeVector { (part(0), count) } else { (Some(ty), Some(1)) };
            let (Some(kind), Some(width)) = (scalar.and_then(kind), width) else {
                return unsupported("an input or output that is not made of a few 32-bit numbers");
            };
            let (slot, width) = (Slot::Position, width as u8);
            return Ok(vec![Wire { slot, component: 0, location: 0, kind, width, variable, path }]);
        }
    };
    let within = |(ty, index)| parts(declarations, variable, ty, [&path[..], &[index]].concat());
    Ok(members.into_iter().zip(0u32..).map(within).collect::<Result<Vec<_>, _>>()?.concat())
}
