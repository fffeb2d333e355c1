//! Signatures and declarations. Each varying has a register to itself, and only what the code reads is declared.

use hlslsmith_ir::{Kind, Mask, Module, Slot, Stage, Varying};
use hlslsmith_tpf::{
    self as tpf, ComponentType, Components, Element, File, Instruction, MAX_CONSTANT_ROWS, MAX_VARYINGS,
    Opcode, Operand, Program, Shader, SystemValue,
};

use super::operands::{destination, reads};
use super::within;
use crate::Error;

/// The read-write slots of Direct3D 11.1.
const UAV_SLOTS: u32 = 64;

pub(super) struct Interface {
    inputs: Vec<Element>,
    /// One for each of the module's outputs.
    pub(super) outputs: Vec<Element>,
    /// The file and number of each of the module's inputs.
    pub(super) input_homes: Vec<(File, u32)>,
}

impl Interface {
    pub(super) fn new(module: &Module) -> Result<Self, Error> {
        let count = |varyings: &[Varying]| varyings.len() as u64;
        within(count(&module.inputs), MAX_VARYINGS, "inputs")?;
        within(count(&module.outputs), MAX_VARYINGS, "outputs")?;
        within(module.constant_rows.into(), MAX_CONSTANT_ROWS, "elements of a constant buffer")?;
        within(module.buffer.map_or(0, |buffer| u64::from(buffer.slot) + 1), UAV_SLOTS, "`u` registers")?;
        let mut inputs = Vec::new();
        let input_homes = module.inputs.iter().map(|input| input_home(module, input, &mut inputs)).collect();
        let outputs = module.outputs.iter().zip(0..).map(|(output, position)| {
            let register = if let Slot::Target(index) = output.slot { index } else { position };
            let element = element(module, output, register);
            Element { usage: !element.mask & 0xf, ..element }
        });
        Ok(Self { inputs, outputs: outputs.collect(), input_homes })
    }

    pub(super) fn shader(
        mut self,
        module: &Module,
        temps: u32,
        arrays: &[u32],
        code: Vec<Instruction>,
    ) -> Shader {
        let flags =
            Instruction::new(Opcode::DclGlobalFlags, []).with_controls(Instruction::REFACTORING_ALLOWED);
        let mut instructions = vec![flags];
        instructions.extend(declare_constants(module, &code));
        instructions.extend(module.buffer.map(|buffer| {
            let uav = Operand::new(File::Uav, &[buffer.slot], Components::None);
            Instruction::new(Opcode::DclUavStructured, [uav]).with_words([4 * u32::from(buffer.width)])
        }));
        instructions.extend(self.declare_inputs(module.stage, &code));
        self.outputs.sort_by_key(|output| output.register);
        instructions.extend(self.outputs.iter().map(declare_output));
        let words = |opcode, words: &[u32]| Instruction::new(opcode, []).with_words(words);
        instructions.extend((temps > 0).then(|| words(Opcode::DclTemps, &[temps])));
        instructions.extend(
            arrays.iter().zip(0..).map(|(&rows, number)| words(Opcode::DclIndexableTemp, &[number, rows, 4])),
        );
        let stage = match module.stage {
            Stage::Pixel => tpf::Stage::Pixel,
            Stage::Vertex => tpf::Stage::Vertex,
            Stage::Compute { threads } => {
                instructions.push(words(Opcode::DclThreadGroup, &threads));
                tpf::Stage::Compute
            }
        };
        instructions.extend(code);
        let program = Program { stage, model: (5, 0), instructions };
        Shader { inputs: self.inputs, outputs: self.outputs, program, other_chunks: Vec::new() }
    }

    /// Also notes in the signature what is read.
    fn declare_inputs(&mut self, stage: Stage, code: &[Instruction]) -> Vec<Instruction> {
        let mut thread_numbers =
            [File::ThreadIndexInGroup, File::GroupId, File::ThreadIdInGroup, File::ThreadId]
                .map(|file| (file, Mask::NONE));
        for (source, components) in code.iter().flat_map(reads) {
            if source.file == File::Input {
                self.inputs[source.indices[0].offset as usize].usage |= components.0;
            } else if let Some((_, read)) = thread_numbers.iter_mut().find(|(file, _)| *file == source.file) {
                *read = *read | components;
            }
        }
        let thread_numbers =
            thread_numbers.into_iter().filter(|(_, read)| !read.is_empty()).map(|(file, read)| {
                let components = if file == File::ThreadIndexInGroup {
                    Components::None
                } else {
                    Components::Mask(read.0)
                };
                Instruction::new(Opcode::DclInput, [Operand::new(file, &[], components)])
            });
        let used = self.inputs.iter().filter(|input| input.usage != 0);
        thread_numbers.chain(used.map(|input| declare_input(stage, input))).collect()
    }
}

