//! What a shader shares with its surroundings: the entry point, inputs, outputs and resources.

use hlslsmith_ir::{self as ir, Memory, Register, Slot, Stage, Varying};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
use smallvec::smallvec;

use super::builder::{Scalar, Scalars, components};
use super::memory::{Base, Leaf, Pointer};
use super::{Translator, Value};
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction, enumerant, string};
use crate::spirv::module::Module;
use crate::spirv::types::{Kind, Type};

/// Direct3D's limit on a constant buffer.
const MAX_CONSTANT_ROWS: u64 = 4096;

/// A module with no code yet, and the function to run.
pub(super) fn entry_point(module: &Module) -> Result<(ir::Module, Id)> {
    let main = module.entry_points.iter().find(|entry| string(&entry.operands[2..]) == "main");
    let Some(entry) = main.or(module.entry_points.first()) else {
        unsupported!("a module with no entry point")
    };
    let function = entry.operands[1];
    let stage = match enumerant(entry.operands[0], ExecutionModel::from_u32, "execution model")? {
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::GLCompute => Stage::Compute { threads: threads(module, function)? },
        model => unsupported!("{model:?} shaders"),
    };
    for mode in module.execution_modes.iter().filter(|mode| mode.operands[0] == function) {
        if let Some(name @ (ExecutionMode::DenormPreserve | ExecutionMode::RoundingModeRTZ)) =
            ExecutionMode::from_u32(mode.operands[1])
            && mode.operands[2..] == [32]
        {
            unsupported!("the execution mode {name:?}");
        }
    }
    let early = [function, ExecutionMode::EarlyFragmentTests as u32];
    let tests_early = module.execution_modes.iter().any(|mode| mode.operands == early);
    let linkage =
        ir::Linkage { entry: Some(string(&entry.operands[2..])), tests_early, ..Default::default() };
    Ok((ir::Module { linkage, starts_as_poison: true, ..ir::Module::new(stage) }, function))
}

/// The size of a group. A constant decorated as that overrides the execution mode.
fn threads(module: &Module, function: Id) -> Result<[u32; 3]> {
    let constants = |ids: &[Id]| ids.iter().map(|&id| module.constant(id)).collect::<Option<Vec<u32>>>();
    let builtin = module.globals.iter().find(|global| {
        let builtin = module.decoration(global.result, None, Decoration::BuiltIn);
        global.op != Op::Variable && builtin == Some(BuiltIn::WorkgroupSize as u32)
    });
    let mut modes = module.execution_modes.iter().filter(|mode| mode.operands[0] == function);
    let sizes = match builtin {
        Some(constant) => constants(constant.operands),
        None => modes.find_map(|mode| match ExecutionMode::from_u32(mode.operands[1])? {
            ExecutionMode::LocalSize => Some(mode.operands[2..].to_vec()),
            ExecutionMode::LocalSizeId => constants(&mode.operands[2..]),
            _ => None,
        }),
    };
    match sizes.as_deref() {
        Some(&[x @ 1..=1024, y @ 1..=1024, z @ 1..=1024]) => Ok([x, y, z]),
        _ => unsupported!("a compute shader without a plain group size"),
    }
}

/// A scalar or vector of an input or output variable, and where its decorations are.
#[derive(Clone, Copy)]
struct Port {
    ty: Id,
    target: Id,
    member: Option<u32>,
    location: Option<u32>,
}

