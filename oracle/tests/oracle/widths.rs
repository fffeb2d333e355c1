//! Instructions of 16 and 64 bits, built by hand, on the interpreter and in the prover.

use hlslsmith_ir::{
    self as ir, Dest, Edges, Fallout, Mask, Module, Op, Operand, Port, Register, Stmt, Widths,
};
use hlslsmith_machine::Width::{self, Bits16, Bits32, Bits64};
use hlslsmith_machine::{Fill, Kind, Lane, Launch, Slot, Stage, Varying, observe};
use hlslsmith_oracle::Linked;

/// The lane's number.
const LANE: Register = Register(0);
/// An input that may hold anything.
const FREE: Register = Register(1);
const OUT: Register = Register(2);
const A: Register = Register(3);
const B: Register = Register(4);
const C: Register = Register(5);

fn convert(register: Register, op: Op, from: Width, to: Width, operands: &[Operand]) -> Stmt {
    Stmt::compute_at(op, Widths { from, to }, Dest { register, mask: Mask::X }, operands)
}

fn set(register: Register, op: Op, width: Width, operands: &[Operand]) -> Stmt {
    convert(register, op, width, width, operands)
}

fn wide(register: Register, bits: u64) -> Stmt {
    convert(register, Op::Join, Bits32, Bits64, &[bits as u32, (bits >> 32) as u32].map(Operand::splat))
}

/// A vertex shader that gives both halves of what `body` leaves in `A`.
fn module(mut body: Vec<Stmt>) -> Module {
    let port = |slot, width, register| Port { varying: Varying::new(slot, Kind::Uint, width), register };
    for (component, op) in [Op::UResize, Op::High].into_iter().enumerate() {
        let (dest, from) = (
            Dest { register: OUT, mask: Mask::only(component) },
            Operand::Register(A, ir::Swizzle::splat(0)),
        );
        body.push(Stmt::compute_at(op, Widths { from: Bits64, to: Bits32 }, dest, &[from]));
    }
    let mut module = Module {
        registers: vec![1, 1, 2, 1, 1, 1],
        inputs: vec![port(Slot::VertexId, 1, LANE), port(Slot::User(0), 1, FREE)],
        outputs: vec![port(Slot::User(0), 2, OUT)],
        labels: 1,
        ..Module::new(Stage::Vertex)
    };
    module.functions[0].body = body;
    ir::verify(&module).unwrap();
    module
}

#[track_caller]
fn assert_lanes(body: Vec<Stmt>, expected: impl Fn(u64) -> Option<u64>) {
    let module = module(body);
    let interface = module.interface();
    let environment = Fill::default().environment(&interface, &[], None).into();
    let run = observe(&Linked::new(&module, &interface).unwrap(), &environment, Launch::with_fuel(100));
    let lane = |bits: u64| Lane::Value([Some(bits as u32), Some((bits >> 32) as u32), None, None]);
    assert_eq!(
        run.lanes(),
        Vec::from_iter((0..64).map(|it| expected(it).map_or(Lane::Undefined, lane))),
        "{module}"
    );
}

fn with_edges(mut statement: Stmt, wanted: Edges) -> Stmt {
    if let Stmt::Compute { edges, .. } = &mut statement {
        *edges = wanted;
    }
    statement
}

#[test]
fn long_integers_keep_their_high_bits_through_branches() {
    let divide = vec![wide(B, (-3i64).cast_unsigned()), set(A, Op::SDiv, Bits64, &[A.into(), B.into()])];
    let body = vec![
        wide(A, 0x0123_4567_89ab_cdef),
        set(A, Op::Shl, Bits64, &[A.into(), LANE.into()]),
        set(C, Op::SLt, Bits64, &[A.into(), Operand::splat(0)]),
        Stmt::branch(C.into(), divide, Vec::new()),
    ];
    assert_lanes(body, |lane| {
        let shifted = 0x0123_4567_89ab_cdefi64 << lane;
        Some(if shifted < 0 { shifted / -3 } else { shifted }.cast_unsigned())
    });
}

