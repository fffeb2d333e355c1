//! The comment lines that say how to run a case.

use hlslsmith_hlsl::{Case, Dialect, Sources};

use crate::printed;

#[test]
fn keys_are_read_in_any_letter_case() {
    let text =
        "\u{feff}// Inputs: 1 -1\r\n#define A\n  //INPUTS : 0x10\n// inputs:\n// Dialect: Slang\nint a;";
    assert_eq!(
        printed(text),
        "// inputs: 1 0xffffffff\n// inputs: 16\n// inputs:\n// dialect: slang\nint a;\n"
    );
}

#[test]
fn prose_is_no_setting() {
    let text = "// Inputs: 2 textures\n// Inputs:\n// Input: a = 1\n// Input: 0..1\n// Outputs: 1\n// Dialect: HLSL\n\
                int a; // input 0\n// inputs: the normal\n// direct fxc";
    assert_eq!(printed(text), "int a;\n");
}

#[test]
fn a_line_that_would_be_ignored_is_an_error() {
    for (text, message, line) in [
        ("// input: 1 2\nint a;", "write `// inputs: 1 2`", 1),
        ("\n// inptus: 0x1\nint a;", "write `// inputs: 0x1`", 2),
        ("// inputs 1\nint a;", "write `// inputs: 1`", 1),
        ("// inputs = -1\nint a;", "write `// inputs: -1`", 1),
        ("/// inputs: 1\nint a;", "write `// inputs: 1`", 1),
        ("/* inputs: 1 */\nint a;", "write `// inputs: 1`", 1),
        ("/*\n * dialect: fxc\n */\nint a;", "write `// dialect: fxc`", 2),
        ("#define A // inputs: 1\nint a;", "on a line of its own", 1),
        ("// dialekt: slang\nint a;", "write `// dialect: slang`", 1),
        ("// Dialect: slnag\nint a;", "unknown dialect", 1),
        ("// Inputs: 1, 2\nint a;", "not a 32-bit word", 1),
        ("int a; // inputs: 1", "before the code", 1),
        ("int a;\n// contents: b = 1 2\n", "before the code", 2),
        ("int a;\n// groups: 2 1 1\n", "before the code", 2),
        ("// content: b = 1 2\nint a;", "write `// contents: b = 1 2`", 1),
        ("// fill = 3\nint a;", "write `// fill: 3`", 1),
        ("int a;\n// Dialect: slang\n", "before the code", 2),
    ] {
        let mut sources = Sources::new("test.hlsl", text);
        let error = Case::parse(&mut sources).expect_err(text);
        assert!(
            error.message.contains(message) && sources.line(error.span).0 == line,
            "{}",
            sources.render(&error)
        );
    }
}

#[test]
fn a_new_header_replaces_the_old_and_keeps_the_rest() {
    let mut sources =
        Sources::new("test.hlsl", "// Inputs: 1\n// A remark.\n// inputs: 2\n#define A a\nint  A;");
    let case = Case {
        inputs: vec![vec![2].into()],
        dialect: Some(Dialect::Slang),
        ..Case::parse(&mut sources).unwrap()
    };
    assert_eq!(
        case.with_text_of(&sources),
        "// inputs: 2\n// dialect: slang\n// A remark.\n#define A a\nint  A;"
    );
}

#[test]
fn prose_is_no_option() {
    let header = "// entry: the main loop\n// entry: none\n// Entry: f\n// flags: none\n// flags: - see below\n\
                  // profile: fast\n// Profile: ps_2_0\n// define: colour\n// define: x = y + 1\n// include: nothing\n";
    let text = format!("{header}void f() {{}} void main() {{}}\n// entry: f");
    assert!(Case::parse(&mut Sources::new("test.hlsl", text)).unwrap().options.is_empty());
}

#[test]
fn options_outlast_a_new_header_and_macros_go_when_they_are_expanded() {
    let header =
        "// entry: f\n// profile: cs_6_2\n// define: TWICE(x)=x + x\n// flags: -O3 -HV 2018 -DN 'a b'\n";
    let text = format!("{header}int a = TWICE(N);");
    let mut sources = Sources::new("test.hlsl", &text);
    let case = Case::parse(&mut sources).unwrap();
    assert_eq!(case.with_text_of(&sources), text);
    assert_eq!(
        case.to_string(),
        "// entry: f\n// profile: cs_6_2\n// flags: -O3 -HV 2018 'a b'\nint a = 1 + 1;\n"
    );
}
