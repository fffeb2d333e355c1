//! Each pass really does its job.

use hlslsmith_compiler::{Fault, Options, Pass};
use hlslsmith_ir::{Module, Op, Operand, Stmt, walk};

use crate::compile;

fn after(passes: &[Pass], body: &str) -> Module {
    let text = format!("uint n, m; uint main() : SV_Target {{ {body} }}");
    compile(&text, &Options { passes: passes.to_vec(), ..Options::default() }).unwrap()
}

fn count(module: &Module, test: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    walk(&module.functions[0].body, &mut |stmt| count += usize::from(test(stmt)));
    count
}

/// How many statements pass `test` without the passes, and with them.
fn change(passes: &[Pass], body: &str, test: impl Fn(&Stmt) -> bool) -> (usize, usize) {
    (count(&after(&[], body), &test), count(&after(passes, body), &test))
}

fn is(wanted: Op) -> impl Fn(&Stmt) -> bool {
    move |stmt| matches!(stmt, Stmt::Compute { op, .. } if *op == wanted)
}

fn is_branch(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::If { .. } | Stmt::Switch { .. })
}

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(_))
}

#[test]
fn constants_fold_through_variables_and_arms_that_agree() {
    let body = "uint a = 2, b; if (n) b = a * 3; else b = 6; return b * b * (m * 1);";
    assert_eq!(change(&[Pass::FoldConstants], body, is(Op::Mul)), (4, 1));
    assert_eq!(change(&[Pass::FoldConstants], "return n / 8 + m / 6;", is(Op::UDiv)), (2, 1));
}

#[test]
fn stores_reach_loads_until_a_run_time_store() {
    let loads = |stmt: &Stmt| matches!(stmt, Stmt::Load { memory: hlslsmith_ir::Memory::Array(_), .. });
    let body = "uint a[2] = { n, 4 }; uint first = a[0]; a[m] = 1; return first + a[1];";
    assert_eq!(change(&[Pass::PropagateCopies], body, loads), (2, 1));
}

#[test]
fn dead_code_goes_even_if_it_feeds_itself() {
    let body =
        "uint unused = 1, a[3]; for (uint i = 0; i < n; i++) { unused *= 3; a[i] = unused; } return i;";
    assert_eq!(change(&[Pass::DeadCode], body, is(Op::Mul)), (1, 0));
    assert!(after(&[Pass::DeadCode], body).arrays.is_empty());
}

#[test]
fn dead_branches_go_with_loops_that_never_come_round() {
    let body =
        "uint r = n; do { if (false) r++; switch (2) { case 2: r *= 3; break; } } while (false); return r;";
    assert_eq!(change(&[Pass::DeadBranches], body, |stmt| is_branch(stmt) || is_loop(stmt)), (4, 0));
}

#[test]
fn only_loops_that_are_short_or_marked_unroll() {
    for (head, left) in [
        ("for (uint i = 0; i < 3; i++)", 0),
        ("for (uint i = 0; i < 300; i++)", 1),
        ("for (uint i = 0; i < n; i++)", 1),
        ("[loop] for (uint i = 0; i < 3; i++)", 1),
        ("[unroll] for (uint i = 0; i < 300; i++)", 0),
        ("[unroll(3)] for (uint i = 0; i < n; i++)", 0),
    ] {
        let body = format!("uint r = 0; {head} {{ if (r == m) continue; r += n; }} return r;");
        assert_eq!(change(&[Pass::Unroll], &body, is_loop), (1, left), "{head}");
    }
}

#[test]
fn only_harmless_arms_flatten() {
    for (branch, left) in [
        ("if (n) r = m;", 0),
        ("[branch] if (n) r = m;", 1),
        ("if (n) r /= n;", 1),
        ("[flatten] if (n) discard;", 1),
    ] {
        assert_eq!(
            change(&[Pass::Flatten], &format!("uint r = 1; {branch} return r;"), is_branch),
            (1, left),
            "{branch}"
        );
    }
}

#[test]
fn the_standard_list_computes_a_constant_shader() {
    let body = "uint r = 0, a[3] = { 1, 2, 3 };
        [unroll] for (uint i = 0; i < 3; i++) [unroll] for (uint j = 0; j <= i; j++) r += a[j];
        return r;";
    let module = after(&Options::default().passes, body);
    assert!(
        matches!(
            module.functions[0].body[..],
            [Stmt::Compute { args: [Operand::Constant([10, ..]), ..], .. }]
        ),
        "{module}"
    );
}

#[test]
fn names_are_read_back() {
    for &fault in Fault::ALL {
        assert_eq!(fault.name().parse(), Ok(fault));
    }
    for &pass in Pass::ALL {
        assert_eq!(pass.name().parse(), Ok(pass));
    }
    assert!("no-such-fault".parse::<Fault>().unwrap_err().contains("no-such-fault"));
}
