use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use hlslsmith_campaign::{Example, Listed};
use hlslsmith_check::Verdict;
use hlslsmith_toolchain::own_program;
use serde::Deserialize;
use serde_json::json;

use crate::options;
use crate::status::Status;

const EXAMPLES: &str = "\
With --replay, the exit status is 1 if a bug still shows, and else 3 if one could not be judged.

Examples:
  hlslsmith bugs fxc
  hlslsmith bugs --replay
  hlslsmith bugs --replay dxc dxil --target dxc=./build/dxc --target dxc-dxil=./build/dxc";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Take only the bugs whose names start with one of these
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Check each bug's shader on its compiler
    #[arg(long)]
    replay: bool,
    /// Replay with this build of a compiler. Repeatable
    #[arg(long = "target", value_name = "NAME=EXECUTABLE", requires = "replay")]
    targets: Vec<String>,
    /// Print the manual's page of all bugs
    #[arg(long, conflicts_with_all = ["names", "replay", "json"])]
    markdown: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// What `check --json` prints.
#[derive(Deserialize)]
struct Checked {
    verdict: Verdict,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    if args.markdown {
        say!("{}", Listed::manual()?.trim_end())?;
        return Ok(Status::Clean);
    }
    for name in &args.names {
        ensure!(
            Listed::all().iter().any(|bug| bug.name.starts_with(name)),
            "no listed bug's name starts with `{name}`"
        );
    }
    let is_named =
        |bug: &&Listed| args.names.is_empty() || args.names.iter().any(|name| bug.name.starts_with(name));
    let bugs = Listed::all().iter().filter(is_named);
    if args.replay {
        return replay(bugs, &args);
    }
    for bug in bugs {
        if args.json { say!("{}", serde_json::to_string(bug)?) } else { say!("{bug}") }?;
    }
    Ok(Status::Clean)
}

fn replay<'a>(bugs: impl Iterator<Item = &'a Listed>, args: &Args) -> Result<Status> {
    let (folder, stop) = (tempfile::tempdir()?, options::settings()?.stop);
    Listed::unpack(folder.path())?;
    let builds = args.targets.iter().map(|spec| build(spec)).collect::<Result<Vec<_>>>()?;
    let (mut status, [mut failing, mut fixed, mut unjudged]) = (Status::Clean, [0; 3]);
    for (bug, example) in bugs.flat_map(|bug| bug.examples().map(move |example| (bug, example))) {
        let checked = check(&example, &builds, folder.path())?;
        stop.check()?;
        let (outcome, count, own) = match checked {
            Ok(verdict) if verdict.is_fault() || verdict == bug.verdict() => {
                ("fails", &mut failing, Status::Fault)
            }
            Ok(Verdict::Agree) => ("fixed", &mut fixed, Status::Clean),
            _ => ("not judged", &mut unjudged, Status::Unjudged),
        };
        (*count, status) = (*count + 1, status.max(own));
        if args.json {
            let (verdict, error) = (checked.as_ref().ok(), checked.as_ref().err());
            let (name, file, listed) = (bug.name, example.file, bug.verdict());
            say!(
                "{}",
                json!({ "name": name, "file": file, "listed": listed, "outcome": outcome, "verdict": verdict, "error": error })
            )?;
        } else {
            say!(
                "{outcome:<10}  {}: {}",
                example.file,
                checked.map_or_else(|why| why, |verdict| verdict.to_string())
            )?;
        }
    }
    note!("{failing} fail, {fixed} fixed, {unjudged} not judged");
    Ok(status)
}

/// The target's name, and what stands for it in another folder.
fn build(spec: &str) -> Result<(&str, String)> {
    options::catalog(None)?.target(spec)?;
    let (name, program) = spec.split_once('=').context("--target takes NAME=EXECUTABLE here")?;
    let program = if program.contains('/') {
        std::path::absolute(program)?.display().to_string()
    } else {
        program.into()
    };
    Ok((name, format!("{name}={program}")))
}

/// Each shader has options of its own, down to the Vulkan driver, so each gets a process. The inner error is why it
/// could not be checked.
fn check(
    example: &Example,
    builds: &[(&str, String)],
    folder: &std::path::Path,
) -> Result<Result<Verdict, String>> {
    let mut words = example.options();
    for place in 1..words.len() {
        let build = builds.iter().find(|(name, _)| words[place - 1] == "--target" && words[place] == *name);
        build.into_iter().for_each(|(_, spec)| words[place].clone_from(spec));
    }
    let mut command = Command::new(own_program().context("cannot find this program")?);
    let output = command
        .args(["check", "--json", example.file])
        .args(words)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()?;
    let why = || String::from_utf8_lossy(&output.stderr).lines().next_back().unwrap_or_default().to_owned();
    Ok(serde_json::from_slice(&output.stdout).map(|checked: Checked| checked.verdict).map_err(|_| why()))
}
