//! Inputs and outputs. Each element of a signature is one varying, and several may share a TPF register.

use hlslsmith_ir::{Dest, Kind, Mask, Operand, Register, Slot, Stage, Stmt, Swizzle, Varying};
use hlslsmith_tpf::{self as tpf, ComponentType, Element, File, Instruction, MAX_VARYINGS, SystemValue};

use super::{Reader, Result, invalid, unsupported};

/// The components of a `v` or `o` register that one varying occupies.
#[derive(Clone, Copy)]
pub(super) struct Part {
    number: u32,
    mask: Mask,
    varying: Register,
}

impl Part {
    fn first(self) -> u8 {
        self.mask.0.trailing_zeros() as u8
    }
}

impl Reader<'_> {
    /// Elements with no slot are passed over here, and refused only if the code declares them.
    pub(super) fn declare_signatures(&mut self) -> Result {
        let shader = self.shader;
        (self.code.module.inputs, self.declared.input_parts) = self.signature(&shader.inputs, false)?;
        (self.code.module.outputs, self.declared.output_parts) = self.signature(&shader.outputs, true)?;
        Ok(())
    }

    fn signature(&mut self, elements: &[Element], is_output: bool) -> Result<(Vec<Varying>, Vec<Part>)> {
        let (mut varyings, mut parts) = (Vec::<Varying>::new(), Vec::<Part>::new());
        for element in elements.iter().filter(|element| element.register < MAX_VARYINGS && element.mask != 0)
        {
            // As in the source, the user's own semantics are numbered in order.
            let users = varyings.iter().filter(|varying| matches!(varying.slot, Slot::User(_))).count();
            let slot = slot(element, self.code.module.stage, is_output, users as u32);
            let (Some(slot), Some(kind)) = (slot, kind(element.component_type)) else { continue };
            if matches!(slot, Slot::Target(register) if register != element.index) {
                return invalid("a render target is not in the register of its number");
            }
            let (number, mask) = (element.register, Mask(element.mask));
            if parts.iter().any(|part| part.number == number && !(part.mask & mask).is_empty()) {
                return unsupported("a signature whose elements overlap");
            }
            let register =
                self.code.module.add_register((mask.0.ilog2() - mask.0.trailing_zeros() + 1) as u8);
            let semantic = format!("{}{}", element.name, element.index);
            varyings.push(Varying { slot, semantic, kind, register });
            parts.push(Part { number, mask, varying: register });
        }
        Ok((varyings, parts))
    }

    /// Gathers what is declared of the register in one that the code can read with any swizzle.
    pub(super) fn declare_input(&mut self, declaration: &Instruction) -> Result {
        let operand = &declaration.operands[0];
        let number = register_number(operand)?;
        let declared = if operand.components.mask() == 0 { Mask::X } else { Mask(operand.components.mask()) };
        let parts = match operand.file {
            File::Input => overlapping(&self.declared.input_parts, number, declared)?,
            file => vec![self.thread_number(file)?],
        };
        let module = &mut self.code.module;
        // The signature alone does not make a driver fill the register with the position.
        let is_position = |part: &Part| {
            module.inputs.iter().any(|input| (input.register, input.slot) == (part.varying, Slot::Position))
        };
        if !declaration.opcode.declares_system_value() && parts.iter().any(is_position) {
            return invalid("the position is not declared as a system value");
        }
        let register =
            *self.declared.inputs.entry((operand.file, number)).or_insert_with(|| module.add_register(4));
        for part in parts.into_iter().filter(|part| !(part.mask & declared).is_empty()) {
            let swizzle = Swizzle([0, 1, 2, 3].map(|component: u8| component.saturating_sub(part.first())));
            let dest = Dest { register, mask: part.mask & declared };
            self.code.body.push(Stmt::copy(dest, Operand::Register(part.varying, swizzle)));
        }
        Ok(())
    }

    /// The inputs of a compute shader are in no signature.
    fn thread_number(&mut self, file: File) -> Result<Part> {
        let module = &mut self.code.module;
        let (slot, width) = match (module.stage, file) {
            (Stage::Compute { .. }, File::ThreadId) => (Slot::DispatchThreadId, 3),
            (Stage::Compute { .. }, File::ThreadIdInGroup) => (Slot::GroupThreadId, 3),
            (Stage::Compute { .. }, File::GroupId) => (Slot::GroupId, 3),
            (Stage::Compute { .. }, File::ThreadIndexInGroup) => (Slot::GroupIndex, 1),
            _ => return unsupported("this input"),
        };
        let known = module.inputs.iter().find(|input| input.slot == slot).map(|input| input.register);
        let varying = known.unwrap_or_else(|| {
            let register = module.add_register(width);
            module.inputs.push(Varying { slot, semantic: String::new(), kind: Kind::Uint, register });
            register
        });
        Ok(Part { number: 0, mask: Mask::first(width), varying })
    }

    pub(super) fn declare_output(&mut self, declaration: &Instruction) -> Result {
        let operand = &declaration.operands[0];
        if operand.file != File::Output {
            return unsupported("this output");
        }
        let (number, mask) = (register_number(operand)?, Mask(operand.components.mask()));
        overlapping(&self.declared.output_parts, number, mask)?;
        let declared = self.declared.outputs.entry(number).or_insert(Mask::NONE);
        *declared = *declared | mask;
        Ok(())
    }

    /// Gives each varying in an `o` register its share of a value.
    pub(super) fn write_output(&mut self, number: u32, mask: Mask, value: Operand) {
        for part in self.declared.output_parts.iter().filter(|part| part.number == number) {
            let dest = Dest { register: part.varying, mask: Mask((mask & part.mask).0 >> part.first()) };
            let swizzle = Swizzle([0, 1, 2, 3].map(|component| (component + part.first()).min(3)));
            self.code.body.extend((!dest.mask.is_empty()).then(|| Stmt::copy(dest, value.swizzled(swizzle))));
        }
    }
}

/// Registers that are alone of their kind count as number 0.
pub(super) fn register_number(operand: &tpf::Operand) -> Result<u32> {
    match (operand.file, &operand.indices[..]) {
        (File::Input | File::Output, [index]) if index.relative.is_some() => {
            unsupported("an input or output that is chosen at run time")
        }
        (File::Input | File::Output, [index]) if index.offset < MAX_VARYINGS => Ok(index.offset),
        (File::Input | File::Output, _) => invalid(format!("there is no register {operand}")),
        _ => Ok(0),
    }
}

fn overlapping(parts: &[Part], number: u32, mask: Mask) -> Result<Vec<Part>> {
    let overlaps = |part: &Part| part.number == number && !(part.mask & mask).is_empty();
    let found: Vec<Part> = parts.iter().copied().filter(overlaps).collect();
    if found.is_empty() { unsupported("a register whose semantic is missing or unknown") } else { Ok(found) }
}

fn slot(element: &Element, stage: Stage, is_output: bool, users: u32) -> Option<Slot> {
    match (stage, is_output, element.system_value) {
        (Stage::Pixel, true, _) => Some(Slot::Target(element.register)),
        (Stage::Pixel, false, SystemValue::Position) | (Stage::Vertex, true, SystemValue::Position) => {
            Some(Slot::Position)
        }
        (Stage::Vertex, false, SystemValue::VertexId) => Some(Slot::VertexId),
        (Stage::Pixel | Stage::Vertex, _, SystemValue::None | SystemValue::Position) => {
            Some(Slot::User(users))
        }
        _ => None,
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
