//! Outside compilers: real ones, and stand-ins that misbehave.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, is_gone, known_bug};

const COMPILE: &str = r#""$HLSLSMITH" compile "$1" -o "$2" --emit"#;

fn check_with(sandbox: &Sandbox, body: &str, flags: &str) -> Ran {
    sandbox.script("my cc", body);
    sandbox.run(&format!(r#"check loop.hlsl --json --compile-cmd "'./my cc' {{in}} {{out}}" {flags}"#))
}

#[cfg(feature = "naga")]
#[test]
fn the_linked_naga_is_judged_and_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write("shift.hlsl", "// inputs: -4\nint a; int main() : SV_Target { return a >> 1; }");
    sandbox.run("check loop.hlsl --via naga").exits(0);
    sandbox.run("check shift.hlsl --via naga").exits(1).says("translator: naga");
    sandbox.run("check shift.hlsl --via naga --workarounds naga").exits(0);
}

#[test]
fn each_way_to_misbehave_has_its_verdict() {
    let sandbox = Sandbox::new();
    for (body, verdict, status) in [
        (&*format!("{COMPILE} tpf"), "agree", 0),
        (&format!("{COMPILE} spirv --inject do-while-continue"), "wrong-result", 1),
        ("kill -SEGV $$", "crash", 1),
        ("echo 'cc: x.c:1: f: Assertion `p != 0` failed.' >&2; exit 1", "crash", 1),
        ("echo 'error: not today'; exit 1", "rejected", 3),
        ("exit 0", "invalid-output", 1),
        (r#"echo garbage >"$2""#, "invalid-output", 1),
        (&format!(r#"{COMPILE} spirv; truncate -s 201 "$2""#), "invalid-output", 1),
        (&format!(r#"{COMPILE} tpf; truncate -s 201 "$2""#), "invalid-output", 1),
        (&format!("head -c 2G /dev/zero; {COMPILE} spirv"), "agree", 0),
    ] {
        assert_eq!(
            check_with(&sandbox, body, "--time-limit 1h").exits(status).json()["verdict"],
            verdict,
            "{body}"
        );
    }
    check_with(&sandbox, "exec no-such-compiler", "").exits(2).says("could not start");
}

#[test]
fn a_compiler_that_spins_sleeps_polls_or_floods_hangs() {
    let sandbox = Sandbox::new();
    for body in ["while :; do :; done", "sleep 1000", "while :; do sleep 0.02; done", "yes"] {
        assert_eq!(
            check_with(&sandbox, body, "--time-limit 300ms").exits(1).json()["verdict"],
            "hang",
            "{body}"
        );
    }
}

#[test]
fn a_compiler_that_eats_memory_is_stopped() {
    let ran = check_with(&Sandbox::new(), "(head -c 200M /dev/zero; sleep 1000) | tail", "--memory-limit 50");
    ran.exits(1).says("used more than 50 MB");
}

#[test]
fn no_child_is_left_behind() {
    let sandbox = Sandbox::new();
    check_with(&sandbox, &format!("sleep 1000 & echo $! >pid; {COMPILE} spirv"), "").exits(0);
    assert!(is_gone(sandbox.read("pid").trim()));
}

#[test]
fn glslang_gets_the_verdict_and_blame_of_its_known_bugs() {
    let sandbox = Sandbox::new();
    for (bug, verdict, blame) in [
        ("glslang-inout-conversion", "invalid-output", json!("front end")),
        ("slang-do-false-continue", "agree", json!(null)),
        ("vkd3d-continue-in-iterator-call", "agree", json!(null)),
    ] {
        sandbox.write("bug.hlsl", known_bug(bug));
        let object = sandbox.run("check bug.hlsl --target glslang --json").json();
        assert_eq!((&object["verdict"], &object["blame"]), (&json!(verdict), &blame), "{bug}");
    }
}

#[test]
fn steps_are_chained_and_the_wrong_one_is_blamed() {
    let sandbox = Sandbox::new();
    sandbox.run("check loop.hlsl --via vkd3d --via spirv-opt").exits(0);
    sandbox.run("check loop.hlsl --target builtin-spirv --via vkd3d").exits(2).says("does not read SPIR-V");
    // An optimiser in which one pass is wrong.
    let body = r#"case "$*" in
        *--ccp*) for out; do :; done; exec "$HLSLSMITH" compile loop.hlsl --emit spirv --inject do-while-continue -o "$out";;
        *) exec spirv-opt "$@";;
    esac"#;
    sandbox.script("opt", body);
    let object = sandbox.run("check loop.hlsl --via spirv-opt=./opt --json").exits(1).json();
    assert_eq!(object["blame"], "optimiser: spirv-opt --ccp");
    let object =
        sandbox.run("check loop.hlsl --via spirv-opt --inject do-while-continue --json").exits(1).json();
    assert_eq!(object["blame"], "lower");
}

#[test]
fn a_toml_file_adds_compilers_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "cc",
        r#"case "$*" in *-O0*) fault=none;; *) fault=do-while-continue;; esac
        exec "$HLSLSMITH" compile "$1" -o "$2" --emit tpf --inject $fault"#,
    );
    let config = "\u{feff}[target.mine]\r\nprogram = './cc'\r\nargs = '{in} {out}'\r\nfront-end-args = '{in} {out} -O0'\r\n\
                  [target.strict]\r\npreset = 'glslang'\r\nflags = '--no-such-flag'\r\n";
    sandbox.write("targets.toml", config);
    let object = sandbox.run("check loop.hlsl --config targets.toml --target mine --json").exits(1).json();
    assert_eq!((&object["target"], &object["blame"]), (&json!("mine"), &json!("optimiser")));
    sandbox.run("check loop.hlsl --config targets.toml --target strict").exits(3).says("no-such-flag");
    sandbox.write("targets.toml", "[target.mine]\nporgram = 'cc'\n");
    sandbox.run("check loop.hlsl --config targets.toml").exits(2).says("line 2");
}

#[test]
fn a_validator_that_is_too_old_blames_nobody() {
    let sandbox = Sandbox::new();
    let check = |complaint: &str| {
        sandbox.script("spirv-val", &format!("echo 'error: line 3: {complaint}'; exit 1"));
        sandbox.finish(sandbox.command("check loop.hlsl").env("PATH", sandbox.path("")))
    };
    check("Invalid SPIR-V binary version 1.7 for target environment").exits(0).says("too old");
    check("Block 5 is already a merge block").exits(1).says("invalid-output");
}

#[test]
fn what_glslang_leaves_open_is_no_false_alarm() {
    let sandbox = Sandbox::new();
    for shader in [
        "// inputs: 5 6 7 8\nuint a; uint2 b; uint4 main() : SV_Target { return uint4(a, b, 0); }",
        "// inputs: 5 9\nuint a, b; uint4 main() : SV_Target { return clamp(a, b, 7); }",
    ] {
        sandbox.write("open.hlsl", shader);
        sandbox.run("check open.hlsl --target glslang").exits(3).says("undefined");
        sandbox.run("check open.hlsl --dialect fxc").exits(0);
    }
}

#[test]
fn a_broken_target_hides_no_other_target_s_fault() {
    let sandbox = Sandbox::new();
    sandbox.script("broken", "exit 127");
    sandbox.script("crashes", "kill -SEGV $$");
    let check = "check loop.hlsl --compile-cmd './broken {in} {out}' --compile-cmd './crashes {in} {out}'";
    sandbox.run(check).exits(1).says("could not start");
}
