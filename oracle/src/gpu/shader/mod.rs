//! Finds out what a SPIR-V module needs, and what in an interface each of its variables stands for.
//!
//! Each compiler numbers sets and bindings its own way, and some give two resources the same. So the numbers in the
//! module's decorations are rewritten. Every other word reaches the driver as it was emitted.

mod declarations;
mod descriptors;
#[cfg(feature = "gpu")]
mod harness;
mod layout;
mod wires;

use hlslsmith_machine::{Interface, Stage};
use rspirv::dr::{self, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, Op, Word};
use serde::{Deserialize, Serialize};

use self::declarations::Declarations;
pub use self::descriptors::{Descriptor, Form, Texels};
#[cfg(feature = "gpu")]
pub(super) use self::harness::{feeder, recorded};
pub use self::wires::Wire;
use super::{GpuError, unsupported};
use crate::Linked;

const HEADER_WORDS: usize = 5;

/// A module as a driver gets it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shader {
    pub words: Vec<u32>,
    pub entry: String,
    /// With the code's own size of a group.
    pub stage: Stage,
    pub descriptors: Vec<Descriptor>,
    /// The user's own inputs that the code reads.
    pub inputs: Vec<Wire>,
    pub outputs: Vec<Wire>,
    /// A device may get it only with the feature `scalarBlockLayout`.
    pub needs_scalar_layout: bool,
    /// Depth is written early, even for the pixels that it then discards.
    pub hides_discards: bool,
    /// The least bytes of workgroup memory that it needs.
    pub shared_bytes: u32,
}

impl Shader {
    /// Prepares valid SPIR-V for any runner. `linked` is the same code read back, if it could be.
    pub fn new(spirv: &[u8], interface: &Interface, linked: Option<&Linked<'_>>) -> Result<Self, GpuError> {
        let (words, []) = spirv.as_chunks() else { return unsupported("SPIR-V that ends within a word") };
        let mut words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let module = parse(&words)?;
        let (entry, stage) = entry_point(&module, interface.stage)?;
        let declarations = Declarations::new(&module);
        let variables = descriptors::find(&declarations, interface, linked)?;
        for variable in &variables {
            redecorate(&mut words, variable.id, Decoration::DescriptorSet, 0)?;
            redecorate(&mut words, variable.id, Decoration::Binding, variable.descriptor.binding)?;
        }
        if stage == Stage::Vertex && variables.iter().any(|it| it.descriptor.is_writable) {
            return unsupported("a vertex shader with a writable resource, since a vertex may run twice");
        }
        let (inputs, outputs) = wires::find(&declarations, interface, linked)?;
        let discards = |op| matches!(op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation);
        let hides_discards = declarations.mode(ExecutionMode::EarlyFragmentTests).is_some()
            && declarations.code().any(|line| discards(line.class.opcode));
        if hides_discards && outputs.is_empty() {
            return unsupported("a discard after early depth tests, with no render target to show it");
        }
        Ok(Self {
            words,
            entry,
            stage,
            needs_scalar_layout: variables.iter().any(|it| it.needs_scalar_layout),
            descriptors: variables.into_iter().map(|it| it.descriptor).collect(),
            inputs,
            outputs,
            hides_discards,
            shared_bytes: linked
                .map_or(0, |it| it.shared.iter().map(|&index| it.module.resources[index].stride()).sum()),
        })
    }

    /// One that the code does not use.
    #[cfg(feature = "gpu")]
    pub(super) fn spare_binding(&self) -> u32 {
        self.descriptors.iter().map(|it| it.binding + 1).max().unwrap_or(0)
    }
}

pub(super) fn parse(words: &[u32]) -> Result<dr::Module, GpuError> {
    dr::load_words(words).or_else(|error| unsupported(format!("unreadable SPIR-V: {error}")))
}

fn entry_point(module: &dr::Module, stage: Stage) -> Result<(String, Stage), GpuError> {
    let model = match stage {
        Stage::Pixel => ExecutionModel::Fragment,
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Compute { .. } => ExecutionModel::GLCompute,
    };
    let name = module.entry_points.iter().find_map(|entry| match &entry.operands[..] {
        [Operand::ExecutionModel(found), _, Operand::LiteralString(name), ..] if *found == model => {
            Some(name)
        }
        _ => None,
    });
    let Some(name) = name else { return unsupported(format!("no {model:?} entry point")) };
    let stage = match Declarations::new(module).mode(ExecutionMode::LocalSize) {
        Some(&[Operand::LiteralBit32(x), Operand::LiteralBit32(y), Operand::LiteralBit32(z)]) => {
            Stage::Compute { threads: [x, y, z] }
        }
        _ => stage,
    };
    Ok((name.clone(), stage))
}

/// Replaces the argument of a decoration, in a module that has been parsed.
fn redecorate(words: &mut [u32], id: Word, decoration: Decoration, argument: u32) -> Result<(), GpuError> {
    let wanted = [4 << 16 | Op::Decorate as u32, id, decoration as u32];
    let mut at = HEADER_WORDS;
    while let Some(line) = words.get_mut(at..at + 4) {
        if line.starts_with(&wanted) {
            line[3] = argument;
            return Ok(());
        }
        at += (line[0] as usize >> 16).max(1);
    }
    unsupported(format!("a resource with no {decoration:?} decoration"))
}
