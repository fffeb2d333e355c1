use std::path::PathBuf;

use anyhow::{Result, ensure};
use hlslsmith_check::{Checker, Oracle};
use hlslsmith_exchange::shader_test::{self, Outcome, Totals};
use serde_json::json;

use crate::options::{JudgeOptions, TargetOptions};
use crate::status::Status;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hlslsmith shader-test vkd3d/tests/hlsl/*.shader_test --oracle gpu\n  hlslsmith shader-test offload-test-suite/test/Basic/*.test --target dxc"
)]
pub(crate) struct Args {
    /// vkd3d's .shader_test files, or the .test files of LLVM's offload-test-suite
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one JSON object for each failure and skip, and then the totals
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    ensure!(!args.judge.oracles.contains(&Oracle::Smt), "shader-test takes the oracles interp and gpu");
    let mut targets = args.target.targets()?;
    ensure!(targets.len() == 1, "shader-test takes one target");
    let mut settings = shader_test::Settings::default();
    (settings.target, settings.on_gpu) = (targets.remove(0), args.judge.oracles.contains(&Oracle::Gpu));
    // With no child to end, Ctrl-C may as well end this process at once.
    if settings.on_gpu || !settings.target.is_in_process() {
        settings.checker = Checker::new(args.judge.settings()?);
    }
    if settings.on_gpu {
        settings.checker.require(Oracle::Gpu)?;
    }

    let (mut totals, mut status) = (Totals::default(), Status::Clean);
    for file in &args.files {
        settings.checker.settings.stop.check()?;
        let events = shader_test::run_file(file, &settings).unwrap_or_else(|error| {
            note!("error: {error:#}");
            status = Status::Failed;
            Vec::new()
        });
        for event in events {
            totals.add(&event);
            let Some(message) = event.message else { continue };
            let (file, line, outcome) = (file.to_string_lossy(), event.line, event.outcome);
            if args.json {
                say!("{}", json!({ "file": file, "line": line, "outcome": outcome, "message": message }))?;
            } else {
                say!("{file}:{line}: {}: {message}", label(outcome))?;
            }
        }
    }
    if args.json {
        say!("{}", serde_json::to_string(&totals)?)?;
    } else {
        summarise(&totals, settings.on_gpu)?;
    }
    Ok(status.max(match totals {
        Totals { failed: 1.., .. } | Totals { compile_mismatches: 1.., .. } => Status::Fault,
        Totals { passed: 1.., .. } | Totals { skipped: 0, compile_matches: 1.., .. } => Status::Clean,
        _ => Status::Unjudged,
    }))
}

fn label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Failed => "probe FAILED",
        Outcome::Skipped => "probe skipped",
        Outcome::CompileMismatch => "compile MISMATCH",
        Outcome::CompileSkipped => "shader skipped",
        _ => "passed",
    }
}

fn summarise(totals: &Totals, with_gpu: bool) -> std::io::Result<()> {
    let Totals { passed, failed, skipped, compile_matches, compile_mismatches, compile_skipped, .. } = totals;
    let on_gpu = if with_gpu { format!(" ({} on the GPU too)", totals.passed_on_gpu) } else { String::new() };
    say!("shaders: {compile_matches} as stated, {compile_mismatches} mismatched, {compile_skipped} skipped")?;
    say!("probes: {passed} passed{on_gpu}, {failed} failed, {skipped} skipped")
}
