//! Finds the registers that may be written in all lanes, whatever the mask.
//!
//! Such a register has one write, and every read follows it in its own statement list or inside a later statement of
//! that list. So a lane that reads it has just written it. Most values of SPIR-V are like that, and not masking them
//! saves a blend and keeps uniform values scalar.

use hlslsmith_ir::{Module, Stmt};

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unwritten,
    /// The walk is in the list that has its write, and past the write.
    Open,
    Closed,
    Lasting,
}

/// For each register, whether it is a temporary.
pub(super) fn find(module: &Module) -> Vec<bool> {
    let mut lives = vec![Life::Unwritten; module.registers.len()];
    module.outputs.iter().for_each(|output| lives[output.register.0 as usize] = Life::Lasting);
    module.functions.iter().for_each(|function| walk(&function.body, &mut lives));
    lives.into_iter().map(|life| life == Life::Closed).collect()
}

fn walk(body: &[Stmt], lives: &mut [Life]) {
    for statement in body {
        for (register, _) in statement.reads() {
            let life = &mut lives[register.0 as usize];
            *life = if *life == Life::Open { Life::Open } else { Life::Lasting };
        }
        match statement.dest() {
            Some(dest) => {
                let life = &mut lives[dest.register.0 as usize];
                *life = if *life == Life::Unwritten { Life::Open } else { Life::Lasting };
            }
            None => statement.bodies().for_each(|inner| walk(inner, lives)),
        }
    }
    for dest in body.iter().filter_map(Stmt::dest) {
        let life = &mut lives[dest.register.0 as usize];
        *life = if *life == Life::Open { Life::Closed } else { *life };
    }
}
