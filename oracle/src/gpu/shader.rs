//! Finds out what a SPIR-V module needs, and moves its buffers to the bindings that the oracle provides.
//!
//! Each compiler numbers bindings its own way, some put both buffers at 0, and wgpu closes gaps in a layout. So
//! the numbers in the module's decorations are rewritten. Every other word reaches the driver as it was emitted.

use hlslsmith_hlsl::typed::Stage;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::{GpuError, layout};

pub const CONSTANTS_BINDING: u32 = 0;
pub const BUFFER_BINDING: u32 = 1;
const HEADER_WORDS: usize = 5;

/// A module as a driver gets it, with its buffers in set 0.
#[non_exhaustive]
pub struct Shader {
    pub words: Vec<u32>,
    pub entry: String,
    /// The size of a compute shader's group.
    pub threads: [u32; 3],
    /// A device may get it only with the feature `scalarBlockLayout`.
    pub needs_scalar_layout: bool,
}

/// Prepares a module for any runner, as for a device with Vulkan 1.3.
pub fn bind(spirv: &[u8], stage: Stage) -> Result<Shader, GpuError> {
    let model = match stage {
        Stage::Pixel => ExecutionModel::Fragment,
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Compute { .. } => ExecutionModel::GLCompute,
    };
    Shader::prepare(spirv, model, 3)
}

fn unsupported<T>(reason: impl Into<String>) -> Result<T, GpuError> {
    Err(GpuError::Unsupported(reason.into()))
}

impl Shader {
    /// `vulkan` is the minor number of the device's version.
    pub(super) fn prepare(spirv: &[u8], model: ExecutionModel, vulkan: u32) -> Result<Self, GpuError> {
        let (words, []) = spirv.as_chunks() else { return unsupported("SPIR-V that ends within a word") };
        let mut words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let module =
            dr::load_words(&words).or_else(|error| unsupported(format!("unreadable SPIR-V: {error}")))?;
        check_requirements(&module, vulkan)?;

        let entry = module.entry_points.iter().find_map(|entry| match &entry.operands[..] {
            [Operand::ExecutionModel(found), _, Operand::LiteralString(name), ..] if *found == model => {
                Some(name)
            }
            _ => None,
        });
        let Some(entry) = entry.cloned() else { return unsupported(format!("no {model:?} entry point")) };
        let threads = module.execution_modes.iter().find_map(|mode| match mode.operands[..] {
            [
                _,
                Operand::ExecutionMode(ExecutionMode::LocalSize),
                Operand::LiteralBit32(x),
                Operand::LiteralBit32(y),
                Operand::LiteralBit32(z),
            ] => Some([x, y, z]),
            _ => None,
        });
        let mut needs_scalar_layout = false;
        for (variable, block, binding) in bindings(&module, model)? {
            needs_scalar_layout |=
                !block.is_some_and(|block| layout::is_standard(&module, block, binding == CONSTANTS_BINDING));
            redecorate(&mut words, variable, Decoration::DescriptorSet, 0)?;
            redecorate(&mut words, variable, Decoration::Binding, binding)?;
        }
        Ok(Self { words, entry, threads: threads.unwrap_or([1; 3]), needs_scalar_layout })
    }
}

/// Refuses what the device has not enabled, since a driver may then do anything.
fn check_requirements(module: &dr::Module, vulkan: u32) -> Result<(), GpuError> {
    let newest = match vulkan {
        0 => (1, 0),
        1 => (1, 3),
        2 => (1, 5),
        _ => (1, 6),
    };
    if let Some((major, minor)) =
        module.header.as_ref().map(dr::ModuleHeader::version).filter(|&v| v > newest)
    {
        return unsupported(format!("SPIR-V {major}.{minor} on Vulkan 1.{vulkan}"));
    }
    for operand in module.capabilities.iter().chain(&module.extensions).flat_map(|line| &line.operands) {
        use Capability::*;
        let since = match operand {
            Operand::Capability(
                Shader | Matrix | SampledBuffer | ImageBuffer | ImageQuery | DerivativeControl,
            ) => Some(0),
            Operand::Capability(DemoteToHelperInvocation | DotProduct | DotProductInputAll) => Some(3),
            Operand::LiteralString(extension) => match extension.as_str() {
                "SPV_KHR_storage_buffer_storage_class" => Some(1),
                "SPV_KHR_float_controls" => Some(2),
                "SPV_EXT_demote_to_helper_invocation"
                | "SPV_KHR_integer_dot_product"
                | "SPV_KHR_terminate_invocation"
                | "SPV_KHR_non_semantic_info" => Some(3),
                _ => None,
            },
            _ => None,
        };
        if since.is_none_or(|since| since > vulkan) {
            return unsupported(format!("{operand}, which is not enabled on this device"));
        }
    }
    Ok(())
}

/// The buffer variables that the code uses, each with its type and the binding that it must get.
fn bindings(module: &dr::Module, model: ExecutionModel) -> Result<Vec<(Word, Option<Word>, u32)>, GpuError> {
    let code = module.functions.iter().flat_map(dr::Function::all_inst_iter);
    let used: FxHashSet<Word> =
        code.flat_map(|line| &line.operands).filter_map(Operand::id_ref_any).collect();
    let mut bindings = Vec::new();
    for variable in module.types_global_values.iter().filter(|line| line.class.opcode == Op::Variable) {
        let (Some(id), Some(&Operand::StorageClass(class))) = (variable.result_id, variable.operands.first())
        else {
            continue;
        };
        let binding = match class {
            _ if !used.contains(&id) => continue,
            StorageClass::Input if is_decorated(module, id, Decoration::Location) => {
                return unsupported("an interpolated input");
            }
            StorageClass::Input | StorageClass::Output | StorageClass::Private | StorageClass::Workgroup => {
                continue;
            }
            StorageClass::UniformConstant => {
                return unsupported("an image or texel buffer (vkd3d needs --buffer-uav=storage-buffer)");
            }
            StorageClass::StorageBuffer => BUFFER_BINDING,
            StorageClass::Uniform => match pointee(module, variable) {
                Some(block) if is_decorated(module, block, Decoration::BufferBlock) => BUFFER_BINDING,
                Some(block) if is_decorated(module, block, Decoration::Block) => CONSTANTS_BINDING,
                _ => return unsupported("an array of buffers"),
            },
            _ => return unsupported(format!("a {class:?} variable")),
        };
        if binding == BUFFER_BINDING && model != ExecutionModel::GLCompute {
            return unsupported("a read-write buffer in a pixel shader");
        }
        if bindings.iter().any(|&(_, _, taken)| taken == binding) {
            return unsupported("two buffers of one kind");
        }
        bindings.push((id, pointee(module, variable), binding));
    }
    Ok(bindings)
}

fn pointee(module: &dr::Module, variable: &Instruction) -> Option<Word> {
    let pointer = module.types_global_values.iter().find(|line| line.result_id == variable.result_type)?;
    pointer.operands.last()?.id_ref_any()
}

fn is_decorated(module: &dr::Module, id: Word, decoration: Decoration) -> bool {
    module.annotations.iter().any(|line| line.operands.starts_with(&[Operand::IdRef(id), decoration.into()]))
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
    unsupported(format!("a buffer with no {decoration:?} decoration"))
}
