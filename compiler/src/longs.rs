//! Which registers and arrays may hold more than 32 bits. The IR does not say, and both back ends must know.

use hlslsmith_ir::{Memory, Module, Op, Operand, Stmt, walk};
use hlslsmith_machine::Width;

pub(crate) struct Longs {
    pub(crate) registers: Vec<bool>,
    pub(crate) arrays: Vec<bool>,
}

/// Whether the operation gives a truth of 32 bits, whatever its operands have.
pub(crate) fn compares(op: Op) -> bool {
    use Op::*;
    matches!(op, Eq | Ne | ULt | UGe | SLt | SGe | FEq | FNe | FLt | FGe)
}

impl Longs {
    /// `body` is all the code of `module`.
    pub(crate) fn find(module: &Module, body: &[Stmt]) -> Self {
        let mut found = Vec::new();
        walk(body, &mut |stmt| match stmt {
            Stmt::Compute { op, dest, widths, .. } if widths.to == Width::Bits64 && !compares(*op) => {
                found.push(dest.register.0 as usize)
            }
            Stmt::Exchange { exchange, format, dest, .. }
                if format.width == Width::Bits64 && exchange.keeps_format() =>
            {
                found.push(dest.register.0 as usize)
            }
            _ => {}
        });
        // The arrays are numbered after the registers.
        let first_array = module.registers.len();
        let mut is_long = vec![false; first_array + module.arrays.len()];
        let mut feeds = if found.is_empty() { Vec::new() } else { copies(body, first_array, is_long.len()) };
        while let Some(index) = found.pop() {
            is_long[index] = true;
            found.append(&mut feeds[index]);
        }
        Self { arrays: is_long.split_off(first_array), registers: is_long }
    }
}

/// For each register and array, those that it is copied to.
fn copies(body: &[Stmt], first_array: usize, count: usize) -> Vec<Vec<usize>> {
    let mut feeds = vec![Vec::new(); count];
    walk(body, &mut |stmt| {
        let (sources, target) = match stmt {
            Stmt::Compute { op: Op::Copy | Op::Select, dest, args, .. } => {
                (&args[..], dest.register.0 as usize)
            }
            Stmt::Store { memory: Memory::Array(array), value, .. } => {
                (std::slice::from_ref(value), first_array + array.0 as usize)
            }
            Stmt::Load { memory: Memory::Array(array), dest, .. } => {
                return feeds[first_array + array.0 as usize].push(dest.register.0 as usize);
            }
            _ => return,
        };
        for source in sources {
            if let Operand::Register(register, _) = source {
                feeds[register.0 as usize].push(target);
            }
        }
    });
    feeds
}
