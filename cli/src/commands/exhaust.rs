use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use hlslsmith_campaign::{Shard, write_atomically};
use hlslsmith_check::{Checker, Proof, Proving, Target, Verdict};
use hlslsmith_gen::{Skeleton, Skeletons};
use serde_json::json;

use crate::options::{JudgeOptions, TargetOptions, all_cores, duration};
use crate::output::{ProgressLine, count};
use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hlslsmith exhaust --size 3 --target vkd3d --out unproved")]
pub(crate) struct Args {
    /// The most loops, branches and jumps in a skeleton. Each one more makes about 20 times as many
    #[arg(long, value_name = "N", default_value_t = 2)]
    size: u32,
    /// Put a ballot at each point, and test at each size of wave in place of a proof
    #[arg(long)]
    ballots: bool,
    /// The prover's CPU time for each skeleton and target
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    timeout: Duration,
    /// How many skeletons are proved at once
    #[arg(short, long, value_name = "N", default_value_t = all_cores())]
    jobs: NonZeroUsize,
    /// Take one of N parts of the skeletons
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write each skeleton that is not proved into this folder, as a case
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let targets = args.target.targets()?;
    let mut settings = args.judge.settings()?;
    // The skeleton's own inputs are tried first anyway.
    (settings.proof.timeout, settings.proof.test_first) = (args.timeout, false);
    let checker = Checker::new(settings);
    if let Some(dir) = &args.out {
        std::fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    }
    targets.iter().try_fold(Status::Clean, |worst, target| Ok(worst.max(exhaust(&args, &checker, target)?)))
}

fn exhaust(args: &Args, checker: &Checker, target: &Target) -> Result<Status> {
    target.require_stage(Some(hlslsmith_check::StageKind::Pixel))?;
    let all = if args.ballots { Skeletons::with_ballots } else { Skeletons::new };
    let skeletons = all(args.size, target.dialect_for(None)).map_err(anyhow::Error::msg)?;
    let (mut progress, mut worst) = (ProgressLine::new(), Status::Clean);
    let mut verdicts = BTreeMap::<&str, u64>::new();
    let shard = args.shard.unwrap_or_default();
    hlslsmith_campaign::exhaust(
        checker,
        target,
        &skeletons,
        shard,
        args.jobs.get(),
        &mut |skeleton, proving| {
            let (verdict, status) = verdict(proving);
            *verdicts.entry(verdict).or_default() += 1;
            worst = worst.max(status);
            progress.show(format!(
                "{target}: skeleton {} of {}: {}",
                skeleton.number + 1,
                skeletons.count(),
                tally(&verdicts)
            ));
            if status == Status::Clean { Ok(()) } else { list(args, target, skeleton, proving) }
        },
    )?;
    drop(progress);
    let tried = verdicts.values().sum();
    if args.json {
        say!(
            "{}",
            json!({ "target": target.name, "size": args.size, "skeletons": tried, "verdicts": verdicts })
        )?;
    } else {
        say!("{target}: {} up to size {}: {}", count(tried, "skeleton"), args.size, tally(&verdicts))?;
    }
    Ok(if tried == 0 { Status::Unjudged } else { worst })
}

fn verdict(proving: &Proving) -> (&'static str, Status) {
    match &proving.proof {
        Some(proof) => (proof.name(), proof.into()),
        None if proving.judgement.verdict == Verdict::Agree => (Verdict::Agree.name(), Status::Clean),
        None => {
            (proving.judgement.verdict.name(), Status::from(proving.judgement.verdict).max(Status::Unjudged))
        }
    }
}

fn tally(verdicts: &BTreeMap<&str, u64>) -> String {
    let parts: Vec<_> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    if parts.is_empty() { "nothing to prove".into() } else { parts.join(", ") }
}

/// Prints a skeleton that is not proved, and keeps it if asked.
fn list(args: &Args, target: &Target, skeleton: &Skeleton, proving: &Proving) -> Result<()> {
    let Skeleton { number, outline, text, .. } = skeleton;
    let verdict = verdict(proving).0;
    let message = proving.proof.as_ref().and_then(Proof::caveat).or(proving.judgement.message.clone());
    let inputs = proving.judgement.difference.as_ref().map(|difference| &difference.inputs.constants);
    let file = args.out.as_ref().map(|dir| dir.join(format!("{}-{number}.hlsl", target.name)));
    if let Some(file) = &file {
        let words = inputs.map(|inputs| inputs.iter().map(|word| format!(" {word}")).collect::<String>());
        let line = words.map_or_else(String::new, |words| format!("// inputs:{words}\n"));
        write_atomically(file, (line + text).as_bytes())?;
    }
    if args.json {
        let object = json!({
            "target": target.name, "skeleton": number, "outline": outline, "verdict": verdict,
            "blame": proving.judgement.blame, "message": message, "inputs": inputs,
            "file": file.map(|file| file.display().to_string()),
        });
        say!("{object}")?;
    } else {
        let message = message.as_ref().map_or_else(String::new, |message| format!(" ({message})"));
        say!("{target}: skeleton {number}, {outline}: {verdict}{message}")?;
    }
    Ok(())
}
