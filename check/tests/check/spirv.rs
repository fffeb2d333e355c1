//! The SPIR-V back end, judged by spirv-val and SwiftShader.

use std::collections::BTreeSet;

use hlslsmith_compiler::{
    DiscardForm, LoopForm, Options, Pass, SpirvShape, ValueForm, Workarounds, disassemble_spirv, emit_spirv,
    optimize,
};
use hlslsmith_gen as generator;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_ir::{self as ir, Dest, Mask, Memory, Module, Op, Operand, Stmt, Swizzle};
use hlslsmith_machine::{Kind, Lane, Slot, Varying};
use hlslsmith_oracle::interp;

use crate::vulkan::{compare, draw, judge, program, validate};

fn pixel_shader(functions: &str, body: &str) -> Program {
    program(&format!(
        "cbuffer Inputs {{ uint4 u; }};
        {functions}
        uint4 main(float4 position : SV_Position) : SV_Target
        {{
            uint x = position.x, y = position.y, h = 1;
            {body}
            return uint4(h, x, y, 0);
        }}"
    ))
}

fn compile(program: &Program, options: &Options) -> Vec<u8> {
    emit_spirv(&optimize(program, options, &mut |_, _| ()).unwrap(), options).unwrap()
}

/// Judges each distinct binary that the shapes give, with and without optimisation.
fn agrees_in_every_shape(program: &Program) {
    let mut seen = BTreeSet::new();
    for (spirv, passes) in
        SpirvShape::all().flat_map(|shape| [(shape, vec![]), (shape, Options::default().passes)])
    {
        let options = Options { spirv, passes, ..Options::default() };
        let bytes = compile(program, &options);
        if seen.insert(bytes.clone())
            && let Err(error) = judge(program, &bytes, &[vec![0; 4], vec![4, 3, 2, 1], vec![7, 1, 5, 3]])
        {
            panic!("{error}\n{options:?}\n{}", disassemble_spirv(&bytes).unwrap());
        }
    }
}

#[test]
fn continue_reaches_each_kind_of_test() {
    agrees_in_every_shape(&pixel_shader(
        "",
        "for (uint i = 0; i < u.x; i++) { if (i == y) continue; if (i == x + 2) break; h = h * 3 + i; }
        while (y++ < u.y) { if (y & 1) continue; h += 7; }
        do { if (!(x & 1)) continue; h += 5; } while (x++ < u.x);
        for (uint j = 0; j < u.z; j++) { uint t = x; x = y; y = t; }",
    ));
}

