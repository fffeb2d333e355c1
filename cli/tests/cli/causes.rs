//! `triage`, marks, second opinions, builds side by side, and `fuzz --from`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FAULTS: &str = "--inject do-while-continue,skipped-iterator";
const ALONE: &str = "--no-second-opinion --json";

const IN_DO: &str = "uint main(float4 p : SV_Position) : SV_Target
{ uint n = 0; do { if (++n == 1) continue; } while (false); return n; }";
const IN_FOR: &str = "uint main() : SV_Target
{ uint n = 0, i; for (i = 0; n < 3; i++) { n++; continue; } return i; }";
const SWITCHES: &str = "uint main(float4 p : SV_Position) : SV_Target
{ switch ((int)p.x) { case 1: return 2; default: return 3; } }";

/// `loop.hlsl` and `do.hlsl` show one fault, and `for.hlsl` another.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in [("do.hlsl", IN_DO), ("for.hlsl", IN_FOR), ("switch.hlsl", SWITCHES)] {
        sandbox.write(name, text);
    }
    sandbox
}

fn findings(summary: &Value) -> &[Value] {
    summary["findings"].as_array().unwrap()
}

fn column(summary: &Value, key: &str) -> BTreeSet<String> {
    findings(summary).iter().map(|finding| finding[key].to_string()).collect()
}

/// A script that is the in-house compiler with these faults, whatever a preset's arguments are.
fn compiler(sandbox: &Sandbox, name: &str, version: &str, faults: &str) {
    let body = format!(
        r#"for word; do case $last in -o|/Fo) out=$word;; esac; case $word in *.hlsl) in=$word;; esac; last=$word; done
        [ "$in" ] || exec echo {version}
        exec "$HLSLSMITH" compile "$in" -o "$out" --emit tpf --passes none --inject {faults}"#
    );
    sandbox.script(name, &body);
}

