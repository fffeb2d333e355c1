//! The instructions on doubles. Each works on one or two: the first in x and y, the second in z and w.
//!
//! Where an operand has 32 bits, its first slot or written component goes with the first double, and the next with
//! the second.

use hlslsmith_ir::{Edges, Mask, Op, Widths};
use hlslsmith_machine::Width::{self, Bits32, Bits64};
use hlslsmith_tpf::{self as tpf, Data, Instruction, Opcode};

use super::{Reader, Result, invalid};
use crate::builder::{Scalar, Scalars};

fn width(data: Data) -> Width {
    if data == Data::Double { Bits64 } else { Bits32 }
}

impl Reader<'_> {
    pub(super) fn on_doubles(&mut self, instruction: &Instruction) -> Result {
        let (opcode, place) = (instruction.opcode, self.place(&instruction.destinations()[0])?);
        let (form, written) = (opcode.form(), place.mask.components().count());
        // Which of the two are worked on.
        let pairs = match (form.writes, place.mask.0) {
            (_, 0) => return Ok(()),
            (Data::Double, 0b0011) => Mask(1),
            (Data::Double, 0b1100) => Mask(2),
            (Data::Double, 0b1111) => Mask(3),
            (Data::Integer | Data::Float, _) if written <= 2 => Mask::first(written as u8),
            _ => return invalid("the write mask does not fit doubles"),
        };
        let mut sources = Vec::new();
        for (position, source) in instruction.sources().iter().enumerate() {
            sources.push(match form.reads {
                _ if opcode == Opcode::DMovC && position == 0 => self.source(source, pairs, Data::Integer)?,
                Data::Double => self.doubles(source, pairs)?,
                data => self.source(source, pairs, data)?,
            });
        }
        let sources: Vec<&[Scalar]> = sources.iter().map(Scalars::as_slice).collect();
        let mut values = self.of_doubles(opcode, &sources);
        if instruction.saturates() {
            let (bits, code) = (width(form.writes), &mut self.code);
            if form.writes == Data::Integer {
                return invalid("a result is saturated that cannot be");
            }
            let (positive, one) = (
                code.operate(Op::FMax, bits, &[&[Scalar::Constant(0)], &values]),
                code.number(bits.rounded(1.0)),
            );
            values = code.operate(Op::FMin, bits, &[&positive, &[one]]);
        }
        let words = self.code.regroup(width(form.writes), Bits32, &values);
        self.write_words(place, words)
    }

    fn doubles(&mut self, operand: &tpf::Operand, pairs: Mask) -> Result<Scalars> {
        let words =
            self.unmodified(operand, pairs.components().flat_map(|pair| [2 * pair, 2 * pair + 1]).collect())?;
        let mut value = self.code.regroup(Bits32, Bits64, &words);
        for (op, is_asked) in [(Op::FAbs, operand.absolute), (Op::FNeg, operand.negate)] {
            value = if is_asked { self.code.operate(op, Bits64, &[&value]) } else { value };
        }
        Ok(value)
    }

    fn of_doubles(&mut self, opcode: Opcode, sources: &[&[Scalar]]) -> Scalars {
        use Opcode::*;
        let (code, form) = (&mut self.code, opcode.form());
        let op = match opcode {
            DMov => return sources[0].into(),
            DMovC => return code.compute(Op::Select, sources),
            DRcp => {
                let one = code.number(1f64.to_bits());
                return code.operate(Op::FDiv, Bits64, &[&[one], sources[0]]);
            }
            DFma => {
                let product = code.operate(Op::FMul, Bits64, &sources[..2]);
                return code.operate(Op::FAdd, Bits64, &[&product, sources[2]]);
            }
            DAdd => Op::FAdd,
            DMul => Op::FMul,
            DDiv => Op::FDiv,
            DMax => Op::FMax,
            DMin => Op::FMin,
            DEq => Op::FEq,
            DNe => Op::FNe,
            DLt => Op::FLt,
            DGe => Op::FGe,
            DToI => Op::FToS,
            DToU => Op::FToU,
            IToD => Op::SToF,
            UToD => Op::UToF,
            _ => Op::FResize,
        };
        let widths = if op.arity() == 1 {
            Widths { from: width(form.reads), to: width(form.writes) }
        } else {
            Widths::of(Bits64)
        };
        code.compute_at(op, widths, Edges::TOTAL, sources)
    }
}
