//! Derivatives, reads within quads and samples that choose their level, where whole quads run.
//!
//! They stand at the top level of the entry point, or under branches and loops that are alike in each quad. A discarded
//! pixel goes on as a helper, and is never given a writable resource to disagree with.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, Equal, Less, Multiply, Remainder, ShiftRight};
use hlslsmith_hlsl::syntax::{Expr, Stmt, StmtKind, TypeName};

use super::WITH_WAVES;
use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, call, name, uint};
use crate::types::UINT;

impl Generator<'_> {
    pub(crate) fn can_use_quad(&self) -> bool {
        self.team.has_quads && self.is_at_top()
    }

    pub(crate) fn quad_statement(&mut self, block: &mut Vec<Stmt>) {
        if self.has(Feature::Discard) && self.can_discard() && self.choices.chance(50) {
            self.guarded_discard(block);
        }
        let statement = self.traced(1, Self::quad_word);
        let statement = match self.choices.below(4) {
            0 => tree::when(self.quad_test(uint(0)), statement),
            1 if self.has(Feature::Break) && self.has_room_for_loops() => self.quad_loop(statement),
            _ => statement,
        };
        block.push(statement);
    }

    /// A number that is the same in each pixel of a quad. The pixel's own is `x + 8 * y`.
    fn quad_number(&mut self) -> Expr {
        let corner =
            binary(BitAnd, self.full(0, |generator| generator.read(generator.frame.lane)), uint(0b110_110));
        binary(Add, binary(ShiftRight, corner, uint(1)), self.full(0, Self::uniform_word))
    }

    fn quad_test(&mut self, residue: Expr) -> Expr {
        self.budget.lines += 1;
        binary(Equal, binary(Remainder, self.quad_number(), uint(3)), residue)
    }

    /// Quads leave it, or skip a trip, at different times.
    fn quad_loop(&mut self, statement: Stmt) -> Stmt {
        let counter = self.fresh_name('y');
        let kind = if self.uses(Feature::Continue, 50) { StmtKind::Continue } else { StmtKind::Break };
        let jump = tree::when(self.quad_test(name(counter.clone())), kind.into());
        let body = if self.choices.chance(50) { vec![jump, statement] } else { vec![statement, jump] };
        self.budget.lines += 3;
        StmtKind::For {
            init: Some(Box::new(self.define(&counter, UINT, uint(0)))),
            condition: Some(binary(Less, name(counter.clone()), uint(3))),
            iterator: Some(tree::compound(Add, name(counter), uint(1))),
            body: Box::new(StmtKind::Block(body).into()),
        }
        .into()
    }

    fn quad_word(&mut self) -> Expr {
        let as_float = |word| tree::cast(TypeName::Scalar(Scalar::Float), word);
        let slope = match self.choices.below(8) {
            0 | 1 if self.has(Feature::Waves) && self.has_wave_model() => return self.read_in_quad(),
            2 | 3 if self.has(Feature::ImplicitLevels) && self.can_sample_by_quad() => {
                return self.sample_by_quad();
            }
            // A coarse derivative may come from either row, so its operand is linear.
            4 => {
                let linear = binary(
                    Multiply,
                    self.read(self.frame.lane),
                    binary(BitAnd, self.uniform_word(), uint(15)),
                );
                call(
                    self.choices.pick(&["ddx", "ddy", "fwidth", "ddx_coarse", "ddy_coarse"]),
                    [as_float(linear)],
                )
            }
            _ => {
                let small = binary(BitAnd, self.pure(Self::varying_operand), uint(255));
                call(self.choices.pick(&["ddx_fine", "ddy_fine"]), [as_float(small)])
            }
        };
        self.note_meeting();
        tree::cast(TypeName::Scalar(Scalar::Uint), binary(Add, slope, tree::float(256.0)))
    }

    fn read_in_quad(&mut self) -> Expr {
        self.need(WITH_WAVES);
        let mut value = self.pure(Self::varying_operand);
        if self.uses(Feature::WaveSets, 40) {
            value = binary(Add, value, tree::cast(TypeName::Scalar(Scalar::Uint), call("IsHelperLane", [])));
        }
        self.note_meeting();
        match self.choices.below(4) {
            0 => call("QuadReadLaneAt", [value, uint(self.choices.below(4))]),
            _ => call(
                self.choices.pick(&["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"]),
                [value],
            ),
        }
    }
}
