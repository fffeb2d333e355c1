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

/// Comes after the prelude in the examples below, whose `main` also has the pixel's number `p`.
const RESOURCES: &str = "
    RWStructuredBuffer<uint4> b : register(u2);
    RWByteAddressBuffer raw : register(u3);
    ConsumeStructuredBuffer<uint> queue : register(u4);
    StructuredBuffer<uint3> first : register(t0), second : register(t1);
    Texture2D<float4> map : register(t2);
    SamplerState nearest : register(s0);";

const RESOURCE_EXAMPLES: &[(&str, &str)] = &[
    ("swapped-resources", "r.xyz = first[p] - second[p];"),
    ("swapped-targets", "other = 1;"),
    ("padded-stride", "r.xyz = first[p];"),
    ("counter-off-by-one", "if (p == 0) for (uint i = 0; i < 4; i++) r.x = 8 * r.x + queue.Consume();"),
    ("aligned-byte-address", "raw.Store(8 * p + 4, 99);"),
    ("load-passes-store", "raw.Store(8 * p, 99); r.x = raw.Load(8 * p + 4 * (n & 1));"),
    ("load-leaves-loop", "for (; r.x < n; r.x++) b[p].x += 1;"),
    ("store-survives-discard", "if (n) discard; b[p] = 99;"),
    ("store-passes-continue", "for (; r.x < n; r.x++) { b[p] = 99; if (m) continue; r.y += b[p].x; }"),
    ("store-passes-discard", "b[p] = 99; if (n) discard;"),
    ("store-kills-store", "b[2 * p] = 98; b[2 * p + 1] = 99;"),
    ("lost-level", "r = 16 * map.Load(int3(1, 1, n & 1));"),
    ("gathers-red", "r = 16 * map.GatherGreen(nearest, 0.3);"),
    ("lost-sample-offset", "r = 16 * map.SampleLevel(nearest, 0.3, 0, int2(2, 1));"),
];

/// Comes after the prelude in the examples below, which are in HLSL 2021.
const TYPES: &str = "
    uint2x2 grid;
    struct Tally { uint total; int small : 3; void add(uint x) { total += x; } };
    uint pair(uint a, uint b) { return 10 * a + b; }
    void skip() {}
    void count_unless(uint x) { if (x) return skip(); calls++; }";

const TYPE_EXAMPLES: &[(&str, &str)] = &[
    ("shared-result", "r.x = pair(find_at(n), find_at(m));"),
    ("void-call-stays", "count_unless(n); r.x = calls;"),
    ("column-order-ignored", "r.xy = grid[0];"),
    ("matrix-swizzle-by-column", "r.x = uint2x2(1, 2, 3, 4)._m01;"),
    ("matrix-only-reshaped", "r.xy = transpose(uint2x2(1, 2, 3, 4))[0];"),
    ("zero-extended", "r.x = (uint)((int64_t)m >> 32);"),
    ("lost-high-word", "r.x = (uint)((uint64_t)n * 0xffffffffull >> 32);"),
    ("double-through-float", "r.x = (uint)(double)(n + 0x10000001);"),
    ("method-on-copy", "Tally t = (Tally)0; t.add(n); r.x = t.total;"),
    ("unsigned-bit-field", "Tally t = (Tally)0; t.small = m; r.x = t.small;"),
];

