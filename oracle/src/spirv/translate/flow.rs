//! Writes a function's blocks as nested statements, each block once.
//!
//! A block with one way in is written where it is branched to. Any other has a place of its own: after the
//! statement for the block that dominates it, as a loop's continuing block, or as a case. A branch there becomes
//! `break` or `continue`, or nothing at all if that place is what *follows* the code being written. Where no loop or
//! switch ends at the place, a [`Stmt::Block`] is wrapped round the code before it. This is Ramsey's translation
//! from "Beyond Relooper", guided by the constructs that the module declares.

use std::mem;

use hlslsmith_ir::{Case, Discard, Label, Loop, Stmt};
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Scalar, Scalars};
use super::{Translator, Value};
use crate::spirv::Result;
use crate::spirv::binary::Id;
use crate::spirv::module::{BlockIndex, Function};
use crate::spirv::validate::Structure;

/// The deepest nesting of constructs and calls.
const MAX_DEPTH: usize = 256;

/// The block that runs next if the code being written falls off its end.
type Follower = Option<BlockIndex>;

/// How to get to a block that has a place of its own.
#[derive(Clone, Copy)]
enum Route {
    /// With no label yet, this would leave a [`Stmt::Block`] that has not been needed so far.
    Break(Option<Label>),
    Continue(Label),
    Return,
}

/// One inlined call.
struct Frame<'a> {
    function: &'a Function<'a>,
    structure: &'a Structure,
    /// By block. One more stands for the end of the function.
    routes: Vec<Option<Route>>,
    /// By a parent's label and a block: each phi of the block, with its value for that parent.
    phi_copies: FxHashMap<(Id, BlockIndex), Vec<(Id, Id)>>,
    /// Registers if several blocks return a value. If only one does, the value itself.
    result: Scalars,
    has_many_returns: bool,
}

impl Frame<'_> {
    fn end(&self) -> BlockIndex {
        self.function.blocks.len()
    }

    fn reachable(&self, block: Option<BlockIndex>) -> Option<BlockIndex> {
        block.filter(|&block| self.structure.reaches(block))
    }
}

impl<'a> Translator<'a> {
    pub(super) fn entry_point(&mut self, function: Id) -> Result {
        let mut frame = self.frame(function)?;
        require!(frame.function.parameters.is_empty(), "the entry point has parameters");
        let end = frame.end();
        frame.routes[end] = Some(Route::Return);
        self.sequence(&mut frame, Some(0), Some(end))
    }

    pub(super) fn call(&mut self, function: Id, arguments: &[Id]) -> Result<Scalars> {
        let mut frame = self.frame(function)?;
        for (parameter, &argument) in frame.function.parameters.iter().zip(arguments) {
            let value = self.value(argument)?;
            self.define(parameter.result, value)?;
        }
        let end = frame.end();
        self.deeper(1, |this| this.leading_to(&mut frame, end, 0))?;
        Ok(frame.result)
    }

