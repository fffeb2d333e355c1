//! Every fault, with the stage in which it strikes.

use super::{Row, Strike, source};
use crate::pipeline::INLINE;

const fn row(name: &'static str, strike: Strike, description: &'static str) -> Row {
    Row { name, description, is_rare: false, strike }
}

pub(super) const TABLE: &[Row] = &[
    row(
        "do-while-continue",
        Strike::Source(source::do_while_continue),
        "`continue` skips a do-while's condition",
    ),
    row(
        "dropped-discard",
        Strike::Before(INLINE, dropped_discard),
        "a `discard` in a called function is lost",
    ),
];

fn dropped_discard(module: &mut hlslsmith_ir::Module) {
    for function in &mut module.functions[1..] {
        hlslsmith_ir::walk_bodies_mut(&mut function.body, &mut |body| {
            body.retain(|stmt| !matches!(stmt, hlslsmith_ir::Stmt::Discard(_)))
        });
    }
}
