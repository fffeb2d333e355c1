//! Attributes on branches and loops, where they are true, accepted and not too costly to obey.

use hlslsmith_hlsl::syntax::Attribute;

use crate::Feature;
use crate::generator::Generator;
use crate::tree::attribute;

/// What unrolling a loop would take.
#[derive(Clone, Copy)]
pub(crate) struct Unrolling {
    /// The loop was built to carry `[unroll]`.
    pub(crate) is_wanted: bool,
    /// A compiler can tell when it ends.
    pub(crate) is_possible: bool,
    /// It may be cut short: code follows it, and the dialect says what that means.
    pub(crate) may_end_early: bool,
    /// How often its head is reached, at most.
    pub(crate) passes: u32,
    /// The length of one trip, with its calls inlined and its inner loops unrolled.
    pub(crate) lines: u32,
}

/// vkd3d tries hundreds of trips of any loop without `[loop]`, which is quick only up to this many lines.
const CHEAP_TO_TRY: u32 = 2;

impl Generator<'_> {
    /// One of `names`, or none. `obstacles` is [`Budget::unflattenable`](crate::generator::Budget) before the arms.
    pub(crate) fn branch_attribute(&mut self, obstacles: u32, names: &[&str]) -> Vec<Attribute> {
        let name = self.choices.pick(names);
        let may_use_buffer = self.scope.stored != 0 && !self.has(Feature::FlattenedStores);
        let can_flatten =
            (self.rules.allows_flattened_jump && !may_use_buffer) || obstacles == self.budget.unflattenable;
        if !self.uses(Feature::BranchAttributes, 55) || (name == "flatten" && !can_flatten) {
            return Vec::new();
        }
        self.budget.unflattenable += u32::from(name != "flatten");
        vec![attribute(name, None)]
    }

    pub(crate) fn loop_attribute(&mut self, unrolling: Unrolling) -> Option<Attribute> {
        let Unrolling { is_wanted, is_possible, may_end_early, passes, lines } = unrolling;
        let copies = lines * (passes - 1);
        let fits = self.can_copy_lines(copies);
        let form = if self.uses(Feature::LoopAttributes, 45) { self.choices.between(1, 6) } else { 0 };
        let unroll = match form {
            _ if is_wanted && fits => Some(attribute("unroll", None)),
            1 | 2 => return Some(attribute("loop", None)),
            3 if self.has(Feature::FastOpt) => return Some(attribute("fastopt", None)),
            4 | 5 if fits => {
                // Only a count that the loop never reaches means the same everywhere.
                let least = if may_end_early && self.has(Feature::ShortUnrolls) { 1 } else { passes };
                Some(attribute("unroll", Some(self.choices.between(least, passes + 1))))
            }
            6 if self.dialect.repertoire().has_dependency_attributes => return Some(dependency(passes)),
            _ if self.has(Feature::UnmarkedLoops) || lines <= CHEAP_TO_TRY => return None,
            _ if is_possible && fits => None,
            _ => return Some(attribute("loop", None)),
        };
        self.budget.copied_lines += copies;
        unroll
    }
}

/// No two trips are less than one trip apart, and a single trip depends on no other.
fn dependency(passes: u32) -> Attribute {
    let plain = if passes == 1 {
        attribute("dependency_infinite", None)
    } else {
        attribute("dependency_length", Some(1))
    };
    Attribute { doubled: true, ..plain }
}
