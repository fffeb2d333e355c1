//! Writes queries as SMT-LIB. This text is what the solver gets, and what a dump holds.
//!
//! A query may leave things out, to be easier: distant terms become free constants, and costly operations
//! uninterpreted functions. Both only add models, so `unsat` always holds for the real terms. Parts are numbered
//! as they appear, so questions of the same shape have the same text.

use std::collections::VecDeque;

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Kind, Operation, View, Width};
use rustc_hash::{FxHashMap, FxHashSet};

use super::smtlib::{Operations, WORD, constant, table, word};
use super::term::{Decision, Function, Halves, Mask, Node, Part, Range, Term, Terms, Unknown};

/// A function's result is tied to at most this many others. Leaving ties out only adds models.
const MOST_TIES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// The terms within a few operations of the claim.
    Claim,
    /// A few more, and the first of the context's.
    Near,
    Whole,
}

/// Which of the costly operations have their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exact {
    /// Multiplication, division and floats are uninterpreted.
    Nothing,
    /// The result of an operation on floats is free. Nearly every context has some, and few claims need them.
    Integers,
    All,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Detail {
    pub(super) scope: Scope,
    pub(super) exact: Exact,
}

pub(super) struct Query {
    pub(super) text: String,
    /// The unknowns and results of functions that it declares, with their names.
    pub(super) unknowns: Vec<(Term, String)>,
    /// No term was replaced by a free constant, so a model is a point worth trying.
    pub(super) is_whole: bool,
    pub(super) is_bit_vectors_only: bool,
    pub(super) floats: u32,
}

/// Asks whether `claim` can hold within `context`.
pub(super) fn write(terms: &Terms, context: Mask, claim: Mask, detail: Detail) -> Query {
    let roots = match detail.scope {
        Scope::Claim => [(claim, Some(4)), (Mask::ALL, None)],
        Scope::Near => [(claim, Some(7)), (context, Some(3))],
        Scope::Whole => [(claim, None), (context, None)],
    };
    let reach = reach(terms, roots, detail.exact);
    let is_spelled_out = |part: Part| matches!(part, Part::Mask(_)) || reach[&part] > 0;
    let order = in_order(terms, roots.map(|(root, _)| root.into()), is_spelled_out);
    let numbers = order.iter().copied().zip(0..).collect();
    let mut writer = Writer { terms, numbers, operations: Operations::new(detail.exact != Exact::Nothing) };

    let (mut declarations, mut bindings, mut unknowns, mut is_whole) = (String::new(), vec![], vec![], true);
    let (mut applications, mut ties) = (FxHashMap::<Function, _>::default(), String::new());
    for part in order {
        match part {
            Part::Mask(mask) => {
                bindings
                    .extend(terms.masks.decision(mask).map(|it| (writer.mask(mask), writer.decision(it))));
            }
            Part::Term(term) => match terms.node(term) {
                Node::Constant(_) => {}
                Node::Unknown(_) => {
                    declarations += &declaration(&writer.name(term), terms.range(term));
                    unknowns.push((term, writer.name(term)));
                }
                Node::Apply(function, _) if is_spelled_out(part) => {
                    declarations += &declaration(&writer.name(term), terms.range(term));
                    unknowns.push((term, writer.name(term)));
                    let earlier: &mut Vec<Term> = applications.entry(*function).or_default();
                    ties.extend(
                        earlier.iter().rev().filter_map(|&other| writer.tie(term, other)).take(MOST_TIES),
                    );
                    earlier.push(term);
                }
                _ if terms.is_known(term) || is_spelled_out(part) => {
                    bindings.push((writer.name(term), writer.definition(term)));
                }
                _ => {
                    declarations += &declaration(&writer.name(term), terms.range(term));
                    is_whole = false;
                }
            },
        }
    }
    let functions = writer.operations.declarations();
    let lets: String = bindings.iter().map(|(name, value)| format!("(let (({name} {value}))\n")).collect();
    let [claim, context] = roots.map(|(root, _)| writer.mask(root));
    let ends = ")".repeat(bindings.len());
    let text = format!(
        "{functions}{declarations}(assert\n{lets}(and {claim} {context}{ties}){ends})\n(check-sat)\n"
    );
    let operations = writer.operations;
    Query {
        text,
        unknowns,
        is_whole,
        is_bit_vectors_only: operations.are_bit_vectors_only(),
        floats: operations.floats,
    }
}

