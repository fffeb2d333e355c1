//! The prover, with its first round of testing off, so that every verdict is the terms' and the solver's.
//!
//! Each shader in `tests/proofs` and `tests/interfaces` states its verdict in a `// proof:` line, and may ask to `// inject:` a fault or to
//! `// unwind:` only so far. The compiler sees it with `COMPILED` defined, and so can be given another shader.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hlslsmith_check::{Catalog, Checker, Shader};
use hlslsmith_compiler::{Fault, Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::Size;
use hlslsmith_gen::Skeletons;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_ir::{Dest, Mask, Memory, Module, Op, Operand, Stmt, Swizzle, walk_bodies_mut};
use hlslsmith_lift::{read_spirv, read_tpf};
use hlslsmith_oracle::smt::{Proof, Settings, prove, prove_with, refines};
use hlslsmith_reference::Source;

use crate::expectation::Expectation;
use crate::twins::{CHANGES, twins};

/// No test comes near this, so no verdict depends on the machine's speed.
const NO_HURRY: Duration = Duration::from_secs(3600);

fn patient(unwind: Option<u32>) -> Settings {
    Settings { unwind, timeout: NO_HURRY, test_first: false, ..Settings::default() }
}

fn case(text: &str) -> Case {
    Case::parse(&mut Sources::new("shader.hlsl", text)).unwrap()
}

fn program(text: &str) -> Program {
    let case = case(text);
    check(&case.unit, case.dialect.unwrap_or(Dialect::Fxc)).unwrap()
}

/// What the compiler is given.
fn compiled(text: &str) -> Program {
    let code = text.lines().position(|line| !line.starts_with("//")).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines.insert(code, "#define COMPILED");
    program(&lines.join("\n"))
}

fn back_ends(program: &Program, options: &Options) -> Vec<Module> {
    let module = optimize(program, options, &mut |_, _| {}).unwrap();
    let tpf = (!program.interface.teamwork.has_waves).then(|| read_tpf(&emit_tpf(&module, options).unwrap()));
    tpf.into_iter().chain([read_spirv(&emit_spirv(&module, options).unwrap())]).map(Result::unwrap).collect()
}

fn small_case(index: u64) -> Case {
    let options = hlslsmith_gen::Options { size: Size::Small, dialect: Dialect::Fxc, ..Default::default() };
    hlslsmith_gen::from_seed(11, index, &options)
}

fn shaders(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert!(paths.len() >= 15);
    paths
}

#[test]
fn each_shader_gets_the_verdict_that_it_states() {
    assert_stated_verdicts("proofs");
}

#[test]
fn so_does_each_shader_with_resources_or_varyings() {
    assert_stated_verdicts("interfaces");
}

fn assert_stated_verdicts(folder: &str) {
    let mut wrong = Vec::new();
    for path in shaders(folder) {
        let text = std::fs::read_to_string(&path).unwrap();
        let line = |key: &str| text.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")));
        let faults = line("inject").map(|name| name.parse().unwrap()).into_iter().collect();
        let settings = patient(line("unwind").map(|trips| trips.parse().unwrap()));
        let options = Options { faults, ..Options::default() };
        for module in back_ends(&compiled(&text), &options) {
            let source = program(&text);
            let proof = prove_with(&source, &module, &case(&text).input_sets(&source), &settings);
            let verdict = match &proof {
                Proof::Counterexample { inputs } => {
                    let shown = Case { inputs: vec![inputs.clone()], ..case(&text) };
                    assert!(!Expectation::new(shown, Options::default()).is_met_by(&module), "{path:?}");
                    "counterexample".into()
                }
                Proof::Bounded { depth, .. } => format!("bounded {depth}"),
                other => other.name().into(),
            };
            wrong.extend((line("proof") != Some(&verdict)).then(|| format!("{path:?}: {proof:?}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn one_source_refines_another_as_each_shader_states() {
    let mut wrong = Vec::new();
    for path in shaders("interfaces") {
        let text = std::fs::read_to_string(&path).unwrap();
        let programs = [program(&text), compiled(&text)];
        let [source, code] =
            programs.each_ref().map(|program| Source { program, settings: Default::default() });
        let sets = case(&text).input_sets(source.program);
        let environments: Vec<_> = sets.iter().map(|set| source.program.environment(set).unwrap()).collect();
        let proof = refines(&source, &code, &environments, &patient(None));
        if !text.starts_with(&format!("// proof: {}\n", proof.name())) {
            wrong.push(format!("{path:?}: {} {:?}", proof.name(), proof.caveat()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_loop_with_a_uniform_bound_is_proved_on_glslang() {
    let target = Catalog::default().target("glslang").unwrap();
    let shader = Shader::from_text(include_str!("../proofs/do-while-continue.hlsl"), &target).unwrap();
    assert_eq!(checker().prove(&shader, &target).unwrap().proof, Some(Proof::Proved));
}

#[test]
fn rare_faults_pass_testing_and_fail_the_proof() {
    let text = "// inputs: 1 2\n// inputs: 0xffffffff 0x80000000\ncbuffer Inputs { uint m, n; };
        uint twice(uint x) { return x + x; }
        uint4 main() : SV_Target { return uint4(m + n, m * n, m & n, twice(n)); }";
    let expectation = Expectation::new(case(text), Options::default());
    let faults: Vec<_> = Fault::ALL.iter().filter(|fault| fault.name().starts_with("rare-")).collect();
    assert!(faults.len() >= 5);
    for &fault in faults {
        let modules = back_ends(&expectation.program, &Options { faults: vec![fault], ..Options::default() });
        assert!(modules.iter().all(|module| expectation.is_met_by(module)), "{fault}");
        let proofs: Vec<_> =
            modules.iter().map(|module| prove(&expectation.program, module, &patient(None))).collect();
        assert!(
            proofs.iter().any(|proof| matches!(proof, Proof::Counterexample { .. })),
            "{fault}: {proofs:?}"
        );
    }
}

/// Makes instruction number `victim` give one more if the first uniform is `key`.
fn sabotage(module: &mut Module, victim: usize, key: u32) {
    let register = module.add_register(1);
    let (flag, scratch) = (Dest { register, mask: Mask::X }, Operand::Register(register, Swizzle::splat(0)));
    let mut seen = 0;
    walk_bodies_mut(&mut module.functions[0].body, &mut |body| {
        for index in (0..body.len()).rev() {
            let Stmt::Compute { dest, .. } = body[index] else { continue };
            seen += 1;
            if seen == victim {
                let extra = [
                    Stmt::Load {
                        dest: flag,
                        memory: Memory::Constants(hlslsmith_ir::ResourceId(0)),
                        row: Operand::splat(0),
                        swizzle: Swizzle::splat(0),
                    },
                    Stmt::compute(Op::Eq, flag, &[scratch, Operand::splat(key)]),
                    Stmt::compute(Op::Sub, dest, &[dest.register.into(), scratch]),
                ];
                body.splice(index + 1..index + 1, extra);
            }
        }
    });
}

/// The samples cannot see these differences, so only sound reasoning keeps them from being proved.
#[test]
fn nothing_is_proved_that_differs_on_one_input() {
    const KEY: u32 = 0x5bd1_e995;
    let mut differing = 0;
    for index in 0..60 {
        let mut case = small_case(index);
        case.inputs.iter_mut().for_each(|set| set.constants[0] = KEY);
        let expectation = Expectation::new(case.clone(), Options::default());
        let mut module = optimize(&expectation.program, &Options::default(), &mut |_, _| {}).unwrap();
        sabotage(&mut module, 1 + index as usize % 23, KEY);
        if !expectation.is_met_by(&module) {
            differing += 1;
            // Running out of time is no failure here.
            let settings = Settings { timeout: Duration::from_millis(200), ..patient(None) };
            assert_ne!(prove(&expectation.program, &module, &settings), Proof::Proved, "{case}\n{module}");
        }
    }
    assert!(differing >= 30, "{differing}");
}

#[test]
fn no_wrong_twin_is_proved() {
    for twin in twins(7).take(3 * CHANGES.len()) {
        // Running out of time is no failure here.
        let (proof, [source, wrong]) = (twin.prove(Duration::from_millis(500)), &twin.texts);
        assert_ne!(proof, Proof::Proved, "{}:\n{source}\n{wrong}", twin.change.name);
    }
}

#[test]
fn queries_are_written_as_smt_lib() {
    let (text, folder) = (include_str!("../proofs/rewritten-arithmetic.hlsl"), tempfile::tempdir().unwrap());
    let module = back_ends(&compiled(text), &Options::default()).remove(0);
    let to = |folder: &Path| Settings { dump: Some(folder.into()), ..patient(None) };
    assert_eq!(prove(&program(text), &module, &to(folder.path())), Proof::Proved);
    let first = folder.path().join("query-0001.smt2");
    assert!(std::fs::read_to_string(&first).unwrap().ends_with("(check-sat)\n"));
    let proof = prove(&program(text), &module, &to(&first));
    assert!(matches!(&proof, Proof::Unknown { reason } if reason.contains("cannot write")), "{proof:?}");
}

fn checker() -> Checker {
    let mut settings = hlslsmith_check::Settings::default();
    settings.proof = patient(None);
    Checker::new(settings)
}

#[test]
fn skeletons_are_distinct_and_valid() {
    // With six constructs that nest and two jumps, each with and without effects.
    assert_eq!(Skeletons::new(1, Dialect::Fxc).unwrap().count(), 16);
    for dialect in [Dialect::Fxc, Dialect::Glslang] {
        let skeletons = Skeletons::new(3, dialect).unwrap();
        let all: Vec<_> = (0..).map_while(|number| skeletons.get(number)).collect();
        let outlines: std::collections::HashSet<_> =
            all.iter().map(|skeleton| skeleton.outline.as_str()).collect();
        assert_eq!((all.len() as u64, outlines.len()), (skeletons.count(), all.len()));
        assert!(outlines.contains("for { do { if continue; } } with effects"));
        assert_eq!(outlines.contains("while { switch { continue; } into {} }"), dialect == Dialect::Glslang);
        for skeleton in all.iter().step_by(7) {
            assert!(check(&case(&skeleton.text).unit, dialect).is_ok(), "{}", skeleton.text);
        }
    }
    assert!(Skeletons::new(0, Dialect::Fxc).is_err() && Skeletons::new(9, Dialect::Fxc).is_err());
}
