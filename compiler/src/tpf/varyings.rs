//! Signatures and their declarations. Only the inputs that are read are declared.
//!
//! Each varying has a register to itself, but for distances, which must share two. The user's own come first, so that
//! a translator, which takes the register for the location, numbers them as we do.

use hlslsmith_ir::{Mask, Module, Port};
use hlslsmith_machine::{Interpolation, Kind, Semantic, Slot, Stage, Varying};
use hlslsmith_tpf::{
    self as tpf, ComponentType, Components, Element, File, Instruction, MAX_VARYINGS, Opcode, Operand,
    SystemValue,
};

use super::operands::{destination, reads};
use super::within;
use crate::Error;

const DISTANCE_REGISTERS: u32 = 2;

/// The components that hold a varying.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Home {
    pub(super) file: File,
    /// Zero for a register that is alone of its kind.
    pub(super) number: u32,
    pub(super) first: u8,
}

impl Home {
    pub(super) fn new(file: File, number: u32) -> Self {
        Self { file, number, first: 0 }
    }

    /// `mask` is of the varying's own components.
    fn mask(self, mask: Mask) -> Mask {
        Mask(mask.0 << self.first)
    }

    /// An output as a destination.
    pub(super) fn output(self, width: u8) -> Operand {
        match self.file {
            File::Output => destination(self.file, &[self.number], self.mask(Mask::first(width))),
            file => Operand::new(file, &[], Components::One),
        }
    }
}

/// The inputs or the outputs.
pub(super) struct Signature<'a> {
    stage: Stage,
    /// Each slot once, in the order of the registers.
    placed: Vec<(Home, &'a Varying)>,
}

impl<'a> Signature<'a> {
    /// `file` is that of the numbered registers.
    pub(super) fn new(module: &'a Module, file: File) -> Result<Self, Error> {
        let ports = if file == File::Input { &module.inputs } else { &module.outputs };
        let mut varyings: Vec<&Varying> = ports.iter().map(|port| &port.varying).collect();
        varyings.sort_by_key(|varying| match varying.slot {
            Slot::User(number) | Slot::Target(number) => (0, number),
            // The widest go first, so that they fit whenever they can.
            Slot::ClipDistance(_) | Slot::CullDistance(_) => (2, 4 - u32::from(varying.width)),
            // What the rasteriser makes must not displace the outputs of a vertex.
            Slot::PrimitiveId | Slot::FrontFace => (3, 0),
            _ => (1, 0),
        });
        let (mut placed, mut count, mut distances) = (Vec::new(), 0, Vec::<Home>::new());
        for varying in varyings {
            let is_distance = matches!(varying.slot, Slot::ClipDistance(_) | Slot::CullDistance(_));
            let room = distances.iter_mut().find(|free| is_distance && free.first + varying.width <= 4);
            let home = match (lone_file(varying, file), varying.slot, room) {
                (Some(lone), ..) => Home::new(lone, 0),
                (_, Slot::Target(number), _) => Home::new(file, number),
                (.., Some(free)) => {
                    std::mem::replace(free, Home { first: free.first + varying.width, ..*free })
                }
                _ => {
                    distances.extend(is_distance.then_some(Home {
                        file,
                        number: count,
                        first: varying.width,
                    }));
                    count += 1;
                    Home::new(file, count - 1)
                }
            };
            placed.push((home, varying));
        }
        within(count.into(), MAX_VARYINGS, if file == File::Input { "inputs" } else { "outputs" })?;
        within(distances.len() as u64, DISTANCE_REGISTERS, "registers of clip and cull distances")?;
        placed.sort_by_key(|(home, _)| (u32::from(home.file), home.number, home.first));
        Ok(Self { stage: module.stage, placed })
    }

    pub(super) fn home(&self, port: &Port) -> Home {
        self.placed
            .iter()
            .find(|(_, varying)| varying.slot == port.varying.slot)
            .expect("it is of this module")
            .0
    }

    pub(super) fn declare_inputs(
        &self,
        code: &[Instruction],
        declarations: &mut Vec<Instruction>,
    ) -> Vec<Element> {
        let mut read = vec![Mask::NONE; self.placed.len()];
        for (source, components) in
            code.iter().flat_map(reads).filter(|(source, _)| source.file != File::Temp)
        {
            let register = (source.file, source.indices.first().map_or(0, |index| index.offset));
            for (read, (home, varying)) in read.iter_mut().zip(&self.placed) {
                if (home.file, home.number) == register {
                    *read = *read | components & home.mask(Mask::first(varying.width));
                }
            }
        }
        let mut elements = Vec::new();
        for (&(home, varying), read) in self.placed.iter().zip(read) {
            elements.extend(
                (home.file == File::Input).then(|| Element { usage: read.0, ..element(varying, home) }),
            );
            declarations.extend((!read.is_empty()).then(|| self.declare_input(home, varying, read)));
        }
        elements
    }

