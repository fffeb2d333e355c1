//! What all three formats say alike of waves, quads and atomics.

use hlslsmith_ir::{Dest, Handle, Mask, Operand, Stmt};
use hlslsmith_machine::{Access, Atomic, Exchange, Format, Kind, Role, Width};

use crate::builder::{Builder, Scalar, Scalars, components};

/// The format of a truth, and of all else whose bits are only moved.
pub(crate) const WORD: Format = Format { kind: Kind::Uint, width: Width::Bits32 };

/// The most words of shared memory. Direct3D allows 8,192.
pub(crate) const MAX_SHARED_WORDS: usize = 1 << 16;

impl Builder {
    /// `operands` are as many as `exchange` takes.
    pub(crate) fn exchange(&mut self, exchange: Exchange, format: Format, operands: &[Scalar]) -> Scalars {
        let mut args = [Operand::Unset; 2];
        if let Some((&value, rest)) = operands.split_first() {
            args[0] = self.operand(value);
            if !rest.is_empty() {
                args[1] = self.gather(rest);
            }
        }
        let width = exchange.results();
        let dest = Dest { register: self.register(width), mask: Mask::first(width as u8) };
        self.push(Stmt::Exchange { exchange, format, dest, args });
        components(dest.register, width).collect()
    }

    /// The same on each of `values`, with the `rest` of the operands after it.
    pub(crate) fn exchange_each(
        &mut self,
        exchange: Exchange,
        format: Format,
        values: &[Scalar],
        rest: &[Scalar],
    ) -> Scalars {
        values.iter().flat_map(|&value| self.exchange(exchange, format, &[&[value], rest].concat())).collect()
    }

    /// `value` has one word or two, and so has the result. Only a compare-and-exchange has a `reference`.
    pub(crate) fn atomic(
        &mut self,
        atomic: Atomic,
        memory: Handle,
        address: &[Scalar],
        [value, reference]: [&[Scalar]; 2],
    ) -> Scalars {
        let operands = [(Role::Address, address), (Role::Value, value), (Role::Reference, reference)];
        let count = 2 + usize::from(!reference.is_empty());
        self.access(Access::Atomic(atomic), memory, None, &operands[..count], value.len())
    }
}
