//! What goes wrong around a run: hangs, kills, interrupts, flaky compilers, full disks and damaged files.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::{Running, Sandbox, is_gone, wait_until};

const FUZZ: &str = "fuzz --seed 1 --oracle interp --no-steer --json";
const CC: &str = "--compile-cmd './cc {in} {out}'";
const COMPILE: &str = r#"exec "$HLSLSMITH" compile "$1" -o "$2" --emit tpf"#;

fn hits(summary: &Value) -> u64 {
    summary["findings"].as_array().unwrap().iter().map(|finding| finding["hits"].as_u64().unwrap()).sum()
}

#[test]
fn each_failure_is_one_hit_however_often_the_run_is_killed() {
    let sandbox = Sandbox::new();
    // The run is killed in the middle of every 150th compilation, be it of a case or for a reduction.
    let faults = "--inject do-while-continue,lost-copy-out";
    sandbox.script("cc", &format!("echo >>calls; [ $(($(wc -l <calls) % 150)) != 0 ] || [ -e spare ] || kill -KILL $PPID\n{COMPILE} {faults}"));
    let line = format!("{FUZZ} --count 120 --jobs 2 {CC}");
    let kills =
        (0..6).take_while(|_| sandbox.command(&line).output().unwrap().status.code().is_none()).count();
    assert!(kills > 1);
    sandbox.write("spare", "");
    let summary = sandbox.run(&line).exits(1).json();

    let totals =
        &serde_json::from_str::<Value>(&sandbox.read("hlslsmith-out/campaign.json")).unwrap()["totals"];
    let agreed = totals["verdicts"]["agree"].as_u64().unwrap();
    assert_eq!(
        (&totals["checked"], hits(&summary), &summary["waiting"]),
        (&120.into(), 120 - agreed, &0.into())
    );
}

#[test]
fn a_hang_is_reduced_against_a_short_limit_and_reported_with_the_real_one() {
    let sandbox = Sandbox::new();
    // A shader that has lost its `for` is only slow.
    sandbox.script(
        "cc",
        &format!(
            r#"if grep -q '\[loop' "$1"; then grep -q 'for (' "$1" && sleep 1000; sleep 1; fi; {COMPILE}"#
        ),
    );
    let looped = "[loop] for (int i = 0; i < 2; i++) n++;\n[loop] while (n < 3) n++;";
    sandbox.write("h.hlsl", format!("int main() : SV_Target {{ int n = 0; {looped} return n; }}"));
    sandbox.run(&format!("reduce h.hlsl {CC} --time-limit 2s -o small.hlsl")).exits(0);
    sandbox.run(&format!("check small.hlsl {CC} --time-limit 2s")).exits(1).says("the time limit of 2s");
}

#[test]
fn a_candidate_that_hangs_does_not_hold_up_the_reduction_of_a_crash() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", r#"grep -q 7 "$1" || sleep 100000; kill -SEGV $$"#);
    sandbox.write("c.hlsl", "int main() : SV_Target { int a = 1; return a + 7; }");
    sandbox.run(&format!("reduce c.hlsl {CC} --time-limit 24h")).exits(0).says("7");
}

#[test]
fn a_slow_case_waits_for_the_others_and_then_runs_to_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", &format!(r#"[ -e first ] || cp "$1" first; cmp -s first "$1" && {{ echo slow >>log; sleep 1000; }}; echo other >>log; {COMPILE}"#));
    let summary =
        sandbox.run(&format!("{FUZZ} --count 3 --jobs 1 --no-reduce --time-limit 3s {CC}")).exits(1).json();
    assert_eq!(sandbox.read("log"), "slow\nother\nother\nslow\n");
    assert_eq!((&summary["verdicts"]["hang"], &summary["checked"]), (&1.into(), &3.into()));
    assert!(sandbox.read("hlslsmith-out/findings/cc-1-0/report.md").contains("the time limit of 3s"));
}

#[test]
fn the_time_ends_a_run_whose_compiler_is_stuck_and_the_case_is_named() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "sleep 100000");
    let summary = sandbox.run(&format!("{FUZZ} --time 5s --jobs 1 --time-limit 24h {CC}")).exits(3).json();
    assert_eq!(summary["slow"][0], 0);
}

