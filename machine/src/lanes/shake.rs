//! Moves each float result that may be rounded by about as much as a compiler or a device may move it.

use super::{LANES, Word, each_lane};
use crate::ops::{Binary, Compare, Unary};
use crate::{Format, Kind, Operation, Shake, Width};

/// Direct3D's tolerance for a sine or a cosine. Vulkan's is 2^-11.
const SINE: f64 = 0.0008;

pub(crate) struct Shaker {
    run: u32,
    pub(super) filters: bool,
    /// Of the operations so far, since a compiler may round one formula in two ways.
    count: u64,
    /// Sums and products are rounded as IEEE 754 has it.
    pub(super) is_held: bool,
    pub(crate) has_held: bool,
    /// For each invocation, a hash of the turns that it took.
    pub(crate) traces: Vec<u32>,
}

#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (word ^ word >> 32).wrapping_mul(0x94d0_49bb_1331_11eb)
}

#[inline(always)]
fn is_on_grid(width: Width, x: f64) -> bool {
    let (steps, limit) = width.grid();
    let steps = x * f64::from(steps);
    // Adding this rounds to an integer. Unlike a cast, it vectorises.
    const WHOLE: f64 = (3u64 << 51) as f64;
    (x.abs() < limit) & (steps + WHOLE - WHOLE == steps)
}

/// How far the `result` of `x` and `y` may be off. A sum is charged for its parts, since they may be added in any order.
#[inline(always)]
fn tolerance(operation: Operation, width: Width, [x, y, result]: [f64; 3]) -> f64 {
    let unit = 1.0 / (1u64 << width.fraction_bits()) as f64;
    let rounding = if width == Width::Bits16 { unit } else { 2.0 * unit };
    let is_plain = || is_on_grid(width, x) & is_on_grid(width, y) & is_on_grid(width, result);
    match operation {
        Operation::Binary(Binary::FAdd, _) if is_plain() => 0.0,
        Operation::Binary(Binary::FAdd, _) => rounding * (x.abs() + y.abs()),
        Operation::Binary(Binary::FMul, _) if is_plain() && x * y == result => 0.0,
        Operation::Binary(Binary::FMul, _) => rounding * result.abs(),
        Operation::Binary(..) if is_plain() && y.to_bits() << 12 == 0 && result * y == x => 0.0,
        Operation::Unary(Unary::Exp2, _) => unit * (4.0 + 2.0 * x.abs().min(128.0)) * result,
        Operation::Unary(Unary::Log2, _) => 4.0 * unit * result.abs().max(1.0),
        Operation::Unary(Unary::Sin | Unary::Cos, _) => SINE.max(8.0 * unit) + 4.0 * unit * x.abs(),
        _ => 3.0 * unit * result.abs(),
    }
}

#[inline(always)]
fn floats(width: Width, [a, b, result]: [u64; 3]) -> [f64; 3] {
    [width.float(a), width.float(b), width.float(result)]
}

/// The result is not finite, or an operand was flushed to zero.
#[inline(always)]
fn is_wild(width: Width, bits @ [a, b, _]: [u64; 3]) -> bool {
    let [x, y, result] = floats(width, bits);
    let has_size = |bits: u64| bits & !width.sign() != 0;
    !result.is_finite() | (x == 0.0) & has_size(a) | (y == 0.0) & has_size(b)
}

#[inline(always)]
fn key(a: u64, b: u64) -> u64 {
    a ^ b.rotate_left(32)
}

#[inline(always)]
fn widened([a, b, result]: [u32; 3]) -> [u64; 3] {
    [a.into(), b.into(), result.into()]
}

impl Shaker {
    pub(crate) fn new(shake: Shake<'_>, invocations: usize) -> Self {
        let (run, filters) = (shake.run, shake.filters);
        Self { run, filters, count: 0, is_held: false, has_held: false, traces: vec![0; invocations] }
    }

