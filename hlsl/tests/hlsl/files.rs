//! Shaders as editors save them, and the files that they include.

use std::fs;
use std::path::Path;

use hlslsmith_hlsl::{Case, Sources, limits};
use tempfile::TempDir;

use crate::{EVERYTHING, printed};

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Parses the first of `files`, and gives the printed case or the rendered error.
fn load(files: &[(&str, &[u8])]) -> Result<String, String> {
    let folder = folder_of(files);
    let mut sources = Sources::read(&folder.path().join(files[0].0)).unwrap();
    let render =
        |sources: &Sources, error| sources.render(&error).replace(folder.path().to_str().unwrap(), "");
    Case::parse(&mut sources).map(|case| case.to_string()).map_err(|error| render(&sources, error))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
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
        utf16(&text, u16::to_le_bytes),
        utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes),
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

#[test]
fn a_file_that_is_too_long_is_not_cut_short() {
    let text = " ".repeat(limits::SOURCE.maximum) + "int a;";
    let error = load(&[("a.hlsl", &utf16(&text, u16::to_le_bytes))]).unwrap_err();
    assert!(error.contains("limit exceeded"), "{error}");
}

#[test]
fn a_binary_is_named_and_not_quoted() {
    let error = load(&[("a.spv", b"\x03\x02\x23\x07\0\0\x01\0\x1b[2J")]).unwrap_err();
    assert!(error.contains("not HLSL source") && error.ends_with("at /a.spv:1:5"), "{error}");
}

#[test]
fn letter_case_counts_only_where_it_tells_files_apart() {
    let load_with = |name: &str| {
        let main = format!("#include \"{name}\"");
        let (a, b, c) =
            (("Lib/One.h", &b"int a;"[..]), ("Lib/two.h", &b"int b;"[..]), ("Lib/TWO.h", &b"int c;"[..]));
        load(&[("src/main.hlsl", main.as_bytes()), a, b, c])
    };
    assert_eq!(load_with("..\\LIB\\one.H").unwrap(), "int a;\n");
    assert_eq!(load_with("../Lib/TWO.h").unwrap(), "int c;\n");
    assert!(load_with("../lib/Two.h").unwrap_err().contains("Lib/TWO.h or /src/../Lib/two.h"));
}

fn parsed(path: &Path) -> (Case, Sources) {
    let mut sources = Sources::read(path).unwrap();
    (Case::parse(&mut sources).unwrap(), sources)
}

#[test]
fn a_copy_has_each_include_under_the_name_that_asks_for_it() {
    let main = "// first\n#include \"../../LIB/a.h\" // second\nint c = __LINE__;\n#include \"./x/../d.h\"";
    let files: [(&str, &[u8]); 5] = [
        ("src/pixel/main.hlsl", main.as_bytes()),
        ("lib/a.h", b"#line 20\n#include \"b.h\"\nint a = __LINE__; // no newline"),
        ("lib/b.h", &utf16("\nint b = __LINE__;", u16::to_le_bytes)),
        ("src/pixel/d.h", b"int d;"),
        ("src/pixel/x/unused.h", b""),
    ];
    let (case, sources) = parsed(&folder_of(&files).path().join(files[0].0));
    let outer = folder_of(&[]);
    let copy = sources.layout("shader.hlsl").unwrap().write(&outer.path().join("scratch")).unwrap();
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 1, "a file was written outside");
    assert_eq!(fs::read_to_string(&copy).unwrap(), main);
    for name in ["../../LIB/a.h", "../../LIB/b.h", "b.h", "./x/../d.h"] {
        assert!(copy.with_file_name(name).is_file(), "{name}");
    }
    let meaning = "int b = 2;\nint a = 21;\nint c = 3;\nint d;\n";
    assert_eq!(parsed(&copy).0.to_string(), meaning);
    assert_eq!(printed(&case.as_one_text(&sources, &[])), meaning);
}

#[test]
fn includes_that_some_compiler_would_get_wrong_are_written_in_place() {
    let elsewhere = folder_of(&[("far.h", b"int far;")]);
    for main in [
        "#include <a.h>",
        "#include \"lib\\a.h\"",
        "#include \"a.h\"\n#include \"a.h\"",
        "#include \"a.h\"\n#include \"lib/b.h\"",
        "#include \"shader.hlsl\"",
        &format!("#include \"{}/far.h\"", elsewhere.path().display()),
    ] {
        let main = format!("{main}\n#define KEPT // too\n");
        let files: [(&str, &[u8]); 5] = [
            ("main.hlsl", main.as_bytes()),
            ("a.h", b"#pragma once\nint a;"),
            ("lib/a.h", b"int other;"),
            ("lib/b.h", b"#include \"a.h\""),
            ("shader.hlsl", b"int s;"),
        ];
        let (case, sources) = parsed(&folder_of(&files).path().join(files[0].0));
        let text = case.as_one_text(&sources, &[]);
        assert!(sources.layout("shader.hlsl").is_none() && printed(&text) == case.to_string(), "{main}");
        assert!(!text.contains("#include") && text.ends_with("#define KEPT // too\n"), "{text}");
    }
}
