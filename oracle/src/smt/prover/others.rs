//! The other lanes of a wave or a quad, as one lane sees them: they may answer anything.
//!
//! All that the lane has said to its wave is chained into one word, its *history*, and an answer is an unknown function of
//! that. So two sides that end with one history have made the same wave operations on the same operands, in the same order.
//! A compiler may share or drop a derivative, so that is a function of its operand alone.

use hlslsmith_machine::ops::Binary;
use hlslsmith_machine::{Combine, Domain, Exchange, Format, Kind, Meeting, Value, Width};
use smallvec::SmallVec;

use super::symbolic::{Bits, Symbolic};
use super::term::{Function, Mask, Term, Word};

/// As much of the format as the result depends on, since code does not always keep the rest.
fn heeded(exchange: Exchange, format: Format) -> Format {
    let kind = match (exchange, exchange.combination(), format.kind) {
        (Exchange::Ballot, ..) => return Width::Bits32.of(Kind::Uint),
        (Exchange::Derivative { .. }, _, kind) | (_, Some(Combine::Min | Combine::Max), kind) => kind,
        (Exchange::AllEqual | Exchange::Match, _, Kind::Float) | (_, Some(_), Kind::Float) => Kind::Float,
        _ => Kind::Uint,
    };
    format.width.of(kind)
}

impl Symbolic<'_, '_> {
    pub(super) fn ask_others(&mut self, meeting: &Meeting<'_, Self>) -> SmallVec<[Value<Self>; 4]> {
        let (exchange, lanes) = (meeting.exchange, self.followed(meeting.mask));
        let format = if exchange.operands() == 0 {
            Width::Bits32.of(Kind::Uint)
        } else {
            heeded(exchange, meeting.format)
        };
        self.met = self.or(self.met, lanes);
        let mut question = self.question(meeting, format, lanes);
        if exchange.is_of_wave() && exchange.looks() {
            let mut history = self.history.bits;
            question.push(self.read_within(&history.low(), lanes));
            question = vec![self.terms().apply(Function::Said { exchange, format }, &question)];
            let members = if meeting.is_aside { Mask::NONE } else { self.without(lanes, meeting.helpers) };
            let said = self.narrow(question[0]);
            self.assign(members, &mut history, &said);
            self.history.bits = history;
        }
        let inexact = meeting.operands.first().map_or(Mask::NONE, |it| it.inexact);
        let result = |index: usize| {
            let mut answer =
                |word| self.terms().apply(Function::Answer { exchange, format, word }, &question);
            let [low, high] = [answer(2 * index), answer(2 * index + 1)];
            let bits = match format.width {
                _ if exchange == Exchange::IsHelper => self.truth(meeting.helpers),
                _ if exchange.is_test() => {
                    let holds = self.terms().is_set(low);
                    self.truth(holds)
                }
                Width::Bits64 if exchange.keeps_format() => return Bits([low, high].map(Word::Term)),
                Width::Bits16 if exchange.keeps_format() => self.short(low),
                _ => low,
            };
            self.narrow(bits)
        };
        (0..exchange.results()).map(result).map(|bits| Value { inexact, ..Value::new(bits) }).collect()
    }

    /// The words that the lane gives, after whether it has any to give.
    fn question(&mut self, meeting: &Meeting<'_, Self>, format: Format, lanes: Mask) -> Vec<Term> {
        let (mut words, mut missing) = (Vec::new(), Mask::NONE);
        for (index, operand) in meeting.operands.iter().enumerate() {
            let open = self.or(operand.unset, operand.poison);
            missing = self.or(missing, open);
            let [low, high] = operand.bits.0.map(|half| self.read_within(&half, lanes));
            match (index, format.width) {
                _ if meeting.exchange == Exchange::Ballot => {
                    let holds = self.terms().is_set(low);
                    words.push(self.truth(holds));
                }
                (0, Width::Bits64) => words.extend([low, high]),
                (0, Width::Bits16) => words.push(self.short(low)),
                _ => words.push(low),
            }
        }
        words.insert(0, self.truth(missing));
        words.into_iter().map(|word| self.read_within(&Word::Term(word), lanes)).collect()
    }

    fn truth(&mut self, holds: Mask) -> Term {
        let [one, zero] = [1, 0].map(|bits| self.terms().constant(bits));
        self.terms().select(holds, one, zero, Mask::ALL)
    }

    fn short(&mut self, word: Term) -> Term {
        let ones = self.terms().constant(0xffff);
        self.terms().binary(Binary::And, word, ones)
    }
}
