//! What a test for another runner checks: one input set, and a few of its lanes.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{Slot, Stage};
use hlslsmith_reference::{LANES, Lane};

use hlslsmith_check::{Difference, Shader};

/// Maintainers read every line, and more would show the same fault.
const MOST_PROBES: usize = 4;

pub struct Probes {
    /// Whole rows of the constant buffer.
    pub inputs: Vec<u32>,
    pub is_compute: bool,
    pub scalar: Scalar,
    /// The components of a lane. Zero for a shader without an output.
    pub width: usize,
    /// Each lane with its words, or `None` if it is discarded.
    pub(super) lanes: Vec<(usize, Option<Vec<u32>>)>,
    /// All lanes are like the first of `lanes`.
    pub(super) is_uniform: bool,
}

impl Probes {
    /// Prefers the lanes that were wrong, and lanes whose values differ from each other.
    pub fn new(shader: &Shader, difference: Option<&Difference>) -> Self {
        let program = &shader.program;
        let (mut inputs, expected, wrong) = match (difference, shader.runs.first()) {
            (Some(difference), _) => {
                (difference.inputs.clone(), &difference.expected[..], &difference.lanes[..])
            }
            (None, Some((inputs, run))) => (inputs.clone(), &run.lanes[..], &[][..]),
            (None, None) => (Vec::new(), &[][..], &[][..]),
        };
        inputs.resize(program.constant_words.next_multiple_of(4), 0);

        let is_compute = matches!(program.entry.stage, Stage::Compute { .. });
        let target = program.entry.outputs.iter().find(|output| output.slot == Slot::Target(0));
        let width = if is_compute && shader.program.buffer().is_some() {
            4
        } else {
            target.map_or(0, |target| target.width)
        };
        let value = |lane: usize| match expected.get(lane).filter(|_| width > 0)? {
            Lane::Value(words) => words[..width].iter().copied().collect::<Option<_>>().map(Some),
            Lane::Discarded => Some(None),
            Lane::Undefined | Lane::Unfinished => None,
        };
        let mut lanes: Vec<(usize, Option<Vec<u32>>)> = Vec::new();
        for lane in wrong.iter().copied().chain(0..LANES) {
            let is_new = |words: &Option<Vec<u32>>| lanes.iter().all(|(_, other)| other != words);
            if let Some(words) = value(lane).filter(|words| lanes.len() < MOST_PROBES && is_new(words)) {
                lanes.push((lane, words));
            }
        }
        let is_uniform = lanes.len() == 1 && (0..LANES).all(|lane| value(lane).is_some());
        Self { inputs, is_compute, scalar: shader.output_type(), width, lanes, is_uniform }
    }

    pub(super) fn has_discards(&self) -> bool {
        self.lanes.iter().any(|(_, words)| words.is_none())
    }

    /// The words as numbers of the output's type.
    pub(super) fn numbers(&self, words: &[u32], separator: &str) -> String {
        let numbers: Vec<String> = words.iter().map(|&word| number(word, self.scalar)).collect();
        numbers.join(separator)
    }
}

pub(super) fn number(word: u32, scalar: Scalar) -> String {
    match scalar {
        Scalar::Half | Scalar::Float => format!("{:?}", f32::from_bits(word)),
        Scalar::Int => word.cast_signed().to_string(),
        Scalar::Bool | Scalar::Uint => word.to_string(),
    }
}

pub fn joined(words: &[u32], separator: &str) -> String {
    words.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
}
