//! Random IR, which has masks, swizzles and lifetimes that lowering would never give.

use fastrand::Rng;
use hlslsmith_compiler::{Options, emit_tpf};
use hlslsmith_ir::{
    Argument, Array, ArrayId, Case, Dest, Discard, Label, Loop, Mask, Memory, Module, Op, Operand, Port,
    Register, ResourceId, Stmt, Swizzle, Use, verify,
};
use hlslsmith_lift::read_tpf;
use hlslsmith_machine::{Access, Kind, Lane, Resource, Role, Shape, Slot, Stage, Varying};
use hlslsmith_oracle::interp;

const ALL: Mask = Mask(15);
const CONSTANTS: Memory = Memory::Constants(ResourceId(0));
const BUFFER: ResourceId = ResourceId(1);
/// The operations that are folded into others, drawn more often than the rest.
const FOLDED: &[Op] = &[
    Op::Copy,
    Op::Copy,
    Op::Neg,
    Op::FNeg,
    Op::FAbs,
    Op::FAdd,
    Op::Add,
    Op::Add,
    Op::Sub,
    Op::Mul,
    Op::Eq,
    Op::Ne,
];
const WORDS: [u32; 8] = [0, 1, 2, 7, 33, 0x8000_0000, 0xc020_0000, u32::MAX];

struct Builder {
    rng: Rng,
    module: Module,
    /// The pixel's position or the thread's index.
    input: Register,
    /// Always set, so that it can decide branches.
    path: Register,
    result: Register,
    variables: Vec<Register>,
}

#[derive(Clone, Copy, Default)]
struct Around {
    depth: u32,
    of_break: Option<Label>,
    of_continue: Option<Label>,
    in_continuing: bool,
}

fn dest(register: Register, mask: Mask) -> Dest {
    Dest { register, mask }
}

fn first(register: Register) -> Operand {
    Operand::Register(register, Swizzle::splat(0))
}

/// A word of the thread's own element of the buffer.
fn address(module: &mut Module, code: &mut Vec<Stmt>, thread: Register, word: u8) -> Argument {
    let register = module.add_register(2);
    code.push(Stmt::copy(dest(register, Mask::X), Operand::splat(4 * u32::from(word))));
    code.push(Stmt::copy(dest(register, Mask::only(1)), first(thread)));
    Argument { role: Role::Address, operand: register.into(), width: 2 }
}

fn access(access: Access, arguments: Vec<Argument>, dest: Option<Dest>, swizzle: Swizzle) -> Stmt {
    Stmt::Access(Box::new(Use { access, resource: BUFFER.into(), sampler: None, arguments, dest, swizzle }))
}

pub(super) fn module(seed: u64) -> Module {
    let mut rng = Rng::with_seed(seed);
    let is_pixel = rng.bool();
    let stage = if is_pixel { Stage::Pixel } else { Stage::Compute { threads: [64, 1, 1] } };
    let mut module = Module::new(stage);
    module.add_resource(Resource::new(Shape::Constants, false, vec![Kind::Uint; 8]));
    let [input, path, result, output] =
        [if is_pixel { 4 } else { 1 }, 1, 4, 4].map(|width| module.add_register(width));
    let widths = module.registers.clone();
    let varying = |slot, kind, register: Register| Port {
        varying: Varying::new(slot, kind, widths[register.0 as usize]),
        register,
    };
    module.add_array(Array { rows: 4, width: 4 });
    let mut code = vec![Stmt::copy(dest(result, ALL), Operand::splat(1))];
    let end = if is_pixel {
        module.inputs.push(varying(Slot::Position, Kind::Float, input));
        module.outputs.push(varying(Slot::Target(0), Kind::Uint, if rng.bool() { result } else { output }));
        code.push(Stmt::compute(Op::FToU, dest(path, Mask::X), &[input.into()]));
        Stmt::copy(dest(output, ALL), result.into())
    } else {
        module.inputs.push(varying(Slot::GroupIndex, Kind::Uint, input));
        module.add_resource(Resource::new(Shape::Structured, true, vec![Kind::Uint; 4]));
        code.push(Stmt::copy(dest(path, Mask::X), input.into()));
        let address = address(&mut module, &mut code, input, 0);
        access(
            Access::Store,
            vec![address, Argument { role: Role::Value, operand: result.into(), width: 4 }],
            None,
            Swizzle::IDENTITY,
        )
    };
    let mut builder = Builder { rng, module, input, path, result, variables: vec![path] };
    builder.initialise(&mut code);
    (0..3).for_each(|_| code.extend(builder.body(Around::default())));
    code.push(end);
    builder.module.functions[0].body = code;
    builder.module
}

