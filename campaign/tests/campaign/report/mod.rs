//! The files of a finding, and the page.

mod files;
mod page;
mod vkd3d;

use std::fs;
use std::path::Path;

use hlslsmith_campaign::Finding;
use hlslsmith_check::{Checker, Failure, Oracle, Settings, Shader, Target};

/// The planted fault skips the condition, so odd columns take a trip too many.
const SKIPS_CONDITION: &str = "// inputs: 7
uint start;
uint main(float4 position : SV_Position) : SV_Target
{
    uint trips = 0;
    do {
        if (++trips == ((uint)position.x & 1))
            continue;
    } while (false);
    return start + trips;
}
";

fn faulty() -> Target {
    let mut target = Target::builtin(None);
    target.options_mut().unwrap().faults.push("do-while-continue".parse().unwrap());
    target
}

fn failure(text: &str, target: &Target) -> Failure {
    let shader = Shader::from_text(text, target).unwrap();
    let judgement = Checker::new(Settings::default()).check(&shader, target, &[Oracle::Interp]).unwrap();
    Failure::new(&shader, target, judgement)
}

/// Stores `failure` in the campaign `dir`, reduced if it fails again.
fn keep(failure: Failure, dir: &Path) -> Finding {
    hlslsmith_campaign::adopt(&Checker::new(Settings::default()), failure, "case", dir).unwrap()
}

fn read(finding: &Finding, name: &str) -> String {
    fs::read_to_string(finding.dir.join(name)).unwrap()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
