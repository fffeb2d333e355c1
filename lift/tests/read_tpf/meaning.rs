//! What instructions compute. The expected words follow from the Direct3D 11 functional specification.

use hlslsmith_machine::{Environment, Lane, Launch, Slot, observe};
use hlslsmith_oracle::interp;
use hlslsmith_tpf::{Shader, Stage};

use super::{compute, element, pixel, read, shader};

const CONSTANTS: [u32; 8] = [10, 11, 12, 13, 20, 21, 22, 23];

fn lanes(shader: &Shader) -> [Lane; 64] {
    interp::run(&read(shader).unwrap(), &CONSTANTS, 1000).lanes().try_into().unwrap()
}

fn value(words: [i32; 4]) -> Lane {
    Lane::Value(words.map(|word| Some(word as u32)))
}

fn floats(words: [f32; 4]) -> [i32; 4] {
    words.map(|word| word.to_bits() as i32)
}

#[track_caller]
fn gives(code: &str, expected: [i32; 4]) {
    assert_eq!(lanes(&pixel(code))[0], value(expected), "{code}");
}

/// Compares `r0.x` at the end, in the first four columns.
#[track_caller]
fn columns(code: &str, expected: [i32; 4]) {
    let lanes = lanes(&pixel(&format!("mov r0.x, l(0); {code}; mov o0.xyzw, r0.x")));
    assert_eq!(lanes[..4], expected.map(|word| value([word; 4])), "{code}");
}

#[test]
fn slots_are_not_packed_and_sources_are_read_first() {
    gives("mov o0.xyzw, l(0); mov o0.z, cb0[0].xyzw; mov o0.xw, cb0[1].wzyx", [23, 0, 12, 20]);
    gives("mov r0.xyzw, cb0[0].xyzw; mov r0.xy, r0.yxxx; mov o0.xyzw, r0.xyzw", [11, 10, 12, 13]);
    gives("mov r0.xy, l(7, 2, 0, 0); iadd r0.xy, r0.yxxx, l(1, 0, 0, 0); mov o0.xyzw, r0.xyxy", [3, 7, 3, 7]);
    gives("mov r0.xy, l(7, 2, 0, 0); udiv r0.y, r0.x, r0.x, r0.y; mov o0.xyzw, r0.xyxy", [1, 3, 1, 3]);
    gives("mov r0.xy, l(7, 2, 0, 0); swapc r0.x, r0.y, l(1), r0.x, r0.y; mov o0.xyzw, r0.xyxy", [2, 7, 2, 7]);
}

#[test]
fn float_operations_flush_denormals_and_moves_keep_them() {
    gives("eq o0.x, l(1), l(2); lt o0.y, l(0), l(2); mul o0.z, l(5), l(1.0); mov o0.w, l(5)", [-1, 0, 0, 5]);
    gives(
        "mul o0.xy, l(0x00800000), l(0.5, -0.5, 0, 0); round_pi o0.z, l(1); max o0.w, l(0), l(1)",
        [0, i32::MIN, 0, 0],
    );
}

#[test]
fn a_minimum_precision_leaves_the_result_to_the_device() {
    let mut shader = pixel("mov o0.xyzw, r3.x");
    let loose = |shader: &Shader| interp::run(&read(shader).unwrap(), &[], 0).fates[0].loose;
    assert_eq!(loose(&shader), 0);
    shader.program.instructions.last_mut().unwrap().operands[1].hints = 5;
    assert_eq!(loose(&shader), u64::MAX);
}

