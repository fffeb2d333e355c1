//! What threads do to each other's elements of the buffer, in the source and in compiled code.

use crate::sandbox::Sandbox;

fn compute(body: &str) -> String {
    format!(
        "RWStructuredBuffer<uint4> b : register(u0);\n[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}"
    )
}

#[test]
fn an_unfinished_thread_spoils_the_elements_of_others() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.hlsl", compute("if (i == 0) { b[1] = 7; uint n = 0; while (n < 1000000) n++; b[0] = n; }"));
    sandbox.run("check a.hlsl").exits(3).says("undefined");
}

#[test]
fn code_that_races_or_writes_far_past_the_end_is_wrong() {
    let sandbox = Sandbox::new();
    sandbox.write("source.hlsl", compute("b[i] = i;"));
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_hlslsmith")).unwrap();
    for wrong in ["b[i + 0x40000000u] = i;", "b[(i + 1) & 63] = 9; b[i] = i;"] {
        sandbox.write("other.hlsl", compute(wrong));
        for format in ["tpf", "spirv"] {
            sandbox.script("cc", &format!(r#"{program} compile other.hlsl --emit {format} -o "$2""#));
            sandbox.run("check source.hlsl --compile-cmd './cc {in} {out}'").exits(1).says("wrong-result");
        }
    }
}