    fn frame(&mut self, function: Id) -> Result<Frame<'a>> {
        let index = self.module.function_index(function)?;
        let (function, structure) = (&self.module.functions[index], &self.structures[index]);
        let mut phi_copies = FxHashMap::<_, Vec<_>>::default();
        let mut returns = 0;
        for (index, block) in function.blocks.iter().enumerate() {
            returns += usize::from(block.terminator.op == Op::ReturnValue);
            self.spend(1 + block.targets.len())?;
            for phi in block.phis {
                let registers = self.builder.fresh(self.module.types.size(phi.ty)?.scalars);
                self.define(phi.result, Value::Data(registers))?;
                self.spend(phi.operands.len())?;
                for &[value, parent] in phi.operands.as_chunks().0 {
                    phi_copies.entry((parent, index)).or_default().push((phi.result, value));
                }
            }
        }
        let (count, has_many_returns) = (self.module.types.size(function.header.ty)?.scalars, returns > 1);
        let result = if has_many_returns {
            self.builder.fresh(count)
        } else {
            Scalars::from_elem(Scalar::Unset, count)
        };
        let routes = vec![None; function.blocks.len() + 1];
        Ok(Frame { function, structure, routes, phi_copies, result, has_many_returns })
    }

    fn deeper<T>(&mut self, levels: usize, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += levels;
        if self.depth > MAX_DEPTH {
            unsupported!("recursion, or constructs and calls nested more than {MAX_DEPTH} deep");
        }
        let result = write(self);
        self.depth -= levels;
        result
    }

    /// The statements that `write` adds, as a list of their own.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result<Vec<Stmt>> {
        let outer = mem::take(&mut self.builder.code);
        self.deeper(1, write)?;
        Ok(mem::replace(&mut self.builder.code, outer))
    }

    /// Writes `next` and all that comes after it at the same depth.
    fn sequence(
        &mut self,
        frame: &mut Frame<'a>,
        mut next: Option<BlockIndex>,
        follower: Follower,
    ) -> Result {
        while let Some(block) = next {
            next = match frame.function.blocks[block].continue_target() {
                Some(continue_target) => self.repeat(frame, block, continue_target)?,
                None => self.block(frame, block, follower)?,
            };
        }
        Ok(())
    }

    /// Writes the sequence from `first`, whose end is the place of `target`.
    fn leading_to(&mut self, frame: &mut Frame<'a>, target: BlockIndex, first: BlockIndex) -> Result {
        let start = self.builder.code.len();
        frame.routes[target] = Some(Route::Break(None));
        self.sequence(frame, Some(first), Some(target))?;
        self.arrive(frame, target, start);
        Ok(())
    }

    /// Makes this the place of `target`. If anything breaks to there, the code from `start` on becomes a block.
    fn arrive(&mut self, frame: &mut Frame, target: BlockIndex, start: usize) {
        if let Some(Route::Break(Some(label))) = frame.routes[target].take() {
            let body = self.builder.code.split_off(start);
            self.builder.push(Stmt::Block { label, body });
        }
    }

    /// Writes a loop, and returns the block to write after it.
    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        header: BlockIndex,
        continue_target: BlockIndex,
    ) -> Result<Option<BlockIndex>> {
        let label = self.builder.module.add_label();
        let merge = frame.reachable(frame.function.blocks[header].merge());
        if let Some(merge) = merge {
            frame.routes[merge] = Some(Route::Break(Some(label)));
        }
        frame.routes[continue_target] = Some(Route::Continue(label));
        let outer_start = self.builder.loop_start.replace(self.builder.statements());
        let body = self.nested(|this| {
            let next = this.block(frame, header, Some(continue_target))?;
            this.sequence(frame, next, Some(continue_target))
        })?;
        let continuing = match frame.reachable(Some(continue_target)) {
            Some(first) if first != header => self.nested(|this| this.leading_to(frame, header, first))?,
            _ => Vec::new(),
        };
        self.builder.loop_start = outer_start;
        self.builder.push(Stmt::Loop(Loop { label, body, continuing, hint: None, dependency: None }));
        Ok(merge)
    }

    /// Writes a block and all that is between it and its last join. Returns the block to write after that.
    fn block(
        &mut self,
        frame: &mut Frame<'a>,
        block: BlockIndex,
        follower: Follower,
    ) -> Result<Option<BlockIndex>> {
        for &instruction in frame.function.blocks[block].body {
            self.instruction(instruction)?;
        }
        let joins = frame.structure.joins(block);
        let Some(&last) = joins.last() else { return self.terminator(frame, block, follower) };
        joins.iter().for_each(|&join| frame.routes[join] = Some(Route::Break(None)));
        let start = self.builder.code.len();
        self.deeper(joins.len() - 1, |this| {
            let mut next = this.terminator(frame, block, Some(joins[0]))?;
            for &join in joins {
                this.sequence(frame, next, Some(join))?;
                this.arrive(frame, join, start);
                next = Some(join);
            }
            Ok(Some(last))
        })
    }

    fn terminator(
        &mut self,
        frame: &mut Frame<'a>,
        from: BlockIndex,
        follower: Follower,
    ) -> Result<Option<BlockIndex>> {
        let block = &frame.function.blocks[from];
        match (block.terminator.op, &block.targets[..]) {
            (Op::Switch, _) => self.switch(frame, from, follower)?,
            (_, &[then, otherwise]) if then != otherwise => return self.choose(frame, from, follower),
            (_, &[to, ..]) => return self.branch(frame, from, to, follower),
            (Op::Return | Op::ReturnValue, _) => {
                if let &[value] = block.terminator.operands {
                    self.set_result(frame, value)?;
                }
                self.jump(frame, frame.end(), follower);
            }
            (Op::Unreachable, _) => self.builder.push(Stmt::Unreachable),
            _ => self.builder.push(Stmt::Discard(Discard::Kill)),
        }
        Ok(None)
    }

    fn set_result(&mut self, frame: &mut Frame, value: Id) -> Result {
        let value = self.values.data(value)?;
        if frame.has_many_returns {
            self.builder.assign(&frame.result, value);
        } else {
            frame.result = value.into();
        }
        self.spend(1)
    }

    /// Takes an edge. Returns its target if that is to be written here.
    fn branch(
        &mut self,
        frame: &mut Frame,
        from: BlockIndex,
        to: BlockIndex,
        follower: Follower,
    ) -> Result<Option<BlockIndex>> {
        self.set_phis(frame, from, to)?;
        Ok(self.jump(frame, to, follower))
    }

    /// As [`Self::branch`], once the phis are set.
    fn jump(&mut self, frame: &mut Frame, to: BlockIndex, follower: Follower) -> Option<BlockIndex> {
        let stmt = match &mut frame.routes[to] {
            None => return Some(to),
            Some(_) if follower == Some(to) => return None,
            Some(Route::Break(label)) => {
                Stmt::Break(*label.get_or_insert_with(|| self.builder.module.add_label()))
            }
            Some(Route::Continue(label)) => Stmt::Continue(*label),
            Some(Route::Return) => Stmt::Return,
        };
        self.builder.push(stmt);
        None
    }

    fn set_phis(&mut self, frame: &Frame, from: BlockIndex, to: BlockIndex) -> Result {
        let Some(copies) = frame.phi_copies.get(&(frame.function.label(from), to)) else { return Ok(()) };
        let (mut places, mut values) = (Scalars::new(), Scalars::new());
        for &(phi, value) in copies {
            places.extend_from_slice(self.values.data(phi)?);
            values.extend_from_slice(self.values.data(value)?);
        }
        // All phis change at once, and on a back edge they may take each other's values.
        if frame.function.blocks[to].continue_target().is_some() {
            values = self.builder.snapshot(&values);
        }
        self.builder.assign(&places, &values);
        self.spend(1)
    }

    /// A conditional branch. With no merge block, an exit is taken on the side and the other path goes on unnested.
    fn choose(
        &mut self,
        frame: &mut Frame<'a>,
        from: BlockIndex,
        follower: Follower,
    ) -> Result<Option<BlockIndex>> {
        let block = &frame.function.blocks[from];
        let condition = self.builder.operand(self.values.scalar(block.terminator.operands[0])?);
        let is_selection = block.header.is_some() && block.continue_target().is_none();
        let onward = block.targets.iter().copied().find(|&to| !is_selection && frame.routes[to].is_none());
        let arm_follower = follower.filter(|_| onward.is_none());
        let mut arm = |to| {
            self.nested(|this| {
                let next =
                    if onward == Some(to) { None } else { this.branch(frame, from, to, arm_follower)? };
                this.sequence(frame, next, arm_follower)
            })
        };
        let (then, otherwise) = (arm(block.targets[0])?, arm(block.targets[1])?);
        self.builder.push(Stmt::branch(condition, then, otherwise));
        onward.map_or(Ok(None), |to| self.branch(frame, from, to, follower))
    }

    fn switch(&mut self, frame: &mut Frame<'a>, from: BlockIndex, follower: Follower) -> Result {
        let block = &frame.function.blocks[from];
        let mut values = FxHashMap::<BlockIndex, Vec<u32>>::default();
        let mut seen = FxHashSet::default();
        for (value, &target) in block.case_values().zip(&block.targets[1..]) {
            require!(seen.insert(value), "switch %{} has two cases for one value", block.label.result);
            values.entry(target).or_default().push(value);
        }
        let targets = case_order(frame.structure, &block.targets);
        // Setting every target's phis out here keeps those copies out of the way of a fall-through.
        targets.iter().try_for_each(|&target| self.set_phis(frame, from, target))?;
        // A switch with only a default stands for a block that `break` can leave. It never reads its selector.
        let selector = self.values.scalar(block.terminator.operands[0])?;
        let selector = self.builder.operand(if targets.len() > 1 { selector } else { Scalar::Constant(0) });

        let label = self.builder.module.add_label();
        let merge = frame.reachable(block.merge());
        merge.into_iter().for_each(|merge| frame.routes[merge] = Some(Route::Break(Some(label))));
        let mut cases = Vec::new();
        for &target in &targets {
            let follower = follower.filter(|_| Some(&target) == targets.last());
            let body = self.nested(|this| {
                match (this.jump(frame, target, follower), frame.structure.falls_into(target)) {
                    (Some(first), Some(next)) => this.leading_to(frame, next, first),
                    (first, _) => this.sequence(frame, first, follower),
                }
            })?;
            let values = values.remove(&target).unwrap_or_default();
            cases.push(Case { values, is_default: target == block.targets[0], body });
        }
        merge.into_iter().for_each(|merge| frame.routes[merge] = Some(Route::Break(None)));
        self.builder.push(Stmt::Switch { label, selector, cases, hint: None });
        Ok(())
    }
}

/// The distinct targets of a switch, each just before the one that it falls into.
fn case_order(structure: &Structure, targets: &[BlockIndex]) -> Vec<BlockIndex> {
    let mut skipped: FxHashSet<_> =
        targets.iter().filter_map(|&target| structure.falls_into(target)).collect();
    let chain_starts = targets[1..].iter().chain(&targets[..1]).filter(|&&target| skipped.insert(target));
    chain_starts
        .flat_map(|&first| std::iter::successors(Some(first), |&case| structure.falls_into(case)))
        .collect()
}
