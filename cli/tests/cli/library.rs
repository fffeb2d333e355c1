//! The Rust interface, as a compiler's author uses it.

use hlslsmith::Compiler;
use hlslsmith_compiler::{Options, emit_tpf, optimize};
use hlslsmith_hlsl::{Case, Sources, check};

fn with_faults(names: &[&str]) -> Compiler {
    let faults = names.iter().map(|name| name.parse().unwrap()).collect();
    let options = Options { faults, ..Options::default() };
    Compiler::function(move |hlsl, profile| {
        assert_eq!(profile, if hlsl.contains("numthreads") { "cs_5_0" } else { "ps_5_0" });
        let case = Case::parse(&mut Sources::new("", hlsl)).unwrap();
        let program = check(&case.unit, case.dialect.unwrap()).unwrap();
        let module = optimize(&program, &options, &mut |_, _| ());
        module.and_then(|module| emit_tpf(&module, &options)).map_err(|error| error.to_string())
    })
}

#[test]
fn resources_are_generated_when_they_are_asked_for() {
    let has_texture = |compiler: Compiler| (0..40).any(|seed| compiler.generate(seed).contains("Texture"));
    assert!(has_texture(with_faults(&[]).with_any_interface()) && !has_texture(with_faults(&[])));
}

#[test]
fn a_right_compiler_agrees_and_has_nothing_to_reduce() {
    let compiler = with_faults(&[]).with_dialect("vkd3d").unwrap();
    for shader in (0..10).map(|seed| compiler.generate(seed)).chain([compiler.generate_from(&[])]) {
        assert!(shader.contains("// dialect: vkd3d"));
        assert!(compiler.check(&shader).unwrap().agrees());
        assert!(compiler.reduce(&shader).is_err());
    }
}

#[test]
fn a_wrong_result_is_found_reduced_and_described() {
    let compiler = with_faults(&["do-while-continue"]);
    let mut shaders = (0..200).map(|seed| compiler.generate(seed));
    let shader = shaders.find(|shader| compiler.check(shader).unwrap().verdict() == "wrong-result").unwrap();
    let small = compiler.reduce(&shader).unwrap();
    assert!(small.lines().count() < 20 && small.contains("continue"), "{small}");
    let outcome = compiler.check(&small).unwrap();
    assert!(outcome.is_fault() && outcome.to_string().contains("\n  expected: "), "{outcome}");
}

#[test]
fn what_a_function_does_instead_of_compiling_has_its_verdict() {
    for (compiler, start) in [
        (Compiler::function(|_, _| Err("no loops".into())), "rejected\n  no loops"),
        (Compiler::function(|_, _| panic!("oops")), "crash\n  panicked at"),
        (Compiler::function(|_, _| Ok(vec![1])), "invalid-output"),
    ] {
        let outcome = compiler.check(&compiler.generate(0)).unwrap();
        assert!(!outcome.agrees() && outcome.to_string().starts_with(start), "{outcome}");
    }
}

#[test]
fn a_command_is_checked() {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_hlslsmith")).unwrap();
    let compiler = Compiler::command(&format!("{program} compile {{in}} --emit spirv -o {{out}}")).unwrap();
    assert!(compiler.check(&compiler.generate(1)).unwrap().agrees());
}

#[test]
fn the_user_s_own_mistakes_are_errors() {
    assert!(Compiler::command("no-such-compiler {in} {out}").is_err());
    assert!(with_faults(&[]).with_dialect("glsl").is_err());
    let error = with_faults(&[]).check("float4 main() : SV_Target { return x; }").unwrap_err();
    assert!(error.to_string().contains("shader.hlsl:1:"), "{error}");
}
