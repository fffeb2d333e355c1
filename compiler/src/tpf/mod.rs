//! The TPF back end: a simple module becomes a DXBC file of shader model 5.0.
//!
//! The IR first loses what TPF cannot say, continuing blocks and fall-through. Selection then gives a flat list
//! of TPF instructions with one `r` register for each value. Later steps fold moves and modifiers into operands,
//! and pack the values into few registers. Every step is linear in the code, but for the allocator's sorting.

mod allocate;
mod arithmetic;
mod continues;
mod declare;
mod fall_through;
mod fold;
mod liveness;
mod operands;
mod select;

use hlslsmith_hlsl::Span;
use hlslsmith_ir::Module;
use hlslsmith_tpf::MAX_TEMPS;

use crate::pipeline::TPF;
use crate::{Error, Options, faults};
use declare::Interface;

/// Takes a verified [simple](Module::is_simple) module. One that is past a limit of TPF is rejected.
pub fn emit_tpf(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    if !module.is_simple() {
        return Err(Error::Invalid { stage: TPF, message: "the module is not simple".into() });
    }
    let interface = Interface::new(module)?;
    let mut module = module.clone();
    faults::before(TPF, &mut module, &options.faults);
    let mut body = std::mem::take(&mut module.functions[0].body);
    continues::lower(&mut module, &mut body);
    fall_through::lower(&mut module, &mut body);

    let select::Selected { mut code, values, arrays } = select::select(&module, &interface, &body)?;
    let values = liveness::split(&mut code, values).len();
    fold::fold(&mut code, values);
    let ranges = liveness::split(&mut code, values);
    let temps = allocate::allocate(&mut code, &ranges);
    let rows: u64 = arrays.iter().copied().map(u64::from).sum();
    within(u64::from(temps) + rows, MAX_TEMPS, "temporary registers and array elements")?;
    code.iter_mut().for_each(operands::tidy);
    let mut shader = interface.shader(&module, temps, &arrays, code);
    faults::in_tpf(&mut shader.program.instructions, &options.faults);
    Ok(shader.write())
}

fn within(count: u64, maximum: u32, unit: &str) -> Result<(), Error> {
    if count <= maximum.into() {
        return Ok(());
    }
    Err(Error::limit(maximum as usize, &format!("{unit} in TPF"), Span::default()))
}
