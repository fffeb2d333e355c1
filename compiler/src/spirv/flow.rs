//! Writes the blocks of a legalised module, and puts its registers into SSA form on the way.
//!
//! A block that needs phis is a [`Join`]. Each branch to it records the values of the registers that its
//! construct merges, and entering it makes a phi for each register whose values differ.

use std::slice;

use hlslsmith_ir::{self as ir, Case, Discard, Label, Loop, Mask, Module, Register, Stmt};
use hlslsmith_machine::{BranchHint, Dependency, LoopHint};
use rspirv::dr::{self, Operand};
use rspirv::spirv::{Capability, LoopControl, Op, SelectionControl, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::interface::Interface;
use super::legalize::{ExitTest, is_straight};
use super::memory::Memories;
use super::registers::Registers;
use super::shape::{LoopForm, SpirvShape, ValueForm, Workarounds};
use super::values::{Parts, RegisterFile};
use super::writer::{Scalar, Value, Writer, ids};

pub(super) fn translate(module: &Module, shape: SpirvShape) -> dr::Module {
    let registers = Registers::analyze(module);
    let mut writer = Writer::new();
    writer.suits_naga = shape.workarounds == Workarounds::Naga;
    let mut file = RegisterFile::new(&mut writer, module, &registers, shape.values);
    let mut flow = Flow {
        memories: Memories::declare(&mut writer, module, &registers.arrays),
        interface: Interface::declare(&mut writer, module, &mut file),
        writer,
        file,
        shape,
        merged: registers.merged.iter(),
        joins: FxHashMap::default(),
        targets: vec![Targets::default(); module.labels as usize],
    };
    flow.writer.declare_teamwork(module, flow.interface.main);
    flow.list(&module.functions[0].body);
    flow.writer.finish(flow.interface.main)
}

struct Flow<'a> {
    writer: Writer,
    file: RegisterFile,
    memories: Memories<'a>,
    interface: Interface,
    shape: SpirvShape,
    /// What the constructs that have not started yet merge.
    merged: slice::Iter<'a, Vec<Register>>,
    /// The blocks that can still be branched to, by label.
    joins: FxHashMap<Word, Join<'a>>,
    /// By the IR's label.
    targets: Vec<Targets>,
}

struct Join<'a> {
    registers: &'a [Register],
    edges: Vec<Edge>,
}