    fn declare_input(&self, Home { file, number, .. }: Home, varying: &Varying, read: Mask) -> Instruction {
        use Opcode::*;
        let components = match file {
            File::ThreadIndexInGroup => Components::None,
            File::CoverageIn => Components::One,
            _ => Components::Mask(read.0),
        };
        if file != File::Input {
            return Instruction::new(DclInput, [Operand::new(file, &[], components)]);
        }
        let opcode = match (self.stage, varying.slot) {
            (Stage::Pixel, Slot::User(_)) => DclInputPs,
            (Stage::Pixel, Slot::PrimitiveId | Slot::FrontFace) => DclInputPsSgv,
            (Stage::Pixel, _) => DclInputPsSiv,
            (_, Slot::User(_)) => DclInput,
            _ => DclInputSgv,
        };
        let mode = match (varying.slot, varying.interpolation) {
            (Slot::Position, _) | (_, Interpolation::NoPerspective) => tpf::Interpolation::NoPerspective,
            (_, Interpolation::Perspective) => tpf::Interpolation::Linear,
            (_, Interpolation::Flat) => tpf::Interpolation::Constant,
        };
        let controls = if self.stage == Stage::Pixel { mode.into() } else { 0 };
        declare(opcode, Operand::new(file, &[number], components), varying).with_controls(controls)
    }

    pub(super) fn declare_outputs(&self, declarations: &mut Vec<Instruction>) -> Vec<Element> {
        let declare_one = |&(home, varying): &(Home, &Varying)| {
            let is_plain = system_value(varying.slot) == SystemValue::None;
            let opcode = if is_plain { Opcode::DclOutput } else { Opcode::DclOutputSiv };
            declarations.push(declare(opcode, home.output(varying.width), varying));
            let element = element(varying, home);
            Element { usage: !element.mask & 0xf, ..element }
        };
        self.placed.iter().map(declare_one).collect()
    }
}

/// The kind of register that holds nothing but this varying, if there is one.
fn lone_file(varying: &Varying, side: File) -> Option<File> {
    Some(match varying.slot {
        Slot::DispatchThreadId => File::ThreadId,
        Slot::GroupThreadId => File::ThreadIdInGroup,
        Slot::GroupId => File::GroupId,
        Slot::GroupIndex => File::ThreadIndexInGroup,
        Slot::Coverage if side == File::Input => File::CoverageIn,
        Slot::Coverage => File::CoverageOut,
        Slot::StencilReference => File::StencilReference,
        Slot::Depth => match Semantic::new(&varying.semantic).base.as_str() {
            "SV_DEPTHGREATEREQUAL" => File::DepthGreaterEqual,
            "SV_DEPTHLESSEQUAL" => File::DepthLessEqual,
            _ => File::Depth,
        },
        _ => return None,
    })
}

fn system_value(slot: Slot) -> SystemValue {
    match slot {
        Slot::Position => SystemValue::Position,
        Slot::VertexId => SystemValue::VertexId,
        Slot::InstanceId => SystemValue::InstanceId,
        Slot::PrimitiveId => SystemValue::PrimitiveId,
        Slot::FrontFace => SystemValue::IsFrontFace,
        Slot::ClipDistance(_) => SystemValue::ClipDistance,
        Slot::CullDistance(_) => SystemValue::CullDistance,
        Slot::TargetIndex => SystemValue::TargetIndex,
        Slot::ViewportIndex => SystemValue::ViewportIndex,
        _ => SystemValue::None,
    }
}

fn element(varying: &Varying, home: Home) -> Element {
    let Semantic { base, index } = Semantic::new(&varying.semantic);
    let (name, index) = match varying.slot {
        Slot::Position => ("SV_Position", 0),
        Slot::Target(index) => ("SV_Target", index),
        Slot::User(index) if base.is_empty() => ("TEXCOORD", index),
        _ => (&varying.semantic[..base.len()], index),
    };
    let component_type = match varying.kind {
        Kind::Uint => ComponentType::Uint,
        Kind::Int => ComponentType::Int,
        Kind::Float => ComponentType::Float,
    };
    let (name, Mask(mask), system_value) =
        (name.into(), home.mask(Mask::first(varying.width)), system_value(varying.slot));
    let register = if matches!(home.file, File::Input | File::Output) { home.number } else { u32::MAX };
    Element { name, index, system_value, component_type, register, mask, usage: 0, stream: 0, precision: 0 }
}

fn declare(opcode: Opcode, register: Operand, varying: &Varying) -> Instruction {
    let system_value = opcode.declares_system_value().then(|| system_value(varying.slot).into());
    Instruction::new(opcode, [register]).with_words(system_value.as_slice())
}
