//! The entry point: its stage, and the variables of its inputs and outputs.

use hlslsmith_ir::{self as ir, Mask, Module, Register};
use hlslsmith_machine::{Interpolation, Slot, Stage};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use smallvec::smallvec;

use super::values::{Part, Parts, RegisterFile};
use super::writer::{Scalar, Type, Writer, ids};

/// An input or output. A built-in's type may be wider or narrower than its register.
struct Port {
    variable: Word,
    ty: Type,
    /// If the variable is an array of scalars, the element with the first component.
    start: Option<u32>,
    register: Register,
    /// How many components the variable and the register both have.
    shared: u8,
}

pub(super) struct Interface {
    /// The id of the entry point's function.
    pub(super) main: Word,
    outputs: Vec<Port>,
}

impl Interface {
    /// Declares the entry point, and loads the inputs into their registers.
    pub(super) fn declare(writer: &mut Writer, module: &Module, file: &mut RegisterFile) -> Self {
        let inputs = declare_ports(writer, module, &module.inputs, StorageClass::Input);
        let outputs = declare_ports(writer, module, &module.outputs, StorageClass::Output);
        for input in &inputs {
            let pointers = input.pointers(writer, StorageClass::Input).into_iter();
            let parts: Parts = pointers.flat_map(|pointer| writer.load(input.ty, pointer).parts()).collect();
            file.set(input.register, &parts[..input.shared.into()]);
        }

        let main = writer.id();
        let (model, mode) = match module.stage {
            Stage::Pixel => (ExecutionModel::Fragment, Some((ExecutionMode::OriginUpperLeft, &[][..]))),
            Stage::Vertex => (ExecutionModel::Vertex, None),
            Stage::Compute { ref threads } => {
                (ExecutionModel::GLCompute, Some((ExecutionMode::LocalSize, &threads[..])))
            }
        };
        let mut variables: Vec<Word> = inputs.iter().chain(&outputs).map(|port| port.variable).collect();
        variables.sort_unstable();
        variables.dedup();
        let mut operands = vec![model.into(), Operand::IdRef(main), module.functions[0].name.as_str().into()];
        operands.extend(ids(variables));
        writer.module.entry_points.push(Instruction::new(Op::EntryPoint, None, None, operands));
        let writes = |slot| module.outputs.iter().any(|port| port.varying.slot == slot);
        let switches = [
            (module.linkage.tests_early, ExecutionMode::EarlyFragmentTests),
            (writes(Slot::Depth), ExecutionMode::DepthReplacing),
            (writes(Slot::StencilReference), ExecutionMode::StencilRefReplacingEXT),
        ];
        let switches = switches.into_iter().filter_map(|(is_on, mode)| is_on.then_some((mode, &[][..])));
        for (mode, arguments) in mode.into_iter().chain(switches) {
            let mut operands = vec![Operand::IdRef(main), mode.into()];
            operands.extend(arguments.iter().copied().map(Operand::LiteralBit32));
            writer.module.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
        }
        Self { main, outputs }
    }

    pub(super) fn store_outputs(&self, writer: &mut Writer, file: &RegisterFile) {
        for output in &self.outputs {
            let mut parts = file.read(writer, &output.register.into(), Mask::first(output.shared));
            parts.resize(output.ty.width.max(output.shared).into(), Part::Unset);
            let pointers = output.pointers(writer, StorageClass::Output);
            for (pointer, parts) in pointers.into_iter().zip(parts.chunks(output.ty.width.into())) {
                let value = writer.gather(parts, output.ty.scalar);
                writer.store(pointer, value);
            }
        }
    }
}

impl Port {
    /// To the variable, or to each of its elements that this port has.
    fn pointers(&self, writer: &mut Writer, class: StorageClass) -> Vec<Word> {
        let Some(start) = self.start else { return vec![self.variable] };
        let element = |index| {
            let index = writer.uint(index).id;
            writer.access(class, self.ty, smallvec![self.variable, index])
        };
        (start..start + u32::from(self.shared)).map(element).collect()
    }
}

