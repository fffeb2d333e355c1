//! The presets, their libraries, and Wine.

use std::fs;
use std::os::unix::fs::symlink;

use crate::sandbox::is_gone;
use crate::{sandbox, targets};

const FUZZ: &str = "fuzz --seed 1 --count 12 --size small --jobs 1 --oracle interp --no-reduce --json";

/// The library gave the command's very bytes, and the command confirmed all that it got wrong.
fn assert_kept_loaded(target: &str, program: &str) {
    let ran = sandbox().run(&format!("{FUZZ} --target {target}")).says(&format!("keeping {program} loaded"));
    assert!(
        ran.json()["checked"].as_u64() >= Some(10) && !ran.out.contains("a loaded library"),
        "{}",
        ran.out
    );
}

#[test]
fn dxc_fxc_and_slang_are_kept_loaded() {
    assert_kept_loaded("dxc", "dxc");
    assert_kept_loaded("dxc-dxil", "dxc");
    assert_kept_loaded("fxc", "fxc");
    assert_kept_loaded("slang", "slangc");
}

#[test]
fn each_of_microsoft_s_compilers_knows_its_version() {
    let sandbox = sandbox();
    sandbox.write("t.toml", "[target.old]\npreset = 'dxc'\nprogram = 'dxc-1.8'");
    let doctor = sandbox.run("doctor --config t.toml").exits(0);
    doctor
        .says("dxcompiler.dll: 1.9.2602")
        .says("dxcompiler.dll: 1.8.2502")
        .says("d3dcompiler_47.dll: 10.0.26100");
}

#[test]
fn a_user_s_own_library_or_windows_program_is_a_target() {
    let (sandbox, parts) = (sandbox(), targets().join("parts"));
    fs::copy(parts.join("fxc/d3dcompiler_47.dll"), sandbox.path("D3DCompiler_47.dll")).unwrap();
    sandbox.run("check loop.hlsl --target fxc=./D3DCompiler_47.dll").exits(0);

    // The host is a Windows program that takes fxc's flags, after the name of a library.
    fs::copy(parts.join("host/host.exe"), sandbox.path("fxc.exe")).unwrap();
    sandbox.write("t.toml", "[target.fxc]\nprogram = './fxc.exe'\nflags = 'D3DCompiler_47.dll'");
    let mut check = sandbox.command("check loop.hlsl --config t.toml --target fxc");
    check.env("WINEPREFIX", parts.join("host/prefix")).env("TMPDIR", parts.join("host/tmp"));
    sandbox.finish(check.env("WINEDLLOVERRIDES", "services.exe,explorer.exe=;d3dcompiler_47=n")).exits(0);
}

#[test]
fn one_server_lasts_the_run_and_no_longer() {
    let (sandbox, parts) = (sandbox(), targets().join("parts"));
    // A host in another folder has a server of its own, which the other tests do not keep up.
    fs::create_dir_all(sandbox.path("own/tmp")).unwrap();
    let copy = std::process::Command::new("cp")
        .arg(parts.join("host/hlslsmith-host"))
        .arg(sandbox.path("own"))
        .status();
    assert!(copy.unwrap().success());
    for file in ["host/host.exe", "host/prefix", "fxc/d3dcompiler_47.dll"] {
        symlink(parts.join(file), sandbox.path("own").join(file.split_once('/').unwrap().1)).unwrap();
    }
    let note_servers = r#"for process in $(grep -lsF "TMPDIR=$PWD/own/tmp" /proc/[0-9]*/environ | cut -d / -f 3); do
        if grep -qs ^wineserver /proc/$process/comm; then echo $process >>servers; fi
    done; sleep 1; cp "$1" "$2""#;
    sandbox.script("step", note_servers);
    sandbox
        .run("check loop.hlsl loop.hlsl --target fxc=own/d3dcompiler_47.dll --via './step {in} {out}'")
        .exits(0);
    let servers = sandbox.read("servers");
    let [first, second] = servers.lines().collect::<Vec<_>>()[..] else { panic!("{servers}") };
    assert!(first == second && is_gone(first), "{servers}");
}

#[test]
fn a_finding_fails_with_the_command_in_its_report() {
    let sandbox = sandbox();
    sandbox.write("bug.hlsl", "int main() : SV_Target { int a = 0; do break; while (a++); return a; }");
    sandbox.run("prove bug.hlsl --target fxc --out kept").exits(1);
    let report = sandbox.read("kept/findings/fxc-bug/report.md");
    let command = report.split("```sh\n").nth(1).unwrap().lines().next().unwrap();
    let mut shell = sandbox.command_of("sh", "-c");
    sandbox.finish(shell.arg(command).current_dir(sandbox.path("kept/findings/fxc-bug"))).exits(0);
    let read = |name: &str| fs::read(sandbox.path("kept/findings/fxc-bug").join(name)).unwrap();
    assert_eq!(read("shader0.bin"), read("repro.dxbc"));
}

mod conda {
    use super::*;

    #[test]
    fn glslang_and_the_validator_are_kept_loaded() {
        assert_kept_loaded("glslang", "glslangValidator");
        assert_kept_loaded("glslang", "spirv-val");
    }

    #[test]
    fn one_trial_of_the_optimiser_serves_every_list_of_passes() {
        assert_kept_loaded("builtin-spirv --via spirv-opt", "spirv-opt");
    }

    #[test]
    fn a_pointer_that_dxc_has_yet_to_legalise_is_no_fault_of_its_front_end() {
        let sandbox = sandbox();
        let main = "int main() : SV_Target { [unroll] while (a++ < 1); f(a); return a; }";
        sandbox.write("u.hlsl", format!("static int a; void f(inout int b) {{}} {main}"));
        sandbox.run("check u.hlsl --target dxc").exits(1).says("blame: optimiser");
    }

    #[test]
    fn clang_is_judged() {
        let sandbox = sandbox();
        let shader = "// inputs: 3\ncbuffer Inputs : register(b0) { uint4 u; };\n\
            RWStructuredBuffer<uint4> results : register(u0);\n\
            [numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { results[id.x] = max(u.x, id.x); }";
        sandbox.write("c.hlsl", shader);
        sandbox.run("check c.hlsl --target clang").exits(0);
    }
}
