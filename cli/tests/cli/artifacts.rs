//! libFuzzer's artifacts, and the overnight script that collects them.

use std::fs;

use hlslsmith_campaign::fuzzing::mutate;

use crate::sandbox::{DO_WHILE, Ran, Sandbox};

const FAULT: &str = "--inject do-while-continue";
const HASH: &str = "0123456789012345678901234567890123456789";

/// Leaves in `name` a generated input that shows the planted fault, and keeps it as a finding.
fn write_failing_artifact(sandbox: &Sandbox, name: &str) {
    let failing = (0..300).find(|&seed| {
        let mut bytes = vec![0; 1 << 14];
        let size = mutate(&mut bytes, 0, 1 << 14, seed);
        sandbox.write(name, &bytes[..size]);
        sandbox.run(&format!("repro {name} {FAULT}")).status == 1
    });
    assert!(failing.is_some());
}

#[test]
fn a_failing_artifact_becomes_a_finding() {
    let sandbox = Sandbox::new();
    let name = format!("crash-{HASH}");
    write_failing_artifact(&sandbox, &name);
    sandbox.run(&format!("repro {name}")).exits(0);
    sandbox.run(&format!("repro hlslsmith-out/findings/{name}")).exits(1);
    sandbox
        .run(&format!("reduce {name} {FAULT}"))
        .exits(0)
        .says("continue")
        .says("kept as hlslsmith-out/findings/");
}

#[test]
fn an_artifact_is_read_as_its_own_target_read_it() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("hlsl")).unwrap();
    for name in ["hlsl/crash-1", "clusterfuzz-testcase-minimized-hlsl-1", "renamed"] {
        sandbox.write(name, DO_WHILE);
    }
    for line in ["hlsl/crash-1", "clusterfuzz-testcase-minimized-hlsl-1", "renamed --fuzz-target hlsl"] {
        sandbox.run(&format!("repro {line} {FAULT}")).exits(1).says("hlslsmith-out/findings/crash-1");
    }
    sandbox.run("repro renamed --fuzz-target tpf").exits(0).says("holds no shader");
    sandbox.run("reduce renamed --fuzz-target spirv").exits(2).says("holds no shader");
}

/// Runs the script on stand-ins: fuzz targets that run `body`, and a command with one compiler and a fault in `repro`.
fn night(sandbox: &Sandbox, body: &str) -> Ran {
    for name in ["interp", "naga", "hlsl", "tpf", "spirv", "dxil"] {
        sandbox.script(name, &format!("{body}\necho '#1: cov: 1'"));
    }
    let command = format!(
        r#"case $1 in doctor) echo 'target builtin ok 1';; repro) "$REAL" "$@" {FAULT};; *) "$REAL" "$@";; esac"#
    );
    sandbox.script("command", &command);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/overnight");
    let mut command = sandbox.command_of(script, "0.01 night --count 3 --oracle interp");
    command.env("REAL", crate::sandbox::PROGRAM).env("HLSLSMITH", sandbox.path("command"));
    sandbox.finish(command.env("HLSLSMITH_FUZZERS", sandbox.path("")))
}

#[test]
fn a_night_reports_findings_and_what_it_could_not_explain() {
    let sandbox = Sandbox::new();
    night(&sandbox, "").exits(0).says("3 cases");
    night(&sandbox, "exit 1").exits(2).says("tpf failed");

    night(&sandbox, "touch night/cargo-fuzz/artifacts/tpf/timeout-7").exits(2);
    assert!(sandbox.read("night/report.html").contains("timeout-7"));

    let crash = "case $0 in */hlsl) cp loop.hlsl night/cargo-fuzz/artifacts/hlsl/crash-8; esac";
    night(&sandbox, crash).exits(1).says("1 distinct finding");
    sandbox.run("repro night/cargo-fuzz/findings/crash-8").exits(1);
    assert!(!sandbox.path("night/tmp").exists());
}

#[test]
fn the_folder_for_oss_fuzz_has_the_licence_notice() {
    let sandbox = Sandbox::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/oss-fuzz-project");
    sandbox
        .finish(&mut sandbox.command_of(script, "project https://example.com/r.git a@example.com"))
        .exits(0);
    let dockerfile = sandbox.read("project/Dockerfile");
    assert!(dockerfile.contains("http://www.apache.org/licenses/LICENSE-2.0"), "{dockerfile}");
    assert!(dockerfile.contains("git clone --depth 1 https://example.com/r.git"), "{dockerfile}");
}
