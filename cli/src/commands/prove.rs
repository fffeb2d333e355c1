use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hlslsmith_check::{Checker, Proof, Proving};
use serde_json::json;

use super::check;
use crate::options::{JudgeOptions, TargetOptions, duration};
use crate::output::count;
use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hlslsmith prove shader.hlsl --target glslang --timeout 30s")]
pub(crate) struct Args {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Unwind each loop at most this many trips [default: as far as the time allows]
    #[arg(long, value_name = "N")]
    unwind: Option<u32>,
    /// The prover's CPU time for each file and target
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    timeout: Duration,
    /// Write the solver's queries into this folder as SMT-LIB
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Reduce each counterexample, and keep it as a finding in this campaign folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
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
    let mut settings = args.judge.settings()?;
    (settings.proof.unwind, settings.proof.timeout, settings.proof.dump) =
        (args.unwind, args.timeout, args.dump);
    let checker = Checker::new(settings);
    check::for_each_pair(&checker, &args.files, &targets, |file, shader, target| {
        let Proving { proof, judgement, .. } = checker.prove(shader, target)?;
        let Some(proof) = proof else { return check::print(file, shader, target, &judgement, args.json) };
        let status = Status::from(&proof);
        if args.json {
            let name = file.display().to_string();
            let mut object = json!({ "file": name, "target": target.name, "inputs": null, "depth": null });
            if status == Status::Fault {
                object["blame"] = json!(judgement.blame);
                object["message"] = json!(judgement.message);
            }
            merge(&mut object, &serde_json::to_value(&judgement.coverage)?);
            merge(&mut object, &serde_json::to_value(&proof)?);
            say!("{object}")?;
        } else if status == Status::Fault {
            check::print_text(file, shader, target, proof.name(), &judgement)?;
        } else {
            say!("{}: {target}: {}", file.display(), describe(&proof))?;
        }
        if let Some(dir) = args.out.as_ref().filter(|_| status == Status::Fault) {
            let name = format!("{}-{}", target.name, file.file_stem().unwrap_or_default().display());
            match checker.isolate(shader, target, judgement) {
                Ok(failure) => note!(
                    "kept as {}",
                    hlslsmith_campaign::adopt(&checker, failure, &name, dir)?.dir.display()
                ),
                Err(error) => note!("it is not kept as a finding: {error:#}"),
            }
        }
        Ok(status)
    })
}

/// Puts the fields of `part` over those of `object`.
pub(super) fn merge(object: &mut serde_json::Value, part: &serde_json::Value) {
    part.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
}

pub(super) fn describe(proof: &Proof) -> String {
    let verdict = match proof {
        Proof::Bounded { depth, .. } => format!("bounded at {}", count((*depth).into(), "trip")),
        _ => proof.name().into(),
    };
    [verdict].into_iter().chain(proof.caveat()).collect::<Vec<_>>().join(": ")
}
