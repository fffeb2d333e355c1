//! A compiler's library that is kept loaded, and that lies or crashes.

use std::process::Command;

use crate::sandbox::{Ran, Sandbox};

/// The stand-in binds resources as the in-house compiler does, and not as DXC. Short numbers would add a flag.
const FUZZ: &str =
    "fuzz --disable interfaces,short-numbers --seed 1 --count 40 --jobs 1 --oracle interp --no-steer --json";

/// It holds a `dxc` that notes each of its runs, with its library beside it.
fn with_dxc(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/libdxcompiler.c");
    let mut build = Command::new("cc");
    build
        .args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", source, "-o"])
        .arg(sandbox.path("libdxcompiler.so"));
    assert!(build.status().unwrap().success());
    let body = r#"while [ $# -gt 2 ]; do shift; done; [ $# = 2 ] || exit; echo >>runs
        exec "$HLSLSMITH" compile "$2" -o "$1" --emit spirv"#;
    sandbox.script("dxc", &format!("{body} {flags}"));
    sandbox
}

fn fuzz(sandbox: &Sandbox, later: &str) -> Ran {
    sandbox.finish(sandbox.command(&format!("{FUZZ} --target dxc=./dxc")).env("LATER", later))
}

fn runs(sandbox: &Sandbox) -> usize {
    sandbox.read("runs").lines().count()
}

#[test]
fn a_library_takes_over_once_it_has_given_the_program_s_bytes() {
    let sandbox = with_dxc("");
    assert_eq!(fuzz(&sandbox, "none").exits(0).says("keeping dxc loaded").json()["checked"], 40);
    // Twice for each level of optimisation that comes up.
    assert_eq!(runs(&sandbox), 4);
}

#[test]
fn a_library_that_gives_other_bytes_is_not_used() {
    let sandbox = with_dxc("--values variables --passes none");
    fuzz(&sandbox, "none").exits(0).says("starts anew for each case");
    assert_eq!(runs(&sandbox), 40);
}

#[test]
fn what_only_the_library_does_wrong_is_noted_and_is_no_finding() {
    // The planted fault gives a wrong value in one shader and an endless loop in the next.
    for (later, verdict) in [("do-while-continue", ""), ("abort", "crash")] {
        let ran = fuzz(&with_dxc(""), later).exits(0).says(&format!("a loaded library gave {verdict}"));
        assert_eq!(ran.json()["verdicts"]["agree"], 40);
    }
}

#[test]
fn a_lie_that_looks_like_a_real_bug_is_dropped_from_the_queue() {
    let sandbox = Sandbox::new();
    let real = sandbox.run(&format!("{FUZZ} --inject do-while-continue --no-reduce")).exits(1).json();
    let dir = real["findings"][0]["dir"].as_str().unwrap();
    let mut finding: serde_json::Value =
        serde_json::from_str(&sandbox.read(format!("{dir}/finding.json"))).unwrap();
    finding["unconfirmed"] = true.into();
    std::fs::create_dir(sandbox.path("hlslsmith-out/queue/lie")).unwrap();
    sandbox.write("hlslsmith-out/queue/lie/finding.json", finding.to_string());
    sandbox.write("hlslsmith-out/queue/lie/shader.hlsl", "int main() : SV_Target { return 1; }");
    let ran = sandbox.run("fuzz --count 0 --oracle interp --json").exits(1).says("the command does not");
    let findings = ran.json()["findings"].clone();
    assert_eq!((&findings[0]["hits"], findings.get(1)), (&real["findings"][0]["hits"], None));
}

#[test]
fn a_library_is_a_target_without_its_program() {
    let sandbox = with_dxc("");
    sandbox.run("check loop.hlsl --target dxc=./libdxcompiler.so").exits(0);
    sandbox.write("t.toml", "[target.dxc]\nprogram = './libdxcompiler.so'");
    sandbox.run("doctor --config t.toml").says("libdxcompiler.so: 1.42");
    sandbox.write("libdxcompiler.so", "no library");
    sandbox.run("check loop.hlsl --target dxc=./libdxcompiler.so").exits(2).says("cannot load");
}
