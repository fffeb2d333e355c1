//! The front end, tested through shaders.

mod checker;
mod declarations;
mod files;
mod header;
mod limits;
mod mutations;
mod preprocessor;
mod printer;
mod refusals;

use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Error, Sources, check};

/// Uses every kind of declaration, statement and expression.
const EVERYTHING: &str = include_str!("everything.hlsl");

/// `text` is the body of `main`, after any declarations and `---`. It sees the uniform `u`.
fn shader(text: &str) -> String {
    let (declarations, body) = text.split_once("---").unwrap_or(("", text));
    format!("uint4 u;\n{declarations}\nfloat4 main() : SV_Target {{ {body} return 0; }}")
}

fn compile(text: &str, dialect: Dialect) -> Result<Program, Error> {
    check(&Case::parse(&mut Sources::new("test.hlsl", text))?.unit, dialect)
}

#[track_caller]
fn printed(text: &str) -> String {
    let mut sources = Sources::new("test.hlsl", text);
    Case::parse(&mut sources).unwrap_or_else(|error| panic!("{}", sources.render(&error))).to_string()
}
