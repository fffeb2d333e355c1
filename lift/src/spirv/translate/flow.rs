//! Functions, their phis and their terminators. [`crate::flow`] puts the blocks in order.

use hlslsmith_ir::{self as ir, Discard, Stmt};
use hlslsmith_machine::Width;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::{Translator, Value};
use crate::builder::{Builder, Scalar, Scalars};
use crate::flow::{self, BlockIndex, Code, Node};
use crate::spirv::Result;
use crate::spirv::binary::Id;
use crate::spirv::module::Function;

/// One inlined call.
struct Frame<'t, 'a> {
    translator: &'t mut Translator<'a>,
    function: &'a Function<'a>,
    /// By a parent's label and a block: each phi of the block, with its value for that parent.
    phi_copies: FxHashMap<(Id, BlockIndex), Vec<(Id, Id)>>,
    /// Registers if several blocks return a value. If only one does, the value itself.
    result: Scalars,
    has_many_returns: bool,
}

impl<'a> Translator<'a> {
    pub(super) fn entry_point(&mut self, function: Id) -> Result {
        let (mut frame, nodes) = self.frame(function)?;
        require!(frame.function.parameters.is_empty(), "the entry point has parameters");
        flow::write_entry(&mut frame, nodes)
    }

    pub(super) fn call(&mut self, function: Id, arguments: &[Id]) -> Result<Scalars> {
        let (mut frame, nodes) = self.frame(function)?;
        for (parameter, &argument) in frame.function.parameters.iter().zip(arguments) {
            let value = frame.translator.value(argument)?;
            frame.translator.define(parameter.result, value)?;
        }
        flow::write_inline(&mut frame, nodes)?;
        Ok(frame.result)
    }

    fn frame(&mut self, function: Id) -> Result<(Frame<'_, 'a>, &'a [Node])> {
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
        Ok((Frame { translator: self, function, phi_copies, result, has_many_returns }, &structure.nodes))
    }

    /// The statements that `write` adds, as a list of their own.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result<Vec<Stmt>> {
        let outer = self.builder.open()?;
        write(self)?;
        Ok(self.builder.close(outer))
    }
}

impl Frame<'_, '_> {
    fn set_result(&mut self, value: Id) -> Result {
        let value = self.translator.values.data(value)?;
        if self.has_many_returns {
            self.translator.builder.assign(&self.result, value);
        } else {
            self.result = value.into();
        }
        self.translator.spend(1)
    }
}

impl Code for Frame<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.translator.builder
    }

    fn body(&mut self, block: BlockIndex) -> Result {
        self.function.blocks[block].body.iter().try_for_each(|&it| self.translator.instruction(it))
    }

    fn edge(&mut self, from: BlockIndex, to: BlockIndex) -> Result {
        let Some(copies) = self.phi_copies.get(&(self.function.label(from), to)) else { return Ok(()) };
        let (mut places, mut values) = (Scalars::new(), Scalars::new());
        for &(phi, value) in copies {
            places.extend_from_slice(self.translator.values.data(phi)?);
            values.extend_from_slice(self.translator.values.data(value)?);
        }
        // All phis change at once, and on a back edge they may take each other's values.
        if self.function.blocks[to].continue_target().is_some() {
            values = self.builder().snapshot(&values);
        }
        self.builder().assign(&places, &values);
        self.translator.spend(1)
    }

    fn choice(&mut self, block: BlockIndex) -> Result<Scalar> {
        let block = &self.function.blocks[block];
        let selector = self.translator.values.scalar(block.terminator.operands[0])?;
        if block.selector != Width::Bits64 {
            return Ok(selector);
        }
        let builder = self.builder();
        Ok(block.literals().zip(block.case_values()).fold(
            Scalar::Constant(0),
            |otherwise, (literal, value)| {
                let literal = builder.number(literal);
                let is_chosen = builder.operate(ir::Op::Eq, Width::Bits64, &[&[selector], &[literal]])[0];
                builder.compute_scalar(ir::Op::Select, [is_chosen, Scalar::Constant(value), otherwise])
            },
        ))
    }

    fn end(&mut self, block: BlockIndex) -> Result<bool> {
        let terminator = self.function.blocks[block].terminator;
        match terminator.op {
            Op::Return => {}
            Op::ReturnValue => self.set_result(terminator.operands[0])?,
            Op::Unreachable => self.builder().push(Stmt::Unreachable),
            _ => self.builder().push(Stmt::Discard(Discard::Kill)),
        }
        Ok(matches!(terminator.op, Op::Return | Op::ReturnValue))
    }
}
