use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hlslsmith_campaign::{Finding, Plan, Suspect};
use hlslsmith_check::Oracle;

use crate::campaign::{self, KeepOptions};
use crate::options::{JudgeOptions, TargetOptions, all_cores};
use crate::status::Status;

const EXAMPLES: &str = "\
A finding holds the command that it runs, so triage only findings that you trust.

Examples:
  hlslsmith triage crashes/*.hlsl --target dxc --out sorted
  hlslsmith triage shard-* --out all
  hlslsmith triage hlslsmith-out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Shaders, findings, or folders of either. Findings are judged again only if a target is named
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// The campaign folder that takes the findings
    #[arg(long, value_name = "DIR", default_value = "hlslsmith-out")]
    out: PathBuf,
    #[arg(short, long, value_name = "N", default_value_t = all_cores())]
    jobs: NonZeroUsize,
    #[command(flatten)]
    keep: KeepOptions,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    judge: JudgeOptions,
}

pub(crate) fn run(mut args: Args) -> Result<Status> {
    let mut plan = Plan::new(args.out.clone(), args.target.targets()?);
    (plan.count, plan.seed, plan.jobs) = (Some(0), Some(0), args.jobs.get());
    plan.oracles = args.judge.oracles_or(&[Oracle::Interp]).to_vec();
    args.keep.apply(&mut plan)?;
    // Names go to the first that asks for them.
    args.paths.sort();
    args.paths.dedup();
    for path in &args.paths {
        let suspects = suspects(path, &plan, &args.target)?;
        plan.suspects.extend(suspects);
    }
    let summary = campaign::run(args.judge.settings()?, &plan, args.keep.json)?;
    Ok(match campaign::status(&summary) {
        Status::Fault => Status::Fault,
        _ if summary.totals.unread > 0 => Status::Failed,
        Status::Unjudged if summary.totals.generated == 0 => Status::Clean,
        status => status,
    })
}

fn suspects(path: &Path, plan: &Plan, options: &TargetOptions) -> Result<Vec<Suspect>> {
    let file = |path: PathBuf| Suspect::file(path, plan.targets.clone());
    if !path.is_dir() {
        return Ok(vec![file(path.into())]);
    }
    let heads = Finding::read_all(path)?;
    if heads.is_empty() && !path.join("campaign.json").exists() {
        let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| super::repro::is_shader(file));
        files.sort();
        ensure!(!files.is_empty(), "{} holds no campaign, no finding and no .hlsl file", path.display());
        return Ok(files.into_iter().map(file).collect());
    }
    let mut suspects = Vec::new();
    for head in heads {
        for example in Finding::read_examples(&head.dir)? {
            let targets =
                if options.is_given() { options.targets_or(example.target.clone())? } else { Vec::new() };
            suspects.push(Suspect::stored(head.dir.clone(), example, targets));
        }
    }
    Ok(suspects)
}
