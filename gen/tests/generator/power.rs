//! Floors under the figures that make generated shaders worth checking.

use std::process::Command;

use hlslsmith_gen::{Options, Size, Stats};
use hlslsmith_hlsl::{Case, Sources, StageKind};
use hlslsmith_reference::Settings;

use crate::batch;

fn stats(cases: impl IntoIterator<Item = Case>) -> Stats {
    let mut stats = Stats::default();
    cases.into_iter().for_each(|case| stats.add(&case, Settings::default()).unwrap());
    stats
}

#[test]
fn most_of_a_medium_shader_runs() {
    let stats = stats(batch(7, 300, &Options::default()));
    assert!(stats.judged.percent() >= 99.0, "{stats}");
    assert!(stats.statements.percent() >= 90.0, "{stats}");
    assert!(stats.branches.percent() >= 75.0, "{stats}");
    assert!(stats.deep_nests.percent() >= 50.0, "{stats}");
    assert!(stats.survivors.percent() >= 80.0, "{stats}");
    assert!(stats.constructs.values().filter(|share| share.part > 0).count() >= 100, "{stats}");
}

#[test]
fn sizes_are_as_stated() {
    for (size, expected) in [(Size::Small, 21..=29), (Size::Medium, 54..=66), (Size::Large, 225..=275)] {
        let texts: Vec<String> = batch(8, 100, &Options { size, ..Options::default() })
            .map(|case| case.unit.to_string())
            .collect();
        let lines: Vec<&str> = texts.iter().flat_map(|text| text.lines()).collect();
        assert!(expected.contains(&(lines.len() / texts.len())), "{size}: {}", lines.len() / texts.len());
        // The long lines are mostly samples, whose coordinates must stay clear of the edges of texels.
        assert!(lines.iter().filter(|line| line.len() > 140).count() * 20 < lines.len(), "{size}");
    }
}

#[test]
fn stats_tell_what_ran() {
    let text = "// inputs: 0
        uint4 main(float4 position : SV_Position) : SV_Target
        {
            if (position.x < 2) discard;
            if (position.x > 9) return 1;
            return 2;
        }";
    let stats = stats([Case::parse(&mut Sources::new("case.hlsl", text)).unwrap()]);
    let shares = [
        stats.statements,
        stats.branches,
        stats.survivors,
        stats.constructs["early return"],
        stats.deep_nests,
    ];
    assert_eq!(shares.map(|share| (share.part, share.whole)), [(4, 5), (1, 2), (48, 64), (0, 1), (0, 1)]);
}

#[test]
fn glslang_accepts_portable_shaders() {
    let folder = tempfile::tempdir().unwrap();
    let mut refusals = Vec::new();
    for case in batch(9, 40, &Options { stage: Some(StageKind::Pixel), ..Options::default() }) {
        std::fs::write(folder.path().join("case.hlsl"), case.to_string()).unwrap();
        let output = Command::new("glslangValidator")
            .args(["-D", "-V", "-Od", "-S", "frag", "-e", "main", "-o", "case.spv", "case.hlsl"])
            .current_dir(&folder)
            .output()
            .expect("glslangValidator is missing: run scripts/test");
        refusals
            .extend((!output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).into_owned()));
    }
    assert!(refusals.len() <= 1, "{refusals:#?}");
}
