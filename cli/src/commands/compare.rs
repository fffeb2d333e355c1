use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use hlslsmith_campaign::write_atomically;
use hlslsmith_check::{Checker, Comparison};
use serde_json::json;

use super::prove;
use crate::options::{duration, settings};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith compare old.dxil new.dxil --save-inputs differs.txt
  hlslsmith compare old.dxil fixed.dxil --inputs differs.txt
  hlslsmith compare shader.dxbc shader.spv --prove";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// TPF, SPIR-V or DXIL. Give the one that you trust first
    #[arg(value_name = "A")]
    first: PathBuf,
    #[arg(value_name = "B")]
    second: PathBuf,
    /// A file with such lines as `// inputs:` and `// contents:` [default: search for inputs]
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Write the inputs of a difference there, for --inputs
    #[arg(long, value_name = "FILE")]
    save_inputs: Option<PathBuf>,
    /// Compare them for all inputs
    #[arg(long)]
    prove: bool,
    /// The prover's CPU time
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    timeout: Duration,
    /// The time after which the interpreter gives up [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut settings = settings()?;
    settings.proof.timeout = args.timeout;
    settings.limits.time = args.time_limit.unwrap_or(settings.limits.time);
    let files = [&args.first, &args.second].map(PathBuf::as_path);
    let Comparison { judgement, proof, details, .. } =
        Checker::new(settings).compare(files, args.inputs.as_deref(), args.prove)?;
    let [first, second] = files.map(|file| file.display().to_string());
    if args.json {
        let mut object = serde_json::to_value(&judgement)?;
        object["files"] = json!([first, second]);
        prove::merge(&mut object, &serde_json::to_value(&proof)?);
        say!("{object}")?;
    } else {
        say!(
            "{first}, {second}: {}",
            proof.as_ref().map_or(judgement.verdict.name().into(), prove::describe)
        )?;
        details.iter().try_for_each(|detail| say!("  {detail}"))?;
    }
    if let (Some(path), Some(difference)) = (&args.save_inputs, &judgement.difference) {
        write_atomically(path, difference.inputs.to_string().as_bytes())?;
    }
    Ok(proof.as_ref().map_or(judgement.verdict.into(), Status::from))
}