#[test]
fn triage_gives_one_finding_for_each_cause_in_any_order() {
    let sandbox = sandbox();
    let run = |files: &str, out: &str| {
        sandbox.run(&format!("triage {files} {FAULTS} {ALONE} --out {out}")).exits(1)
    };
    let first =
        run("loop.hlsl switch.hlsl for.hlsl do.hlsl -j1", "a").says("switch.hlsl: builtin: agree").json();
    assert_eq!(
        column(&first, "files"),
        [r#"["do.hlsl","loop.hlsl"]"#.into(), r#"["for.hlsl"]"#.into()].into()
    );
    assert_eq!(column(&first, "title").len(), 2);
    for file in ["loop.hlsl", "for.hlsl", "do.hlsl"] {
        run(file, "b");
    }
    // What is there already is not counted again.
    let second = run("do.hlsl for.hlsl", "b").json();
    for key in ["files", "title", "hits"] {
        assert_eq!(column(&first, key), column(&second, key));
    }
    let report = sandbox.read("a/findings/builtin-for/report.md");
    assert!(report.contains("```diff\n") && report.contains("continue-as-break"), "{report}");
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_go_on() {
    let sandbox = sandbox();
    sandbox.write("bad.hlsl", "int main(");
    let summary =
        sandbox.run(&format!("triage bad.hlsl do.hlsl {FAULTS} {ALONE}")).exits(1).says("bad.hlsl:1").json();
    assert_eq!(findings(&summary).len(), 1);
    sandbox.run("triage missing.hlsl do.hlsl --out sound").exits(2).says("missing.hlsl");
    sandbox.run("triage do.hlsl --out sound").exits(0);
}

#[test]
fn marks_hold_through_regrouping_and_can_be_taken_back() {
    let sandbox = sandbox();
    sandbox.run(&format!("triage do.hlsl for.hlsl {FAULTS} {ALONE} --out a")).exits(1);
    sandbox.write("a/findings/builtin-do/notes.txt", "mine");
    let regroup = |out: &str| sandbox.run(&format!("triage a {ALONE} --out {out}"));
    // As Notepad saves it.
    let marks =
        "\u{feff}builtin-for same-as a/findings/builtin-do\r\nbuiltin-do reported https://example.org/1\r\n";
    sandbox.write("a/marks.txt", marks.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    for out in ["a", "b", "b"] {
        let summary = regroup(out).exits(1).json();
        let [finding] = findings(&summary) else { panic!("{summary}") };
        assert_eq!((&finding["reported"], &finding["hits"]), (&json!("https://example.org/1"), &json!(2)));
        assert_eq!(sandbox.read(format!("{}/notes.txt", finding["dir"].as_str().unwrap())), "mine");
    }
    sandbox.run("report b").exits(0).says("1 distinct finding");
    assert!(sandbox.read("report.html").contains("example.org"));

    sandbox.write(
        "a/marks.txt",
        "builtin-for not-a-bug\nbuiltin-do not-a-bug our table\nbuiltin-gone not-a-bug\n",
    );
    let summary = regroup("a").exits(0).says("marks.txt:3").json();
    assert_eq!(column(&summary, "not_a_bug"), [r#""""#.into(), r#""our table""#.into()].into());
    sandbox.write("a/marks.txt", "\nbuiltin-do fixed\n");
    regroup("a").exits(2).says("marks.txt:2");
    assert_eq!(fs::read_dir(sandbox.path("a/findings")).unwrap().count(), 2);
}

#[test]
fn a_finding_is_doubtful_if_the_other_compilers_side_with_the_target() {
    let mut sandbox = sandbox();
    fs::create_dir(sandbox.path("bin")).unwrap();
    for name in ["dxc", "slangc", "clang-dxc", "glslangValidator", "vkd3d-compiler"] {
        sandbox.script(&format!("bin/{name}"), "exit 1");
    }
    compiler(&sandbox, "bin/fxc", "10.0", "do-while-continue");
    sandbox.programs = Some(sandbox.path("bin"));
    let triage = format!("triage do.hlsl for.hlsl {FAULTS}");
    let summary = sandbox.run(&format!("{triage} --json")).exits(1).json();
    for finding in findings(&summary) {
        let is_shared = finding["files"][0] == "do.hlsl";
        let (ours, theirs) =
            if is_shared { (json!([]), json!(["fxc"])) } else { (json!(["fxc"]), json!([])) };
        assert_eq!(
            [&finding["seconded_by"], &finding["contradicted_by"], &finding["doubtful"]],
            [&ours, &theirs, &json!(is_shared)]
        );
    }
    sandbox.run(&triage).exits(1).says("\n1 finding\n").says("\n1 doubtful");
}

#[test]
fn two_builds_give_a_table_of_what_is_new_fixed_and_common() {
    let sandbox = sandbox();
    sandbox.write("first.hlsl", "int main() : SV_Target { int a = 3; return a--; }");
    compiler(&sandbox, "old", "1.9", "do-while-continue,skipped-iterator");
    compiler(&sandbox, "new", "1.10", "do-while-continue,postfix-gives-new");
    compiler(&sandbox, "sound", "2.0", "none");
    let triage =
        "triage do.hlsl for.hlsl first.hlsl --target b:fxc=./new --target a:fxc=./old --no-second-opinion";
    let summary = sandbox.run(&format!("{triage} --json")).exits(1).json();
    let changes: BTreeSet<_> =
        findings(&summary).iter().map(|it| format!("{} {}", it["files"][0], it["change"])).collect();
    assert_eq!(
        changes,
        [r#""do.hlsl" "common""#, r#""for.hlsl" "fixed""#, r#""first.hlsl" "new""#].map(Into::into).into()
    );
    sandbox.run("triage hlslsmith-out").exits(1).says("1 new, 1 fixed, 1 common");

    sandbox.run("repro hlslsmith-out --target fxc=./sound").exits(0).says("0 new, 3 fixed, 0 common");
    sandbox.run("repro hlslsmith-out --target fxc=./new").exits(1).says("0 new, 1 fixed, 2 common");
    sandbox.run("repro hlslsmith-out --target fxc=./new --only-new").exits(0);
    sandbox
        .run("repro hlslsmith-out --target fxc=./old --only-new")
        .exits(1)
        .says("1 new, 1 fixed, 1 common");
    sandbox.run("repro hlslsmith-out --compile-cmd 'false {in} {out}'").exits(3);
}

#[test]
fn a_campaign_on_a_users_shader_finds_what_the_shader_itself_does_not_show() {
    let sandbox = sandbox();
    sandbox.write(
        "sum.hlsli",
        "uint sum(uint n) { uint s = 0; for (uint i = 0; i < (n & 3); i++) s += i + 1; return s; }",
    );
    sandbox.write("own.hlsl", "#include \"sum.hlsli\"\nuint n;\nuint PS(float4 p : SV_Position) : SV_Target { return sum(n + p.x); }");
    let options = "-E PS --inject do-while-tests-first --oracle interp";
    sandbox.run(&format!("check own.hlsl {options}")).exits(0);
    let fuzz = format!("fuzz --seed 1 --count 20 {ALONE} --from own.hlsl");
    let summary = sandbox.run(&format!("{fuzz} {options}")).exits(1).json();
    let [finding] = findings(&summary) else { panic!("{summary}") };
    sandbox.run(&format!("repro {}", finding["dir"].as_str().unwrap())).exits(1);
    assert_eq!(
        sandbox.run(&format!("{fuzz} -E PS --oracle interp --out sound")).exits(0).json()["checked"],
        20
    );
    sandbox.run("fuzz --count 1 --from missing.hlsl").exits(2).says("missing.hlsl");
}

#[test]
fn an_exported_test_fails_on_the_faulty_compiler_and_passes_on_a_sound_one() {
    let sandbox = sandbox();
    sandbox.run(&format!("triage loop.hlsl {FAULTS} {ALONE}")).exits(1);
    for (format, file) in [("vkd3d", "a.shader_test"), ("offload", "a.test")] {
        sandbox
            .run(&format!("export hlslsmith-out/findings/builtin-loop --format {format} -o {file}"))
            .exits(0);
        sandbox.run(&format!("shader-test {file} {FAULTS}")).exits(1);
        assert_eq!(sandbox.run(&format!("shader-test {file} --json")).exits(0).json()["skipped"], 0);
    }
    sandbox.run("export loop.hlsl --format amber").exits(0).says("#!amber");
}

#[test]
fn the_manual_lists_the_bugs_that_ship() {
    let listed = Sandbox::new().run("bugs --markdown").exits(0).out;
    assert!(
        listed == include_str!("../../../docs/bugs.md"),
        "run `hlslsmith bugs --markdown > docs/bugs.md`"
    );
}

#[test]
fn listed_bugs_replay_on_another_build() {
    let sandbox = sandbox();
    compiler(&sandbox, "sound", "11.0", "none");
    compiler(&sandbox, "faulty", "11.0", "do-while-tests-first");
    let replay =
        |build: &str| sandbox.run(&format!("bugs --replay fxc-break-runs --target fxc=./{build} --json"));
    assert_eq!(replay("sound").exits(0).json()["outcome"], "fixed");
    assert_eq!(replay("faulty").exits(1).json()["outcome"], "fails");
}