#[test]
fn integers_have_no_undefined_cases() {
    gives("udiv o0.xy, o0.zw, l(7), l(0, 2, 0, 2)", [-1, 3, -1, 1]);
    gives(
        "ishl o0.xy, l(1), l(32, 35, 0, 0); ishr o0.z, l(-8), l(33); ushr o0.w, l(-1), l(-1)",
        [1, 8, -4, 1],
    );
    gives("imul o0.x, o0.y, l(-2), l(3); umul o0.z, o0.w, l(-2), l(3)", [-1, -6, 2, -6]);
    gives("uaddc o0.x, o0.y, l(-1), l(2); uaddc o0.z, o0.w, l(-2), l(1)", [1, 1, -1, 0]);
    gives("usubb o0.x, o0.y, l(1), l(2); usubb o0.z, o0.w, l(2), l(2)", [-1, 1, 0, 0]);
    gives("imad o0.xyzw, -cb0[0].xyzw, l(2), cb0[1].x", [0, -2, -4, -6]);
    gives(
        "ilt o0.x, l(-1), l(0); ult o0.y, l(-1), l(0); imin o0.z, l(-1), l(1); umin o0.w, l(-1), l(1)",
        [-1, 0, -1, 1],
    );
}

#[test]
fn bits_are_found_and_moved() {
    gives("firstbit_hi o0.xyzw, l(0x10000000, 0, 1, -1)", [3, -1, 31, 0]);
    gives("firstbit_shi o0.xyzw, l(0x10000000, 0, -2, -1)", [3, -1, 31, -1]);
    gives(
        "firstbit_lo o0.xy, l(12, 0, 0, 0); countbits o0.z, l(-2); bfrev o0.w, l(0x60000000)",
        [2, -1, 31, 6],
    );
    gives("ubfe o0.xyzw, l(4, 0, 8, 36), l(4, 4, 28, 40), l(0xf0000ab0)", [0xb, 0, 0xf, 0xa]);
    gives("ibfe o0.xyzw, l(4, 32, 8, 3), l(4, 4, 28, 4), l(0x90000ab0)", [-5, 0, -7, 3]);
    gives(
        "bfi o0.xyzw, l(4, 0, 8, 33), l(4, 4, 28, 32), l(0x12), l(0x777)",
        [0x727, 0x777, 0x2000_0777, 0x776],
    );
}

#[test]
fn modifiers_follow_the_opcode() {
    gives(
        "mov o0.x, -cb0[0].x; iadd o0.y, -cb0[0].x, l(0); movc o0.zw, l(0, 0, -0.0, 0), -cb0[0].x, l(5)",
        [i32::MIN + 10, -10, i32::MIN + 10, 5],
    );
    gives(
        "mov r0.xyzw, l(-2.0, 3.0, 0, 0); add o0.xy, -|r0.xyxx|, l(1.0); itof o0.zw, -cb0[0].x",
        floats([-1.0, -2.0, -10.0, -10.0]),
    );
    gives("mov_sat o0.xyzw, l(-1.0, 0.25, 7.0, NaN)", floats([0.0, 0.25, 1.0, 0.0]));
}

#[test]
fn floats_convert_compare_and_round() {
    gives("ftoi o0.xyzw, l(-1.9, 3e9, -3e9, NaN)", [-1, i32::MAX, i32::MIN, 0]);
    gives("ftou o0.xyzw, l(-1.9, 5e9, 2.9, NaN)", [0, -1, 2, 0]);
    gives(
        "eq o0.x, l(0.0), l(-0.0); ne o0.y, l(NaN), l(NaN); ge o0.z, l(NaN), l(0); lt o0.w, l(NaN), l(0)",
        [-1, -1, 0, 0],
    );
    gives(
        "round_ne o0.x, l(2.5); round_ni o0.y, l(-1.5); round_pi o0.z, l(-1.5); frc o0.w, l(-1.25)",
        floats([2.0, -2.0, -1.0, 0.75]),
    );
    gives(
        "min o0.x, l(NaN), l(1.0); rsq o0.y, l(4.0); exp o0.z, l(3.0); sincos null, o0.w, l(0)",
        floats([1.0, 0.5, 8.0, 1.0]),
    );
    gives(
        "dp3 o0.xw, l(1.0, 2.0, 3.0, 9.0), l(2.0); mad o0.y, l(2.0), l(3.0), l(1.0); rcp o0.z, l(4.0)",
        floats([12.0, 7.0, 0.25, 12.0]),
    );
}

