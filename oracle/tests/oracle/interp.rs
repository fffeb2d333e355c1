//! The interpreter, on IR built by hand: how "unset" spreads, and which lanes a jump takes where.

use hlslsmith_ir::{
    self as ir, Argument, Array, Case, Dest, Discard, Edges, Fallout, Function, FunctionId, Label, Loop,
    Mask, Memory, Module, Op, Operand, Port, Register, ResourceId, Stmt, Swizzle, Use,
};
use hlslsmith_machine::{Access, Kind, Lane, Observation, Resource, Role, Shape, Slot, Stage, Varying};
use hlslsmith_oracle::interp;

/// The lane's number.
const LANE: Register = Register(0);
const OUT: Register = Register(1);
/// Set to the lane's number in odd lanes, and unset in the others.
const HALF_SET: Register = Register(2);
const TEMP: Register = Register(3);
const ARRAY: Memory = Memory::Array(ir::ArrayId(0));

fn set(register: Register, op: Op, operands: &[Operand]) -> Stmt {
    Stmt::compute(op, Dest { register, mask: Mask::X }, operands)
}

fn number(word: u32) -> Operand {
    Operand::splat(word)
}

fn add(word: u32) -> Stmt {
    set(OUT, Op::Add, &[OUT.into(), number(word)])
}

/// Runs `then` where `register op word` holds.
fn when(register: Register, op: Op, word: u32, then: Vec<Stmt>) -> Vec<Stmt> {
    vec![set(TEMP, op, &[register.into(), number(word)]), Stmt::branch(TEMP.into(), then, Vec::new())]
}

fn repeat(label: u32, body: Vec<Stmt>, continuing: Vec<Stmt>) -> Stmt {
    Stmt::Loop(Loop { label: Label(label), body, continuing, hint: None, dependency: None })
}

fn load(memory: Memory, row: Operand) -> Stmt {
    Stmt::Load { dest: Dest { register: OUT, mask: Mask::X }, memory, row, swizzle: Swizzle::IDENTITY }
}

fn store(memory: Memory, row: Operand, value: Operand) -> Stmt {
    Stmt::Store { memory, row, mask: Mask::X, value }
}

/// A pixel shader whose output starts at zero. It has an array and a constant buffer of four rows each.
fn module(body: Vec<Stmt>) -> Module {
    let varying = |slot, register| vec![Port { varying: Varying::new(slot, Kind::Uint, 1), register }];
    let start = [
        vec![set(OUT, Op::Copy, &[number(0)])],
        when(LANE, Op::And, 1, vec![set(HALF_SET, Op::Copy, &[LANE.into()])]),
    ];
    Module {
        registers: vec![1; 4],
        arrays: vec![Array { rows: 4, width: 1 }],
        resources: vec![Resource::new(Shape::Constants, false, vec![Kind::Uint; 16])],
        inputs: varying(Slot::VertexId, LANE),
        outputs: varying(Slot::Target(0), OUT),
        functions: vec![Function { name: "main".into(), body: [start.concat(), body].concat() }],
        labels: 4,
        ..Module::new(Stage::Pixel)
    }
}

/// Word n of the constants is 100 + n.
fn run(module: &Module) -> Observation {
    ir::verify(module).unwrap();
    interp::run(module, &Vec::from_iter(100..200), 1000)
}

fn word(bits: u32) -> Lane {
    Lane::Value([Some(bits), None, None, None])
}

const UNSET: Lane = Lane::Value([None; 4]);

#[track_caller]
fn assert_lanes(module: &Module, expected: impl Fn(u32) -> Lane) {
    assert_eq!(
        run(module).lanes(),
        std::array::from_fn::<_, 64, _>(|lane| expected(lane as u32)),
        "{module}"
    );
}

/// Checks the odd lanes, where [`HALF_SET`] is set, and the even ones.
#[track_caller]
fn assert_halves(body: Vec<Stmt>, odd: impl Fn(u32) -> Lane, even: Lane) {
    assert_lanes(&module(body), |lane| if lane % 2 == 1 { odd(lane) } else { even });
}

