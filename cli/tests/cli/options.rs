//! `-E`, `-T`, `-D`, `-I` and `--flags`, with the in-house compiler and stand-ins.

use serde_json::json;

use crate::sandbox::{DO_WHILE, Sandbox};

const OPTIONS: &str = "-E Shade -D STEP=5 -I common";

/// [`DO_WHILE`] as `Shade`, in a file that needs [`OPTIONS`].
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("common")).unwrap();
    sandbox.write("common/helpers.h", "uint main(uint x) { return x; }");
    let shade = DO_WHILE.replace("main", "Shade").replace("+= 5", "+= main(STEP)");
    let caller = "uint4 Other() : SV_Target { return Shade(0); }";
    sandbox.write("many.hlsl", shade.replace("cbuffer", "#include \"helpers.h\"\ncbuffer") + caller);
    sandbox
}

#[test]
fn every_way_to_state_them_means_the_same() {
    let sandbox = sandbox();
    let expected = sandbox.run("run loop.hlsl --json").exits(0).json();
    sandbox.run("run many.hlsl").exits(2).says("in a folder of `-I`");
    for options in
        [OPTIONS, "--entry Shade --define STEP=5 --include common", "--flags '-EShade /D STEP=5 -Icommon'"]
    {
        assert_eq!(sandbox.run(&format!("run many.hlsl --json {options}")).exits(0).json(), expected);
        sandbox.run(&format!("check many.hlsl {options}")).exits(0);
    }
    let header = "// entry: Shade\n// profile: ps_6_0\n// define: STEP=5\n// include: common\n";
    sandbox.write("alone.hlsl", header.to_owned() + &sandbox.read("many.hlsl"));
    assert_eq!(sandbox.run("run alone.hlsl --json").exits(0).json(), expected);
    assert_ne!(sandbox.run("run alone.hlsl --json -D STEP=6").exits(0).json(), expected);
    sandbox.run("compile alone.hlsl --emit spirv-asm").says("\"Shade\"");
    sandbox.run("run alone.hlsl -T cs_6_0").exits(2).says("numthreads");
}

#[test]
fn a_command_s_own_flags_reach_the_reference_and_give_way_to_the_user_s() {
    let sandbox = sandbox();
    sandbox.script("cc", r#"echo "$@" >>"${0%/*}/log"; exec "$HLSLSMITH" compile --emit spirv "$@""#);
    let check = "check many.hlsl --compile-cmd './cc {in} -o {out} -E Shade -DSTEP=5 -I common'";
    sandbox.run(check).exits(0);
    sandbox.run(&format!("{check} -E Other -D STEP=9 --flags '--passes none'")).exits(0);
    assert!(sandbox.read("log").ends_with(" -E Other -I common --passes none\n"), "{}", sandbox.read("log"));
    sandbox
        .run(&format!("check many.hlsl {OPTIONS} --compile-cmd './cc {{in}} -o {{out}} -E {{entry}}'"))
        .exits(0);
    sandbox
        .run(&format!("check many.hlsl {OPTIONS} --compile-cmd './cc {{in}} -o {{out}}'"))
        .says("no {entry}");
    let fuzz = "fuzz --count 3 --size small --oracle interp --json --compile-cmd './cc {in} -o {out} -E h -T cs_5_0'";
    assert_eq!(sandbox.run(fuzz).exits(0).json()["verdicts"], json!({ "agree": 3 }));
}

#[test]
fn the_version_of_hlsl_chooses_the_dialect() {
    let sandbox = Sandbox::new();
    sandbox
        .write("and.hlsl", "// inputs: 0\nint u; int main() : SV_Target { int a = 0; u && a++; return a; }");
    for (year, result) in [(2018, 1), (2021, 0)] {
        assert_eq!(
            sandbox.run(&format!("run and.hlsl --json --flags '-HV {year}'")).json()["lanes"][0][0],
            result
        );
    }
}

#[test]
fn a_reduction_and_an_export_need_no_options() {
    let (sandbox, fault) = (sandbox(), "--inject do-while-continue");
    sandbox.run(&format!("reduce many.hlsl {OPTIONS} -T ps_5_0 --flags -Zpr {fault} -o small.hlsl")).exits(0);
    let small = sandbox.read("small.hlsl");
    assert!(small.contains("// entry: Shade\n// profile: ps_5_0\n// flags: -Zpr\n"), "{small}");
    assert!(!small.contains("Other") && !small.contains("main"), "{small}");
    sandbox.run(&format!("check small.hlsl {fault}")).exits(1);
    sandbox.run("check small.hlsl").exits(0);
    sandbox.run(&format!("export many.hlsl {OPTIONS}")).exits(0).says("uint4 main(").says("Shade(5)");
}

#[cfg(feature = "smt")]
#[test]
fn the_prover_gets_them_too() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p.hlsl", "int u; int main() : SV_Target { return 1; } int f() : SV_Target { return u + N; }");
    assert_eq!(sandbox.run("prove p.hlsl -E f -D N=3 --json").exits(0).json()["verdict"], "proved");
}

#[test]
fn what_is_out_of_reach_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("mesh.hlsl", format!("// profile: ms_6_5\n{DO_WHILE}"));
    for (line, feature) in [
        ("loop.hlsl -T gs_5_0", "geometry"),
        ("loop.hlsl -T lib_6_x", "libraries"),
        ("loop.hlsl -T ps_4_0_level_9_3", "shader models 1 to 3"),
        ("loop.hlsl --flags '-T fx_5_0'", "effects"),
        ("loop.hlsl --compile-cmd 'true /T ps_3_0 {in} {out}'", "shader models 1 to 3"),
        ("loop.hlsl --flags '-HV 202x'", "versions of HLSL"),
        ("mesh.hlsl", "mesh"),
    ] {
        sandbox.run(&format!("check {line}")).exits(2).says(&format!("unsupported feature: {feature}"));
    }
    sandbox.run("check loop.hlsl -T ps_7_0").exits(2).says("not a profile");
    sandbox.run("check loop.hlsl -D 1x").exits(2).says("NAME=VALUE");
    sandbox.run("check loop.hlsl -E nowhere").exits(2).says("no function `nowhere`");
}
