//! Appends instructions to an rspirv module with one function, and shares its types and constants.
//!
//! rspirv's own builder searches all declarations for each type that it is asked for, which is quadratic.

use std::sync::LazyLock;

use hlslsmith_machine::{Kind, Width};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::grammar;
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, FunctionControl, GlslStd450Op, MemoryModel, Op, StorageClass,
    Word,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Bool,
    /// Serves signed operations too: in SPIR-V the opcode gives the signedness.
    Uint,
    /// Only for inputs, outputs, images and the operands of a few signed operations.
    Int,
    Float,
    Uint16,
    Int16,
    Half,
    Uint64,
    Int64,
    Double,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Type {
    pub(super) scalar: Scalar,
    pub(super) width: u8,
}

impl From<Kind> for Scalar {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Uint => Self::Uint,
            Kind::Int => Self::Int,
            Kind::Float => Self::Float,
        }
    }
}

impl Scalar {
    /// By width, and then by kind.
    const NUMBERS: [[Self; 3]; 3] = [
        [Self::Uint16, Self::Int16, Self::Half],
        [Self::Uint, Self::Int, Self::Float],
        [Self::Uint64, Self::Int64, Self::Double],
    ];

    /// The number of this kind that has so many bits.
    pub(super) fn at(self, bits: Width) -> Self {
        if self == Self::Bool { self } else { Self::NUMBERS[bits as usize][(self as usize - 1) % 3] }
    }

    pub(super) fn bits(self) -> Width {
        match self {
            Self::Uint16 | Self::Int16 | Self::Half => Width::Bits16,
            Self::Uint64 | Self::Int64 | Self::Double => Width::Bits64,
            _ => Width::Bits32,
        }
    }

    pub(super) fn vector(self, width: u8) -> Type {
        Type { scalar: self, width }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub(super) id: Word,
    pub(super) ty: Type,
}

pub(super) fn ids(ids: impl IntoIterator<Item = Word>) -> Vec<Operand> {
    ids.into_iter().map(Operand::IdRef).collect()
}

pub(super) struct Writer {
    pub(super) module: dr::Module,
    /// The last is the current one.
    pub(super) blocks: Vec<dr::Block>,
    /// The function's variables, which must open its first block.
    locals: Vec<Instruction>,
    shared: FxHashMap<(Op, Option<Word>, Vec<Operand>), Word>,
    /// The ids of scalar and vector types, by scalar and width: nearly every instruction asks for one.
    types: [[Option<Word>; 4]; 10],
    glsl: Option<Word>,
    bound: Word,
    /// Raised by instructions that SPIR-V 1.0 lacks.
    pub(super) minor_version: u8,
    /// naga takes an operation's sign from the type of its operands, and refuses some instructions.
    pub(super) suits_naga: bool,
}

/// `Instruction::new` searches the whole grammar each time.
fn instruction(
    op: Op,
    result_type: Option<Word>,
    result_id: Option<Word>,
    operands: Vec<Operand>,
) -> Instruction {
    static CLASSES: LazyLock<FxHashMap<Op, &grammar::Instruction>> =
        LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|class| (class.opcode, class)).collect());
    Instruction { class: CLASSES[&op], result_type, result_id, operands }
}

impl Writer {
    /// A writer that is in the function's first block.
    pub(super) fn new() -> Self {
        let mut writer = Self {
            module: dr::Module::new(),
            blocks: Vec::new(),
            locals: Vec::new(),
            shared: FxHashMap::default(),
            types: Default::default(),
            glsl: None,
            bound: 1,
            suits_naga: false,
            minor_version: 0,
        };
        writer.require(Capability::Shader, None);
        let entry = writer.id();
        writer.begin_block(entry);
        writer
    }

    pub(super) fn id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    pub(super) fn require(&mut self, capability: Capability, extension: Option<&str>) {
        let declaration = instruction(Op::Capability, None, None, vec![capability.into()]);
        if !self.module.capabilities.contains(&declaration) {
            self.module.capabilities.push(declaration);
            let declare = |name: &str| instruction(Op::Extension, None, None, vec![name.into()]);
            self.module.extensions.extend(extension.map(declare));
        }
    }

