//! Shaders as editors save them, and the files that they include.

use hlslsmith_hlsl::{Case, Sources};

use crate::{EVERYTHING, printed};

/// Parses the first of `files`, and gives the printed case or the rendered error.
fn load(files: &[(&str, &[u8])]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let mut sources = Sources::read(&folder.path().join(files[0].0)).unwrap();
    let render =
        |sources: &Sources, error| sources.render(&error).replace(folder.path().to_str().unwrap(), "");
    Case::parse(&mut sources).map(|case| case.to_string()).map_err(|error| render(&sources, error))
}

#[test]
fn encodings_and_layout_change_nothing() {
    let text = format!("#define ONE \\\n 1\n{EVERYTHING}");
    let with_comment =
        |comment: &[u8]| [b"/* ", comment, b" */ // ", comment, b"\n", text.as_bytes()].concat();
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{EVERYTHING}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace(' ', "\t").into_bytes(),
        text.trim_end().into(),
        with_comment("größe ≤ 表".as_bytes()),
        with_comment(b"gr\xf6\xdfe"),
        // Shift JIS, where this character ends in the byte of a backslash.
        with_comment(b"\x95\x5c"),
    ] {
        assert_eq!(load(&[("a.hlsl", &bytes)]), Ok(printed(EVERYTHING)));
    }
}

#[test]
fn includes_are_found_beside_their_includers() {
    let main = b"#define NAME(file) #file\n#include NAME(lib/a.h)\n#include <lib/a.h>\n#include \"lib\\a.h\"\nint c;";
    let files: [(&str, &[u8]); 4] = [
        ("main.hlsl", main),
        ("lib/a.h", b"#pragma once\n#include \"b.h\"\n#include \"top.h\""),
        ("lib/b.h", b"\xef\xbb\xbfint a;"),
        ("top.h", b"int b;"),
    ];
    assert_eq!(load(&files).unwrap(), "int a;\nint b;\nint c;\n");
}

#[test]
fn an_error_shows_its_file_line_column_and_source() {
    let error =
        load(&[("main.hlsl", b"#include \"a.h\"\n"), ("a.h", b"int a;\r\nint b = ;\r\n")]).unwrap_err();
    let expected =
        "error: expected an expression, found `;`\n  --> /a.h:2:9\n  |\n2 | int b = ;\n  |         ^";
    assert_eq!(error, expected);
}

#[test]
fn endless_includes_are_refused() {
    let error = load(&[("a.h", b"#include \"a.h\"")]).unwrap_err();
    assert!(error.contains("nested includes"), "{error}");
    let many = |name: &str| format!("#include \"{name}\"\n").repeat(200);
    let error =
        load(&[("a.h", many("b.h").as_bytes()), ("b.h", many("c.h").as_bytes()), ("c.h", b"")]).unwrap_err();
    assert!(error.contains("more than 10000 includes"), "{error}");
}
