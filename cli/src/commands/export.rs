use std::path::PathBuf;

use anyhow::{Context, Result};
use hlslsmith_campaign::{Finding, write_atomically};
use hlslsmith_check::Shader;
use hlslsmith_exchange::report::{Spelling, shader_test};

use crate::shader_options::ShaderOptions;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith export hlslsmith-out/findings/vkd3d-7-42 --spelling 1.14 -o tests/hlsl/loop.shader_test
  hlslsmith export case.hlsl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A finding's folder, or a shader, which is run on its first input set
    path: PathBuf,
    /// The version of vkd3d's test runner whose syntax to use: 1.14, 1.17 or latest
    #[arg(long, value_name = "VERSION", default_value_t)]
    spelling: Spelling,
    /// [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    shader: ShaderOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let (shader, difference) = if args.path.is_dir() {
        let mut finding = Finding::read(&args.path)?;
        finding.target.set_overrides(args.shader.options()?)?;
        (Shader::read(&finding.shader_path(), &finding.target)?, finding.judgement.difference)
    } else {
        (Shader::read(&args.path, &args.shader.reader(None)?)?, None)
    };
    let test = shader_test(&shader, difference.as_ref(), args.spelling)
        .with_context(|| format!("cannot export {}", args.path.display()))?;
    match &args.output {
        Some(output) => write_atomically(output, test.as_bytes())?,
        None => say!("{}", test.trim_end())?,
    }
    Ok(Status::Clean)
}
