//! Directives and macros, seen through the expression that they leave.

use hlslsmith_hlsl::Dialect::{self, Dxc2021, Fxc, Glslang, Portable};
use hlslsmith_hlsl::{ErrorKind, Sources, parse, parse_as};

use crate::printed;

/// The last line of `text` is an expression.
#[track_caller]
fn assert_expands(text: &str, expected: &str) {
    let (directives, expression) = text.rsplit_once('\n').unwrap();
    assert_eq!(printed(&format!("{directives}\nint r = {expression};")), format!("int r = {expected};\n"));
}

#[test]
fn macros_expand_where_they_are_used() {
    assert_expands("#define A B + 1\n#define B 2\nA * 3", "2 + 1 * 3");
    assert_expands("#define A 1\n#undef A\n  #  define B (x)\nA + B", "A + x");
    assert_expands("#define A 1 + \\\n 2 // two\n#\nA", "1 + 2");
    assert_expands("#define F(a, b) ((a) * (b))\nF(g(1, 2), F(3, 4 + 5))", "g(1, 2) * (3 * (4 + 5))");
    assert_expands("#define F() 1\n#define G(a) a 2\nF + F() + G()", "F + 1 + 2");
    assert_expands("#define F(a) a + 1\n#define G F\nG (2)", "2 + 1");
    assert_expands("#define F(f, ...) f(__VA_ARGS__)\nF(g, 1, 2) + F(h)", "g(1, 2) + h()");
}

#[test]
fn a_macro_does_not_expand_within_itself() {
    assert_expands("#define A A + B\n#define B A\n#define ID(x) x\nID(A)", "A + A");
    assert_expands("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g");
}

#[test]
fn pasting_takes_arguments_as_written() {
    let macros = "#define N 1\n#define N2 7\n#define CAT(a, b) a ## b\n#define XCAT(a, b) CAT(a, b)";
    assert_expands(&format!("{macros}\nCAT(N, 2) + XCAT(N, 2) + CAT(, N) + CAT(N, )"), "7 + 12 + 1 + 1");
    assert_expands(&format!("{macros}\nCAT(a + b, c - d) CAT(<, <) 1"), "a + bc - d << 1");
    assert_expands("#define T(a, b, c) x + a ## b ## c\nT(, , z) * T(p, , r)", "x + z * x + pr");
}

#[test]
fn conditions() {
    for (condition, holds) in [
        ("1 + 2 * 3 == 7", true),
        ("defined A && defined(A) && !defined B", true),
        ("A > 1 && UNKNOWN == 0 && int == 0", true),
        ("TWICE(A) - 4", false),
        ("-1 < 1u", false),
        ("(1 << 40) >> 39 == 0x2", true),
        ("0 && 1 / 0", false),
        ("A ? 0 : 1", false),
    ] {
        let text = format!("#define A 2\n#define TWICE(x) 2 * x\n#if {condition}\n#define R yes\n#endif\nR");
        assert_expands(&text, if holds { "yes" } else { "R" });
    }
}

#[test]
fn only_the_first_branch_that_holds_is_read() {
    let text = "#ifdef X\n#error don't\n#if 1 / 0\n#else\n@\n#endif\n#elif 1\n#define R 1\n#elif 1 / 0\n#else\n#define R 2\n#endif\nR";
    assert_expands(text, "1");
    assert_expands("#ifndef X\n#define X 3\n#else\n#bogus\n#endif\nX", "3");
}

#[test]
fn line_numbers_and_pragmas() {
    assert_expands("#pragma warning(disable : 3078)\n#define L __LINE__\nL", "3");
    assert_expands("#line 100 \"other.hlsl\"\n\n__LINE__", "101");
}

/// The printed unit on one line, or the kind of error.
fn read_as(dialect: Dialect, text: &str) -> Result<String, ErrorKind> {
    let unit = parse_as(&mut Sources::new("test.hlsl", text), dialect).map_err(|error| error.kind)?;
    Ok(unit.to_string().replace('\n', ""))
}

