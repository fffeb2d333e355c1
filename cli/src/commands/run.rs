use std::path::PathBuf;

use anyhow::{Result, bail};
use hlslsmith_check::{Dialect, Shader, Target, show_lane, show_words};
use serde_json::json;

use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    file: PathBuf,
    /// [default: the file's, or else fxc]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
    /// Read unset variables as zero
    #[arg(long)]
    zero_init: bool,
    /// Print one JSON object for each input set
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut target = Target::builtin(None);
    target.dialect = args.dialect;
    target.options_mut().into_iter().for_each(|options| options.zero_init = args.zero_init);
    let shader = Shader::read(&args.file, &target)?;
    if let Some(obstacle) = shader.obstacle() {
        bail!("{}: unsupported feature: {obstacle}", args.file.display());
    }
    for (inputs, lanes) in shader.results() {
        if args.json {
            say!("{}", json!({ "inputs": inputs, "lanes": lanes }))?;
            continue;
        }
        say!("inputs: {}", show_words(inputs))?;
        let mut first = 0;
        for alike in lanes.chunk_by(|a, b| a == b) {
            let last = first + alike.len() - 1;
            let place =
                if first == last { format!("lane {first}:") } else { format!("lanes {first}-{last}:") };
            say!("  {place:<13}{}", show_lane(&alike[0], shader.output_type()))?;
            first = last + 1;
        }
    }
    if let Some(why) = shader.why_undefined() {
        note!("some lanes cannot be compared: {why}");
    }
    Ok(Status::Clean)
}
