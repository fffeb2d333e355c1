//! Each planted fault spoils a small shader that is right without it, and is blamed on its own stage.

use hlslsmith_compiler::{Fault, Options};

use crate::stages::written;

/// The functions that the examples call. Each example is the body of a `main` that returns `r`.
const PRELUDE: &str = "
    // inputs: 0 1
    // inputs: 1 2
    // inputs: 2 0
    // inputs: 5 0xfffffffd
    uint n;
    int m;
    static uint zero, calls = 0;
    uint next() { return ++calls; }
    void bump(inout int x) { x++; }
    uint find() { for (uint i = 0; i < 4; i++) if (i == n) return i; return 9; }
    uint find_pair() { for (uint i = 0; i < n; i++) for (uint j = 0; j < n; j++) if (i + j == 1) return i; return 9; }
    uint choose() { switch (n) { case 1: return 3; default: break; } return 9; }
    uint nested() { if (n > 0) { calls++; if (m > 0) return 3; calls++; } return 9; }
    uint drop_at_two() { if (n == 2) discard; return 1; }
    uint count_odd() { uint sum = 0; for (uint i = 0; i < 3; i++) { if (i == 1) continue; sum++; } return sum; }
    uint find_at(uint x) { [loop] for (uint i = 0; i < 2; i++) if (i == x) return i; return 9; }";

const EXAMPLES: &[(&str, &str)] = &[
    ("do-while-continue", "do { if (++r.x == 1) continue; } while (r.y++ < n);"),
    ("skipped-iterator", "for (; r.x++ < n; r.y++) if (r.x == 1) continue;"),
    ("iterator-twice", "for (; r.x++ < n; r.y++) if (r.x == 1) continue;"),
    ("do-while-tests-first", "do r.x++; while (r.x < n);"),
    ("continue-leaves-switch", "for (; r.x < n; r.x++) { switch (r.x) { case 1: continue; } r.y++; }"),
    ("unroll-count-ignored", "[unroll(2)] for (; r.x < n; r.x++);"),
    ("wrong-short-circuit", "r.x = n && next(); r.y = calls;"),
    ("lost-copy-out", "bump(r.x);"),
    ("target-evaluated-twice", "uint a[3] = { 1, 2, 3 }; a[next()] += 1; r.x = calls;"),
    ("postfix-gives-new", "r.x = r.y--;"),
    ("sorted-swizzle-store", "r.zx = uint2(1, 2);"),
    ("true-is-minus-one", "r.xy = n < uint2(1, 2);"),
    ("static-not-zeroed", "r.x = zero;"),
    ("initialiser-runs-once", "for (; r.x < n; r.x++) { uint x = 0; r.y += ++x; }"),
    ("return-leaves-loop", "r.x = find();"),
    ("return-leaves-switch", "r.x = choose();"),
    ("dropped-discard", "drop_at_two();"),
    ("continue-in-iterator-call", "for (; r.x < n; r.x += count_odd());"),
    ("division-by-shift", "r.x = m / 2;"),
    ("unsigned-comparison", "int x = -1; r.x = x < 1;"),
    ("zero-minus", "r.x = r.y - n;"),
    ("first-component", "r.xy = uint2(1, 2) + 3;"),
    ("stale-after-partial-store", "r.yz = n; r.x = r.y + 1;"),
    ("stale-after-indexed-store", "uint a[2] = { 1, 2 }; a[n & 1] = 3; r.x = a[0];"),
    (
        "stale-after-switch-in-loop",
        "for (; r.x < n; r.x++) switch (m) { case 2: r.y = 1; break; } r.z = r.y;",
    ),
    ("stale-source", "while (r.x < n) r.y += r.x++;"),
    ("one-body-switch-deleted", "switch (n) { case 1: case 2: r.x = 1; break; }"),
    ("single-trip-ignores-continue", "[loop] for (;;) { if (r.x++ < n) continue; break; }"),
    ("final-break-dropped", "[loop] for (; r.x < n; r.x++) if (r.x == 1) break;"),
    ("endless-loop-ends-code", "if (n) { for (;;) { if (++r.x > n) break; r.z++; } r.y = 1; }"),
    ("partial-store-kills", "r = n; r.x = m;"),
    ("overwritten-past-jump", "for (; r.x < n; r.x++) { r.y = 1; if (m == 2) continue; r.y = 2; }"),
    ("indexed-store-kills", "uint a[2] = { 1, 2 }; a[n & 1] = 3; r.x = a[1];"),
    ("no-back-edge", "uint last = 7; for (; r.x < n; r.x++) { r.y = last; last = r.x; }"),
    ("unroll-drops-last-test", "[unroll] while (r.x++ < 2);"),
    ("unroll-one-trip-short", "[unroll] for (; r.x <= 2; r.x++);"),
    ("unroll-continue-leaves", "[unroll] for (; r.x < 2; r.x++) if (n) continue;"),
    ("unroll-break-continues", "[unroll] for (; r.x < 2; r.x++) if (n) break;"),
    ("flatten-speculates-store", "uint a[2] = { 1, 2 }; if (n) a[m & 1] = 3; r.x = a[1];"),
    ("flatten-arms-interfere", "if (m) r.x = 4; if (n) r.x += 1; else r.x *= 3;"),
    ("flatten-forgets-outer-condition", "if (n) { if (m) r.x = 1; }"),
    ("exit-flag-not-reset", "for (; r.x < n; r.x++) r.y += find_at(r.x);"),
    ("exit-leaves-one-level", "r.x = find_pair();"),
    ("exit-guards-one-level", "r.x = nested();"),
    (
        "register-reused-in-loop",
        "uint x = m * 3, y = 0; for (; r.x < n; r.x++) y = (y + x) * 5 + 1; r.y = y;",
    ),
    ("packed-swizzle", "r = uint4(n, m, 3, 4) * n; r.yz = r.zw + r.xy;"),
    ("lost-fall-through", "switch (n) { case 1: r.x++; case 2: r.y++; }"),
    ("inverted-continuec", "while (r.x++ < n) { if (r.x == 1) continue; r.y++; }"),
    ("lost-negation", "r.x = n - m;"),
    ("signed-min-max", "r.x = min(n, (uint)m);"),
    ("too-few-temps", "uint a[2] = { 1, 2 }; a[n & 1] = 3; r.x = a[m & 1];"),
    ("lost-case-label", "switch (n) { case 1: case 2: r.x = 1; break; }"),
    ("discard-in-continuing", "for (; r.x < n; r.x += drop_at_two());"),
    ("swapped-phi", "uint x = 0, y = 7; for (; x < n; x++) y *= 3; r.x = y;"),
    ("logical-shift", "r.x = m >> 1;"),
    ("switch-without-merge", "switch (n) { case 1: r.x = 1; break; case 2: r.x = 2; break; }"),
];

