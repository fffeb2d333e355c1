//! Gives each declared register its storage in the IR.

use hlslsmith_ir::{Array, ArrayId, Mask, Memory, Operand, Register, Stmt};
use hlslsmith_tpf::{self as tpf, File, Instruction, MAX_CONSTANT_ROWS, MAX_TEMPS, Opcode};
use rustc_hash::FxHashMap;

use super::buffer::Uav;
use super::interface::Part;
use super::{Reader, Result, invalid, unsupported};

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub(super) temps: Vec<Register>,
    pub(super) indexable_temps: FxHashMap<u32, ArrayId>,
    /// Four components each, of which those that are not declared stay unset.
    pub(super) inputs: FxHashMap<(File, u32), Register>,
    /// The declared components of each.
    pub(super) outputs: FxHashMap<u32, Mask>,
    pub(super) input_parts: Vec<Part>,
    pub(super) output_parts: Vec<Part>,
    /// Each with its rows.
    pub(super) constant_buffers: FxHashMap<u32, (Binding, u32)>,
    /// The words of the immediate constant buffer, and an array that holds them and then a row of zeros.
    pub(super) immediates: Option<(&'a [u32], ArrayId)>,
    pub(super) uav: Option<Uav>,
    /// The `r` registers and elements of `x` registers so far.
    temp_count: u32,
}

/// Where a `cb` or `u` register is bound.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    /// What the code calls it. Before model 5.1 that is its slot.
    pub(super) id: u32,
    pub(super) slot: u32,
    pub(super) space: u32,
}

impl Binding {
    pub(super) fn register(self) -> (u32, u32) {
        (self.slot, self.space)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn declare(&mut self, declaration: &'a Instruction) -> Result {
        use Opcode::*;
        match (declaration.opcode, &declaration.words[..]) {
            (DclTemps, &[count, ..]) => self.declare_temps(count),
            (DclIndexableTemp, &[number, rows, width, ..]) => {
                self.declare_indexable_temp(number, rows, width)
            }
            (DclConstantBuffer, _) => self.declare_constant_buffer(declaration),
            (CustomData, words) if declaration.controls == Instruction::IMMEDIATE_CONSTANT_BUFFER => {
                self.declare_immediates(words)
            }
            (DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv, _) => {
                self.declare_input(declaration)
            }
            (DclOutput | DclOutputSgv | DclOutputSiv, _) => self.declare_output(declaration),
            (DclUavRaw | DclUavStructured | DclUavTyped, _) => self.declare_uav(declaration),
            // The rest matter only to instructions and operands that are refused where they stand.
            _ => Ok(()),
        }
    }

    /// Whether `cb` and `u` operands name a range first, and then a register within it.
    pub(super) fn has_ranges(&self) -> bool {
        self.shader.program.model >= (5, 1)
    }

    pub(super) fn binding(&self, declaration: &Instruction) -> Result<Binding> {
        let indices = &declaration.operands[0].indices[..];
        match (self.has_ranges(), indices, declaration.words.last()) {
            (false, [slot, ..], _) => Ok(Binding { id: slot.offset, slot: slot.offset, space: 0 }),
            (true, [id, first, last], Some(&space)) if first == last => {
                Ok(Binding { id: id.offset, slot: first.offset, space })
            }
            (true, [_, _, _], Some(_)) => unsupported("an array of resources"),
            _ => invalid("the declaration is incomplete"),
        }
    }

    fn count_temps(&mut self, count: u32) -> Result {
        self.declared.temp_count = self.declared.temp_count.saturating_add(count);
        if self.declared.temp_count > MAX_TEMPS {
            return invalid(format!("there are more than {MAX_TEMPS} temporary registers"));
        }
        Ok(())
    }

    fn declare_temps(&mut self, count: u32) -> Result {
        if !self.declared.temps.is_empty() {
            return invalid("the temporary registers are declared twice");
        }
        self.count_temps(count)?;
        self.declared.temps = (0..count).map(|_| self.code.module.add_register(4)).collect();
        Ok(())
    }

    fn declare_indexable_temp(&mut self, number: u32, rows: u32, width: u32) -> Result {
        if rows == 0 || !(1..=4).contains(&width) {
            return invalid("no register has that size");
        }
        self.count_temps(rows)?;
        let array = self.code.module.add_array(Array { rows, width: width as u8 });
        match self.declared.indexable_temps.insert(number, array) {
            Some(_) => invalid(format!("x{number} is declared twice")),
            None => Ok(()),
        }
    }

    fn declare_constant_buffer(&mut self, declaration: &Instruction) -> Result {
        let binding = self.binding(declaration)?;
        let rows = match (self.has_ranges(), &declaration.operands[0].indices[..], &declaration.words[..]) {
            (false, [_, tpf::Index { offset: rows, .. }], _) | (true, _, [rows, _]) => *rows,
            _ => return invalid("the declaration has no size"),
        };
        if rows > MAX_CONSTANT_ROWS {
            return invalid(format!("a constant buffer has more than {MAX_CONSTANT_ROWS} elements"));
        }
        // A size of zero says that it is not known.
        let rows = if rows == 0 { MAX_CONSTANT_ROWS } else { rows };
        self.declared.constant_buffers.insert(binding.id, (binding, rows));
        Ok(())
    }

    /// The constant buffer with the lowest register gets the inputs.
    pub(super) fn bind_constants(&mut self) {
        let buffers = self.declared.constant_buffers.values();
        if let Some(&(binding, rows)) =
            buffers.min_by_key(|(binding, _)| (binding.space, binding.slot, binding.id))
        {
            self.code.module.linkage.constants = Some(binding.register());
            self.code.module.constant_rows = rows;
        }
    }

    fn declare_immediates(&mut self, words: &'a [u32]) -> Result {
        let rows = words.len() / 4;
        if self.declared.immediates.is_some()
            || !words.len().is_multiple_of(4)
            || rows > MAX_CONSTANT_ROWS as usize
        {
            return invalid(format!(
                "a shader may have one such buffer, of up to {MAX_CONSTANT_ROWS} whole elements"
            ));
        }
        let array = self.code.module.add_array(Array { rows: rows as u32 + 1, width: 4 });
        self.code.body.extend((0..=rows as u32).map(|row| Stmt::Store {
            memory: Memory::Array(array),
            row: Operand::splat(row),
            mask: Mask::first(4),
            value: immediate_row(words, row),
        }));
        self.declared.immediates = Some((words, array));
        Ok(())
    }
}

/// An element of the immediate constant buffer. Those past its end are zero.
pub(super) fn immediate_row(words: &[u32], row: u32) -> Operand {
    Operand::Constant(words.as_chunks().0.get(row as usize).copied().unwrap_or_default())
}
