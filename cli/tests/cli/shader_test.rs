//! The `shader-test` command: its totals, its exit status and the GPU.

use crate::sandbox::Sandbox;

const ONE: &str = "[pixel shader]\nfloat4 main() : sv_target { return 1; }\n[test]\ndraw quad\n";

#[test]
fn the_totals_count_probes_and_the_status_follows_them() {
    let sandbox = Sandbox::new();
    sandbox.write("pass", format!("{ONE}probe (0, 0) r (1)"));
    sandbox.write("fail", format!("{ONE}probe (0, 0) r (2)"));
    sandbox.write("skip", format!("{ONE}if(sm<4) probe (0, 0) r (2)"));
    sandbox.write("mismatch", ONE.replace("shader", "shader fail"));
    sandbox.run("shader-test pass skip").exits(0).says("skip:5: probe skipped: it is only for sm<4");
    sandbox.run("shader-test skip").exits(3);
    sandbox.run("shader-test mismatch").exits(1);
    sandbox.run("shader-test pass missing").exits(2).says("cannot read missing");
    sandbox.run("shader-test loop.hlsl").exits(2).says("loop.hlsl:1");
    let totals = sandbox.run("shader-test --json pass pass fail skip mismatch").exits(1).json();
    let counts = ["passed", "failed", "skipped", "compile_mismatches"].map(|key| totals[key].clone());
    assert_eq!(counts, [2, 1, 1, 1]);
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_takes_any_pixel_and_a_dispatch() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a",
        "\
[pixel shader]
float4 main(float4 p : sv_position) : sv_target { return p; }
[test]
draw quad
probe (7, 2) rgba (7.5, 2.5, 0, 1)
probe (100, 2) rgba (100.5, 2.5, 0, 1)
[vertex shader]
void main(float4 p : position, out float2 t : texcoord, out float4 o : sv_position) { t = p.xy; o = p; }
[pixel shader]
struct In { float2 t : texcoord; uint4 p : sv_position; };
float k;
float4 main(In i) : sv_target { clip(i.t.x); return float4(sign(i.t), i.p.x / 320, k); }
[test]
clear rtv 0 9 9 9 9
uniform 0 float 5
draw quad
probe (0, 0, 320, 2) rgba (9, 9, 9, 9)
probe (320, 0, 640, 2) rgba (1, 1, 1, 5)
[uav 0]
stride 16
size (buffer, 64)
[compute shader]
RWStructuredBuffer<uint4> b;
  [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { b[i] += i; }
[test]
dispatch 1 1 1
probe uav 0 (9) u32(9, 9, 9, 9)
dispatch 1 1 1
probe uav 0 (9) u32(18, 18, 18, 18)
",
    );
    let totals = sandbox.run("shader-test a --oracle gpu --json").exits(0).json();
    assert_eq!([&totals["passed"], &totals["passed_on_gpu"]], [6, 6]);
}
