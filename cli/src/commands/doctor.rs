use std::path::PathBuf;

use anyhow::Result;
use hlslsmith_check::Checker;

use crate::options::{JudgeOptions, catalog};
use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A TOML file with more targets
    #[arg(long, value_name = "FILE", env = "HLSLSMITH_CONFIG")]
    config: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let catalog = catalog(args.config.as_ref())?;
    for diagnosis in Checker::new(args.judge.settings()?).diagnose(&catalog) {
        if args.json {
            say!("{}", serde_json::to_string(&diagnosis)?)?;
        } else {
            let state = if diagnosis.found { "ok" } else { "missing" };
            say!("{:<7} {:<16} {state:<8} {}", diagnosis.kind, diagnosis.name, diagnosis.detail)?;
        }
    }
    Ok(Status::Clean)
}
