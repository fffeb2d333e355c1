//! `gen`, `run`, `compile`, `check` and the small commands, on the in-house compiler.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{DO_WHILE, Sandbox};

#[test]
fn run_gives_words_discards_and_undefined_lanes() {
    let sandbox = Sandbox::new();
    let lanes = "// inputs: 7 0x10
        cbuffer C : register(b0) { uint4 u; };
        uint4 main(float4 p : SV_Position) : SV_Target {
            uint v;
            if (p.x < 1) v = u.x; else if (p.x < 2) discard;
            return uint4(v, u.yz, p.y);
        }";
    sandbox.write("lanes.hlsl", lanes);
    let object = sandbox.run("run lanes.hlsl --json").exits(0).json();
    assert_eq!(object["inputs"], json!([7, 16]));
    let lanes = object["lanes"].as_array().unwrap();
    assert_eq!(lanes[..3], [json!([7, 16, 0, 0]), json!("discarded"), json!("undefined")]);
    assert_eq!((lanes.len(), &lanes[8]), (64, &json!([7, 16, 0, 1])));
}

#[test]
fn a_seed_always_gives_the_same_shaders_and_they_agree() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("gen --seed 5").exits(0).out;
    assert_ne!(first, sandbox.run("gen --seed 6").out);
    sandbox.run("gen --seed 5 --count 3 --out many").exits(0);
    assert_eq!(fs::read_dir(sandbox.path("many")).unwrap().count(), 3);
    assert_eq!(sandbox.read("many/5-00000.hlsl"), first);
    let checked = sandbox.run("check many/5-00001.hlsl many/5-00002.hlsl --json").exits(0);
    assert_eq!((checked.out.lines().count(), &checked.json()["verdict"]), (2, &json!("agree")));
}

#[test]
fn compile_emits_each_form() {
    let sandbox = Sandbox::new();
    for (form, text) in
        [("tpf", "DXBC"), ("tpf-asm", "endloop"), ("spirv-asm", "OpLoopMerge"), ("ir", "loop")]
    {
        sandbox.run(&format!("compile loop.hlsl --emit {form}")).exits(0).says(text);
    }
    let early = sandbox.run("compile loop.hlsl --emit ir --stop-after lower").exits(0);
    assert_ne!(early.out, sandbox.run("compile loop.hlsl --emit ir").out);
    sandbox.run("compile loop.hlsl --emit ir --stop-after nothing").exits(2).says("dead-code");
}

#[test]
fn a_wrong_result_shows_its_lane_values_and_path() {
    let ran = Sandbox::new().run("check loop.hlsl --inject do-while-continue").exits(1);
    let ran = ran.says("wrong-result (blame: lower)").says("inputs:   4");
    ran.says("expected: 20 20 20 20").says("actual:   25 25 25 25").says("8 |         sum += 5;");
}

#[test]
fn a_shader_with_no_defined_lane_gets_no_judgement() {
    let sandbox = Sandbox::new();
    sandbox.write("unset.hlsl", "uint4 main() : SV_Target { uint v; return v + 1; }");
    sandbox
        .write("endless.hlsl", "uint4 main() : SV_Target { uint v = 0; while (v != 1) v += 2; return v; }");
    sandbox.run("check unset.hlsl").exits(3).says("undefined").says("line 1");
    sandbox.run("check unset.hlsl --zero-init").exits(0);
    sandbox.run("check endless.hlsl").exits(3).says("does not end");
}

#[test]
fn a_bad_file_is_located_and_hides_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.hlsl", "uint4 main() : SV_Target\n{\n    return nothing;\n}\n");
    let ran = sandbox.run("check bad.hlsl missing.hlsl loop.hlsl").exits(2);
    ran.says("bad.hlsl:3:12").says("return nothing;").says("missing.hlsl").says("loop.hlsl: builtin: agree");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_result() {
    let sandbox = Sandbox::new();
    let text = DO_WHILE.replace('\n', "\r\n").replace("    ", "\t").replace("SV_Target", "sv_target");
    sandbox.write("saved.hlsl", [b"\xef\xbb\xbf", text.as_bytes(), b"// caf\xe9\r\n"].concat());
    assert_eq!(sandbox.run("run saved.hlsl --json").exits(0).out, sandbox.run("run loop.hlsl --json").out);
    sandbox.run("check saved.hlsl --target glslang").exits(0);
}

#[test]
fn mistaken_arguments_name_the_choices() {
    let sandbox = Sandbox::new();
    sandbox.run("check loop.hlsl --target gcc").exits(2).says("vkd3d-spirv");
    sandbox.run("check loop.hlsl --target slang=./nowhere").exits(2).says("not found");
    sandbox.run("check loop.hlsl --compile-cmd 'cat {in}'").exits(2).says("{out}");
    sandbox.run("check loop.hlsl --inject nothing").exits(2).says("nothing");
    sandbox.run("check loop.hlsl --target glslang --inject do-while-continue").exits(2).says("builtin");
    sandbox.run("fuzz --shard 5/4").exits(2).says("I/N");
}

#[test]
fn the_small_commands_answer() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("faults").exits(0).out.lines().any(|line| line.starts_with("do-while-continue ")));
    sandbox.run("completions bash").exits(0).says("--compile-cmd");
    sandbox.finish(sandbox.command("doctor").env("PATH", "")).exits(0).says("scripts/install-targets");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(sandbox.finish(sandbox.command("gen --seed 1").stdout(Stdio::from(writer))).err, "");
}
