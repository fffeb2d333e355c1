//! Decides whether two failures are one bug.
//!
//! They must be in the same stage of the same target. Then a telling message decides. Without one, as for a wrong
//! result, it is what the reduced shaders need in order to fail.

use hlslsmith_gen::Traits;

use crate::check::message::{is_vague, normalise};
use crate::{Judgement, Target, Verdict};

#[derive(Clone, Debug)]
pub(crate) struct Cause {
    /// The program that is blamed: the device, a step or the compiler.
    culprit: String,
    verdict: Verdict,
    blame: Option<String>,
    pub(crate) message: Option<String>,
    traits: Traits,
    reduced: bool,
}

impl Cause {
    pub(crate) fn new(target: &Target, judgement: &Judgement, traits: Traits, reduced: bool) -> Self {
        let Judgement { verdict, blame, message, difference, device, .. } = judgement;
        let in_step = blame.as_ref().is_some_and(|blame| blame.contains(": "));
        let culprit = match device {
            Some(device) if judgement.blames_driver() => device.clone(),
            // The blame names the program, which is the same whoever runs it.
            _ if in_step => String::new(),
            _ => target.name.clone(),
        };
        // One miscompilation gives a wrong value in one shader and an endless loop in the next.
        let verdict = if difference.is_some() { Verdict::WrongResult } else { *verdict };
        let message = message.as_deref().filter(|message| difference.is_none() && !is_vague(message));
        Self { culprit, verdict, blame: blame.clone(), message: message.map(normalise), traits, reduced }
    }

    /// Nothing but the shaders tells the two apart.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (&self.culprit, self.verdict, &self.blame, &self.message)
            == (&other.culprit, other.verdict, &other.blame, &other.message)
    }

    /// This unreduced failure has everything that `known` needs.
    pub(crate) fn may_be(&self, known: &Self) -> bool {
        self.looks_like(known) && known.reduced && known.traits.notable().is_subset(self.traits)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.looks_like(other)
            && (self.message.is_some() || self.reduced && other.reduced && overlap(self.traits, other.traits))
    }
}

/// Two reductions of one bug differ in what is incidental, so half of what either has is enough.
fn overlap(a: Traits, b: Traits) -> bool {
    let (a, b) =
        if a.notable().is_empty() && b.notable().is_empty() { (a, b) } else { (a.notable(), b.notable()) };
    let shared = a.intersection(b).len();
    2 * shared >= a.len() + b.len() - shared
}
