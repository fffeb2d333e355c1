//! `fuzz` and `repro`: findings, resuming, shards, steering and interruptions.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::sandbox::{Running, Sandbox, wait_until};

const FUZZ: &str = "fuzz --seed 1 --oracle interp --json";
const FAULT: &str = "--inject do-while-continue";

fn dirs(summary: &Value) -> Vec<&str> {
    summary["findings"].as_array().unwrap().iter().map(|finding| finding["dir"].as_str().unwrap()).collect()
}

#[test]
fn the_correct_compiler_gives_no_finding() {
    let summary = Sandbox::new().run(&format!("{FUZZ} --count 300")).exits(0).json();
    assert_eq!(summary["generated"], 300);
    assert!(summary["checked"].as_u64() >= Some(294), "{summary}");
}

#[test]
fn the_summary_gives_the_share_of_words_that_were_compared() {
    let (sandbox, fuzz) =
        (Sandbox::new(), "fuzz --seed 1 --count 1 --oracle interp --compile-cmd './cc {in} {out}'");
    sandbox.script("cc", r#"cp "$1" case.hlsl; exec "$HLSLSMITH" compile "$1" -o "$2" --emit tpf"#);
    let summary = sandbox.run(&format!("{fuzz} --json")).exits(0).json();
    let single = sandbox.run("check case.hlsl --json").exits(0).json();
    assert_eq!(
        (&summary["words_compared"], &summary["words_skipped"]),
        (&single["compared"], &single["skipped"])
    );
    sandbox.run(&format!("{fuzz} --out text")).says("% of the");
}

#[test]
fn a_planted_fault_becomes_one_small_finding_that_replays() {
    let sandbox = Sandbox::new();
    let summary = sandbox.run(&format!("{FUZZ} --count 200 --jobs 1 {FAULT}")).exits(1).json();
    // The fault gives endless loops and wrong values, which are one bug.
    let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert!(finding["hits"].as_u64() > Some(1), "{summary}");
    let dir = finding["dir"].as_str().unwrap();
    assert!(sandbox.read(format!("{dir}/shader.hlsl")).lines().count() <= 15);
    assert!(sandbox.read(format!("{dir}/original.hlsl")).lines().count() > 30);

    sandbox.run(&format!("repro {dir}")).exits(1).says("still fails");
    sandbox.run(&format!("repro {dir} --target builtin")).exits(1);
    sandbox.run(&format!("repro {dir} --inject none")).exits(0);
    sandbox.run(&format!("repro {dir} --target glslang=./nowhere --bisect")).exits(125);
    sandbox.run(&format!("repro {dir} --compile-cmd 'false {{in}} {{out}}' --bisect")).exits(125);

    let again =
        sandbox.run(&format!("{FUZZ} --count 60 {FAULT} --known hlslsmith-out --out next")).exits(0).json();
    assert!(dirs(&again).is_empty() && again["known_hits"].as_u64() > Some(0), "{again}");
}

#[test]
fn shards_and_resumed_runs_cover_each_case_once() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", r#"cksum <"$1" >>seen; exit 1"#);
    let seen_by = |runs: &[&str]| {
        sandbox.write("seen", "");
        for flags in runs {
            sandbox.run(&format!("{FUZZ} --no-steer --compile-cmd './cc {{in}} {{out}}' {flags}")).exits(3);
        }
        let mut seen: Vec<String> = sandbox.read("seen").lines().map(str::to_owned).collect();
        seen.sort();
        seen
    };
    let whole = seen_by(&["--count 10 --out a --jobs 1"]);
    assert_eq!(whole.len(), 10);
    assert_eq!(seen_by(&["--count 4 --out b --jobs 3", "--count 10 --out b", "--count 10 --out b"]), whole);
    let quarters = [1, 2, 3, 4].map(|shard| format!("--count 10 --out c{shard} --shard {shard}/4"));
    assert_eq!(seen_by(&quarters.each_ref().map(String::as_str)), whole);
    assert_eq!(seen_by(&["--count 10 --out e --shard 0/2", "--count 10 --out f --shard 1/2"]), whole);
}

