//! A module's instructions, sorted into declarations, functions and blocks.

use hlslsmith_machine::Width;
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::{AddressingModel, Capability, Decoration, GlslStd450Op, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Result;
use super::binary::{Binary, Id, Instruction, enumerant, string};
use super::bytes::Repacking;
use super::operations::Operation;
use super::types::Types;
use crate::flow::BlockIndex;

pub(super) struct Module<'a> {
    definitions: &'a FxHashMap<Id, Instruction<'a>>,
    names: &'a FxHashMap<Id, &'a [u32]>,
    repackings: &'a FxHashMap<Id, Repacking>,
    pub(super) generator: u32,
    /// Each decoration's first operand, or zero, by its target and the member of that which it is on.
    decorations: FxHashMap<(Id, Option<u32>, Decoration), u32>,
    pub(super) entry_points: Vec<Instruction<'a>>,
    pub(super) execution_modes: Vec<Instruction<'a>>,
    pub(super) types: Types<'a>,
    /// Constants and variables, in order.
    pub(super) globals: Vec<Instruction<'a>>,
    pub(super) functions: Vec<Function<'a>>,
}

pub(super) struct Function<'a> {
    pub(super) header: Instruction<'a>,
    pub(super) parameters: &'a [Instruction<'a>],
    pub(super) blocks: Vec<Block<'a>>,
}

pub(super) struct Block<'a> {
    pub(super) label: Instruction<'a>,
    pub(super) phis: &'a [Instruction<'a>],
    pub(super) body: &'a [Instruction<'a>],
    pub(super) header: Option<Header>,
    pub(super) terminator: Instruction<'a>,
    /// The terminator's labels in its own order, so a switch's default is the first. They may repeat.
    pub(super) targets: SmallVec<[BlockIndex; 2]>,
    /// The width of a switch's selector, and so of its literals.
    pub(super) selector: Width,
}

/// What a block's merge instruction declares.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) merge: BlockIndex,
    /// Only loops have one.
    pub(super) continue_target: Option<BlockIndex>,
}

impl<'a> Module<'a> {
    pub(super) fn new(binary: &'a Binary<'a>) -> Result<Self> {
        let mut module = Self {
            definitions: &binary.definitions,
            names: &binary.names,
            repackings: &binary.repackings,
            generator: binary.generator,
            decorations: FxHashMap::default(),
            entry_points: Vec::new(),
            execution_modes: Vec::new(),
            types: Types::default(),
            globals: Vec::new(),
            functions: Vec::new(),
        };
        let (declarations, functions) = split_while(&binary.code, |op| op != Op::Function);
        for &declaration in declarations {
            module.declare(declaration)?;
        }
        for code in functions.split_inclusive(|instruction| instruction.op == Op::FunctionEnd) {
            let function = Function::new(code, &|id| module.bits(id))?;
            module.functions.push(function);
        }
        Ok(module)
    }

    fn declare(&mut self, instruction: Instruction<'a>) -> Result {
        let operands = instruction.operands;
        match instruction.op {
            Op::Capability => {
                if enumerant(operands[0], Capability::from_u32, "capability")? == Capability::Kernel {
                    unsupported!("kernels");
                }
            }
            Op::MemoryModel if operands[0] != AddressingModel::Logical as u32 => {
                unsupported!("physical addresses")
            }
            Op::MemoryModel | Op::Extension | Op::DecorateString | Op::MemberDecorateString => {}
            Op::EntryPoint => self.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => self.execution_modes.push(instruction),
            Op::Decorate | Op::DecorateId => self.decorate(operands[0], None, &operands[1..])?,
            Op::MemberDecorate => self.decorate(operands[0], Some(operands[1]), &operands[2..])?,
            op if op.is_type() => {
                let length = operands.get(1).and_then(|&id| self.constant(id));
                let has = |decoration| self.decoration(instruction.result, None, decoration).is_some();
                let is_block = has(Decoration::Block) || has(Decoration::BufferBlock);
                self.types.declare(instruction, length, is_block)?;
            }
            op if op.is_constant() || op == Op::Variable || op == Op::Undef => self.globals.push(instruction),
            op => unsupported!("Op{op:?} outside a function"),
        }
        Ok(())
    }

