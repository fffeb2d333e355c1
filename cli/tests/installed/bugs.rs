//! fxc and DXC still get wrong what the list of bugs says they do, in the way that it says.

use hlslsmith_campaign::{Kind, Listed};
use hlslsmith_hlsl::Dialect;

use crate::batch::judge;
use crate::sandbox;

/// `prefix` starts the names of the bugs.
fn assert_listed_verdicts(prefix: &str, target: &str, dialect: Dialect) {
    // To show a hang would take the whole time limit.
    let bugs: Vec<&Listed> =
        Listed::all().iter().filter(|bug| bug.name.starts_with(prefix) && bug.kind != Kind::Hang).collect();
    let shaders: Vec<String> = bugs.iter().map(|bug| bug.examples().next().unwrap().text.into()).collect();
    assert!(bugs.len() >= 5);
    for (bug, judgement) in bugs.iter().zip(judge(&shaders, target, dialect)) {
        assert_eq!(judgement["verdict"], bug.verdict().name(), "{}: {}", bug.name, judgement["message"]);
    }
}

#[test]
fn fxc() {
    assert_listed_verdicts("fxc-", "fxc", Dialect::Fxc);
}

#[test]
fn dxc() {
    assert_listed_verdicts("dxc-", "dxc", Dialect::Dxc2021);
}

#[test]
fn dxil() {
    assert_listed_verdicts("dxil-", "dxc-dxil", Dialect::Dxil2021);
}

#[test]
fn one_mistake_with_two_messages_is_one_listed_bug_whose_test_tells_the_back_ends_apart() {
    let sandbox = sandbox();
    sandbox.write("a.hlsl", "int n; int main() : SV_Target { int a = n; return -(0, a); }");
    sandbox.write("b.hlsl", "float n; float main() : SV_Target { float a = n; return min((0, a), 2); }");
    let summary = sandbox.run("triage a.hlsl b.hlsl --target dxc --json").exits(1).json();
    let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!(finding["listed"], "dxc-comma-argument-not-loaded");
    assert!(finding["seconded_by"].as_array().unwrap().contains(&"fxc".into()), "{finding}");
    let test = format!("shader-test {}/repro.test --target", finding["dir"].as_str().unwrap());
    sandbox.run(&format!("{test} dxc")).exits(1);
    sandbox.run(&format!("{test} dxc-dxil")).exits(0);
}