impl Builder {
    fn initialise(&mut self, code: &mut Vec<Stmt>) {
        for row in 0..4 {
            let (memory, value) = (Memory::Array(ArrayId(0)), self.source());
            code.push(Stmt::Store { memory, row: Operand::splat(row), mask: ALL, value });
        }
        for _ in 0..5 {
            let width = self.rng.u8(1..=4);
            let (register, value) = (self.module.add_register(width), self.source());
            let set = Stmt::compute(Op::Xor, dest(register, Mask::first(width)), &[value, self.constant()]);
            code.extend((self.rng.u8(..8) != 0).then_some(set));
            self.variables.push(register);
        }
    }

    fn constant(&mut self) -> Operand {
        Operand::Constant([(); 4].map(|()| WORDS[self.rng.usize(..WORDS.len())]))
    }

    fn swizzle(&mut self, width: u8) -> Swizzle {
        Swizzle([(); 4].map(|()| self.rng.u8(..width)))
    }

    fn source(&mut self) -> Operand {
        match self.rng.usize(..self.variables.len() + 1).checked_sub(1) {
            None => self.constant(),
            Some(which) => Operand::Register(
                self.variables[which],
                self.swizzle(self.module.width(self.variables[which])),
            ),
        }
    }

    fn variable(&mut self) -> Dest {
        let register = self.variables[self.rng.usize(1..self.variables.len())];
        dest(register, Mask(self.rng.u8(1..1 << self.module.width(register))))
    }

    fn temporary(&mut self, code: &mut Vec<Stmt>, op: Op, operands: &[Operand]) -> Operand {
        let register = self.module.add_register(4);
        code.push(Stmt::compute(op, dest(register, ALL), operands));
        Operand::Register(register, self.swizzle(4))
    }

    /// A number below `limit` that differs from lane to lane and from one time to the next.
    fn choice(&mut self, code: &mut Vec<Stmt>, limit: u32) -> Operand {
        let product = self.temporary(code, Op::Mul, &[first(self.path), Operand::splat(0x9e37_79b9)]);
        code.push(Stmt::compute(Op::Add, dest(self.path, Mask::X), &[product, Operand::splat(12345)]));
        let high = self.temporary(code, Op::UShr, &[first(self.path), Operand::splat(20)]);
        self.temporary(code, Op::URem, &[high, Operand::splat(limit)])
    }

    fn picks_buffer(&mut self) -> bool {
        self.module.stage != Stage::Pixel && self.rng.bool()
    }

    fn memory(&mut self, code: &mut Vec<Stmt>) -> (Memory, Operand) {
        let row = self.choice(code, 3);
        let (row, offset) =
            if self.rng.bool() { (row, 1) } else { (self.temporary(code, Op::Neg, &[row]), 2) };
        (Memory::Array(ArrayId(0)), self.temporary(code, Op::Add, &[row, Operand::splat(offset)]))
    }

    /// Assignments may come between the parts of an expression, and change what those were made from.
    fn expression(&mut self, code: &mut Vec<Stmt>, depth: u32) -> Operand {
        let value = match self.rng.u8(..8) {
            _ if depth == 0 => return self.source(),
            0 if self.picks_buffer() => {
                let (address, register) =
                    (address(&mut self.module, code, self.input, 0), self.module.add_register(4));
                code.push(access(Access::Load, vec![address], Some(dest(register, ALL)), self.swizzle(4)));
                Operand::Register(register, self.swizzle(4))
            }
            kind @ (0 | 1) => {
                let (memory, row) = match kind {
                    0 => self.memory(code),
                    _ if self.rng.bool() => (CONSTANTS, self.choice(code, 2)),
                    _ => (CONSTANTS, Operand::splat(1)),
                };
                let register = self.module.add_register(4);
                code.push(Stmt::Load { dest: dest(register, ALL), memory, row, swizzle: self.swizzle(4) });
                Operand::Register(register, self.swizzle(4))
            }
            kind => {
                let ops = if kind < 4 { &Op::all(Default::default()) } else { FOLDED };
                let op = ops[self.rng.usize(..ops.len())];
                let operands: Vec<Operand> =
                    (0..op.arity()).map(|_| self.expression(code, depth - 1)).collect();
                self.temporary(code, op, &operands)
            }
        };
        if self.rng.u8(..4) == 0 {
            self.assignment(code, depth - 1);
        }
        value
    }