    fn decorate(&mut self, target: Id, member: Option<u32>, words: &[u32]) -> Result {
        self.definition(target)?;
        let decoration = enumerant(words[0], Decoration::from_u32, "decoration")?;
        self.decorations.insert((target, member, decoration), words.get(1).copied().unwrap_or(0));
        Ok(())
    }

    /// The first operand of a decoration on `target` or on a member of it; zero if it takes none.
    pub(super) fn decoration(&self, target: Id, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, member, decoration)).copied()
    }

    /// Empty if it has none.
    pub(super) fn name(&self, id: Id) -> String {
        self.names.get(&id).map(|words| string(words)).unwrap_or_default()
    }

    pub(super) fn has_decoration(&self, decoration: Decoration) -> bool {
        self.decorations.keys().any(|key| key.2 == decoration)
    }

    pub(super) fn definition(&self, id: Id) -> Result<Instruction<'a>> {
        let Some(&definition) = self.definitions.get(&id) else { invalid!("%{id} is never defined") };
        Ok(definition)
    }

    /// Of the components of a value.
    pub(super) fn bits(&self, id: Id) -> Width {
        self.definitions.get(&id).map_or(Width::Bits32, |definition| self.types.bits(definition.ty))
    }

    /// The low word of a plain scalar constant. Nothing is specialised, so a specialisation constant has its default.
    pub(super) fn constant(&self, id: Id) -> Option<u32> {
        let definition = self.definitions.get(&id)?;
        match definition.op {
            Op::Constant | Op::SpecConstant => Some(definition.operands[0]),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    /// Where in [`Self::functions`] that one is.
    pub(super) fn function_index(&self, id: Id) -> Result<usize> {
        let position = self.definition(id)?.position;
        let found = self.functions.binary_search_by_key(&position, |function| function.header.position);
        let Ok(index) = found else { invalid!("%{id} is used as a function but is not one") };
        Ok(index)
    }

    /// The arithmetic that a core or extended instruction does, and the operands it does it on.
    pub(super) fn operation(&self, instruction: Instruction<'a>) -> Result<(Operation, &'a [Id])> {
        let Instruction { op, operands, .. } = instruction;
        if let Some(operation) =
            self.repackings.get(&instruction.result).and_then(|&op| Operation::repacking(op))
        {
            return Ok((operation, operands));
        }
        if let (Some(operation), [vectors @ .., _format]) = (Operation::packed(op), operands)
            && vectors.len() == 2
        {
            return Ok((operation, vectors));
        }
        if op != Op::ExtInst {
            let Some(operation) = Operation::core(op) else { unsupported!("Op{op:?}") };
            return Ok((operation, operands));
        }
        let op = self.extended(instruction)?;
        let Some(operation) = Operation::glsl(op) else { unsupported!("GLSL.std.450 {op:?}") };
        Ok((operation, &operands[2..]))
    }

    /// What an `OpExtInst` stands for.
    pub(super) fn extended(&self, instruction: Instruction) -> Result<GlslStd450Op> {
        let set = self.definition(instruction.operands[0])?;
        require!(set.op == Op::ExtInstImport, "{instruction} names no imported instruction set");
        let name = string(set.operands);
        if name != "GLSL.std.450" {
            unsupported!("the instruction set {name:?}");
        }
        enumerant(instruction.operands[1], GlslStd450Op::from_u32, "GLSL.std.450 instruction")
    }
}

impl<'a> Function<'a> {
    /// `bits` gives the width of a value.
    fn new(code: &'a [Instruction<'a>], bits: &dyn Fn(Id) -> Width) -> Result<Self> {
        let &[
            header @ Instruction { op: Op::Function, .. },
            ref inside @ ..,
            Instruction { op: Op::FunctionEnd, .. },
        ] = code
        else {
            invalid!("there is code that is not between OpFunction and OpFunctionEnd")
        };
        let (parameters, code) = split_while(inside, |op| op == Op::FunctionParameter);
        if code.is_empty() {
            unsupported!("a function without a body");
        }
        let blocks = code.split_inclusive(|instruction| is_block_terminator(instruction.op));
        let labels = blocks.clone().enumerate().map(|(index, block)| (block[0].result, index)).collect();
        let blocks = blocks.map(|code| Block::new(code, &labels, bits)).collect::<Result<_>>()?;
        Ok(Self { header, parameters, blocks })
    }

    /// The block that holds `position`, or the last one before it.
    pub(super) fn block_at(&self, position: usize) -> Option<BlockIndex> {
        self.blocks.partition_point(|block| block.label.position <= position).checked_sub(1)
    }

    /// The id of a block, for messages.
    pub(super) fn label(&self, block: BlockIndex) -> Id {
        self.blocks[block].label.result
    }
}