#[test]
fn indices_add_a_register_to_an_offset() {
    columns("mov r0.x, cb0[r3.x + 0].y", [11, 21, 0, 0]);
    columns("dcl_immediateConstantBuffer 1, 2, 3, 4, 5, 6, 7, 8; mov r0.x, icb[r3.x + 0].w", [4, 8, 0, 0]);
    columns(
        "dcl_indexableTemp 2, 3, 4; mov x2[1].y, l(5); mov x2[2].y, l(6); and r1.x, r3.x, l(1)
        iadd x2[r1.x + 1].y, x2[r1.x + 1].y, r3.x; ineg r1.x, r1.x; mov r0.x, x2[r1.x + 2].y",
        [6, 5, 6, 5],
    );
}

#[test]
fn what_was_never_written_stays_unset() {
    let unset =
        "dcl_indexableTemp 0, 2, 4; mov o0.x, l(1); mov o0.y, r1.x; mov o0.z, x0[1].x; mov o0.w, cb0[2].x";
    assert_eq!(lanes(&pixel(unset))[0], Lane::Value([Some(1), None, None, None]));
    assert_eq!(lanes(&pixel("if_z v0.z; ret; endif"))[0], Lane::Undefined);
    let overrun = lanes(&pixel("dcl_indexableTemp 0, 2, 4; mov x0[r3.x + 0].x, l(1); mov o0.xyzw, l(0)"));
    assert_eq!(overrun[1..3], [value([0; 4]), Lane::Undefined]);
}

#[test]
fn break_leaves_a_switch_but_continue_does_not_stop_there() {
    columns(
        "mov r1.x, l(0)
        loop
          iadd r1.x, r1.x, l(1); ult r1.y, r1.x, l(4); breakc_z r1.y
          switch r3.x
            case l(0); continue
            default; iadd r0.x, r0.x, l(100); break
            case l(1); case l(5); breakc_nz r1.x
            case l(2); iadd r0.x, r0.x, l(10)
          endswitch
          iadd r0.x, r0.x, l(1)
        endloop",
        [0, 3, 33, 303],
    );
    columns(
        "switch r3.x; case l(1); mov r0.x, l(4); case l(2); iadd r0.x, r0.x, l(1); break; endswitch",
        [0, 5, 1, 0],
    );
    columns("if_z r3.x; mov r0.x, l(1); else; mov r0.x, l(2); endif", [1, 2, 2, 2]);
}

#[test]
fn ret_ends_only_the_subroutine() {
    let code = "mov r0.x, l(0); call label7; callc_nz r3.x, label7; mov o0.xyzw, r0.x; ret
        label label7; iadd r0.x, r0.x, l(1); retc_nz r3.x; iadd r0.x, r0.x, l(10); ret";
    assert_eq!(lanes(&pixel(code))[..2], [value([11; 4]), value([2; 4])]);
}

#[test]
fn a_discarded_pixel_runs_on() {
    assert_eq!(lanes(&pixel("discard_z r3.x; mov o0.xyzw, l(1)"))[..2], [Lane::Discarded, value([1; 4])]);
    assert_eq!(lanes(&pixel("discard_nz l(-1); loop; endloop"))[0], Lane::Unfinished);
}

