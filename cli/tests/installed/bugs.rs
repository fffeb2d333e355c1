//! fxc and DXC still get wrong what `docs/bugs.md` says they do, in the way that it says.

use std::fs;
use std::path::Path;

use hlslsmith_hlsl::Dialect;

use crate::batch::judge;

/// `prefix` starts the names of the files.
fn assert_listed_verdicts(prefix: &str, target: &str, dialect: Dialect) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = fs::read_to_string(root.join("docs/bugs.md")).unwrap();
    let (mut shaders, mut listed) = (Vec::new(), Vec::new());
    // To show a hang would take the whole time limit.
    for row in manual.lines().filter(|row| row.starts_with('|') && !row.contains("| hang |")) {
        let Some((_, link)) = row.split_once(&format!("[file](../corpus/bugs/{prefix}-")) else { continue };
        let name = format!("{prefix}-{}", link.split_once(')').unwrap().0);
        shaders.push(fs::read_to_string(root.join("corpus/bugs").join(&name)).unwrap());
        let verdict = match row.split(" | ").nth(2).unwrap() {
            kind @ ("wrong result" | "invalid output" | "crash") => kind.replace(' ', "-"),
            _ => "rejected".into(),
        };
        listed.push((name, verdict));
    }
    assert!(listed.len() >= 5);
    for ((name, verdict), judgement) in listed.iter().zip(judge(&shaders, target, dialect)) {
        assert_eq!(judgement["verdict"], **verdict, "{name}: {}", judgement["message"]);
    }
}

#[test]
fn fxc() {
    assert_listed_verdicts("fxc", "fxc", Dialect::Fxc);
}

#[test]
fn dxc() {
    assert_listed_verdicts("dxc", "dxc", Dialect::Dxc2021);
}

#[test]
fn dxil() {
    assert_listed_verdicts("dxil", "dxc-dxil", Dialect::Dxil2021);
}