#[test]
fn unset_spreads_through_operations_and_memory() {
    assert_halves(vec![set(OUT, Op::Add, &[HALF_SET.into(), number(1)])], |lane| word(lane + 1), UNSET);
    assert_halves(vec![store(ARRAY, number(2), HALF_SET.into()), load(ARRAY, number(2))], word, UNSET);
    assert_halves(vec![set(OUT, Op::Select, &[HALF_SET.into(), number(1), number(2)])], |_| word(1), UNSET);
    let row = set(TEMP, Op::And, &[HALF_SET.into(), number(1)]);
    assert_halves(vec![row, load(Memory::Constants(ResourceId(0)), TEMP.into())], |_| word(104), UNSET);
}

#[test]
fn unset_is_harmless_until_it_matters() {
    let harmless = [
        set(TEMP, Op::UDiv, &[number(1), HALF_SET.into()]),
        set(OUT, Op::Select, &[number(0), HALF_SET.into(), number(0)]),
        set(OUT, Op::And, &[HALF_SET.into(), number(0)]),
        set(OUT, Op::Mul, &[number(0), HALF_SET.into()]),
    ];
    for statement in harmless {
        assert_halves(vec![statement], |_| word(0), word(0));
    }
    assert_halves(vec![set(OUT, Op::Or, &[HALF_SET.into(), number(!0)])], |_| word(!0), word(!0));
    let guarded = when(LANE, Op::And, 1, vec![Stmt::branch(HALF_SET.into(), vec![add(1)], Vec::new())]);
    assert_halves(guarded, |_| word(1), word(0));
}

#[test]
fn unset_is_a_fault_in_a_branch_or_the_row_of_a_store() {
    let faults = [
        vec![Stmt::branch(HALF_SET.into(), Vec::new(), Vec::new())],
        vec![Stmt::Switch { label: Label(0), selector: HALF_SET.into(), cases: Vec::new(), hint: None }],
        vec![set(TEMP, Op::And, &[HALF_SET.into(), number(3)]), store(ARRAY, TEMP.into(), number(1))],
    ];
    for body in faults {
        assert_halves(body, |_| word(0), Lane::Undefined);
    }
}

#[test]
fn an_instruction_reads_before_it_writes_and_components_stay_apart() {
    let all = Dest { register: OUT, mask: Mask::first(3) };
    let rotated = Operand::Register(OUT, Swizzle([2, 0, 1, 0]));
    let second = Stmt::copy(Dest { mask: Mask::only(1), ..all }, number(7));
    let mut module = module(vec![second, Stmt::compute(Op::Add, all, &[rotated, number(1)])]);
    module.registers[OUT.0 as usize] = 3;
    assert_lanes(&module, |_| Lane::Value([None, Some(1), Some(8), None]));
}

/// The same instruction with other edges.
fn with(edges: Edges, mut statement: Stmt) -> Stmt {
    let Stmt::Compute { edges: own, .. } = &mut statement else { panic!("{statement} has no edges") };
    *own = edges;
    statement
}

#[test]
fn each_instruction_says_what_follows_at_its_edge() {
    let cases = [
        (set(OUT, Op::Shl, &[number(1), number(33)]), 2),
        (set(OUT, Op::UDiv, &[number(5), number(0)]), u32::MAX),
        (set(OUT, Op::SDiv, &[number(-5i32 as u32), number(0)]), 1),
        (set(OUT, Op::SDiv, &[number(1 << 31), number(u32::MAX)]), 1 << 31),
        (set(OUT, Op::FToU, &[number((-2f32).to_bits())]), 0),
        (set(OUT, Op::FToS, &[number(3e9f32.to_bits())]), i32::MAX as u32),
        (set(OUT, Op::Round, &[number((-2.5f32).to_bits())]), (-2f32).to_bits()),
        (set(OUT, Op::UMin, &[number(4), number(3)]), 3),
    ];
    for (statement, total) in cases {
        let at = |fallout| module(vec![with(Edges::at_operands(fallout), statement.clone())]);
        assert_lanes(&at(Fallout::Defined), |_| word(total));
        assert_lanes(&at(Fallout::Loose), |_| word(total));
        assert_lanes(&at(Fallout::Poison), |_| UNSET);
        assert_lanes(&at(Fallout::Undefined), |_| Lane::Undefined);
        assert_eq!(
            [Fallout::Defined, Fallout::Loose].map(|fallout| run(&at(fallout)).fates[0].loose),
            [0, u64::MAX]
        );
    }
}

