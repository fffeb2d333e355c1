//! Decides whether two failures are one bug.
//!
//! They must be in the same stage of the same target. Then a telling message decides. Without one, as for a wrong
//! result, it is what the reduced shaders need in order to fail.

use std::collections::BTreeSet;

use hlslsmith_gen::Traits;

use hlslsmith_check::{Blame, Judgement, Target, Verdict};

#[derive(Clone, Debug)]
pub(crate) struct Cause {
    /// The program that is blamed: the device, a step or the compiler.
    culprit: String,
    verdict: Verdict,
    blame: Option<Blame>,
    pub(crate) message: Option<String>,
    traits: Traits,
    telling: BTreeSet<&'static str>,
    reduced: bool,
}

impl Cause {
    pub(crate) fn new(target: &Target, judgement: &Judgement, traits: Traits, reduced: bool) -> Self {
        let Judgement { verdict, blame, difference, device, .. } = judgement;
        let in_step = blame.as_ref().is_some_and(Blame::is_step);
        let culprit = match device {
            Some(device) if judgement.blames_driver() => device.clone(),
            // The blame names the program, which is the same whoever runs it.
            _ if in_step => String::new(),
            _ => target.identity(),
        };
        // One miscompilation gives a wrong value in one shader and an endless loop in the next.
        let verdict = if difference.is_some() { Verdict::WrongResult } else { *verdict };
        Self {
            culprit,
            verdict,
            blame: blame.clone(),
            message: judgement.telling_message(),
            traits,
            telling: telling(traits),
            reduced,
        }
    }

    /// Nothing but the shaders tells the two apart.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (&self.culprit, self.verdict, &self.blame, &self.message)
            == (&other.culprit, other.verdict, &other.blame, &other.message)
    }

    /// This unreduced failure has everything that `known` needs.
    pub(crate) fn may_be(&self, known: &Self) -> bool {
        self.looks_like(known) && known.reduced && known.telling.is_subset(&self.telling)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.looks_like(other)
            && (self.message.is_some() || self.reduced && other.reduced && self.needs_like(other))
    }

    fn needs_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.telling, &other.telling);
        let shared = ours.intersection(theirs).count();
        let sees_source = self.blame.as_ref().is_some_and(Blame::sees_source);
        match (ours.is_empty(), theirs.is_empty()) {
            (true, true) => shape(self.traits) == shape(other.traits),
            _ if sees_source => 2 * shared >= ours.union(theirs).count(),
            // A later stage sees only what the source became, and many sources become the same.
            (false, false) => shared > 0,
            _ => shape(self.traits) == shape(other.traits),
        }
    }
}

/// What a reduced shader often has only to make a loop end or a value show, whatever the bug.
const SCAFFOLDING: &str = "if; else; constant condition; loop; endless loop; loop on false; body that always leaves; \
    loop in loop; loop three deep; [loop]; break; early return; return in loop; dead code; store in loop condition; \
    store as operand; declaration without value; static; array; struct; part of computed value; buffer read; call; \
    call in loop; loop in function; call in loop condition; out argument; inout argument; truncation; aggregate cast; \
    conversion to float; float operation; negation; !; %; &&; ||; ?:; any; comma";

fn shape(traits: Traits) -> [bool; 2] {
    ["loop", "switch"].map(|name| traits.names().any(|own| own == name))
}

fn telling(traits: Traits) -> BTreeSet<&'static str> {
    traits.notable().names().filter(|name| SCAFFOLDING.split("; ").all(|other| other != *name)).collect()
}

/// Two shaders of one finding have less than half of their traits in common, so a reader should see both.
pub(crate) fn differ(a: Traits, b: Traits) -> bool {
    let (a, b) = (a.notable(), b.notable());
    let shared = a.intersection(b).len();
    2 * shared < a.len() + b.len() - shared
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(blame: &str, needs: &str) -> Cause {
        let traits = needs.split("; ").map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
        Cause::new(
            &Target::builtin(None),
            &Judgement::new(Verdict::WrongResult).blaming(Blame::Stage(blame.into())),
            traits,
            true,
        )
    }

    #[test]
    fn scaffolding_splits_no_bug() {
        assert!(
            cause("lower", "loop; do-while").is_like(&cause("lower", &format!("do-while; {SCAFFOLDING}")))
        );
    }

    #[test]
    fn stages_and_telling_traits_keep_bugs_apart() {
        let in_do = cause("lower", "loop; do-while; continue; continue in do-while");
        assert!(!in_do.is_like(&cause("lower", "loop; do-while")));
        assert!(!in_do.is_like(&cause("lower", "loop; continue; continue with iterator")));
        assert!(!in_do.is_like(&cause("unroll", "loop; do-while; continue; continue in do-while")));
        assert!(!cause("tpf", "loop; static").is_like(&cause("tpf", "static")));
        assert!(!cause("tpf", "loop; static").is_like(&cause("tpf", "switch; fall-through")));
    }

    #[test]
    fn a_late_stage_cares_less_for_the_source() {
        assert!(cause("tpf", "loop; static").is_like(&cause("tpf", "loop; discard")));
        assert!(!cause("lower", "loop; static").is_like(&cause("lower", "loop; discard")));
    }
}
