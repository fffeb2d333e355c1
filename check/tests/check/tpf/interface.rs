//! Every kind of resource and varying, in `corpus/interface`.

use std::fs;
use std::path::Path;
use std::process::Command;

use hlslsmith_compiler::Options;
use hlslsmith_hlsl::{Case, Dialect, check};
use hlslsmith_lift::read_tpf;
use hlslsmith_oracle::{Linked, interface_mismatch};

use super::{compile, judged_listing, parse};

fn shaders() -> impl Iterator<Item = (String, Case)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/interface")).unwrap();
    folder.map(|entry| entry.unwrap().path()).map(|path| {
        let mut case = parse(&fs::read_to_string(&path).unwrap());
        case.inputs = vec![Default::default()];
        (path.file_stem().unwrap().to_string_lossy().into_owned(), case)
    })
}

#[test]
fn each_keeps_its_meaning_its_names_and_its_registers() {
    for (name, case) in shaders() {
        judged_listing(&case, Dialect::Fxc, &Options::default());
        judged_listing(&case, Dialect::Fxc, &Options { passes: Vec::new(), ..Options::default() });
        let program = check(&case.unit, Dialect::Fxc).unwrap();
        let module = read_tpf(&compile(&program, &Options::default()).unwrap()).unwrap();
        assert_eq!(
            interface_mismatch(&Linked::new(&module, &program.interface).unwrap(), true),
            None,
            "{name}"
        );
        for own in &module.resources {
            let mut names =
                program.interface.views().map(|(_, resource, element)| resource.element_name(element));
            assert!(names.any(|name| name == own.name), "{name}: `{}`", own.name);
        }
    }
}

#[test]
fn vkd3d_translates_each_to_valid_spirv() {
    let folder = tempfile::tempdir().unwrap();
    // vkd3d 1.2 knows neither stencil references, early tests nor the samples that have a least level.
    for (name, case) in shaders()
        .filter(|(name, _)| !["depth-and-stencil", "early-tests", "sample-clamp"].contains(&name.as_str()))
    {
        let bytes = compile(&check(&case.unit, Dialect::Fxc).unwrap(), &Options::default()).unwrap();
        fs::write(folder.path().join("in.dxbc"), bytes).unwrap();
        for (program, arguments) in
            [("vkd3d-compiler", &["-o", "out.spv", "in.dxbc"][..]), ("spirv-val", &["out.spv"])]
        {
            let output = Command::new(program).args(arguments).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}
