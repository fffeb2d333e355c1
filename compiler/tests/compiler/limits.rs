//! Shaders that would grow without bound are refused, and large ones are not.

use hlslsmith_compiler::{Error, Options, emit_spirv, emit_tpf};
use hlslsmith_hlsl::ErrorKind;

use crate::compile;

fn refusal(text: &str) -> (ErrorKind, String, &str) {
    match compile(text, &Options::default()) {
        Err(Error::Rejected(error)) => (error.kind, error.message, &text[error.span.start as usize..]),
        other => panic!("not refused: {:?}", other.map(drop)),
    }
}

fn entry(body: &str) -> String {
    format!("uint n; uint main() : SV_Target {{ uint r = n; {body} return r; }}")
}

#[test]
fn a_call_tree_that_explodes() {
    let calls = (1..20).map(|level| format!("uint f{level}(uint x) {{ return f{0}(f{0}(x)); }}", level - 1));
    let text =
        format!("uint f0(uint x) {{ return x * 3; }} {} {}", calls.collect::<String>(), entry("r = f19(r);"));
    let (kind, message, _) = refusal(&text);
    assert_eq!(
        (kind, &*message),
        (ErrorKind::Limit, "limit exceeded: more than 524288 instructions after inlining")
    );
}

#[test]
fn unrolled_loops_that_multiply() {
    let heads = ["i", "j", "k", "l"].map(|i| format!("[unroll] for (uint {i} = 0; {i} < 1000; {i}++) "));
    let text = entry(&(heads.concat() + "r = r * 3 + 1;"));
    let (kind, message, _) = refusal(&text);
    assert_eq!(
        (kind, &*message),
        (ErrorKind::Limit, "limit exceeded: more than 524288 instructions after unrolling")
    );
}

#[test]
fn unroll_needs_a_count_only_where_the_dialect_says_so() {
    let looped = |bound: &str| entry(&format!("[unroll] for (uint i = 0; i < {bound}; i++) r += i;"));
    for text in [looped("n"), looped("1024")] {
        let (kind, message, place) = refusal(&text);
        assert_eq!(kind, ErrorKind::Invalid);
        assert!(
            message.starts_with("cannot unroll") && place.contains("for (") && !place.contains("main"),
            "{message}"
        );
        compile(&format!("// dialect: glslang\n{text}"), &Options::default()).unwrap();
    }
    compile(&looped("1023"), &Options::default()).unwrap();
}

#[test]
fn an_outer_loop_may_give_the_count() {
    let text = entry("for (uint i = 0; i < 40; i++) [unroll] for (uint j = 0; j < i; j++) r = r * 3 + j;");
    compile(&text, &Options::default()).unwrap();
}

#[test]
fn a_thousand_exits_do_not_nest() {
    let text = entry("[unroll] for (uint i = 0; i < 1000; i++) { if (r == i) break; r = r * 3 + 1; }");
    let options = Options::default();
    let module = compile(&text, &options).unwrap();
    emit_tpf(&module, &options).unwrap();
    emit_spirv(&module, &options).unwrap();
}

#[test]
fn zeroing_a_long_array_takes_little_code() {
    let text = entry("uint a[4000]; r = a[n];");
    let module = compile(&text, &Options { zero_init: true, ..Options::default() }).unwrap();
    assert!(module.to_string().lines().count() < 30, "{module}");
}
