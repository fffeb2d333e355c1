//! Up to each limit a shader is taken. Past it, it is refused.

use hlslsmith_hlsl::{Dialect, ErrorKind, limits};

use crate::{compile, printed, shader};

#[track_caller]
fn assert_exceeds(text: &str, limit: limits::Limit) {
    let error = compile(text, Dialect::Portable).map(drop).unwrap_err();
    assert!(error.kind == ErrorKind::Limit && error.message.contains(limit.unit), "{error}");
}

#[test]
fn nesting_fits_the_stack_of_a_main_thread() {
    for nest in [nest_each_construct, nest_lists_types_and_conditions] {
        std::thread::Builder::new().stack_size(8 << 20).spawn(nest).unwrap().join().unwrap();
    }
}

fn nest_each_construct() {
    for (before, core, after, end) in [
        ("(", "a", ")", ";"),
        ("- ", "a", "", ";"),
        ("(int)", "a", "", ";"),
        ("", "a", " + a", ";"),
        ("", "a", ", a", ";"),
        ("", "a", ".x", ";"),
        ("a = ", "a", "", ";"),
        ("a ? a : ", "a", "", ";"),
        ("f(", "a", ")", ";"),
        ("abs(", "a", ")", ";"),
        ("int(", "a", ")", ";"),
        ("u[", "0", "]", ";"),
        ("{", "", "}", ""),
        ("if (a) ", ";", "", ""),
        ("if (a); else ", ";", "", ""),
        ("for (;;) ", ";", "", ""),
        ("do ", ";", " while (a);", ""),
        ("switch (a) { default: ", "", " break; }", ""),
    ] {
        let nest = |depth: usize| {
            let (before, after) = (before.repeat(depth), after.repeat(depth));
            shader(&format!("int f(int n) {{ return n; }} --- int a = 1; {before}{core}{after}{end}"))
        };
        let deep = nest(limits::NESTING.maximum - 10);
        compile(&deep, Dialect::Portable).unwrap_or_else(|error| panic!("{before}{after}: {error}"));
        assert!(printed(&deep).contains(core));
        assert_exceeds(&nest(20_000), limits::NESTING);
    }
}

fn nest_lists_types_and_conditions() {
    assert_exceeds(&shader(&format!("int a = {}", "{".repeat(20_000))), limits::NESTING);
    for opening in ["struct {", "namespace n {", "template<typename T> "] {
        assert_exceeds(&opening.repeat(20_000), limits::DEFINITIONS);
    }
    assert_exceeds(&format!("#if {}", "(".repeat(20_000)), limits::NESTING);
    assert_exceeds(&format!("int a{};", "[1]".repeat(100)), limits::TYPE_DEPTH);
    let groups = format!("{}{}{}", "#if 1\n".repeat(20_000), shader(""), "\n#endif".repeat(20_000));
    compile(&groups, Dialect::Portable).unwrap();
}

/// `count` lines, in which `@` is the line's number and `$` the one before.
fn chain(line: &str, count: usize) -> String {
    (1..=count).map(|n| line.replace('@', &n.to_string()).replace('$', &(n - 1).to_string()) + "\n").collect()
}

#[test]
fn macro_expansion() {
    assert_exceeds(&format!("{}M60", chain("#define M@ M$ M$", 60)), limits::TOKENS);
    assert_exceeds(&format!("#define M0\n{}M60", chain("#define M@ M$ M$", 60)), limits::TOKENS);
    let nested =
        |name: &str, depth: usize| format!("{}x{}", format!("{name}(").repeat(depth), ")".repeat(depth));
    assert_exceeds(&format!("#define C(a) a##a\n#define D(a) C(a)\n{}", nested("D", 60)), limits::TOKENS);
    assert_exceeds(&format!("#define F(a) a\n{}", nested("F", 300)), limits::MACRO_DEPTH);
    assert_eq!(printed(&format!("{}int M20000;", chain("#define M@ M$", 20_000))), "int M0;\n");
}

#[test]
fn sizes() {
    assert_exceeds(&" ".repeat(limits::SOURCE.maximum + 1), limits::SOURCE);
    assert_exceeds(&shader("int a[65536][65536];"), limits::TYPE_SIZE);
    assert_exceeds(&format!("typedef int S0;{}", chain("struct S@ { S$ a, b; };", 30)), limits::TYPE_SIZE);
    assert_exceeds(&chain("static int a@[60000];", 10), limits::STORAGE);
    assert_exceeds(&shader("int a[5000]; --- a[0];"), limits::CONSTANT_WORDS);
}

#[test]
fn chains_of_calls() {
    let calls =
        |count| shader(&format!("void f0() {{}} {} --- f{count}();", chain("void f@() { f$(); }", count)));
    compile(&calls(1900), Dialect::Portable).unwrap();
    assert_exceeds(&calls(5000), limits::CALL_NESTING);
    assert_exceeds(
        &shader(&format!("void f0() {{}} {} ---", chain("void f@() { f$(); f$(); }", 60))),
        limits::CALL_TREE,
    );
}
