//! The read-write buffer. An access becomes one load or store for each word, at a row and a component.
//!
//! A structured buffer has a row for each element. Raw and typed buffers have rows of four words.

use hlslsmith_ir::{Buffer, Dest, Mask, Memory, Op, Operand, Stmt, Swizzle};
use hlslsmith_tpf::{self as tpf, Data, File, Instruction, Opcode};

use super::builder::slot;
use super::operands::{swizzle, undeclared};
use super::{Reader, Result, invalid, unsupported};

/// In the low controls of `dcl_uav_typed`: a buffer, and not a texture.
const BUFFER_DIMENSION: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Uav {
    id: u32,
    layout: Layout,
    width: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Raw,
    Structured,
    Typed,
}

/// Where an access starts.
#[derive(Clone, Copy)]
enum Address {
    Byte(Operand),
    Element { row: Operand, byte: Operand },
}

impl Reader<'_> {
    pub(super) fn declare_uav(&mut self, declaration: &Instruction) -> Result {
        let binding = self.binding(declaration)?;
        let layout = layout(declaration.opcode);
        let width = match layout {
            Layout::Structured => match declaration.words[0] {
                stride if stride == 0 || stride % 4 != 0 => {
                    return invalid("the stride is not in whole words");
                }
                stride @ ..=16 => stride as u8 / 4,
                _ => return unsupported("elements of more than four words"),
            },
            Layout::Typed if declaration.controls & 31 != BUFFER_DIMENSION => {
                return unsupported("a texture");
            }
            Layout::Raw | Layout::Typed => 4,
        };
        if self.declared.uav.replace(Uav { id: binding.id, layout, width }).is_some() {
            return unsupported("a second read-write resource");
        }
        self.code.module.buffer = Some(Buffer { slot: binding.slot, width });
        self.code.module.linkage.buffer = Some(binding.register());
        self.code.module.linkage.stride = (layout == Layout::Structured).then_some(width);
        Ok(())
    }

    pub(super) fn load(&mut self, instruction: &Instruction) -> Result {
        let [destination, address @ .., buffer] = &instruction.operands[..] else {
            return invalid("a load has too few operands");
        };
        let place = self.place(destination)?;
        let (width, address) = self.access(instruction.opcode, buffer, address)?;
        let (register, Swizzle(words)) = (self.code.scratch(), swizzle(buffer)?);
        for index in place.mask.components() {
            let (row, component) = self.word(address, words[index].into());
            let value = self.load_word(width, row, component);
            self.code.body.push(Stmt::copy(Dest { register, mask: Mask::only(index) }, value));
        }
        let value = self.code.slots(place.mask).op(Op::Copy, &[register.into()]);
        self.write(instruction, place, value)
    }

    pub(super) fn store(&mut self, instruction: &Instruction) -> Result {
        let [buffer, address @ .., value] = &instruction.operands[..] else {
            return invalid("a store has too few operands");
        };
        let (width, address) = self.access(instruction.opcode, buffer, address)?;
        let mask = Mask(buffer.components.mask());
        if !matches!(mask.0, 1 | 3 | 7 | 15) {
            return invalid("a store's mask must be x, xy, xyz or xyzw");
        }
        let value = self.source(value, mask, Data::Bits)?;
        for index in mask.components() {
            let (row, component) = self.word(address, index as u32);
            self.store_word(width, row, component, slot(value, index));
        }
        Ok(())
    }

    /// The width of the buffer's rows, and the address that the operands give.
    fn access(
        &mut self,
        opcode: Opcode,
        buffer: &tpf::Operand,
        address: &[tpf::Operand],
    ) -> Result<(u8, Address)> {
        if buffer.file != File::Uav {
            return unsupported(format!("the resource {buffer}"));
        }
        let id = buffer.indices.first().map(|index| index.offset);
        let uav = self.declared.uav.filter(|uav| Some(uav.id) == id).ok_or_else(|| undeclared(buffer))?;
        if uav.layout != layout(opcode) {
            return invalid("the buffer is declared with another layout");
        }
        let first = self.scalar(&address[0])?;
        let address = match uav.layout {
            Layout::Raw => Address::Byte(first),
            Layout::Structured => Address::Element { row: first, byte: self.scalar(&address[1])? },
            Layout::Typed => Address::Element { row: first, byte: Operand::splat(0) },
        };
        Ok((uav.width, address))
    }

    /// The row and component of the word that lies `distance` words after `address`.
    fn word(&mut self, address: Address, distance: u32) -> (Operand, Operand) {
        let mut code = self.code.slots(Mask::X);
        let mut in_words = |byte| match byte {
            Operand::Constant([byte, ..]) => Operand::splat(byte / 4 + distance),
            _ => {
                let first = code.with(Op::UShr, byte, 2);
                code.with(Op::Add, first, distance)
            }
        };
        match address {
            Address::Element { row, byte } => (row, in_words(byte)),
            Address::Byte(byte) => {
                let word = in_words(byte);
                (code.with(Op::UShr, word, 2), code.with(Op::And, word, 3))
            }
        }
    }

    /// A component past the row's end is unset.
    fn load_word(&mut self, width: u8, row: Operand, component: Operand) -> Operand {
        let mut code = self.code.slots(Mask::X);
        let mut value = Operand::Unset;
        for candidate in candidates(width, component) {
            let word = code.load(Memory::Buffer, row, Swizzle::splat(candidate));
            value = match component {
                Operand::Constant(_) => word,
                _ => {
                    let chosen = code.with(Op::Eq, component, candidate.into());
                    code.op(Op::Select, &[chosen, word, value])
                }
            };
        }
        slot(value, 0)
    }

    /// A component past the row's end is a fault.
    fn store_word(&mut self, width: u8, row: Operand, component: Operand, value: Operand) {
        let mut stmt = Stmt::Unreachable;
        for candidate in candidates(width, component) {
            let store =
                Stmt::Store { memory: Memory::Buffer, row, mask: Mask::only(candidate.into()), value };
            stmt = match component {
                Operand::Constant(_) => store,
                _ => {
                    let chosen = self.code.slots(Mask::X).with(Op::Eq, component, candidate.into());
                    Stmt::branch(chosen, vec![store], vec![stmt])
                }
            };
        }
        self.code.body.push(stmt);
    }
}

/// The components of a row that `component` may stand for.
fn candidates(width: u8, component: Operand) -> impl Iterator<Item = u8> {
    (0..width).filter(move |&candidate| match component {
        Operand::Constant([known, ..]) => known == candidate.into(),
        _ => true,
    })
}

fn layout(opcode: Opcode) -> Layout {
    match opcode {
        Opcode::DclUavRaw | Opcode::LdRaw | Opcode::StoreRaw => Layout::Raw,
        Opcode::DclUavStructured | Opcode::LdStructured | Opcode::StoreStructured => Layout::Structured,
        _ => Layout::Typed,
    }
}
