//! The meaning of each operation, in SMT-LIB.

use std::collections::BTreeSet;

use hlslsmith_reference::ops::{Binary, Compare, SIGN, Unary};

pub(super) const WORD: &str = "(_ BitVec 32)";

pub(super) fn word(bits: u32) -> String {
    format!("#x{bits:08x}")
}

fn bit(a: &str, index: u32) -> String {
    format!("((_ extract {index} {index}) {a})")
}

/// The word `a`, or a zero of its sign if it is a denormal float.
fn flushed(a: &str) -> String {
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

    pub(super) fn scaled(&mut self, a: &str, factor: u32) -> String {
        match factor {
            1 => a.into(),
            u32::MAX => format!("(bvneg {a})"),
            _ if factor.is_power_of_two() => self.binary(Binary::Shl, a, &word(factor.ilog2())),
            _ => self.binary(Binary::Mul, a, &word(factor)),
        }
    }

    fn uninterpreted(&mut self, op: impl std::fmt::Debug, operands: &[&str]) -> String {
        self.functions.insert(format!("(declare-fun any{op:?} ({}) {WORD})\n", WORD.repeat(operands.len())));
        format!("(any{op:?} {})", operands.join(" "))
    }

    fn float(&mut self, a: &str) -> String {
        self.floats += 1;
        format!("((_ to_fp 8 24) {})", flushed(a))
    }

    /// The bits of the float `result`. Those of a NaN, or of any result if the query is not exact, are left open.
    fn float_bits(&mut self, op: impl std::fmt::Debug, operands: &[&str], result: &str) -> String {
        let open = self.uninterpreted(op, operands);
        self.floats += u32::from(self.exact);
        if !self.exact {
            return open;
        }
        format!(
            "(let ((r {result})) (ite (fp.isNaN r) {open} (let ((w (fp.to_ieee_bv r))) {})))",
            flushed("w")
        )
    }

    pub(super) fn unary(&mut self, op: Unary, a: &str) -> String {
        let first_set = |indices: &mut dyn Iterator<Item = u32>| {
            indices.fold(word(u32::MAX), |rest, index| {
                format!("(ite (= {} #b1) {} {rest})", bit(a, index), word(index))
            })
        };
        let x = format!("((_ to_fp 8 24) {})", flushed(a));
        let result = match op {
            Unary::Not => return format!("(bvnot {a})"),
            Unary::Neg => return format!("(bvneg {a})"),
            Unary::CountBits => {
                let bits: String =
                    (0..32).map(|index| format!(" (concat #b00000 {})", bit(a, index))).collect();
                return format!("((_ zero_extend 26) (bvadd{bits}))");
            }
            Unary::ReverseBits => {
                return format!("(concat {})", (0..32).map(|index| bit(a, index)).collect::<String>());
            }
            Unary::HighestBit => return first_set(&mut (0..32)),
            Unary::LowestBit => return first_set(&mut (0..32).rev()),
            Unary::FToS if self.exact => return self.clamped(a, "sbv", i32::MIN.into(), i32::MAX.into()),
            Unary::FToU if self.exact => return self.clamped(a, "ubv", 0, u32::MAX.into()),
            Unary::FToS | Unary::FToU | Unary::Exp2 | Unary::Log2 | Unary::Sin | Unary::Cos => {
                return self.uninterpreted(op, &[a]);
            }
            Unary::SToF => format!("((_ to_fp 8 24) RNE {a})"),
            Unary::UToF => format!("((_ to_fp_unsigned 8 24) RNE {a})"),
            Unary::Floor => format!("(fp.roundToIntegral RTN {x})"),
            Unary::Ceil => format!("(fp.roundToIntegral RTP {x})"),
            Unary::Trunc => format!("(fp.roundToIntegral RTZ {x})"),
            Unary::Round => format!("(fp.roundToIntegral RNE {x})"),
            Unary::Sqrt => format!("(fp.sqrt RNE {x})"),
        };
        self.float_bits(op, &[a], &result)
    }

    /// Converts a float to the integers from `least` to `most`.
    fn clamped(&mut self, a: &str, kind: &str, least: i64, most: i64) -> String {
        let x = self.float(a);
        let [low, high] = [least, most].map(|end| self.float(&word((end as f32).to_bits())));
        let [zero, least, most] = [0, least, most].map(|end| word(end as u32));
        format!(
            "(ite (fp.isNaN {x}) {zero} (ite (fp.leq {x} {low}) {least} \
             (ite (fp.geq {x} {high}) {most} ((_ fp.to_{kind} 32) RTZ {x}))))"
        )
    }

    pub(super) fn binary(&mut self, op: Binary, a: &str, b: &str) -> String {
        let shift = |name| format!("({name} {a} (bvand {b} {}))", word(31));
        let high =
            |extend| format!("((_ extract 63 32) (bvmul ((_ {extend} 32) {a}) ((_ {extend} 32) {b})))");
        let by_nonzero = |name| format!("(ite (= {b} {}) {} ({name} {a} {b}))", word(0), word(u32::MAX));
        match op {
            Binary::Add => format!("(bvadd {a} {b})"),
            Binary::Sub => format!("(bvsub {a} {b})"),
            Binary::And => format!("(bvand {a} {b})"),
            Binary::Or => format!("(bvor {a} {b})"),
            Binary::Xor => format!("(bvxor {a} {b})"),
            Binary::Shl => shift("bvshl"),
            Binary::UShr => shift("bvlshr"),
            Binary::SShr => shift("bvashr"),
            _ if !self.exact => self.uninterpreted(op, &[a, b]),
            Binary::Mul => format!("(bvmul {a} {b})"),
            Binary::UMulHigh => high("zero_extend"),
            Binary::SMulHigh => high("sign_extend"),
            Binary::UDiv => by_nonzero("bvudiv"),
            Binary::URem => by_nonzero("bvurem"),
            Binary::FAdd | Binary::FMul | Binary::FDiv => {
                let name = format!("{op:?}").to_lowercase();
                let result = format!("(fp.{} RNE {} {})", &name[1..], self.float(a), self.float(b));
                self.float_bits(op, &[a, b], &result)
            }
            Binary::FMin | Binary::FMax => {
                let (x, y) = (self.float(a), self.float(b));
                let better = if op == Binary::FMin { "fp.lt" } else { "fp.gt" };
                format!("(ite (or ({better} {y} {x}) (fp.isNaN {x})) {} {})", flushed(b), flushed(a))
            }
        }
    }

    pub(super) fn compare(&mut self, op: Compare, a: &str, b: &str) -> String {
        let name = match op {
            Compare::Eq => return format!("(= {a} {b})"),
            Compare::ULt => return format!("(bvult {a} {b})"),
            Compare::SLt => return format!("(bvslt {a} {b})"),
            _ if !self.exact => return format!("(= {} {})", self.uninterpreted(op, &[a, b]), word(1)),
            Compare::FEq => "fp.eq",
            Compare::FLt => "fp.lt",
            Compare::FLe => "fp.leq",
        };
        format!("({name} {} {})", self.float(a), self.float(b))
    }
}
