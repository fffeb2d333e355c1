//! Loads and stores, whose row may differ from lane to lane.

use hlslsmith_ir::{ArrayId, Dest, Mask, Memory, Operand, Swizzle};
use hlslsmith_reference::ops::Binary;
use hlslsmith_reference::{Arithmetic, Domain, Value};

use super::{DISCARDED, Hazard, Interpreter, NOT_VULKAN};

/// The domain knows where the buffer ends. Past this row, an address would wrap round to a real one.
const BUFFER_ROWS: u32 = u32::MAX / 4;

impl<D: Domain> Interpreter<'_, '_, D> {
    pub(super) fn load(
        &mut self,
        dest: Dest,
        memory: Memory,
        row: &Operand,
        swizzle: Swizzle,
        mask: D::Mask,
    ) {
        let (row, module) = (self.operand(row, 0), self.context.module);
        let rows = match memory {
            Memory::Array(array) => module.arrays[array.0 as usize].rows,
            Memory::Constants => module.constant_rows,
            Memory::Buffer => BUFFER_ROWS,
        };
        let chosen = if memory == Memory::Buffer {
            Default::default()
        } else {
            self.domain.split(&row.bits, mask, rows)
        };
        let outside = self.domain.at_least(&row.bits, rows);
        self.flag(NOT_VULKAN, row.unset, mask);
        self.write(dest, mask, |this, slot| {
            let component = u32::from(swizzle.0[slot]);
            let mut value = if memory == Memory::Buffer {
                let address = this.buffer_address(&row.bits, component);
                this.domain.load(mask, &address)
            } else {
                this.gather(memory, &chosen, component)
            };
            if memory == Memory::Constants {
                let zero = this.domain.constant(0);
                this.domain.assign(outside, &mut value.bits, &zero);
            } else {
                value.unset = this.domain.or(value.unset, outside);
            }
            value.unset = this.domain.or(value.unset, row.unset);
            value.poison = this.domain.or(value.poison, row.poison);
            value
        });
    }

    /// One component of each lane's row. Lanes with no row get any value.
    fn gather(&mut self, memory: Memory, rows: &[(u32, D::Mask)], component: u32) -> Value<D> {
        let mut result: Option<Value<D>> = None;
        for &(row, lanes) in rows {
            let value = match memory {
                Memory::Array(array) => self.state.cells[self.cell(array, row) + component as usize].clone(),
                _ => Value::new(self.domain.uniform(row * 4 + component)),
            };
            match &mut result {
                Some(result) => result.assign(self.domain, lanes, &value),
                None => result = Some(value),
            }
        }
        result.unwrap_or_else(|| Value::new(self.domain.constant(0)))
    }

    pub(super) fn store(
        &mut self,
        memory: Memory,
        row: &Operand,
        components: Mask,
        value: &Operand,
        mask: D::Mask,
    ) {
        let row = self.decide(row, Hazard::UnsetAddress, mask);
        let Memory::Array(array) = memory else {
            let outside = self.domain.at_least(&row, BUFFER_ROWS);
            let dropped = self.domain.or(outside, self.state.flags[DISCARDED]);
            let alive = self.domain.without(mask, dropped);
            for component in components.components() {
                let (address, value) =
                    (self.buffer_address(&row, component as u32), self.operand(value, component));
                self.domain.store(alive, &address, &value);
            }
            return;
        };
        let rows = self.context.module.arrays[array.0 as usize].rows;
        let outside = self.domain.at_least(&row, rows);
        self.undefine(Hazard::Index, outside, mask);
        for (row, lanes) in self.domain.split(&row, mask, rows) {
            for component in components.components() {
                let (cell, value) = (self.cell(array, row) + component, self.operand(value, component));
                self.state.cells[cell].assign(self.domain, lanes, &value);
            }
        }
    }

    fn cell(&self, array: ArrayId, row: u32) -> usize {
        let width = self.context.module.arrays[array.0 as usize].width;
        self.context.arrays[array.0 as usize] + row as usize * usize::from(width)
    }

    fn buffer_address(&mut self, row: &D::Word, component: u32) -> D::Word {
        let width = self.context.module.buffer.map_or(1, |buffer| buffer.width);
        let first = self.domain.with_constant(Binary::Mul, row, width.into());
        self.domain.with_constant(Binary::Add, &first, component)
    }
}
