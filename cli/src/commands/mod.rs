//! One file for each command.

mod bugs;
mod check;
mod compare;
mod compile;
mod doctor;
mod exhaust;
mod export;
mod fuzz;
mod generate;
mod prove;
mod reduce;
mod replay;
mod report;
mod repro;
mod run;
mod shader_test;
mod triage;
mod vary;
mod workaround;

use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use hlslsmith_compiler::Fault;

use crate::status::Status;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Generate shaders, check them, and reduce and group the failures
    Fuzz(fuzz::Args),
    /// Print a generated shader, or write many
    Gen(generate::Args),
    /// Compile a shader with the in-house compiler
    Compile(compile::Args),
    /// Print what the reference computes for a shader
    Run(run::Args),
    /// Give one verdict for each shader and target
    Check(check::Args),
    /// Compare source and compiled code for all inputs
    Prove(prove::Args),
    /// Compare two compiled files, with no source
    Compare(compare::Args),
    /// Prove a target right on every small arrangement of loops, branches and jumps
    Exhaust(exhaust::Args),
    /// Shrink a shader while it fails in the same way, or while a script accepts it
    Reduce(reduce::Args),
    /// Change a shader as little as possible, so that a target gets it right
    Workaround(workaround::Args),
    /// Write shaders that mean the same as one
    Vary(vary::Args),
    /// Reduce failing shaders or findings from anywhere, and group them by cause
    Triage(triage::Args),
    /// Replay a finding, a whole campaign or a libFuzzer artifact
    Repro(repro::Args),
    /// Merge campaigns into one HTML page
    Report(report::Args),
    /// Write a finding or a shader as a test for vkd3d, LLVM's offload suite or Amber
    Export(export::Args),
    /// Run vkd3d's and LLVM's tests through the reference and a compiler
    ShaderTest(shader_test::Args),
    /// List or replay the known bugs of real compilers
    Bugs(bugs::Args),
    /// List the faults that --inject can plant
    Faults {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Say which compilers, drivers and solver were found, and how to get the rest
    Doctor(doctor::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// The child process that runs drivers and the solver
    #[command(hide = true)]
    Worker,
    /// Loads a compiler's library, and runs it as its program would run
    #[command(hide = true, disable_help_flag = true)]
    Library {
        path: PathBuf,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Fuzz(args) => fuzz::run(args),
            Self::Gen(args) => generate::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Run(args) => run::run(args),
            Self::Check(args) => check::run(args),
            Self::Prove(args) => prove::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Exhaust(args) => exhaust::run(args),
            Self::Reduce(args) => reduce::run(args),
            Self::Workaround(args) => workaround::run(args),
            Self::Vary(args) => vary::run(args),
            Self::Triage(args) => triage::run(args),
            Self::Bugs(args) => bugs::run(args),
            Self::Repro(args) => repro::run(args),
            Self::Report(args) => report::run(args),
            Self::Export(args) => export::run(args),
            Self::ShaderTest(args) => shader_test::run(args),
            Self::Faults { json } => list_faults(json),
            Self::Doctor(args) => doctor::run(args),
            Self::Completions { shell } => print_completions(shell),
            Self::Worker => hlslsmith_check::serve().map(|()| Status::Clean),
            Self::Library { path, args } => Ok(Status::Compiler(hlslsmith_toolchain::host(&path, &args))),
        }
    }
}

fn list_faults(json: bool) -> Result<Status> {
    for fault in Fault::ALL {
        let (name, stage, description) = (fault.name(), fault.stage(), fault.description());
        if json {
            let rare = fault.is_rare();
            say!(
                "{}",
                serde_json::json!({ "name": name, "stage": stage, "rare": rare, "description": description })
            )?;
        } else {
            say!("{name:<32} {description}")?;
        }
    }
    Ok(Status::Clean)
}

fn print_completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Cli::command(), "hlslsmith", &mut script);
    say!("{}", String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}
