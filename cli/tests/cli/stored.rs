//! What earlier releases stored. The folders in `tests/stored` never change.

use std::fmt::Display;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn a_campaign_of_format_1_replays_reports_and_resumes() {
    let sandbox = Sandbox::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1");
    assert!(Command::new("cp").args(["-R", stored]).arg(sandbox.path("old")).status().unwrap().success());

    sandbox.run("report old").exits(0).says("1 distinct finding");
    let line =
        "fuzz --out old --seed 1 --count 41 --oracle interp --inject do-while-continue --no-steer --json";
    let summary = sandbox.run(line).exits(1).json();
    // Another version of the compiler starts from case 0, and still adds to what is there.
    let state: serde_json::Value = serde_json::from_str(&sandbox.read("old/campaign.json")).unwrap();
    assert_eq!(state["totals"]["generated"], 40 + summary["generated"].as_u64().unwrap());
    let dir = summary["findings"][0]["dir"].as_str().unwrap();
    sandbox.run(&format!("repro {dir}")).exits(1).says("still fails");
    sandbox.run(&format!("export {dir}")).exits(0);
}

#[test]
fn campaigns_of_an_earlier_release_are_regrouped() {
    let sandbox = Sandbox::new();
    for (stored, copy) in [
        ("format-1", "a"),
        ("answers-0.1/campaign", "b"),
        ("format-1/findings/builtin-1-21", "b/findings/builtin-1-21/variants/1"),
    ] {
        let (stored, copy) =
            (format!("{}/tests/stored/{stored}", env!("CARGO_MANIFEST_DIR")), sandbox.path(copy));
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        assert!(Command::new("cp").args(["-R", &stored]).arg(copy).status().unwrap().success());
    }
    let stored =
        |dir: &str| serde_json::from_str::<Value>(&sandbox.read(format!("{dir}/finding.json"))).unwrap();
    let hits =
        ["a", "b"].map(|dir| stored(&format!("{dir}/findings/builtin-1-21"))["hits"].as_u64().unwrap());
    // That release counted a variant's hits for its finding too.
    let in_b = hits[0].max(hits[1]);
    for (line, hits) in [("a b --out both", hits[0] + in_b), ("b --out b", in_b)] {
        let summary = sandbox.run(&format!("triage {line} --no-second-opinion --json")).exits(1).json();
        let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
        let dir = finding["dir"].as_str().unwrap();
        assert_eq!((&finding["hits"], &stored(dir)["hits"]), (&hits.into(), &hits.into()));
        assert!(stored(dir)["clues"]["cures"].as_object().is_some_and(|cures| !cures.is_empty()));
        sandbox.run(&format!("repro {dir}")).exits(1);
    }
    sandbox.run("repro a").exits(1);
    sandbox.run("repro a --inject none").exits(0);
}

#[test]
fn a_finding_from_a_newer_release_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("finding.json", r#"{"format": 99}"#);
    sandbox.run("repro .").exits(2).says("needs a newer hlslsmith");
}

/// Where `new` lacks or changes something of `old`. Objects may gain fields.
fn first_change(old: &Value, new: &Value) -> Option<String> {
    let within = |key: &dyn Display, old, new| first_change(old, new).map(|rest| format!("/{key}{rest}"));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().find_map(|(key, old)| match new.get(key) {
            Some(new) => within(key, old, new),
            None => Some(format!("/{key} is gone")),
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).enumerate().find_map(|(index, (old, new))| within(&index, old, new))
        }
        _ => (old != new).then(|| format!(" was {old}, and is {new}")),
    }
}

/// `answers.jsonl` holds what commit 7022e06 printed for the files beside it, of which it also made the campaign.
#[test]
fn old_cases_findings_and_campaigns_give_their_old_json() {
    let sandbox = Sandbox::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/answers-0.1/.");
    assert!(Command::new("cp").args(["-R", stored]).arg(sandbox.path(".")).status().unwrap().success());
    let mut changes = Vec::new();
    for line in sandbox.read("answers.jsonl").lines() {
        let mut old: Value = serde_json::from_str(line).unwrap();
        let command = old["command"].as_str().unwrap().to_owned();
        let ran = sandbox.run(&command).exits(old["status"].as_i64().unwrap() as i32);
        let new: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        // How many candidates the reducer tries is its own affair.
        old["objects"][0].as_object_mut().unwrap().remove("tests");
        changes
            .extend(first_change(&old["objects"], &new.into()).map(|change| format!("{command}: {change}")));
    }
    assert_eq!(changes, [""; 0]);
}
