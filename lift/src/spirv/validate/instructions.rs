//! Checks that every operand is defined where it is used, and the types of declarations, memory access and calls.

use rspirv::spirv::{Op, StorageClass};

use super::Structure;
use crate::flow::BlockIndex;
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction, NO_ID};
use crate::spirv::images::ImageUse;
use crate::spirv::module::{Function, Module};
use crate::spirv::team::{self, Among};
use crate::spirv::types::{Kind, Shape, Type};

/// Checks one instruction.
#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) instruction: Instruction<'a>,
    /// Missing outside functions.
    site: Option<Site<'a>>,
}

/// Where operands are used.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Function<'a>,
    structure: &'a Structure,
    block: BlockIndex,
}

impl<'a> Checker<'a> {
    pub(super) fn global(module: &'a Module<'a>, instruction: Instruction<'a>) -> Result {
        let checker = Self { module, instruction, site: None };
        let kind =
            module.types.shape(instruction.ty).filter(|shape| shape.width == 1).map(|shape| shape.kind);
        match instruction.op {
            Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                checker.types_fit(kind == Some(Kind::Bool))
            }
            Op::Constant | Op::SpecConstant => {
                let words = module.types.bits(instruction.ty).bits().div_ceil(32) as usize;
                checker.types_fit(
                    matches!(kind, Some(Kind::Int | Kind::Float)) && instruction.operands.len() == words,
                )
            }
            Op::SpecConstantOp => Self { instruction: instruction.unwrapped()?, ..checker }.computation(),
            Op::Variable => checker.variable(),
            _ => checker.computation(),
        }
    }

    pub(super) fn function(
        module: &'a Module<'a>,
        function: &'a Function<'a>,
        structure: &'a Structure,
    ) -> Result {
        let header = function.header;
        let parameter_types = function.parameters.iter().map(|parameter| &parameter.ty);
        let fits = matches!(module.types.get(header.operands[1])?,
            Type::Function { result, parameters } if result == header.ty && parameter_types.eq(parameters));
        require!(fits, "{header} does not match its function type");

        let predecessors = predecessors(function);
        for (index, block) in function.blocks.iter().enumerate() {
            let site = Site { function, structure, block: index };
            let checker = |instruction| Self { module, instruction, site: Some(site) };
            for &phi in block.phis {
                checker(phi).phi(site, &predecessors[index])?;
            }
            for &instruction in block.body {
                checker(instruction).statement()?;
            }
            checker(block.terminator).terminator(site)?;
        }
        Ok(())
    }

    pub(super) fn types_fit(&self, fit: bool) -> Result {
        require!(fit, "the types of {} do not fit", self.instruction);
        Ok(())
    }

    /// The type of the value `id`, which must be available here.
    pub(super) fn type_of(&self, id: Id) -> Result<Id> {
        self.type_at(id, self.instruction.position, self.site)
    }

    fn type_at(&self, id: Id, position: usize, site: Option<Site>) -> Result<Id> {
        let definition = self.module.definition(id)?;
        let is_value = definition.ty != NO_ID && definition.op != Op::Function;
        require!(is_value, "%{id} is used as a value but is not one");
        let is_in_order = definition.position < position;
        let Some(Site { function, structure, block }) = site else {
            require!(is_in_order, "%{id} is used before its definition");
            return Ok(definition.ty);
        };
        let is_global = definition.position < self.module.functions[0].header.position;
        let end = function.blocks[function.blocks.len() - 1].terminator.position;
        let is_local = (function.header.position..end).contains(&definition.position);
        require!(is_global || is_local, "%{id} is used outside its function");
        if let Some(home) = function.block_at(definition.position).filter(|_| structure.reaches(block)) {
            let dominates = is_in_order && structure.dominators.dominates(home, block);
            require!(dominates, "the definition of %{id} does not dominate its use");
        }
        Ok(definition.ty)
    }

    pub(super) fn shape_of(&self, id: Id) -> Result<Option<Shape>> {
        Ok(self.module.types.shape(self.type_of(id)?))
    }

    pub(super) fn scalar(&self, id: Id, kind: Kind) -> Result {
        self.types_fit(self.shape_of(id)? == Some(Shape { kind, width: 1 }))
    }

    /// The storage class and the pointee of a pointer type.
    fn pointer_type(&self, ty: Id) -> Result<(StorageClass, Id)> {
        let Type::Pointer { class, pointee } = self.module.types.get(ty)? else {
            invalid!("{} needs a pointer", self.instruction)
        };
        Ok((class, pointee))
    }

    pub(super) fn pointee(&self, pointer: Id) -> Result<Id> {
        Ok(self.pointer_type(self.type_of(pointer)?)?.1)
    }

    fn phi(&self, site: Site, predecessors: &[Id]) -> Result {
        let (pairs, rest) = self.instruction.operands.as_chunks();
        let mut parents: Vec<Id> = pairs.iter().map(|&[_, parent]| parent).collect();
        parents.sort_unstable();
        let matches = rest.is_empty() && parents == predecessors;
        require!(matches, "the parents of {} are not the predecessors of its block", self.instruction);
        pairs.iter().try_for_each(|&[value, parent]| {
            // The value is used at the end of its parent.
            let block = site.function.block_at(self.module.definition(parent)?.position).unwrap_or(0);
            let end = site.function.blocks[block].terminator.position;
            self.types_fit(self.type_at(value, end, Some(Site { block, ..site }))? == self.instruction.ty)
        })
    }

    fn statement(&self) -> Result {
        let Instruction { op, ty, operands, .. } = self.instruction;
        match op {
            Op::Phi => invalid!("{} is not at the start of its block", self.instruction),
            Op::SelectionMerge | Op::LoopMerge => {
                invalid!("{} is not just before a branch of its kind", self.instruction)
            }
            Op::Variable => self.variable(),
            Op::Load => self.types_fit(self.pointee(operands[0])? == ty),
            Op::Store => self.store(self.type_of(operands[1])?),
            Op::CopyMemory => self.store(self.pointee(operands[1])?),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(),
            Op::ArrayLength => self.array_length(),
            Op::SampledImage | Op::Image => self.pairing(),
            Op::ImageTexelPointer => self.texel_pointer(),
            Op::ControlBarrier | Op::MemoryBarrier => self.integers(operands),
            op if team::atomic(op).is_some() => self.atomic(),
            op if Among::is(op) => self.among_lanes(),
            op if ImageUse::is(op) => self.image_use(),
            Op::FunctionCall => self.call(),
            Op::DemoteToHelperInvocation => Ok(()),
            _ => self.computation(),
        }
    }

    fn variable(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let (class, pointee) = self.pointer_type(ty)?;
        self.types_fit(operands[0] == class as u32)?;
        let is_in_place = match self.site {
            Some(site) => class == StorageClass::Function && site.block == 0,
            None => class != StorageClass::Function,
        };
        require!(is_in_place, "{} is in the wrong place for its storage class", self.instruction);
        operands[1..]
            .iter()
            .try_for_each(|&initializer| self.types_fit(self.type_of(initializer)? == pointee))
    }

    fn store(&self, value_type: Id) -> Result {
        let (_, pointee) = self.pointer_type(self.type_of(self.instruction.operands[0])?)?;
        self.types_fit(pointee == value_type)
    }

    fn access_chain(&self) -> Result {
        let (types, operands) = (&self.module.types, self.instruction.operands);
        let (class, mut ty) = self.pointer_type(self.type_of(operands[0])?)?;
        for &index in &operands[1..] {
            self.scalar(index, Kind::Int)?;
            ty = match (types.get(ty)?, self.module.constant(index)) {
                (Type::Vector { component: part, .. } | Type::Array { element: part, .. }, _) => part,
                (Type::Struct { .. }, Some(member)) => types.part(ty, member)?.0,
                (Type::Struct { .. }, None) => invalid!("{} picks a member at run time", self.instruction),
                _ => invalid!("{} has too many indices", self.instruction),
            };
        }
        self.types_fit(self.pointer_type(self.instruction.ty)? == (class, ty))
    }

    fn array_length(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let types = &self.module.types;
        let (member, _) = types.part(self.pointee(operands[0])?, operands[1])?;
        self.types_fit(matches!(types.get(member)?, Type::Array { length: None, .. }))?;
        self.types_fit(types.shape(ty) == Some(Shape { kind: Kind::Int, width: 1 }))
    }

    fn call(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let callee = &self.module.functions[self.module.function_index(operands[0])?];
        self.types_fit(callee.header.ty == ty && callee.parameters.len() == operands[1..].len())?;
        let mut pairs = callee.parameters.iter().zip(&operands[1..]);
        pairs.try_for_each(|(parameter, &argument)| self.types_fit(self.type_of(argument)? == parameter.ty))
    }

    fn terminator(&self, site: Site) -> Result {
        let (operands, result_type) = (self.instruction.operands, site.function.header.ty);
        match self.instruction.op {
            Op::Branch | Op::Kill | Op::TerminateInvocation | Op::Unreachable => Ok(()),
            Op::BranchConditional => self.scalar(operands[0], Kind::Bool),
            Op::Switch => {
                let words = crate::spirv::module::case_words(site.function.blocks[site.block].selector);
                require!((operands.len() - 2) % words == 0, "OpSwitch has the wrong number of operands");
                self.scalar(operands[0], Kind::Int)
            }
            Op::Return => self.types_fit(matches!(self.module.types.get(result_type)?, Type::Void)),
            Op::ReturnValue => self.types_fit(self.type_of(operands[0])? == result_type),
            op => unsupported!("Op{op:?}"),
        }
    }
}

/// For each block, the labels of the distinct blocks that branch to it, sorted.
fn predecessors(function: &Function) -> Vec<Vec<Id>> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for block in &function.blocks {
        block.targets.iter().for_each(|&target| predecessors[target].push(block.label.result));
    }
    for labels in &mut predecessors {
        labels.sort_unstable();
        labels.dedup();
    }
    predecessors
}
