//! The instructions, registers and declarations that the back end chooses.

use hlslsmith_compiler::Options;
use hlslsmith_hlsl::{Dialect, check};
use hlslsmith_lift::read_tpf;
use hlslsmith_machine::{Slot, Stage};

use super::{compile, judged_listing, parse, pixel_shader};

fn listing(functions: &str, body: &str) -> String {
    let options = Options { passes: Vec::new(), ..Options::default() };
    judged_listing(&pixel_shader(functions, body), Dialect::Dxc2021, &options)
}

#[track_caller]
fn has(listing: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| listing.contains(part)), "{parts:?} should be in\n{listing}");
}

fn temps(listing: &str) -> u32 {
    listing.lines().find_map(|line| line.strip_prefix("dcl_temps ")).unwrap().parse().unwrap()
}

#[test]
fn modifiers_constants_and_offsets_become_operands() {
    has(&listing("", "h = x * y - u.z;"), &["imad o0.xyzw, r0.xxxx, r0.yyyy, -cb0[0].zzzz"]);
    has(&listing("", "h = 9 - abs(position.x - 4);"), &["l(9.0), -|r0.x|"]);
    has(
        &listing("", "uint2 a[3] = {u.xy, u.zw, x, y}; h = a[(x & 1) + 1].y;"),
        &["dcl_indexableTemp 0, 3, 4", "mov x0[1].xy, cb0[0].zwzz", " + 1].y"],
    );
    has(&listing("", "if (x == 0) discard; while (y != 0) h += y--;"), &["discard_z r0.x", "breakc_z"]);
}

#[test]
fn a_short_iterator_is_copied_and_any_other_is_not() {
    let copies = |functions, body| listing(functions, body).matches("l(77)").count();
    assert_eq!(copies("", "for (uint i = 0; i < u.x; i++, h += 77) { if (i == x) continue; h *= 3; }"), 2);
    assert_eq!(copies("", "do { if (h == x) continue; h *= 3; } while (y++ + 77 < 80);"), 2);
    // A copy of this test would break out of the switch.
    let in_switch = "do { switch (x) { case 1: continue; default: h *= 3; break; } } while (y++ + 77 < 80);";
    assert_eq!(copies("", in_switch), 1);
    let next =
        "uint next(uint i) { for (uint k = 0; k < 2; k++) { if (k == i) continue; i += 77; } return i; }";
    assert_eq!(
        copies(next, "for (uint i = 0; i < 400; i = next(i)) { if (x == i % 8) continue; h += i; }"),
        1
    );
}

#[test]
fn fall_through_copies_nothing() {
    let switch = "switch (x) { case 1: h += 77; x = 3; default: h *= 5; case 2: case 3: if (y > 3) break; case 4: h ^= 8; }";
    assert_eq!(listing("", switch).matches("l(5)").count(), 1);
}

#[test]
fn values_share_registers_unless_a_loop_needs_them_again() {
    let mix = "uint mix(uint a, uint b) { uint4 t = a * u + b; return t.x ^ t.y + t.z * t.w; }";
    let calls = |count| temps(&listing(mix, &"h = mix(h, x) + y;".repeat(count)));
    assert_eq!(calls(40), calls(2));
    assert!(calls(2) <= 3);
    // `kept` is last used, as the text goes, before the temporaries of the next statement are made.
    listing("", "uint kept = x * 3; for (uint i = 0; i < u.x; i++) { h += kept; h ^= (i + y) * (i + 2); }");
    // `late` is first written, as the text goes, after the temporaries of the test are dead.
    listing("", "uint late; for (uint i = 0; (i + x) * (i + 1) < 9 + x; i++) late = i + y; h = late;");
}

#[test]
fn signatures_describe_each_stage() {
    let listing = |source| {
        let program = check(&parse(source).unit, Dialect::Fxc).unwrap();
        let bytes = compile(&program, &Options::default()).unwrap();
        let [read, made] = [
            read_tpf(&bytes).unwrap(),
            hlslsmith_compiler::optimize(&program, &Options::default(), &mut |_, _| ()).unwrap(),
        ];
        let slots = |module: &hlslsmith_ir::Module| {
            module
                .inputs
                .iter()
                .chain(&module.outputs)
                .map(|port| port.varying.slot)
                // The pixel shader does not read it.
                .filter(|&slot| (module.stage, slot) != (Stage::Pixel, Slot::Position))
                .collect::<std::collections::HashSet<_>>()
        };
        assert_eq!(slots(&read), slots(&made));
        hlslsmith_tpf::disassemble(&bytes).unwrap()
    };
    has(
        &listing(
            "void main(uint id : SV_VertexID, float2 at : POSITION, out int3 tag : TAG12, out float4 p : SV_Position)
            { tag = id; p = float4(at.yy, 0, 1); }",
        ),
        &["vs_5_0", "v0.xy: float POSITION0", "o0.xyz: int TAG12", "dcl_input_sgv v1.x, vertex_id", "dcl_input v0.y\n", "dcl_output_siv o1.xyzw, position"],
    );
    has(
        &listing(
            "float main(float4 p : SV_Position, int3 tag : TAG12, float2 uv : TEXCOORD, out uint2 more : SV_Target2) : SV_Target
            { more = tag.xz; return uv.x; }",
        ),
        &["dcl_input_ps constant, v0.xz", "dcl_input_ps linear, v1.x", "o2.xy: uint SV_Target2", "dcl_output o0.x\n"],
    );
    has(
        &listing(
            "RWStructuredBuffer<uint4> b : register(u3);
            [numthreads(4, 8, 2)] void main(uint i : SV_GroupIndex, uint3 g : SV_GroupID) { b[i].xzw = g.y; }",
        ),
        &["dcl_uav_structured u3, 16", "dcl_input vThreadGroupID.y", "dcl_thread_group 4, 8, 2", "// u3: rwstructured"],
    );
}