#[test]
fn short_integers_wrap_and_have_their_own_edges() {
    let product = set(A, Op::Mul, Bits16, &[LANE.into(), Operand::splat(0xfc18)]);
    let extend = convert(A, Op::SResize, Bits16, Bits64, &[A.into()]);
    assert_lanes(
        vec![product.clone(), extend.clone()],
        |lane| Some((lane as i16).wrapping_mul(-1000) as u64),
    );
    let checked = with_edges(product, Edges { signed_wrap: Fallout::Undefined, ..Edges::TOTAL });
    assert_lanes(vec![checked, extend], |lane| (lane as i16).checked_mul(-1000).map(|it| it as u64));
    let shift = set(A, Op::Shl, Bits16, &[Operand::splat(3), LANE.into()]);
    assert_lanes(vec![with_edges(shift, Edges::at_operands(Fallout::Undefined))], |lane| {
        (lane < 16).then(|| 3 << lane & 0xffff)
    });
}

#[test]
fn doubles_and_halves_round_at_their_own_width() {
    let third = |width| {
        vec![
            convert(A, Op::UToF, Bits32, width, &[LANE.into()]),
            convert(B, Op::FResize, Bits32, width, &[Operand::splat(3f32.to_bits())]),
            set(B, Op::FNeg, width, &[B.into()]),
            set(A, Op::FDiv, width, &[A.into(), B.into()]),
        ]
    };
    assert_lanes(third(Bits64), |lane| Some((lane as f64 / -3.0).to_bits()));
    assert_lanes(third(Bits16), |lane| Some(Bits16.rounded(lane as f64 / -3.0)));
    for width in [Bits16, Bits64] {
        let truncate = with_edges(
            convert(A, Op::FToU, width, Bits16, &[A.into()]),
            Edges::at_operands(Fallout::Undefined),
        );
        assert_lanes([third(width), vec![truncate]].concat(), |lane| (lane < 3).then_some(0));
    }
}

#[cfg(feature = "smt")]
#[test]
fn a_loop_over_other_widths_is_proved_and_its_wrong_twin_is_not() {
    use hlslsmith_oracle::smt::{Settings, refines};

    let looping = |step: Vec<Stmt>| {
        let test = vec![
            set(B, Op::Eq, Bits32, &[C.into(), Operand::splat(0)]),
            Stmt::branch(B.into(), vec![Stmt::Break(ir::Label(0))], Vec::new()),
            set(C, Op::UShr, Bits32, &[C.into(), Operand::splat(1)]),
        ];
        let body = [test, step].concat();
        module(vec![
            convert(A, Op::Join, Bits32, Bits64, &[FREE.into(), LANE.into()]),
            set(C, Op::Copy, Bits32, &[FREE.into()]),
            Stmt::Loop(ir::Loop {
                label: ir::Label(0),
                body,
                continuing: Vec::new(),
                hint: None,
                dependency: None,
            }),
        ])
    };
    for width in [Bits16, Bits64] {
        let source = looping(vec![set(A, Op::Mul, width, &[A.into(), Operand::splat(31)])]);
        let shifted = |subtracting| {
            let shift = set(B, Op::Shl, width, &[A.into(), Operand::splat(5)]);
            looping(vec![shift, set(A, Op::Sub, subtracting, &[B.into(), A.into()])])
        };
        let interface = source.interface();
        let environments = [Fill::default().environment(&interface, &[], None).into()];
        let settings = Settings {
            test_first: false,
            timeout: std::time::Duration::from_secs(3600),
            ..Settings::default()
        };
        let verdicts = [shifted(width), shifted(Bits32)].map(|code| {
            let [source, code] = [&source, &code].map(|module| Linked::new(module, &interface).unwrap());
            refines(&source, &code, &environments, &settings).name()
        });
        assert_eq!(verdicts, ["proved", "counterexample"], "{width:?}");
    }
}
