//! Removes what translation wrote only in case it was needed.
//!
//! One walk from the last statement to the first drops every write that has no reader or effect, and makes an operation write
//! straight to where the next statement would copy its result. Then the unused registers go.

use std::mem;

use hlslsmith_ir::{self as ir, Dest, Mask, Op, Operand, Register, Stmt, Swizzle};
use hlslsmith_machine::Access;

pub(crate) fn tidy(module: &mut ir::Module) {
    let mut reads = Reads(vec![[0; 4]; module.registers.len()]);
    module.functions.iter().for_each(|function| ir::walk(&function.body, &mut |stmt| reads.count(stmt, 1)));
    for output in &module.outputs {
        reads.0[output.register.0 as usize].iter_mut().for_each(|count| *count += 1);
    }
    module.functions.iter_mut().for_each(|function| reads.sweep(&mut function.body));
    renumber_registers(module);
}

/// How many slots of operands read each component of each register.
struct Reads(Vec<[i32; 4]>);

impl Reads {
    fn count(&mut self, stmt: &Stmt, change: i32) {
        for (operand, slots) in stmt.operands() {
            if let Operand::Register(register, Swizzle(swizzle)) = *operand {
                let counts = &mut self.0[register.0 as usize];
                slots.components().for_each(|slot| counts[usize::from(swizzle[slot])] += change);
            }
        }
    }

    fn of(&self, register: Register, component: usize) -> i32 {
        self.0[register.0 as usize][component]
    }

    fn sweep(&mut self, body: &mut Vec<Stmt>) {
        let mut kept: Vec<Stmt> = Vec::with_capacity(body.len());
        while let Some(mut stmt) = body.pop() {
            let inner: Vec<_> = stmt.bodies_mut().collect();
            inner.into_iter().rev().for_each(|body| self.sweep(body));
            self.count(&stmt, -1);
            let has_effect = match &stmt {
                Stmt::Compute { edges, .. } => edges.have_effect(),
                Stmt::Access(it) => it.access.writes(),
                _ => false,
            };
            if let Some(Dest { register, mask }) = stmt.dest_mut().filter(|_| !has_effect) {
                let unread = mask.components().filter(|&component| self.of(*register, component) == 0);
                *mask = unread.fold(*mask, |mask, component| mask.without(Mask::only(component)));
            }
            // A result that nothing takes does not depend on the order of invocations.
            if let Stmt::Access(it) = &mut stmt
                && matches!(it.access, Access::Atomic(_))
            {
                it.dest = it
                    .dest
                    .filter(|dest| dest.mask.components().any(|slot| self.of(dest.register, slot) > 0));
            }
            let is_idle = match &stmt {
                Stmt::If { then, otherwise, .. } => then.is_empty() && otherwise.is_empty(),
                _ => stmt.dest().is_some_and(|dest| dest.mask.is_empty()),
            };
            if !is_idle {
                self.count(&stmt, 1);
                if let Some(copy) = kept.pop_if(|next| self.absorb(&mut stmt, next)) {
                    self.count(&copy, -1);
                }
                kept.push(stmt);
            }
        }
        body.extend(kept.into_iter().rev());
    }

    /// If `next` is a copy and the only reader of what `stmt` writes, makes `stmt` write there instead.
    fn absorb(&self, stmt: &mut Stmt, next: &Stmt) -> bool {
        let &Stmt::Compute { op: Op::Copy, dest, args: [Operand::Register(register, order), ..], .. } = next
        else {
            return false;
        };
        let mask = order.reads(dest.mask);
        let is_only_reader = mask.components().all(|component| self.of(register, component) == 1);
        if stmt.dest() != Some(Dest { register, mask }) || !is_only_reader {
            return false;
        }
        match stmt {
            Stmt::Compute { dest: old, args, .. } => {
                (*old, *args) = (dest, args.map(|arg| arg.swizzled(order)))
            }
            Stmt::Load { dest: old, swizzle, .. } => {
                (*old, *swizzle) = (dest, Swizzle(order.0.map(|slot| swizzle.0[usize::from(slot)])));
            }
            Stmt::Access(it) => {
                (it.dest, it.swizzle) =
                    (Some(dest), Swizzle(order.0.map(|slot| it.swizzle.0[usize::from(slot)])));
            }
            Stmt::Exchange { exchange, dest: old, .. } if exchange.results() == 1 => *old = dest,
            _ => return false,
        }
        true
    }
}

fn renumber_registers(module: &mut ir::Module) {
    let widths = mem::take(&mut module.registers);
    let mut renamed = vec![None; widths.len()];
    let mut rename = |register: &mut Register| {
        let old = register.0 as usize;
        *register = *renamed[old].get_or_insert_with(|| {
            module.registers.push(widths[old]);
            Register(module.registers.len() as u32 - 1)
        });
    };
    module.inputs.iter_mut().chain(&mut module.outputs).for_each(|varying| rename(&mut varying.register));
    let mut rename_all = |stmt: &mut Stmt| {
        for (operand, _) in stmt.operands_mut() {
            if let Operand::Register(register, _) = operand {
                rename(register);
            }
        }
        if let Some(dest) = stmt.dest_mut() {
            rename(&mut dest.register);
        }
    };
    module.functions.iter_mut().for_each(|function| ir::walk_mut(&mut function.body, &mut rename_all));
}