#[test]
fn a_frequent_crash_is_one_finding_and_is_steered_around() {
    let sandbox = Sandbox::new();
    let body = r#"if grep -q switch "$1"; then echo "$1:$$: internal error: no switch"; else echo error: no; fi; exit 1"#;
    sandbox.script("cc", body);
    let fuzz = format!("{FUZZ} --count 150 --jobs 1 --reduce-share 99 --compile-cmd './cc {{in}} {{out}}'");
    let steered = sandbox.run(&fuzz).exits(1).says("skipping most cases with switch").json();
    let plain = sandbox.run(&format!("{fuzz} --no-steer --no-reduce --out plain")).exits(1).json();
    assert_eq!((dirs(&steered).len(), dirs(&plain).len(), &plain["skipped"]), (1, 1, &Value::from(0)));
    assert!(steered["findings"][0]["hits"].as_u64() < plain["findings"][0]["hits"].as_u64());
    assert_eq!(plain["unjudged"][0]["message"], "error: no");
}

#[test]
fn a_rejection_is_reduced_on_request() {
    let sandbox = Sandbox::new();
    let fuzz =
        format!("{FUZZ} --count 3 --size small --compile-cmd 'false {{in}} {{out}}' --reduce-rejections");
    let summary = sandbox.run(&fuzz).exits(3).json();
    assert_eq!((dirs(&summary).len(), &summary["findings"][0]["verdict"]), (1, &Value::from("rejected")));
}

#[test]
fn a_target_has_its_own_size_unless_one_is_given() {
    let given = |config: &str, flag: &str| {
        let sandbox = Sandbox::new();
        sandbox.script("cc", r#"cp "$1" given; exit 1"#);
        sandbox.write("t.toml", format!("[target.cc]\nprogram = './cc'\nargs = '{{in}} {{out}}'\n{config}"));
        sandbox.run(&format!("{FUZZ} --count 1 --config t.toml --target cc {flag}")).exits(3);
        sandbox.read("given")
    };
    let large = given("size = 'large'", "");
    assert_eq!(large, given("", "--size large"));
    assert_eq!(given("size = 'large'", "--size medium"), given("", ""));
    assert!(large.len() > given("", "").len());
}

#[test]
fn a_failure_outlives_a_kill_during_its_reduction() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "if [ -e called ] && [ ! -e resumed ]; then touch reducing; exec sleep 1000; fi; touch called; kill -ABRT $$");
    let fuzz = format!("{FUZZ} --count 2 --jobs 1 --size small --compile-cmd './cc {{in}} {{out}}'");
    let running = Running(sandbox.command(&fuzz).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| sandbox.path("reducing").exists());
    sandbox.run(&fuzz).exits(2).says("another campaign is running");
    drop(running);

    sandbox.write("resumed", "");
    sandbox.run("repro hlslsmith-out/findings/cc-1-0").exits(1);
    let summary = sandbox.run(&fuzz).exits(1).json();
    assert_eq!(fs::read_dir(sandbox.path("hlslsmith-out/.staging")).unwrap().count(), 0);
    assert_eq!(
        (dirs(&summary), &summary["findings"][0]["reduced"]),
        (vec!["hlslsmith-out/findings/cc-1-0"], &Value::from(true))
    );
}

