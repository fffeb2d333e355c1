//! What is refused, and whether the compiler is blamed for it.

use hlslsmith_lift::{ReadError, read_tpf};
use hlslsmith_oracle::interp;
use hlslsmith_tpf::{Container, Stage};

use super::compiled::SHADERS;
use super::{compute, pixel, read, shader};

#[test]
fn code_that_breaks_the_format_is_invalid() {
    let nest = format!("{}{}", "loop;".repeat(65), "break; endloop;".repeat(65));
    for (code, reason) in [
        ("loop", "never closed"),
        ("endif", "no block is open"),
        ("loop; endif", "another kind"),
        ("if_z r3.x; else; else; endif", "follows no `if`"),
        ("break", "outside any loop"),
        ("switch r3.x; default; continue; endswitch", "outside any loop"),
        ("switch r3.x; case l(1); break; case l(1); break; endswitch", "already has"),
        ("switch r3.x; default; if_z r3.x; case l(1); endif; endswitch", "not directly inside"),
        ("switch r3.x; case r3.x; break; endswitch", "not an immediate"),
        (&nest, "more than 64 deep"),
        ("mov r4.x, l(0)", "r4.x is not declared, in `mov r4.x, l(0)`"),
        ("mov r0.x, x0[0].x", "not declared"),
        ("mov r0.x, cb1[0].x", "not declared"),
        ("mov r0.x, v1.x", "not declared"),
        ("dcl_input_ps v0.z", "not declared as a system value"),
        ("mov o1.x, l(0)", "not declared"),
        ("mov r0.x, o0.x", "cannot be read"),
        ("mov v0.x, l(0)", "cannot be written"),
        ("iadd r0.x, |r3.x|, l(0)", "absolute"),
        ("iadd_sat r0.x, r3.x, l(0)", "saturated"),
        ("utof_sat r0.x, r3.x", "saturated"),
        ("and r0.x, -r3.x, l(1)", "cannot take"),
        ("udiv r0.x, null, r3.x, -r3.x", "cannot take"),
        ("movc r0.x, -r3.x, l(1), l(2)", "cannot take"),
        ("if_z -r3.x; endif", "cannot take"),
        ("mov r0.x, cb0[-r3.x + 0].x", "cannot take"),
        ("dcl_indexableTemp 0, 4093, 4", "more than 4096"),
        ("call label0", "no such subroutine"),
        ("dcl_uav_structured u1, 16; store_structured u1.y, l(0), l(0), l(0)", "mask must be"),
        ("dcl_uav_raw u1; ld_structured r0.x, l(0), l(0), u1.x", "another layout"),
        ("dcl_resource_raw t0; store_raw t0.x, l(0), l(0)", "another layout"),
        ("dcl_uav_raw u1; imm_atomic_alloc r0.x, u1", "another layout"),
        ("dcl_tgsm_structured g0, 4, 2; store_raw g0.x, l(0), l(0)", "another layout"),
        ("dcl_tgsm_raw g0, 32772", "32768 bytes"),
        ("atomic_iadd g0, l(0), l(1)", "not declared"),
        ("dcl_uav_typed_buffer u1, 0x4444; store_uav_typed u1.x, l(0), l(0)", "must be xyzw"),
        ("dcl_uav_structured u1, 6", "whole words"),
        ("dcl_resource_texture2d t0, 0x5555; sample r0.x, v0.x, t0.x, s0", "s0 is not declared"),
        ("mov oDepth, l(0)", "not declared"),
        ("mov r0.x, v[r3.x + 0].x", "no index range"),
    ] {
        let result = read(&pixel(code));
        assert!(
            matches!(&result, Err(ReadError::Invalid(why)) if why.contains(reason)),
            "{code}: {result:?}"
        );
    }
    assert!(matches!(read(&shader(Stage::Compute, "ret")), Err(ReadError::Invalid(_))));
    for threads in ["0, 1, 1", "1025, 1, 1", "1, 1, 65", "32, 32, 2"] {
        let result = read(&shader(Stage::Compute, &format!("dcl_thread_group {threads}; ret")));
        assert!(matches!(result, Err(ReadError::Invalid(_))), "{threads}");
    }
}

