//! The meaning of each operation, in SMT-LIB.

use std::collections::BTreeSet;
use std::fmt::Debug;

use hlslsmith_machine::ops::{Binary, Compare, SIGN, Unary};
use hlslsmith_machine::{Format, Kind, Width};

pub(super) const WORD: &str = "(_ BitVec 32)";

pub(super) fn word(bits: u32) -> String {
    constant(Width::Bits32, bits.into())
}

pub(super) fn constant(width: Width, bits: u64) -> String {
    format!("#x{:01$x}", bits & width.ones(), width.bits() as usize / 4)
}

/// The operator `name` that makes a float of this width.
fn to_float(name: &str, width: Width) -> String {
    let significand = width.fraction_bits() + 1;
    format!("(_ {name} {} {significand})", width.bits() - significand)
}

fn bit(a: &str, index: u32) -> String {
    format!("((_ extract {index} {index}) {a})")
}

/// `a`, or a zero of its sign if it is a denormal float of 32 bits.
fn flushed(width: Width, a: &str) -> String {
    if width != Width::Bits32 {
        return a.into();
    }
    format!("(ite (= ((_ extract 30 23) {a}) #x00) (bvand {a} {}) {a})", word(SIGN))
}

/// Looks up the lanes whose numbers differ only in their low `bits`.
pub(super) fn table(lanes: &[u32]) -> String {
    if lanes.iter().all(|&bits| bits == lanes[0]) {
        return word(lanes[0]);
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    if low == high {
        return table(low);
    }
    format!("(ite (= lane_bit{} {}) {} {})", low.len().ilog2(), word(1), table(high), table(low))
}

/// Writes operations, and notes what they need.
pub(super) struct Operations {
    /// Unset, multiplication, division and floats are uninterpreted.
    exact: bool,
    /// The declarations of the uninterpreted functions used.
    functions: BTreeSet<String>,
    /// How many operands and results are floats.
    pub(super) floats: u32,
}

impl Operations {
    pub(super) fn new(exact: bool) -> Self {
        Self { exact, functions: BTreeSet::new(), floats: 0 }
    }

    pub(super) fn declarations(&self) -> String {
        self.functions.iter().map(String::as_str).collect()
    }

    pub(super) fn are_bit_vectors_only(&self) -> bool {
        self.functions.is_empty() && self.floats == 0
    }

    pub(super) fn scaled(&mut self, width: Width, a: &str, factor: u64) -> String {
        match factor {
            1 => a.into(),
            _ if factor == width.ones() => format!("(bvneg {a})"),
            _ if factor.is_power_of_two() => {
                self.binary(Binary::Shl, width, a, &constant(width, factor.ilog2().into()))
            }
            _ => self.binary(Binary::Mul, width, a, &constant(width, factor)),
        }
    }

    /// `widths` are those of the operands and of the result.
    fn uninterpreted(&mut self, op: impl Debug, widths: [Width; 2], operands: &[&str]) -> String {
        let [from, to] = widths.map(Width::bits);
        let (name, sorts) =
            (format!("|any {op:?} {from} {to}|"), format!("(_ BitVec {from})").repeat(operands.len()));
        self.functions.insert(format!("(declare-fun {name} ({sorts}) (_ BitVec {to}))\n"));
        format!("({name} {})", operands.join(" "))
    }

    fn float(&mut self, width: Width, a: &str) -> String {
        self.floats += 1;
        format!("({} {})", to_float("to_fp", width), flushed(width, a))
    }

    /// The bits of the float `result`. Those of a NaN, or of any result if the query is not exact, are left open.
    fn float_bits(&mut self, op: impl Debug, widths: [Width; 2], operands: &[&str], result: &str) -> String {
        let open = self.uninterpreted(op, widths, operands);
        self.floats += u32::from(self.exact);
        if !self.exact {
            return open;
        }
        let bits = flushed(widths[1], "w");
        format!("(let ((r {result})) (ite (fp.isNaN r) {open} (let ((w (fp.to_ieee_bv r))) {bits})))")
    }

    pub(super) fn unary(&mut self, op: Unary, width: Width, a: &str) -> String {
        let bits = 0..width.bits();
        let first_set = |indices: &mut dyn Iterator<Item = u32>| {
            indices.fold(constant(width, u64::MAX), |rest, index| {
                format!("(ite (= {} #b1) {} {rest})", bit(a, index), constant(width, index.into()))
            })
        };
        let x = format!("({} {})", to_float("to_fp", width), flushed(width, a));
        let result = match op {
            Unary::Not => return format!("(bvnot {a})"),
            Unary::Neg => return format!("(bvneg {a})"),
            Unary::CountBits => {
                let zeros = width.bits().ilog2();
                let bits: String =
                    bits.map(|index| format!(" ((_ zero_extend {zeros}) {})", bit(a, index))).collect();
                return format!("((_ zero_extend {}) (bvadd{bits}))", width.bits() - zeros - 1);
            }
            Unary::ReverseBits => {
                return format!("(concat {})", bits.map(|index| bit(a, index)).collect::<String>());
            }
            Unary::HighestBit => return first_set(&mut bits.clone()),
            Unary::LowestBit => return first_set(&mut bits.rev()),
            Unary::SToF | Unary::UToF | Unary::FToS | Unary::FToU => {
                let (from, to) = op.conversion().expect("it converts");
                return self.convert(width.of(from), width.of(to), a);
            }
            Unary::Exp2 | Unary::Log2 | Unary::Sin | Unary::Cos => {
                return self.uninterpreted(op, [width; 2], &[a]);
            }
            Unary::Floor => format!("(fp.roundToIntegral RTN {x})"),
            Unary::Ceil => format!("(fp.roundToIntegral RTP {x})"),
            Unary::Trunc => format!("(fp.roundToIntegral RTZ {x})"),
            Unary::Round => format!("(fp.roundToIntegral RNE {x})"),
            Unary::Sqrt => format!("(fp.sqrt RNE {x})"),
        };
        self.float_bits(op, [width; 2], &[a], &result)
    }

    /// One of the two is a float.
    pub(super) fn convert(&mut self, from: Format, to: Format, a: &str) -> String {
        let (kinds, widths) = ((from.kind, to.kind), [from.width, to.width]);
        let (name, operand) = match kinds {
            (Kind::Int, _) => ("to_fp", a.into()),
            (Kind::Uint, _) => ("to_fp_unsigned", a.into()),
            _ if !self.exact => return self.uninterpreted(kinds, widths, &[a]),
            (_, Kind::Float) => ("to_fp", self.float(from.width, a)),
            _ => return self.clamped(from.width, to, a),
        };
        self.float_bits(kinds, widths, &[a], &format!("({} RNE {operand})", to_float(name, to.width)))
    }

    /// Converts a float to the integers `to`. A bound that the float cannot hold rounds away from zero.
    fn clamped(&mut self, from: Width, to: Format, a: &str) -> String {
        let (x, sign) = (self.float(from, a), i128::from(to.width.sign()));
        let (kind, ends) =
            if to.kind == Kind::Int { ("sbv", [-sign, sign - 1]) } else { ("ubv", [0, 2 * sign - 1]) };
        let [low, high] = ends.map(|end| self.float(from, &constant(from, from.rounded(end as f64))));
        let [zero, least, most] = [0, ends[0], ends[1]].map(|end| constant(to.width, end as u64));
        format!(
            "(ite (fp.isNaN {x}) {zero} (ite (fp.leq {x} {low}) {least} \
             (ite (fp.geq {x} {high}) {most} ((_ fp.to_{kind} {}) RTZ {x}))))",
            to.width.bits()
        )
    }

    pub(super) fn binary(&mut self, op: Binary, width: Width, a: &str, b: &str) -> String {
        let (bits, [zero, ones]) = (width.bits(), [0, u64::MAX].map(|it| constant(width, it)));
        let shift = |name| format!("({name} {a} (bvand {b} {}))", constant(width, (bits - 1).into()));
        let high = |extend| {
            format!(
                "((_ extract {} {bits}) (bvmul ((_ {extend} {bits}) {a}) ((_ {extend} {bits}) {b})))",
                2 * bits - 1
            )
        };
        let by_nonzero = |name| format!("(ite (= {b} {zero}) {ones} ({name} {a} {b}))");
        match op {
            Binary::Add => format!("(bvadd {a} {b})"),
            Binary::Sub => format!("(bvsub {a} {b})"),
            Binary::And => format!("(bvand {a} {b})"),
            Binary::Or => format!("(bvor {a} {b})"),
            Binary::Xor => format!("(bvxor {a} {b})"),
            Binary::Shl => shift("bvshl"),
            Binary::UShr => shift("bvlshr"),
            Binary::SShr => shift("bvashr"),
            _ if !self.exact => self.uninterpreted(op, [width; 2], &[a, b]),
            Binary::Mul => format!("(bvmul {a} {b})"),
            Binary::UMulHigh => high("zero_extend"),
            Binary::SMulHigh => high("sign_extend"),
            Binary::UDiv => by_nonzero("bvudiv"),
            Binary::URem => by_nonzero("bvurem"),
            Binary::FAdd | Binary::FMul | Binary::FDiv => {
                let name = format!("{op:?}").to_lowercase();
                let result =
                    format!("(fp.{} RNE {} {})", &name[1..], self.float(width, a), self.float(width, b));
                self.float_bits(op, [width; 2], &[a, b], &result)
            }
            Binary::FMin | Binary::FMax => {
                let (x, y) = (self.float(width, a), self.float(width, b));
                let better = if op == Binary::FMin { "fp.lt" } else { "fp.gt" };
                // Only at 32 bits does a NaN pass through as it is.
                let second = match width {
                    Width::Bits32 => flushed(width, b),
                    _ => format!("(ite (fp.isNaN {y}) {} {b})", constant(width, width.rounded(f64::NAN))),
                };
                format!("(ite (or ({better} {y} {x}) (fp.isNaN {x})) {second} {})", flushed(width, a))
            }
        }
    }

    pub(super) fn compare(&mut self, op: Compare, width: Width, a: &str, b: &str) -> String {
        let name = match op {
            Compare::Eq => return format!("(= {a} {b})"),
            Compare::ULt => return format!("(bvult {a} {b})"),
            Compare::SLt => return format!("(bvslt {a} {b})"),
            _ if !self.exact => {
                return format!(
                    "(= {} {})",
                    self.uninterpreted(op, [width, Width::Bits32], &[a, b]),
                    word(1)
                );
            }
            Compare::FEq => "fp.eq",
            Compare::FLt => "fp.lt",
            Compare::FLe => "fp.leq",
        };
        format!("({name} {} {})", self.float(width, a), self.float(width, b))
    }
}
