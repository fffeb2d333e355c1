use std::path::{Path, PathBuf};

use anyhow::Result;
use hlslsmith_check::{Checker, Judgement, Oracle, Shader, Target};
use hlslsmith_toolchain::Stopped;
use serde_json::json;

use crate::options::{JudgeOptions, TargetOptions};
use crate::output::is_closed_pipe;
use crate::status::Status;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hlslsmith check shader.hlsl --target vkd3d --target glslang --oracle interp,gpu"
)]
pub(crate) struct Args {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let targets = args.target.targets()?;
    let checker = Checker::new(args.judge.settings()?);
    let oracles = args.judge.oracles_or(&[Oracle::Interp]);
    oracles.iter().try_for_each(|&oracle| checker.require(oracle))?;
    for_each_pair(&checker, &args.files, &targets, |file, shader, target| {
        print(file, shader, target, &checker.check(shader, target, oracles)?, args.json)
    })
}

/// Visits each file with each target. A pair that cannot be checked is reported, and the rest are still visited.
pub(super) fn for_each_pair(
    checker: &Checker,
    files: &[PathBuf],
    targets: &[Target],
    mut visit: impl FnMut(&Path, &Shader, &Target) -> Result<Status>,
) -> Result<Status> {
    let mut status = Status::Clean;
    for (file, target) in files.iter().flat_map(|file| targets.iter().map(move |target| (file, target))) {
        status =
            status.max(match checker.read(file, target).and_then(|shader| visit(file, &shader, target)) {
                Ok(status) => status,
                Err(error) if error.is::<Stopped>() || is_closed_pipe(&error) => return Err(error),
                Err(error) => {
                    note!("error: {error:#}");
                    Status::Failed
                }
            });
    }
    Ok(status)
}

pub(super) fn print(
    file: &Path,
    shader: &Shader,
    target: &Target,
    judgement: &Judgement,
    json: bool,
) -> Result<Status> {
    if json {
        let (mut object, unreached) = (to_json(file, target, judgement)?, shader.unreached());
        if !unreached.is_empty() {
            object["unreached"] = json!(unreached);
        }
        say!("{object}")?;
    } else {
        print_text(file, shader, target, judgement.verdict.name(), judgement)?;
    }
    Ok(judgement.verdict.into())
}

pub(super) fn to_json(file: &Path, target: &Target, judgement: &Judgement) -> Result<serde_json::Value> {
    let mut object = serde_json::to_value(judgement)?;
    object["file"] = json!(file.display().to_string());
    object["target"] = json!(target.name);
    Ok(object)
}

pub(super) fn print_text(
    file: &Path,
    shader: &Shader,
    target: &Target,
    verdict: &str,
    judgement: &Judgement,
) -> Result<()> {
    let blame = judgement.blame.as_ref().map(|blame| format!(" (blame: {blame})")).unwrap_or_default();
    say!("{}: {target}: {verdict}{blame}", file.display())?;
    shader.details(judgement).iter().try_for_each(|detail| say!("  {detail}"))?;
    Ok(())
}
