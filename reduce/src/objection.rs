//! What the reference can run, but a report is better without: some compiler or test runner would stumble on it
//! before it reached the bug. A candidate may draw an objection only if the original did.

use hlslsmith_hlsl::typed::{Direction, Entry, ExprKind, Function, Program, Stmt, StmtKind};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_machine::{LoopHint, Placing, Slot};

pub(crate) fn objections(program: &Program) -> Vec<&str> {
    let Entry { inputs, outputs, .. } = &program.entry;
    let functions = || program.functions.iter().filter(|function| !function.is_intrinsic);
    let own = [
        (
            "compilers differ on a position that is no float",
            inputs.iter().any(|input| input.slot == Slot::Position && input.scalar != Scalar::Float),
        ),
        (
            "vkd3d's test runner probes one or four components",
            outputs.iter().any(|output| matches!(output.width, 2 | 3)),
        ),
        (
            "some compilers refuse a function that can end without a result",
            functions().any(|function| function.result != Type::Void && !returns(&function.body)),
        ),
        (
            "compilers differ on the register of a resource that states none",
            program
                .interface
                .resources
                .iter()
                .any(|it| it.placing == Placing::Open && !it.name.starts_with('$')),
        ),
        ("fxc refuses an out parameter that is not set", functions().any(ignores_an_output)),
    ];
    let refusals = program.refusals.iter().map(|refusal| refusal.message.as_str());
    own.into_iter().filter_map(|(objection, holds)| holds.then_some(objection)).chain(refusals).collect()
}

/// Whether every path plainly ends in a `return`.
fn returns(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Return(_) => true,
        StmtKind::If { then, otherwise, .. } => returns(then) && returns(otherwise),
        StmtKind::Switch { arms, .. } => {
            arms.iter().any(|arm| arm.is_default)
                && arms.iter().all(|arm| returns(&arm.body) && !breaks(&arm.body))
        }
        StmtKind::Loop(repeat) => {
            let is_endless =
                repeat.condition.as_ref().is_none_or(|test| matches!(test.kind, ExprKind::Literal(1)));
            is_endless && !breaks(&repeat.body) && !matches!(repeat.hint, Some(LoopHint::Unroll(Some(_))))
        }
        _ => false,
    })
}

/// Whether a `break` can leave the block.
fn breaks(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::If { then, otherwise, .. } => breaks(then) || breaks(otherwise),
        kind => matches!(kind, StmtKind::Break),
    })
}

fn ignores_an_output(function: &Function) -> bool {
    let outputs = function.parameters.iter().filter(|parameter| parameter.direction == Direction::Out);
    let mut ignored: Vec<_> = outputs.map(|parameter| parameter.variable).collect();
    for stmt in &function.body {
        stmt.walk(&mut |stmt| {
            for expr in stmt.expressions() {
                expr.walk(&mut |expr| {
                    let places = match &expr.kind {
                        ExprKind::Assign(place, _) => std::slice::from_ref(&**place),
                        ExprKind::Call(_, arguments) => arguments,
                        _ => &[],
                    };
                    ignored.retain(|&variable| !places.iter().any(|place| place.root() == Some(variable)));
                });
            }
        });
    }
    !ignored.is_empty()
}
