//! Reads SPIR-V into the IR, in four steps.
//!
//! 1. [`binary`] splits the words into instructions.
//! 2. [`module`] and [`types`] sort those into declarations, functions and blocks.
//! 3. [`validate`] checks structure, dominance and types. What it lets through cannot make the last step panic.
//! 4. [`translate`] inlines the entry point's calls and writes its blocks as nested statements.
//!
//! `Invalid` blames a compiler, so it is kept for what SPIR-V or Vulkan certainly forbids. Its messages name the
//! rule in fixed words, because findings are grouped by them. Everything else that stops us is `Unsupported`.

mod binary;
mod bytes;
mod images;
mod matrices;
mod module;
mod names;
mod operations;
mod team;
mod translate;
mod types;
mod unused;
mod validate;

use hlslsmith_ir as ir;

use crate::Result;

/// Validates a SPIR-V module and translates its entry point: the one called `main`, or else the first.
///
/// It reads pixel, vertex and compute shaders on Booleans and numbers of 16, 32 and 64 bits. It leaves capabilities, signedness and
/// the order of sections to spirv-val.
pub fn read_spirv(bytes: &[u8]) -> Result<ir::Module> {
    let words = binary::words(bytes)?;
    let mut binary = binary::Binary::decode(&words)?;
    bytes::fuse(&mut binary);
    unused::drop_short_numbers(&mut binary);
    let module = module::Module::new(&binary)?;
    let structures = validate::validate(&module)?;
    translate::translate(&module, &structures)
}
