//! Waves, helper lanes, shared memory and atomics, through the in-house compiler and each oracle.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, lanes};

const ALL: [&str; 9] =
    ["atomics", "helpers", "levels", "quads", "sets", "shared", "uniform-waves", "waterfall", "waves"];

fn run(command: &str, text: &str, options: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("case.hlsl", text);
    sandbox.run(&format!("{command} case.hlsl {options}"))
}

#[test]
fn both_back_ends_agree_on_every_word() {
    for name in ALL {
        for options in ["", "--passes none --loops single-block --values variables"] {
            let judgement = run("check", &lanes(name), &format!("--json {options}")).exits(0).json();
            assert_eq!(
                (&judgement["verdict"], &judgement["skipped"]),
                (&json!("agree"), &json!(0)),
                "{name}: {judgement}"
            );
        }
    }
}

#[test]
fn a_race_that_only_the_code_has_names_both_accesses() {
    let text = "groupshared uint s[2]; RWStructuredBuffer<uint4> o;
        [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { s[i] = i; GroupMemoryBarrierWithGroupSync(); o[i] = s[1 - i]; }";
    run("check", text, "").exits(0);
    run("check", text, "--inject lost-barrier").exits(1).says("thread 1 writes and thread 0 reads word 1");
}

#[test]
fn a_race_in_the_source_is_undefined() {
    let text = lanes("shared").replace("GroupMemoryBarrierWithGroupSync();", "");
    assert_eq!(run("check", &text, "--json").json()["verdict"], "undefined");
}

#[cfg(feature = "smt")]
#[test]
fn nothing_is_proved_from_one_lane() {
    // The floats of `helpers` take the prover too long.
    for name in ALL.into_iter().filter(|&name| name != "helpers") {
        let verdict = run("prove", &lanes(name), "--json --timeout 10m").exits(3).json()["verdict"].clone();
        assert_eq!(
            verdict,
            if ["atomics", "shared"].contains(&name) { "unknown" } else { "partial" },
            "{name}"
        );
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_device_gets_only_what_it_promises() {
    let on_device =
        |name| run("check", &lanes(name), "--oracle gpu --adapter swiftshader --json").exits(0).json();
    for name in ["atomics", "helpers", "quads", "shared", "uniform-waves"] {
        assert_eq!(on_device(name)["oracles"], json!(["gpu"]), "{name}");
    }
    let divergent = on_device("waterfall");
    assert_eq!(divergent["oracles"], json!(["interp"]));
    let with_input = "int main(int a : TEXCOORD0) : SV_Target { return ddx_fine(a); }";
    let alone = run("check", with_input, "--oracle gpu --adapter swiftshader --json").exits(0).json();
    assert_eq!(alone["oracles"], json!(["interp"]));
    assert!(divergent["notes"].to_string().contains("SPV_KHR_maximal_reconvergence"), "{divergent}");
}

#[test]
fn skeletons_with_ballots_find_a_wave_operation_that_leaves_its_loop() {
    let sandbox = Sandbox::new();
    let tally = |options: &str| sandbox.run(&format!("exhaust --ballots --size 2 -j1 --json {options}"));
    let clean = tally("").exits(0).json();
    assert_eq!(clean["verdicts"], json!({ "agree": clean["skeletons"] }));
    assert!(
        tally("--inject wave-op-hoisted").exits(1).json()["verdicts"]["counterexample"].as_u64() > Some(0)
    );
}