    fn assignment(&mut self, code: &mut Vec<Stmt>, depth: u32) {
        let value = self.expression(code, depth);
        match self.rng.u8(..6) {
            0 if self.picks_buffer() => {
                let word = self.rng.u8(..4);
                let value = Argument { role: Role::Value, operand: value, width: self.rng.u8(1..=4 - word) };
                let address = address(&mut self.module, code, self.input, word);
                code.push(access(Access::Store, vec![address, value], None, Swizzle::IDENTITY));
            }
            0 => {
                let (memory, row) = self.memory(code);
                code.push(Stmt::Store { memory, row, mask: Mask(self.rng.u8(1..16)), value });
            }
            1 | 2 => {
                let target = dest(self.result, Mask::only(self.rng.usize(..4)));
                code.push(Stmt::compute(Op::Mul, target, &[self.result.into(), Operand::splat(31)]));
                code.push(Stmt::compute(Op::Add, target, &[self.result.into(), value]));
            }
            _ => code.push(Stmt::copy(self.variable(), value)),
        }
    }

    fn body(&mut self, around: Around) -> Vec<Stmt> {
        let (mut code, inside) = (Vec::new(), Around { depth: around.depth + 1, ..around });
        for _ in 0..self.rng.u8(..4) {
            let stmt = match self.rng.u8(..10) {
                0 | 1 if around.depth < 3 => self.repetition(&mut code, inside),
                2 if around.depth < 3 => self.switch(&mut code, inside),
                3 | 4 if around.depth < 3 => {
                    let (choice, op) =
                        (self.choice(&mut code, 2), [Op::Eq, Op::Ne, Op::Add][self.rng.usize(..3)]);
                    let condition = self.temporary(&mut code, op, &[choice, Operand::splat(0)]);
                    Stmt::branch(condition, self.body(inside), self.body(inside))
                }
                _ => {
                    let depth = self.rng.u32(..3);
                    self.assignment(&mut code, depth);
                    continue;
                }
            };
            code.push(stmt);
        }
        let jump = match self.rng.u8(..24) {
            0..4 => around.of_break.map(Stmt::Break),
            4..8 => around.of_continue.map(Stmt::Continue),
            8 if around.depth > 1 && !around.in_continuing => Some(Stmt::Return),
            9 if around.depth > 2 && self.module.stage == Stage::Pixel => Some(Stmt::Discard(Discard::Kill)),
            _ => None,
        };
        code.extend(jump);
        code
    }

    fn repetition(&mut self, code: &mut Vec<Stmt>, around: Around) -> Stmt {
        let (label, left, trips) =
            (self.module.add_label(), self.module.add_register(1), self.choice(code, 4));
        code.push(Stmt::copy(dest(left, Mask::X), trips));
        let around = Around { of_break: Some(label), of_continue: Some(label), ..around };
        let hoisted = self.expression(code, 1);
        let mut body = vec![Stmt::copy(self.variable(), hoisted)];
        body.extend(self.body(around));
        let mut continuing = self.body(Around { of_continue: None, in_continuing: true, ..around });
        let test = [
            Stmt::branch(left.into(), Vec::new(), vec![Stmt::Break(label)]),
            Stmt::compute(Op::Sub, dest(left, Mask::X), &[left.into(), Operand::splat(1)]),
        ];
        if self.rng.bool() { &mut body } else { &mut continuing }.splice(..0, test);
        Stmt::Loop(Loop { label, body, continuing, hint: None, dependency: None })
    }

    fn switch(&mut self, code: &mut Vec<Stmt>, around: Around) -> Stmt {
        let (label, selector, default) = (self.module.add_label(), self.choice(code, 4), self.rng.u32(..5));
        let case = |value| Case {
            values: Vec::from_iter((value != default || self.rng.bool()).then_some(value)),
            is_default: value == default,
            body: self.body(Around { of_break: Some(label), ..around }),
        };
        Stmt::Switch { label, selector, cases: (0..3).map(case).collect(), hint: None }
    }
}

#[test]
fn random_modules_keep_their_meaning() {
    let (inputs, mut compared) = ([3, 0x4049_0fdb, 0, u32::MAX, 17, 5, 0x8000_0001, 1 << 16], 0);
    for seed in 0..1500 {
        let module = module(seed);
        verify(&module).unwrap();
        let bytes = emit_tpf(&module, &Options::default()).unwrap();
        let [expected, actual] =
            [&module, &read_tpf(&bytes).unwrap()].map(|module| interp::run(module, &inputs, 100_000).lanes());
        for (expected, mut actual) in expected.into_iter().zip(actual) {
            if let (Lane::Value(expected), Lane::Value(actual)) = (expected, &mut actual) {
                *actual = std::array::from_fn(|word| expected[word].and(actual[word]));
                compared += expected.iter().flatten().count();
            }
            assert_eq!(
                expected,
                actual,
                "seed {seed}\n{module}\n{}",
                hlslsmith_tpf::disassemble(&bytes).unwrap()
            );
        }
    }
    assert!(compared > 1500 * 64 * 2, "most words were unset: {compared}");
}