const GROUPS: &str = "// groups: 2
    RWStructuredBuffer<uint> b;
    [numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { b[id.x] = 99; }";

/// Each is the body of a compute shader of eight threads, in which thread `i` gives `r`.
const TEAM_EXAMPLES: &[(&str, &str)] = &[
    ("wave-op-hoisted", "if (i & 1) r = WaveActiveCountBits(true);"),
    (
        "wave-op-sunk",
        "for (;;) if ((i & 1) == WaveReadLaneFirst(i & 1)) { r = WaveActiveCountBits(true); break; }",
    ),
    ("wave-branches-merged", "if (i & 1) r = WaveActiveSum(i); else r = WaveActiveSum(2 * i);"),
    ("lost-barrier", "tile[i] = i; GroupMemoryBarrierWithGroupSync(); r = tile[7 - i];"),
    ("widened-shared-store", "tile[i] = i; r = tile[i];"),
    ("plain-atomic-add", "tile[i] = 0; GroupMemoryBarrierWithGroupSync(); InterlockedAdd(tile[0], 1);"),
];

const HELPERS: &str =
    "float4 main(float4 at : SV_Position) : SV_Target { if (at.x < 1) discard; return ddx(at.x); }";

fn in_team(body: &str) -> String {
    format!(
        "groupshared uint tile[8]; RWStructuredBuffer<uint4> results;
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{ uint r = 0; {body} results[i] = r; }}"
    )
}

fn example(name: &str) -> String {
    let body =
        |table: &[(&str, &'static str)]| table.iter().find(|(own, _)| *own == name).map(|(_, body)| *body);
    match (body(EXAMPLES), body(TYPE_EXAMPLES), body(RESOURCE_EXAMPLES)) {
        (Some(body), ..) => shader(name, body),
        (_, Some(body), _) => format!(
            "// dialect: dxc2021\n// inputs: 1 2 0 0 1 2 0 0 3 4{PRELUDE}{TYPES} uint4 main() : SV_Target {{ uint4 r = 0; {body} return r; }}"
        ),
        (.., Some(body)) => format!(
            "// contents: nearest (filter point){PRELUDE}{RESOURCES} uint4 main(float4 at : SV_Position, out uint4 other : SV_Target1) : SV_Target \
             {{ uint p = (uint)at.x + 8 * (uint)at.y; uint4 r = 0; other = 0; {body} return r; }}"
        ),
        _ if name == "group-forgotten" => GROUPS.into(),
        _ if name == "kill-for-demote" => HELPERS.into(),
        _ => in_team(body(TEAM_EXAMPLES).unwrap_or_else(|| panic!("{name} has no example"))),
    }
}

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
        let text = example(fault.name());
        let blamed = [&[][..], &[fault]].map(|faults| written(&text, with(faults)).blame().unwrap());
        wrong.extend((blamed != [None, Some(fault.stage())]).then_some((fault, blamed)));
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_difference_is_excused_if_a_device_that_reconverges_less_might_not_show_it() {
    use hlslsmith_compiler::{emit_spirv, optimize};
    use hlslsmith_machine::{Fill, Skip};

    let options = with(&["wave-branches-merged".parse().unwrap()]);
    let judge = |body: &str, reconverges: bool| {
        let program = written(&in_team(body), options.clone()).program;
        let code = emit_spirv(&optimize(&program, &options, &mut |_, _| ()).unwrap(), &options).unwrap();
        let mut module = hlslsmith_lift::read_spirv(&code).unwrap();
        module.linkage.reconverges = reconverges;
        let environment = Fill::default().environment(&program.interface, &[], None).into();
        let expected = hlslsmith_reference::run(&program, &[], Default::default());
        let actual = hlslsmith_oracle::Linked::new(&module, &program.interface)
            .unwrap()
            .examine(&environment, &expected, None)
            .run;
        let is_excused = expected.coverage(Some(&actual)).skipped_because.contains_key(&Skip::Reconvergence);
        (expected.differences(&actual).next().is_some(), is_excused)
    };
    let twins = "if (i & 1) r = WaveActiveSum(i); else r = WaveActiveSum(2 * i);";
    let nested = format!("if (i < 6) {{ {twins} }}");
    assert_eq!(judge(&nested, true), (true, false));
    assert_eq!(judge(&nested, false), (false, true));
    // Where no thread is missing, even plain SPIR-V keeps them together.
    assert_eq!(judge(twins, false), (true, false));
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
    use hlslsmith_lift::{read_spirv, read_tpf};
    use hlslsmith_oracle::smt::{Proof, Settings, prove};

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
