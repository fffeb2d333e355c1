//! What each operation on a wave or a quad gives. Source and compiled code share these.

use smallvec::{SmallVec, smallvec};

use super::{Sight, Team, Wide};
use crate::ops::{Binary, Compare};
use crate::{Domain, Format, Kind, Operation, Value};

/// Each works on one component. Helper lanes take part in those on quads, and not in those on waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    LaneIndex,
    LaneCount,
    IsHelper,
    IsFirst,
    /// Gives four words, with a bit for each lane whose operand is not zero.
    Ballot,
    AllEqual,
    /// Gives four words, with a bit for each lane that has this lane's operand.
    Match,
    Reduce(Combine),
    /// Over the lanes before this one.
    Prefix(Combine),
    /// The same within a set of lanes, which four more operands give. The sets must divide the wave.
    MultiPrefix(Combine),
    ReadFirst,
    /// From the lane that a second operand names. The result is unset if that takes no part.
    ReadAt,
    /// The same within the quad.
    QuadAt,
    /// From the lane of the quad whose number differs in these bits: 1 is across, and 2 is down.
    QuadSwap(u8),
    /// Unset unless the whole quad is here. A device may take a coarse one from either row or column.
    Derivative {
        is_down: bool,
        is_fine: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// What a format says of the lanes that have come to an exchange together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    /// They run it together.
    Together,
    /// They do if no lane is missing.
    IfUniform,
    Nothing,
}

/// An exchange by some lanes.
pub struct Meeting<'a, D: Domain> {
    pub exchange: Exchange,
    /// Of the first operand.
    pub format: Format,
    pub operands: &'a [Value<D>],
    pub mask: D::Mask,
    pub helpers: D::Mask,
    pub promise: Promise,
    /// A device may count helper lanes in.
    pub helpers_may_join: bool,
    /// The shader does not make it: it only tells the evaluator something.
    pub is_aside: bool,
}

/// One lane's part of a value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub(crate) bits: u64,
    pub(crate) unset: bool,
    pub(crate) poison: bool,
    pub(crate) inexact: bool,
}

/// A share for each lane.
pub(crate) type Column = Vec<Share>;

impl Exchange {
    pub fn is_of_wave(self) -> bool {
        !matches!(self, Self::IsHelper | Self::QuadAt | Self::QuadSwap(_) | Self::Derivative { .. })
    }

    /// Whether the result depends on which other lanes are here.
    pub fn looks(self) -> bool {
        !matches!(self, Self::LaneIndex | Self::LaneCount | Self::IsHelper)
    }

    /// Whether it gives 1 or 0.
    pub fn is_test(self) -> bool {
        matches!(self, Self::IsHelper | Self::IsFirst | Self::AllEqual)
    }

    /// Whether its result has the format of its operand.
    pub fn keeps_format(self) -> bool {
        self.operands() > 0 && !matches!(self, Self::Ballot | Self::AllEqual | Self::Match)
    }

    /// What it combines the operands of several lanes by.
    pub fn combination(self) -> Option<Combine> {
        match self {
            Self::Reduce(combine) | Self::Prefix(combine) | Self::MultiPrefix(combine) => Some(combine),
            _ => None,
        }
    }

    pub fn operands(self) -> usize {
        match self {
            Self::LaneIndex | Self::LaneCount | Self::IsHelper | Self::IsFirst => 0,
            Self::ReadAt | Self::QuadAt => 2,
            Self::MultiPrefix(_) => 5,
            _ => 1,
        }
    }

    pub fn results(self) -> usize {
        if matches!(self, Self::Ballot | Self::Match) { 4 } else { 1 }
    }
}

impl Combine {
    pub(crate) fn apply(self, Format { kind, width }: Format, a: u64, b: u64) -> u64 {
        let op = match (self, kind) {
            (Self::Add, Kind::Float) => Binary::FAdd,
            (Self::Mul, Kind::Float) => Binary::FMul,
            (Self::Min, Kind::Float) => Binary::FMin,
            (Self::Max, Kind::Float) => Binary::FMax,
            (Self::Min | Self::Max, _) => {
                let less = if kind == Kind::Int { Compare::SLt } else { Compare::ULt };
                let is_less = Operation::Compare(less, width).apply(a, b) != 0;
                return width.ones() & if is_less == (self == Self::Min) { a } else { b };
            }
            (Self::Add, _) => Binary::Add,
            (Self::Mul, _) => Binary::Mul,
            (Self::And, _) => Binary::And,
            (Self::Or, _) => Binary::Or,
            (Self::Xor, _) => Binary::Xor,
        };
        Operation::Binary(op, width).apply(a, b)
    }

