//! The choices that change the emitted code.

use serde::{Deserialize, Serialize};

use crate::{Fault, Pass, SpirvShape};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// What runs after inlining, in order. Any list is correct.
    pub passes: Vec<Pass>,
    /// Sets what the source leaves unset to zero.
    pub zero_init: bool,
    pub spirv: SpirvShape,
    /// The mistakes to make.
    pub faults: Vec<Fault>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            passes: Pass::STANDARD.to_vec(),
            zero_init: false,
            spirv: SpirvShape::default(),
            faults: Vec::new(),
        }
    }
}

impl Options {
    /// Draws every choice from `seed`, so that a campaign also meets each stage with unusual input.
    pub fn varied(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self {
            passes: varied_passes(&mut rng),
            zero_init: rng.u8(..4) == 0,
            spirv: SpirvShape::random(&mut rng),
            faults: Vec::new(),
        }
    }
}

fn varied_passes(rng: &mut fastrand::Rng) -> Vec<Pass> {
    match rng.u8(..10) {
        0 => Vec::new(),
        1..4 => Pass::STANDARD.to_vec(),
        4..7 => Pass::STANDARD.iter().copied().filter(|_| rng.bool()).collect(),
        _ => (0..rng.u8(1..=10)).filter_map(|_| rng.choice(Pass::ALL).copied()).collect(),
    }
}
