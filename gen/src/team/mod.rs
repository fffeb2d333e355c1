//! Lanes that see each other: `wave` has the operations on waves, `quad` derivatives, and `shared` memory and atomics.
//!
//! All are defined at every size of wave. Each counts as a write of the state that has no name, so it never stands
//! where compilers differ on whether an operand runs.

mod quad;
mod shared;
mod wave;

use hlslsmith_hlsl::syntax::{Expr, Stmt};
use hlslsmith_hlsl::{Inputs, Model, StageKind};
use hlslsmith_machine::WAVE_SIZES;

use self::shared::Tally;
use crate::Feature;
use crate::generator::Generator;
use crate::scope::UNNAMED_STATE;
use crate::tree;

/// The first model with operations on waves and quads.
const WITH_WAVES: Model = Model::new(6, 0);

/// The lines of a shader that has no room for a scan.
const SMALL: u32 = 20;

/// What this case's lanes may do together.
#[derive(Default)]
pub(crate) struct Team {
    pub(crate) has_waves: bool,
    pub(crate) has_quads: bool,
    /// The threads of a group that shares memory.
    pub(crate) group: Option<u32>,
    /// Some wave operation has been written.
    needs_size: bool,
    tallies: Vec<Tally>,
}

impl Generator<'_> {
    /// The stage that this case's features ask for, if any.
    pub(crate) fn stage_of_team(&self) -> Option<StageKind> {
        let stages = [(Feature::SharedMemory, StageKind::Compute), (Feature::Derivatives, StageKind::Pixel)];
        stages.into_iter().find_map(|(feature, stage)| self.has(feature).then_some(stage))
    }

    pub(crate) fn plan_team(&mut self, stage: StageKind, threads: [u32; 3]) {
        self.team.has_quads = stage == StageKind::Pixel && self.has(Feature::Derivatives);
        self.team.group = (stage == StageKind::Compute && self.has(Feature::SharedMemory))
            .then(|| threads.iter().product());
        self.team.has_waves = self.has(Feature::Waves)
            && self.has_wave_model()
            && stage != StageKind::Vertex
            && !self.team.has_quads;
        // These are kept for `gather_team`.
        self.budget.lines += 3 * u32::from(self.team.has_quads || self.team.group.is_some());
        // A helper lane gets no result from its wave.
        if self.team.has_waves {
            self.budget.discards = 0;
        }
    }

    fn has_wave_model(&self) -> bool {
        self.dialect.nearest_model(WITH_WAVES) == WITH_WAVES
    }

    /// Barriers and derivatives need all lanes at the top level of the entry point.
    pub(crate) fn may_return(&self) -> bool {
        self.has(Feature::Return)
            && (self.frame.calls > 0 || !self.team.has_quads && self.team.group.is_none())
    }

    fn is_at_top(&self) -> bool {
        (self.frame.calls, self.frame.blocks, self.frame.loops) == (0, 0, 0)
    }

    fn has_room_for_loops(&self) -> bool {
        self.has(Feature::Loop) && self.limits.lines > SMALL
    }

    fn may_meet(&self) -> bool {
        self.scope.can_write(UNNAMED_STATE)
    }

    fn note_meeting(&mut self) {
        self.scope.note_write(UNNAMED_STATE);
        self.budget.unflattenable += 1;
    }

    /// What the entry point ends with, since few of its statements stand at the top level.
    pub(crate) fn gather_team(&mut self, body: &mut Vec<Stmt>) {
        if self.team.has_quads {
            self.in_record(|generator| generator.quad_statement(body));
        }
        if self.team.group.is_some() {
            self.in_record(|generator| generator.group_statement(body));
        }
    }

    /// Gives each input set another size of wave.
    pub(crate) fn with_wave_sizes(&mut self, mut sets: Vec<Inputs>) -> Vec<Inputs> {
        if self.team.needs_size {
            let first = self.choices.below(WAVE_SIZES.len() as u32) as usize;
            sets.iter_mut()
                .zip(WAVE_SIZES.into_iter().cycle().skip(first))
                .for_each(|(set, size)| set.wave = Some(size));
        }
        sets
    }

    /// A statement that adds a `uint` to the hash.
    fn traced(&mut self, operators: u32, build: impl FnOnce(&mut Self) -> Expr) -> Stmt {
        self.budget.lines += 1;
        tree::run(self.full(operators, |generator| generator.trace_value(build)))
    }
}
