//! Inputs and outputs. Each element of a signature is one varying, and several may share a TPF register.

use hlslsmith_ir::{Fallout, Mask, Op, Port};
use hlslsmith_machine::{Interpolation, Kind, Slot, Stage, Varying};
use hlslsmith_tpf::{self as tpf, ComponentType, Element, File, Instruction, MAX_VARYINGS, SystemValue};
use rustc_hash::FxHashMap;

use super::operands::undeclared;
use super::{Reader, Result, invalid, unsupported};
use crate::builder::{Scalar, Scalars, components};

/// What the components of a register stand for. Those that are not declared are unset.
pub(super) type Row = [Scalar; 4];

#[derive(Default)]
pub(super) struct Varyings {
    parts: Vec<Part>,
    /// The declared registers. One that is alone of its kind has the number 0.
    rows: FxHashMap<(File, u32), Row>,
    /// Those that an index may choose.
    indexed: Vec<(File, u32)>,
}

/// The components of a register that one varying occupies.
struct Part {
    register: (File, u32),
    mask: Mask,
    varying: Varying,
    /// The components of its port, once it has one.
    scalars: Scalars,
}

impl Reader<'_> {
    /// Elements with no slot are passed over here, and refused only if the code declares them.
    /// An input gets a port only then, since nothing else says how it is interpolated.
    pub(super) fn declare_signatures(&mut self) -> Result {
        self.signature(&self.shader.inputs, File::Input)?;
        let inputs = self.varyings.parts.len();
        self.signature(&self.shader.outputs, File::Output)?;
        (inputs..self.varyings.parts.len()).for_each(|part| self.connect(part, true));
        Ok(())
    }

    fn signature(&mut self, elements: &[Element], file: File) -> Result {
        let mut users = 0;
        for element in elements.iter().filter(|element| element.register < MAX_VARYINGS && element.mask != 0)
        {
            let slot = slot(element, self.code.module.stage, file == File::Output, users);
            let (Some(slot), Some(kind)) = (slot, kind(element.component_type)) else { continue };
            // As in the source, the user's own semantics are numbered in order.
            users += u32::from(slot == Slot::User(users));
            if matches!(slot, Slot::Target(register) if register != element.index) {
                return invalid("a render target is not in the register of its number");
            }
            let (register, mask) = ((file, element.register), Mask(element.mask));
            if self.overlapping(register, mask).next().is_some() {
                return unsupported("a signature whose elements overlap");
            }
            let width = (mask.0.ilog2() - mask.0.trailing_zeros() + 1) as u8;
            let semantic = format!("{}{}", element.name, element.index);
            let varying = Varying { semantic, ..Varying::new(slot, kind, width) };
            self.varyings.parts.push(Part { register, mask, varying, scalars: Scalars::new() });
        }
        Ok(())
    }

    fn overlapping(&self, register: (File, u32), mask: Mask) -> impl Iterator<Item = usize> {
        let parts = self.varyings.parts.iter().enumerate();
        parts
            .filter(move |(_, part)| part.register == register && !(part.mask & mask).is_empty())
            .map(|(index, _)| index)
    }

    /// Gives a part its port, unless it has one.
    fn connect(&mut self, part: usize, is_output: bool) {
        let part = &mut self.varyings.parts[part];
        if part.scalars.is_empty() {
            let width = part.varying.width.into();
            let register = self.code.register(width);
            part.scalars = components(register, width).collect();
            let ports = if is_output { &mut self.code.module.outputs } else { &mut self.code.module.inputs };
            ports.push(Port { varying: part.varying.clone(), register });
        }
    }

    pub(super) fn declare_varying(&mut self, declaration: &Instruction, is_output: bool) -> Result {
        let operand = &declaration.operands[0];
        let register = register(operand)?;
        let declared = Mask(operand.components.mask().max(1));
        if operand.file != if is_output { File::Output } else { File::Input } {
            let Some(varying) = lone_varying(operand.file, self.code.module.stage, is_output) else {
                return unsupported("this register");
            };
            let mask = Mask::first(varying.width);
            if self.overlapping(register, mask).next().is_none() {
                self.varyings.parts.push(Part { register, mask, varying, scalars: Scalars::new() });
            }
        }
        let parts: Vec<usize> = self.overlapping(register, declared).collect();
        if parts.is_empty() {
            let elements = self.shader.inputs.iter().filter(|it| (File::Input, it.register) == register);
            let is_sample = elements.into_iter().any(|it| it.system_value == SystemValue::SampleIndex);
            return unsupported(if is_sample {
                "multisampling"
            } else {
                "a register whose semantic is missing or unknown"
            });
        }
        for index in parts {
            let varying = &mut self.varyings.parts[index].varying;
            // The signature alone does not make a driver fill the register with the position.
            if varying.slot == Slot::Position && !is_output && !declaration.opcode.declares_system_value() {
                return invalid("the position is not declared as a system value");
            }
            if varying.slot.is_filled() {
                varying.interpolation = interpolation(declaration).unwrap_or(varying.interpolation);
            }
            self.connect(index, is_output);
            let Part { mask, scalars, .. } = &self.varyings.parts[index];
            let row = self.varyings.rows.entry(register).or_insert([Scalar::Unset; 4]);
            for component in (*mask & declared).components() {
                row[component] = scalars[component - mask.0.trailing_zeros() as usize];
            }
        }
        Ok(())
    }

    pub(super) fn declare_index_range(&mut self, declaration: &Instruction) -> Result {
        let (file, first) = register(&declaration.operands[0])?;
        for number in (first..MAX_VARYINGS).take(declaration.words[0] as usize) {
            if !self.varyings.indexed.contains(&(file, number)) {
                self.varyings.indexed.push((file, number));
            }
        }
        Ok(())
    }

    /// The registers that an input or output may be, each with the condition under which it is.
    pub(super) fn choices(&mut self, operand: &tpf::Operand) -> Result<Vec<(Scalar, Row)>> {
        let index = match &operand.indices[..] {
            [index] if index.relative.is_some() => self.index(index)?,
            _ => {
                let row = self.varyings.rows.get(&register(operand)?).ok_or_else(|| undeclared(operand))?;
                return Ok(vec![(Scalar::Constant(u32::MAX), *row)]);
            }
        };
        let (mut choices, mut is_inside) = (Vec::new(), Scalar::Constant(0));
        for register in self.varyings.indexed.iter().filter(|(file, _)| *file == operand.file) {
            let is_chosen = self.code.compute_scalar(Op::Eq, [index, Scalar::Constant(register.1)]);
            is_inside = self.code.compute_scalar(Op::Or, [is_inside, is_chosen]);
            choices.extend(self.varyings.rows.get(register).map(|row| (is_chosen, *row)));
        }
        if choices.is_empty() {
            return invalid(format!("{operand} is in no index range"));
        }
        if operand.file == File::Output {
            let is_outside = self.code.compute_scalar(Op::Not, [is_inside]);
            self.code.mark(Fallout::Undefined, &[is_outside], &[index]);
        }
        Ok(choices)
    }
}