impl Translator<'_> {
    /// Sets up a variable that the shader writes. The others wait for [`Self::bind`].
    pub(super) fn variable(&mut self, variable: Instruction) -> Result {
        let (class, pointee) = self.variable_type(variable)?;
        if !matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Output) {
            return Ok(());
        }
        let first_leaf = self.leaves.len();
        let pointer = self.allocate(pointee, variable.operands.get(1).copied())?;
        if class == StorageClass::Output {
            for (port, leaf) in self.ports(variable.result, pointee)?.into_iter().zip(first_leaf..) {
                self.output(port, leaf)?;
            }
        }
        self.define(variable.result, Value::Pointer(pointer))
    }

    /// Connects an input or a resource.
    pub(super) fn bind(&mut self, variable: Instruction) -> Result<Pointer> {
        let (class, pointee) = self.variable_type(variable)?;
        let is_block = |decoration| self.module.decoration(pointee, None, decoration).is_some();
        let base = match (class, self.module.types.get(pointee)?) {
            (StorageClass::Input, _) => self.inputs(variable.result, pointee)?,
            (StorageClass::UniformConstant, Type::TexelBuffer { width }) => self.buffer(width)?,
            (StorageClass::Uniform, Type::Struct { .. }) if is_block(Decoration::BufferBlock) => {
                self.buffer(self.widest_row(pointee)?)?
            }
            (StorageClass::StorageBuffer, Type::Struct { .. }) => self.buffer(self.widest_row(pointee)?)?,
            (StorageClass::Uniform | StorageClass::PushConstant, _) if is_block(Decoration::Block) => {
                self.constants(pointee)?
            }
            _ => unsupported!("this kind of {class:?} variable"),
        };
        let [binding, set] = [Decoration::Binding, Decoration::DescriptorSet]
            .map(|it| self.module.decoration(variable.result, None, it));
        let is_read_only =
            |target, member| self.module.decoration(target, member, Decoration::NonWritable).is_some();
        self.is_buffer_read_only |= matches!(base, Base::Word(Memory::Buffer, _))
            && (is_read_only(variable.result, None) || is_read_only(pointee, Some(0)));
        let linkage = &mut self.builder.module.linkage;
        match base {
            Base::Word(Memory::Constants, _) => linkage.constants_descriptor = binding.zip(set),
            Base::Word(Memory::Buffer, _) => linkage.buffer_descriptor = binding.zip(set),
            _ => {}
        }
        Ok(Pointer::new(pointee, base))
    }

    fn variable_type(&self, variable: Instruction) -> Result<(StorageClass, Id)> {
        match self.module.types.get(variable.ty)? {
            Type::Pointer { class, pointee } if variable.op == Op::Variable => Ok((class, pointee)),
            _ => unsupported!("{variable} as a variable"),
        }
    }

    fn constants(&mut self, block: Id) -> Result<Base> {
        let rows = self.extent(block)?.div_ceil(4).max(1);
        if self.builder.module.constant_rows != 0 || rows > MAX_CONSTANT_ROWS {
            unsupported!("a second uniform block, or one of more than {MAX_CONSTANT_ROWS} rows");
        }
        self.builder.module.constant_rows = rows as u32;
        Ok(Base::Word(Memory::Constants, 0))
    }

    /// How many words a type with explicit layout spans.
    fn extent(&self, ty: Id) -> Result<u64> {
        match self.module.types.get(ty)? {
            Type::Array { element, length: Some(length) } => {
                Ok(u64::from(length - 1) * u64::from(self.stride(ty)?) + self.extent(element)?)
            }
            Type::Struct { members } => members.iter().zip(0..).try_fold(0, |end, (&member, index)| {
                Ok(end.max(u64::from(self.offset(ty, index)?) + self.extent(member)?))
            }),
            _ => Ok(self.module.types.size(ty)?.scalars as u64),
        }
    }

    fn buffer(&mut self, width: u8) -> Result<Base> {
        if self.builder.module.buffer.replace(ir::Buffer { slot: 0, width }).is_some() {
            unsupported!("a second buffer");
        }
        Ok(Base::Word(Memory::Buffer, 0))
    }

    /// The widest row that makes every stride in `ty` a whole number of rows.
    fn widest_row(&self, ty: Id) -> Result<u8> {
        match self.module.types.get(ty)? {
            Type::Array { element, .. } => {
                let width = 1 << self.stride(ty)?.trailing_zeros().min(2);
                Ok(self.widest_row(element)?.min(width))
            }
            Type::Struct { members } => {
                members.iter().try_fold(4, |width, &member| Ok(self.widest_row(member)?.min(width)))
            }
            _ => Ok(4),
        }
    }

    /// One for each leaf of the variable.
    fn ports(&self, variable: Id, ty: Id) -> Result<Vec<Port>> {
        let location = |target, member| self.module.decoration(target, member, Decoration::Location);
        let mut next = location(variable, None);
        let ports = match self.module.types.get(ty)? {
            Type::Struct { members } => {
                let ports = members.iter().zip(0..).map(|(&member_type, index)| {
                    let location = location(ty, Some(index)).or(next);
                    next = location.and_then(|location| location.checked_add(1));
                    Port { ty: member_type, target: ty, member: Some(index), location }
                });
                ports.collect()
            }
            _ => vec![Port { ty, target: variable, member: None, location: next }],
        };
        for port in &ports {
            let component = self.module.decoration(port.target, port.member, Decoration::Component);
            if self.module.types.shape(port.ty).is_none() || component > Some(0) {
                unsupported!("an input or output that is an array, a nested struct or part of a location");
            }
        }
        Ok(ports)
    }

    fn builtin(&self, port: Port) -> Result<Option<BuiltIn>> {
        let word = self.module.decoration(port.target, port.member, Decoration::BuiltIn);
        word.map(|word| enumerant(word, BuiltIn::from_u32, "builtin")).transpose()
    }

    fn inputs(&mut self, variable: Id, ty: Id) -> Result<Base> {
        let base = Base::Leaf(self.leaves.len());
        for port in self.ports(variable, ty)? {
            let scalars = self.input(port)?;
            self.leaves.push(Leaf::Input(scalars));
        }
        Ok(base)
    }

    fn input(&mut self, port: Port) -> Result<Scalars> {
        let width = self.module.types.size(port.ty)?.scalars;
        let is_float = self.module.types.shape(port.ty).is_some_and(|shape| shape.kind == Kind::Float);
        let slot = match (self.builtin(port)?, port.location, width) {
            (None, Some(location), _) => Slot::User(location),
            (Some(builtin), ..) if is_float != (builtin == BuiltIn::FragCoord) => {
                unsupported!("a {builtin:?} input of this type")
            }
            (Some(BuiltIn::FragCoord), _, 4) => Slot::Position,
            (Some(BuiltIn::VertexIndex | BuiltIn::VertexId), _, 1) => Slot::VertexId,
            (Some(BuiltIn::GlobalInvocationId), _, 3) => Slot::DispatchThreadId,
            (Some(BuiltIn::LocalInvocationId), _, 3) => Slot::GroupThreadId,
            (Some(BuiltIn::WorkgroupId), _, 3) => Slot::GroupId,
            (Some(BuiltIn::LocalInvocationIndex), _, 1) => Slot::GroupIndex,
            // There is one group, or one instance that starts at the first vertex.
            (Some(BuiltIn::NumWorkgroups), ..) => return Ok(smallvec![Scalar::Constant(1); width]),
            (Some(BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::InstanceIndex), ..) => {
                return Ok(smallvec![Scalar::Constant(0); width]);
            }
            (Some(builtin), ..) => unsupported!("this {builtin:?} input"),
            (None, None, _) => unsupported!("an input with no location"),
        };
        let register = self.builder.register(width);
        let varying = self.varying(port, slot, register)?;
        self.builder.module.inputs.push(varying);
        Ok(components(register, width).collect())
    }

    fn output(&mut self, port: Port, leaf: usize) -> Result {
        let slot = match (self.builtin(port)?, port.location, self.builder.module.stage) {
            (None, Some(location), Stage::Pixel)
                if self.module.decoration(port.target, port.member, Decoration::Index) > Some(0) =>
            {
                self.builder.module.linkage.second_sources.push(location);
                return Ok(());
            }
            (None, Some(location), Stage::Pixel) => Slot::Target(location),
            (None, Some(location), _) => Slot::User(location),
            (Some(BuiltIn::Position), ..) => Slot::Position,
            // Nothing is drawn as points.
            (Some(BuiltIn::PointSize), ..) => return Ok(()),
            (Some(builtin), ..) => unsupported!("the {builtin:?} output"),
            (None, None, _) => unsupported!("an output with no location"),
        };
        let Leaf::Register(register) = self.leaves[leaf] else { unreachable!("ports are outside arrays") };
        let varying = self.varying(port, slot, register)?;
        self.builder.module.outputs.push(varying);
        Ok(())
    }

    fn varying(&self, port: Port, slot: Slot, register: Register) -> Result<Varying> {
        let kind = match self.module.types.get(self.module.types.component(port.ty)?)? {
            Type::Scalar { kind: Kind::Float, .. } => ir::Kind::Float,
            Type::Scalar { is_signed: true, .. } => ir::Kind::Int,
            _ => ir::Kind::Uint,
        };
        Ok(Varying { slot, semantic: String::new(), kind, register })
    }
}
