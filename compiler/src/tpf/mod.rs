//! The TPF back end: a simple module becomes a DXBC file of shader model 5.0, or 5.1 if its registers need that.
//!
//! The IR first loses what TPF cannot say, continuing blocks and fall-through. Selection then gives a flat list
//! of TPF instructions with one `r` register for each value. Later steps fold moves and modifiers into operands,
//! and pack the values into few registers. Every step is linear in the code, but for the allocator's sorting.

mod access;
mod allocate;
mod arithmetic;
mod continues;
mod doubles;
mod fall_through;
mod fold;
mod liveness;
mod operands;
mod resources;
mod select;
mod team;
mod varyings;

use hlslsmith_hlsl::Span;
use hlslsmith_ir::Module;
use hlslsmith_machine::Stage;
use hlslsmith_tpf::{self as tpf, Chunk, File, Instruction, MAX_TEMPS, Opcode, Program, Shader};

use crate::pipeline::TPF;
use crate::{Error, Options, Pass, faults};
use varyings::Signature;

/// Takes a verified [simple](Module::is_simple) module. One that is past a limit of TPF is rejected.
pub fn emit_tpf(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    if !module.is_simple() {
        return Err(Error::Invalid { stage: TPF, message: "the module is not simple".into() });
    }
    if module.resources.iter().any(|resource| resource.count != 1) {
        return Err(Error::Invalid { stage: TPF, message: "a resource is an array".into() });
    }
    if module.resources.iter().any(|resource| resource.ends_in_short) {
        return Err(Error::unsupported(doubles::SHORTS));
    }
    team::require_support(module)?;
    let (inputs, outputs) = (Signature::new(module, File::Input)?, Signature::new(module, File::Output)?);
    let mut module = module.clone();
    if access::has_unfolded_offset(&module) {
        [Pass::FoldConstants, Pass::PropagateCopies].into_iter().for_each(|pass| pass.run(&mut module));
    }
    faults::before(TPF, &mut module, &options.faults);
    let mut body = std::mem::take(&mut module.functions[0].body);
    continues::lower(&mut module, &mut body);
    fall_through::lower(&mut module, &mut body);
    let twins = doubles::Twins::add(&mut module, &mut body);

    let select::Selected { mut code, values, arrays } =
        select::select(&module, &twins, &inputs, &outputs, &body)?;
    let values = liveness::split(&mut code, values).len();
    fold::fold(&mut code, values);
    let ranges = liveness::split(&mut code, values);
    let temps = allocate::allocate(&mut code, &ranges);
    code.iter_mut().for_each(operands::tidy);
    let has_doubles = doubles::expand(&mut code, temps);
    let temps = temps + 2 * u32::from(has_doubles);
    let rows: u64 = arrays.iter().copied().map(u64::from).sum();
    within(u64::from(temps) + rows, MAX_TEMPS, "temporary registers and array elements")?;

    let bound = resources::bind(&module, &mut code)?;
    let flags = Instruction::REFACTORING_ALLOWED
        | (Instruction::TESTS_EARLY * u32::from(module.linkage.tests_early))
        | (Instruction::HAS_DOUBLES * u32::from(has_doubles));
    let mut instructions = vec![Instruction::new(Opcode::DclGlobalFlags, []).with_controls(flags)];
    instructions.extend(bound.declarations);
    instructions.extend(team::declare_shared(&module, &mut code)?);
    let (inputs, outputs) =
        (inputs.declare_inputs(&code, &mut instructions), outputs.declare_outputs(&mut instructions));
    instructions.extend(declare_storage(module.stage, temps, &arrays).chain(code));
    faults::in_tpf(&mut instructions, &options.faults);
    let stage = match module.stage {
        Stage::Pixel => tpf::Stage::Pixel,
        Stage::Vertex => tpf::Stage::Vertex,
        Stage::Compute { .. } => tpf::Stage::Compute,
    };
    let program = Program { stage, model: (5, bound.has_ranges.into()), instructions };
    let mut other_chunks = vec![Chunk::reflection(&program, &bound.bindings)];
    other_chunks.extend(has_doubles.then(Chunk::needs_doubles));
    Ok(Shader { inputs, outputs, program, other_chunks }.write())
}

fn declare_storage(stage: Stage, temps: u32, arrays: &[u32]) -> impl Iterator<Item = Instruction> {
    let declare = |opcode, words: &[u32]| Instruction::new(opcode, []).with_words(words);
    let arrays = arrays
        .iter()
        .zip(0..)
        .map(move |(&rows, number)| declare(Opcode::DclIndexableTemp, &[number, rows, 4]));
    let group = if let Stage::Compute { threads } = stage {
        Some(declare(Opcode::DclThreadGroup, &threads))
    } else {
        None
    };
    (temps > 0).then(|| declare(Opcode::DclTemps, &[temps])).into_iter().chain(arrays).chain(group)
}

fn within(count: u64, maximum: u32, unit: &str) -> Result<(), Error> {
    if count <= maximum.into() {
        return Ok(());
    }
    Err(Error::limit(maximum as usize, &format!("{unit} in TPF"), Span::default()))
}