/// The parts within some number of operations of the `roots`, and how many more are followed from each.
fn reach(terms: &Terms, roots: [(Mask, Option<u32>); 2], exact: Exact) -> FxHashMap<Part, u32> {
    let mut reach = FxHashMap::default();
    for (root, distance) in roots {
        let mut queue = VecDeque::from([(Part::from(root), distance.unwrap_or(1))]);
        while let Some((part, left)) = queue.pop_front() {
            let is_free =
                exact == Exact::Integers && matches!(part, Part::Term(it) if is_on_floats(terms.node(it)));
            let left = if is_free { 0 } else { left };
            if reach.get(&part).is_some_and(|&known| known >= left) {
                continue;
            }
            reach.insert(part, left);
            let parts = terms.parts(part).into_iter();
            match part {
                Part::Mask(_) => parts.for_each(|it| queue.push_front((it, left))),
                Part::Term(_) if left == 0 => {}
                Part::Term(_) => queue.extend(parts.map(|it| (it, left - u32::from(distance.is_some())))),
            }
        }
    }
    reach
}

fn is_on_floats(node: &Node) -> bool {
    use {Binary::*, Unary::*};
    let operation = match *node {
        Node::Unary(op, _) => Operation::Unary(op, Width::Bits32),
        Node::Binary(op, ..) => Operation::Binary(op, Width::Bits32),
        Node::Atom(op, ..) => Operation::Compare(op, Width::Bits32),
        Node::Half { operation, .. } => operation,
        _ => return false,
    };
    match operation {
        Operation::Unary(op, _) => {
            !matches!(op, Not | Neg | CountBits | ReverseBits | HighestBit | LowestBit)
        }
        Operation::Binary(op, _) => matches!(op, FAdd | FMul | FDiv | FMin | FMax),
        Operation::Compare(op, _) => matches!(op, Compare::FEq | Compare::FLt | Compare::FLe),
        Operation::Convert { from, to } => from.kind == Kind::Float || to.kind == Kind::Float,
    }
}