/// Examples that fxc refuses.
const LIKE_C: &[&str] = &["continue-leaves-switch", "lost-fall-through"];

fn shader(name: &str, body: &str) -> String {
    let dialect = if LIKE_C.contains(&name) { "glslang" } else { "fxc" };
    format!("// dialect: {dialect}{PRELUDE} uint4 main() : SV_Target {{ uint4 r = 0; {body} return r; }}")
}

fn with(faults: &[Fault]) -> Options {
    Options { faults: faults.to_vec(), ..Options::default() }
}

#[test]
fn each_fault_is_blamed_on_its_stage() {
    let mut wrong = Vec::new();
    for &fault in Fault::ALL.iter().filter(|fault| !fault.is_rare()) {
        let (name, body) = EXAMPLES.iter().find(|(name, _)| *name == fault.name()).expect("an example");
        let blamed =
            [&[][..], &[fault]].map(|faults| written(&shader(name, body), with(faults)).blame().unwrap());
        wrong.extend((blamed != [None, Some(fault.stage())]).then_some((fault, blamed)));
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_long_loop_goes_wrong_on_trip_1000() {
    let blamed = [999, 1000].map(|trips| {
        let text = format!("// inputs: {trips}\nuint n; uint main() : SV_Target {{ uint i = 0; do i++; while (i < n); return i; }}");
        written(&text, with(&["trip-1000".parse().unwrap()])).blame().unwrap()
    });
    assert_eq!(blamed, [None, Some("lower")]);
}

#[cfg(feature = "smt")]
#[test]
fn rare_faults_escape_testing_and_not_the_prover() {
    use hlslsmith_compiler::{emit_spirv, emit_tpf, optimize};
    use hlslsmith_oracle::smt::{Proof, Settings, prove};
    use hlslsmith_oracle::{read_spirv, read_tpf};

    let text = shader("", "uint x = n; r.x = (x + 3) * 5 + (x & 6);");
    let rare = Fault::ALL.iter().filter(|fault| fault.name().starts_with("rare-"));
    assert!(rare.clone().count() >= 5);
    for &fault in rare {
        let mut shader = written(&text, with(&[fault]));
        assert_eq!(shader.blame().unwrap(), None, "{fault}");
        let module = optimize(&shader.program, &shader.options, &mut |_, _| ()).unwrap();
        let code = match fault.stage() {
            "tpf" => read_tpf(&emit_tpf(&module, &shader.options).unwrap()),
            _ => read_spirv(&emit_spirv(&module, &shader.options).unwrap()),
        };
        let proof = prove(&shader.program, &code.unwrap(), &Settings::default());
        let Proof::Counterexample { inputs } = proof else { panic!("{fault}: {proof:?}") };
        shader.case.inputs = vec![inputs];
        let replayed = crate::expectation::Expectation::new(shader.case, shader.options);
        assert_eq!(replayed.blame().unwrap(), Some(fault.stage()), "{fault}");
    }
}
