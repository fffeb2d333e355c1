//! Turns a validated module into one IR function.
//!
//! Every call is inlined, so a pointer parameter is simply the caller's pointer, and aliasing needs no thought.
//! A value is a list of [`Scalar`]s that say where its words already are: making composites, taking them apart and
//! casting bits write no code.

mod arithmetic;
mod buffers;
mod descriptors;
mod flow;
mod interface;
mod memory;
mod shared;
mod subgroups;
mod textures;
mod values;
mod varyings;

use hlslsmith_ir::{self as ir, Discard, Stmt};
use hlslsmith_machine::{Stage, Width};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Result;
use super::binary::{Id, Instruction};
use super::images::ImageUse;
use super::module::Module;
use super::team::{self, Among};
use super::types::Type;
use super::validate::Structure;
use crate::builder::{Builder, Scalar, Scalars};
use buffers::Layout;
use descriptors::Descriptors;
use memory::{Leaf, Pointer};

/// The most statements and words of values, with all calls inlined.
const MAX_WORK: usize = 1 << 22;
/// Direct3D's limit on a group.
const MAX_TEAM: u32 = 1024;

#[derive(Clone)]
enum Value {
    Data(Scalars),
    Pointer(Pointer),
}

/// What each id stands for. Inlining a function again replaces the values of its ids.
#[derive(Default)]
struct Values(FxHashMap<Id, Value>);

struct Translator<'a> {
    module: &'a Module<'a>,
    structures: &'a [Structure],
    builder: Builder,
    values: Values,
    /// Those of all variables. Each variable's are together.
    leaves: Vec<Leaf>,
    descriptors: Descriptors,
    /// Of the blocks that have been met.
    layouts: FxHashMap<(Id, StorageClass), Layout>,
    /// The outputs that are copied, each with the type and the components of its ports.
    late_outputs: Vec<(Pointer, Vec<(Id, Scalars)>)>,
    /// The words in all arrays.
    array_words: usize,
    /// The same in all workgroup variables.
    shared_words: usize,
    /// Counts towards [`MAX_WORK`], along with the builder's statements.
    work: usize,
}

pub(super) fn translate(module: &Module, structures: &[Structure]) -> Result<ir::Module> {
    let (empty, entry_point) = interface::entry_point(module)?;
    let mut translator = Translator {
        module,
        structures,
        builder: Builder::new(empty),
        values: Values::default(),
        leaves: Vec::new(),
        descriptors: Descriptors::default(),
        layouts: FxHashMap::default(),
        late_outputs: Vec::new(),
        array_words: 0,
        shared_words: 0,
        work: 0,
    };
    let linkage = &mut translator.builder.module.linkage;
    (linkage.is_relaxed, linkage.has_shorts) =
        (module.has_decoration(Decoration::RelaxedPrecision), module.types.has_shorts());
    for &global in &module.globals {
        translator.instruction(global)?;
    }
    translator.entry_point(entry_point)?;
    translator.finish_outputs()?;
    let mut result = translator.builder.finish();
    crate::tidy::tidy(&mut result);
    if let Stage::Compute { threads: [x, y, z] } = result.stage
        && x * y * z > MAX_TEAM
        && result.interface().group().is_some()
    {
        unsupported!("a group of more than {MAX_TEAM} threads that see each other");
    }
    Ok(result)
}

impl Values {
    fn data(&self, id: Id) -> Result<&[Scalar]> {
        let Some(Value::Data(scalars)) = self.0.get(&id) else { unsupported!("a pointer as data") };
        Ok(scalars)
    }

    fn scalar(&self, id: Id) -> Result<Scalar> {
        Ok(self.data(id)?[0])
    }
}

impl<'a> Translator<'a> {
    fn instruction(&mut self, instruction: Instruction<'a>) -> Result {
        let Instruction { op, ty, result, operands, .. } = instruction;
        let value = match op {
            Op::Variable => return self.variable(instruction),
            // Optimisers leave these behind for debug information. Only a use of one is beyond us.
            Op::Undef
                if self.module.types.leaf_width(ty).is_none()
                    && matches!(self.module.types.get(ty)?, Type::Pointer { .. }) =>
            {
                return Ok(());
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(operands[0], &operands[1..])?,
            Op::CopyObject => self.value(operands[0])?,
            Op::FunctionCall => Value::Data(self.call(operands[0], &operands[1..])?),
            Op::Load => Value::Data(self.load_through(operands[0])?),
            Op::ArrayLength => Value::Data(self.array_length(operands[0], operands[1])?),
            Op::ImageTexelPointer => Value::Pointer(self.texel_pointer(instruction)?),
            Op::ControlBarrier | Op::MemoryBarrier => return self.barrier(instruction),
            op if team::atomic(op).is_some() => Value::Data(self.atomic(instruction)?),
            op if Among::is(op) => Value::Data(self.among_lanes(instruction)?),
            Op::ImageWrite => return self.image_use(instruction).map(drop),
            op if ImageUse::is(op) => Value::Data(self.image_use(instruction)?),
            Op::Store | Op::CopyMemory | Op::DemoteToHelperInvocation => {
                return self.effect(instruction);
            }
            Op::SpecConstantOp => return self.instruction(instruction.unwrapped()?),
            _ => Value::Data(self.computation(instruction)?),
        };
        self.define(result, value)
    }

    /// An instruction with no result.
    fn effect(&mut self, Instruction { op, operands, .. }: Instruction) -> Result {
        match op {
            Op::Store => self.store_through(operands[0], &Scalars::from(self.values.data(operands[1])?))?,
            Op::CopyMemory => {
                let value = self.load_through(operands[1])?;
                self.store_through(operands[0], &value)?;
            }
            _ => self.builder.push(Stmt::Discard(Discard::Demote)),
        }
        self.spend(1)
    }

    fn define(&mut self, id: Id, value: Value) -> Result {
        self.spend(if let Value::Data(scalars) = &value { 1 + scalars.len() } else { 1 })?;
        self.values.0.insert(id, value);
        Ok(())
    }

    /// Inputs are bound when they are first used, since modules declare more than they need.
    fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.values.0.get(&id) {
            return Ok(value.clone());
        }
        let value = self.bind(self.module.definition(id)?)?;
        self.define(id, value.clone())?;
        Ok(value)
    }

    fn pointer(&mut self, id: Id) -> Result<Pointer> {
        match (self.value(id)?, self.module.types.get(self.module.definition(id)?.ty)?) {
            (Value::Pointer(pointer), _) => Ok(pointer),
            (Value::Data(handle), Type::Pointer { class, pointee }) => self.enter(handle[0], class, pointee),
            _ => unsupported!("data as a pointer"),
        }
    }

    /// An integer of any width, as a word.
    fn index(&mut self, id: Id) -> Result<Scalar> {
        let index = self.values.scalar(id)?;
        Ok(self.builder.resize(ir::Op::SResize, self.module.bits(id), Width::Bits32, &[index])[0])
    }

    fn spend(&mut self, work: usize) -> Result {
        self.work += work;
        if self.work + self.builder.statements() > MAX_WORK {
            unsupported!("more than {MAX_WORK} statements and words of values once calls are inlined");
        }
        Ok(())
    }
}
