//! Writes queries as SMT-LIB. This text is what the solver gets, and what a dump holds.
//!
//! A query may leave things out, to be easier: distant terms become free constants, and costly operations
//! uninterpreted functions. Both only add models, so `unsat` always holds for the real terms.

use std::collections::{BTreeSet, VecDeque};

use hlslsmith_reference::ops::{Binary, Compare, Unary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Decision, LANE_BITS, Mask, Node, Part, Range, Term, Terms, Unknown};

const WORD: &str = "(_ BitVec 32)";
/// How far the terms of a query's context are followed when it is [`Detail::near`].
const CONTEXT_REACH: u32 = 2;
const CLAIM_REACH: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Detail {
    /// Only the terms within a few operations of the question are spelled out.
    pub(super) near: bool,
    /// Multiplication, division and floats have their meaning.
    pub(super) exact: bool,
}

pub(super) struct Query {
    pub(super) text: String,
    /// The unknowns that it declares, with their names.
    pub(super) unknowns: Vec<(Unknown, String)>,
    /// No term was replaced by a free constant, so a model is a point worth trying.
    pub(super) is_whole: bool,
    pub(super) is_bit_vectors_only: bool,
}

/// Asks whether `claim` can hold within `context`.
pub(super) fn query(terms: &Terms, context: Mask, claim: Mask, detail: Detail) -> Query {
    let mut writer = Writer { terms, exact: detail.exact, functions: BTreeSet::new(), uses_floats: false };
    let reach = reach(terms, context, claim, detail.near);
    let (mut declarations, mut bindings, mut unknowns, mut is_whole) = (String::new(), vec![], vec![], true);
    for part in in_order(terms, [context.into(), claim.into()], &reach) {
        let (name, term) = match part {
            Part::Mask(mask) => {
                bindings.extend(terms.masks.decision(mask).map(|it| (mask_name(mask), writer.decision(it))));
                continue;
            }
            Part::Term(term) if terms.as_constant(term).is_some() => continue,
            Part::Term(term) => (writer.name(term), term),
        };
        match terms.node(term) {
            Node::Unknown(unknown) => unknowns.push((*unknown, name.clone())),
            Node::Table(_) => {
                bindings.push((name, writer.definition(term)));
                continue;
            }
            _ if reach[&part] > 0 => {
                bindings.push((name, writer.definition(term)));
                continue;
            }
            _ => is_whole = false,
        }
        declarations += &declaration(&name, terms.range(term));
    }
    let is_bit_vectors_only = writer.functions.is_empty() && !writer.uses_floats;
    let functions: String = writer.functions.into_iter().collect();
    let lets: String = bindings.iter().map(|(name, value)| format!("(let (({name} {value}))\n")).collect();
    let goal = format!("(and {} {}){}", mask_name(context), mask_name(claim), ")".repeat(bindings.len()));
    let text = format!("{functions}{declarations}(assert\n{lets}{goal})\n(check-sat)\n");
    Query { text, unknowns, is_whole, is_bit_vectors_only }
}

/// The parts that a query mentions, and how many more operations are followed from each.
fn reach(terms: &Terms, context: Mask, claim: Mask, near: bool) -> FxHashMap<Part, u32> {
    let mut reach = FxHashMap::default();
    let mut queue: VecDeque<(Part, u32)> = VecDeque::new();
    for (root, distance) in [(claim, CLAIM_REACH), (context, CONTEXT_REACH)] {
        queue.push_back((root.into(), distance));
        while let Some((part, left)) = queue.pop_front() {
            if reach.get(&part).is_some_and(|&known| known >= left) {
                continue;
            }
            reach.insert(part, left);
            match part {
                Part::Mask(_) => terms.parts(part).into_iter().for_each(|it| queue.push_front((it, left))),
                Part::Term(_) if left == 0 => {}
                Part::Term(_) => {
                    queue.extend(terms.parts(part).into_iter().map(|it| (it, left - u32::from(near))))
                }
            }
        }
    }
    reach
}

/// The parts within `reach`, each after its own parts. The bits of the lane come first, for tables to use.
fn in_order(terms: &Terms, roots: [Part; 2], reach: &FxHashMap<Part, u32>) -> Vec<Part> {
    let mut order: Vec<Part> = (0..LANE_BITS).map(|bit| Term(bit).into()).collect();
    let mut seen: FxHashSet<Part> = order.iter().copied().collect();
    let mut stack = roots.map(|root| (root, false)).to_vec();
    while let Some((part, is_ready)) = stack.pop() {
        if is_ready {
            order.push(part);
        } else if seen.insert(part) {
            stack.push((part, true));
            if matches!(part, Part::Mask(_)) || reach[&part] > 0 {
                stack.extend(terms.parts(part).into_iter().map(|it| (it, false)));
            }
        }
    }
    order
}

