//! The parts that run `hlslsmith fuzz` itself.

use std::process::Command;

use anyhow::{Context, Result};
use hlslsmith_check::{Catalog, Target};
use hlslsmith_gen::{Options, Size, Stats, from_seed};
use hlslsmith_hlsl::StageKind;

use crate::program::{Usage, measure};

/// Naming one of the compiler's options keeps all at their defaults, and the shaders as `gen` prints them.
const BUILTIN: &str = "--dialect portable --stage pixel --values phis --disable interfaces";
const CASES: u64 = 4000;
const GLSLANG_CASES: u64 = 200;

/// Also gives the number of cases that were judged.
fn fuzz(options: &str) -> Result<(Usage, f64)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hlslsmith"));
    command.args(
        "fuzz --seed 1 --oracle interp --no-steer --no-reduce --no-second-opinion --json"
            .split(' ')
            .chain(options.split(' ')),
    );
    let usage = measure(&mut command)?;
    let summary: serde_json::Value = serde_json::from_str(&usage.output)?;
    Ok((usage, summary["checked"].as_f64().context("no summary")?))
}

fn installed() -> impl Iterator<Item = Target> {
    let find =
        |name| Catalog::default().target(name).inspect_err(|_| println!("  {name}: not installed")).ok();
    ["vkd3d", "glslang", "slang", "dxc", "fxc"].into_iter().filter_map(find)
}

pub(crate) fn check() -> Result<()> {
    let (usage, judged) = fuzz(&format!("{BUILTIN} --jobs 1 --count {CASES}"))?;
    let ours = judged / usage.own;
    println!("  builtin: {ours:.0} whole checks a second, in {:.0} MB at most", usage.peak_megabytes);

    let folder = tempfile::tempdir()?;
    let options = Options { stage: Some(StageKind::Pixel), ..crate::plain_shaders() };
    for index in 0..GLSLANG_CASES {
        std::fs::write(folder.path().join(index.to_string()), from_seed(1, index, &options).to_string())?;
    }
    let script = r#"glslangValidator --version >/dev/null || exit 2
        for file in "$0"/*; do glslangValidator -D -V -S frag -e main -o out.spv "$file"; done; true"#;
    let glslang =
        measure(Command::new("sh").args(["-c", script]).arg(folder.path())).context("needs glslang")?;
    let theirs = GLSLANG_CASES as f64 / glslang.children;
    println!("  glslang: {theirs:.1} compilations a second\n  ratio: {:.1}", ours / theirs);
    Ok(())
}

pub(crate) fn own_share() -> Result<()> {
    for target in installed() {
        let (usage, _) = fuzz(&format!("--target {target} --jobs 1 --time 10s"))?;
        let share = 100.0 * usage.own / (usage.own + usage.children);
        println!(
            "  {target}: {share:.1}% of the CPU time is ours, in {:.0} MB at most",
            usage.peak_megabytes
        );
    }
    Ok(())
}

/// Wine's server is up for the bare compilations too. Its own time, of which they need more, is left out.
pub(crate) fn warm() -> Result<()> {
    for target in installed().filter(|target| ["glslang", "slang", "dxc"].contains(&&*target.name)) {
        let count = if target.name == "slang" { 100 } else { 500 };
        let (usage, judged) = fuzz(&format!(
            "--target {target} --jobs 1 --size medium --stage pixel --disable interfaces --count {count}"
        ))?;
        let ours = judged / (usage.own + usage.children);

        let folder = tempfile::tempdir()?;
        let options = Options {
            stage: Some(StageKind::Pixel),
            dialect: target.dialect_for(None),
            ..crate::plain_shaders()
        };
        // Every fifth of the same shaders.
        for index in (0..count).step_by(5) {
            let case = folder.path().join(index.to_string());
            std::fs::create_dir(&case)?;
            std::fs::write(case.join("shader.hlsl"), from_seed(1, index, &options).to_string())?;
        }
        let line = target
            .commands(&hlslsmith_check::Shader::from_text(&from_seed(1, 0, &options).to_string(), &target)?)
            .concat();
        let script = format!(r#"for case in "$0"/*; do cd "$case" && {line}; done; true"#);
        let bare = measure(Command::new("sh").args(["-c", &script]).arg(folder.path()))?;
        let theirs = (count / 5) as f64 / bare.children;
        println!(
            "  {target}: {ours:.1} whole checks and {theirs:.1} bare compilations a second: {:.1} times",
            ours / theirs
        );
    }
    hlslsmith_toolchain::release_wine();
    Ok(())
}

pub(crate) fn jobs() -> Result<()> {
    let with = |jobs| fuzz(&format!("{BUILTIN} --jobs {jobs} --count {CASES}"));
    let (one, two) = (with(1)?.0, with(2)?.0);
    println!("  two against one: {:.2} times, in {:.0} MB at most", one.wall / two.wall, two.peak_megabytes);
    Ok(())
}

pub(crate) fn sizes() -> Result<()> {
    for target in installed() {
        for (size, count) in [(Size::Small, 60), (Size::Medium, 40), (Size::Large, 20)] {
            let (usage, judged) = fuzz(&format!("--target {target} --jobs 1 --size {size} --count {count}"))?;
            let options = Options { size, dialect: target.dialect_for(None), ..crate::plain_shaders() };
            let mut stats = Stats::default();
            (0..count).try_for_each(|index| stats.add(&from_seed(1, index, &options), Default::default()))?;
            let statements = stats.statements.part as f64 * judged / count as f64;
            println!(
                "  {target}, {size}: {:.0} judged statements a second",
                statements / (usage.own + usage.children)
            );
        }
    }
    Ok(())
}
