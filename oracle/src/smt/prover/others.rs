//! The other lanes, as one lane sees them: they may answer anything.
//!
//! All that the lane has said to the others is chained into one word, its *history*, and an answer is an unknown function of
//! that. So two sides that end with one history have made the same wave, quad and atomic operations on the same operands, in the same order.
//! A compiler may share or drop a derivative, so that is a function of its operand alone.

use hlslsmith_machine::ops::Binary;
use hlslsmith_machine::{
    Arithmetic, Combine, Domain, Exchange, Format, Kind, Meeting, Update, Value, View, Width,
};
use smallvec::SmallVec;

use super::gap::Gap;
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
        let truth = self.truth_of(meeting, lanes);
        let mut question = self.question(meeting, format, truth.is_some(), lanes);
        if exchange.looks() && !matches!(exchange, Exchange::Derivative { .. }) {
            let mut history = self.history.bits;
            question.push(self.read_within(&history.low(), lanes));
            question = vec![self.terms().apply(Function::Said { exchange, format }, &question)];
            let members = match () {
                () if meeting.is_aside => Mask::NONE,
                () if exchange.is_of_wave() => self.without(lanes, meeting.helpers),
                () => lanes,
            };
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
                _ if exchange.is_test() || exchange.keeps_format() && truth.is_some() => {
                    let holds = self.terms().is_set(low);
                    let truth = truth.filter(|_| !exchange.is_test()).unwrap_or(1);
                    let [truth, zero] = [truth, 0].map(|bits| self.terms().constant(bits));
                    self.terms().select(holds, truth, zero, Mask::ALL)
                }
                // The neighbours are on the same path, so their operands have the same bounds.
                Width::Bits32 if matches!(exchange, Exchange::Derivative { .. }) => {
                    self.terms().any_difference(question[1], low).unwrap_or(low)
                }
                // This adds no answer, but without it few samples would leave a waterfall loop.
                Width::Bits32 if exchange == Exchange::ReadFirst => {
                    let one = self.terms().constant(1);
                    let coin = self.terms().binary(Binary::And, high, one);
                    let is_own = self.terms().is_set(coin);
                    let own = self.read_within(&meeting.operands[0].bits.low(), lanes);
                    self.terms().select(is_own, own, low, lanes)
                }
                Width::Bits64 if exchange.keeps_format() => return Bits([low, high].map(Word::Term)),
                Width::Bits16 if exchange.keeps_format() => self.short(low),
                _ => low,
            };
            self.narrow(bits)
        };
        (0..exchange.results()).map(result).map(|bits| Value { inexact, ..Value::new(bits) }).collect()
    }

    /// An atomic is said to the others too. They decide what it finds, and what is there afterwards.
    pub(super) fn update_with_others(
        &mut self,
        lanes: Mask,
        view: View,
        address: &Bits,
        update: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        self.unordered.push((Gap::Updated(view), lanes));
        let operands = update.value.iter().chain(update.reference);
        let missing =
            operands.clone().flat_map(|it| [it.unset, it.poison]).fold(Mask::NONE, |a, b| self.or(a, b));
        let mut history = self.history.bits;
        let words = [Word::Term(self.truth(missing)), address.low(), history.low()];
        let words = words.into_iter().chain(operands.map(|it| it.bits.low()));
        let question: Vec<Term> = words.map(|word| self.read_within(&word, lanes)).collect();
        let said = self.terms().apply(Function::Updated { view, atomic: update.atomic }, &question);
        self.assign(lanes, &mut history, &self.narrow(said));
        self.history.bits = history;
        let found = |word: usize| {
            let [found, left] = [false, true].map(|is_left| {
                let term = self.terms().apply(Function::Met { word, is_left }, &[said]);
                Value::new(self.narrow(term))
            });
            let place = self.with_constant(Binary::Add, address, word as u32);
            self.store_word(lanes, view, &place.low(), &left);
            found
        };
        (0..update.value.len()).map(found).collect()
    }

    /// If the first operand is a Boolean and stays one, the bits that it has for true. Source and code differ in that.
    fn truth_of(&mut self, meeting: &Meeting<'_, Self>, lanes: Mask) -> Option<u32> {
        let stays = matches!(meeting.exchange.combination(), None | Some(Combine::And | Combine::Or))
            && !matches!(
                meeting.exchange,
                Exchange::Derivative { .. } | Exchange::Prefix(_) | Exchange::MultiPrefix(_)
            );
        let operand = meeting.operands.first().filter(|_| stays && meeting.format.width == Width::Bits32)?;
        let word = self.read_within(&operand.bits.low(), lanes);
        let terms = self.terms();
        [1, u32::MAX].into_iter().find(|&truth| terms.is_boolean(word, truth))
    }

    /// The words that the lane gives, after whether it has any to give.
    fn question(
        &mut self,
        meeting: &Meeting<'_, Self>,
        format: Format,
        is_boolean: bool,
        lanes: Mask,
    ) -> Vec<Term> {
        let (mut words, mut missing) = (Vec::new(), Mask::NONE);
        for (index, operand) in meeting.operands.iter().enumerate() {
            let open = self.or(operand.unset, operand.poison);
            missing = self.or(missing, open);
            let [low, high] = operand.bits.0.map(|half| self.read_within(&half, lanes));
            match (index, format.width) {
                (0, _) if is_boolean || meeting.exchange == Exchange::Ballot => {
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
