//! What earlier releases stored. The folders in `tests/stored` never change.

use std::process::Command;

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
fn a_finding_from_a_newer_release_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("finding.json", r#"{"format": 99}"#);
    sandbox.run("repro .").exits(2).says("needs a newer hlslsmith");
}
