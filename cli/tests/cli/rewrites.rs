//! `vary` and `workaround`.

use std::collections::HashSet;
use std::fs;

use hlslsmith_check::{Checker, Failure, Oracle, Settings, Shader, Target};

use crate::sandbox::{DO_WHILE, Sandbox};

const FAULT: &str = "--inject do-while-continue";

#[test]
fn variants_differ_and_replay_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("step.h", "uint step_of(uint x) { return x * SCALE; } // from the include\n");
    let text =
        DO_WHILE.replace("cbuffer", "#include \"step.h\"\ncbuffer").replace("+= 5", "+= step_of(trips)");
    sandbox.write("own.hlsl", text.replace("main", "Shade"));
    let expected = sandbox.run("run own.hlsl -E Shade -D SCALE=3 --json").exits(0).out;
    let ran = sandbox.run("vary own.hlsl -E Shade -D SCALE=3 --count 12 --out many --json").exits(0);
    assert_eq!(ran.json()["file"], "many/own-12.hlsl");
    sandbox.run("vary own.hlsl -E Shade -D SCALE=3 --count 1 --out again").exits(0);
    assert_eq!(sandbox.read("again/own-1.hlsl"), sandbox.read("many/own-01.hlsl"));

    fs::remove_file(sandbox.path("step.h")).unwrap();
    let names: Vec<String> = (1..=12).map(|number| format!("many/own-{number:02}.hlsl")).collect();
    assert_eq!(names.iter().map(|name| sandbox.read(name)).collect::<HashSet<_>>().len(), 12);
    for name in &names {
        assert!(sandbox.read(name).contains("// from the include"));
        assert_eq!(sandbox.run(&format!("run {name} --json")).exits(0).out, expected, "{name}");
    }
}

#[test]
fn vary_says_what_is_wrong_with_its_input() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.hlsl", "int main() : SV_Target { return nothing; }");
    sandbox.run("vary bad.hlsl --out many").exits(2).says("bad.hlsl:1:");
    sandbox.write("empty.hlsl", "[numthreads(1, 1, 1)] void main() {}");
    sandbox.run("vary empty.hlsl --out many").exits(2).says("only 0 variants");
}

#[test]
fn a_workaround_keeps_the_bytes_of_other_lines() {
    let sandbox = Sandbox::new();
    let first = b"\xef\xbb\xbf// \xa9 in Latin-1\r\n";
    sandbox.write("own.hlsl", [&first[..], DO_WHILE.replace('\n', "\r\n").as_bytes()].concat());
    let ran =
        sandbox.run(&format!("workaround own.hlsl {FAULT} -o new.hlsl --timeout 0")).exits(0).says("tested");
    assert!(ran.out.starts_with("--- own.hlsl\n+++ new.hlsl\n@@ "), "{}", ran.out);
    let new = fs::read(sandbox.path("new.hlsl")).unwrap();
    assert!(new.starts_with(first) && new.ends_with(b"    return sum;\r\n}\r\n"));
    sandbox.run(&format!("check new.hlsl {FAULT}")).exits(0);
    assert_eq!(sandbox.run("run new.hlsl --json").out, sandbox.run("run own.hlsl --json").out);
}

#[cfg(feature = "smt")]
#[test]
fn a_workaround_is_proved_where_it_can_be() {
    let result =
        Sandbox::new().run(&format!("workaround loop.hlsl {FAULT} --json --timeout 60s")).exits(0).json();
    assert_eq!(result["output"], "loop.workaround.hlsl");
    assert_eq!((&result["before"], &result["evidence"]), (&"wrong-result".into(), &"proved".into()));
    assert_eq!(result["rewrites"][0]["places"], 1);
}

#[test]
fn includes_are_written_out_only_if_the_change_is_in_one() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("far")).unwrap();
    sandbox.write("five.h", "#define FIVE 5\n");
    sandbox.write("own.hlsl", format!("#include \"five.h\"\n{}", DO_WHILE.replace("+= 5", "+= FIVE")));
    sandbox.write("outer.hlsl", "#include \"loop.hlsl\"\n");
    for (name, text) in [("own", "own"), ("outer", "flattened")] {
        let ran = sandbox.run(&format!("workaround {name}.hlsl {FAULT} -o far/new.hlsl --timeout 0 --json"));
        assert_eq!(ran.exits(0).json()["text"], text);
        assert_eq!(sandbox.read("far/new.hlsl").contains("#include"), text == "own");
        sandbox.run(&format!("check far/new.hlsl {FAULT}")).exits(0);
    }
}

#[test]
fn a_crash_and_a_rejection_have_workarounds() {
    let sandbox = Sandbox::new();
    for (failure, verdict) in [("kill -SEGV $$", "crash"), ("echo 'error: no'; exit 1", "rejected")] {
        let body = format!(
            "if grep -q '+=' \"$1\"; then {failure}; fi\nexec \"$HLSLSMITH\" compile \"$1\" -o \"$2\" --emit tpf"
        );
        sandbox.script("cc", &body);
        let ran = sandbox
            .run("workaround loop.hlsl --compile-cmd './cc {in} {out}' -o new.hlsl --timeout 0 --json");
        assert_eq!(ran.exits(0).json()["before"], verdict);
        assert_eq!(sandbox.read("new.hlsl"), DO_WHILE.replace("sum += 5", "sum = sum + 5"));
    }
}

#[test]
fn statuses_when_nothing_is_changed() {
    let sandbox = Sandbox::new();
    sandbox.run("workaround loop.hlsl -o copy.hlsl").exits(0).says("right already");
    assert_eq!(sandbox.read("copy.hlsl"), DO_WHILE);
    sandbox.run(&format!("workaround loop.hlsl {FAULT} -o ./loop.hlsl")).exits(2).says("the shader itself");
    sandbox
        .run(&format!("workaround loop.hlsl {FAULT} -o new.hlsl --tries 1"))
        .exits(1)
        .says("no workaround");
    sandbox.write("unset.hlsl", "int main() : SV_Target { int a; return a; }");
    sandbox.run("workaround unset.hlsl -o new.hlsl").exits(3).says("undefined");
    assert!(!sandbox.path("new.hlsl").exists());
}

#[test]
fn the_search_for_a_workaround_keeps_to_its_budget() {
    let (checker, mut target) = (Checker::new(Settings::default()), Target::builtin(None));
    target.options_mut().unwrap().faults = vec!["do-while-continue".parse().unwrap()];
    let shader = Shader::from_text(&format!("// inputs: 0\n{DO_WHILE}"), &target).unwrap();
    let failure = Failure::new(&shader, &target, checker.check(&shader, &target, &[Oracle::Interp]).unwrap());
    assert!(checker.workaround(&failure, 50).unwrap().is_some_and(|found| found.tries <= 50));
}