struct Edge {
    from: Word,
    /// One for each of the join's registers.
    values: Vec<Value>,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
struct Targets {
    merge: Word,
    /// `None` for a switch.
    continuing: Option<Word>,
}

impl<'a> Flow<'a> {
    fn list(&mut self, stmts: &[Stmt]) {
        stmts.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let Self { writer, file, .. } = self;
        match stmt {
            Stmt::Compute { op, dest, args, widths, .. } => {
                let args: SmallVec<[Parts; 3]> =
                    args[..op.arity()].iter().map(|arg| file.read(writer, arg, dest.mask)).collect();
                let result = writer.compute(*op, *widths, &args);
                file.write(writer, *dest, &result);
            }
            Stmt::Load { dest, memory, row, swizzle } => {
                let row = file.read(writer, row, Mask::X)[0];
                let loaded = self.memories.load(writer, *memory, row, *swizzle, dest.mask);
                file.write(writer, *dest, &loaded);
            }
            Stmt::Access(it) => {
                let read =
                    |it: &ir::Argument| (it.role, file.read(writer, &it.operand, Mask::first(it.width)));
                let arguments: SmallVec<[_; 2]> = it.arguments.iter().map(read).collect();
                let result = self.memories.resources.access(writer, it, &arguments);
                if let Some(dest) = it.dest {
                    let parts: Parts =
                        dest.mask.components().map(|slot| result[usize::from(it.swizzle.0[slot])]).collect();
                    file.write(writer, dest, &parts);
                }
            }
            Stmt::Exchange { exchange, format, dest, args } => {
                let rest =
                    file.read(writer, &args[1], Mask::first(exchange.operands().saturating_sub(1) as u8));
                let value = file.read(writer, &args[0], Mask::X)[0];
                let result = writer.exchange(*exchange, *format, value, &rest).parts();
                let parts: Parts = dest.mask.components().map(|slot| result[slot % result.len()]).collect();
                file.write(writer, *dest, &parts);
            }
            Stmt::Barrier(barrier) => writer.barrier(*barrier),
            Stmt::Store { memory, row, mask, value } => {
                let (row, value) = (file.read(writer, row, Mask::X)[0], file.read(writer, value, *mask));
                self.memories.store(writer, *memory, row, *mask, &value);
            }
            Stmt::If { condition, then, otherwise, hint } => {
                self.selection(condition, [then, otherwise], *hint)
            }
            Stmt::Switch { label, selector, cases, hint } => self.switch(*label, selector, cases, *hint),
            Stmt::Loop(looped) => self.looped(looped),
            Stmt::Break(label) => self.branch(self.targets[label.0 as usize].merge),
            Stmt::Continue(label) => {
                self.branch(self.targets[label.0 as usize].continuing.expect("`continue` names a loop"));
            }
            Stmt::Return => {
                self.interface.store_outputs(writer, file);
                writer.effect(Op::Return, Vec::new());
            }
            Stmt::Discard(Discard::Kill) => writer.effect(Op::Kill, Vec::new()),
            Stmt::Discard(Discard::Demote) => {
                writer.require(
                    Capability::DemoteToHelperInvocation,
                    Some("SPV_EXT_demote_to_helper_invocation"),
                );
                writer.effect(Op::DemoteToHelperInvocation, Vec::new());
            }
            Stmt::Unreachable => writer.effect(Op::Unreachable, Vec::new()),
            Stmt::Block { .. } | Stmt::Call(_) => unreachable!("the module is simple"),
        }
    }

    fn scalar(&mut self, operand: &ir::Operand, scalar: Scalar) -> Value {
        let parts = self.file.read(&mut self.writer, operand, Mask::X);
        self.writer.gather(&parts, scalar)
    }

    /// The registers that need phis in the construct that starts now.
    fn start_construct(&mut self) -> &'a [Register] {
        let merged = self.merged.next().expect("the analysis saw the same constructs");
        if self.shape.values == ValueForm::Phis { merged } else { &[] }
    }

    fn join(&mut self, registers: &'a [Register]) -> Word {
        let label = self.writer.id();
        self.joins.insert(label, Join { registers, edges: Vec::new() });
        label
    }

    /// Records that the current block branches to `target`.
    fn edge(&mut self, target: Word) {
        let Join { registers, edges } = self.joins.get_mut(&target).expect("branches go to joins");
        let values = registers.iter().map(|&register| self.file.whole(&mut self.writer, register)).collect();
        edges.push(Edge { from: self.writer.current_label(), values });
    }

    /// Ends the current block, unless it has ended already.
    fn branch(&mut self, target: Word) {
        if self.writer.is_open() {
            self.edge(target);
            self.writer.effect(Op::Branch, ids([target]));
        }
    }

    fn branch_if(&mut self, condition: Value, targets: [Word; 2]) {
        targets.into_iter().for_each(|target| self.edge(target));
        self.writer.effect(Op::BranchConditional, ids([condition.id, targets[0], targets[1]]));
    }

    /// Starts a join's block, and says whether anything branches to it.
    fn enter(&mut self, label: Word) -> bool {
        let Join { registers, edges } = self.joins.remove(&label).expect("a join is entered once");
        self.writer.begin_block(label);
        let Some(first) = edges.first() else { return false };
        for (index, &register) in registers.iter().enumerate() {
            let mut value = first.values[index];
            if edges.iter().any(|edge| edge.values[index] != value) {
                value = self.writer.value(Op::Phi, value.ty, phi_operands(&edges, index));
            }
            self.file.set(register, &value.parts());
        }
        true
    }

    fn enter_merge(&mut self, merge: Word) {
        if !self.enter(merge) {
            self.writer.effect(Op::Unreachable, Vec::new());
        }
    }

