//! Operations on waves and quads, and what each format promises of the lanes that meet at one.

use hlslsmith_ir::{Dest, Operand};
use hlslsmith_machine::ops::Unary;
use hlslsmith_machine::{Domain, Exchange, Format, Meeting, Promise, Value};
use smallvec::SmallVec;

use super::{DISCARDED, Interpreter};

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(never)]
    pub(super) fn exchange(
        &mut self,
        exchange: Exchange,
        format: Format,
        dest: Dest,
        args: &[Operand; 2],
        mask: D::Mask,
    ) {
        let operand = |index: usize| self.operand(&args[index.min(1)], index.saturating_sub(1));
        let operands: SmallVec<[_; 2]> = (0..exchange.operands()).map(operand).collect();
        let linkage = &self.context.module.linkage;
        let promise = match () {
            () if self.context.is_scattered => Promise::Nothing,
            () if linkage.joins_by_location && !linkage.reconverges => Promise::IfUniform,
            () => Promise::Together,
        };
        let (helpers, helpers_may_join) = (self.state.flags[DISCARDED], linkage.joins_by_location);
        let meeting = Meeting {
            exchange,
            format,
            operands: &operands,
            mask,
            helpers,
            promise,
            helpers_may_join,
            is_aside: false,
        };
        let results = self.domain.exchange(&meeting);
        self.write(dest, mask, |this, slot| {
            let result = &results[slot % results.len()];
            let bits = if exchange.is_test() {
                this.domain.unary(Unary::Neg, &result.bits)
            } else {
                result.bits.clone()
            };
            // Only the source's marks say what is compared.
            Value { bits, inexact: D::NONE, ..*result }
        });
    }

    /// Whether it is SPIR-V in which it matters how lanes reconverge.
    fn may_scatter(&self) -> bool {
        let teamwork = self.context.linked.teamwork;
        self.context.module.linkage.joins_by_location && (teamwork.has_waves || teamwork.has_quads)
    }

    /// Unless it is asked for, nothing makes the lanes that `continue` wait for the others before the loop ends.
    pub(super) fn note_continue(&mut self, mask: D::Mask) {
        if self.may_scatter() && !self.context.module.linkage.reconverges {
            self.context.is_scattered |= self.domain.present(mask) != self.domain.present(D::ALL);
        }
    }

    /// Whether the lanes in a `case` have several values of the selector. Nothing keeps those together.
    pub(super) fn are_apart(&mut self, selector: &D::Word, mask: D::Mask) -> bool {
        self.may_scatter() && {
            let here = self.domain.present(mask);
            here != D::NONE && self.domain.known(selector, here).is_none()
        }
    }
}
