//! What the compiler writes and what it refuses. That its code is right is tested in `check`, with the judges.

mod limits;
mod loops;
mod passes;

use hlslsmith_compiler::{Error, Options, optimize};
use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_ir::Module;

fn compile(text: &str, options: &Options) -> Result<Module, Error> {
    let case = Case::parse(&mut Sources::new("test.hlsl", text)).unwrap();
    optimize(&check(&case.unit, case.dialect.unwrap_or(Dialect::Fxc)).unwrap(), options, &mut |_, _| ())
}