/// Adds the input to the signature if it belongs there.
fn input_home(module: &Module, input: &Varying, signature: &mut Vec<Element>) -> (File, u32) {
    match input.slot {
        Slot::DispatchThreadId => return (File::ThreadId, 0),
        Slot::GroupThreadId => return (File::ThreadIdInGroup, 0),
        Slot::GroupId => return (File::GroupId, 0),
        Slot::GroupIndex => return (File::ThreadIndexInGroup, 0),
        _ => {}
    }
    let new = element(module, input, signature.len() as u32);
    let is_same =
        |old: &&mut Element| old.system_value == new.system_value && new.system_value != SystemValue::None;
    if let Some(old) = signature.iter_mut().find(is_same) {
        old.mask |= new.mask;
        return (File::Input, old.register);
    }
    signature.push(new);
    (File::Input, signature.len() as u32 - 1)
}

fn element(module: &Module, varying: &Varying, register: u32) -> Element {
    let name = varying.semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (name, index, system_value) = match varying.slot {
        Slot::Position => ("SV_Position", 0, SystemValue::Position),
        Slot::VertexId => ("SV_VertexID", 0, SystemValue::VertexId),
        Slot::Target(index) => ("SV_Target", index, SystemValue::None),
        Slot::User(index) if name.is_empty() => ("TEXCOORD", index, SystemValue::None),
        _ => (name, varying.semantic[name.len()..].parse().unwrap_or(0), SystemValue::None),
    };
    let component_type = match varying.kind {
        Kind::Uint => ComponentType::Uint,
        Kind::Int => ComponentType::Int,
        Kind::Float => ComponentType::Float,
    };
    let (name, Mask(mask)) = (name.into(), Mask::first(module.width(varying.register)));
    Element { name, index, system_value, component_type, register, mask, usage: 0, stream: 0, precision: 0 }
}

fn declare_constants(module: &Module, code: &[Instruction]) -> Option<Instruction> {
    let sources =
        code.iter().flat_map(Instruction::sources).filter(|source| source.file == File::ConstantBuffer);
    let is_dynamic = sources.map(|source| source.indices[1].relative.is_some()).max()?;
    let buffer =
        Operand::new(File::ConstantBuffer, &[0, module.constant_rows], Components::Swizzle([0, 1, 2, 3]));
    let controls = if is_dynamic { Instruction::DYNAMICALLY_INDEXED } else { 0 };
    Some(Instruction::new(Opcode::DclConstantBuffer, [buffer]).with_controls(controls))
}

fn declare_input(stage: Stage, input: &Element) -> Instruction {
    let (opcode, controls) = match (stage, input.system_value, input.component_type) {
        (Stage::Pixel, SystemValue::Position, _) => (Opcode::DclInputPsSiv, Instruction::NO_PERSPECTIVE),
        (Stage::Pixel, _, ComponentType::Float) => (Opcode::DclInputPs, Instruction::LINEAR),
        (Stage::Pixel, ..) => (Opcode::DclInputPs, Instruction::CONSTANT),
        (_, SystemValue::VertexId, _) => (Opcode::DclInputSgv, 0),
        _ => (Opcode::DclInput, 0),
    };
    declare(opcode, destination(File::Input, &[input.register], Mask(input.usage)), input)
        .with_controls(controls)
}

fn declare_output(output: &Element) -> Instruction {
    let opcode =
        if output.system_value == SystemValue::None { Opcode::DclOutput } else { Opcode::DclOutputSiv };
    declare(opcode, destination(File::Output, &[output.register], Mask(output.mask)), output)
}

fn declare(opcode: Opcode, register: Operand, element: &Element) -> Instruction {
    let system_value = opcode.declares_system_value().then(|| element.system_value.into());
    Instruction::new(opcode, [register]).with_words(system_value.as_slice())
}
