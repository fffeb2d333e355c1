//! Gives each declared register its storage in the IR.

use hlslsmith_ir::{Array, ArrayId, Memory, Register, ResourceId};
use hlslsmith_tpf::{File, Instruction, MAX_CONSTANT_ROWS, MAX_TEMPS, Opcode};
use rustc_hash::FxHashMap;

use super::interface::Row;
use super::{Reader, Result, invalid};
use crate::builder::Scalar;

#[derive(Default)]
pub(super) struct Declarations<'a> {
    /// In ascending order.
    pub(super) temps: Vec<Register>,
    pub(super) indexable_temps: FxHashMap<u32, ArrayId>,
    /// By what the code calls them.
    pub(super) resources: FxHashMap<(File, u32), ResourceId>,
    /// Each `g` register, with the bytes of a structure if it is made of those.
    pub(super) shared: FxHashMap<u32, (ResourceId, Option<u32>)>,
    /// The words of the immediate constant buffer, and an array that holds them and then a row of zeros.
    pub(super) immediates: Option<(&'a [u32], ArrayId)>,
    /// The `r` registers and elements of `x` registers so far.
    temp_count: u32,
}

impl<'a> Reader<'a> {
    pub(super) fn declare(&mut self, declaration: &'a Instruction) -> Result {
        use Opcode::*;
        match (declaration.opcode, &declaration.words[..]) {
            (DclTemps, &[count, ..]) => self.declare_temps(count),
            (DclIndexableTemp, &[number, rows, width, ..]) => {
                self.declare_indexable_temp(number, rows, width)
            }
            (DclGlobalFlags, _) => {
                self.code.module.linkage.tests_early = declaration.controls & Instruction::TESTS_EARLY != 0;
                Ok(())
            }
            (CustomData, words) if declaration.controls == Instruction::IMMEDIATE_CONSTANT_BUFFER => {
                self.declare_immediates(words)
            }
            (DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv, _) => {
                self.declare_varying(declaration, false)
            }
            (DclOutput | DclOutputSgv | DclOutputSiv, _) => self.declare_varying(declaration, true),
            (DclIndexRange, _) => self.declare_index_range(declaration),
            (DclConstantBuffer | DclSampler | DclResource | DclResourceRaw | DclResourceStructured, _)
            | (DclUavRaw | DclUavStructured | DclUavTyped, _) => self.declare_resource(declaration),
            (DclTgsmRaw | DclTgsmStructured, _) => self.declare_shared(declaration),
            // The rest matter only to instructions and operands that are refused where they stand.
            _ => Ok(()),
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
        self.declared.temps = (0..count).map(|_| self.code.register(4)).collect();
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
        for row in 0..=rows as u32 {
            self.code.store(Memory::Array(array), Scalar::Constant(row), 0, &immediate_row(words, row));
        }
        self.declared.immediates = Some((words, array));
        Ok(())
    }
}

/// An element of the immediate constant buffer. Those past its end are zero.
pub(super) fn immediate_row(words: &[u32], row: u32) -> Row {
    words.as_chunks().0.get(row as usize).copied().unwrap_or_default().map(Scalar::Constant)
}