#[test]
fn lines_are_spliced_as_by_each_compiler() {
    let (none, one, invalid) = (Ok(""), Ok("int a;"), Err(ErrorKind::Invalid));
    for (text, [fxc, glslang, dxc]) in [
        ("// 表\\\nint a;", [none; 3]),
        ("// a\\\r\nint a;\r\n", [none; 3]),
        ("// a\\\\\n\nint a;", [one; 3]),
        ("// a\\\r\r\nint a;", [one; 3]),
        ("// /\\ \n// \\/\nint a;", [one; 3]),
        ("#define A(x)\\\n(x);\\\n\nint \\\na;", [one; 3]),
        ("// a\\ \nint a;", [one, one, none]),
        ("// a\rint a;\n", [none, one, one]),
        ("in\\\nt a;", [invalid, one, one]),
        ("int\\\na;", [one, invalid, invalid]),
        ("/* *\\\n/ int a; /* */", [none, one, one]),
        ("#define A\\\n(x) x\nint A(a);", [invalid, one, one]),
    ] {
        let portable = if fxc == glslang && fxc == dxc { fxc } else { Err(ErrorKind::Unsupported) };
        for (dialect, expected) in [(Fxc, fxc), (Glslang, glslang), (Dxc2021, dxc), (Portable, portable)] {
            assert_eq!(read_as(dialect, text), expected.map(String::from), "{text:?} in {dialect}");
        }
    }
}

#[test]
fn an_error_keeps_its_place_after_splices() {
    let text = "in\\\nt \\  \r\na = wh\\\nile;";
    let span = parse_as(&mut Sources::new("test.hlsl", text), Dxc2021).unwrap_err().span;
    assert_eq!(&text[span.start as usize..span.end as usize], "wh\\\nile");
}

#[test]
fn only_what_a_compiler_predefines_is_special() {
    let is_special =
        |dialect, name: &str| read_as(dialect, &format!("#ifndef {name}\nint a;\n#endif")).is_err();
    for guard in ["__UTILITY_HLSLI__", "__HLSL_UTILITY__", "__SHADER_COMMON_H__", "__SLANG_HELPERS"] {
        assert!(!is_special(Portable, guard), "{guard}");
    }
    assert!(
        is_special(Portable, "__spirv__") && is_special(Dxc2021, "__GNUC__") && is_special(Glslang, "VULKAN")
    );
    assert!(!is_special(Fxc, "__spirv__") && !is_special(Fxc, "__GNUC__") && !is_special(Dxc2021, "VULKAN"));
}

#[test]
fn errors() {
    for (text, kind, message, line) in [
        ("\n#error no  good", ErrorKind::Invalid, "#error no good", 2),
        ("#if 1\n\n", ErrorKind::Invalid, "has no `#endif`", 1),
        ("#endif", ErrorKind::Invalid, "has no `#if`", 1),
        ("#if 0\n#else\n#elif 1\n#endif", ErrorKind::Invalid, "after `#else`", 3),
        ("#if\n#endif", ErrorKind::Invalid, "expected a condition", 1),
        ("#if 1.5\n#endif", ErrorKind::Invalid, "only integers", 1),
        ("#if 1 2\n#endif", ErrorKind::Invalid, "expected an operator", 1),
        ("#define 1", ErrorKind::Invalid, "name of a macro", 1),
        ("#define F(a, a) a", ErrorKind::Invalid, "declared twice", 1),
        ("#define F(a,) a", ErrorKind::Invalid, "expected a parameter", 1),
        ("#define F(a) #b", ErrorKind::Invalid, "followed by a parameter", 1),
        ("#define F(a) a ##", ErrorKind::Invalid, "both sides", 1),
        ("#define F(a) a\nF(1, 2)", ErrorKind::Invalid, "given 2 arguments, not 1", 2),
        ("#define F(a) a\nF(1", ErrorKind::Invalid, "never closed", 2),
        ("#define BAD int 1\n\nBAD;", ErrorKind::Invalid, "expected a name", 3),
        ("#include \"missing.hlsli\"", ErrorKind::Invalid, "no file `missing.hlsli`", 1),
        ("// a\rint a;\r", ErrorKind::Invalid, "CR alone", 1),
        ("#bogus", ErrorKind::Invalid, "not a directive", 1),
    ] {
        let mut sources = Sources::new("test.hlsl", text);
        let error = parse(&mut sources).unwrap_err();
        assert!(error.kind == kind && error.message.contains(message), "{}", sources.render(&error));
        assert_eq!(sources.line(error.span).0, line, "{text}");
    }
}
