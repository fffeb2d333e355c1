//! The search for a cure, with tests of the text that stand for compiler bugs.

use std::ops::ControlFlow::{Break, Continue};

use hlslsmith_rewrite::smallest_cure;

use crate::draft;

const SHADER: &str = "\
int u;
int main() : SV_Target
{
    int a = u & 3, b[4] = { 1, 2, 3, 4 };
    a += 1;
    a *= 3;
    a += 2;
    b[a++ & 3] <<= 1;
    a ^= u ? 5 : b[1];
    return a + b[2];
}
";

/// The steps that make all of `triggers` go.
fn cure(triggers: &[&str]) -> Option<Vec<(&'static str, usize)>> {
    let cure = smallest_cure(&draft(SHADER), &mut |it| {
        Continue(triggers.iter().all(|bad| !it.text().contains(bad)))
    })?;
    Some(cure.steps.iter().map(|step| (step.rewrite.name(), step.sites.len())).collect())
}

#[test]
fn only_the_places_that_matter_change() {
    assert_eq!(cure(&["*="]), Some(vec![("compound", 1)]));
    assert_eq!(cure(&["+="]), Some(vec![("compound", 2)]));
}

#[test]
fn one_rewrite_makes_room_for_another() {
    assert_eq!(cure(&["<<="]).unwrap()[1..], [("compound", 1)]);
}

#[test]
fn several_bugs_are_cured_together() {
    let expected = [("split-declaration", 1), ("compound", 1), ("conditional-as-if", 1)];
    assert_eq!(cure(&[", b[", "*=", "?"]).unwrap(), expected);
}

#[test]
fn the_test_can_end_the_search() {
    let mut tries = 0;
    let cure = smallest_cure(&draft(SHADER), &mut |_| {
        tries += 1;
        if tries < 5 { Continue(false) } else { Break(()) }
    });
    assert!(cure.is_none() && tries == 5);
}