fn register(operand: &tpf::Operand) -> Result<(File, u32)> {
    match (operand.file, &operand.indices[..]) {
        (file @ (File::Input | File::Output), [index]) if index.offset < MAX_VARYINGS => {
            Ok((file, index.offset))
        }
        (File::Input | File::Output, _) => invalid(format!("there is no register {operand}")),
        (file, _) => Ok((file, 0)),
    }
}

/// What a register that is alone of its kind holds.
fn lone_varying(file: File, stage: Stage, is_output: bool) -> Option<Varying> {
    let (slot, width) = match (stage, is_output, file) {
        (Stage::Compute { .. }, false, File::ThreadId) => (Slot::DispatchThreadId, 3),
        (Stage::Compute { .. }, false, File::ThreadIdInGroup) => (Slot::GroupThreadId, 3),
        (Stage::Compute { .. }, false, File::GroupId) => (Slot::GroupId, 3),
        (Stage::Compute { .. }, false, File::ThreadIndexInGroup) => (Slot::GroupIndex, 1),
        (Stage::Pixel, false, File::PrimitiveId) => (Slot::PrimitiveId, 1),
        (Stage::Pixel, false, File::CoverageIn) | (Stage::Pixel, true, File::CoverageOut) => {
            (Slot::Coverage, 1)
        }
        (Stage::Pixel, true, File::Depth | File::DepthGreaterEqual | File::DepthLessEqual) => {
            (Slot::Depth, 1)
        }
        (Stage::Pixel, true, File::StencilReference) => (Slot::StencilReference, 1),
        _ => return None,
    };
    Some(Varying::new(slot, slot.kind()?, width))
}

fn slot(element: &Element, stage: Stage, is_output: bool, users: u32) -> Option<Slot> {
    let is_between = match (stage, is_output) {
        (Stage::Compute { .. }, _) => return None,
        (Stage::Pixel, true) => return Some(Slot::Target(element.register)),
        (Stage::Pixel, false) | (Stage::Vertex, true) => true,
        (Stage::Vertex, false) => false,
    };
    Some(match (is_between, element.system_value) {
        (true, SystemValue::Position) => Slot::Position,
        (true, SystemValue::ClipDistance) => Slot::ClipDistance(element.index),
        (true, SystemValue::CullDistance) => Slot::CullDistance(element.index),
        (true, SystemValue::TargetIndex) => Slot::TargetIndex,
        (true, SystemValue::ViewportIndex) => Slot::ViewportIndex,
        (true, SystemValue::PrimitiveId) => Slot::PrimitiveId,
        (true, SystemValue::IsFrontFace) => Slot::FrontFace,
        (false, SystemValue::VertexId) => Slot::VertexId,
        (false, SystemValue::InstanceId) => Slot::InstanceId,
        (_, SystemValue::None | SystemValue::Position | SystemValue::InstanceId) => Slot::User(users),
        _ => return None,
    })
}

/// With one sample for each pixel, it does not matter where in the pixel a value is taken.
fn interpolation(declaration: &Instruction) -> Option<Interpolation> {
    match declaration.interpolation()? {
        tpf::Interpolation::Constant => Some(Interpolation::Flat),
        tpf::Interpolation::Linear | tpf::Interpolation::Centroid | tpf::Interpolation::Sample => {
            Some(Interpolation::Perspective)
        }
        tpf::Interpolation::Unknown(_) => None,
        _ => Some(Interpolation::NoPerspective),
    }
}

fn kind(component_type: ComponentType) -> Option<Kind> {
    match component_type {
        ComponentType::Uint => Some(Kind::Uint),
        ComponentType::Int => Some(Kind::Int),
        ComponentType::Float => Some(Kind::Float),
        _ => None,
    }
}
