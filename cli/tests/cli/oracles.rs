//! The GPU and the solver, in their child processes.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn each_oracle_alone_catches_a_fault_and_accepts_right_code() {
    let sandbox = Sandbox::new();
    for oracle in ["interp", "gpu", "smt"] {
        let check = format!("check loop.hlsl --json --oracle {oracle}");
        assert_eq!(sandbox.run(&check).exits(0).json()["oracles"], json!([oracle]));
        let object = sandbox.run(&format!("{check} --inject do-while-continue")).exits(1).json();
        assert_eq!((&object["oracles"], &object["blame"]), (&json!([oracle]), &json!("lower")));
    }
}

#[test]
fn prove_finds_the_inputs_that_the_file_lacks() {
    let sandbox = Sandbox::new();
    sandbox.write("once.hlsl", sandbox.read("loop.hlsl").replace("inputs: 4", "inputs: 0"));
    sandbox.run("check once.hlsl --inject do-while-continue").exits(0);
    assert_eq!(sandbox.run("prove once.hlsl --json --timeout 60s").exits(0).json()["verdict"], "proved");
    let object = sandbox.run("prove once.hlsl --json --inject do-while-continue --out found").exits(1).json();
    assert_eq!(object["verdict"], "counterexample");
    assert_ne!(object["inputs"][0].as_u64().unwrap() & 7, 0);
    sandbox.run("repro found/findings/builtin-once").exits(1);
}

#[test]
fn prove_gives_the_verdict_of_check_where_there_is_no_code() {
    let ran = Sandbox::new().run("prove loop.hlsl --json --compile-cmd 'false {in} {out}'");
    assert_eq!(ran.exits(3).json()["verdict"], "rejected");
}

#[test]
fn a_campaign_uses_all_three_oracles() {
    let object = Sandbox::new().run("fuzz --count 30 --seed 1 --size small --jobs 1 --json").exits(0).json();
    assert!(
        ["interp", "gpu", "smt"].iter().all(|oracle| object["by_oracle"][oracle].as_u64() > Some(0)),
        "{object}"
    );
}

#[test]
fn without_a_driver_a_campaign_goes_on_unless_the_gpu_is_asked_for() {
    let sandbox = Sandbox::new();
    let run = |line: &str| sandbox.finish(sandbox.command(line).env("VK_DRIVER_FILES", "/nonexistent.json"));
    run("fuzz --count 2 --seed 1 --size small").exits(0).says("the GPU oracle is off");
    run("fuzz --count 2 --oracle gpu").exits(2).says("no usable Vulkan driver");
    run("check loop.hlsl --oracle gpu").exits(2);
}

#[test]
fn signed_operations_on_constants_survive_the_folding_of_spirv_opt() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "signed.hlsl",
        "int4 main() : SV_Target { int a = -3; float f = a; return int4(max(a, 0), min(a, 2), 7 / a, f); }",
    );
    sandbox.run("check signed.hlsl --passes none --oracle interp,gpu").exits(0);
    sandbox.run("check signed.hlsl --passes none --via spirv-opt").exits(0);
}

#[test]
fn a_constant_loaded_in_a_loop_survives_the_discard_of_a_neighbour() {
    let sandbox = Sandbox::new();
    let shader = "// inputs: 7
        uint a;
        uint4 main(float4 p : SV_Position) : SV_Target {
            uint trips = 0, last;
            do {
                if (trips == 1) discard;
                last = a;
            } while (trips++ < (uint)p.x % 2);
            return last;
        }";
    sandbox.write("kill.hlsl", shader);
    sandbox.run("check kill.hlsl --passes none --oracle interp,gpu").exits(0);
}

#[test]
fn a_driver_s_fault_names_our_step_from_tpf() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "big.hlsl",
        include_str!("../../../corpus/bugs/swiftshader-exponential-branches-in-loop.hlsl"),
    );
    let check = "check big.hlsl --target builtin-tpf --oracle gpu --adapter SwiftShader --memory-limit 20";
    sandbox.run(check).exits(1).says("blame: driver").says("own translation of it to SPIR-V");
}