#[test]
fn a_promise_not_to_wrap_is_broken_exactly_where_the_true_result_does_not_fit() {
    type Meaning = fn(i128, i128) -> i128;
    let operations: [(Op, Meaning); 5] = [
        (Op::Add, |a, b| a + b),
        (Op::Sub, |a, b| a - b),
        (Op::Mul, |a, b| a * b),
        (Op::Shl, |a, b| a << (b & 31)),
        (Op::Neg, |a, _| -a),
    ];
    let words = [0, 1, 2, 31, 0xffff, 0x1_0000, (1 << 31) - 1, 1 << 31, u32::MAX - 1, u32::MAX];
    for ((op, meaning), signed) in operations.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let read = |word: u32| if signed { i128::from(word as i32) } else { i128::from(word) };
        let edges = match signed {
            true => Edges { signed_wrap: Fallout::Poison, ..Edges::TOTAL },
            false => Edges { unsigned_wrap: Fallout::Poison, ..Edges::TOTAL },
        };
        for (a, b) in words.into_iter().flat_map(|a| words.map(|b| (a, b))) {
            let exact = meaning(read(a), read(b));
            let statement = with(edges, set(OUT, op, &[number(a), number(b)][..op.arity()]));
            assert_lanes(&module(vec![statement]), |_| {
                if read(exact as u32) == exact { word(exact as u32) } else { UNSET }
            });
        }
    }
}

#[test]
fn only_a_select_stops_poison() {
    let poison = with(Edges::at_operands(Fallout::Poison), set(TEMP, Op::Shl, &[number(1), number(32)]));
    for (op, absorbing) in [(Op::Mul, 0), (Op::And, 0), (Op::Or, u32::MAX)] {
        assert_lanes(&module(vec![poison.clone(), set(OUT, op, &[TEMP.into(), number(absorbing)])]), |_| {
            UNSET
        });
    }
    let select = |operands: [Operand; 3]| module(vec![poison.clone(), set(OUT, Op::Select, &operands)]);
    assert_lanes(&select([number(0), TEMP.into(), number(7)]), |_| word(7));
    assert_lanes(&select([TEMP.into(), number(7), number(7)]), |_| UNSET);
}

#[test]
fn an_unset_divisor_may_be_zero() {
    let division =
        with(Edges::at_operands(Fallout::Undefined), set(TEMP, Op::UDiv, &[number(1), HALF_SET.into()]));
    assert_halves(vec![division], |_| word(0), Lane::Undefined);
}

#[test]
fn each_lane_has_its_own_row_and_a_store_outside_is_a_fault() {
    let body = vec![store(ARRAY, LANE.into(), number(9)), load(ARRAY, number(2))];
    assert_lanes(&module(body), |lane| match lane {
        2 => word(9),
        0..4 => UNSET,
        _ => Lane::Undefined,
    });
}

#[test]
fn a_load_at_an_unset_row_is_not_for_vulkan() {
    assert_eq!(run(&module(vec![load(ARRAY, HALF_SET.into())])).fates[0].not_vulkan, 0x5555_5555_5555_5555);
}

#[test]
fn jumps_leave_any_enclosing_construct() {
    let inner = [
        vec![add(1)],
        when(LANE, Op::Eq, 0, vec![Stmt::Break(Label(0))]),
        when(LANE, Op::Eq, 1, vec![Stmt::Break(Label(1))]),
        when(LANE, Op::Eq, 2, vec![Stmt::Continue(Label(1))]),
        when(LANE, Op::Eq, 3, vec![Stmt::Continue(Label(2))]),
        when(LANE, Op::Eq, 4, vec![Stmt::Return]),
        vec![Stmt::Break(Label(2))],
    ];
    let inner = repeat(2, inner.concat(), vec![add(2), Stmt::Break(Label(2))]);
    let outer = repeat(1, vec![inner, add(4)], vec![add(8), Stmt::Break(Label(1))]);
    let body = vec![Stmt::Block { label: Label(0), body: vec![outer, add(16)] }, add(32)];
    assert_lanes(&module(body), |lane| word(*[33, 49, 57, 63, 1].get(lane as usize).unwrap_or(&61)));
}