    /// Declares a type, constant or global variable that is distinct from all others.
    pub(super) fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.module.types_global_values.push(instruction(op, ty, Some(id), operands));
        id
    }

    /// Declares a type or constant, unless there is an equal one.
    pub(super) fn share(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, key.2.clone());
        self.shared.insert(key, id);
        id
    }

    pub(super) fn type_id(&mut self, ty: Type) -> Word {
        let (row, column) = (ty.scalar as usize, usize::from(ty.width) - 1);
        if let Some(id) = self.types[row][column] {
            return id;
        }
        let bits = ty.scalar.bits().bits();
        let (op, operands) = match ty.scalar {
            _ if ty.width > 1 => {
                let component = self.type_id(ty.scalar.vector(1));
                (Op::TypeVector, vec![Operand::IdRef(component), u32::from(ty.width).into()])
            }
            Scalar::Bool => (Op::TypeBool, Vec::new()),
            Scalar::Uint | Scalar::Uint16 | Scalar::Uint64 => (Op::TypeInt, vec![bits.into(), 0u32.into()]),
            Scalar::Int | Scalar::Int16 | Scalar::Int64 => (Op::TypeInt, vec![bits.into(), 1u32.into()]),
            Scalar::Float | Scalar::Half | Scalar::Double => (Op::TypeFloat, vec![bits.into()]),
        };
        match ty.scalar {
            Scalar::Uint16 | Scalar::Int16 => self.require(Capability::Int16, None),
            Scalar::Uint64 | Scalar::Int64 => self.require(Capability::Int64, None),
            Scalar::Half => self.require(Capability::Float16, None),
            Scalar::Double => self.require(Capability::Float64, None),
            _ => {}
        }
        let id = self.declare(op, None, operands);
        self.types[row][column] = Some(id);
        id
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.share(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    /// A constant with as many of these bits as it has. A boolean is true if any is set.
    pub(super) fn constant<T: Copy + Into<u64>>(&mut self, scalar: Scalar, numbers: &[T]) -> Value {
        let (ty, bits) = (scalar.vector(numbers.len() as u8), numbers[0].into() & scalar.bits().ones());
        let (op, operands) = match scalar {
            _ if ty.width > 1 => {
                (Op::ConstantComposite, ids(numbers.iter().map(|&it| self.constant(scalar, &[it]).id)))
            }
            Scalar::Bool => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new()),
            Scalar::Uint64 | Scalar::Int64 | Scalar::Double => {
                (Op::Constant, vec![Operand::LiteralBit64(bits)])
            }
            Scalar::Int16 => (Op::Constant, vec![(Width::Bits16.signed(bits) as u32).into()]),
            _ => (Op::Constant, vec![(bits as u32).into()]),
        };
        let type_id = self.type_id(ty);
        Value { id: self.share(op, Some(type_id), operands), ty }
    }

    pub(super) fn splat(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(ty.scalar, &[bits; 4][..ty.width.into()])
    }

    pub(super) fn uint(&mut self, word: u32) -> Value {
        self.constant(Scalar::Uint, &[word])
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Value {
        let type_id = self.type_id(ty);
        Value { id: self.share(Op::Undef, Some(type_id), Vec::new()), ty }
    }

    pub(super) fn variable(&mut self, class: StorageClass, pointee: Word) -> Word {
        let pointer = self.pointer_type(class, pointee);
        if class != StorageClass::Function {
            return self.declare(Op::Variable, Some(pointer), vec![class.into()]);
        }
        let id = self.id();
        self.locals.push(instruction(Op::Variable, Some(pointer), Some(id), vec![class.into()]));
        id
    }

    pub(super) fn decorate(&mut self, target: Word, decoration: Decoration, argument: Option<Operand>) {
        let operands = [Operand::IdRef(target), decoration.into()].into_iter().chain(argument).collect();
        self.module.annotations.push(instruction(Op::Decorate, None, None, operands));
    }

    pub(super) fn name(&mut self, target: Word, name: &str) {
        self.module.debug_names.push(instruction(
            Op::Name,
            None,
            None,
            vec![Operand::IdRef(target), name.into()],
        ));
    }

    /// A variable for a block with one member. `BufferBlock` is SPIR-V 1.0's way to say storage buffer.
    pub(super) fn block(&mut self, member: Word, kind: Decoration, is_writable: bool) -> Word {
        let block = self.declare(Op::TypeStruct, None, ids([member]));
        let mut decorate = |decoration: &[Operand]| {
            let operands = [&[Operand::IdRef(block), 0u32.into()], decoration].concat();
            self.module.annotations.push(instruction(Op::MemberDecorate, None, None, operands));
        };
        decorate(&[Decoration::Offset.into(), 0u32.into()]);
        if !is_writable {
            decorate(&[Decoration::NonWritable.into()]);
        }
        self.decorate(block, kind, None);
        self.variable(StorageClass::Uniform, block)
    }

    pub(super) fn begin_block(&mut self, label: Word) {
        let label = Some(instruction(Op::Label, None, Some(label), Vec::new()));
        self.blocks.push(dr::Block { label, instructions: Vec::new() });
    }

    pub(super) fn current_label(&self) -> Word {
        self.blocks.last().and_then(dr::Block::label_id).expect("there is always a labelled block")
    }

    /// Whether the current block still lacks its terminator.
    pub(super) fn is_open(&self) -> bool {
        let last = self.blocks.last().and_then(|block| block.instructions.last());
        !last.is_some_and(|last| grammar::reflect::is_block_terminator(last.class.opcode))
    }

    fn push(&mut self, instruction: Instruction) {
        self.blocks.last_mut().expect("there is always a block").instructions.push(instruction);
    }

    /// Appends an instruction with no result.
    pub(super) fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(instruction(op, None, None, operands));
    }

    /// Appends an instruction whose result may have any type.
    pub(super) fn result(&mut self, op: Op, type_id: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.push(instruction(op, Some(type_id), Some(id), operands));
        id
    }

    pub(super) fn value(&mut self, op: Op, ty: Type, operands: Vec<Operand>) -> Value {
        let type_id = self.type_id(ty);
        Value { id: self.result(op, type_id, operands), ty }
    }

    /// An operation whose result has the type of its last operand.
    pub(super) fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        self.value(op, args[args.len() - 1].ty, ids(args.iter().map(|arg| arg.id)))
    }

    /// An operation whose result is as wide as its operands.
    pub(super) fn apply_as(&mut self, op: Op, result: Scalar, args: &[Value]) -> Value {
        self.value(op, result.vector(args[0].ty.width), ids(args.iter().map(|arg| arg.id)))
    }

    /// A function of GLSL.std.450 whose result has the type of its operands.
    pub(super) fn extended(&mut self, function: GlslStd450Op, args: &[Value]) -> Value {
        let set = self.glsl.unwrap_or_else(|| self.id());
        self.glsl = Some(set);
        let mut operands = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(function as u32)];
        operands.extend(args.iter().map(|arg| Operand::IdRef(arg.id)));
        self.value(Op::ExtInst, args[0].ty, operands)
    }

    pub(super) fn load(&mut self, ty: Type, pointer: Word) -> Value {
        self.value(Op::Load, ty, ids([pointer]))
    }

    pub(super) fn store(&mut self, pointer: Word, value: Value) {
        self.effect(Op::Store, ids([pointer, value.id]));
    }

    /// A pointer to the part of a variable that `indices` select.
    pub(super) fn access(&mut self, class: StorageClass, ty: Type, path: SmallVec<[Word; 4]>) -> Word {
        let pointee = self.type_id(ty);
        let pointer = self.pointer_type(class, pointee);
        self.result(Op::AccessChain, pointer, ids(path))
    }

    /// Wraps the blocks in a function whose id is `main`.
    pub(super) fn finish(mut self, main: Word) -> dr::Module {
        let void = self.share(Op::TypeVoid, None, Vec::new());
        let signature = self.share(Op::TypeFunction, None, ids([void]));
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        self.blocks[0].instructions.splice(..0, self.locals);

        let mut module = self.module;
        module.functions.push(dr::Function {
            def: Some(instruction(Op::Function, Some(void), Some(main), operands)),
            end: Some(instruction(Op::FunctionEnd, None, None, Vec::new())),
            parameters: Vec::new(),
            blocks: self.blocks,
        });
        let import = |id| instruction(Op::ExtInstImport, None, Some(id), vec!["GLSL.std.450".into()]);
        module.ext_inst_imports.extend(self.glsl.map(import));
        let model = vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()];
        module.memory_model = Some(instruction(Op::MemoryModel, None, None, model));
        module.header.insert(dr::ModuleHeader::new(self.bound)).set_version(1, self.minor_version);
        module
    }
}