fn declaration(name: &str, range: Range) -> String {
    let constant = format!("(declare-const {name} {WORD})\n");
    if range == Range::FULL {
        return constant;
    }
    format!(
        "{constant}(assert (and (bvule {} {name}) (bvule {name} {})))\n",
        word(range.least),
        word(range.most)
    )
}

fn word(bits: u32) -> String {
    format!("#x{bits:08x}")
}

fn mask_name(mask: Mask) -> String {
    match mask {
        Mask::NONE => "false".into(),
        Mask::ALL => "true".into(),
        _ if mask.is_negated() => format!("(not m{})", mask.node()),
        _ => format!("m{}", mask.node()),
    }
}

fn bit(a: &str, index: u32) -> String {
    format!("((_ extract {index} {index}) {a})")
}

/// Looks up the lanes whose numbers differ only in their low `bits`.
fn table(lanes: &[u32]) -> String {
    if lanes.iter().all(|&bits| bits == lanes[0]) {
        return word(lanes[0]);
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    if low == high {
        return table(low);
    }
    format!("(ite (= lane_bit{} {}) {} {})", low.len().ilog2(), word(1), table(high), table(low))
}

struct Writer<'a> {
    terms: &'a Terms,
    exact: bool,
    /// The declarations of the uninterpreted functions used.
    functions: BTreeSet<String>,
    uses_floats: bool,
}

impl Writer<'_> {
    fn name(&self, term: Term) -> String {
        match self.terms.node(term) {
            Node::Constant(bits) => word(*bits),
            Node::Unknown(Unknown::LaneBit(bit)) => format!("lane_bit{bit}"),
            Node::Unknown(Unknown::Uniform(word)) => format!("uniform{word}"),
            Node::Unknown(Unknown::Head(variable)) => format!("head{variable}"),
            _ => format!("t{}", term.0),
        }
    }

    fn decision(&self, Decision { atom, then, otherwise }: Decision) -> String {
        format!("(ite (= {} {}) {} {})", self.name(atom), word(1), mask_name(then), mask_name(otherwise))
    }

    fn definition(&mut self, term: Term) -> String {
        match self.terms.node(term) {
            Node::Constant(_) | Node::Unknown(_) => self.name(term),
            Node::Table(lanes) => table(&lanes[..]),
            Node::Sum(parts, constant) => {
                let parts: Vec<_> = parts.iter().map(|&(term, factor)| self.scaled(term, factor)).collect();
                format!("(bvadd {} {})", parts.join(" "), word(*constant))
            }
            Node::Unary(op, a) => self.unary(*op, &self.name(*a)),
            Node::Binary(op, a, b) => self.binary(*op, &self.name(*a), &self.name(*b)),
            Node::Atom(op, a, b) => {
                format!("(ite {} {} {})", self.compare(*op, &self.name(*a), &self.name(*b)), word(1), word(0))
            }
            Node::Choice(cases) => cases[1..].iter().fold(self.name(cases[0].1), |rest, &(mask, term)| {
                format!("(ite {} {} {rest})", mask_name(mask), self.name(term))
            }),
        }
    }

    fn scaled(&mut self, term: Term, factor: u32) -> String {
        let name = self.name(term);
        match factor {
            1 => name,
            u32::MAX => format!("(bvneg {name})"),
            _ if factor.is_power_of_two() => self.binary(Binary::Shl, &name, &word(factor.ilog2())),
            _ => self.binary(Binary::Mul, &name, &word(factor)),
        }
    }

    fn uninterpreted(&mut self, op: impl std::fmt::Debug, operands: &[&str]) -> String {
        self.functions.insert(format!("(declare-fun any{op:?} ({}) {WORD})\n", WORD.repeat(operands.len())));
        format!("(any{op:?} {})", operands.join(" "))
    }

    fn float(&mut self, a: &str) -> String {
        self.uses_floats = true;
        format!("((_ to_fp 8 24) {a})")
    }

    /// The bits of the float `result`. Those of a NaN, or of any result if the query is not exact, are left open.
    fn float_bits(&mut self, op: impl std::fmt::Debug, operands: &[&str], result: &str) -> String {
        let open = self.uninterpreted(op, operands);
        if self.exact { format!("(ite (fp.isNaN {result}) {open} (fp.to_ieee_bv {result}))") } else { open }
    }

    fn unary(&mut self, op: Unary, a: &str) -> String {
        let first_set = |indices: &mut dyn Iterator<Item = u32>| {
            indices.fold(word(u32::MAX), |rest, index| {
                format!("(ite (= {} #b1) {} {rest})", bit(a, index), word(index))
            })
        };
        let x = format!("((_ to_fp 8 24) {a})");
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

    fn binary(&mut self, op: Binary, a: &str, b: &str) -> String {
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
                format!("(ite (or ({better} {y} {x}) (fp.isNaN {x})) {b} {a})")
            }
        }
    }

    fn compare(&mut self, op: Compare, a: &str, b: &str) -> String {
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
