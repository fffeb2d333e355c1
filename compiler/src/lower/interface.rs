//! What enters and leaves the shader.

use hlslsmith_hlsl::typed::{self, Origin, Program, Storage, Variable, VariableId};
use hlslsmith_hlsl::{Scalar, Span, Type};
use hlslsmith_ir::{Memory, Module, Op, Port, ResourceId};
use hlslsmith_machine::{Binding, Resource, Varying, View, Width};

use super::builder::{Builder, Value, components, constant};
use super::place::Place;
use super::resource::is_in_words;
use super::{Lowering, Result};
use crate::component::{Component, copy_into};

/// A module with the program's stage, and a resource for each of its views.
pub(super) fn empty_module(program: &Program) -> Module {
    let interface = &program.interface;
    let mut module = Module { functions: Vec::new(), ..Module::new(interface.stage) };
    module.linkage.tests_early = interface.tests_early;
    module.resources.extend(interface.views().map(|(_, resource, element)| Resource {
        name: resource.element_name(element),
        count: 1,
        register:
            resource.register.map(|first| Binding { number: first.number.saturating_add(element), ..first }),
        ..resource.clone()
    }));
    module
}

/// Where a variable lies, if it is a uniform that one constant buffer holds whole and in words.
pub(super) fn place_in_constants(variable: &Variable) -> Option<Place> {
    let Storage::Uniform(origins) = &variable.storage else { return None };
    let &Origin::Constant(view, _) = origins.first().filter(|_| is_in_words(&variable.ty))? else {
        return None;
    };
    let word = |origin: &Origin| match *origin {
        Origin::Constant(own, start) if own == view => Some(start / 4),
        _ => None,
    };
    let words: Vec<u32> = origins.iter().map(word).collect::<Option<_>>()?;
    Some(Place::uniform(&variable.ty, constants(view), &words))
}

fn constants(view: View) -> Memory {
    Memory::Constants(ResourceId(view.0))
}

impl Builder {
    /// A number of a constant buffer, from the byte `start` on.
    fn uniform(&mut self, view: View, start: u32, scalar: Scalar) -> Component {
        let mut word =
            |scalar, word| self.read(&Place::uniform(&Type::Scalar(scalar), constants(view), &[word]));
        let low = word(scalar, start / 4);
        match scalar.width() {
            Width::Bits16 if start.is_multiple_of(4) => self.apply(Op::And, &[&low, &constant(0xffff)])[0],
            Width::Bits16 => self.apply(Op::UShr, &[&low, &constant(16)])[0],
            Width::Bits32 => low[0],
            Width::Bits64 => {
                let high = word(scalar, start / 4 + 1);
                self.join(&low, &high)[0]
            }
        }
    }
}

impl Lowering<'_> {
    /// Arrays and structs of resources, and arrays of constant buffers, become variables, so that they can be indexed.
    /// So do uniforms of other widths.
    pub(super) fn copy_scattered_uniforms(&mut self, span: Span) -> Result {
        for (index, variable) in self.program.variables.iter().enumerate() {
            let Storage::Uniform(origins) = &variable.storage else { continue };
            let is_idle = origins.iter().all(|origin| *origin == Origin::Nowhere);
            if is_idle || variable.ty.resource().is_some() {
                continue;
            }
            let home = self.home(VariableId(index));
            if home.is_in_constants() {
                continue;
            }
            self.spend(origins.len(), span)?;
            let component = |(index, origin): (usize, &Origin)| match *origin {
                Origin::Constant(view, start) => {
                    self.builder.uniform(view, start, variable.ty.component(index))
                }
                Origin::Handle(view) => Component::Constant(view.0),
                Origin::Nowhere => Component::Unset,
            };
            let value: Value = origins.iter().enumerate().map(component).collect();
            self.builder.write(&home, &value);
        }
        Ok(())
    }

    pub(super) fn declare_varyings(&mut self) {
        let mut ports = |varyings: &[Varying]| -> Vec<Port> {
            let port = |varying: &Varying| Port {
                varying: varying.clone(),
                register: self.builder.temporary(varying.width.into()),
            };
            varyings.iter().map(port).collect()
        };
        let (inputs, outputs) =
            (ports(&self.program.interface.inputs), ports(&self.program.interface.outputs));
        (self.builder.module.inputs, self.builder.module.outputs) = (inputs, outputs);
    }

    /// The parts of the entry point's parameters or result that hold a varying: one, unless its components lie apart.
    fn holders(&mut self, varying: &typed::Port) -> Vec<Place> {
        let whole = match varying.parameter {
            Some(parameter) => self.home(parameter),
            None => self.callee(self.program.entry.function).result,
        };
        let width = if varying.stride == 1 { varying.width } else { 1 };
        varying.offsets().step_by(width).map(|offset| whole.clone().part(offset, width)).collect()
    }

    pub(super) fn read_inputs(&mut self) {
        for input in &self.program.entry.inputs {
            let index =
                self.program.interface.inputs.iter().take_while(|earlier| earlier.slot != input.slot).count();
            let supplied: Value =
                components(self.builder.module.inputs[index].register, input.width).collect();
            let value = self.builder.convert_run(&supplied, input.external(), input.scalar);
            let holders = self.holders(input);
            for (holder, part) in holders.iter().zip(value.chunks(input.width / holders.len())) {
                self.builder.write(holder, part);
            }
        }
    }

    pub(super) fn write_outputs(&mut self) {
        for (index, output) in self.program.entry.outputs.iter().enumerate() {
            let value: Value =
                self.holders(output).iter().flat_map(|holder| self.builder.read(holder)).collect();
            let value = self.builder.convert_run(&value, output.scalar, output.external());
            let register = self.builder.module.outputs[index].register;
            copy_into(&mut self.builder.code, register, value.into_iter().enumerate());
        }
    }
}
