//! What enters and leaves the shader.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{self, Program, Storage};
use hlslsmith_ir::{Buffer, Kind, Module, Slot, Stage, Varying};

use super::Lowering;
use super::builder::{Value, components};
use super::place::Place;
use crate::component::copy_into;

/// A module with the program's stage and buffers.
pub(super) fn empty_module(program: &Program) -> Module {
    let stage = match program.entry.stage {
        typed::Stage::Pixel => Stage::Pixel,
        typed::Stage::Vertex => Stage::Vertex,
        typed::Stage::Compute { threads } => Stage::Compute { threads },
    };
    let buffer = program.variables.iter().find_map(|variable| match variable.storage {
        Storage::Buffer(slot) => Some(Buffer { slot, width: variable.ty.size() as u8 }),
        _ => None,
    });
    let constant_rows = program.constant_words.div_ceil(4) as u32;
    Module { constant_rows, buffer, functions: Vec::new(), ..Module::new(stage) }
}

/// The type that a varying has outside the shader.
fn external(varying: &typed::Varying) -> Scalar {
    varying.slot.supplied_as().unwrap_or(if varying.scalar == Scalar::Bool {
        Scalar::Uint
    } else {
        varying.scalar
    })
}

/// An input that is declared several times enters the shader once.
fn distinct(inputs: &[typed::Varying]) -> impl Iterator<Item = &typed::Varying> {
    let is_first = |index: usize| inputs[..index].iter().all(|earlier| earlier.slot != inputs[index].slot);
    (0..inputs.len()).filter(move |&index| is_first(index)).map(|index| &inputs[index])
}

impl Lowering<'_> {
    pub(super) fn declare_varyings(&mut self) {
        let entry = &self.program.entry;
        self.builder.module.inputs = distinct(&entry.inputs).map(|input| self.varying(input)).collect();
        self.builder.module.outputs = entry.outputs.iter().map(|output| self.varying(output)).collect();
    }

    fn varying(&mut self, varying: &typed::Varying) -> Varying {
        let slot = match varying.slot {
            typed::Slot::Position => Slot::Position,
            typed::Slot::Target(index) => Slot::Target(index),
            typed::Slot::User(index) => Slot::User(index),
            typed::Slot::VertexId => Slot::VertexId,
            typed::Slot::DispatchThreadId => Slot::DispatchThreadId,
            typed::Slot::GroupThreadId => Slot::GroupThreadId,
            typed::Slot::GroupId => Slot::GroupId,
            typed::Slot::GroupIndex => Slot::GroupIndex,
        };
        let kind = match external(varying) {
            Scalar::Bool | Scalar::Uint => Kind::Uint,
            Scalar::Int => Kind::Int,
            Scalar::Half | Scalar::Float => Kind::Float,
        };
        Varying {
            slot,
            semantic: varying.semantic.to_string(),
            kind,
            register: self.builder.temporary(varying.width),
        }
    }

    /// The part of the entry point's parameters or result that holds a varying.
    fn holder(&mut self, varying: &typed::Varying) -> Place {
        let whole = match varying.parameter {
            Some(parameter) => self.home(parameter),
            None => self.callee(self.program.entry.function).result,
        };
        whole.part(varying.offset, varying.width)
    }

    pub(super) fn read_inputs(&mut self) {
        let inputs = &self.program.entry.inputs;
        for input in inputs {
            let index = distinct(inputs).take_while(|earlier| earlier.slot != input.slot).count();
            let supplied: Value =
                components(self.builder.module.inputs[index].register, input.width).collect();
            let value = self.builder.convert_run(&supplied, external(input), input.scalar);
            let holder = self.holder(input);
            self.builder.write(&holder, &value);
        }
    }

    pub(super) fn write_outputs(&mut self) {
        for (index, output) in self.program.entry.outputs.iter().enumerate() {
            let holder = self.holder(output);
            let value = self.builder.read(&holder);
            let value = self.builder.convert_run(&value, output.scalar, external(output));
            let register = self.builder.module.outputs[index].register;
            copy_into(&mut self.builder.code, register, value.into_iter().enumerate());
        }
    }
}
