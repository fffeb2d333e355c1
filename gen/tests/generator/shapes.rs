//! Shapes that are no feature of their own, and without which mutants of the in-house compiler survive.

use std::sync::LazyLock;

use hlslsmith_gen::Options;
use hlslsmith_hlsl::typed::{Program, Stmt, StmtKind, SwitchArm};
use hlslsmith_hlsl::{Dialect, Type};

use crate::{accepted, batch};

static SHADERS: LazyLock<Vec<(String, Program)>> = LazyLock::new(|| {
    let options = Options { dialect: Dialect::Dxc2021, ..Options::default() };
    batch(10, 600, &options).map(|case| (case.to_string(), accepted(&case))).collect()
});

#[track_caller]
fn assert_common(has_shape: impl Fn(&str, &Program) -> bool) {
    let count = SHADERS.iter().filter(|(text, program)| has_shape(text, program)).count();
    assert!(count >= 3, "only {count} shaders have it");
}

fn has_switch(program: &Program, fits: fn(&[SwitchArm]) -> bool) -> bool {
    fn search(body: &[Stmt], fits: fn(&[SwitchArm]) -> bool) -> bool {
        body.iter().any(|stmt| match &stmt.kind {
            StmtKind::Switch { arms, .. } => fits(arms),
            StmtKind::If { then, otherwise, .. } => search(then, fits) || search(otherwise, fits),
            StmtKind::Loop(looped) => search(&looped.body, fits),
            _ => false,
        })
    }
    program.functions.iter().any(|function| search(&function.body, fits))
}

#[test]
fn a_switch_that_only_unlabelled_values_get_past() {
    fn leaves(arm: &SwitchArm) -> bool {
        let last = arm.body.last().map(|stmt| &stmt.kind);
        !arm.is_default && matches!(last, Some(StmtKind::Continue | StmtKind::Return(_)))
    }
    assert_common(|_, program| has_switch(program, |arms| arms.iter().all(leaves)));
}

#[test]
fn an_arm_without_code_that_falls_into_the_next() {
    assert_common(|_, program| {
        has_switch(program, |arms| arms.iter().rev().skip(1).any(|arm| arm.body.is_empty()))
    });
}

#[test]
fn the_bits_of_a_float_whose_sign_was_changed() {
    for change in ["int(-(float", "int(abs((float"] {
        assert_common(|text, _| {
            text.contains(&format!("as{change}")) || text.contains(&format!("asu{change}"))
        });
    }
}

#[test]
fn an_array_in_a_struct_in_an_array() {
    let is_deep = |ty: &Type| {
        matches!(ty, Type::Array(outer) if matches!(&outer.element, Type::Struct(record)
            if record.fields.iter().any(|field| matches!(field.ty, Type::Array(_)))))
    };
    assert_common(|_, program| program.variables.iter().any(|variable| is_deep(&variable.ty)));
}
