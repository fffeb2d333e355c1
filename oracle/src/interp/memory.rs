//! Loads and stores, whose row may differ from lane to lane.

use hlslsmith_ir::{ArrayId, Dest, Mask, Memory, Operand, Swizzle};
use hlslsmith_machine::{Arithmetic, Domain, Value, View};

use super::{Hazard, Interpreter, NOT_VULKAN};

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(never)]
    pub(super) fn load(
        &mut self,
        dest: Dest,
        memory: Memory,
        row: &Operand,
        swizzle: Swizzle,
        mask: D::Mask,
    ) {
        let module = self.context.module;
        let rows = match memory {
            Memory::Array(array) => module.arrays[array.0 as usize].rows,
            Memory::Constants(id) => module.resource(id).element.len().div_ceil(4) as u32,
        };
        if let &Operand::Constant([row, ..]) = row
            && row < rows
        {
            return self
                .write(dest, mask, |this, slot| this.gather(memory, &[(row, mask)], swizzle.0[slot].into()));
        }
        let row = self.operand(row, 0);
        let chosen = self.domain.split(&row.bits, mask, rows);
        let outside = self.domain.at_least(&row.bits, rows);
        self.flag(NOT_VULKAN, row.unset, mask);
        self.write(dest, mask, |this, slot| {
            let component = u32::from(swizzle.0[slot]);
            let mut value = this.gather(memory, &chosen, component);
            if !matches!(memory, Memory::Array(_)) {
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
                Memory::Constants(id) => {
                    Value::new(match self.context.linked.views[id.0 as usize].clone().next() {
                        Some(view) => self.domain.uniform(View(view), row * 4 + component),
                        None => self.domain.constant(0),
                    })
                }
            };
            match &mut result {
                Some(result) => result.assign(self.domain, lanes, &value),
                None => result = Some(value),
            }
        }
        result.unwrap_or_else(|| Value::new(self.domain.constant(0)))
    }

    #[inline(never)]
    pub(super) fn store(
        &mut self,
        memory: Memory,
        row: &Operand,
        components: Mask,
        value: &Operand,
        mask: D::Mask,
    ) {
        let Memory::Array(array) = memory else { unreachable!("constants are never stored to") };
        let row = self.decide(row, Hazard::UnsetAddress, mask);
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
}