#[test]
fn buffers_of_each_layout_hold_the_same_words() {
    for code in [
        "dcl_uav_structured u0, 16; store_structured u0.xyz, vThreadID.x, l(4), l(1, 2, 3, 0)
        ld_structured r0.y, vThreadID.x, l(8), u0.xyxx; store_structured u0.x, vThreadID.x, l(0), r0.y",
        "dcl_uav_structured u0, 16; mov r1.x, l(4); store_structured u0.xyz, vThreadID.x, r1.x, l(1, 2, 3, 0)
        ld_structured r0.y, vThreadID.x, r1.x, u0.xzxx; store_structured u0.x, vThreadID.x, l(0), r0.y",
        "dcl_uav_raw u0; imad r1.xy, vThreadID.x, l(16), l(0, 4, 0, 0); store_raw u0.xyz, r1.y, l(1, 2, 3, 0)
        ld_raw r0.x, r1.y, u0.zzzz; store_raw u0.x, r1.x, r0.x",
        "dcl_uav_typed_buffer u0, 0x4444; store_uav_typed u0.xyzw, vThreadID.x, l(0, 1, 2, 3)
        ld_uav_typed r0.xyzw, vThreadID.x, u0.wyzw; store_uav_typed u0.xyzw, vThreadID.x, r0.xyzw",
    ] {
        let buffer = &interp::run(&read(&compute(code)).unwrap(), &[], 0).surfaces[0];
        let words = buffer.rows.iter().flat_map(|row| &row.words[..buffer.width]);
        assert!(words.take(256).eq(&[3, 1, 2, 3].repeat(64)), "{code}");
    }
}

/// The texture is filled at 16 by 16 texels, in five levels.
#[test]
fn sizes_come_as_floats_or_reciprocals() {
    let texture = "dcl_resource_texture2d t0, 0x5555";
    gives(&format!("{texture}; resinfo o0.xyzw, l(1), t0.wxyz"), floats([5.0, 8.0, 8.0, 0.0]));
    gives(&format!("{texture}; resinfo_rcpFloat o0.xyzw, l(2), t0.wxyz"), floats([5.0, 0.25, 0.25, 0.0]));
    gives(&format!("{texture}; resinfo o0.xyzw, l(5), t0.xyzw"), floats([0.0, 0.0, 0.0, 5.0]));
}

#[test]
fn an_index_chooses_an_output() {
    let code = "dcl_output o1.xyzw; dcl_indexRange o0.xyzw, 2; mov o0.xyzw, l(1); mov o[r3.x + 0].y, l(2)";
    let mut shader = pixel(code);
    shader.outputs.push(hlslsmith_tpf::Element { index: 1, ..element("SV_Target", 1, 15) });
    assert_eq!(lanes(&shader)[..3], [value([1, 2, 1, 1]), value([1; 4]), Lane::Undefined]);
}

#[test]
fn model_5_1_names_a_range_first() {
    let mut shader = compute(
        "dcl_constantBuffer cb3[0][0], 2, 0; dcl_uav_structured u5[0][0], 16, 0
        store_structured u5[0].xyzw, vThreadID.x, l(0), cb3[0][1].wzyx",
    );
    shader.program.model = (5, 1);
    assert_eq!(lanes(&shader)[9], value([23, 22, 21, 20]));
}

#[test]
fn varyings_that_share_a_register_are_kept_apart() {
    let elements = vec![element("A", 1, 0b0001), element("B", 1, 0b0110)];
    let listing = "dcl_input v1.x; dcl_input v1.yz; dcl_output o1.xyz; mov o1.xyz, v1.zxyy";
    let module =
        read(&Shader { inputs: elements.clone(), outputs: elements, ..shader(Stage::Vertex, listing) })
            .unwrap();
    let slots: Vec<Slot> = module.outputs.iter().map(|output| output.varying.slot).collect();
    assert_eq!(slots, [Slot::User(0), Slot::User(1)]);

    let interface = module.interface();
    let mut environment = Environment::new(module.stage, Vec::new());
    environment.varyings = vec![(Slot::User(0), vec![[7, 0, 0, 0]]), (Slot::User(1), vec![[8, 9, 0, 0]])];
    let run = observe(
        &hlslsmith_oracle::Linked::new(&module, &interface).unwrap(),
        &environment.into(),
        Launch::with_fuel(0),
    );
    let words = |output: usize| run.surfaces[output].rows[0].words[..run.surfaces[output].width].to_vec();
    assert_eq!([words(0), words(1)], [vec![9], vec![7, 8]]);
}
