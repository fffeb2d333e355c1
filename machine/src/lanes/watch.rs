//! Ends a run from outside. Fuel cannot: it counts trips, and one trip may copy whole arrays or make a tree of calls.

use std::rc::Rc;

/// Is asked now and then whether a run must end.
pub type Interrupt = Rc<dyn Fn() -> bool>;

/// Seldom enough to cost nothing, and often enough for statements that copy the largest arrays.
const STEPS_BETWEEN_QUESTIONS: u32 = 128;

#[derive(Default)]
pub(super) struct Watch {
    interrupt: Option<Interrupt>,
    steps_left: u32,
    questions: u64,
    has_fired: bool,
}

impl Watch {
    pub(super) fn new(interrupt: &Interrupt) -> Self {
        Self { interrupt: Some(interrupt.clone()), ..Self::default() }
    }

    /// Counts a statement, and says whether the run must end.
    #[inline]
    pub(super) fn step(&mut self) -> bool {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return self.ask() };
        self.steps_left = steps_left;
        false
    }

    #[cold]
    fn ask(&mut self) -> bool {
        self.questions += 1;
        self.has_fired = self.has_fired || self.interrupt.as_ref().is_some_and(|interrupt| interrupt());
        self.steps_left = if self.has_fired { 0 } else { STEPS_BETWEEN_QUESTIONS };
        self.has_fired
    }

    /// About how many statements have run.
    pub(super) fn steps(&self) -> u64 {
        self.questions * u64::from(STEPS_BETWEEN_QUESTIONS)
    }

    pub(super) fn has_fired(&self) -> bool {
        self.has_fired
    }
}
