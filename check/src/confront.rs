//! The interpreter's judgement of linked code, on each input set.

use std::borrow::Cow;

use hlslsmith_machine::{Interface, Interrupt, Lane, Subject, Surface};
use hlslsmith_oracle::Linked;
use hlslsmith_oracle::interp::Examined;

use crate::{Difference, Judgement, Oracle, Run, Verdict};

/// `runs` are those of `source`.
pub(crate) fn confront(
    source: &impl Subject,
    runs: &[Run],
    linked: &Linked<'_>,
    interrupt: &Interrupt,
) -> Judgement {
    let mut judgement = Judgement { oracles: vec![Oracle::Interp], ..Judgement::new(Verdict::Agree) };
    let mut ran_out = false;
    for Run { inputs, environment, expected } in runs {
        let needed = expected.any(|fates| fates.judged());
        // One difference that has stood all the tests is enough.
        let both = needed.then(|| match judgement.verdict {
            Verdict::Agree => linked.confront(source, environment, expected, Some(interrupt)),
            _ => (Cow::Borrowed(expected), linked.examine(environment, expected, Some(interrupt))),
        });
        let Some((expected, actual)) =
            both.filter(|(own, it)| !it.run.was_interrupted && !own.was_interrupted)
        else {
            judgement.coverage += expected.coverage(None).not_run();
            ran_out |= needed;
            continue;
        };
        judgement.coverage += expected.coverage(Some(&actual.run));
        for (number, lanes) in expected.differences(&actual.run) {
            let difference =
                Difference::new(linked.interface, inputs, (&expected, &actual.run), (number, lanes));
            record(&mut judgement, difference, |difference| {
                undefinedness(linked.interface, difference, &actual, &actual.run.surfaces[number])
            });
        }
    }
    let (verdict, why) = match judgement.verdict {
        Verdict::Agree if ran_out => {
            (Verdict::Unsupported, "the code could not be interpreted within the time limit".into())
        }
        Verdict::Agree if judgement.coverage.compared == 0 => {
            let first = judgement.coverage.skipped_because.keys().next();
            (Verdict::Undefined, first.map_or("the source writes nothing".into(), ToString::to_string))
        }
        _ => return judgement,
    };
    Judgement { coverage: judgement.coverage, ..Judgement::because(verdict, why) }
}

/// Keeps the first difference. An endless lane goes before any other, since such code must not reach a driver.
fn record(
    judgement: &mut Judgement,
    difference: Difference,
    explain: impl Fn(&Difference) -> Option<String>,
) {
    let endless = difference.lanes.iter().copied().find(|&lane| difference.actual[lane] == Lane::Unfinished);
    let (verdict, message, difference) = match (judgement.verdict, endless) {
        (Verdict::Agree | Verdict::WrongResult, Some(lane)) => {
            let difference = Difference { lane, misses: Vec::new(), ..difference };
            (Verdict::Hang, Some("the compiled code does not end".into()), difference)
        }
        (Verdict::Agree, None) => (Verdict::WrongResult, explain(&difference), difference),
        _ => return,
    };
    (judgement.verdict, judgement.message, judgement.difference) = (verdict, message, Some(difference));
}

/// Says so if the code has no result in the lane that differs, rather than a wrong one.
fn undefinedness(
    interface: &Interface,
    difference: &Difference,
    actual: &Examined,
    surface: &Surface,
) -> Option<String> {
    let lane = difference.lane;
    let blamed =
        |hazard| format!("the compiled code has undefined behaviour that the source does not: {hazard}");
    if let Some(hazard) = actual.hazard(&surface.rows[lane], interface) {
        return Some(blamed(hazard));
    }
    let conflict = actual.conflict(interface).map(blamed);
    let (Lane::Value(expected), Lane::Value(actual)) = (difference.expected[lane], difference.actual[lane])
    else {
        return None;
    };
    let is_unset =
        expected.iter().zip(actual).any(|(expected, actual)| expected.is_some() && actual.is_none());
    is_unset.then(|| {
        conflict.unwrap_or(
            "the compiled code gives an unset value or poison where the source has a result".into(),
        )
    })
}
