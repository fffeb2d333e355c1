//! The `hlslsmith` command: arguments, progress and printing. The work is the other crates'.

#[macro_use]
mod output;

mod campaign;
mod commands;
mod options;
mod shader_options;
mod status;

use std::process::ExitCode;
use std::thread;

use clap::Parser;
use hlslsmith_check::STACK_SIZE;

use crate::commands::Command;
use crate::status::Status;

/// Trees and rows of lanes are small and short-lived, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const AFTER_HELP: &str = "\
Examples:
  hlslsmith fuzz --time 10m --target vkd3d
  hlslsmith fuzz --compile-cmd 'my-compiler {in} -o {out}'
  hlslsmith check shader.hlsl --target glslang --oracle interp,gpu
  hlslsmith prove shader.hlsl --target slang
  hlslsmith repro hlslsmith-out/findings/vkd3d-7-42 --target vkd3d=build/vkd3d-compiler

Exit status:
  0  nothing is wrong
  1  a fault was found or reproduced
  2  the job could not be done
  3  no fault, but no judgement either";

/// A differential fuzzer and verifier for HLSL compilers
#[derive(Parser)]
#[command(name = "hlslsmith", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    // `git bisect run` takes any status but 125 for an answer, even that of a mistyped flag.
    let bisecting = std::env::args_os().any(|arg| arg == "--bisect");
    let status = match Cli::try_parse() {
        Ok(cli) => {
            let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn(|| run(cli.command));
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| {
                note!("error: this is a bug in hlslsmith, not in the compiler under test");
                Status::Failed
            })
        }
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Status::Failed } else { Status::Clean }
        }
    };
    hlslsmith_toolchain::release_wine();
    status.code(bisecting)
}

fn run(command: Command) -> Status {
    command.run().unwrap_or_else(|error| {
        if !output::is_closed_pipe(&error) {
            note!("error: {error:#}");
        }
        Status::Failed
    })
}
