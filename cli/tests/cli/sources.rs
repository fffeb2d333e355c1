//! A user's own files: what the compiler is given, and failures that show only on them.

use std::fs;

use crate::sandbox::{Ran, Sandbox};

/// A compiler that is wrong only on the text as it was written: it makes the macro `M` pick its second argument,
/// in place, in every file that it was given.
const MOCK: &str = r#"find "$TMPDIR" -type f -exec sed -i 's/define M(a,b) a/define M(a,b) b/' {} +
exec "$HLSLSMITH" compile "$1" -o "$2" --emit tpf"#;
const MAIN: &str = "#include \"../LIB/pick.h\"\nuint u;\nuint main() : SV_Target { uint idle = 5; return PICK + __LINE__; }\n";
const MACRO: &str = "// Picks the first.\n#define M(a,b) a\n";

fn with_compiler(sandbox: &Sandbox, body: &str, line: &str) -> Ran {
    sandbox.script("cc", body);
    sandbox.run(&format!("{line} --compile-cmd './cc {{in}} {{out}}'"))
}

fn with_case(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "case.hlsl",
        fs::read(format!("{}/../corpus/verdicts/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    );
    sandbox
}

/// `src/main.hlsl`, which reaches `M` through two includes. The mock gets only one input wrong.
fn with_includes() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["src", "lib"] {
        fs::create_dir(sandbox.path(folder)).unwrap();
    }
    sandbox.write("src/main.hlsl", MAIN);
    sandbox.write("lib/Pick.h", "#include \"m.h\"\n#define PICK M(1, u == 0x51515151 ? 2 : 1)\n");
    sandbox.write("lib/m.h", MACRO);
    sandbox
}

#[test]
fn the_compiler_gets_the_macros_and_the_header_is_read_in_capitals() {
    for name in ["word-include-in-comment", "header-in-capitals"] {
        let object = with_compiler(&with_case(name), MOCK, "check case.hlsl --json").exits(1).json();
        assert_eq!(object["verdict"], "wrong-result", "{name}");
    }
}

#[test]
fn a_backslash_after_any_character_continues_a_comment() {
    let sandbox = with_case("backslash-after-non-ascii");
    assert_eq!(sandbox.run("run case.hlsl --json").exits(0).json()["lanes"][0][0], 1);
    sandbox.run("check case.hlsl --target glslang").exits(0);
}

#[test]
fn firstbithigh_gives_a_uint_except_in_glslang() {
    let sandbox = with_case("firstbithigh-type");
    assert_eq!(sandbox.run("run case.hlsl --dialect vkd3d --json").exits(0).json()["lanes"][0][0], 0);
    sandbox.run("check case.hlsl --target builtin --target glslang").exits(0);
}

#[test]
fn a_real_compiler_finds_the_includes_and_reads_utf16() {
    let sandbox = with_includes();
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    sandbox.write("src/main.hlsl", utf16(MAIN));
    sandbox.write("lib/m.h", utf16(MACRO));
    sandbox.run("check src/main.hlsl --target glslang").exits(0);
}

#[test]
fn the_compiler_runs_beside_copies_of_the_files() {
    let sandbox = with_includes();
    sandbox.write("src/main.hlsl", format!("// inputs: 0x51515151\n{MAIN}"));
    let body = format!("grep -q LIB shader.hlsl && test -f ../LIB/pick.h -a -f m.h || exit 1\n{MOCK}");
    with_compiler(&sandbox, &body, "check src/main.hlsl").exits(1).says("wrong-result");
    assert_eq!(sandbox.read("lib/m.h"), MACRO);
}

#[cfg(feature = "smt")]
#[test]
fn a_failure_that_needs_a_macro_is_proved_reduced_and_kept() {
    let sandbox = with_includes();
    sandbox.run("prove src/main.hlsl").exits(0);
    with_compiler(&sandbox, MOCK, "check src/main.hlsl").exits(0);
    with_compiler(&sandbox, MOCK, "prove src/main.hlsl --out out").exits(1).says("kept as");
    let dir = "out/findings/cc-main";
    let finding: serde_json::Value =
        serde_json::from_str(&sandbox.read(format!("{dir}/finding.json"))).unwrap();
    assert!(finding["reduced"] == true && finding["flaky"] == false, "{finding}");
    assert!(sandbox.read(format!("{dir}/original.hlsl")).contains(MACRO));
    let shader = sandbox.read(format!("{dir}/shader.hlsl"));
    assert!(shader.contains("// dialect: portable") && !shader.contains("idle"), "{shader}");
    sandbox.run(&format!("repro {dir}")).exits(1).says("it still fails");
}

#[test]
fn a_shader_with_includes_is_reduced_to_one_file() {
    let sandbox = with_includes();
    sandbox.write("src/main.hlsl", "#include \"../loop.hlsl\"");
    sandbox.run("reduce src/main.hlsl --inject do-while-continue -o small.hlsl").exits(0);
    sandbox.run("check small.hlsl --inject do-while-continue").exits(1);
    sandbox.write("src/main.hlsl", MAIN);
    sandbox.script("test.sh", "grep -q Picks main.hlsl");
    sandbox.run("reduce src/main.hlsl --test ./test.sh -o small.hlsl").exits(0);
    assert!(!sandbox.read("small.hlsl").contains("main"));
}

#[test]
fn a_failure_that_needs_separate_files_is_named_as_one() {
    let body = format!("grep -q '#include' \"$1\" && kill -SEGV $$\n{MOCK}");
    with_compiler(&with_includes(), &body, "reduce src/main.hlsl")
        .exits(2)
        .says("crash with the includes as files");
}

#[test]
fn a_binary_and_a_stray_header_line_get_their_cause_and_place() {
    let sandbox = Sandbox::new();
    for format in ["tpf", "spirv"] {
        sandbox.run(&format!("compile loop.hlsl --emit {format} -o code.bin")).exits(0);
        sandbox.run("check code.bin").exits(2).says("not HLSL source").says("code.bin:");
    }
    sandbox.write("late.hlsl", "uint u;\n// inputs: 1\nuint main() : SV_Target { return u; }");
    sandbox.run("check late.hlsl").exits(2).says("before the code").says("late.hlsl:2:4");
}
