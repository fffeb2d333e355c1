//! `exhaust` on a compiler with a planted fault.

use std::time::Duration;

use hlslsmith_campaign::exhaust;
use hlslsmith_check::{Checker, Dialect, Proof, Settings, Target};
use hlslsmith_gen::Skeletons;

fn checker() -> Checker {
    let mut settings = Settings::default();
    settings.proof.timeout = Duration::from_secs(600);
    Checker::new(settings)
}

#[test]
fn exhaust_lists_exactly_the_skeletons_that_a_fault_breaks() {
    let mut target = Target::builtin(Some(hlslsmith_check::Format::Tpf));
    target.options_mut().unwrap().faults.push("do-while-continue".parse().unwrap());
    let (skeletons, mut broken) = (Skeletons::new(2, Dialect::Fxc).unwrap(), Vec::new());
    let outcome =
        exhaust(&checker(), &target, &skeletons, Default::default(), 2, &mut |skeleton, proving| {
            if proving.proof != Some(Proof::Proved) {
                assert!(matches!(proving.proof, Some(Proof::Counterexample { .. })), "{}", skeleton.outline);
                broken.push(skeleton.outline.replace(" with effects", ""));
            }
            Ok(())
        });
    outcome.unwrap();
    broken.sort();
    assert_eq!(
        broken,
        ["do { continue; }", "do { continue; }", "do { if continue; }", "do { if continue; }"]
    );
}