#[test]
fn code_at_the_limits_is_read() {
    read(&pixel(&format!("{}{}", "loop;".repeat(64), "break; endloop;".repeat(64)))).unwrap();
    read(&pixel("dcl_indexableTemp 0, 4092, 4")).unwrap();
    read(&shader(Stage::Compute, "dcl_thread_group 16, 1, 64; ret")).unwrap();
}

#[test]
fn valid_code_that_cannot_be_run_blames_nobody() {
    let doubling = |level| format!("ret; label label{level}; call label{0}; call label{0};", level + 1);
    for shader in [
        pixel(&format!("call label0; {} ret; label label30", (0..30).map(doubling).collect::<String>())),
        pixel("call label0; ret; label label0; call label0"),
        pixel("dcl_resource_texture2dms t0, 0x5555"),
        shader(Stage::Hull, "ret"),
        shader(Stage::Geometry, "ret"),
    ] {
        let result = read(&shader);
        assert!(matches!(result, Err(ReadError::Unsupported(_))), "{shader}{result:?}");
    }
}

/// The checksum is made right again, so that the damage reaches the reader.
#[test]
fn damaged_files_give_an_error_or_a_module_that_runs() {
    let mut rng = fastrand::Rng::with_seed(1);
    let others = [
        pixel(
            "dcl_immediateConstantBuffer 1, 2, 3, 4; callc_z r3.x, label1; ret; label label1; dp2_sat o0.xy, icb[r3.x + 0].x, -|v0.x|",
        ),
        pixel(
            "dcl_resource_texture2d t0, 0x5555; dcl_sampler s0; dcl_uav_structured u1, 8; imm_atomic_alloc r1.x, u1
            resinfo r0.xy, l(0), t0.xyzw; ld r1.y, r3.x, t0.x; gather4_po o0.xyzw, r0.xyxx, r1.xyxx, t0.xyzw, s0.y",
        ),
        compute(
            "dcl_uav_raw u0; ld_raw r0.xy, vThreadID.x, u0.xyxx; bfi r1.x, l(1), l(2), r0.x, r0.y; store_raw u0.xy, r1.x, r0.xyxx",
        ),
    ];
    let files = SHADERS.iter().map(|(_, bytes)| bytes.to_vec()).chain(others.map(|shader| shader.write()));
    let mut outcomes = [0; 3];
    for file in files {
        let mut original = Container::read(&file).unwrap();
        original.chunks.retain(|chunk| !matches!(&chunk.tag, b"RDEF" | b"STAT" | b"SFI0"));
        for _ in 0..4000 {
            let mut container = original.clone();
            for _ in 0..rng.u8(1..4) {
                let chunk = if rng.u8(..8) == 0 { rng.usize(..3) } else { 2 };
                damage(container.chunks[chunk].payload.as_chunks_mut().0, &mut rng);
            }
            let outcome = match read_tpf(&container.write()) {
                Ok(module) => {
                    hlslsmith_ir::verify(&module).unwrap();
                    interp::run(&module, &[3; 12], 10);
                    0
                }
                Err(ReadError::Invalid(_)) => 1,
                Err(ReadError::Unsupported(_)) => 2,
            };
            outcomes[outcome] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

fn damage(words: &mut [[u8; 4]], rng: &mut fastrand::Rng) {
    let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
    let old = u32::from_le_bytes(words[at]);
    let new = match rng.u8(..6) {
        0 => [0, 1, 4, 4096, 1 << 31, u32::MAX][rng.usize(..6)],
        1 => u32::from_le_bytes(words[other]),
        // Another opcode or other components, then another register file.
        2 => old & !0xff | rng.u32(..200),
        3 => old & !0xff000 | rng.u32(..40) << 12,
        _ => old ^ 1 << rng.u8(..32),
    };
    words[at] = new.to_le_bytes();
}