    fn identity(self, Format { kind, width }: Format) -> u64 {
        match (self, kind) {
            (Self::Mul, Kind::Float) => width.rounded(1.0),
            (Self::Min, Kind::Float) => width.rounded(f64::INFINITY),
            (Self::Max, Kind::Float) => width.rounded(f64::NEG_INFINITY),
            (Self::Mul, _) => 1,
            (Self::Min, Kind::Int) => width.sign() - 1,
            (Self::Max, Kind::Int) => width.sign(),
            (Self::Min | Self::And, _) => width.ones(),
            _ => 0,
        }
    }
}

impl Share {
    const UNSET: Self = Self { bits: 0, unset: true, poison: false, inexact: false };

    fn new(bits: u64) -> Self {
        Self { bits, ..Self::default() }
    }

    /// These bits, with the marks of both.
    pub(crate) fn with(self, other: Self, bits: u64) -> Self {
        Self {
            bits,
            unset: self.unset || other.unset,
            poison: self.poison || other.poison,
            inexact: self.inexact || other.inexact,
        }
    }
}

/// One wave or quad at an exchange.
struct Company<'a> {
    format: Format,
    operands: &'a [Column],
    /// By seat.
    lanes: &'a [usize],
    /// The seats that take part.
    members: u128,
    takes_other: Option<bool>,
}

fn each_seat(seats: u128) -> impl Iterator<Item = usize> {
    let next = |&seats: &u128| Some(seats & (seats - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(seats).filter(|&it| it != 0), next).map(|it| it.trailing_zeros() as usize)
}

impl Company<'_> {
    fn operand(&self, index: usize, seat: usize) -> Share {
        self.operands[index][self.lanes[seat]]
    }

    fn read(&self, seat: u64) -> Share {
        if seat < 128 && self.members >> seat & 1 != 0 {
            self.operand(0, seat as usize)
        } else {
            Share::UNSET
        }
    }

    fn number(&self, seat: usize) -> u64 {
        self.operand(0, seat).bits & self.format.width.ones()
    }

    fn fold(&self, combine: Combine, seats: u128) -> Share {
        let shares = each_seat(seats).map(|seat| Share { bits: self.number(seat), ..self.operand(0, seat) });
        let all = shares.reduce(|a, b| a.with(b, combine.apply(self.format, a.bits, b.bits)));
        all.unwrap_or(Share::new(combine.identity(self.format)))
    }

    /// The members that pass `test`, and the marks of all.
    fn vote(&self, test: impl Fn(u64) -> bool) -> (u128, Share) {
        each_seat(self.members).fold((0, Share::default()), |(seats, marks), seat| {
            (seats | u128::from(test(self.number(seat))) << seat, marks.with(self.operand(0, seat), 0))
        })
    }

    /// The members in the set that a seat names, and the marks of that.
    fn set_of(&self, seat: usize) -> (u128, Share) {
        (0..4).fold((0, Share::default()), |(seats, marks), word| {
            let share = self.operand(1 + word, seat);
            (seats | u128::from(share.bits as u32) << (32 * word) & self.members, marks.with(share, 0))
        })
    }

    fn derivative(&self, seat: usize, step: usize, is_fine: bool) -> Share {
        if self.members != 0xf {
            return Share::UNSET;
        }
        let difference = |seat: usize| {
            let (near, far) = (self.operand(0, seat & !step), self.operand(0, seat | step));
            near.with(far, Combine::Add.apply(self.format, far.bits, near.bits ^ self.format.width.sign()))
        };
        if is_fine {
            return difference(seat);
        }
        let (first, second) = (difference(0), difference(3));
        if let Some(takes_other) = self.takes_other {
            return first.with(second, if takes_other { second.bits } else { first.bits });
        }
        first.with(Share { inexact: second.inexact || first.bits != second.bits, ..second }, first.bits)
    }

    /// The bits of a result that is a set of seats come apart from its marks.
    fn result(&self, exchange: Exchange, seat: usize) -> (u128, Share) {
        let before = self.members & ((1 << seat) - 1);
        let share = match exchange {
            Exchange::Ballot => return self.vote(|bits| bits != 0),
            Exchange::Match => return self.vote(|bits| bits == self.number(seat)),
            Exchange::IsFirst => Share::new((before == 0).into()),
            Exchange::AllEqual => {
                let (equal, marks) = self.vote(|bits| bits == self.number(seat));
                Share { bits: (equal == self.members).into(), ..marks }
            }
            Exchange::Reduce(combine) => self.fold(combine, self.members),
            Exchange::Prefix(combine) => self.fold(combine, before),
            Exchange::MultiPrefix(combine) => {
                let (own, marks) = self.set_of(seat);
                let agrees = |other| {
                    let theirs = self.set_of(other).0;
                    theirs == own || theirs & own == 0 && own >> other & 1 == 0
                };
                let is_sound = own >> seat & 1 != 0 && each_seat(self.members).all(agrees);
                let sum = if is_sound { self.fold(combine, before & own) } else { Share::UNSET };
                sum.with(marks, sum.bits)
            }
            Exchange::ReadFirst => self.read(self.members.trailing_zeros().into()),
            Exchange::ReadAt | Exchange::QuadAt => {
                let index = self.operand(1, seat);
                // Direct3D and Vulkan both want one index in a quad.
                let differs = |other| self.operand(1, other).bits != index.bits;
                let is_open = exchange == Exchange::QuadAt && each_seat(self.members).any(differs);
                let read = self.read(index.bits);
                read.with(Share { inexact: index.inexact || is_open, ..index }, read.bits)
            }
            Exchange::QuadSwap(bits) => self.read(seat as u64 ^ u64::from(bits)),
            Exchange::Derivative { is_down, is_fine } => {
                self.derivative(seat, 1 << u8::from(is_down), is_fine)
            }
            Exchange::LaneIndex | Exchange::LaneCount | Exchange::IsHelper => {
                unreachable!("it does not look")
            }
        };
        (0, share)
    }
}