    fn selection_merge(&mut self, merge: Word, hint: Option<BranchHint>) {
        let control = match hint {
            None => SelectionControl::NONE,
            Some(BranchHint::Flatten) => SelectionControl::FLATTEN,
            Some(BranchHint::Branch) => SelectionControl::DONT_FLATTEN,
        };
        self.writer.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), control.into()]);
    }

    fn selection(&mut self, condition: &ir::Operand, arms: [&[Stmt]; 2], hint: Option<BranchHint>) {
        let registers = self.start_construct();
        let condition = self.scalar(condition, Scalar::Bool);
        let merge = self.join(registers);
        if let Some(targets) = self.bare_jump(arms, merge).filter(|_| hint.is_none()) {
            self.branch_if(condition, targets);
            return self.enter_merge(merge);
        }
        // An empty arm needs no block, but the two targets must differ.
        let needs_block = [!arms[0].is_empty() || arms[1].is_empty(), !arms[1].is_empty()];
        let targets = needs_block.map(|needed| if needed { self.join(registers) } else { merge });
        self.selection_merge(merge, hint);
        self.branch_if(condition, targets);
        for (target, arm) in targets.into_iter().zip(arms).filter(|&(target, _)| target != merge) {
            self.enter(target);
            self.list(arm);
            self.branch(merge);
        }
        self.enter_merge(merge);
    }

    /// The targets of an `if` that only breaks or continues a loop, which needs no merge instruction.
    fn bare_jump(&self, arms: [&[Stmt]; 2], next: Word) -> Option<[Word; 2]> {
        let target = |jump: &Stmt| match jump {
            Stmt::Break(label) => {
                let targets = self.targets[label.0 as usize];
                targets.continuing.map(|_| targets.merge)
            }
            Stmt::Continue(label) => self.targets[label.0 as usize].continuing,
            _ => None,
        };
        match arms {
            _ if self.shape.loops == LoopForm::UnconditionalHeader => None,
            [[jump], []] => Some([target(jump)?, next]),
            [[], [jump]] => Some([next, target(jump)?]),
            _ => None,
        }
    }

    fn switch(&mut self, label: Label, selector: &ir::Operand, cases: &[Case], hint: Option<BranchHint>) {
        let registers = self.start_construct();
        let selector = self.scalar(selector, Scalar::Uint);
        let mut blocks: Vec<Word> = cases.iter().map(|_| self.join(registers)).collect();
        let merge = self.join(registers);
        self.targets[label.0 as usize] = Targets { merge, continuing: None };

        let default = cases.iter().position(|case| case.is_default).map(|index| blocks[index]);
        // Keeping the cases in order puts each right before the one that it falls into, as SPIR-V demands.
        let mut operands = ids([selector.id, default.unwrap_or(merge)]);
        for (case, &block) in cases.iter().zip(&blocks) {
            operands.extend(case.values.iter().flat_map(|&value| [value.into(), Operand::IdRef(block)]));
            self.edge(block);
        }
        if default.is_none() {
            self.edge(merge);
        }
        self.selection_merge(merge, hint);
        self.writer.effect(Op::Switch, operands);

        blocks.push(merge);
        for (case, pair) in cases.iter().zip(blocks.windows(2)) {
            self.enter(pair[0]);
            self.list(&case.body);
            self.branch(pair[1]);
        }
        self.enter_merge(merge);
    }

    fn looped(&mut self, looped: &Loop) {
        let registers = self.start_construct();
        let (header, merge) = (self.join(registers), self.join(registers));
        let header_index = self.enter_header(header);

        let back_test = ExitTest::trailing(&looped.continuing, looped.label);
        let continuing = &looped.continuing[..looped.continuing.len() - usize::from(back_test.is_some())];
        let is_single_block = self.shape.loops == LoopForm::SingleBlock
            && looped.body.iter().chain(continuing).all(is_straight);
        if is_single_block {
            self.list(&looped.body);
        } else {
            self.loop_body(looped, registers, merge);
        }
        self.list(continuing);
        let back_test = back_test.map(|test| self.evaluate(test));
        if is_single_block {
            self.loop_merge(looped, merge, header);
        }
        self.go_on_or_exit(back_test, header, merge);

        // The header's phis are its first instructions, and now they have both their edges.
        let Join { edges, .. } = self.joins.remove(&header).expect("the header is still a join");
        for (index, phi) in
            self.writer.blocks[header_index].instructions[..registers.len()].iter_mut().enumerate()
        {
            phi.operands = phi_operands(&edges, index);
        }
        self.enter_merge(merge);
    }

    /// Branches to a loop's header and starts it, with phis that lack their operands. Returns its index.
    fn enter_header(&mut self, header: Word) -> usize {
        self.branch(header);
        self.writer.begin_block(header);
        let Join { registers, edges } = &self.joins[&header];
        for (&register, initial) in registers.iter().zip(&edges[0].values) {
            self.file.set(register, &self.writer.value(Op::Phi, initial.ty, Vec::new()).parts());
        }
        self.writer.blocks.len() - 1
    }

    /// Writes the rest of the header and the body, and starts the continue target.
    fn loop_body(&mut self, looped: &Loop, registers: &'a [Register], merge: Word) {
        let (body, continuing) = (self.join(registers), self.join(registers));
        self.targets[looped.label.0 as usize] = Targets { merge, continuing: Some(continuing) };

        let wants_test = matches!(self.shape.loops, LoopForm::HeaderTest);
        let leading = ExitTest::leading(&looped.body, looped.label).filter(|_| wants_test);
        let test = leading.map(|(position, test)| {
            self.list(&looped.body[..position]);
            self.evaluate(test)
        });
        self.loop_merge(looped, merge, continuing);
        self.go_on_or_exit(test, body, merge);

        self.enter(body);
        let at_header: Vec<Value> =
            registers.iter().map(|&at| self.file.whole(&mut self.writer, at)).collect();
        self.list(&looped.body[leading.map_or(0, |(position, _)| position + 1)..]);
        self.branch(continuing);
        // An unreachable continue target still has the back edge, whose values must come from a dominator.
        if !self.enter(continuing) {
            registers
                .iter()
                .zip(at_header)
                .for_each(|(&register, value)| self.file.set(register, &value.parts()));
        }
    }

    /// Returns the test's condition, and whether true leaves the loop.
    fn evaluate(&mut self, test: ExitTest) -> (Value, bool) {
        self.start_construct();
        (self.scalar(&test.condition, Scalar::Bool), test.exits_if_true)
    }

    fn go_on_or_exit(&mut self, test: Option<(Value, bool)>, next: Word, merge: Word) {
        match test {
            Some((condition, true)) => self.branch_if(condition, [merge, next]),
            Some((condition, false)) => self.branch_if(condition, [next, merge]),
            None => self.branch(next),
        }
    }

    fn loop_merge(&mut self, looped: &Loop, merge: Word, continuing: Word) {
        let hint = match looped.hint {
            None => LoopControl::NONE,
            Some(LoopHint::Unroll(_)) => LoopControl::UNROLL,
            Some(LoopHint::Keep) => LoopControl::DONT_UNROLL,
        };
        let (dependency, length) = match looped.dependency {
            None => (LoopControl::NONE, None),
            Some(Dependency::Infinite) => (LoopControl::DEPENDENCY_INFINITE, None),
            Some(Dependency::Length(length)) => (LoopControl::DEPENDENCY_LENGTH, Some(length)),
        };
        if looped.dependency.is_some() {
            self.writer.minor_version = self.writer.minor_version.max(1);
        }
        let mut operands = ids([merge, continuing]);
        operands.push((hint | dependency).into());
        operands.extend(length.map(Operand::LiteralBit32));
        self.writer.effect(Op::LoopMerge, operands);
    }
}

fn phi_operands(edges: &[Edge], index: usize) -> Vec<Operand> {
    ids(edges.iter().flat_map(|edge| [edge.values[index].id, edge.from]))
}
