//! Works out the formula of an [`Operation`](crate::spirv::operations::Operation) at the width of its first operand.
//!
//! Halves go through floats, which is the same for one rounding and closer for a long formula.

use hlslsmith_ir::{Edges, Fallout, Op, Widths};
use hlslsmith_machine::Width;
use rspirv::spirv::Decoration;
use smallvec::{SmallVec, smallvec};

use super::Translator;
use crate::builder::{Builder, Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction};
use crate::spirv::operations::Formula;
use crate::spirv::types::{Kind, Type};

struct Evaluator<'a> {
    builder: &'a mut Builder,
    operands: &'a [&'a [Scalar]],
    width: Width,
    /// The instruction's promises not to wrap.
    edges: Edges,
}

impl<'a> Translator<'a> {
    pub(super) fn arithmetic(&mut self, instruction: Instruction<'a>) -> Result<Scalars> {
        let (module, types) = (self.module, &self.module.types);
        let (operation, operands) = module.operation(instruction)?;
        let (operands, pointer) = operation.split(operands);
        let (first, given) = (module.definition(operands[0])?.ty, module.bits(operands[0]));
        if let [
            Formula::Apply(
                op @ (Op::UResize | Op::SResize | Op::FResize | Op::SToF | Op::UToF | Op::FToS | Op::FToU),
                fallout,
                _,
            ),
        ] = *operation.formulas
        {
            let widths = Widths { from: given, to: types.bits(instruction.ty) };
            require!(op.takes(widths), "{instruction} does not change the width");
            return Ok(self.builder.compute_at(
                op,
                widths,
                Edges::at_operands(fallout),
                &[self.values.data(operands[0])?],
            ));
        }
        let kind = |ty| types.shape(ty).map(|shape| shape.kind);
        let needs_words = operation.formulas.iter().any(Formula::needs_words);
        let width = match given {
            Width::Bits16 if needs_words || kind(first) == Some(Kind::Float) => Width::Bits32,
            Width::Bits64 if needs_words => unsupported!("Op{:?} on 64 bits", instruction.op),
            width => width,
        };
        let resizing = |ty| if kind(ty) == Some(Kind::Float) { Op::FResize } else { Op::SResize };
        let mut values = SmallVec::<[Scalars; 4]>::new();
        for &id in operands {
            values.push(self.builder.resize(
                resizing(module.definition(id)?.ty),
                module.bits(id),
                width,
                self.values.data(id)?,
            ));
        }
        let wrap = |promise| {
            module
                .decoration(instruction.result, None, promise)
                .map_or(Fallout::Defined, |_| Fallout::Undefined)
        };
        let edges = Edges {
            signed_wrap: wrap(Decoration::NoSignedWrap),
            unsigned_wrap: wrap(Decoration::NoUnsignedWrap),
            ..Edges::TOTAL
        };
        let operands: SmallVec<[_; 4]> = values.iter().map(Scalars::as_slice).collect();
        let mut results = Scalars::new();
        for (formula, ty) in operation.formulas.iter().zip(self.result_types(instruction.ty, pointer)?) {
            let value =
                Evaluator { builder: &mut self.builder, operands: &operands, width, edges }.evaluate(formula);
            let to = if kind(ty) == Some(Kind::Bool) { width } else { types.bits(ty) };
            results.extend(self.builder.resize(resizing(ty), width, to, &value));
        }
        if let Some(pointer) = pointer {
            let count = types.size(instruction.ty)?.scalars;
            self.store_through(pointer, &results[count..])?;
            results.truncate(count);
        }
        Ok(results)
    }

    /// Of the first formula and of any second.
    fn result_types(&self, ty: Id, pointer: Option<Id>) -> Result<[Id; 2]> {
        let types = &self.module.types;
        let stored = pointer.map(|pointer| types.get(self.module.definition(pointer)?.ty)).transpose()?;
        Ok(match (types.get(ty)?, stored) {
            (_, Some(Type::Pointer { pointee, .. })) => [ty, pointee],
            (Type::Struct { members: &[first, second] }, _) => [first, second],
            _ => [ty; 2],
        })
    }
}

impl Evaluator<'_> {
    fn evaluate(&mut self, formula: &Formula) -> Scalars {
        match *formula {
            Formula::Operand(index) => self.operands[index].into(),
            Formula::Word(word) => smallvec![
                self.builder.number(Width::Bits32.signed(word.into()).cast_unsigned() & self.width.ones())
            ],
            Formula::Float(value) => smallvec![self.builder.number(self.width.rounded(value.into()))],
            Formula::Where(fallout, condition, value) => {
                let [condition, value] = [condition, value].map(|inner| self.evaluate(inner));
                self.builder.mark(fallout, &condition, &value)
            }
            Formula::Apply(op, fallout, formulas) => {
                let values: SmallVec<[_; 3]> = formulas.iter().map(|inner| self.evaluate(inner)).collect();
                let values: SmallVec<[_; 3]> = values.iter().map(Scalars::as_slice).collect();
                let is_logical = op == Op::Select || formulas.iter().all(Formula::is_test);
                let widths = if is_logical { Widths::WORD } else { Widths::of(self.width) };
                self.builder.compute_at(op, widths, Edges { operands: fallout, ..self.edges }, &values)
            }
            Formula::Call(function) => function(self.builder, self.operands),
            Formula::Rotate(vector) => {
                let mut components = self.evaluate(vector);
                components.rotate_left(1);
                components
            }
            Formula::Fold(op, vector) => {
                let components = self.evaluate(vector);
                smallvec![self.builder.fold_at(op, self.width, &components)]
            }
        }
    }
}
