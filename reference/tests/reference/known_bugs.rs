//! Shaders that real compilers and drivers get wrong. Each states its right value on its first line.

use std::path::Path;

use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_reference::{Settings, run};

#[test]
fn each_gives_its_stated_pixel_in_every_dialect() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/known-bugs");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "hlsl")).collect();
    assert!(paths.len() >= 7);
    for path in paths {
        let mut sources = Sources::read(&path).unwrap();
        let case = Case::parse(&mut sources).unwrap();
        let stated = sources.text().lines().next().unwrap().strip_prefix("// Pixel (0, 0) is ").unwrap();
        let words: Vec<i32> = stated.trim_end_matches('.').split(' ').map(|it| it.parse().unwrap()).collect();
        let expected = crate::value(words.try_into().unwrap());
        for &dialect in Dialect::ALL {
            let run =
                run(&check(&case.unit, dialect).unwrap(), &case.inputs[0].constants, Settings::default());
            assert_eq!(run.lanes()[0], expected, "{} in {dialect}", path.display());
        }
    }
}
