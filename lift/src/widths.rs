//! Numbers of 16 and 64 bits: making them, converting them, and moving them through words.

use hlslsmith_ir::{Edges, Handle, Op, Widths};
use hlslsmith_machine::{Access, Role, Width};

use crate::builder::{Builder, Scalar, Scalars};

/// The width with so many bits.
pub(crate) fn width_of(bits: u32) -> Option<Width> {
    Width::ALL.into_iter().find(|width| width.bits() == bits)
}

impl Builder {
    /// The total `op` on numbers of one width.
    pub(crate) fn operate(&mut self, op: Op, width: Width, operands: &[&[Scalar]]) -> Scalars {
        self.compute_at(op, Widths::of(width), Edges::TOTAL, operands)
    }

    /// As [`fold`](Self::fold).
    pub(crate) fn fold_at(&mut self, op: Op, width: Width, values: &[Scalar]) -> Scalar {
        values[1..].iter().fold(values[0], |so_far, &next| self.operate(op, width, &[&[so_far], &[next]])[0])
    }

    /// `op` converts. It does nothing if the widths are equal.
    pub(crate) fn resize(&mut self, op: Op, from: Width, to: Width, values: &[Scalar]) -> Scalars {
        match (op, values) {
            _ if from == to => values.into(),
            // An index must stay constant.
            (Op::SResize, &[Scalar::Constant(word)]) if to == Width::Bits32 => {
                Scalars::from_elem(Scalar::Constant(from.signed(word.into()) as u32), 1)
            }
            _ => self.compute_at(op, Widths { from, to }, Edges::TOTAL, &[values]),
        }
    }

    pub(crate) fn number(&mut self, bits: u64) -> Scalar {
        let words = [bits as u32, (bits >> 32) as u32].map(Scalar::Constant);
        if bits >> 32 == 0 { words[0] } else { self.regroup(Width::Bits32, Width::Bits64, &words)[0] }
    }

    /// The same bits as numbers of another width, the lowest first. They fill a whole number of those.
    pub(crate) fn regroup(&mut self, from: Width, to: Width, values: &[Scalar]) -> Scalars {
        let pairs = || values.chunks(2).map(|pair| (pair[0], pair[1])).unzip::<_, _, Scalars, Scalars>();
        let (sixteen, widths) = ([Scalar::Constant(16)], Widths { from, to });
        let [low, high] = match (from, to) {
            _ if from == to => return values.into(),
            (Width::Bits16, Width::Bits32) => {
                let (low, high) = pairs();
                let raised = self.compute(Op::Shl, &[&high, &sixteen]);
                return self.compute(Op::Or, &[&low, &raised]);
            }
            (Width::Bits32, Width::Bits64) => {
                return self.compute_at(Op::Join, widths, Edges::TOTAL, &[&pairs().0, &pairs().1]);
            }
            (Width::Bits32, _) => [
                self.compute(Op::And, &[values, &[Scalar::Constant(0xffff)]]),
                self.compute(Op::UShr, &[values, &sixteen]),
            ],
            (_, Width::Bits32) => {
                [Op::UResize, Op::High].map(|op| self.compute_at(op, widths, Edges::TOTAL, &[values]))
            }
            _ => {
                let words = self.regroup(from, Width::Bits32, values);
                return self.regroup(Width::Bits32, to, &words);
            }
        };
        low.into_iter().zip(high).flat_map(<[_; 2]>::from).collect()
    }

    /// Up to four numbers of a raw or structured buffer. The address is a byte offset, and then any index.
    pub(crate) fn load_numbers(
        &mut self,
        buffer: Handle,
        address: &[Scalar],
        width: Width,
        count: usize,
    ) -> Scalars {
        if width == Width::Bits16 {
            return self.access(Access::LoadShorts, buffer, None, &[(Role::Address, address)], count);
        }
        let (total, mut words) = (count * width.bits() as usize / 32, Scalars::new());
        for first in (0..total).step_by(4) {
            let address = self.word_after(address, first);
            words.extend(self.access(
                Access::Load,
                buffer,
                None,
                &[(Role::Address, &address)],
                (total - first).min(4),
            ));
        }
        self.regroup(Width::Bits32, width, &words)
    }

    pub(crate) fn store_numbers(
        &mut self,
        buffer: Handle,
        address: &[Scalar],
        width: Width,
        numbers: &[Scalar],
    ) {
        if width == Width::Bits16 {
            self.access(
                Access::StoreShorts,
                buffer,
                None,
                &[(Role::Address, address), (Role::Value, numbers)],
                0,
            );
            return;
        }
        for (index, words) in self.regroup(width, Width::Bits32, numbers).chunks(4).enumerate() {
            let address = self.word_after(address, 4 * index);
            self.access(Access::Store, buffer, None, &[(Role::Address, &address), (Role::Value, words)], 0);
        }
    }

    /// An address that is out of range stays so.
    fn word_after(&mut self, address: &[Scalar], words: usize) -> Scalars {
        let mut moved = Scalars::from(address);
        if words > 0 {
            let sum = self.compute_scalar(Op::Add, [address[0], Scalar::Constant(4 * words as u32)]);
            moved[0] = if let Scalar::Constant(16..) = sum {
                sum
            } else {
                self.compute_scalar(Op::UMax, [sum, address[0]])
            };
        }
        moved
    }
}
