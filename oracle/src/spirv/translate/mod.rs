//! Turns a validated module into one IR function.
//!
//! Every call is inlined, so a pointer parameter is simply the caller's pointer, and aliasing needs no thought.
//! A value is a list of [`Scalar`]s that say where its words already are: making composites, taking them apart and
//! casting bits write no code.

mod builder;
mod flow;
mod interface;
mod memory;
mod tidy;
mod values;

use hlslsmith_ir::{self as ir, Discard, Stmt};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::Result;
use super::binary::{Id, Instruction};
use super::module::Module;
use super::types::Type;
use super::validate::Structure;
use builder::{Builder, Scalar, Scalars};
use memory::{Leaf, Pointer};

/// The most statements and words of values, with all calls inlined.
const MAX_WORK: usize = 1 << 22;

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
    is_buffer_read_only: bool,
    /// The words in all arrays.
    array_words: usize,
    /// The constructs and calls that are open.
    depth: usize,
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
        is_buffer_read_only: false,
        array_words: 0,
        depth: 0,
        work: 0,
    };
    // No source has a type of less than 32 bits, so it is not worth following which results this reaches.
    if module.has_decoration(Decoration::RelaxedPrecision) {
        translator.builder.cause(ir::Fallout::Loose);
    }
    for &global in &module.globals {
        translator.instruction(global)?;
    }
    translator.entry_point(entry_point)?;
    let mut result = translator.builder.finish();
    tidy::tidy(&mut result);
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
            Op::Undef if matches!(self.module.types.get(ty)?, Type::Pointer { .. }) => return Ok(()),
            Op::AccessChain | Op::InBoundsAccessChain => {
                Value::Pointer(self.access_chain(operands[0], &operands[1..])?)
            }
            Op::CopyObject => self.value(operands[0])?,
            Op::FunctionCall => Value::Data(self.call(operands[0], &operands[1..])?),
            Op::Load => Value::Data(self.load_through(operands[0])?),
            Op::ArrayLength => Value::Data(self.array_length(operands[0], operands[1])?),
            Op::ImageRead => Value::Data(self.read_texel(operands, ty)?),
            Op::Store | Op::CopyMemory | Op::ImageWrite | Op::DemoteToHelperInvocation => {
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
            Op::ImageWrite => self.write_texel(operands)?,
            _ => self.builder.push(Stmt::Discard(Discard::Demote)),
        }
        self.spend(1)
    }

    fn define(&mut self, id: Id, value: Value) -> Result {
        self.spend(if let Value::Data(scalars) = &value { 1 + scalars.len() } else { 1 })?;
        self.values.0.insert(id, value);
        Ok(())
    }

    /// Inputs and resources are bound when they are first used, since modules declare more than they need.
    fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.values.0.get(&id) {
            return Ok(value.clone());
        }
        let value = Value::Pointer(self.bind(self.module.definition(id)?)?);
        self.define(id, value.clone())?;
        Ok(value)
    }

    fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let Value::Pointer(pointer) = self.value(id)? else { unsupported!("data as a pointer") };
        Ok(pointer)
    }

    fn spend(&mut self, work: usize) -> Result {
        self.work += work;
        if self.work + self.builder.statements() > MAX_WORK {
            unsupported!("more than {MAX_WORK} statements and words of values once calls are inlined");
        }
        Ok(())
    }
}
