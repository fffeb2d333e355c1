//! Drops the registers and arrays that nothing mentions.
//!
//! Inlined and unrolled copies share their temporaries, which would look to a back end like values that meet where
//! paths join. So a register whose values never leave straight code becomes a new one in each stretch.

use hlslsmith_ir::{Array, ArrayId, Memory, Module, Operand, Register, Stmt};

/// Keeps the items that are asked for, in the order of asking.
struct Table<T> {
    old: Vec<(T, Option<u32>)>,
    kept: Vec<T>,
}

impl<T: Copy> Table<T> {
    fn new(items: &[T]) -> Self {
        Self { old: items.iter().map(|&item| (item, None)).collect(), kept: Vec::new() }
    }

    fn keep(&mut self, index: &mut u32) {
        let (item, new) = &mut self.old[*index as usize];
        *index = *new.get_or_insert_with(|| {
            self.kept.push(*item);
            self.kept.len() as u32 - 1
        });
    }
}

pub(super) fn renumber(module: &mut Module, is_temporary: &dyn Fn(Register) -> bool) {
    let (registers, arrays) = (Table::new(&module.registers), Table::new(&module.arrays));
    let mut tables = Tables { registers, arrays, is_temporary, temporaries: Vec::new() };
    for varying in module.inputs.iter_mut().chain(&mut module.outputs) {
        tables.registers.keep(&mut varying.register.0);
    }
    tables.body(&mut module.functions[0].body);
    (module.registers, module.arrays) = (tables.registers.kept, tables.arrays.kept);
}

struct Tables<'a> {
    registers: Table<u8>,
    arrays: Table<Array>,
    is_temporary: &'a dyn Fn(Register) -> bool,
    /// Those written in this straight code.
    temporaries: Vec<Register>,
}

impl Tables<'_> {
    fn body(&mut self, body: &mut [Stmt]) {
        for stmt in body {
            for (operand, _) in stmt.operands_mut() {
                if let Operand::Register(register, _) = operand {
                    self.registers.keep(&mut register.0);
                }
            }
            if let Stmt::Load { memory, .. } | Stmt::Store { memory, .. } = stmt
                && let Memory::Array(ArrayId(array)) = memory
            {
                self.arrays.keep(array);
            }
            if let Some(dest) = stmt.dest_mut() {
                self.temporaries
                    .extend(Some(dest.register).filter(|&register| (self.is_temporary)(register)));
                self.registers.keep(&mut dest.register.0);
            } else if !matches!(stmt, Stmt::Store { .. } | Stmt::Access(_)) {
                self.end_straight_code();
                stmt.bodies_mut().for_each(|inner| self.body(inner));
            }
        }
        self.end_straight_code();
    }

    fn end_straight_code(&mut self) {
        self.temporaries.drain(..).for_each(|register| self.registers.old[register.0 as usize].1 = None);
    }
}
