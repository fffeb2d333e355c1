//! Steers one target around what it does wrong too often, so that the time goes to what lies behind.
//!
//! A bug's trigger is the traits common to all the cases that hit it, and to its reduced shader. Once enough cases with the
//! trigger fail, they are rewritten with the bug's cure, or skipped if it has none. Some always go through as they are, for
//! other bugs with the same traits.

use std::collections::{BTreeSet, VecDeque};

use hlslsmith_gen::Traits;

/// The number of compiled cases over which a trigger is measured.
const WINDOW: usize = 2000;
const LEAST_HITS: usize = 8;
/// At least one in this many cases with the trigger must hit the bug.
const LEAST_PRECISION: usize = 5;
/// One in this many cases is never skipped.
pub(super) const LET_THROUGH: u32 = 8;

#[derive(Default)]
pub(super) struct Steering {
    /// Each case's traits, with the index of the trigger that it hit.
    recent: VecDeque<(Traits, Option<usize>)>,
    triggers: Vec<Trigger>,
}

struct Trigger {
    name: String,
    traits: Traits,
    avoided: bool,
    cure: Option<String>,
}

/// What a compiled case ran into.
pub(super) struct Obstacle {
    pub(super) name: String,
    /// What that is known to need.
    pub(super) needs: Traits,
    pub(super) cure: Option<String>,
}

impl Steering {
    /// The rewrites that take a case around all that is avoided. `None` if it is to be skipped.
    pub(super) fn detour(&self, traits: Traits) -> Option<BTreeSet<String>> {
        let met = self.triggers.iter().filter(|trigger| trigger.avoided && trigger.traits.is_subset(traits));
        met.map(|trigger| trigger.cure.clone()).collect()
    }

    /// Records a compiled case. Gives the trigger of what it hit, if that is avoided from now on.
    pub(super) fn record(&mut self, traits: Traits, hit: Option<&Obstacle>) -> Option<Traits> {
        let index = hit.map(|Obstacle { name, needs, cure }| {
            let index = self.triggers.iter().position(|trigger| trigger.name == *name).unwrap_or_else(|| {
                self.triggers.push(Trigger { name: name.clone(), traits, avoided: false, cure: None });
                self.triggers.len() - 1
            });
            let trigger = &mut self.triggers[index];
            trigger.traits = trigger.traits.intersection(traits).intersection(*needs);
            trigger.cure = cure.clone().or(trigger.cure.take());
            index
        });
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back((traits, index));

        let trigger = &mut self.triggers[index?];
        let matching = || self.recent.iter().filter(|(traits, _)| trigger.traits.is_subset(*traits));
        let (cases, hits) = (matching().count(), matching().filter(|(_, hit)| *hit == index).count());
        // A trigger that nearly every case has would only slow the campaign down.
        let narrow = trigger.avoided || 10 * cases <= 9 * self.recent.len();
        let frequent = hits * LEAST_PRECISION >= cases && (trigger.avoided || hits >= LEAST_HITS);
        let before =
            std::mem::replace(&mut trigger.avoided, narrow && frequent && !trigger.traits.is_empty());
        (trigger.avoided && !before).then_some(trigger.traits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traits(names: &[&str]) -> Traits {
        names.iter().map(|name| name.to_string()).collect::<Vec<_>>().try_into().unwrap()
    }

    /// Half of the cases have a `switch`, and one in `period` of those hits the bug.
    fn after_campaign(period: usize, cure: Option<&str>) -> Steering {
        let mut steering = Steering::default();
        for case in 0..200 {
            let with = traits(&["loop", "switch", ["if", "break", "call"][case % 3]]);
            let bug = Obstacle { name: "bug".into(), needs: with, cure: cure.map(Into::into) };
            steering.record(with, (case % period == 0).then_some(&bug));
            steering.record(traits(&["loop", "if"]), None);
        }
        steering
    }

    #[test]
    fn only_what_a_frequent_bug_needs_is_avoided() {
        let steering = after_campaign(2, None);
        assert_eq!(steering.detour(traits(&["loop", "switch", "discard"])), None);
        assert_eq!(steering.detour(traits(&["loop", "if", "break", "call"])), Some([].into()));
    }

    #[test]
    fn a_bug_with_a_cure_costs_no_case() {
        assert_eq!(
            after_campaign(2, Some("ifs")).detour(traits(&["loop", "switch"])),
            Some(["ifs".into()].into())
        );
    }

    #[test]
    fn a_trigger_that_seldom_fires_is_not_avoided() {
        assert!(
            after_campaign(10, None).detour(traits(&["loop", "switch", "if", "break", "call"])).is_some()
        );
    }
}