#[test]
fn an_interrupt_ends_a_stuck_compiler_and_gives_a_summary() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "touch started; sleep 1000");
    let mut command = sandbox.command(&format!("{FUZZ} --time-limit 1h --compile-cmd './cc {{in}} {{out}}'"));
    let summary = fs::File::create(sandbox.path("summary")).unwrap();
    let mut running = Running(command.stdout(summary).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| sandbox.path("started").exists());
    running.interrupt();
    assert_eq!(running.0.wait().unwrap().code(), Some(3));
    assert!(sandbox.read("summary").contains(r#""findings":[]"#));
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_finding_replays_with_its_limits_from_any_folder_and_by_any_of_its_files() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.sh", "sleep 20; exit 1");
    sandbox.write("also.sh", "sleep 20; exit 1");
    let targets = "--compile-cmd 'sh slow.sh {in} {out}' --compile-cmd 'sh also.sh {in} {out}'";
    let fuzz = format!("{FUZZ} --count 1 --no-reduce --time-limit 300ms {targets}");
    let summary = sandbox.run(&fuzz).exits(1).json();
    let [dir, _] = dirs(&summary)[..] else { panic!("{summary}") };
    for file in [".", "shader.hlsl", "report.md"] {
        sandbox.finish(sandbox.command(&format!("repro {file}")).current_dir(sandbox.path(dir))).exits(1);
    }
    sandbox.run(&format!("{fuzz} --known hlslsmith-out --out next")).exits(0);
}

#[test]
fn a_target_that_is_never_judged_does_not_pass() {
    Sandbox::new()
        .run(&format!("{FUZZ} --count 3 --target builtin --compile-cmd 'false {{in}} {{out}}'"))
        .exits(3);
}

#[test]
fn a_rebuilt_compiler_and_unsteered_cases_are_tested_afresh() {
    let sandbox = Sandbox::new();
    let fuzz = format!("{FUZZ} --count 2 --no-reduce --compile-cmd './cc {{in}} {{out}}'");
    sandbox.script("cc", "exit 1");
    assert_eq!(sandbox.run(&fuzz).exits(3).json()["generated"], 2);
    assert_eq!(sandbox.run(&fuzz).exits(3).json()["generated"], 0);
    assert_eq!(sandbox.run(&format!("{fuzz} --no-steer")).exits(3).json()["generated"], 2);
    sandbox.script("cc", "kill -ABRT $$");
    sandbox.run(&fuzz).exits(1);
}

#[test]
fn a_compiler_that_goes_missing_leaves_its_finding_to_be_reduced_later() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "echo >>calls; [ -e back ] || [ $(wc -l <calls) -lt 3 ] || exit 127; kill -ABRT $$");
    let fuzz = format!("{FUZZ} --count 1 --compile-cmd './cc {{in}} {{out}}'");
    sandbox.run(&fuzz).exits(2).says("could not start");
    let stored: Value =
        serde_json::from_str(&sandbox.read("hlslsmith-out/findings/cc-1-0/finding.json")).unwrap();
    assert_eq!((&stored["reduced"], &stored["flaky"]), (&false.into(), &false.into()));
    sandbox.write("back", "");
    assert_eq!(sandbox.run(&fuzz).exits(1).json()["findings"][0]["reduced"], true);
}

#[test]
fn a_finding_that_is_taken_away_does_not_end_the_campaign() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "rm -rf hlslsmith-out/findings/*; kill -ABRT $$");
    let fuzz = format!("{FUZZ} --count 3 --jobs 1 --no-reduce --compile-cmd './cc {{in}} {{out}}'");
    assert_eq!(sandbox.run(&fuzz).exits(1).json()["findings"][0]["hits"], 3);
    sandbox.run("repro hlslsmith-out/findings/cc-1-0").exits(1);
}

#[cfg(feature = "smt")]
#[test]
fn another_build_is_judged_in_the_recorded_dialect() {
    let sandbox = Sandbox::new();
    sandbox.write("d.hlsl", "uint4 main(float4 p : SV_Position) : SV_Target { uint n = 0; bool b = p.x < 0 && n++ > 0; return n; }");
    sandbox.run("prove d.hlsl --target glslang --dialect dxc2021 --out kept").exits(1);
    sandbox.run("repro kept/findings/glslang-d --target glslang=glslangValidator").exits(1);
}

#[test]
fn a_shader_with_another_suffix_is_no_artifact() {
    let sandbox = Sandbox::new();
    sandbox.write("s.fx", "float4 main() : SV_Target { return missing; }");
    sandbox.run("repro s.fx").exits(2).says("missing");
}
