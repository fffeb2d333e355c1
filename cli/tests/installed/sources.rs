//! Microsoft's compilers read a user's files as the reference does.

use std::fs;

#[test]
fn lines_are_spliced_and_includes_are_found() {
    let sandbox = crate::sandbox();
    for folder in ["src", "lib"] {
        fs::create_dir(sandbox.path(folder)).unwrap();
    }
    sandbox.write("lib/Outer.h", "#include \"inner.h\"\n");
    sandbox.write("lib/inner.h", "#define FIRST __LINE__\n");
    // fxc and DXC differ on all but the first of these comments.
    let body = "// 表\\\n x += 10;\n// a\\ \n x += 100;\n// a\r x += 1000;\n/* *\\\n/ x += 10000; /* */";
    let main = format!("uint main() : SV_Target {{ uint x = FIRST;\n{body}\nreturn x; }}\n");
    sandbox.write("src/main.hlsl", format!("#include \"../LIB/outer.h\"\n{main}"));
    for (dialect, value) in [("fxc", 102), ("dxc2021", 11002)] {
        let run = sandbox.run(&format!("run src/main.hlsl --json --dialect {dialect}")).exits(0).json();
        assert_eq!(run["lanes"][0][0], value, "{dialect}");
    }
    sandbox.run("check src/main.hlsl --target fxc --target dxc").exits(0);
}