/// No campaign gets here, since a case's buffer has four components.
#[test]
fn narrow_buffer_elements_are_loaded_and_stored_validly() {
    for element in ["uint2", "uint3"] {
        let program = program(&format!(
            "RWStructuredBuffer<{element}> b;
            [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {{ b[i] += i; b[i].yx = b[i].xy; }}"
        ));
        validate(&compile(&program, &Options::default())).unwrap();
    }
}

#[test]
fn iterators_may_loop_and_discard() {
    agrees_in_every_shape(&pixel_shader(
        "uint next(uint i, uint x)
        {
            if (i + x == 9) discard;
            for (uint k = 0; k < 3; k++) if (k == x) return i + 2;
            return i + 1;
        }",
        "for (uint i = 0; next(i, y) < u.x; i = next(i, x)) { if (i == 2) continue; h = h * 5 + i; }",
    ));
}

#[test]
fn merges_and_continue_targets_may_be_unreachable() {
    agrees_in_every_shape(&pixel_shader(
        "",
        "for (uint i = 0; i < u.y; i++) { h += 3; if (x == 1) break; else return 9; }
        for (;; h++)
        {
            switch (x++) { case 0: return 2; case 3: discard; break; default: h += y; break; }
            if (x > u.x) return h;
        }",
    ));
}

/// SwiftShader gets each of these wrong without the workarounds.
#[test]
fn loaded_values_outlive_a_loop_that_lanes_leave_apart() {
    agrees_in_every_shape(&pixel_shader(
        "",
        "uint n = x, a[2] = { 1, 2 };
        do h = a[n & 1]; while (n++ < 1);
        do { y = a[0]; a[u.w >> 2] = y + 1; } while (x++ < 1);",
    ));
}

/// SwiftShader's spirv-opt gives 2 without the workarounds.
#[test]
fn a_loop_to_unroll_keeps_its_last_test() {
    agrees_in_every_shape(&pixel_shader("", "[unroll] while (h++ < 2) y += x;"));
}

/// The lines of the disassembly, split into words and with no result ids.
fn listing(body: &str, spirv: SpirvShape, passes: &[Pass]) -> Vec<Vec<String>> {
    let program = pixel_shader("", body);
    let bytes = compile(&program, &Options { spirv, passes: passes.into(), ..Options::default() });
    judge(&program, &bytes, &[vec![5]]).unwrap();
    let words = |line: &str| line.split_whitespace().map(String::from).collect();
    disassemble_spirv(&bytes).unwrap().lines().map(words).collect()
}

fn find(lines: &[Vec<String>], opcode: &str) -> Option<usize> {
    lines.iter().position(|words| words.iter().any(|word| word == opcode))
}

#[test]
fn each_loop_form_has_its_blocks() {
    let branches = |loops| {
        let lines = listing(
            "for (uint i = 0; i < u.x; i++) h = h * 3 + x;",
            SpirvShape { loops, ..Default::default() },
            &Options::default().passes,
        );
        let merge = find(&lines, "OpLoopMerge").unwrap();
        let header = &lines[..merge].iter().rfind(|words| words.contains(&"OpLabel".into())).unwrap()[0];
        let back_edge =
            lines[merge..].iter().find(|words| words[0].starts_with("OpBranch") && words.contains(header));
        let is_conditional = |words: &[String]| words[0] == "OpBranchConditional";
        (is_conditional(&lines[merge + 1]), is_conditional(back_edge.unwrap()), lines[merge][2] == *header)
    };
    // Whether the header tests, whether the back edge does, and whether the header is the continue target.
    assert_eq!(branches(LoopForm::UnconditionalHeader), (false, false, false));
    assert_eq!(branches(LoopForm::HeaderTest), (true, false, false));
    assert_eq!(branches(LoopForm::ConditionalBackEdge), (false, true, false));
    assert_eq!(branches(LoopForm::SingleBlock), (true, true, true));
}

#[test]
fn values_and_discards_take_the_chosen_form() {
    let opcodes = |values, discard| {
        let lines = listing(
            "while (x++ < u.x) { h *= 3; if (h == 9) discard; }",
            SpirvShape { values, discard, ..Default::default() },
            &Options::default().passes,
        );
        ["OpPhi", "Function", "OpKill", "OpDemoteToHelperInvocation"].map(|word| find(&lines, word).is_some())
    };
    assert_eq!(opcodes(ValueForm::Phis, DiscardForm::Kill), [true, false, true, false]);
    assert_eq!(opcodes(ValueForm::Variables, DiscardForm::Demote), [false, true, false, true]);
}

#[test]
fn workarounds_can_be_left_out() {
    let selects = |workarounds| {
        let body = "uint a[2] = { 1, 2 }; for (uint i = 0; i < u.x; i++) h += a[(i + x) & 1];";
        let shape = SpirvShape { workarounds, loops: LoopForm::HeaderTest, ..Default::default() };
        find(&listing(body, shape, &Options::default().passes), "OpSelectionMerge").is_some()
    };
    assert_eq!([Workarounds::SwiftShader, Workarounds::None].map(selects), [true, false]);
}

#[test]
fn attributes_become_controls() {
    for (attribute, control) in [
        ("[unroll]", "Unroll"),
        ("[loop]", "DontUnroll"),
        ("[[dependency_infinite]]", "DependencyInfinite"),
        ("[[dependency_length(3)]]", "DependencyLength 3"),
    ] {
        let lines =
            listing(&format!("{attribute} for (uint i = 0; i < 5; i++) h += i;"), SpirvShape::default(), &[]);
        assert_eq!(lines[find(&lines, "OpLoopMerge").unwrap()][3..].join(" "), control);
    }
    let lines = listing("[branch] if (x > u.x) h = y;", SpirvShape::default(), &Options::default().passes);
    assert_eq!(lines[find(&lines, "OpSelectionMerge").unwrap()][2], "DontFlatten");
}

/// Lane i applies `op` to rows `i % 8` and `i / 8` of the constants, or to one of them and a literal.
fn operation_table(op: Op, literal: Option<u32>) -> Module {
    let mut module = Module::new(hlslsmith_machine::Stage::Compute { threads: [8, 8, 1] });
    let [id, index, a, b, result] = [3, 1, 4, 4, 4].map(|width| module.add_register(width));
    for (slot, register) in [(Slot::GroupThreadId, id), (Slot::GroupIndex, index)] {
        module
            .inputs
            .push(ir::Port { varying: Varying::new(slot, Kind::Uint, module.width(register)), register });
    }
    use hlslsmith_machine::{Access, Resource, Role, Shape};
    let constants = module.add_resource(Resource::new(Shape::Constants, false, vec![Kind::Uint; 32]));
    let buffer = module.add_resource(Resource::new(Shape::Structured, true, vec![Kind::Uint; 4]));
    let address = module.add_register(2);
    let argument =
        |role, register: ir::Register, width| ir::Argument { role, operand: register.into(), width };
    let mask = Mask::first(4);
    let load = |register, axis, swizzle| Stmt::Load {
        dest: Dest { register, mask },
        memory: Memory::Constants(constants),
        row: Operand::Register(id, Swizzle::splat(axis)),
        swizzle: Swizzle(swizzle),
    };
    let operands = [a.into(), literal.map_or(b.into(), Operand::splat), Operand::splat(77)];
    module.functions[0].body = vec![
        load(a, 0, [0, 0, 1, 1]),
        load(b, 1, [0, 1, 0, 1]),
        Stmt::compute(op, Dest { register: result, mask }, &operands[..op.arity()]),
        Stmt::copy(Dest { register: address, mask: Mask::X }, Operand::splat(0)),
        Stmt::copy(
            Dest { register: address, mask: Mask::only(1) },
            Operand::Register(index, Swizzle::splat(0)),
        ),
        Stmt::Access(Box::new(ir::Use {
            access: Access::Store,
            resource: buffer.into(),
            sampler: None,
            arguments: vec![argument(Role::Address, address, 2), argument(Role::Value, result, 4)],
            dest: None,
            swizzle: Swizzle::IDENTITY,
        })),
    ];
    module
}

#[test]
fn operations_keep_direct3d_edge_cases() {
    let integers = [0, 1, 2, 5, 7, 31, 32, 33, 100, i32::MAX, i32::MIN, -1, -2, -7, -100, 0x1234_5600]
        .map(i32::cast_unsigned);
    let floats = [0.25, 0.5, 1.0, 1.5, 2.5, 3.0, 4.0, 7.75, 16.0, -0.75, -1.0, -1.5, -2.5, -3.0, -8.0, 96.0];
    let (big, infinity) = (2f32.powi(31), f32::INFINITY);
    let extremes =
        [f32::NAN, infinity, -infinity, big, -big, 2.0 * big, -2.0 * big, 1.5 * big, 0.0, -0.5, -1.0, 2.75];
    let job_source = program(
        "uint4 u[64]; RWStructuredBuffer<uint4> r; [numthreads(8, 8, 1)] void main() { r[0] = u[0]; }",
    );
    for op in Op::all(Default::default()) {
        let words: Vec<u32> = match op {
            Op::FToS | Op::FToU => extremes.map(f32::to_bits).into(),
            // Vulkan does not promise these exactly, so they get operands that make it easy.
            Op::FDiv | Op::Sqrt | Op::Log2 | Op::Exp2 => [1f32, 4.0, 16.0, 64.0].map(f32::to_bits).repeat(4),
            Op::Sin | Op::Cos => Vec::new(),
            Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Frac => floats.map(f32::to_bits).into(),
            _ if op.name().starts_with('f') => floats.map(f32::to_bits).into(),
            _ => integers.into(),
        };
        let inputs: Vec<u32> = words.chunks(2).flat_map(|pair| [pair[0], pair[1], 0, 0]).collect();
        let has_guards =
            matches!(op, Op::Shl | Op::SShr | Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod);
        let literals = [None, Some(0), Some(37), Some(u32::MAX), Some(-3i32 as u32)];
        for &literal in &literals[..if has_guards { literals.len() } else { 1 }] {
            let module = operation_table(op, literal);
            let spirv = emit_spirv(&module, &Options::default()).unwrap();
            validate(&spirv).unwrap();
            let expected = interp::run(&module, &inputs, 0).lanes();
            assert!(
                expected.iter().all(|lane| matches!(lane, Lane::Value([Some(_), Some(_), Some(_), Some(_)])))
            );
            let actual = draw(&job_source, &spirv, std::slice::from_ref(&inputs)).unwrap();
            compare(&expected, &actual[0]).unwrap_or_else(|error| panic!("{op:?} {literal:?}: {error}"));
        }
    }
}

#[test]
fn generated_shaders_agree_under_varied_options() {
    for index in 0..24 {
        let case = generator::from_seed(1, index, &crate::plain_interfaces());
        let (program, options) = (program(&case.to_string()), Options::varied(index));
        let verdict = judge(
            &program,
            &compile(&program, &options),
            &Vec::from_iter(case.inputs.iter().map(|set| set.constants.clone())),
        );
        verdict.unwrap_or_else(|error| panic!("{error}\n{options:?}\n{case}"));
    }
}
