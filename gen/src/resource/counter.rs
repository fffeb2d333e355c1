//! Buffers with a counter. One lane uses each, since lanes that share a counter get their turns in any order.

use hlslsmith_hlsl::Usage;
use hlslsmith_hlsl::syntax::{BinaryOp, Stmt};
use hlslsmith_machine::Shape;

use super::{Job, Resource, method};
use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, name, uint};
use crate::types::{Ty, UINT};

/// The most that one counter moves in a run.
const MOST_STEPS: u32 = 500;

impl Generator<'_> {
    pub(super) fn counter_buffer(&mut self) -> Resource {
        let usage = self.choices.pick(&[Usage::Append, Usage::Consume, Usage::ReadWrite]);
        let element = Ty::Numeric(self.integer_scalar(), self.dense_width());
        let job = Job::Counter { lane: self.choices.below(self.globals.lanes), steps: 0 };
        Resource::new(self.fresh_name('b'), Shape::Structured, usage, element, job)
    }

    fn is_countable(&self, resource: &Resource) -> bool {
        matches!(resource.job, Job::Counter { steps, .. } if steps + self.frame.repeats <= MOST_STEPS)
    }

    /// Only in the entry point is it known how often a statement can run.
    pub(crate) fn can_count(&self) -> bool {
        self.frame.calls == 0 && self.has_resource(Self::is_countable)
    }

    /// `if (p == 5) b.Append(x);` and its kin.
    pub(crate) fn count_statement(&mut self, block: &mut Vec<Stmt>) {
        let buffer = self.pick_resource(Self::is_countable);
        let Job::Counter { lane, steps } = buffer.job else { unreachable!("it has a counter") };
        for own in self.resources.iter_mut().filter(|own| own.slot == buffer.slot) {
            own.job = Job::Counter { lane, steps: steps + self.frame.repeats };
        }
        let step = self.full(2, |generator| {
            let handle = generator.handle(&buffer);
            generator.scope.note_write(buffer.slot);
            let value = match buffer.kind.usage {
                Usage::Append => return method(handle, "Append", [generator.telling_value(buffer.element)]),
                Usage::Consume => {
                    // It is taken to write every resource, so no index beside it may read one.
                    let consumed = method(handle, "Consume", []);
                    generator.constant(|generator| generator.as_integers(consumed, buffer.element, UINT))
                }
                // A shader may move a counter only one way.
                _ if generator.has(Feature::DecrementCounter) => method(handle, "DecrementCounter", []),
                _ => method(handle, "IncrementCounter", []),
            };
            let hash = generator.hash_word();
            generator.scope.note_write(generator.frame.hash);
            tree::compound(BinaryOp::Add, hash, value)
        });
        self.budget.lines += 1;
        self.emit(block, tree::when(binary(BinaryOp::Equal, name("p"), uint(lane)), tree::run(step)));
    }
}
