//! Subroutines. They follow the main code, each from its `label` to the next.

use hlslsmith_ir::{Function, FunctionId};
use hlslsmith_tpf::{File, Instruction, Opcode};
use rustc_hash::FxHashMap;

use super::{Reader, Result, invalid, unsupported};

/// The size of a device's stack of return addresses.
const MAX_CALL_DEPTH: usize = 32;
/// Calls burn no fuel, and a few subroutines that each call the next twice would run for hours.
const MAX_CHAINS: u32 = 1 << 16;

pub(super) struct Subroutines {
    by_label: FxHashMap<u32, FunctionId>,
    /// The function that is being read.
    current: usize,
    /// Pairs of caller and callee.
    calls: Vec<(usize, usize)>,
}

impl Subroutines {
    pub(super) fn find(instructions: &[Instruction]) -> Result<Self> {
        let mut by_label = FxHashMap::default();
        for instruction in instructions.iter().filter(|instruction| instruction.opcode == Opcode::Label) {
            let function = FunctionId(by_label.len() as u32 + 1);
            if by_label.insert(label(instruction)?, function).is_some() {
                return invalid(format!("`{instruction}` comes twice"));
            }
        }
        Ok(Self { by_label, current: 0, calls: Vec::new() })
    }

    pub(super) fn call(&mut self, instruction: &Instruction) -> Result<FunctionId> {
        let Some(&callee) = self.by_label.get(&label(instruction)?) else {
            return invalid("there is no such subroutine");
        };
        self.calls.push((self.current, callee.0 as usize));
        Ok(callee)
    }

    /// Each round counts the chains of calls that are one longer, by where they end. Recursion never runs out.
    pub(super) fn check_depth(&self) -> Result {
        let mut chains = vec![1u32; self.by_label.len() + 1];
        for _ in 0..=MAX_CALL_DEPTH {
            let mut longer = vec![0u32; chains.len()];
            for &(caller, callee) in &self.calls {
                longer[callee] = longer[callee].saturating_add(chains[caller]);
            }
            match longer.iter().copied().fold(0, u32::saturating_add) {
                0 => return Ok(()),
                1..=MAX_CHAINS => chains = longer,
                _ => return unsupported(format!("more than {MAX_CHAINS} calls at one depth")),
            }
        }
        unsupported(format!("calls that nest more than {MAX_CALL_DEPTH} deep"))
    }
}

impl Reader<'_> {
    pub(super) fn end_function(&mut self) -> Result {
        if !self.blocks.is_empty() {
            return invalid("a block is never closed");
        }
        let (functions, number) = (&mut self.code.module.functions, self.subroutines.current);
        functions
            .resize_with(number + 1, || Function { name: format!("subroutine{number}"), body: Vec::new() });
        functions[number].body = std::mem::take(&mut self.code.code);
        self.subroutines.current += 1;
        Ok(())
    }
}

/// The number in an instruction's last operand.
fn label(instruction: &Instruction) -> Result<u32> {
    match instruction.operands.last().map(|operand| (operand.file, &operand.indices[..])) {
        Some((File::Label, [index])) => Ok(index.offset),
        _ => invalid(format!("`{instruction}` names no label")),
    }
}