impl Team {
    /// `lanes` are those that are awake, those that meet, and the helpers.
    pub(crate) fn exchange<D: Domain>(
        &mut self,
        meeting: &Meeting<'_, D>,
        [awake, mask, helpers]: [Wide; 3],
        operands: &[Column],
    ) -> SmallVec<[Column; 4]> {
        let (&Meeting { exchange, format, promise, .. }, here) = (meeting, mask & awake);
        let is_of_wave = exchange.is_of_wave();
        let is_promised = promise == Promise::Together || promise == Promise::IfUniform && here == awake;
        let is_usual = if is_of_wave { self.seats.has_usual_waves } else { self.seats.has_usual_quads };
        self.look(
            if is_of_wave { Sight::Wave } else { Sight::Quad },
            if exchange.looks() { here } else { Wide::NONE },
        );
        if !is_usual || exchange.looks() && !is_promised {
            self.not_vulkan |= here;
        }
        let mut results: SmallVec<[Column; 4]> =
            smallvec![vec![Share::default(); self.seats.count]; exchange.results()];
        let taking_part = if is_of_wave { here & !helpers } else { here };
        let is_alike = matches!(exchange, Exchange::Ballot | Exchange::Reduce(_) | Exchange::ReadFirst);
        for lanes in self.seats.companies(if is_of_wave { self.seats.wave } else { 4 }) {
            let lanes: SmallVec<[usize; 128]> = lanes.collect();
            let seats =
                |set: Wide| (0..).zip(&lanes).map(|(seat, &it)| u128::from(set.has(it)) << seat).sum();
            let present: u128 = seats(here);
            let members = if is_of_wave || self.seats.has_quads { seats(taking_part) } else { 0 };
            let (company, mut shared) =
                (Company { format, operands, lanes: &lanes, members, takes_other: self.takes_other }, None);
            if is_of_wave && exchange.looks() && members != 0 {
                self.tangles.note(self.first + lanes[0] as u32, members, is_promised);
                if members != present && meeting.helpers_may_join {
                    self.loose |= each_seat(present).map(|seat| lanes[seat]).collect();
                }
            }
            for seat in each_seat(present) {
                let (set, mut share) = match exchange {
                    Exchange::LaneIndex => (0, Share::new(seat as u64)),
                    Exchange::LaneCount => (0, Share::new(self.seats.wave as u64)),
                    Exchange::IsHelper => (0, Share::new(helpers.has(lanes[seat]).into())),
                    _ if is_alike => *shared.get_or_insert_with(|| company.result(exchange, seat)),
                    _ => company.result(exchange, seat),
                };
                // A helper gets some value, which is harmless unless it decides something.
                if is_of_wave && exchange.looks() && members >> seat & 1 == 0 {
                    share = Share { inexact: true, ..Share::new(share.bits) };
                }
                for (word, column) in results.iter_mut().enumerate() {
                    let bits = share.bits | u64::from((set >> (32 * word)) as u32);
                    column[lanes[seat]] = Share { bits, ..share };
                }
            }
        }
        results
    }
}
