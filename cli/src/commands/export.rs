use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hlslsmith_campaign::{Finding, write_atomically};
use hlslsmith_check::{Checker, Format, Shader, Target};
use hlslsmith_exchange::report::{Spelling, TestFormat, amber_script, offload_test, shader_test};

use crate::shader_options::ShaderOptions;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith export hlslsmith-out/findings/vkd3d-7-42 --spelling 1.14 -o tests/hlsl/loop.shader_test
  hlslsmith export hlslsmith-out/findings/dxc-7-42 --format offload -o test/Bugs/comma.test
  hlslsmith export case.hlsl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A finding's folder, or a shader, which is run on its first input set
    path: PathBuf,
    /// [default: vkd3d, or the finding's natural format if that cannot hold it]
    #[arg(long)]
    format: Option<Choice>,
    /// The version of vkd3d's test runner whose syntax to use: 1.14, 1.17 or latest
    #[arg(long, value_name = "VERSION", default_value_t)]
    spelling: Spelling,
    /// [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    shader: ShaderOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    /// A .shader_test file for vkd3d's test runner
    Vkd3d,
    /// A .test file for LLVM's offload-test-suite
    Offload,
    /// An Amber script with SPIR-V
    Amber,
    /// amber for a driver's fault, offload for DXC and clang, and else vkd3d
    Natural,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut finding = args.path.is_dir().then(|| Finding::read(&args.path)).transpose()?;
    let (path, reader) = match &mut finding {
        Some(finding) => {
            finding.target.set_overrides(args.shader.options()?)?;
            (finding.shader_path(), finding.target.clone())
        }
        None => (args.path.clone(), args.shader.reader(None)?),
    };
    let shader = Shader::read(&path, &reader)?;
    let judgement = finding.as_ref().map(|finding| &finding.judgement);
    let difference = judgement.and_then(|judgement| judgement.difference.as_ref());
    let write = |format| {
        let test = match format {
            TestFormat::Offload => offload_test(&shader, difference),
            TestFormat::Amber => amber_script(&shader, difference, &spirv(&shader, &args.path)?),
            _ => shader_test(&shader, difference, args.spelling),
        };
        test.map(|test| (format, test))
    };
    let natural = TestFormat::natural(&shader, &reader, judgement);
    let written = match args.format {
        Some(Choice::Vkd3d) => write(TestFormat::Vkd3d),
        Some(Choice::Offload) => write(TestFormat::Offload),
        Some(Choice::Amber) => write(TestFormat::Amber),
        Some(Choice::Natural) => write(natural),
        None if finding.is_none() || natural == TestFormat::Vkd3d => write(TestFormat::Vkd3d),
        None => write(TestFormat::Vkd3d).or_else(|why| {
            note!("vkd3d's format cannot hold it, because {why:#}; taking {natural}");
            write(natural)
        }),
    };
    let (format, test) = written.with_context(|| format!("cannot export {}", args.path.display()))?;
    match &args.output {
        Some(output) => write_atomically(output, test.as_bytes())?,
        None => say!("{}", test.trim_end())?,
    }
    if finding.is_some() && args.format.is_none() && format != natural {
        note!("the makers of this target would rather take --format {natural}");
    }
    Ok(Status::Clean)
}

/// What a finding stored, or else what the in-house compiler makes.
fn spirv(shader: &Shader, finding: &Path) -> Result<Vec<u8>> {
    if let Ok(stored) = fs::read(finding.join("repro.spv")) {
        return Ok(stored);
    }
    let built = Checker::new(Default::default()).build(shader, &Target::builtin(Some(Format::Spirv)))?;
    Ok(built.into_iter().find_map(Result::ok).context("the in-house compiler makes no SPIR-V of it")?.bytes)
}
