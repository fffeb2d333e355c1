//! The shaders that show bugs in real compilers are themselves sound.

use std::fs;
use std::path::Path;

use hlslsmith_hlsl::{Case, Dialect, Sources};
use hlslsmith_machine::Lane;
use hlslsmith_reference::{Settings, run};

#[test]
fn each_bug_is_defined() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let paths = fs::read_dir(root.join("corpus/bugs")).unwrap().map(|entry| entry.unwrap().path());
    let shaders: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "hlsl")).collect();
    assert!(!shaders.is_empty());
    let mut open = Vec::new();
    for path in &shaders {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(path).unwrap());
        let case = Case::parse(&mut Sources::new(name, text)).unwrap();
        let program = case.check(case.dialect.unwrap_or(Dialect::Fxc)).unwrap();
        let run = run(&program, case.inputs.first().map_or(&[], |set| &set.constants), Settings::default());
        let first = run.lanes().into_iter().find(|lane| *lane != Lane::Discarded);
        open.extend((!matches!(first, Some(Lane::Value([Some(_), ..])))).then_some(name));
    }
    assert!(open.is_empty(), "{open:?}");
}
