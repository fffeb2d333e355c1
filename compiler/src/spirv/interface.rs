//! The entry point: its stage, and the variables of its inputs and outputs.

use hlslsmith_ir::{Kind, Mask, Module, Register, Slot, Stage, Varying};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};

use super::values::{Part, RegisterFile};
use super::writer::{Scalar, Type, Writer};

/// An input or output. A built-in's type may be wider or narrower than its register.
struct Port {
    variable: Word,
    ty: Type,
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
        let mut ports = |varyings: &[Varying], class| -> Vec<Port> {
            varyings.iter().map(|varying| Port::declare(writer, module, varying, class)).collect()
        };
        let inputs = ports(&module.inputs, StorageClass::Input);
        let outputs = ports(&module.outputs, StorageClass::Output);
        for input in &inputs {
            file.set(input.register, &writer.load(input.ty, input.variable).parts()[..input.shared.into()]);
        }

        let main = writer.id();
        let (model, mode) = match module.stage {
            Stage::Pixel => (ExecutionModel::Fragment, Some((ExecutionMode::OriginUpperLeft, &[][..]))),
            Stage::Vertex => (ExecutionModel::Vertex, None),
            Stage::Compute { ref threads } => {
                (ExecutionModel::GLCompute, Some((ExecutionMode::LocalSize, &threads[..])))
            }
        };
        let mut operands = vec![model.into(), Operand::IdRef(main), "main".into()];
        operands.extend(inputs.iter().chain(&outputs).map(|port| Operand::IdRef(port.variable)));
        writer.module.entry_points.push(Instruction::new(Op::EntryPoint, None, None, operands));
        if let Some((mode, arguments)) = mode {
            let mut operands = vec![Operand::IdRef(main), mode.into()];
            operands.extend(arguments.iter().copied().map(Operand::LiteralBit32));
            writer.module.execution_modes.push(Instruction::new(Op::ExecutionMode, None, None, operands));
        }
        Self { main, outputs }
    }

    pub(super) fn store_outputs(&self, writer: &mut Writer, file: &RegisterFile) {
        for output in &self.outputs {
            let mut parts = file.read(writer, &output.register.into(), Mask::first(output.shared));
            parts.resize(output.ty.width.into(), Part::Unset);
            let value = writer.gather(&parts, output.ty.scalar);
            writer.store(output.variable, value);
        }
    }
}

impl Port {
    fn declare(writer: &mut Writer, module: &Module, varying: &Varying, class: StorageClass) -> Self {
        let width = module.width(varying.register);
        let is_pixel_input = module.stage == Stage::Pixel && class == StorageClass::Input;
        let built_in =
            |name: BuiltIn, scalar: Scalar, width| (Decoration::BuiltIn, name.into(), scalar.vector(width));
        let (decoration, argument, ty) = match varying.slot {
            Slot::Position if is_pixel_input => built_in(BuiltIn::FragCoord, Scalar::Float, 4),
            Slot::Position => built_in(BuiltIn::Position, Scalar::Float, 4),
            Slot::VertexId => built_in(BuiltIn::VertexIndex, Scalar::Uint, 1),
            Slot::DispatchThreadId => built_in(BuiltIn::GlobalInvocationId, Scalar::Uint, 3),
            Slot::GroupThreadId => built_in(BuiltIn::LocalInvocationId, Scalar::Uint, 3),
            Slot::GroupId => built_in(BuiltIn::WorkgroupId, Scalar::Uint, 3),
            Slot::GroupIndex => built_in(BuiltIn::LocalInvocationIndex, Scalar::Uint, 1),
            Slot::Target(location) | Slot::User(location) => {
                (Decoration::Location, Operand::LiteralBit32(location), scalar(varying.kind).vector(width))
            }
        };
        let pointee = writer.type_id(ty);
        let variable = writer.variable(class, pointee);
        writer.decorate(variable, decoration, Some(argument));
        // Integers cannot be interpolated.
        if is_pixel_input && ty.scalar != Scalar::Float {
            writer.decorate(variable, Decoration::Flat, None);
        }
        Self { variable, ty, register: varying.register, shared: width.min(ty.width) }
    }
}

fn scalar(kind: Kind) -> Scalar {
    match kind {
        Kind::Uint => Scalar::Uint,
        Kind::Int => Scalar::Int,
        Kind::Float => Scalar::Float,
    }
}