#[test]
fn a_slow_target_hides_no_other_target_s_fault() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "sleep 100000");
    sandbox.script("crashes", "kill -SEGV $$");
    let line = format!("{FUZZ} --count 1 --time 1h --no-reduce --time-limit 24h {CC}");
    let summary = sandbox.run(&format!("{line} --compile-cmd './crashes {{in}} {{out}}'")).exits(1).json();
    assert_eq!((hits(&summary), &summary["slow"][0]), (1, &0.into()));
    // What may be a hang is no clean run, even though the case was judged.
    sandbox.run(&format!("{line} --target builtin --out other")).exits(3);
    assert!(sandbox.read("other/unjudged/slow-1-0-1.hlsl").contains("main"));
}

#[test]
fn a_front_end_that_is_only_slow_is_not_blamed() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", &format!(r#"[ "$3" = -O0 ] || kill -SEGV $$; sleep 3; {COMPILE}"#));
    sandbox.write(
        "t.toml",
        "[target.cc]\nprogram = './cc'\nargs = '{in} {out}'\nfront-end-args = '{in} {out} -O0'",
    );
    let summary =
        sandbox.run(&format!("{FUZZ} --count 1 --no-reduce --config t.toml --target cc")).exits(1).json();
    assert_eq!(summary["findings"][0]["blame"], "optimiser");
}

#[test]
fn a_killed_campaign_leaves_no_compiler_running() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", "sleep 100000 & echo $! >new; mv new pid; wait");
    let running =
        Running(sandbox.command(&format!("{FUZZ} --jobs 1 {CC}")).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| sandbox.path("pid").exists());
    drop(running);
    assert!(is_gone(sandbox.read("pid").trim()));
}

#[test]
fn a_second_interrupt_ends_what_the_first_cannot() {
    let sandbox = Sandbox::new();
    assert!(Command::new("mkfifo").arg(sandbox.path("pipe.hlsl")).status().unwrap().success());
    let mut running = Running(sandbox.command("check pipe.hlsl").stderr(Stdio::null()).spawn().unwrap());
    // This returns once the program is reading, which it then does for ever.
    let _writer = fs::File::create(sandbox.path("pipe.hlsl")).unwrap();
    while running.0.try_wait().unwrap().is_none() {
        running.interrupt();
    }
    assert_eq!(running.0.wait().unwrap().code(), Some(2));
}

#[test]
fn a_flaky_finding_says_so_and_is_tried_until_it_fails() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "cc",
        &format!("echo >>calls; [ $(($(wc -l <calls) % 7)) != 1 ] || kill -SEGV $$; {COMPILE}"),
    );
    sandbox.run(&format!("{FUZZ} --count 1 {CC}")).exits(1);
    assert!(sandbox.read("hlslsmith-out/findings/cc-1-0/report.md").contains("flaky"));
    sandbox.write("calls", "\n");
    sandbox.run("repro hlslsmith-out/findings/cc-1-0").exits(1).says("failed in 1 of 7 tries");
}

#[test]
fn a_compiler_without_room_to_write_is_not_at_fault() {
    let sandbox = Sandbox::new();
    sandbox.script("cc", r#"echo text | cat >/dev/full || kill -ABRT $$"#);
    sandbox
        .finish(sandbox.command(&format!("check loop.hlsl {CC}")).env("LC_ALL", "C"))
        .exits(2)
        .says("is full");
}

#[test]
fn a_quoted_line_of_the_shader_is_no_full_disk() {
    let sandbox = Sandbox::new();
    sandbox.write("full.hlsl", "int main() : SV_Target { return 1; } // No space left on device");
    sandbox.script("cc", r#"echo 'error: refused'; grep -sh space "$@"; exit 1"#);
    sandbox.run(&format!("check full.hlsl {CC}")).says("rejected").says("error: refused");
}

#[test]
fn a_damaged_file_and_an_empty_list_of_known_bugs_are_named() {
    let sandbox = Sandbox::new();
    let line = format!("{FUZZ} --count 60 --no-reduce --inject do-while-continue");
    fs::create_dir(sandbox.path("none")).unwrap();
    let summary = sandbox.run(&format!("{line} --known none")).exits(1).says("none holds no findings").json();
    let dir = summary["findings"][0]["dir"].as_str().unwrap();
    for file in
        [format!("{dir}/finding.json"), format!("{dir}/shader.hlsl"), "hlslsmith-out/campaign.json".into()]
    {
        let whole = sandbox.read(&file);
        for damaged in [&whole[..whole.len() / 2], "", "\0\0\0\0"] {
            sandbox.write(&file, damaged);
            sandbox.run(&line).exits(2).says(&file);
            if file.starts_with(dir) {
                sandbox.run(&format!("repro {dir}")).exits(2).says(&file);
            }
            assert_eq!(sandbox.read(&file), damaged);
        }
        sandbox.write(&file, whole);
    }
}
