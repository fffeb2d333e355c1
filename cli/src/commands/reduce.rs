use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use hlslsmith_campaign::fuzzing::Fuzzer;
use hlslsmith_campaign::write_atomically;
use hlslsmith_check::{Checker, Progress, Verdict};
use serde_json::json;

use super::repro::{Subject, fuzzer_of};
use crate::options::{JudgeOptions, TargetOptions, all_cores};
use crate::output::{ProgressLine, count};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  hlslsmith reduce big.hlsl --target vkd3d -o small.hlsl
  hlslsmith reduce big.hlsl --test ./still-crashes.sh";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A shader, a finding's folder, or a libFuzzer artifact under the name that libFuzzer or ClusterFuzz gave it
    file: PathBuf,
    /// Reduce while this exits with 0. It runs in a scratch folder that holds the candidate under FILE's name
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    #[arg(short, long, value_name = "N", default_value_t = all_cores())]
    jobs: NonZeroUsize,
    /// Always holds the best result so far [default: FILE with the suffix .reduced.hlsl]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The campaign folder in which an artifact is also kept as a finding
    #[arg(long, value_name = "DIR", default_value = "hlslsmith-out")]
    out: PathBuf,
    /// Take FILE for an artifact of this cargo-fuzz target
    #[arg(long, value_name = "NAME", conflicts_with = "test")]
    fuzz_target: Option<Fuzzer>,
    /// Print the result's figures as JSON, in place of the shader
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

fn is_artifact(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let hash = name.rsplit('-').next().unwrap_or_default();
    name.starts_with("clusterfuzz-testcase-") && !name.contains('.')
        || hash.len() == 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let default = if args.file.is_dir() { args.file.join("shader") } else { args.file.clone() };
    let output = args.output.clone().unwrap_or_else(|| default.with_extension("reduced.hlsl"));
    let mut line = ProgressLine::new();
    let (mut tests, mut tokens, mut unwritten) = (0, 0, None);
    let mut watch = |progress: &Progress| {
        if progress.improved || tests == 0 {
            unwritten = write_atomically(&output, progress.text.as_bytes()).err();
        }
        (tests, tokens) = (progress.tests, progress.tokens);
        line.show(format!("{} after {}", count(tokens as u64, "token"), count(tests as u64, "test")));
        if unwritten.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let text = match &args.test {
        Some(script) => with_script(&args, script, &mut watch)?,
        None => with_target(&args, &mut watch)?,
    };
    drop(line);
    unwritten.map_or_else(|| write_atomically(&output, text.as_bytes()), Err)?;

    let (path, lines) = (output.display().to_string(), text.lines().count());
    if args.json {
        say!("{}", json!({ "output": path, "lines": lines, "tokens": tokens, "tests": tests }))?;
    } else if args.output.is_none() {
        say!("{}", text.trim_end())?;
    }
    note!(
        "wrote {path}: {}, {tokens} tokens, after {}",
        count(lines as u64, "line"),
        count(tests as u64, "test")
    );
    Ok(Status::Clean)
}

type Watch<'a> = &'a mut dyn FnMut(&Progress) -> ControlFlow<()>;

fn with_script(args: &Args, script: &Path, watch: Watch<'_>) -> Result<String> {
    let checker = Checker::new(args.judge.settings()?);
    let reduced = checker.reduce_with_script(
        &args.file,
        script,
        &args.target.shader.reader(args.target.dialect)?,
        args.jobs.get(),
        watch,
    )?;
    if reduced.empty_is_interesting {
        note!("warning: the script also accepts an empty shader, so it probably asks too little");
    }
    Ok(reduced.text)
}

/// Reduces the first fault among the targets, or else the first rejection.
fn with_target(args: &Args, mut watch: Watch<'_>) -> Result<String> {
    let fuzzer = args.fuzz_target.or_else(|| is_artifact(&args.file).then(|| fuzzer_of(&args.file)));
    let subject = Subject::open(&args.file, fuzzer, &args.target, &args.judge)?
        .context("the artifact holds no shader; `cargo fuzz tmin` shrinks raw bytes")?;
    let mut checks = Vec::new();
    for target in &subject.targets {
        let shader = subject.shader(target)?;
        checks.push((subject.checker.check(&shader, target, &subject.oracles)?, shader, target));
    }
    let (judgement, shader, target) =
        checks.into_iter().min_by_key(|(judgement, ..)| judgement.verdict).expect("there is a target");
    let verdict = judgement.verdict;
    if matches!(verdict, Verdict::Agree | Verdict::Undefined) {
        bail!("there is nothing to reduce: the verdict on {target} is {verdict}");
    }
    let failure = subject.checker.isolate(&shader, target, judgement).context("it cannot be reduced")?;
    note!("reducing {verdict} in {}", failure.target);
    let reduced = subject.checker.reduce(&failure, args.jobs.get(), &mut watch)?.failure;
    // The shader alone would lose the passes and steps that the artifact chose.
    if subject.generated.is_some() {
        let name = args.file.file_name().unwrap_or_default().display().to_string();
        note!(
            "kept as {}",
            hlslsmith_campaign::adopt(&subject.checker, reduced.clone(), &name, &args.out)?.dir.display()
        );
    }
    Ok(reduced.text)
}