impl<'a> Block<'a> {
    fn new(
        code: &'a [Instruction<'a>],
        labels: &FxHashMap<Id, BlockIndex>,
        bits: &dyn Fn(Id) -> Width,
    ) -> Result<Self> {
        let [label, ref inside @ .., terminator] = *code else { invalid!("{} is not in a block", code[0]) };
        require!(label.op == Op::Label, "{label} is not in a block");
        let is_one_block = is_block_terminator(terminator.op) && inside.iter().all(|it| it.op != Op::Label);
        require!(is_one_block, "block %{} has no terminator", label.result);

        let block = |id: &Id| {
            let Some(&index) = labels.get(id) else { invalid!("%{id} is not a block of this function") };
            Ok(index)
        };
        let (phis, rest) = split_while(inside, |op| op == Op::Phi);
        let (body, header) = match (rest, terminator.op) {
            (
                [body @ .., Instruction { op: Op::SelectionMerge, operands, .. }],
                Op::BranchConditional | Op::Switch,
            ) => (body, Some(Header { merge: block(&operands[0])?, continue_target: None })),
            (
                [body @ .., Instruction { op: Op::LoopMerge, operands, .. }],
                Op::BranchConditional | Op::Branch,
            ) => {
                let continue_target = Some(block(&operands[1])?);
                (body, Some(Header { merge: block(&operands[0])?, continue_target }))
            }
            _ => (rest, None),
        };
        let selector = if terminator.op == Op::Switch { bits(terminator.operands[0]) } else { Width::Bits32 };
        let targets = match terminator.op {
            Op::Branch => terminator.operands.iter().map(block).collect(),
            Op::BranchConditional => terminator.operands[1..3].iter().map(block).collect(),
            Op::Switch => terminator.operands[1..].iter().step_by(case_words(selector)).map(block).collect(),
            _ => Ok(SmallVec::new()),
        }?;
        Ok(Self { label, phis, body, header, terminator, targets, selector })
    }

    pub(super) fn merge(&self) -> Option<BlockIndex> {
        self.header.map(|header| header.merge)
    }

    pub(super) fn continue_target(&self) -> Option<BlockIndex> {
        self.header?.continue_target
    }

    pub(super) fn is_switch(&self) -> bool {
        self.terminator.op == Op::Switch
    }

    /// The literals of a switch. They go with the targets after the first.
    pub(super) fn literals(&self) -> impl Iterator<Item = u64> {
        let literal = |case: &[u32]| (u64::from(case[0]) | u64::from(case[1]) << 32) & self.selector.ones();
        self.terminator.operands[2..].chunks_exact(case_words(self.selector)).map(literal)
    }

    /// What the IR's switch has for each literal. For 64 bits, that is its number from 1 up.
    pub(super) fn case_values(&self) -> impl Iterator<Item = u32> {
        self.literals()
            .zip(1..)
            .map(|(literal, number)| if self.selector == Width::Bits64 { number } else { literal as u32 })
    }
}

/// Of a literal and its label.
pub(super) fn case_words(selector: Width) -> usize {
    2 + usize::from(selector == Width::Bits64)
}

/// The instructions at the start of `code` that pass `test`, and the rest.
fn split_while<'a>(
    code: &'a [Instruction<'a>],
    test: impl Fn(Op) -> bool,
) -> (&'a [Instruction<'a>], &'a [Instruction<'a>]) {
    code.split_at(code.iter().take_while(|instruction| test(instruction.op)).count())
}
