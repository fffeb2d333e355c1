use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use hlslsmith_check::{Dialect, Emit, Format, compile};

use crate::options::BuiltinOptions;
use crate::shader_options::ShaderOptions;
use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hlslsmith compile shader.hlsl --emit ir --stop-after unroll")]
pub(crate) struct Args {
    file: PathBuf,
    #[arg(long)]
    emit: Kind,
    /// [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// With `--emit ir`: print the IR after lower, inline or the first run of this pass
    #[arg(long, value_name = "STAGE")]
    stop_after: Option<String>,
    /// [default: the file's, or else fxc]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
    #[command(flatten)]
    builtin: BuiltinOptions,
    #[command(flatten)]
    shader: ShaderOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Tpf,
    Spirv,
    Ir,
    TpfAsm,
    SpirvAsm,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    ensure!(args.stop_after.is_none() || args.emit == Kind::Ir, "--stop-after needs `--emit ir`");
    let emit = match args.emit {
        Kind::Tpf => Emit::Code(Format::Tpf),
        Kind::Spirv => Emit::Code(Format::Spirv),
        Kind::Ir => Emit::Ir(args.stop_after),
        Kind::TpfAsm => Emit::Listing(Format::Tpf),
        Kind::SpirvAsm => Emit::Listing(Format::Spirv),
    };
    let mut options = Default::default();
    args.builtin.apply(&mut options)?;
    let bytes = compile(&args.file, &args.shader.reader(args.dialect)?, &options, &emit)?;
    if let Some(path) = &args.output {
        fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    } else {
        ensure!(
            !matches!(emit, Emit::Code(_)) || !io::stdout().is_terminal(),
            "the output is binary; give -o OUT"
        );
        io::stdout().write_all(&bytes)?;
        io::stdout().flush()?;
    }
    Ok(Status::Clean)
}