fn declare_ports(writer: &mut Writer, module: &Module, ports: &[ir::Port], class: StorageClass) -> Vec<Port> {
    let is_pixel_input = module.stage == Stage::Pixel && class == StorageClass::Input;
    let mut arrays = Vec::<(Operand, Word)>::new();
    let declare = |ir::Port { varying, register }: &ir::Port| {
        let (decoration, argument, ty) = match varying.slot {
            Slot::Target(location) | Slot::User(location) => {
                (Decoration::Location, location.into(), Scalar::from(varying.kind).vector(varying.width))
            }
            slot => {
                let (name, ty) = built_in(writer, slot, is_pixel_input);
                (Decoration::BuiltIn, Operand::from(name), ty)
            }
        };
        let span = span(ports, varying.slot);
        let shared = if span.is_some() { varying.width } else { varying.width.min(ty.width) };
        let port =
            |variable| Port { variable, ty, start: span.map(|span| span.0), register: *register, shared };
        if let Some((_, variable)) = arrays.iter().find(|array| array.0 == argument) {
            return port(*variable);
        }
        let mut pointee = writer.type_id(ty);
        if let Some((_, length)) = span {
            let length = writer.uint(length).id;
            pointee = writer.share(Op::TypeArray, None, ids([pointee, length]));
        }
        let variable = writer.variable(class, pointee);
        arrays.extend(span.map(|_| (argument.clone(), variable)));
        writer.decorate(variable, decoration, Some(argument));
        let interpolation = match (ty.scalar, varying.slot, varying.interpolation) {
            (Scalar::Uint | Scalar::Int, ..) | (_, Slot::User(_), Interpolation::Flat) => {
                Some(Decoration::Flat)
            }
            (_, Slot::User(_), Interpolation::NoPerspective) => Some(Decoration::NoPerspective),
            _ => None,
        };
        interpolation
            .into_iter()
            .filter(|_| is_pixel_input)
            .for_each(|it| writer.decorate(variable, it, None));
        port(variable)
    };
    ports.iter().map(declare).collect()
}

/// For a slot whose built-in is an array: where it starts in that, and the array's length.
fn span(ports: &[ir::Port], slot: Slot) -> Option<(u32, u32)> {
    let width = |slot| {
        ports.iter().find(|port| port.varying.slot == slot).map_or(0, |port| port.varying.width.into())
    };
    let (kind, index): (fn(u32) -> Slot, u32) = match slot {
        Slot::Coverage => return Some((0, 1)),
        Slot::ClipDistance(index) => (Slot::ClipDistance, index),
        Slot::CullDistance(index) => (Slot::CullDistance, index),
        _ => return None,
    };
    let before = |end| (0..end).map(|index| width(kind(index))).sum();
    Some((before(index), before(2)))
}

/// With its type, or that of its elements.
fn built_in(writer: &mut Writer, slot: Slot, is_pixel_input: bool) -> (BuiltIn, Type) {
    use Scalar::{Bool, Float, Uint};
    let needs: &[(Capability, Option<&str>)] = match (slot, is_pixel_input) {
        (Slot::ClipDistance(_), _) => &[(Capability::ClipDistance, None)],
        (Slot::CullDistance(_), _) => &[(Capability::CullDistance, None)],
        (Slot::StencilReference, _) => {
            &[(Capability::StencilExportEXT, Some("SPV_EXT_shader_stencil_export"))]
        }
        (Slot::PrimitiveId | Slot::TargetIndex, true) => &[(Capability::Geometry, None)],
        (Slot::ViewportIndex, true) => &[(Capability::MultiViewport, None)],
        (Slot::TargetIndex | Slot::ViewportIndex, false) => {
            &[(Capability::ShaderViewportIndexLayerEXT, Some("SPV_EXT_shader_viewport_index_layer"))]
        }
        _ => &[],
    };
    needs.iter().for_each(|&(capability, extension)| writer.require(capability, extension));
    let (name, scalar, width) = match slot {
        Slot::Position if is_pixel_input => (BuiltIn::FragCoord, Float, 4),
        Slot::Position => (BuiltIn::Position, Float, 4),
        Slot::VertexId => (BuiltIn::VertexIndex, Uint, 1),
        Slot::InstanceId => (BuiltIn::InstanceIndex, Uint, 1),
        Slot::PrimitiveId => (BuiltIn::PrimitiveId, Uint, 1),
        Slot::FrontFace => (BuiltIn::FrontFacing, Bool, 1),
        Slot::Coverage => (BuiltIn::SampleMask, Uint, 1),
        Slot::Depth => (BuiltIn::FragDepth, Float, 1),
        Slot::StencilReference => (BuiltIn::FragStencilRefEXT, Uint, 1),
        Slot::ClipDistance(_) => (BuiltIn::ClipDistance, Float, 1),
        Slot::CullDistance(_) => (BuiltIn::CullDistance, Float, 1),
        Slot::TargetIndex => (BuiltIn::Layer, Uint, 1),
        Slot::ViewportIndex => (BuiltIn::ViewportIndex, Uint, 1),
        Slot::DispatchThreadId => (BuiltIn::GlobalInvocationId, Uint, 3),
        Slot::GroupThreadId => (BuiltIn::LocalInvocationId, Uint, 3),
        Slot::GroupId => (BuiltIn::WorkgroupId, Uint, 3),
        Slot::GroupCount => (BuiltIn::NumWorkgroups, Uint, 3),
        Slot::GroupIndex => (BuiltIn::LocalInvocationIndex, Uint, 1),
        Slot::Target(_) | Slot::User(_) => unreachable!("these have locations"),
    };
    (name, scalar.vector(width))
}
