//! Checks the rules that translation relies on, in every function and block whether or not it can run.

mod computations;
mod instructions;
mod resources;
mod structure;
mod team;

pub(super) use structure::Structure;

use super::Result;
use super::module::Module;
use instructions::Checker;

/// Returns the structure of each function.
pub(super) fn validate(module: &Module) -> Result<Vec<Structure>> {
    for &global in &module.globals {
        Checker::global(module, global)?;
    }
    let functions = module.functions.iter().map(|function| {
        let structure = Structure::new(function)?;
        Checker::function(module, function, &structure)?;
        Ok(structure)
    });
    functions.collect()
}