#[test]
fn cases_fall_through_and_the_default_may_be_anywhere() {
    let case = |values: &[u32], is_default, body| Case { values: values.into(), is_default, body };
    let cases = vec![
        case(&[0, 1], false, vec![add(1)]),
        case(&[2], true, vec![add(2), Stmt::Break(Label(0))]),
        case(&[3], false, vec![add(4)]),
    ];
    let body = vec![Stmt::Switch { label: Label(0), selector: LANE.into(), cases, hint: None }];
    assert_lanes(&module(body), |lane| word(*[3, 3, 2, 4].get(lane as usize).unwrap_or(&2)));
}

#[test]
fn a_return_leaves_only_the_callee_and_a_kill_leaves_everything() {
    let exits = [
        when(LANE, Op::Eq, 0, vec![Stmt::Return]),
        when(LANE, Op::Eq, 1, vec![Stmt::Discard(Discard::Kill)]),
        vec![Stmt::Break(Label(1))],
    ];
    let after_call =
        [when(LANE, Op::Eq, 1, vec![Stmt::Unreachable]), when(OUT, Op::UGe, 3, vec![Stmt::Break(Label(0))])];
    let mut module = module(vec![repeat(0, vec![add(1), Stmt::Call(FunctionId(1))], after_call.concat())]);
    module
        .functions
        .push(Function { name: "f".into(), body: vec![repeat(1, exits.concat(), Vec::new()), add(10)] });
    assert_lanes(&module, |lane| *[word(3), Lane::Discarded].get(lane as usize).unwrap_or(&word(11)));
}

#[test]
fn an_endless_lane_is_unfinished_and_spares_the_others() {
    let endless = repeat(0, when(LANE, Op::Ne, 5, vec![Stmt::Break(Label(0))]), Vec::new());
    let counted = repeat(1, vec![add(1)], when(OUT, Op::UGe, 20, vec![Stmt::Break(Label(1))]));
    let artefact = when(LANE, Op::Eq, 5, vec![Stmt::Unreachable]);
    let module = module([vec![endless, counted], artefact].concat());
    assert_lanes(&module, |lane| if lane == 5 { Lane::Unfinished } else { word(20) });
    assert_eq!(interp::run_lanes(&module, &[], 1000, !(1 << 5)).trips, 21);
}

#[test]
fn a_thread_writes_its_own_element_of_the_buffer() {
    let address = Register(4);
    let at = |component, value| Stmt::copy(Dest { register: address, mask: Mask::only(component) }, value);
    let store = |value| {
        let arguments = [(Role::Address, address.into(), 2), (Role::Value, value, 1)];
        let arguments = arguments.map(|(role, operand, width)| Argument { role, operand, width }).into();
        Stmt::Access(Box::new(Use {
            access: Access::Store,
            resource: ResourceId(1).into(),
            sampler: None,
            arguments,
            dest: None,
            swizzle: Swizzle::IDENTITY,
        }))
    };
    let lane = Operand::Register(LANE, Swizzle::splat(0));
    let body =
        vec![at(0, number(0)), at(1, lane), store(HALF_SET.into()), at(1, number(64)), store(number(1))];
    let mut module =
        Module { stage: Stage::Compute { threads: [64, 1, 1] }, outputs: Vec::new(), ..module(body) };
    module.registers.push(2);
    module.add_resource(Resource::new(Shape::Structured, true, vec![Kind::Uint; 4]));
    assert_lanes(&module, |lane| Lane::Value([(lane % 2 == 1).then_some(lane), Some(0), Some(0), Some(0)]));
}

#[test]
fn a_register_with_one_write_in_a_loop_keeps_each_lane_s_last_value() {
    let last = Register(4);
    let write = set(last, Op::Copy, &[OUT.into()]);
    let leave = vec![
        set(TEMP, Op::Eq, &[last.into(), LANE.into()]),
        Stmt::branch(TEMP.into(), vec![Stmt::Break(Label(0))], Vec::new()),
    ];
    let looping = repeat(0, [vec![write], leave].concat(), vec![add(1)]);
    let mut module = module(vec![looping, set(OUT, Op::Add, &[last.into(), number(5)])]);
    module.registers.push(1);
    assert_eq!(run(&module).lanes(), std::array::from_fn::<_, 64, _>(|lane| word(lane as u32 + 5)));
}
