//! The SPIR-V back end: a simple module becomes a Vulkan shader whose entry point has the name that the source gave it.
//!
//! Every resource is in set 0, under its own name. The code computes what the IR does under Direct3D's rules, and uses
//! only operations that Vulkan defines.
//!
//! [`legalize`] first reshapes the IR into what structured SPIR-V can say, and [`registers`] finds out which
//! values cross control flow. Then [`flow`] writes the blocks in one walk.

mod bounds;
mod flow;
mod interface;
mod legalize;
mod memory;
mod ops;
mod registers;
mod resources;
mod shape;
mod swiftshader;
mod team;
mod values;
mod writer;

use hlslsmith_ir::Module;
use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr;

pub use shape::{DiscardForm, LoopForm, SpirvShape, ValueForm, Workarounds};

use crate::pipeline::SPIRV;
use crate::{Error, Options, faults};

/// Translates a simple module to a SPIR-V binary, in the shape that the options choose.
pub fn emit_spirv(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    if !module.is_simple() {
        return Err(Error::Invalid { stage: SPIRV, message: "the module is not simple".into() });
    }
    let mut module = module.clone();
    faults::before(SPIRV, &mut module, &options.faults);
    let mut shape = options.spirv;
    team::prepare_atomics(&mut module)?;
    match (team::needs_helpers(&module.functions[0].body, &mut false), shape.workarounds) {
        (true, Workarounds::Naga) => {
            return Err(Error::unsupported("helper lanes after a `discard`, for naga"));
        }
        (true, _) => shape.discard = DiscardForm::Demote,
        (false, Workarounds::Naga) => shape.discard = DiscardForm::Kill,
        (false, _) => {}
    }
    module.linkage.reconverges =
        shape.workarounds != Workarounds::Naga && team::needs_reconvergence(&module.functions[0].body);
    bounds::guard_texels(&mut module);
    let mut module = legalize::legalize(module, shape);
    if shape.workarounds == Workarounds::SwiftShader {
        swiftshader::work_around(&mut module);
    }
    let mut spirv = flow::translate(&module, shape);
    faults::in_spirv(&mut spirv, &options.faults);
    Ok(spirv.assemble().into_iter().flat_map(u32::to_le_bytes).collect())
}

/// The text form of a SPIR-V binary, or why it has none.
pub fn disassemble_spirv(bytes: &[u8]) -> Result<String, String> {
    Ok(dr::load_bytes(bytes).map_err(|error| error.to_string())?.disassemble() + "\n")
}
