//! Printed text parses back to the same tree.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Item, Literal, Step, StmtKind, TypeName, UnaryOp};
use hlslsmith_hlsl::{Dialect, Scalar, Sources, parse, walk};

use crate::{EVERYTHING, compile, printed};

#[test]
fn printing_twice_changes_nothing() {
    let once = printed(EVERYTHING);
    assert!(once.starts_with("// inputs: 1 2 0x3f800000\n// dialect: fxc\n"));
    assert_eq!(printed(&once), once);
    compile(&once, Dialect::Fxc).unwrap();
}

#[test]
fn an_else_stays_with_its_if() {
    let text = "void f()\n{\n    if (a) {\n        if (b)\n            x;\n    } else\n        y;\n}\n";
    let mut unit = parse(&mut Sources::new("test.hlsl", text)).unwrap();
    let Item::Function(function) = &mut unit.items[0] else { panic!() };
    let StmtKind::If { then, .. } = &mut function.body.as_mut().unwrap()[0].kind else { panic!("no `if`") };
    let inner = walk::stmts(&**then).nth(1).unwrap().clone();
    **then = inner;
    assert_eq!(unit.to_string(), text);
}

fn random_expression(rng: &mut fastrand::Rng, depth: u32) -> Expr {
    use BinaryOp::*;
    let op = rng.choice([Add, Subtract, Divide, ShiftRight, BitAnd, BitXor, BitOr]).unwrap();
    let test = rng.choice([Less, Greater, Equal, And, Or]).unwrap();
    let unary = rng.choice([UnaryOp::Plus, UnaryOp::Negate, UnaryOp::Not]).unwrap();
    let step = rng.choice([Step::PreIncrement, Step::PreDecrement, Step::PostIncrement]).unwrap();
    let choice = rng.u32(..if depth == 0 { 3 } else { 15 });
    let float = f32::from_bits(rng.u32(..f32::INFINITY.to_bits()));
    let mut child = || Box::new(random_expression(rng, depth - 1));
    Expr::from(match choice {
        0 => ExprKind::Name("a".into()),
        1 => ExprKind::Literal(Literal::Int { value: 14, hex: depth.is_multiple_of(2) }),
        2 => ExprKind::Literal(Literal::float(float)),
        3 => ExprKind::Unary(unary, child()),
        4 => ExprKind::Step(step, child()),
        5 | 6 => ExprKind::Binary(op, child(), child()),
        7 => ExprKind::Binary(test, child(), child()),
        8 => ExprKind::Assign(depth.is_multiple_of(2).then_some(op), child(), child()),
        9 => ExprKind::Conditional(child(), child(), child()),
        10 => ExprKind::Comma(child(), child()),
        11 => ExprKind::Member(child(), "x".into()),
        12 => ExprKind::Index(child(), child()),
        13 => ExprKind::Call("f".into(), vec![*child(), *child()]),
        _ => ExprKind::Cast(TypeName::Scalar(Scalar::Int), child()),
    })
}

#[test]
fn random_expressions_survive_a_round_trip() {
    let shape = |mut expr: Expr| {
        walk::rewrite_exprs(&mut expr, |node| node.span = Default::default());
        format!("{expr:?}")
    };
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let expr = random_expression(&mut rng, 4);
        let mut unit = parse(&mut Sources::new("test.hlsl", format!("int r = ({expr});"))).unwrap();
        let Item::Declaration(mut declaration) = unit.items.remove(0) else { panic!() };
        let parsed = declaration.declarators.remove(0).initializer.unwrap();
        assert_eq!(shape(parsed), shape(expr.clone()), "{expr}");
    }
}
