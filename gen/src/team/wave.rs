//! Operations on waves. They read only lanes that are sure to be active, and compute only on integers that wrap.

use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, BitXor, Equal, Multiply};
use hlslsmith_hlsl::syntax::{Expr, Stmt, StmtKind, TypeName};
use hlslsmith_hlsl::{Model, Scalar};

use super::WITH_WAVES;
use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, call, name, uint};
use crate::types::{Ty, UINT};

/// The first model with `WaveMatch` and its kin.
const WITH_SETS: Model = Model::new(6, 5);

/// Each takes a `uint` or a vector of them, and gives the same.
const ON_WORDS: &[&str] = &[
    "WaveActiveSum",
    "WaveActiveSum",
    "WavePrefixSum",
    "WaveReadLaneFirst",
    "WaveActiveBitXor",
    "WaveActiveBitOr",
    "WaveActiveBitAnd",
    "WaveActiveMax",
    "WaveActiveMin",
    "WaveActiveProduct",
    "WavePrefixProduct",
];

/// The most keys of a waterfall loop, and so its most trips.
const KEYS: u32 = 4;

fn as_word(value: Expr) -> Expr {
    tree::cast(TypeName::Scalar(Scalar::Uint), value)
}

impl Generator<'_> {
    pub(crate) fn can_use_wave(&self) -> bool {
        self.team.has_waves && self.may_meet() && self.is_run_time()
    }

    pub(crate) fn can_ask_wave(&self, _: Ty) -> bool {
        self.can_use_wave()
    }

    fn on_wave(&mut self, function: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.note_meeting();
        self.need(WITH_WAVES);
        self.team.needs_size = true;
        call(function, arguments)
    }

    /// An integer of any width.
    pub(crate) fn wave_operation(&mut self, ty: Ty) -> Expr {
        if ty.width() == 1 && self.choices.chance(60) {
            let word = self.wave_word();
            return if ty == UINT { word } else { tree::cast(self.types.name(ty), word) };
        }
        let names: &[&str] = if ty.scalar() == Scalar::Int {
            &["WaveActiveMax", "WaveActiveMin", "WaveReadLaneFirst"]
        } else {
            ON_WORDS
        };
        let (function, operand) = (self.choices.pick(names), tree::typed(self.expression(ty)));
        self.on_wave(function, [operand])
    }

    fn wave_word(&mut self) -> Expr {
        let own = || call("WaveGetLaneIndex", []);
        match self.choices.below(12) {
            0 | 1 => {
                let test = if self.choices.chance(50) { tree::boolean(true) } else { self.wave_test() };
                tree::swizzle(self.on_wave("WaveActiveBallot", [test]), [u8::from(self.choices.chance(15))])
            }
            2 | 3 => {
                let (function, test) =
                    (self.choices.pick(&["WaveActiveCountBits", "WavePrefixCountBits"]), self.wave_test());
                self.on_wave(function, [test])
            }
            4 => {
                let (function, test) = (
                    self.choices.pick(&["WaveActiveAnyTrue", "WaveActiveAllTrue", "WaveActiveAllEqual"]),
                    self.wave_test(),
                );
                as_word(self.on_wave(function, [test]))
            }
            5 => as_word(self.on_wave("WaveIsFirstLane", [])),
            6 => {
                let function = self.choices.pick(&["WaveGetLaneIndex", "WaveGetLaneCount"]);
                self.on_wave(function, [])
            }
            7 => {
                let (value, lane) = (
                    self.pure(Self::varying_operand),
                    self.choices.pick(&["WaveReadLaneFirst", "WaveActiveMax"]),
                );
                self.on_wave("WaveReadLaneAt", [value, call(lane, [own()])])
            }
            8 if self.has(Feature::WaveSets) => {
                self.need(WITH_SETS);
                let (value, key) =
                    self.pure(|generator| (generator.varying_operand(), generator.varying_word()));
                let function = self.choices.pick(&[
                    "WaveMultiPrefixSum",
                    "WaveMultiPrefixBitXor",
                    "WaveMultiPrefixBitOr",
                ]);
                self.on_wave(function, [value, call("WaveMatch", [binary(BitAnd, key, uint(KEYS - 1))])])
            }
            _ => {
                let (function, operand) = (self.choices.pick(ON_WORDS), self.varying_operand());
                self.on_wave(function, [operand])
            }
        }
    }

    /// A `bool` that differs between lanes.
    fn wave_test(&mut self) -> Expr {
        let bits = binary(BitAnd, self.varying_operand(), uint(self.choices.pick(&[1, 3, 6])));
        binary(Equal, bits, uint(0))
    }

    pub(crate) fn wave_statement(&mut self, block: &mut Vec<Stmt>) {
        let statement = match self.choices.below(8) {
            0 | 1 => self.twin_arms(),
            2..5 if self.can_loop() && self.budget.trips > KEYS * self.frame.repeats => {
                return self.waterfall(block);
            }
            5 if self.can_break() && self.has(Feature::Break) => self.wave_before(StmtKind::Break),
            6 if self.can_continue() && self.has(Feature::Continue) => self.wave_before(StmtKind::Continue),
            _ => self.traced(2, Self::wave_word),
        };
        block.push(statement);
    }

    /// Two arms that a compiler might take for one.
    fn twin_arms(&mut self) -> Stmt {
        let (condition, function) = (self.full(1, Self::wave_test), self.choices.pick(&ON_WORDS[..5]));
        let [then, otherwise] = [(); 2].map(|()| {
            Box::new(self.traced(1, |generator| {
                let operand = generator.varying_word();
                generator.on_wave(function, [operand])
            }))
        });
        self.budget.lines += 2;
        StmtKind::If { condition, then, otherwise: Some(otherwise) }.into()
    }

    fn wave_before(&mut self, jump: StmtKind) -> Stmt {
        let (condition, mut arm) = (self.full(1, Self::wave_test), vec![self.traced(1, Self::wave_word)]);
        self.jump(jump, &mut arm);
        self.budget.lines += 1;
        tree::when(condition, self.enclose(arm))
    }

    /// Each trip takes off the lanes that have the first lane's key.
    fn waterfall(&mut self, block: &mut Vec<Stmt>) {
        self.budget.trips -= KEYS * self.frame.repeats;
        let (key, word) = (self.fresh_name('y'), self.full(0, Self::varying_word));
        let spread = binary(
            BitXor,
            word,
            binary(Multiply, self.full(0, |generator| generator.read(generator.frame.lane)), uint(3)),
        );
        let declaration = self.define(&key, UINT, binary(BitAnd, spread, uint(KEYS - 1)));
        let is_chosen = binary(
            Equal,
            name(key.clone()),
            self.full(0, |generator| generator.on_wave("WaveReadLaneFirst", [name(key.clone())])),
        );
        let mut arm = vec![self.traced(1, |generator| binary(Add, generator.wave_word(), name(key)))];
        if self.frame.calls > 0 && self.may_return() && self.choices.chance(50) {
            self.leave(&mut arm);
        } else {
            self.jump(StmtKind::Break, &mut arm);
        }
        let body = Box::new(StmtKind::Block(vec![tree::when(is_chosen, StmtKind::Block(arm).into())]).into());
        let kind = match self.choices.below(2) {
            0 => StmtKind::For { init: None, condition: None, iterator: None, body },
            _ => StmtKind::While { condition: tree::boolean(true), body },
        };
        self.budget.lines += 7;
        block.push(StmtKind::Block(vec![declaration, kind.into()]).into());
    }
}
