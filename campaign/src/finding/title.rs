//! A finding in one line: the symptom, and the constructs that bring it about.

use hlslsmith_check::{Blame, Difference, Evidence, Judgement, Lane, Verdict};
use hlslsmith_toolchain::Symptom;

use super::{Clues, Finding, construct};

const LONGEST_MESSAGE: usize = 90;

impl Finding {
    /// The program that is blamed: a device, a step or the compiler.
    pub(crate) fn culprit(&self) -> String {
        match (&self.judgement.blame, &self.judgement.device) {
            (Some(Blame::Driver), Some(device)) => device.clone(),
            (Some(Blame::Step { name, .. }), _) => name.clone(),
            _ => self.target.family(),
        }
    }

    /// Such as `fxc: wrong result with continue in do-while (front end)`.
    pub fn title(&self) -> String {
        let judgement = &self.judgement;
        let mut title = match &judgement.device {
            Some(device) if judgement.blames_driver() => format!("{device}: {}", symptom(judgement)),
            _ => format!("{}: {}", self.target, symptom(judgement)),
        };
        let focus = self.clues.as_ref().map(Clues::focus).unwrap_or_default();
        let needs = self.reduced.then(|| construct::phrase(&self.needs(), &focus)).flatten();
        title.extend(needs.map(|needs| format!(" with {needs}")));
        title.extend(judgement.blame.as_ref().map(|blame| format!(" ({blame})")));
        let message = judgement.message.as_ref().filter(|_| judgement.telling_message().is_some());
        title.extend(message.map(|message| format!(": {}", gist(message))));
        title.extend(self.flaky.then_some(", not every time"));
        title
    }
}

fn symptom(judgement: &Judgement) -> &'static str {
    match (&judgement.difference, judgement.verdict) {
        (Some(Difference { lane, expected, actual, .. }), _) => {
            match (expected.get(*lane), actual.get(*lane)) {
                (_, Some(Lane::Unfinished)) => "code that never ends",
                (_, Some(Lane::Undefined)) => "undefined code",
                (_, Some(Lane::Discarded)) => "wrong discard",
                (Some(Lane::Discarded), _) => "lost discard",
                (Some(Lane::Value(expected)), Some(Lane::Value(actual)))
                    if expected.iter().zip(actual).any(|pair| matches!(pair, (Some(_), None))) =>
                {
                    "unset result"
                }
                _ => "wrong result",
            }
        }
        _ if judgement.evidence == Some(Evidence::Program(Symptom::Memory)) => "out of memory",
        (_, Verdict::InvalidOutput) => "invalid output",
        (_, Verdict::Rejected) => "valid shader refused",
        (_, Verdict::WrongResult) => "wrong result",
        (_, verdict) => verdict.name(),
    }
}

/// Programs put the place and the kind of error first, and what is wrong last.
fn gist(message: &str) -> String {
    let mut rest = message;
    while rest.len() > LONGEST_MESSAGE
        && let Some((_, tail)) = rest.split_once(": ").filter(|(_, tail)| tail.len() > LONGEST_MESSAGE / 3)
    {
        rest = tail;
    }
    match rest.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &rest[..end]),
        None => rest.into(),
    }
}
