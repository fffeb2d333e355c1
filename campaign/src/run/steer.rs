//! Steers one target around what it does wrong too often, so that the time goes to what lies behind.
//!
//! A bug's trigger is the traits common to all the cases that hit it, and to its reduced shader. Cases with the
//! trigger are skipped once enough of them fail. Some always go through, for other bugs with the same traits.

use std::collections::VecDeque;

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
}

impl Steering {
    pub(super) fn avoids(&self, traits: Traits) -> bool {
        self.triggers.iter().any(|trigger| trigger.avoided && trigger.traits.is_subset(traits))
    }

    /// Records a compiled case, with the name of the bug that it hit and what that is known to need. Gives the
    /// trigger if it is avoided from now on.
    pub(super) fn record(&mut self, traits: Traits, hit: Option<(&str, Traits)>) -> Option<Traits> {
        let index = hit.map(|(name, needs)| {
            let index = self.triggers.iter().position(|trigger| trigger.name == name).unwrap_or_else(|| {
                self.triggers.push(Trigger { name: name.into(), traits, avoided: false });
                self.triggers.len() - 1
            });
            let common = &mut self.triggers[index].traits;
            *common = common.intersection(traits).intersection(needs);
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
    fn after_campaign(period: usize) -> Steering {
        let mut steering = Steering::default();
        for case in 0..200 {
            let with = traits(&["loop", "switch", ["if", "break", "call"][case % 3]]);
            steering.record(with, (case % period == 0).then_some(("bug", with)));
            steering.record(traits(&["loop", "if"]), None);
        }
        steering
    }

    #[test]
    fn only_what_a_frequent_bug_needs_is_avoided() {
        let steering = after_campaign(2);
        assert!(steering.avoids(traits(&["loop", "switch", "discard"])));
        assert!(!steering.avoids(traits(&["loop", "if", "break", "call"])));
    }

    #[test]
    fn a_trigger_that_seldom_fires_is_not_avoided() {
        assert!(!after_campaign(10).avoids(traits(&["loop", "switch", "if", "break", "call"])));
    }
}