/// The bits of the lane, for tables to use, and then the `roots` and their parts, each after its own.
fn in_order(terms: &Terms, roots: [Part; 2], is_spelled_out: impl Fn(Part) -> bool) -> Vec<Part> {
    let mut order: Vec<Part> = (0..terms.lane_bits).map(|bit| Term(bit).into()).collect();
    let mut seen: FxHashSet<Part> = order.iter().copied().collect();
    let mut stack = roots.map(|root| (root, false)).to_vec();
    while let Some((part, is_ready)) = stack.pop() {
        if is_ready {
            order.push(part);
        } else if seen.insert(part) {
            stack.push((part, true));
            if is_spelled_out(part) {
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
    let (least, most) = (word(range.least), word(range.most));
    format!("{constant}(assert (and (bvule {least} {name}) (bvule {name} {most})))\n")
}

struct Writer<'a> {
    terms: &'a Terms,
    numbers: FxHashMap<Part, usize>,
    operations: Operations,
}

impl Writer<'_> {
    fn name(&self, term: Term) -> String {
        match self.terms.node(term) {
            Node::Constant(bits) => word(*bits),
            Node::Unknown(Unknown::LaneBit(bit)) => format!("lane_bit{bit}"),
            Node::Unknown(Unknown::Uniform(View(0), word)) => format!("uniform{word}"),
            Node::Unknown(Unknown::Head(_)) => format!("head{}", self.numbers[&term.into()]),
            _ => format!("t{}", self.numbers[&term.into()]),
        }
    }

    fn mask(&self, mask: Mask) -> String {
        match mask {
            Mask::NONE => "false".into(),
            Mask::ALL => "true".into(),
            _ if mask.is_negated() => format!("(not {})", self.mask(!mask)),
            _ => format!("m{}", self.numbers[&mask.into()]),
        }
    }

    /// Says that two results of one function are equal if the arguments are, unless those cannot be.
    fn tie(&self, a: Term, b: Term) -> Option<String> {
        let (Node::Apply(_, left), Node::Apply(_, right)) = (self.terms.node(a), self.terms.node(b)) else {
            return None;
        };
        let equal = |(&a, &b): (&Term, &Term)| {
            let (x, y) = (self.terms.range(a), self.terms.range(b));
            (x.least <= y.most && y.least <= x.most)
                .then(|| format!(" (= {} {})", self.name(a), self.name(b)))
        };
        let arguments: String = left.iter().zip(&**right).map(equal).collect::<Option<_>>()?;
        Some(format!("\n(=> (and true{arguments}) (= {} {}))", self.name(a), self.name(b)))
    }

    /// The low bits of a value, as many as `width` has.
    fn sized(&self, [low, high]: Halves, width: Width) -> String {
        format!("((_ extract {} 0) (concat {} {}))", width.bits() - 1, self.name(high), self.name(low))
    }

    fn operation(&mut self, operation: Operation, operands: [Halves; 2]) -> String {
        let [a, b] = operands.map(|operand| self.sized(operand, operation.widths().0));
        match operation {
            Operation::Unary(op, width) => self.operations.unary(op, width, &a),
            Operation::Binary(op, width) => self.operations.binary(op, width, &a, &b),
            Operation::Compare(op, width) => {
                format!("(ite {} {} {})", self.operations.compare(op, width, &a, &b), word(1), word(0))
            }
            Operation::Convert { from, to } => self.operations.convert(from, to, &a),
        }
    }

    fn decision(&self, Decision { atom, then, otherwise }: Decision) -> String {
        format!("(ite (= {} {}) {} {})", self.name(atom), word(1), self.mask(then), self.mask(otherwise))
    }

    fn definition(&mut self, term: Term) -> String {
        match *self.terms.node(term) {
            Node::Constant(_) | Node::Unknown(_) | Node::Apply(..) => self.name(term),
            Node::Table(ref lanes) => table(&lanes[..]),
            Node::Sum(ref parts, constant) => {
                let parts = parts.iter().map(|&(term, factor)| {
                    self.operations.scaled(Width::Bits32, &self.name(term), factor.into())
                });
                format!("(bvadd {} {})", parts.collect::<Vec<_>>().join(" "), word(constant))
            }
            Node::Unary(op, a) => self.operations.unary(op, Width::Bits32, &self.name(a)),
            Node::Binary(op, a, b) => self.operations.binary(op, Width::Bits32, &self.name(a), &self.name(b)),
            Node::Carry(ref parts, offset) => {
                let width = Width::Bits64;
                let parts = parts
                    .iter()
                    .map(|&(part, factor)| self.operations.scaled(width, &self.sized(part, width), factor));
                format!(
                    "((_ extract 63 32) (bvadd {} {}))",
                    parts.collect::<Vec<_>>().join(" "),
                    constant(width, offset)
                )
            }
            Node::Half { operation, ref operands, is_high } => {
                let (bits, spare) =
                    (if is_high { "63 32" } else { "31 0" }, 64 - operation.widths().1.bits());
                format!(
                    "((_ extract {bits}) ((_ zero_extend {spare}) {}))",
                    self.operation(operation, **operands)
                )
            }
            Node::Atom(op, a, b) => {
                let holds = self.operations.compare(op, Width::Bits32, &self.name(a), &self.name(b));
                format!("(ite {holds} {} {})", word(1), word(0))
            }
            Node::Choice(ref cases) => {
                cases[1..].iter().fold(self.name(cases[0].1), |rest, &(mask, term)| {
                    format!("(ite {} {} {rest})", self.mask(mask), self.name(term))
                })
            }
        }
    }
}