    /// Whether to take the second of two results that are both allowed.
    pub(crate) fn takes_other(&self) -> bool {
        self.run % 2 == 1
    }

    /// From a half to one, with either sign. The first two runs lean one way each, which finds what adds up.
    #[inline(always)]
    pub(super) fn noise(&self, key: u64) -> f64 {
        match self.run {
            0 => 0.0,
            1 => 1.0,
            2 => -1.0,
            _ => {
                let bits = self.draw(key);
                let size = 0.5 + f64::from((bits >> 32) as u16) / 131_072.0;
                if bits >> 63 == 0 { size } else { -size }
            }
        }
    }

    /// Lanes with the same operands get the same bits, so what is uniform stays so.
    #[inline(always)]
    fn draw(&self, key: u64) -> u64 {
        mix(key ^ (self.count << 8 | u64::from(self.run)).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Moves the `plain` result of an operation.
    #[inline(never)]
    pub(super) fn shake(&mut self, operation: Operation, a: &Word, b: &Word, plain: Word) -> Word {
        use {Binary::*, Unary::*};
        self.count += 1;
        let each = |moved: &dyn Fn(u64, u64, u64) -> u64| {
            Word::zip_wide([a, b, &plain], |[a, b, plain]| moved(a, b, plain))
        };
        let by_lane = |width| each(&|a, b, result| self.moved(operation, width, [a, b, result]));
        macro_rules! words {
            ($op:ident) => {
                Word::zip(
                    [a, b, &plain],
                    #[inline(always)]
                    |bits| is_wild(Width::Bits32, widened(bits)),
                    #[inline(always)]
                    |bits| {
                        self.tame(Operation::Binary($op, Width::Bits32), Width::Bits32, widened(bits)) as u32
                    },
                )
                .unwrap_or_else(|| by_lane(Width::Bits32))
            };
        }
        match operation {
            _ if self.run == 0 => plain,
            Operation::Binary(FAdd | FMul, _) if self.is_held => plain,
            Operation::Binary(FAdd, Width::Bits32) => words!(FAdd),
            Operation::Binary(FMul, Width::Bits32) => words!(FMul),
            Operation::Binary(FAdd | FMul | FDiv, width)
            | Operation::Unary(Sqrt | Exp2 | Log2 | Sin | Cos, width) => by_lane(width),
            // A float holds each of these exactly.
            Operation::Unary(SToF | UToF, Width::Bits32)
                if a.compare(Compare::ULt, &(1 << 24).into()) == u64::MAX =>
            {
                plain
            }
            Operation::Unary(op @ (SToF | UToF), width) => {
                let from = width.of(if op == SToF { Kind::Int } else { Kind::Uint });
                each(&|a, _, result| self.converted(from, width.of(Kind::Float), a, result))
            }
            Operation::Convert { from, to } if to.kind == Kind::Float => {
                each(&|a, _, result| self.converted(from, to, a, result))
            }
            _ => plain,
        }
    }

    fn moved(&self, operation: Operation, width: Width, bits @ [a, b, _]: [u64; 3]) -> u64 {
        match is_wild(width, bits) {
            true => self.wild(operation, width, key(a, b), floats(width, bits)),
            false => self.tame(operation, width, bits),
        }
    }

    #[inline(always)]
    fn tame(&self, operation: Operation, width: Width, bits @ [a, b, plain]: [u64; 3]) -> u64 {
        let floats @ [_, _, result] = floats(width, bits);
        let slack = tolerance(operation, width, floats);
        match () {
            // Nothing keeps the sign of a zero, and Vulkan may flush a half.
            () if slack == 0.0 && result == 0.0 => plain ^ if self.takes_other() { width.sign() } else { 0 },
            () if slack == 0.0 => plain,
            () if width == Width::Bits16 && plain & 0x7c00 == 0 && self.takes_other() => 0,
            () => width.rounded(result + slack * self.noise(key(a, b))),
        }
    }

    /// Fast math may give anything for a NaN, and any large number for an infinity.
    #[cold]
    fn wild(&self, operation: Operation, width: Width, key: u64, [_, y, result]: [f64; 3]) -> u64 {
        let bits = self.draw(key);
        let (size, sign) =
            (1.0 + f64::from((bits >> 32) as u8) / 64.0, if self.takes_other() { -1.0 } else { 1.0 });
        let large = if width == Width::Bits16 { 1e4 } else { 1e30 };
        width.rounded(match operation {
            _ if !result.is_infinite() => sign * size * size / 4.0,
            Operation::Binary(Binary::FDiv, _) if y == 0.0 => sign * size * large,
            _ => result.signum() * size * large,
        })
    }

    /// A conversion that loses bits may round in either direction.
    fn converted(&self, from: Format, to: Format, a: u64, result: u64) -> u64 {
        let back = Operation::Convert { from: to, to: from }.apply(result, 0);
        let equal = if from.kind == Kind::Float { Compare::FEq } else { Compare::Eq };
        if Operation::Compare(equal, from.width).apply(a, back) != 0 {
            return result;
        }
        self.moved(Operation::Convert { from, to }, to.width, [result, result, result])
    }

    /// See [`Domain::blur`](crate::Domain::blur).
    pub(super) fn blur(&mut self, Format { kind, width }: Format, a: &Word, slack: &Word) -> Word {
        self.count += 1;
        Word::from_lanes(|lane| match (a.wide_lane(lane), slack.wide_lane(lane)) {
            (a, slack) if kind == Kind::Float => {
                width.rounded(width.float(a) + width.float(slack) * self.noise(a))
            }
            (a, slack) if self.noise(a) > 0.0 => a.wrapping_add(slack) & width.ones(),
            (a, _) => a,
        })
    }

    /// Lane 0 is the invocation `first`.
    pub(super) fn trace(&mut self, first: u32, lanes: u64, word: &Word) {
        for lane in each_lane(lanes) {
            let trace = &mut self.traces[first as usize + lane];
            *trace = (mix(u64::from(*trace) << 32 ^ word.wide_lane(lane) ^ 1) >> 32) as u32;
        }
    }

    /// Of the 64 invocations from `first` on, those that took other turns than in the `still` run.
    pub(crate) fn strays(&self, first: u32, still: &[u32]) -> u64 {
        let both = self.traces.iter().zip(still).skip(first as usize).take(LANES);
        both.zip(0..).map(|((own, still), lane)| u64::from(own != still) << lane).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_moved_as_each_of_its_lanes_would_be() {
        let tame = [0.0, -0.0, 1.0, 0.1, -2.75, 32767.996, 32768.0, 1e-30, 3e18];
        let with_wild = [&tame[..], &[f32::MAX, 1e-40, f32::NAN]].concat();
        for (values, run) in
            [&tame[..], &with_wild].into_iter().flat_map(|it| (1..5).map(move |run| (it, run)))
        {
            let row = |step: usize| {
                Word::from(std::array::from_fn(|lane| values[lane / step % values.len()].to_bits()))
            };
            let (a, b) = (row(1), row(5));
            let mut shaker = Shaker::new(Shake { run, filters: false, still: &[] }, LANES);
            for op in [Binary::FAdd, Binary::FMul] {
                let (operation, plain) = (Operation::Binary(op, Width::Bits32), a.binary(op, &b));
                let moved = shaker.shake(operation, &a, &b, plain.clone());
                assert_ne!(moved.compare(Compare::Eq, &plain), u64::MAX);
                for lane in 0..LANES {
                    let bits = [&a, &b, &plain].map(|word| word.wide_lane(lane));
                    assert_eq!(moved.wide_lane(lane), shaker.moved(operation, Width::Bits32, bits));
                }
            }
        }
    }
}
