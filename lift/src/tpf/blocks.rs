//! Control flow. TPF marks where blocks start and end, and a stack matches the marks up into a tree.

use std::mem::{replace, take};

use hlslsmith_ir::{Case, Discard, Label, Loop, Op, Operand, Stmt};
use hlslsmith_tpf::{File, Instruction, MAX_NESTING, Opcode};
use rustc_hash::FxHashSet;

use super::{Reader, Result, invalid, unsupported};
use crate::builder::Scalar;

pub(super) struct Block {
    /// The statements that come before it in its parent.
    before: Vec<Stmt>,
    kind: Kind,
}

enum Kind {
    Then { condition: Operand },
    Else { condition: Operand, then: Vec<Stmt> },
    Loop(Label),
    Switch(Switch),
}

struct Switch {
    label: Label,
    selector: Operand,
    /// The last one's body is still with the builder.
    cases: Vec<Case>,
    /// The case values so far, with `None` for the default.
    seen: FxHashSet<Option<u32>>,
}

impl Reader<'_> {
    pub(super) fn open(&mut self, instruction: &Instruction) -> Result {
        if self.blocks.len() == MAX_NESTING {
            return invalid(format!("blocks nest more than {MAX_NESTING} deep"));
        }
        let kind = match instruction.opcode {
            Opcode::If => Kind::Then { condition: self.condition(instruction)? },
            Opcode::Loop => Kind::Loop(self.code.module.add_label()),
            _ => Kind::Switch(Switch {
                label: self.code.module.add_label(),
                selector: self
                    .scalar(&instruction.operands[0])
                    .map(|selector| self.code.operand(selector))?,
                cases: Vec::new(),
                seen: FxHashSet::default(),
            }),
        };
        self.blocks.push(Block { before: take(&mut self.code.code), kind });
        Ok(())
    }

    pub(super) fn otherwise(&mut self) -> Result {
        let Some(Block { before, kind: Kind::Then { condition } }) = self.blocks.pop() else {
            return invalid("it follows no `if`");
        };
        self.blocks.push(Block { before, kind: Kind::Else { condition, then: take(&mut self.code.code) } });
        Ok(())
    }

    /// A body with no jump at its end falls into the next. Direct3D 10 allowed that.
    pub(super) fn case(&mut self, instruction: &Instruction) -> Result {
        let Some(Block { kind: Kind::Switch(switch), .. }) = self.blocks.last_mut() else {
            return invalid("it is not directly inside a `switch`");
        };
        let value = match instruction.operands.first() {
            Some(operand) if operand.file == File::Immediate => Some(operand.values[0]),
            Some(_) => return invalid("the value is not an immediate"),
            None => None,
        };
        if !switch.seen.insert(value) {
            return invalid("the switch already has this case");
        }
        let mut case = switch.cases.pop_if(|_| self.code.code.is_empty()).unwrap_or_else(|| {
            switch.end_case(take(&mut self.code.code));
            Case { values: Vec::new(), is_default: false, body: Vec::new() }
        });
        case.values.extend(value);
        case.is_default |= value.is_none();
        switch.cases.push(case);
        Ok(())
    }

    /// Fails between a `switch` and its first case.
    pub(super) fn check_reachable(&self) -> Result {
        match self.blocks.last() {
            Some(Block { kind: Kind::Switch(switch), .. }) if switch.cases.is_empty() => {
                unsupported("code before the first case")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn close(&mut self, opcode: Opcode) -> Result {
        let Some(Block { before, kind }) = self.blocks.pop() else {
            return invalid("no block is open");
        };
        let body = replace(&mut self.code.code, before);
        self.code.push(match (opcode, kind) {
            (Opcode::EndIf, Kind::Then { condition }) => Stmt::branch(condition, body, Vec::new()),
            (Opcode::EndIf, Kind::Else { condition, then }) => Stmt::branch(condition, then, body),
            (Opcode::EndLoop, Kind::Loop(label)) => {
                Stmt::Loop(Loop { label, body, continuing: Vec::new(), hint: None, dependency: None })
            }
            (Opcode::EndSwitch, Kind::Switch(mut switch)) => {
                switch.end_case(body);
                Stmt::Switch {
                    label: switch.label,
                    selector: switch.selector,
                    cases: switch.cases,
                    hint: None,
                }
            }
            _ => return invalid("the open block is of another kind"),
        });
        Ok(())
    }

    /// Jumps, calls and `discard`, conditional or not.
    pub(super) fn jump(&mut self, instruction: &Instruction) -> Result {
        let mut stmt = match instruction.opcode {
            Opcode::Break | Opcode::BreakC => Stmt::Break(self.innermost(true)?),
            Opcode::Continue | Opcode::ContinueC => Stmt::Continue(self.innermost(false)?),
            Opcode::Call | Opcode::CallC => Stmt::Call(self.subroutines.call(instruction)?),
            Opcode::Discard => Stmt::Discard(Discard::Demote),
            _ => Stmt::Return,
        };
        if instruction.opcode.is_conditional() {
            stmt = Stmt::branch(self.condition(instruction)?, vec![stmt], Vec::new());
        }
        self.code.push(stmt);
        Ok(())
    }

    fn innermost(&self, or_switch: bool) -> Result<Label> {
        let label = self.blocks.iter().rev().find_map(|block| match &block.kind {
            Kind::Loop(label) => Some(*label),
            Kind::Switch(switch) if or_switch => Some(switch.label),
            _ => None,
        });
        label.map_or_else(|| invalid("it is outside any loop"), Ok)
    }

    fn condition(&mut self, instruction: &Instruction) -> Result<Operand> {
        let value = self.scalar(&instruction.operands[0])?;
        let holds = if instruction.tests_nonzero() {
            value
        } else {
            self.code.compute_scalar(Op::Eq, [value, Scalar::Constant(0)])
        };
        Ok(self.code.operand(holds))
    }
}

impl Switch {
    fn end_case(&mut self, body: Vec<Stmt>) {
        if let Some(case) = self.cases.last_mut() {
            case.body = body;
        }
    }
}
