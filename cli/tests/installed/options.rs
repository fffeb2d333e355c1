//! Each preset is told the options in its own spelling.

use crate::sandbox;

const SHADER: &str = "\
#include <scale.h>
RWStructuredBuffer<uint4> results : register(u0);
uint main(uint x) { return x * SCALE + ONE + TWICE(3) EMPTY; }
[numthreads(4, 1, 1)]
void Fill(uint3 id : SV_DispatchThreadID) { results[id.x] = main(id.x) + VALUE; }";

#[test]
fn every_preset_gets_the_entry_point_the_macros_and_the_folders() {
    let sandbox = sandbox();
    std::fs::create_dir(sandbox.path("common")).unwrap();
    sandbox.write("common/scale.h", "#define SCALE 3");
    sandbox.write("fill.hlsl", SHADER);
    let options = "-E Fill -I common -D ONE -D 'TWICE(x)=(x + x)' -D EMPTY= --flags '-DVALUE=7 -Zpr'";
    for profile in ["cs_5_0", "cs_6_0"] {
        for target in ["dxc", "fxc", "slang"] {
            sandbox.run(&format!("check fill.hlsl {options} -T {profile} --target {target}")).exits(0);
        }
    }
}

#[test]
fn dxc_and_the_reference_change_version_together() {
    let sandbox = sandbox();
    sandbox
        .write("and.hlsl", "// inputs: 0\nint u; int main() : SV_Target { int a = 0; u && a++; return a; }");
    sandbox.write("t.toml", "[target.dxc]\nflags = '-HV 2018'");
    for options in ["", "--flags '-HV 2018'", "--config t.toml", "--config t.toml --flags '-HV 2021'"] {
        sandbox.run(&format!("check and.hlsl --target dxc {options}")).exits(0);
    }
}

#[test]
fn a_loaded_library_gets_them_too() {
    let fuzz =
        "fuzz --seed 1 --count 4 --size small --jobs 1 --oracle interp --no-reduce --json --target dxc";
    let ran =
        sandbox().run(&format!("{fuzz} -E Shade -T ps_6_4 -D N=2 --flags -O1")).says("keeping dxc loaded");
    assert!(ran.json()["verdicts"]["agree"].as_u64() >= Some(3), "{}", ran.out);
}

#[test]
fn every_preset_takes_a_vertex_profile_and_flags() {
    let sandbox = sandbox();
    let shader = "void Move(int2 k : K, out int2 moved : M, out float4 position : SV_Position)
        { moved = k.yx ^ N; position = N; }";
    sandbox.write("move.hlsl", shader);
    for target in ["builtin", "dxc", "fxc", "glslang", "slang", "vkd3d", "vkd3d-spirv"] {
        sandbox.run(&format!("check move.hlsl -E Move -T vs_5_0 --flags -DN=3 --target {target}")).exits(0);
    }
}
